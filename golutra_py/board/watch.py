"""Watches over tasks that are at rest: a verdict goes stale with any edit, and a commit may let a task begin."""

import asyncio
import contextlib
import logging
from functools import partial

from golutra_py.board.predecessors import uncommitted_work
from golutra_py.board.workshop import Workshop
from golutra_py.protocol import events
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.tasks import UNDER_WAY
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.work.workplace import MemberWorkplace

log = logging.getLogger(__name__)

COMMIT_POLL_S = 2.0  # nothing tells us when the user commits


class Watch:
    """Looks at a member's folder whenever that may have changed. After a turn there, a stale verdict is renewed."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._store = workshop.store
        self._due = {member.id for member in workshop.store.members.all()}
        self._wakeup = asyncio.Event()
        self._stop_listening = workshop.announced.connect(self._on_event)
        self._job = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._stop_listening()
        self._job.cancel()
        await asyncio.wait([self._job])

    def look_soon(self, member_id: MemberId) -> None:
        self._due.add(member_id)
        self._wakeup.set()

    async def look(self, member_id: MemberId) -> None:
        """Compare the member's folder with what was checked. What git cannot tell now, the merge will say."""
        attempt = self._store.attempts.in_folder_of(member_id)
        if attempt and attempt.state not in UNDER_WAY:
            with contextlib.suppress(RefusedError, OSError):
                await self._compare(attempt, await self._workshop.workplaces.of(member_id))

    async def _compare(self, attempt: StoredAttempt, place: MemberWorkplace) -> None:
        store, transitions = self._store, self._workshop.transitions
        turn, work = store.turns.last_of(attempt.member_id), store.work.find(attempt.member_id)
        is_at_work = store.turns.open_for(attempt.member_id) is not None
        if work and work.detour:
            if not is_at_work:
                async with self._workshop.worktrees.reserved(place):
                    pass  # that ends the detour, and is announced
            return None
        checked = await checked_tree(attempt, place)
        is_stale = checked is not None and checked != await self._workshop.examinations.present_tree(place)
        if (store.attempts.find(attempt.id), store.turns.last_of(attempt.member_id)) != (attempt, turn):
            return self.look_soon(attempt.member_id)
        is_new = turn is not None and turn.id != attempt.turn_id and not is_at_work
        has_spoken = turn is not None and is_new and not store.schedules.has_sent(turn.chain_id)
        with store.transaction():
            if has_spoken and (is_stale or attempt.has_flag("empty")):
                transitions.check_again(attempt, asked=False)
            else:
                store.attempts.update(attempt.id, turn_id=turn.id if turn and is_new else attempt.turn_id)
                transitions.mark_stale(attempt, is_stale=is_stale)
        return None

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.FolderChanged):
            self.look_soon(event.member_id)
        elif isinstance(event, events.TaskChanged) and event.task.held:
            self._wakeup.set()

    async def _run(self) -> None:
        while True:
            self._wakeup.clear()
            try:
                while self._due:
                    await self._store.save(partial(self.look, self._due.pop()))
                await self._store.save(self._release_committed)
            except Exception:
                log.exception("The watch over the board ran into a fault")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(COMMIT_POLL_S if self._store.tasks.awaiting_commit() else None):
                    await self._wakeup.wait()

    async def _release_committed(self) -> None:
        for task in self._store.tasks.awaiting_commit():
            with contextlib.suppress(RefusedError, IndexError):  # it has lost its member, or its repository
                place = await self._workshop.workplaces.of(task.spec.member_ids[0])
                if (
                    not await uncommitted_work(self._store, place, task.spec.after, task)
                    and self._store.tasks.get(task.id) == task
                ):
                    with self._store.transaction():
                        self._workshop.transitions.let_go(task)


async def checked_tree(attempt: StoredAttempt, place: MemberWorkplace) -> str | None:
    """Return the tree that an attempt's folder had when it was checked; None if that is not known.

    An attempt from before trees were stored has a commit of it, which stands for it if git has pruned that.
    """
    if attempt.tree is None and attempt.new_commit:
        return await (await place.own_checkout()).resolve(f"{attempt.new_commit}^{{tree}}") or attempt.new_commit
    return attempt.tree or None
