"""Keeps the branch, and the commits ahead and behind, that clients see of each worktree member."""

import asyncio
import contextlib
from collections import defaultdict
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs import branches, targets, worktrees
from golutra_py.vcs.checkout import Checkout
from golutra_py.work.workplace import Workplace
from golutra_py.work.workplaces import Workplaces

_PATIENCE_S = 2


class Branches:
    """Finds out how far the members' branches are from their targets.

    Git is asked when somebody wants to know: once for a workspace, and again for each branch that has moved.
    """

    def __init__(self, store: Store, workplaces: Workplaces) -> None:
        self._store = store
        self._workplaces = workplaces
        self._compared: dict[MemberId, tuple[str, str]] = {}  # by member id: its commit and its target's
        self._refreshing: dict[WorkspaceId, asyncio.Lock] = defaultdict(
            asyncio.Lock
        )  # an older answer must not come last

    async def refresh(self, workspace_id: WorkspaceId) -> str | None:
        """Tell clients where the members' branches stand, and return the workspace's own, if it is on one."""
        place = await self._workplaces.of_user(workspace_id)
        async with self._refreshing[workspace_id]:
            heads: dict[Path, branches.Head] = {}
            tips: dict[str, str] = {}
            with contextlib.suppress(RefusedError):
                heads, tips = (
                    await branches.heads(place.folder, place.env),
                    await branches.tips(place.folder, place.env),
                )
            folder = Path(place.folder)
            own = next((heads[root] for root in (folder, *folder.parents) if root in heads), None)
            for member in self._with_worktrees(workspace_id):
                row, head = self._store.work.find(member.id), heads.get(Path(member.worktree or "").resolve())
                target = row.target if row else own.branch if own else None
                await self._show(member.id, head, target, await _tip(target, tips, place), place)
        return own.branch if own else None

    async def refresh_if_quick(self, workspace_id: WorkspaceId) -> None:
        """Refresh before the team is described, unless no member has a worktree or git is slow."""
        if self._with_worktrees(workspace_id):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_S):
                    await self.refresh(workspace_id)

    async def repair(self, workspace_id: WorkspaceId) -> None:
        """Connect the members' worktrees to the repository again, after the project was moved."""
        place = await self._workplaces.of_user(workspace_id)
        for member in self._with_worktrees(workspace_id):
            with contextlib.suppress(RefusedError, OSError):  # the next merge says what is wrong with this one
                await worktrees.repair(place.folder, member.worktree or "", place.env)

    async def _show(
        self, member_id: MemberId, head: branches.Head | None, target: str | None, tip: str | None, place: Workplace
    ) -> None:
        ahead, behind, known = None, None, self._workplaces.standing(member_id)
        if head and (head.commit, tip) == self._compared.get(member_id) and known.ahead is not None:
            ahead, behind = known.ahead, known.behind
        elif head and tip:
            with contextlib.suppress(RefusedError):  # the member is on a branch with no commit yet
                ahead, behind = await branches.distance(place.folder, head.commit, tip, place.env)
                self._compared[member_id] = head.commit, tip
        self._workplaces.show(
            member_id, branch=head.branch if head else None, target=target, ahead=ahead, behind=behind
        )

    def _with_worktrees(self, workspace_id: WorkspaceId) -> list[StoredMember]:
        return [member for member in self._store.members.of_workspace(workspace_id) if member.worktree]


async def _tip(target: str | None, tips: dict[str, str], place: Workplace) -> str | None:
    if target and tips and targets.is_on_remote(target):
        return await (await Checkout.at(place.folder, place.env)).resolve(targets.ref_of(target))
    return tips.get(target or "")
