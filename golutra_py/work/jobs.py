"""Runs a member's check, merge or push as a task that shows in its standing, and that the user can end."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeVar

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import MergeStage
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.work.workplaces import Workplaces

Result = TypeVar("Result")


class Jobs:
    """The checks, merges and pushes that are under way. A member has one at a time."""

    def __init__(self, workplaces: Workplaces) -> None:
        self._workplaces = workplaces
        self._running: dict[MemberId, asyncio.Task[Any]] = {}

    @property
    def is_active(self) -> bool:
        return bool(self._running)

    async def run(self, member: StoredMember, job: Callable[[], Coroutine[None, None, Result]]) -> Result | None:
        """Return the job's result, or None if it was cancelled. It goes on if its caller stops waiting."""
        if member.id in self._running:
            raise RefusedError(Phrase.ALREADY_MERGING.code(name=member.name))

        async def staged() -> Result:
            with self.stage(member.id, "waiting"):
                return await job()

        running = self._running[member.id] = asyncio.create_task(staged())
        running.add_done_callback(lambda _: self._running.pop(member.id))
        await asyncio.wait([running])
        return None if running.cancelled() else running.result()

    async def wait_for(self, member_id: MemberId) -> None:
        """Wait until the member has no job."""
        while running := self._running.get(member_id):
            await asyncio.wait([running])

    def cancel(self, member_id: MemberId) -> None:
        """End the member's job, unless git is moving a branch for it at this moment."""
        if member_id in self._running and self._workplaces.standing(member_id).merge_stage != "merging":
            self._running[member_id].cancel()

    @contextlib.contextmanager
    def stage(self, member_id: MemberId, stage: MergeStage) -> Iterator[None]:
        outer = self._workplaces.standing(member_id).merge_stage
        self._workplaces.show(member_id, merge_stage=stage)
        try:
            yield
        finally:
            self._workplaces.show(member_id, merge_stage=outer)

    async def close(self) -> None:
        for member_id in self._running:
            self.cancel(member_id)
        await asyncio.gather(*self._running.values(), return_exceptions=True)
