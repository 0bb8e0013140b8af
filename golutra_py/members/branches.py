"""Keeps the branch, and the commits ahead and behind, that clients see of each worktree member."""

import asyncio
import contextlib
from collections import defaultdict
from pathlib import Path

from golutra_py.members.launcher import Launcher
from golutra_py.members.status import BranchState
from golutra_py.members.teams import Teams
from golutra_py.protocol.errors import RefusedError
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs import branches, worktrees

_PATIENCE_S = 2


class Branches:
    """Git is asked when somebody wants to know: once for a workspace, and again for each branch that has moved."""

    def __init__(self, store: Store, teams: Teams, launcher: Launcher) -> None:
        self._store = store
        self._teams = teams
        self._launcher = launcher
        self._refreshing: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)  # an older answer must not come last

    async def refresh(self, workspace_id: int) -> str | None:
        """Tell clients where the members' branches stand, and return the workspace's own, if it is on one."""
        folder, env = self._store.workspaces.get(workspace_id).path, await self._environment(workspace_id)
        async with self._refreshing[workspace_id]:
            try:
                heads = await branches.heads(folder, env)
            except RefusedError:
                heads = {}
            own = next((heads[root] for root in (Path(folder), *Path(folder).parents) if root in heads), None)
            for member in self._with_worktrees(workspace_id):
                with contextlib.suppress(RefusedError):  # it was removed meanwhile
                    await self._show(member, heads.get(Path(member.worktree or "").resolve()), own, env)
        return own.branch if own else None

    async def refresh_if_quick(self, workspace_id: int) -> None:
        """Refresh before the team is described, unless no member has a worktree or git is slow."""
        if self._with_worktrees(workspace_id):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.refresh(workspace_id), _PATIENCE_S)

    async def repair(self, workspace_id: int) -> None:
        """Connect the members' worktrees to the repository again, after the project was moved."""
        for member in self._with_worktrees(workspace_id):
            with contextlib.suppress(RefusedError, OSError):  # the next merge says what is wrong with this one
                await worktrees.repair(
                    member.workspace_path, member.worktree or "", await self._environment(workspace_id)
                )

    async def _show(
        self, member: StoredMember, head: branches.Head | None, own: branches.Head | None, env: dict[str, str]
    ) -> None:
        loop = self._teams.loop(member.id)
        state = BranchState(head.branch if head else None)
        if head and own and (compared := (head.commit, own.commit)) == loop.branch.compared:
            state = loop.branch._replace(name=head.branch)
        elif head and own:
            with contextlib.suppress(RefusedError):  # the user is on a branch with no commit yet
                state = BranchState(
                    head.branch, *await branches.distance(member.workspace_path, *compared, env), compared
                )
        loop.branch = state
        loop.announce()

    def _with_worktrees(self, workspace_id: int) -> list[StoredMember]:
        return [member for member in self._store.members.of_workspace(workspace_id) if member.worktree]

    async def _environment(self, workspace_id: int) -> dict[str, str]:
        offered = (loop.program.client_env for loop in self._teams.loops(workspace_id))
        return await self._launcher.environment(next(filter(None, offered), None))
