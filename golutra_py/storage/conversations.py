"""The table of channels and direct chats."""

import json
from collections.abc import Callable
from typing import Any, TypedDict, Unpack

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.events import ConversationChanged, ConversationRemoved, Event
from golutra_py.protocol.ids import ConversationId, MemberId, TaskId, WorkspaceId
from golutra_py.protocol.models import APP_NAME, Conversation
from golutra_py.storage.database import Database

_UNREAD_CAP = 1000
_SELECT = f"""
    SELECT *, (
        SELECT count(*) FROM (
            SELECT 1 FROM messages
            WHERE conversation_id = conversations.id AND id > read_up_to AND author_kind != 'user' AND NOT streaming
            AND NOT (author_kind = 'system' AND author = '{APP_NAME}') AND folded_under IS NULL
            LIMIT {_UNREAD_CAP}
        )
    ) AS unread FROM conversations
"""


class ConversationFields(TypedDict, total=False):
    name: str
    pinned: bool
    muted: bool
    lead_id: MemberId | None
    read_up_to: int


class ConversationTable:
    def __init__(self, database: Database, publish: Callable[[Event], None]) -> None:
        self._db = database
        self._publish = publish

    def add_channel(self, workspace_id: WorkspaceId, name: str) -> Conversation:
        return self.announce(self._db.insert("conversations", workspace_id=workspace_id, name=name))

    def add_direct_chat(self, workspace_id: WorkspaceId, name: str, member_id: MemberId) -> Conversation:
        """Add a new member's chat. The caller announces it, together with the member."""
        return self.get(self._db.insert("conversations", workspace_id=workspace_id, name=name, member_id=member_id))

    def exists(self, conversation_id: ConversationId) -> bool:
        return self._db.one("SELECT 1 FROM conversations WHERE id = ?", conversation_id) is not None

    def get(self, conversation_id: ConversationId) -> Conversation:
        return _conversation(self._db.one(f"{_SELECT} WHERE id = ?", conversation_id))

    def of_workspace(self, workspace_id: WorkspaceId) -> list[Conversation]:
        rows = self._db.all(f"{_SELECT} WHERE workspace_id = ? AND task_id IS NULL ORDER BY id", workspace_id)
        return [_conversation(row) for row in rows]

    def closed(self, workspace_id: WorkspaceId, among: list[ConversationId]) -> list[Conversation]:
        sql = f"{_SELECT} WHERE id IN (SELECT value FROM json_each(?)) AND workspace_id = ? AND task_id IS NOT NULL"
        return [_conversation(row) for row in self._db.all(sql, json.dumps(among), workspace_id)]

    def direct_chat_id(self, member_id: MemberId) -> ConversationId:
        return ConversationId(_found(self._db.one("SELECT id FROM conversations WHERE member_id = ?", member_id))[0])

    def workspace_of(self, conversation_id: ConversationId) -> WorkspaceId:
        return WorkspaceId(
            _found(self._db.one("SELECT workspace_id FROM conversations WHERE id = ?", conversation_id))[0]
        )

    def update(self, conversation_id: ConversationId, **fields: Unpack[ConversationFields]) -> None:
        self._db.update("conversations", conversation_id, **fields)
        self.announce(conversation_id)

    def is_muted(self, conversation_id: ConversationId | None) -> bool:
        return self._db.one("SELECT 1 FROM conversations WHERE id = ? AND muted", conversation_id) is not None

    def mark_all_read(self) -> None:
        newest = "(SELECT max(id) FROM messages WHERE conversation_id = conversations.id AND NOT streaming)"
        for row in self._db.all(
            f"UPDATE conversations SET read_up_to = {newest} WHERE read_up_to < {newest} RETURNING id"
        ):
            self.announce(row[0])

    def save_draft(self, conversation_id: ConversationId, text: str) -> None:
        """Store the text that the user is writing. It is not announced: the echo would fight with the typing."""
        self._db.update("conversations", conversation_id, draft=text)

    def any_draft_contains(self, text: str) -> bool:
        return self._db.one("SELECT 1 FROM conversations WHERE instr(draft, ?)", text) is not None

    def delete(self, conversation_id: ConversationId) -> None:
        """Delete a conversation whose messages have been cleared."""
        workspace_id = self.workspace_of(conversation_id)
        self._db.all("DELETE FROM conversations WHERE id = ?", conversation_id)
        self._publish(ConversationRemoved(workspace_id=workspace_id, conversation_id=conversation_id))

    def close(self, conversation_id: ConversationId, task_id: TaskId) -> None:
        """Take a task agent's chat out of the team's. From then on it is only read, from its task."""
        self._db.update("conversations", conversation_id, member_id=None, task_id=task_id, draft="", read_up_to=2**62)
        workspace_id = self.workspace_of(conversation_id)
        self._publish(ConversationRemoved(workspace_id=workspace_id, conversation_id=conversation_id))

    def announce(self, conversation_id: ConversationId) -> Conversation:
        conversation = self.get(conversation_id)
        if conversation.task_id is None:
            self._publish(ConversationChanged(workspace_id=conversation.workspace_id, conversation=conversation))
        return conversation


def _found(row: Any) -> Any:
    if row is None:
        raise NotFoundError("There is no such conversation.")
    return row


def _conversation(row: Any) -> Conversation:
    return Conversation.model_validate(dict(_found(row)))
