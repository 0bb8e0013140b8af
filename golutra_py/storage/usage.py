"""The table of usage: one row for each call of a model."""

import time

from golutra_py.protocol.records import Usage
from golutra_py.storage.database import Database


class UsageTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        member_id: int,
        turn_id: int | None,
        *,
        key: str,
        model: str | None,
        input_tokens: int,
        output_tokens: int,
        cached_tokens: int,
        cost: float | None,
    ) -> int | None:
        """Store a call and return its turn. One that is known gets the new figures, and keeps its turn and time."""
        sql = """
            INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (member_id, key)
            DO UPDATE SET model = ?5, input_tokens = ?6, output_tokens = ?7, cached_tokens = ?8, cost = ?9
        """
        self._db.all(sql, member_id, key, turn_id, time.time(), model, input_tokens, output_tokens, cached_tokens, cost)
        charged: int | None = self._db.one("SELECT turn_id FROM usage WHERE member_id = ? AND key = ?", member_id, key)[
            0
        ]
        return charged

    def of_turn(self, turn_id: int) -> Usage | None:
        """Return a turn's sums, with a cost only if the CLI gave one for every call; None if it has no call."""
        sql = """
            SELECT sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
                sum(cached_tokens) AS cached_tokens, CASE WHEN count(cost) = count(*) THEN sum(cost) END AS cost
            FROM usage WHERE turn_id = ?
        """
        row = self._db.one(sql, turn_id)
        return None if row["input_tokens"] is None else Usage.model_validate(dict(row))
