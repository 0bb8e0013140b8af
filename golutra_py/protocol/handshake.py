"""How a client finds the engine and makes sure that it is the engine before it shows a token."""

import hmac
import os

from pydantic import BaseModel

from golutra_py.protocol.errors import EngineUnavailableError

PROTOCOL = 4
"""Raised whenever a client and an engine from either side of a change could not work together."""
PROTOCOL_HEADER = "X-Golutra-Protocol"
CHALLENGE_HEADER = "X-Golutra-Challenge"
PROOF_HEADER = "X-Golutra-Proof"
VERSION_HEADER = "X-Golutra-Version"
LAST_EVENT_HEADER = "X-Golutra-Last-Event"
AGENT_HEADER = "X-Golutra-Agent"
PID_HEADER = "X-Golutra-Pid"
"""The caller's process id, or `NO_PID` from another machine. It spares the engine a search for that process."""
NO_PID = "none"
MEMBER_TOKEN_VARIABLE = "GOLUTRA_MEMBER_TOKEN"
ENGINE_URL_VARIABLE = "GOLUTRA_ENGINE_URL"


def is_member() -> bool:
    """Return whether this process acts as a member. Our folders may be hidden from one, so it must not use them."""
    return MEMBER_TOKEN_VARIABLE in os.environ


class OtherProtocolError(EngineUnavailableError):
    """The engine that runs on this machine speaks another protocol, as it may after an upgrade."""

    def __init__(self, protocol: int) -> None:
        super().__init__(
            f"The running engine is too {'old' if protocol < PROTOCOL else 'new'} for this golutra-py. "
            "Run `golutra-py stop`; the next command starts a new engine, and members resume."
        )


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
