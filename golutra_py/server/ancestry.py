"""Tells from a caller's ancestors whether the user's token is really in the user's hands.

This stops accidents only: a process that means to can leave its parents and its tag behind.
"""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress

import psutil

from golutra_py.server.engine import Engine
from golutra_py.server.guard import NOBODY, USER, Caller
from golutra_py.terminal.processes import tag_of
from golutra_py.terminal.terminal import Terminal


async def caller_behind(engine: Engine, peer: tuple[str, int], pid: int | None) -> Caller:
    """Return for whom the process acts that has connected from `peer`. With its `pid`, no other is looked at."""
    return await asyncio.to_thread(_Ancestry(_terminals(engine)).caller_behind, peer, pid)


def _terminals(engine: Engine) -> dict[Terminal, Caller]:
    """Return each terminal, with the one for whom its processes act."""
    callers = {commands.terminal: NOBODY for commands in engine.workplaces.all_commands()}
    callers |= dict.fromkeys(engine.apps.terminals(), NOBODY)
    callers |= {terminal: Caller(opener.member_id) for terminal, opener in engine.sessions.terminals().items()}
    for member in engine.teams.running():
        callers[member.terminal] = Caller(member.id) if engine.store.members.get(member.id).spec.is_agent else USER
    return callers


class _Ancestry:
    """One look at the processes. It copies what it needs of the terminals, so that it can go on in a thread."""

    def __init__(self, terminals: dict[Terminal, Caller]) -> None:
        alive = {terminal: caller for terminal, caller in terminals.items() if terminal.alive}
        self._by_pid = {terminal.pid: caller for terminal, caller in alive.items()}
        self._by_tag = {terminal.tag: caller for terminal, caller in alive.items()}
        self._engine_started_at = psutil.Process().create_time()

    def caller_behind(self, peer: tuple[str, int], pid: int | None) -> Caller:
        for process in self._candidates(pid):
            with suppress(psutil.Error, OSError):
                caller = self._acts_for(process)
                # Also a named process must hold the connection: in a container, its id means another one.
                if caller != USER and any(tuple(one.laddr) == peer for one in process.net_connections("tcp4")):
                    return caller
        return USER

    def _candidates(self, pid: int | None) -> Iterator[psutil.Process]:
        if pid is None and set(self._by_tag.values()) <= {USER}:
            yield from psutil.Process().children(recursive=True)  # only these can be hooks
            return
        for each in psutil.pids() if pid is None else [pid]:
            with suppress(psutil.Error):
                yield psutil.Process(each)

    def _acts_for(self, process: psutil.Process) -> Caller:
        """Return the caller of the nearest terminal above a process. Whatever else the engine runs is nobody."""
        ancestor: psutil.Process | None = process
        while ancestor and ancestor.create_time() >= self._engine_started_at:
            if ancestor.pid == os.getpid():
                return NOBODY
            if caller := self._by_pid.get(ancestor.pid) or self._by_tag.get(tag_of(ancestor)):
                return caller
            ancestor = ancestor.parent()
        return USER
