"""A workplace: a folder, the environment and the sandbox that programs get there, and the only way to start one."""

import os
import re
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.storage.members import StoredMember
from golutra_py.terminal.terminal import Terminal
from golutra_py.vcs.checkout import Checkout

ClientEnv = dict[str, str]
"""The variables of a client that made a request. They are never stored."""


@dataclass(frozen=True)
class Workplace:
    """Where programs run: a member's CLI, its shell sessions, the set-up, the check and the run command."""

    folder: str
    env: dict[str, str] = field(repr=False)
    sandbox: Sandbox | None = field(default=None, repr=False, kw_only=True)

    def writing(self, *folders: Path) -> Self:
        """Return this workplace with leave for its programs to write in further folders of ours."""
        return replace(self, sandbox=self.sandbox and self.sandbox.granting(Access.WRITE, *folders))

    def spawn(self, terminal: Terminal, argv: list[str], /, *, cwd: str, env: dict[str, str]) -> None:
        """Start a program. `cwd` and `env` are the workplace's own, with whatever that program needs changed."""
        terminal.spawn(argv, cwd=cwd, env=env, confine=self.sandbox.confine if self.sandbox else nullcontext)


@dataclass(frozen=True)
class MemberWorkplace(Workplace):
    """A member's workplace, with the member's row as it was when the workplace was asked for."""

    member: StoredMember
    user: Workplace  # the workspace's own folder, as the user has it
    client: ClientEnv | None = field(repr=False)

    async def own_checkout(self) -> Checkout:
        """Return the user's own checkout."""
        return await Checkout.at(self.user.folder, self.user.env)


def pointed_away(env: dict[str, str], users_root: Path, root: Path) -> dict[str, str]:
    """Return variables in which each path into the user's checkout leads to the same place in another checkout."""
    if any(Path(env.get(name, os.sep)).is_relative_to(users_root) for name in ("HOME", "USERPROFILE")):
        return env  # all of the user's tools lie in that repository
    inside = re.compile(rf"(?<![\w/.-]){re.escape(str(users_root))}(?=$|[/\\:;\s\"'])")
    return {
        name: value if name.startswith("GOLUTRA_") else inside.sub(lambda _: str(root), value)
        for name, value in env.items()
    }
