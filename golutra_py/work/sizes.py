"""Keeps the size that clients see of each worktree member's work."""

import asyncio
import contextlib

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import WorkSize
from golutra_py.storage.store import Store
from golutra_py.work.work import Work
from golutra_py.work.workplaces import Workplaces

_PATIENCE_S = 10


class Sizes:
    """Measures work in the background, one member at a time."""

    def __init__(self, store: Store, workplaces: Workplaces) -> None:
        self._store = store
        self._workplaces = workplaces
        self._due: set[MemberId] = set()
        self._job: asyncio.Task[None] | None = None
        self._is_closed = False

    async def close(self) -> None:
        self._is_closed = True
        if self._job:
            self._job.cancel()
            await asyncio.wait([self._job])

    def measure_soon(self, member_id: MemberId) -> None:
        if not self._is_closed and (member := self._store.members.find(member_id)) and member.worktree:
            self._due.add(member_id)
            if self._job is None or self._job.done():
                self._job = asyncio.create_task(self._run())

    def measure_unknown(self, workspace_id: WorkspaceId) -> None:
        for member in self._store.members.of_workspace(workspace_id):
            if self._workplaces.standing(member.id).size is None:
                self.measure_soon(member.id)

    async def until_known(self, workspace_ids: list[WorkspaceId]) -> None:
        """Measure what is not known in these workspaces, and wait for that unless git is slow."""
        for workspace_id in workspace_ids:
            self.measure_unknown(workspace_id)
        if self._job:
            await asyncio.wait([self._job], timeout=_PATIENCE_S)

    async def _run(self) -> None:
        while self._due:
            with contextlib.suppress(RefusedError, OSError):  # a merge will say what is wrong with the worktree
                await self._measure(self._due.pop())

    async def _measure(self, member_id: MemberId) -> None:
        if self._workplaces.standing(member_id).is_setting_up:  # what the set-up brings is no work
            return
        work = await Work.read(self._store, await self._workplaces.of(member_id))
        files = await work.own.differences(work.base, (await work.contents()).tree, "-M", "--numstat")
        size = WorkSize(
            files=len(files), added=sum(one.added for one in files), removed=sum(one.removed for one in files)
        )
        if self._store.members.find(member_id) and size != self._workplaces.standing(member_id).size:
            self._workplaces.show(member_id, size=size)
