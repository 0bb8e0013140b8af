"""The table of rewrites: what an undo, a redo or a revert wrote into a member's folder."""

import json
from typing import Literal

from pydantic import BaseModel, Json

from golutra_py.protocol.ids import MemberId, TurnId
from golutra_py.storage.database import Database

RewriteKind = Literal["undo", "redo", "revert", "restore", "edit", "rewind"]


class StoredRewrite(BaseModel, frozen=True):
    id: int
    member_id: MemberId
    kind: RewriteKind
    turn_id: TurnId | None
    tree_before: str  # of the files that it changes, and no others
    tree_after: str
    paths: Json[list[str]]


class RewriteTable:
    """A row is stored before the first file is touched, so one that is not `done` can be finished after a crash."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, member_id: MemberId, kind: RewriteKind, turn_id: TurnId | None, trees: tuple[str, str], paths: list[str]
    ) -> StoredRewrite:
        columns = {"tree_before": trees[0], "tree_after": trees[1], "paths": json.dumps(paths)}
        row_id = self._db.insert("rewrites", member_id=member_id, kind=kind, turn_id=turn_id, **columns)
        return self._where("id = ?", row_id)[0]

    def find(self, rewrite_id: int) -> StoredRewrite | None:
        return next(iter(self._where("id = ? AND done", rewrite_id)), None)

    def undos_in_force(self, member_id: MemberId, turn_id: TurnId) -> list[StoredRewrite]:
        """Return a turn's undos since its last redo. A later one takes what the first one kept."""
        rows = self._where("member_id = ? AND turn_id = ? AND done", member_id, turn_id)
        return rows[max((place + 1 for place, row in enumerate(rows) if row.kind == "redo"), default=0) :]

    def reversible(self, member_id: MemberId) -> list[StoredRewrite]:
        """Return the rewrites whose turn is still there, and the reverts unless all turns are gone."""
        condition = """member_id = ?1 AND (NOT done OR CASE WHEN turn_id IS NULL
            THEN EXISTS (SELECT 1 FROM turns WHERE member_id = ?1) ELSE turn_id IN (SELECT id FROM turns) END)"""
        return self._where(condition, member_id)

    def last_revert_of(self, member_id: MemberId, path: str) -> StoredRewrite | None:
        condition = "member_id = ? AND kind = 'revert' AND done AND ? IN (SELECT value FROM json_each(paths))"
        return next(reversed(self._where(condition, member_id, path)), None)

    def unfinished(self) -> list[StoredRewrite]:
        return self._where("NOT done")

    def untold(self, member_id: MemberId) -> list[StoredRewrite]:
        return self._where("member_id = ? AND NOT told AND done", member_id)

    def mark_done(self, rewrite_id: int) -> None:
        self._db.update("rewrites", rewrite_id, done=True)

    def mark_told(self, member_id: MemberId, up_to: int) -> None:
        self._db.all("UPDATE rewrites SET told = 1 WHERE member_id = ? AND NOT told AND id <= ?", member_id, up_to)

    def delete(self, rewrite_id: int) -> None:
        self._db.all("DELETE FROM rewrites WHERE id = ?", rewrite_id)

    def _where(self, condition: str, *parameters: object) -> list[StoredRewrite]:
        rows = self._db.all(f"SELECT * FROM rewrites WHERE {condition} ORDER BY id", *parameters)
        return [StoredRewrite.model_validate(dict(row)) for row in rows]
