"""Where a workspace is: a folder on this machine, or one that is reached through ssh."""

import re
from typing import NamedTuple, Self

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase

_SCHEME = "ssh://"
_LAST_PORT = 65535
# ssh pastes the user and the host into a ProxyCommand, so neither may hold what a shell would act on.
_HOST = re.compile(
    r"""(?: (?P<user> \w [\w.@+\\ -]* ) @ )?
        (?: (?P<name> \w [\w.+-]* ) | \[ (?P<address> [0-9A-Fa-f:.]+ (?: %[\w.-]+ )? ) \] )
        (?: : (?P<port> [0-9]{1,5} ) )?""",
    re.VERBOSE,
)


class Destination(NamedTuple):
    """The parts of `[USER@]HOST[:PORT]`. What is not given is left to the user's ssh configuration."""

    user: str | None
    name: str
    port: int | None

    @classmethod
    def parse(cls, host: str) -> Self:
        parts = _HOST.fullmatch(host)
        if not parts or not 0 < int(parts["port"] or 1) <= _LAST_PORT:
            raise RefusedError(Phrase.BAD_HOST.code(host=host))
        return cls(parts["user"], parts["name"] or parts["address"], int(parts["port"]) if parts["port"] else None)


class Place(NamedTuple):
    """A folder and its machine. A far path starts with `/`, or with `~` for the home folder there."""

    host: str | None  # `[USER@]HOST[:PORT]`; None for this machine
    path: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a folder, or `ssh://[USER@]HOST[:PORT]/PATH`. The path stands as it is, without percent-escapes."""
        if not is_far(text):
            return cls(None, text)
        host, slash, path = text[len(_SCHEME) :].partition("/")
        Destination.parse(host)
        if not slash:
            return cls(host, "~")
        return cls(host, path if path.partition("/")[0] == "~" else f"/{path}")

    def __str__(self) -> str:
        return self.path if self.host is None else f"{_SCHEME}{self.host}/{self.path.removeprefix('/')}"


def is_far(text: str) -> bool:
    """Return whether the text names a place on another machine, well-formed or not."""
    return text.lower().startswith(_SCHEME)
