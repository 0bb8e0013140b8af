"""The tables of folds, which hold what a rewind took out of the chat, and of the rewinds that are under way."""

import json

from pydantic import BaseModel

from golutra_py.protocol.ids import ConversationId, MemberId, MessageId, TurnId
from golutra_py.storage.database import Database
from golutra_py.storage.members import CliConversation


class Branch(BaseModel, frozen=True):
    """Where the chat parts: a message, and for each member the last turn that stays."""

    message_id: MessageId
    last_turns: dict[MemberId, int]


class Memory(BaseModel, frozen=True):
    """What a member knew when its turns were folded."""

    remembers_after: int
    conversation: CliConversation | None


class Fold(BaseModel, frozen=True):
    """All that brings folded messages back. Its id is that of its line in the chat."""

    branch: Branch
    memories: dict[MemberId, Memory]
    undone: list[TurnId]  # whose changes were taken back with it
    first_id: MessageId | None  # the user's message with which it begins
    replaced_by: MessageId | None  # the one that stands in that one's place


class Rewind(BaseModel, frozen=True):
    """A resend or a bringing back. It is stored before the first file is touched, so that a kill cannot leave half."""

    message_id: MessageId  # the user's message, or the line of the fold that comes back
    text: str | None  # of the new message
    key: str | None
    newest_id: int  # of all messages when it was asked for; later ones stay
    undone: list[TurnId] = []
    redone: list[TurnId] = []
    kept: list[str] = []  # files whose changes stay


class FoldTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, line_id: MessageId, fold: Fold, turn_ids: list[TurnId]) -> None:
        self._db.insert("folds", id=line_id, fold=fold)
        sql = "UPDATE turns SET folded_under = ? WHERE id IN (SELECT value FROM json_each(?))"
        self._db.all(sql, line_id, json.dumps(turn_ids))

    def find(self, line_id: MessageId) -> Fold | None:
        row = self._db.one("SELECT fold FROM folds WHERE id = ?", line_id)
        return Fold.model_validate_json(row[0]) if row else None

    def shown(self) -> dict[MessageId, Fold]:
        """Return the folds whose lines are not folded themselves."""
        rows = self._db.all("SELECT id, fold FROM folds CROSS JOIN visible_messages USING (id)")
        return {row[0]: Fold.model_validate_json(row[1]) for row in rows}

    def open(self, line_id: MessageId) -> None:
        """Give its turns back to their members. The row goes with its line."""
        self._db.all("UPDATE turns SET folded_under = NULL WHERE folded_under = ?", line_id)

    def turnless_messages(
        self, conversation_id: ConversationId, after: int, up_to: int, member_ids: list[MemberId]
    ) -> list[MessageId]:
        """Return the user's messages in that range that are for these members alone, and the notices about them."""
        sql = """
            WITH chosen AS (SELECT value FROM json_each(?4))
            SELECT id FROM visible_messages AS message WHERE conversation_id = ?1 AND id > ?2 AND id <= ?3 AND CASE
                WHEN author_kind = 'system' THEN member_id IN chosen
                WHEN author_kind = 'user' THEN coalesce(
                    (SELECT min(member_id IN chosen) FROM deliveries WHERE message_id = message.id),
                    (SELECT member_id IN chosen FROM conversations WHERE id = ?1)
                )
            END
        """
        return [row[0] for row in self._db.all(sql, conversation_id, after, up_to, json.dumps(member_ids))]

    def begin(self, rewind: Rewind) -> int:
        return int(self._db.insert("rewinds", rewind=rewind))

    def end(self, rewind_id: int) -> None:
        self._db.all("DELETE FROM rewinds WHERE id = ?", rewind_id)

    def unfinished(self) -> dict[int, Rewind]:
        return {row[0]: Rewind.model_validate_json(row[1]) for row in self._db.all("SELECT id, rewind FROM rewinds")}
