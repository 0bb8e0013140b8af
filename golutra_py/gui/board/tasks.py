"""The open workspace's tasks, kept current by the engine's events."""

import asyncio

from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import Event, TaskChanged
from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.models import Member
from golutra_py.protocol.tasks import Attempt, GetTask, ListTasks, Task, TaskState

_GATHER_MS = 15  # Stop all changes every task at once


class Tasks(QObject):
    """Holds the open workspace's tasks, from the first `load` on and across reconnections. Signals: changed."""

    changed = Signal()

    def __init__(self, mirror: Mirror, parent: QObject) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self.by_id: dict[TaskId, Task] = {}
        self.loaded = False
        self.error = ""
        self._workspace_id: WorkspaceId | None = None
        self._loading: asyncio.Task[None] | None = None
        self._looking: asyncio.Task[None] | None = None
        self._gathering = QTimer(self, singleShot=True, interval=_GATHER_MS)
        self._gathering.timeout.connect(self.changed)
        self._replica = mirror.replica(self._on_event)
        mirror.synced.connect(self._on_synced)

    def load(self) -> None:
        if (workspace := self._mirror.workspace) is None:
            return
        if workspace.id != self._workspace_id:
            self._workspace_id, self.by_id, self.loaded, self.error = workspace.id, {}, False, ""
            self.changed.emit()
        if self._loading:
            self._loading.cancel()
        self._loading = self._mirror.spawn(self._read(workspace.id))

    def look_for_edits(self) -> None:
        """Have the engine compare the work in review with what was checked. It announces a verdict that is stale."""

        async def look() -> None:
            for task in [each for each in self.by_id.values() if each.state is TaskState.REVIEW]:
                await self._mirror.call(GetTask(task_id=task.id))

        is_connected = self._mirror.link.state is LinkState.UP  # a request would start an engine that was stopped
        if is_connected and (self._looking is None or self._looking.done()):
            self._looking = self._mirror.spawn(look())

    async def _read(self, workspace_id: WorkspaceId) -> None:
        try:
            with self._replica.reading() as read:
                self.by_id = {task.id: task for task in await read(ListTasks(workspace_id=workspace_id))}
            self.loaded, self.error = True, ""
        except RefusedError as error:
            self.error = worded_error(error)
        self.changed.emit()

    def _on_synced(self) -> None:
        if self._workspace_id is not None:
            self.load()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, TaskChanged) and event.workspace_id == self._workspace_id:
            self.by_id[event.task.id] = event.task
            if not self._gathering.isActive():
                self._gathering.start()


def can_still_spend(task: Task) -> bool:
    return task.state not in (TaskState.DONE, TaskState.CANCELLED)


def member_at(mirror: Mirror, task: Task, attempt: Attempt | None) -> Member | None:
    """Return the member whose folder holds this attempt's work now."""
    member = mirror.members.get(attempt.member_id) if attempt else None
    return member if member and attempt and (attempt.is_open or member.task_id == task.id) else None
