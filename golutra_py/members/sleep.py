"""Ends the programs of idle members, to free their memory. The next message resumes them."""

import asyncio
import logging
import math
from collections.abc import Callable
from typing import NamedTuple

import psutil

from golutra_py.members.endings import Stop
from golutra_py.members.live import LiveMember
from golutra_py.members.servers import Servers
from golutra_py.members.teams import Teams
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import MemoryLow
from golutra_py.protocol.ids import MemberId, TurnId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import TaskState
from golutra_py.shells.sessions import Sessions
from golutra_py.storage.members import StoredMember
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.terminal.terminal import Terminal

log = logging.getLogger(__name__)

LOOK_EVERY_S = 20
_TASK_AGENT_IDLE_S = 60  # while its task waits, as after the user has woken it
_WINDS_DOWN_S = 3  # after a turn's end, a CLI may still look busy or report its usage
_WHILE_WINDING_DOWN_S = 0.1
LOW_MEMORY_PERCENT = 90  # in use, and not to be had back from caches


class _Idle(NamedTuple):
    since: float
    last_turn_id: TurnId | None  # a whole turn can pass between two looks


class Sleep:
    """Puts members to sleep: on request, or after a time of idleness."""

    def __init__(
        self,
        store: Store,
        teams: Teams,
        sessions: Sessions,
        servers: Servers,
        settings: SettingsFile,
        is_shown: Callable[[Terminal], bool],
    ) -> None:
        self._store = store
        self._teams = teams
        self._sessions = sessions
        self._servers = servers
        self._settings = settings
        self._is_shown = is_shown
        self._idle: dict[MemberId, _Idle] = {}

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
        patience = {member.id: 60 * minutes for member in self._teams.running() if minutes}
        patience |= {agent.id: _TASK_AGENT_IDLE_S for agent in self._store.members.task_agents() if self._waits(agent)}
        is_low = not minutes and memory_percent >= LOW_MEMORY_PERCENT
        watched = [member for member in self._teams.running() if is_low or member.id in patience]
        idle = [member for member in watched if self._reason_to_stay_awake(member) is None]
        self._idle = {member.id: self._idle_spell(member.id, now) for member in idle}
        due = [member for member in idle if now - self._idle[member.id].since >= patience.get(member.id, math.inf)]
        await asyncio.gather(*map(self._stop_if_idle, due))
        if is_low and idle:
            self._store.publish(MemoryLow())

    async def put_to_sleep(self, member_id: MemberId) -> None:
        """End the member's program, or refuse and say what would be lost. One that does not run stays as it is."""
        member, now = self._teams.member(member_id), asyncio.get_running_loop().time
        deadline = now() + _WINDS_DOWN_S
        await member.catch_up()
        while member.is_active and (reason := await self._stop_if_idle(member)):
            if reason != Phrase.AT_WORK.code() or member.has_work or now() > deadline:
                raise RefusedError(Phrase.STAYS_AWAKE.code(reason, name=self._store.members.get(member_id).name))
            await asyncio.sleep(_WHILE_WINDING_DOWN_S)

    def _waits(self, agent: StoredMember) -> bool:
        return agent.task_id is not None and self._store.tasks.get(agent.task_id).state is not TaskState.DOING

    def _idle_spell(self, member_id: MemberId, now: float) -> _Idle:
        turn, known = self._store.turns.last_of(member_id), self._idle.get(member_id)
        turn_id = turn.id if turn else None
        return known if known and known.last_turn_id == turn_id else _Idle(now, turn_id)

    async def _stop_if_idle(self, member: LiveMember) -> Code | None:
        if member.terminal.alive:
            await self._servers.look()  # one may have begun to listen in silence
        if reason := self._reason_to_stay_awake(member):
            return reason
        await member.stop(Stop.TO_SLEEP, keep_queue=True)
        return None

    def _reason_to_stay_awake(self, member: LiveMember) -> Code | None:
        if ports := self._servers.ports_in(member.terminal):
            return Phrase.HAS_A_SERVER.code(port=str(ports[0].port))
        return member.reason_to_stay_awake(
            has_commands_running=self._sessions.runs_for(member.id), is_shown=self._is_shown(member.terminal)
        )
