"""The full-text index of messages.

SQLite splits words only at spaces and punctuation. Chinese and Japanese have no spaces, so each of their characters
is indexed as a word and searched as a phrase.
"""

import re

from golutra_py.protocol.ids import MessageId, WorkspaceId
from golutra_py.protocol.mentions import UNSPACED
from golutra_py.protocol.models import fold_name
from golutra_py.storage.database import Database

_UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")


class SearchIndex:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, message_id: MessageId, text: str) -> None:
        self._db.all("INSERT OR REPLACE INTO message_words (rowid, words) VALUES (?, ?)", message_id, words_of(text))

    async def newest(self, query: str, limit: int, workspace_id: WorkspaceId | None = None) -> list[int]:
        """Return the ids of the newest messages that hold every word of the query, in one workspace or in all."""
        sql = """
            SELECT message_words.rowid FROM message_words
            CROSS JOIN visible_messages AS message ON message.id = message_words.rowid
            CROSS JOIN conversations ON conversations.id = conversation_id
            WHERE message_words MATCH ?1 AND workspace_id = coalesce(?2, workspace_id)
            ORDER BY message_words.rowid DESC LIMIT ?3
        """
        expression = match_expression(query)
        rows = await self._db.all_in_thread(sql, expression, workspace_id, limit) if expression else []
        return [row[0] for row in rows]

    def compact(self, pages: int) -> bool:
        """Merge a little of the index, which drops the words of erased messages. Return False when all is merged."""
        before = self._db.one("SELECT total_changes()")[0]
        self._db.all("INSERT INTO message_words (message_words, rank) VALUES ('merge', ?)", -pages)
        return bool(self._db.one("SELECT total_changes()")[0] - before > 1)


def words_of(text: str) -> str:
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", fold_name(text))


def match_expression(query: str) -> str:
    """Turn a query into FTS5's language. Only letters and digits get through, so nothing in it is an operator."""
    phrases = (" ".join(re.findall(r"[^\W_]+", words_of(term))) for term in query.split())
    return " ".join(
        f'"{phrase}"' + ("" if _UNSPACED_CHARACTER.match(phrase[-1]) else "*") for phrase in phrases if phrase
    )
