"""Notices when a workspace's board has nothing left that goes on by itself."""

from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import Task, TaskState
from golutra_py.storage.store import Store


class BoardWatch:
    """Knows the tasks that are under way."""

    def __init__(self, store: Store) -> None:
        self._busy: dict[TaskId, WorkspaceId] = {}
        for task in store.overview.unfinished_tasks():
            self.finishes_board(task)

    def is_busy(self, workspace_id: WorkspaceId) -> bool:
        return workspace_id in self._busy.values()

    def finishes_board(self, task: Task) -> bool:
        """Take a change in, and say whether the board has come to rest with it. Not if the user has stopped it."""
        gets_agents = task.state is TaskState.TODO and task.agents and not (task.needs_you or task.waits_for)
        was_busy = self._busy.pop(task.id, None) is not None
        if task.state is TaskState.DOING or gets_agents:
            self._busy[task.id] = task.workspace_id
        return was_busy and not (self.is_busy(task.workspace_id) or task.held or task.state is TaskState.CANCELLED)


def board_news(store: Store, workspace_id: WorkspaceId) -> Code:
    """Say that the board has finished, and what it holds now."""
    counts = store.overview.tasks_by_state(workspace_id)
    return Phrase.BOARD_FINISHED.code(
        workspace=store.workspaces.get(workspace_id).name,
        review=counts[TaskState.REVIEW],
        failed=counts[TaskState.FAILED],
        left=counts[TaskState.TODO] + counts[TaskState.WAITING],
    )
