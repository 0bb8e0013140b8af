"""The parts of the engine that the board works with."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from golutra_py.board.transitions import Transitions
from golutra_py.chat.router import Router
from golutra_py.members.sleep import Sleep
from golutra_py.members.teams import Teams
from golutra_py.protocol.events import Event, ReplyGrew
from golutra_py.storage.store import Store
from golutra_py.storage.tasks import StoredTask
from golutra_py.terminal.signal import Signal
from golutra_py.work.examinations import Examinations
from golutra_py.work.jobs import Jobs
from golutra_py.work.merges import Merges
from golutra_py.work.pushes import Pushes
from golutra_py.work.routes import Routes
from golutra_py.work.workplaces import Workplaces
from golutra_py.work.worktrees import Worktrees


@dataclass(frozen=True)
class Workshop:
    """What attempts, and those who watch over them, have at hand."""

    store: Store
    router: Router
    teams: Teams
    sleep: Sleep
    workplaces: Workplaces
    worktrees: Worktrees
    examinations: Examinations
    merges: Merges
    pushes: Pushes
    routes: Routes
    jobs: Jobs
    transitions: Transitions
    announced: Signal[Event]  # every stored change
    opened_at: float  # when this engine started

    def check_of(self, task: StoredTask) -> str:
        return self.store.workspaces.commands(task.workspace_id).check if task.spec.check is None else task.spec.check

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until something that is stored has come true."""
        changed = asyncio.Event()
        disconnect = self.announced.connect(lambda event: None if isinstance(event, ReplyGrew) else changed.set())
        try:
            while not condition():
                changed.clear()
                await changed.wait()
        finally:
            disconnect()
