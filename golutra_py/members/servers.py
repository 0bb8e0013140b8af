"""Keeps track of the ports on which members' processes really listen."""

import asyncio
import contextlib
import logging
import math
from collections import defaultdict
from collections.abc import Iterable

from golutra_py.members.apps import Apps
from golutra_py.members.teams import Teams
from golutra_py.protocol import events
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Port
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tcp import is_free
from golutra_py.shells.sessions import Sessions
from golutra_py.storage.store import Store
from golutra_py.terminal.listeners import Listener, Listeners, Tree
from golutra_py.terminal.terminal import Terminal
from golutra_py.work.workplace import ClientEnv
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)

PATIENCE_S = 120  # for an app to listen
_SOONEST_S, _LATEST_S = 1.0, 30.0  # between two looks
_WHILE_AWAITED_S = 0.1
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "127.0.0.1": "127.0.0.1", "::": "::1", "::1": "::1"}


class Servers:
    """Looks at the processes of each member's program, shell sessions and app.

    It looks soon after any of them has printed something, and ever more seldom while all are quiet.
    """

    def __init__(self, store: Store, teams: Teams, sessions: Sessions, apps: Apps, workplaces: Workplaces) -> None:
        self._store = store
        self._teams = teams
        self._sessions = sessions
        self._apps = apps
        self._workplaces = workplaces
        self._listeners = Listeners()
        self._looking = asyncio.Lock()
        self._stirred = asyncio.Event()
        self._hearing = contextlib.ExitStack()
        self._by_terminal: dict[Terminal, tuple[Port, ...]] = {}
        self._serving: set[MemberId] = set()
        apps.stirred.connect(self._stirred.set)

    def hear(self, event: events.Event) -> None:
        if isinstance(event, events.MemberChanged | events.SessionChanged):  # a terminal may have started or ended
            self._stirred.set()

    async def watch(self) -> None:
        pause_s = _LATEST_S
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(pause_s if self._trees() else None):
                    await self._stirred.wait()
            pause_s = _SOONEST_S if self._stirred.is_set() else min(2 * pause_s, _LATEST_S)
            await asyncio.sleep(_SOONEST_S)
            self._stirred.clear()
            await self.look()

    async def look(self) -> None:
        """Bring every member's ports up to date."""
        async with self._looking:
            trees = self._trees()
            self._hearing.close()
            for terminal, _ in trees.values():
                self._hearing.callback(terminal.output.connect(lambda _: self._stirred.set()))
            try:
                found = await asyncio.to_thread(self._listeners.find, frozenset(trees)) if trees else set()
                self._show(trees, found)
            except Exception:
                log.exception("Could not look for ports")

    async def forget_ended(self, member_id: MemberId) -> None:
        """Take back at once the ports of a member whose processes were just ended."""
        if member_id in self._serving:
            await self.look()

    def ports_in(self, terminal: Terminal) -> tuple[Port, ...]:
        """Return the ports that the processes of one terminal had at the last look."""
        return self._by_terminal.get(terminal, ())

    async def run_app(self, member_id: MemberId, client: ClientEnv | None) -> None:
        """Start a member's app. If some other program has taken its `PORT`, the member first gets other ports."""
        await self._teams.member(member_id).until_launched()
        if (port := self._store.members.get(member_id).port) and not is_free(port):
            await self.look()
            is_own = any(one.port == port for one in self._workplaces.standing(member_id).ports)
            if not (is_own or self._apps.runs(member_id)):
                self._workplaces.ports.renew(member_id)
        await self._apps.start(member_id, client)

    async def until_app_listens(self, member_id: MemberId) -> list[Port]:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                while self._apps.runs(member_id):
                    await asyncio.shield(self.look())
                    if ports := self.ports_in(self._apps.terminal(member_id)):
                        return list(ports)
                    await asyncio.sleep(_WHILE_AWAITED_S)
                raise RefusedError(self._apps.why_not_running(member_id))
        name = self._store.members.get(member_id).name
        raise RefusedError(Phrase.APP_DOES_NOT_LISTEN.code(name=name, seconds=PATIENCE_S))

    def _trees(self) -> dict[Tree, tuple[Terminal, MemberId]]:
        owners = self._apps.terminals()
        owners |= {one: opener.member_id for one, opener in self._sessions.terminals().items() if opener.member_id}
        trees = {Tree(one.pid or 0, one.tag): (one, member_id) for one, member_id in owners.items() if one.alive}
        for member in (one for one in self._teams.running() if one.terminal.alive):
            start_up_s = math.inf if member.start_up_s is None else member.start_up_s
            trees[Tree(member.terminal.pid or 0, member.terminal.tag, start_up_s)] = member.terminal, member.id
        return trees

    def _show(self, trees: dict[Tree, tuple[Terminal, MemberId]], found: set[Listener]) -> None:
        self._by_terminal, by_member = {}, defaultdict[MemberId, list[Listener]](list)
        for tree, (terminal, member_id) in trees.items():
            own = [one for one in found if one.tree == tree]
            self._by_terminal[terminal] = _ports(own, found)
            by_member[member_id] += own
        serving = {member_id for member_id, own in by_member.items() if own}
        for member_id in filter(self._store.members.find, serving | self._serving):
            if (ports := _ports(by_member[member_id], found)) != self._workplaces.standing(member_id).ports:
                self._workplaces.show(member_id, ports=ports)
        self._serving = serving


def _ports(own: Iterable[Listener], everyones: set[Listener]) -> tuple[Port, ...]:
    """Return each port once, in order. Its address is `localhost`, unless that could lead to another server."""
    ports: dict[int, Port] = {}
    for one in sorted(own, key=lambda one: (one.port, one.host not in _LOOPBACK_FOR, one.host)):
        is_shared = any(other.port == one.port and other.tree != one.tree for other in everyones)
        host = "localhost" if one.host in _LOOPBACK_FOR and not is_shared else _LOOPBACK_FOR.get(one.host, one.host)
        host = f"[{host}]" if ":" in host else host
        ports.setdefault(one.port, Port(port=one.port, url=f"http://{host}:{one.port}/"))
    return tuple(ports.values())
