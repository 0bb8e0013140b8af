"""A workplace: a folder, the environment that programs get there, and the only way to start one."""

from dataclasses import dataclass, field

from golutra_py.storage.members import StoredMember
from golutra_py.terminal.terminal import Terminal

ClientEnv = dict[str, str]
"""The variables of a client that made a request. They are never stored."""


@dataclass(frozen=True)
class Workplace:
    """Where programs run: a member's CLI, its shell sessions, the set-up and the check."""

    folder: str
    env: dict[str, str] = field(repr=False)

    def spawn(self, terminal: Terminal, argv: list[str], /, *, cwd: str, env: dict[str, str]) -> None:
        """Start a program. `cwd` and `env` are the workplace's own, with whatever that program needs changed."""
        terminal.spawn(argv, cwd=cwd, env=env)


@dataclass(frozen=True)
class MemberWorkplace(Workplace):
    """A member's workplace, with the member's row as it was when the workplace was asked for."""

    member: StoredMember
