"""The table of steps: what an agent said and did before its final words, one row each."""

from collections.abc import Sequence

from golutra_py.protocol.ids import MessageId
from golutra_py.protocol.models import Step
from golutra_py.storage.database import Database


class StepTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def change(self, message_id: MessageId, stored: Sequence[Step], steps: Sequence[Step]) -> dict[int, Step]:
        """Write only the steps that differ from the stored ones, and return those by position."""
        changed = {
            position: step
            for position, step in enumerate(steps)
            if position >= len(stored) or (step is not stored[position] and step != stored[position])
        }
        for position, step in changed.items():
            self._db.all("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", message_id, position, step)
        if len(steps) < len(stored):
            self._db.all("DELETE FROM steps WHERE message_id = ? AND position >= ?", message_id, len(steps))
        return changed
