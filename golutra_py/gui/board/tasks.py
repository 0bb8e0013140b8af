"""The open workspace's tasks, kept current by the engine's events."""

import asyncio

from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import Event, TaskChanged
from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.tasks import ListTasks, Task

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
