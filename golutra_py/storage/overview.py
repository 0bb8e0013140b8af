"""The queries behind a workspace's counts and the overview of members."""

import json

from golutra_py.protocol.records import Step
from golutra_py.protocol.tasks import UNDER_WAY
from golutra_py.storage.database import Database

_OPENING_CHARS = 400


class OverviewQueries:
    def __init__(self, database: Database) -> None:
        self._db = database

    def count_waiting_tasks(self, workspace_id: int) -> int:
        """Count the tasks that need the user, as `Task.needs_you` says, and have no attempt under way."""
        sql = """
            SELECT count(*) FROM tasks WHERE workspace_id = ?1
            AND (state IN ('review', 'failed') OR (state IN ('todo', 'waiting') AND (held OR reason IS NOT NULL)))
            AND NOT EXISTS (
                SELECT 1 FROM attempts WHERE task_id = tasks.id AND attempts.round = tasks.round
                AND attempts.state IN (SELECT value FROM json_each(?2))
            )
        """
        return int(self._db.one(sql, workspace_id, json.dumps(UNDER_WAY))[0])

    def last_step(self, message_id: int | None) -> Step | None:
        row = self._db.one("SELECT step FROM steps WHERE message_id = ? ORDER BY position DESC LIMIT 1", message_id)
        return Step.model_validate_json(row[0]) if row else None

    def opening_of(self, delivery_id: int | None) -> str:
        """Return the first words of the message that a delivery carries."""
        sql = "SELECT substr(text, 1, ?) FROM messages WHERE id = (SELECT message_id FROM deliveries WHERE id = ?)"
        row = self._db.one(sql, _OPENING_CHARS, delivery_id)
        return str(row[0]) if row else ""
