"""The table of cleared conversations, whose messages are hidden already and are still being erased."""

import asyncio

from golutra_py.storage.database import Database


class ClearedTable:
    def __init__(self, database: Database) -> None:
        self._db = database
        self.grew = asyncio.Event()

    def add(self, conversation_id: int, up_to: int) -> None:
        self._db.all("INSERT OR REPLACE INTO cleared VALUES (?, ?)", conversation_id, up_to)
        self.grew.set()

    def up_to(self, conversation_id: int) -> int:
        """Return the id of the conversation's last hidden message, or 0."""
        row = self._db.one("SELECT up_to FROM cleared WHERE conversation_id = ?", conversation_id)
        return row[0] if row else 0

    def erase_some(self, most: int) -> list[str] | None:
        """Delete some hidden messages with all that hangs from them, and return their texts. None when none is left."""
        cleared = self._db.one("SELECT conversation_id, up_to FROM cleared")
        if cleared is None:
            return None
        hidden = "FROM messages WHERE conversation_id = ? AND id <= ?"
        with self._db.transaction(flush=False):
            if rows := self._db.all(f"SELECT id, text {hidden} ORDER BY id LIMIT ?", *cleared, most):
                self._db.all(f"DELETE {hidden}", cleared["conversation_id"], rows[-1]["id"])
            else:
                self._db.all("DELETE FROM cleared WHERE conversation_id = ?", cleared["conversation_id"])
        return [row["text"] for row in rows]
