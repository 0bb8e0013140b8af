"""Notices when a workspace's board has nothing left that goes on by itself."""

from collections import Counter

from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import Task, TaskState
from golutra_py.storage.store import Store


class BoardWatch:
    """Knows the tasks that each board has worked on since it was last at rest."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._busy: dict[TaskId, WorkspaceId] = {}
        self._worked_on: dict[WorkspaceId, dict[TaskId, TaskState]] = {}
        for task in store.overview.unfinished_tasks():
            self.hear(task)

    def is_busy(self, workspace_id: WorkspaceId) -> bool:
        return workspace_id in self._busy.values()

    def hear(self, task: Task) -> Code | None:
        """Take a change in, and return the news if the board has finished with it. Not if the user has stopped it."""
        states = self._worked_on.setdefault(task.workspace_id, {})
        will_start = task.state is TaskState.TODO and (task.members or task.agents) and not task.needs_you
        was_busy = self._busy.pop(task.id, None)
        if task.state is TaskState.DOING or will_start:
            self._busy[task.id] = task.workspace_id
        if task.id in self._busy or task.id in states:
            states[task.id] = task.state
        if not was_busy or self.is_busy(task.workspace_id) or task.held or task.state is TaskState.CANCELLED:
            return None
        counts = Counter(states.values())
        return Phrase.BOARD_FINISHED.code(
            workspace=self._store.workspaces.get(task.workspace_id).name,
            done=counts[TaskState.DONE],
            review=counts[TaskState.REVIEW],
            failed=counts[TaskState.FAILED] + counts[TaskState.TODO],
        )

    def forget(self, workspace_id: WorkspaceId) -> None:
        """Begin to count anew, since the user has been told."""
        if not self.is_busy(workspace_id):
            self._worked_on.pop(workspace_id, None)
