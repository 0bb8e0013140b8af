"""The queries behind what needs the user and the overview of members."""

from collections import Counter

from golutra_py.protocol.ids import DeliveryId, MessageId, WorkspaceId
from golutra_py.protocol.models import Step
from golutra_py.protocol.tasks import Task
from golutra_py.storage.database import Database
from golutra_py.storage.task_json import NEEDS_YOU, select_described

_OPENING_CHARS = 400


class OverviewQueries:
    def __init__(self, database: Database) -> None:
        self._db = database

    def tasks_needing_you(self) -> list[Task]:
        return self._tasks(f"{NEEDS_YOU} = 'true'")

    def unfinished_tasks(self) -> list[Task]:
        return self._tasks("tasks.state IN ('todo', 'doing')")

    def tasks_by_state(self, workspace_id: WorkspaceId) -> Counter[str]:
        sql = "SELECT state, count(*) FROM tasks WHERE workspace_id = ? GROUP BY state"
        return Counter({row[0]: row[1] for row in self._db.all(sql, workspace_id)})

    def _tasks(self, condition: str) -> list[Task]:
        return [Task.model_validate_json(text) for (text,) in self._db.all(select_described(condition))]

    def last_step(self, message_id: MessageId | None) -> Step | None:
        row = self._db.one("SELECT step FROM steps WHERE message_id = ? ORDER BY position DESC LIMIT 1", message_id)
        return Step.model_validate_json(row[0]) if row else None

    def opening_of(self, delivery_id: DeliveryId | None) -> str:
        """Return the first words of the message that a delivery carries."""
        sql = "SELECT substr(text, 1, ?) FROM messages WHERE id = (SELECT message_id FROM deliveries WHERE id = ?)"
        row = self._db.one(sql, _OPENING_CHARS, delivery_id)
        return str(row[0]) if row else ""
