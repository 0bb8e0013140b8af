"""How a client finds the engine and makes sure that it is the engine before it shows a token."""

import hmac

from pydantic import BaseModel

PROTOCOL = 2
"""Raised whenever a client and an engine from either side of a change could not work together."""
FIRST_PROTOCOL = 1  # of the engines that name none
PROTOCOL_HEADER = "X-Golutra-Protocol"
CHALLENGE_HEADER = "X-Golutra-Challenge"
PROOF_HEADER = "X-Golutra-Proof"
VERSION_HEADER = "X-Golutra-Version"
AGENT_HEADER = "X-Golutra-Agent"
MEMBER_TOKEN_VARIABLE = "GOLUTRA_MEMBER_TOKEN"


class EngineAddress(BaseModel):
    """The content of `engine.json`."""

    url: str
    token: str
    pid: int

    def proof(self, challenge: str) -> str:
        """Return the proof that one knows the token.

        Only a holder of the token can compute this, and it does not reveal the token.
        """
        return hmac.new(self.token.encode(), f"{self.url} {challenge}".encode(), "sha256").hexdigest()
