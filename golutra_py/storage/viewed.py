"""The table of files that the user has marked as viewed, each with the version that they saw."""

from golutra_py.protocol.ids import MemberId
from golutra_py.storage.database import Database


class ViewedTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def versions(self, member_id: MemberId, scope: str) -> dict[str, str]:
        rows = self._db.all("SELECT path, version FROM viewed WHERE member_id = ? AND scope = ?", member_id, scope)
        return dict(map(tuple, rows))

    def mark(self, member_id: MemberId, scope: str, path: str, version: str) -> None:
        self._db.all("INSERT OR REPLACE INTO viewed VALUES (?, ?, ?, ?)", member_id, scope, path, version)

    def unmark(self, member_id: MemberId, scope: str, path: str) -> None:
        self._db.all("DELETE FROM viewed WHERE member_id = ? AND scope = ? AND path = ?", member_id, scope, path)
