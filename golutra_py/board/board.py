"""Keeps the board moving: starts tasks when their members are free, and runs a coroutine for each attempt."""

import asyncio
import logging
import time

from golutra_py.board.attempt import AttemptRun, Workshop
from golutra_py.board.planning import Planning
from golutra_py.board.transitions import Transitions
from golutra_py.chat.handoffs import Handoffs
from golutra_py.chat.router import Router
from golutra_py.members.teams import Teams
from golutra_py.protocol import events
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import AttemptId, MemberId, WorkspaceId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import UNDER_WAY, AttemptState
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.tasks import StoredTask
from golutra_py.terminal.signal import Signal
from golutra_py.work.merges import Merges
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)

_MOVES_THE_BOARD = (events.TaskChanged, events.MemberRemoved)
_MOVES_AN_ATTEMPT = (*_MOVES_THE_BOARD, events.MessageChanged, events.MessagesRemoved, events.MemberChanged)


class Board:
    """Starts tasks and runs their attempts.

    It is woken by the events that clients get, and keeps nothing that is not in the database.
    """

    def __init__(
        self,
        store: Store,
        handoffs: Handoffs,
        router: Router,
        teams: Teams,
        workplaces: Workplaces,
        merges: Merges,
        announced: Signal[events.Event],
    ) -> None:
        self._store = store
        self._merges = merges
        self.transitions = Transitions(store, router, handoffs)
        self.planning = Planning(store, handoffs, self.transitions)
        self._workshop = Workshop(store, router, teams, workplaces, merges, self.transitions, time.time())
        self._runs: dict[AttemptId, AttemptRun] = {}
        self._wakeup = asyncio.Event()
        self._announced = announced
        self._stop_listening = announced.connect(self._on_event)
        self._job = asyncio.create_task(self._run())

    @property
    def is_active(self) -> bool:
        return bool(self._runs)

    async def close(self) -> None:
        self._stop_listening()
        jobs = [self._job, *(run.job for run in self._runs.values())]
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)

    async def accept(self, task: StoredTask, member_id: MemberId | None) -> None:
        """Merge an attempt that has passed, and return when that has ended, however it did."""
        with self._store.transaction():
            attempt_id = self.transitions.accept(task, member_id).id
        changed = asyncio.Event()
        disconnect = self._announced.connect(lambda _: changed.set())
        try:
            while (attempt := self._store.attempts.find(attempt_id)) and attempt.state is AttemptState.MERGING:
                changed.clear()
                await changed.wait()
        finally:
            disconnect()

    def in_review(self, member_id: MemberId) -> StoredTask | None:
        """Return the task whose passed work the member's worktree holds."""
        attempt = self._store.attempts.open_for(member_id)
        return self._store.tasks.get(attempt.task_id) if attempt and attempt.state is AttemptState.PASSED else None

    def note_merged(self, member_id: MemberId, check: str) -> None:
        """End the member's task in review, now that the user has merged its work, unless it has another check."""
        task, attempt = self.in_review(member_id), self._store.attempts.open_for(member_id)
        if task and attempt and task.spec.check in (None, "", check):
            with self._store.transaction():
                self.transitions.move(attempt, AttemptState.ACCEPTED)

    def report(self, task: StoredTask, member: StoredMember, note: str, *, blocked: bool) -> None:
        """Store an agent's note on its task. If it is `blocked`, the task goes back on the board."""
        attempt = self._store.attempts.open_for(member.id)
        works_on_it = attempt is not None and attempt.task_id == task.id
        if blocked and not (attempt and works_on_it and attempt.state is AttemptState.WORKING):
            raise RefusedError(f"You are not working on task {task.id}, so you cannot give it back.")
        if not (works_on_it or member.id in (task.creator_id, *task.spec.member_ids)):
            raise RefusedError(f"Task {task.id} is not yours.")
        with self._store.transaction():
            self._store.tasks.update(task.id, note=note or task.note)
            if blocked and attempt:
                self.transitions.move(
                    attempt, AttemptState.GIVEN_BACK, Phrase.TASK_BLOCKED.code(note, name=member.name)
                )

    def stop_all(self, workspace_id: WorkspaceId) -> None:
        for attempt in self._attempts_of(workspace_id, AttemptState.MERGING):
            self._merges.cancel(attempt.member_id)
        working = self._attempts_of(workspace_id, AttemptState.WORKING)
        with self._store.transaction():
            self.transitions.stop_all(workspace_id)
        for attempt in working:  # the team's stop interrupts their turns, and a second key would do harm
            if attempt.id in self._runs:
                self._runs[attempt.id].job.cancel()

    def _attempts_of(self, workspace_id: WorkspaceId, state: AttemptState) -> list[StoredAttempt]:
        attempts = self._store.attempts.in_states((state,))
        return [one for one in attempts if self._store.tasks.get(one.task_id).workspace_id == workspace_id]

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, _MOVES_THE_BOARD):
            self._wakeup.set()
        if isinstance(event, _MOVES_AN_ATTEMPT):
            for run in self._runs.values():
                run.wake()

    async def _run(self) -> None:
        while True:
            self._wakeup.clear()
            try:
                await self._store.save(self._advance)
            except Exception:
                log.exception("The board ran into a fault")
            await self._wakeup.wait()

    def _advance(self) -> None:
        self._runs = {attempt_id: run for attempt_id, run in self._runs.items() if not run.job.done()}
        attempts = self._store.attempts
        with self._store.transaction():
            self.transitions.forget_removed_members()
            self.transitions.tell_creators()
            self.transitions.start_tasks(
                [run.member_id for run in self._runs.values()] + [one.member_id for one in attempts.to_set_aside()]
            )
        for attempt in (*attempts.in_states(UNDER_WAY), *attempts.to_set_aside()):
            if attempt.id not in self._runs:
                run = self._runs[attempt.id] = AttemptRun(attempt, self._workshop)
                run.job.add_done_callback(lambda _: self._wakeup.set())
