"""Ends the programs of idle members, to free their memory. The next message resumes them."""

import asyncio
import logging
from collections.abc import Callable
from typing import NamedTuple

import psutil

from golutra_py.members.loop import MemberLoop
from golutra_py.members.teams import Teams
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import MemoryLow
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import SHELL
from golutra_py.shells.sessions import Sessions
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.terminal.terminal import Terminal

log = logging.getLogger(__name__)

LOOK_EVERY_S = 20
LOW_MEMORY_PERCENT = 90  # in use, and not to be had back from caches


class _Idle(NamedTuple):
    since: float
    last_turn_id: int | None  # a whole turn can pass between two looks


class Sleep:
    def __init__(
        self,
        store: Store,
        teams: Teams,
        sessions: Sessions,
        settings: SettingsFile,
        is_shown: Callable[[Terminal], bool],
    ) -> None:
        self._store = store
        self._teams = teams
        self._sessions = sessions
        self._settings = settings
        self._is_shown = is_shown
        self._idle: dict[int, _Idle] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(LOOK_EVERY_S)
            try:
                await self.look(asyncio.get_running_loop().time(), psutil.virtual_memory().percent)
            except Exception:
                log.exception("Could not look for idle members")

    async def look(self, now: float, memory_percent: float) -> None:
        """Put those to sleep who have been idle for long enough. With that setting off, say if memory runs low."""
        minutes = self._settings.last_good().sleep_after_minutes
        if not minutes and memory_percent < LOW_MEMORY_PERCENT:
            self._idle = {}
            return
        idle = [loop for loop in self._teams.running() if self._reason_to_stay_awake(loop) is None]
        self._idle = {loop.member_id: self._idle_spell(loop.member_id, now) for loop in idle}
        if minutes:
            due = [loop for loop in idle if now - self._idle[loop.member_id].since >= 60 * minutes]
            await asyncio.gather(*map(self._stop_if_idle, due))
        elif idle:
            self._store.publish(MemoryLow())

    async def put_to_sleep(self, member_id: int) -> None:
        """End the member's program, or refuse and say what would be lost. One that does not run stays as it is."""
        loop = self._teams.loop(member_id)
        await loop.catch_up()
        if loop.program.is_active and (reason := await self._stop_if_idle(loop)):
            raise RefusedError(Phrase.STAYS_AWAKE.code(reason, name=self._store.members.get(member_id).name))

    def _idle_spell(self, member_id: int, now: float) -> _Idle:
        turn, known = self._store.turns.last_of(member_id), self._idle.get(member_id)
        turn_id = turn.id if turn else None
        return known if known and known.last_turn_id == turn_id else _Idle(now, turn_id)

    async def _stop_if_idle(self, loop: MemberLoop) -> Code | None:
        loop.program.runner.check()
        if reason := self._reason_to_stay_awake(loop):
            return reason
        await loop.program.stop(Phrase.ASLEEP.code(), keep_queue=True)
        await loop.catch_up()
        return None

    def _reason_to_stay_awake(self, loop: MemberLoop) -> Code | None:
        member, runner = self._store.members.get(loop.member_id), loop.program.runner
        state, has_queue = runner.state, self._store.deliveries.next_for(member.id) is not None
        reasons = {
            Phrase.CANNOT_RESUME: member.cli == SHELL or (loop.has_memory and member.session_id is None),
            Phrase.QUESTION: state.dialog is not None,
            Phrase.IN_BACKGROUND: loop.recorder.background.running() or self._sessions.runs_for(member.id),
            Phrase.AT_WORK: state.busy or has_queue or loop.program.reports or loop.recorder.open_turn(),
            Phrase.TERMINAL_OPEN: self._is_shown(runner.terminal),
        }
        if phrase := next((phrase for phrase, holds in reasons.items() if holds), None):
            return phrase.code()
        return None if state.ready else state.hold or Phrase.AT_WORK.code()
