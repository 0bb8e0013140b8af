"""The user's own arguments for OpenCode. It cannot take a flag twice, so those that we use are taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from golutra_py.protocol.errors import RefusedError

_WITH_VALUE = {"-s": "--session", "-m": "--model"} | {
    name: name for name in ("--port", "--hostname", "--session", "--model", "--prompt")
}
_SWITCHES = {"-c": "--continue", "--continue": "--continue", "--fork": "--fork"}
_MAX_PORT = 65535


@dataclass
class Arguments:
    values: dict[str, str] = field(default_factory=dict)  # by long name
    switches: list[str] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)

    def port(self) -> int:
        """Return the port that the user chose, or 0."""
        port = self.values.get("--port", "0")
        if not (port.isdecimal() and int(port) <= _MAX_PORT):
            raise RefusedError(f"--port takes a number up to {_MAX_PORT}, not {port!r}.")
        return int(port)

    def opening(self) -> list[str]:
        """Return the arguments that choose and begin a conversation. A member that has one goes on in that instead."""
        return [
            *(f"{name}={self.values[name]}" for name in ("--session", "--prompt") if name in self.values),
            *self.switches,
        ]


def read_arguments(words: Sequence[str]) -> Arguments:
    arguments, remaining = Arguments(), iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        if name in _WITH_VALUE:
            arguments.values[_WITH_VALUE[name]] = value if equals else next(remaining, "")
        elif word in _SWITCHES:
            arguments.switches.append(_SWITCHES[word])
        else:
            arguments.rest.append(word)
    return arguments
