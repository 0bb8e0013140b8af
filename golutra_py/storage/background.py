"""The table of background work: what a turn started, and what still runs or is just being reported."""

from pydantic import BaseModel

from golutra_py.protocol.ids import DeliveryId, MemberId, TurnId
from golutra_py.protocol.models import BackgroundJob
from golutra_py.storage.database import Database
from golutra_py.storage.turns import Turn


class StoredJob(BaseModel, frozen=True):
    id: int
    job: BackgroundJob
    turn_id: TurnId | None  # the turn that started it
    delivery_id: DeliveryId | None  # that turn's
    ended_in: TurnId | None  # the turn in which the agent was told of its end


class BackgroundTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, member_id: MemberId, job: BackgroundJob, turn_id: TurnId | None) -> None:
        sql = (
            "INSERT OR REPLACE INTO background (member_id, work_id, kind, description, turn_id) VALUES (?, ?, ?, ?, ?)"
        )
        self._db.all(sql, member_id, job.id, job.kind, job.description, turn_id)

    def of_member(self, member_id: MemberId) -> list[StoredJob]:
        sql = """
            SELECT background.*, delivery_id FROM background LEFT JOIN turns ON turns.id = turn_id
            WHERE background.member_id = ? ORDER BY background.id
        """
        return [
            StoredJob.model_validate(dict(row) | {"job": dict(row) | {"id": row["work_id"]}})
            for row in self._db.all(sql, member_id)
        ]

    def turns_of(self, member_id: MemberId) -> list[Turn]:
        """Return the turns that started the member's background work."""
        sql = "SELECT * FROM turns WHERE id IN (SELECT turn_id FROM background WHERE member_id = ?)"
        return [Turn.model_validate(dict(row)) for row in self._db.all(sql, member_id)]

    def mark_ended(self, row_id: int, turn_id: TurnId) -> None:
        self._db.update("background", row_id, ended_in=turn_id)

    def delete(self, row_id: int) -> None:
        self._db.all("DELETE FROM background WHERE id = ?", row_id)
