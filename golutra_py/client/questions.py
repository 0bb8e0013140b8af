"""What ssh may ask a person while it connects."""

from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

ASKPASS_VARIABLE = "GOLUTRA_ASKPASS"
"""Set for ssh, which starts us as its SSH_ASKPASS: the port and the secret of the client that has the answers."""


class SshQuestion(NamedTuple):
    """A `secret` is a password, passphrase or code. A `confirm`, such as an unknown host key, takes "yes".

    A `notice`, such as "touch your security key", needs no answer. Any question is cancelled once ssh stops waiting.
    """

    host: str
    kind: Literal["secret", "confirm", "notice"]
    text: str  # ssh's own words, or the server's


Ask = Callable[[SshQuestion], Awaitable[str | None]]
"""Returns the answer, or None to give up signing in."""
