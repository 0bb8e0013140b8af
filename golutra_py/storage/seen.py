"""The table that says up to when each member has been told of each channel's messages."""

from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.storage.database import Database


class SeenTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def up_to(self, member_id: MemberId, conversation_id: ConversationId) -> float:
        sql = "SELECT up_to FROM seen WHERE member_id = ? AND conversation_id = ?"
        row = self._db.one(sql, member_id, conversation_id)
        return row[0] if row else 0

    def mark(self, member_id: MemberId, conversation_id: ConversationId, up_to: float) -> None:
        """Store that moment, unless the channel has been deleted meanwhile."""
        sql = "INSERT OR REPLACE INTO seen SELECT ?, id, ? FROM conversations WHERE id = ?"
        self._db.all(sql, member_id, up_to, conversation_id)

    def forget(self, member_id: MemberId) -> None:
        self._db.all("DELETE FROM seen WHERE member_id = ?", member_id)
