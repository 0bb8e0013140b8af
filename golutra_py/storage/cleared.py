"""The table of cleared conversations, whose messages are hidden already and are still being erased."""

import asyncio
import json

from golutra_py.protocol.ids import ConversationId, MessageId
from golutra_py.storage.database import Database


class ClearedTable:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.grew = asyncio.Event()

    def add(self, conversation_id: ConversationId, up_to: int) -> None:
        self._db.all("INSERT OR REPLACE INTO cleared VALUES (?, ?)", conversation_id, up_to)
        self.grew.set()

    def up_to(self, conversation_id: ConversationId) -> int:
        """Return the id of the conversation's last hidden message, or 0."""
        row = self._db.one("SELECT up_to FROM cleared WHERE conversation_id = ?", conversation_id)
        return row[0] if row else 0

    def first(self) -> tuple[ConversationId, int] | None:
        """Return a conversation that has hidden messages, and the id of the last of them."""
        row = self._db.one("SELECT conversation_id, up_to FROM cleared")
        return (row[0], row[1]) if row else None

    def hidden_ids(self, conversation_id: ConversationId, up_to: int, *, after: int, limit: int) -> list[MessageId]:
        sql = "SELECT id FROM messages WHERE conversation_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?"
        return [row[0] for row in self._db.all(sql, conversation_id, after, up_to, limit)]

    def erase(self, message_ids: list[MessageId]) -> list[str]:
        """Delete these messages with all that hangs from them, and return their texts."""
        chosen = "FROM messages WHERE id IN (SELECT value FROM json_each(?))"
        texts = [row[0] for row in self._db.all(f"SELECT text {chosen}", json.dumps(message_ids))]
        self._db.all(f"DELETE {chosen}", json.dumps(message_ids))
        return texts

    def remove(self, conversation_id: ConversationId, up_to: int) -> None:
        """Forget a conversation whose hidden messages are erased, unless it has been cleared again meanwhile."""
        self._db.all("DELETE FROM cleared WHERE conversation_id = ? AND up_to = ?", conversation_id, up_to)
