"""Sends the user's scheduled messages when they are due."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Callable

from golutra_py.board.timing import next_time
from golutra_py.chat.names import valid_name
from golutra_py.chat.router import Router, valid_text
from golutra_py.members.teams import Teams
from golutra_py.protocol.errors import NotFoundError, RefusedError, as_detail
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.mentions import mentioned, recipients
from golutra_py.protocol.models import DeliveryState, fold_name
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import SendMessage
from golutra_py.protocol.schedules import MAX_SCHEDULES, ScheduleSpec
from golutra_py.storage.schedules import KEY_PREFIX, StoredSchedule
from golutra_py.storage.store import Store

log = logging.getLogger(__name__)

POLL_S = 15.0  # the loop's clock stands still while the machine sleeps, so the wall clock is read this often


class Schedules:
    """The schedules of all workspaces.

    A run and its next time are one transaction. That time is after now, so missed runs make one.
    """

    def __init__(self, store: Store, router: Router, teams: Teams, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._table = store.schedules
        self._router = router
        self._teams = teams
        self._clock = clock
        self._wakeup = asyncio.Event()
        self._job = asyncio.create_task(self._run())

    @property
    def is_active(self) -> bool:
        return self._table.earliest_time() is not None

    def close(self) -> None:
        self._job.cancel()

    def named(self, workspace_id: WorkspaceId, name: str) -> StoredSchedule:
        for schedule in self._table.of_workspace(workspace_id):
            if fold_name(schedule.spec.name) == fold_name(name):
                return schedule
        raise NotFoundError(Phrase.NO_SUCH_SCHEDULE.code(name=name))

    def validated(self, workspace_id: WorkspaceId, spec: ScheduleSpec) -> ScheduleSpec:
        """Return the spec as it is stored, or refuse it. Whom it goes to is not looked at."""
        name, others = valid_name(spec.name), self._table.of_workspace(workspace_id)
        if fold_name(name) in (fold_name(other.spec.name) for other in others):
            raise RefusedError(Phrase.SCHEDULE_EXISTS.code(name=name))
        if len(others) >= MAX_SCHEDULES:
            raise RefusedError(Phrase.TOO_MANY_SCHEDULES.code(most=MAX_SCHEDULES))
        next_time(spec, self._clock())
        return spec.model_copy(update={"name": name, "text": valid_text(spec.text)})

    def add(self, workspace_id: WorkspaceId, spec: ScheduleSpec) -> StoredSchedule:
        spec = self.validated(workspace_id, spec)
        conversation = self._teams.describe(workspace_id).conversation_named(spec.to)
        with self._store.transaction():
            self._table.add(workspace_id, conversation.id, spec, next_time(spec, self._clock()))
        self._wakeup.set()
        return self.named(workspace_id, spec.name)

    def set_paused(self, schedule: StoredSchedule, *, paused: bool) -> None:
        next_at = None if paused else schedule.next_at or next_time(schedule.spec, self._clock())
        with self._store.transaction():
            self._table.update(schedule, next_at=next_at)
        self._wakeup.set()

    def send(self, schedule: StoredSchedule) -> None:
        """Send the message, or store why it was not sent."""
        now = self._clock()
        with self._store.transaction():
            if not self._store.conversations.exists(schedule.conversation_id):
                self._table.add_run(schedule, now, "failed", Phrase.SCHEDULE_ORPHANED.code(to=schedule.spec.to))
                self._table.update(schedule, next_at=None)
            elif self._is_unfinished(schedule):
                skipped = Phrase.SCHEDULE_SKIPPED.code(name=schedule.spec.name)
                if self._table.describe(schedule).runs[0].outcome != "skipped":  # one note for a row of them
                    self._store.messages.add_notice(schedule.conversation_id, skipped)
                self._table.add_run(schedule, now, "skipped", skipped)
            elif self._reaches_nobody(schedule):
                self._table.add_run(schedule, now, "failed", Phrase.SCHEDULE_REACHES_NOBODY.code())
            else:
                self._post(schedule, now)

    def _reaches_nobody(self, schedule: StoredSchedule) -> bool:
        """Say whether nobody would get it. What begins with the name of a member who is gone is not for the lead."""
        text, chat = schedule.spec.text, self._store.conversations.get(schedule.conversation_id)
        team = self._store.members.of_workspace(schedule.workspace_id)
        is_addressed = not chat.member_id and text.lstrip().startswith(("@", "＠"))
        return not recipients(text, chat, team) or (is_addressed and not mentioned(text, (one.name for one in team)))

    def _post(self, schedule: StoredSchedule, now: float) -> None:
        key = KEY_PREFIX + secrets.token_hex(8)
        request = SendMessage(conversation_id=schedule.conversation_id, text=schedule.spec.text, key=key, env={})
        message_id = self._router.from_user(request)
        if all(one.state is DeliveryState.SKIPPED for one in self._store.deliveries.of_chain(message_id)):
            self._table.add_run(schedule, now, "skipped", Phrase.DO_NOT_DISTURB.code(), message_id)
        else:
            self._table.add_run(schedule, now, "sent", None, message_id)

    def send_due(self) -> None:
        now = self._clock()
        for schedule in self._table.due(now):
            try:
                next_at = next_time(schedule.spec, now, was_due=schedule.next_at)
            except RefusedError as error:
                self._pause_for(schedule, error, now)
                continue
            try:
                with self._store.transaction():
                    self._table.update(schedule, next_at=next_at)
                    self.send(schedule)
            except RefusedError as error:  # a full queue, say
                with self._store.transaction():
                    self._table.update(schedule, next_at=next_at)
                    self._table.add_run(schedule, now, "failed", Phrase.SCHEDULE_FAILED.code(as_detail(error)))

    def _pause_for(self, schedule: StoredSchedule, error: RefusedError, now: float) -> None:
        """Pause a schedule whose stored timing is refused, and say so in its chat."""
        reason = Phrase.SCHEDULE_MISTIMED.code(as_detail(error), name=schedule.spec.name)
        with self._store.transaction():
            self._table.update(schedule, next_at=None)
            self._table.add_run(schedule, now, "failed", reason)
            if self._store.conversations.exists(schedule.conversation_id):
                self._store.messages.add_notice(schedule.conversation_id, reason)

    def _is_unfinished(self, schedule: StoredSchedule) -> bool:
        """Say whether anyone still works on its last message, hand-offs included."""
        return any(not one.state.settled for one in self._store.deliveries.of_chain(schedule.last_message_id))

    async def _run(self) -> None:
        while True:
            self._wakeup.clear()
            try:
                self.send_due()
                earliest = self._table.earliest_time()
                pause = None if earliest is None else min(POLL_S, earliest - self._clock())
            except Exception:
                log.exception("A schedule could not be run")
                pause = POLL_S
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._wakeup.wait()
