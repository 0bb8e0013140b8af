"""The tasks that need the user, in any workspace of one machine."""

from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.events import Event, TaskChanged
from golutra_py.protocol.tasks import ListTasks, Task


class WaitingTasks(QObject):
    """Tracks the tasks that need the user.

    Signals: changed; began(Task), for one that has just come to need the user.
    """

    changed = Signal()
    began = Signal(object)

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self.by_id: dict[int, Task] = {}
        self._heard: dict[int, Task] = {}  # since the last reading began, which they may have overtaken
        self._has_read = False
        self._gathering = QTimer(self, singleShot=True, interval=15)  # Stop all changes every task at once
        self._gathering.timeout.connect(self.changed)
        mirror.heard.connect(self._on_event)
        mirror.synced.connect(self._on_synced)

    def _on_synced(self) -> None:
        self._mirror.spawn(self._read())

    async def _read(self) -> None:
        self._heard = {}
        found: dict[int, Task] = {}
        for workspace in self._mirror.recent:
            listed = await self._mirror.call(ListTasks(workspace_id=workspace.id, only_needing_you=True))
            found |= {task.id: task for task in listed}
        known, self.by_id = self.by_id, {key: task for key, task in (found | self._heard).items() if _waits(task)}
        for key in sorted(self.by_id.keys() - known.keys()) if self._has_read else []:  # while the link was down
            self.began.emit(self.by_id[key])
        self._has_read = True
        self.changed.emit()

    def _on_event(self, event: Event) -> None:
        if not isinstance(event, TaskChanged):
            return
        task = self._heard[event.task.id] = event.task
        if _waits(task):
            is_new, self.by_id[task.id] = task.id not in self.by_id, task
            if is_new:
                self.began.emit(task)
        else:
            self.by_id.pop(task.id, None)
        if not self._gathering.isActive():
            self._gathering.start()


def _waits(task: Task) -> bool:
    """Say whether it needs the user. One that was accepted is still in review while it is merged."""
    return task.needs_you and not any(attempt.is_under_way for attempt in task.attempts)
