"""The table of comments on lines that have not been resolved."""

import json

from pydantic import BaseModel, Json

from golutra_py.protocol.changes import Side
from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.ids import MemberId
from golutra_py.storage.database import Database


class Anchor(BaseModel, frozen=True):
    """Where a comment was written: enough to find the place again after the file has changed."""

    line: int
    above: list[str]
    lines: list[str]
    below: list[str]


class StoredComment(BaseModel, frozen=True):
    id: int
    member_id: MemberId
    path: str
    side: Side
    anchor: Json[Anchor]
    text: str
    sent: bool
    author: str


class CommentTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, member_id: MemberId, path: str, side: Side, anchor: Anchor, text: str, author: str) -> StoredComment:
        return self.get(
            self._db.insert(
                "comments", member_id=member_id, path=path, side=side, anchor=anchor, text=text, author=author
            )
        )

    def get(self, comment_id: int) -> StoredComment:
        if row := self._db.one("SELECT * FROM comments WHERE id = ?", comment_id):
            return StoredComment.model_validate(dict(row))
        raise NotFoundError("There is no such comment.")

    def of_member(self, member_id: MemberId) -> list[StoredComment]:
        rows = self._db.all("SELECT * FROM comments WHERE member_id = ? ORDER BY id", member_id)
        return [StoredComment.model_validate(dict(row)) for row in rows]

    def edit(self, comment_id: int, text: str) -> None:
        self._db.update("comments", comment_id, text=text)

    def delete(self, comment_id: int) -> None:
        self._db.all("DELETE FROM comments WHERE id = ?", comment_id)

    def mark_sent(self, comment_id: int) -> None:
        self._db.update("comments", comment_id, sent=True)

    def resolve_sent(self, member_id: MemberId, paths: list[str] | None = None) -> None:
        """Delete the comments that a member was sent: all, or those on these files."""
        on_paths = "?2 IS NULL OR path IN (SELECT value FROM json_each(?2))"
        listed = None if paths is None else json.dumps(paths)
        self._db.all(f"DELETE FROM comments WHERE member_id = ?1 AND sent AND ({on_paths})", member_id, listed)
