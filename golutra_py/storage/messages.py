"""The table of messages. Every change is announced to clients."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import Literal, TypedDict, Unpack

from pydantic import TypeAdapter

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.events import Event, MessageChanged, MessagesRemoved, ReplyGrew
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId, TurnId, WorkspaceId
from golutra_py.protocol.models import Message, Step
from golutra_py.protocol.phrases import Code, Phrase, english
from golutra_py.storage.cleared import ClearedTable
from golutra_py.storage.conversations import ConversationTable
from golutra_py.storage.database import Database
from golutra_py.storage.message_json import MESSAGE_JSON, delivery_facts
from golutra_py.storage.search import SearchIndex
from golutra_py.storage.steps import StepTable

_MESSAGES = TypeAdapter(list[Message])
_NO_BOUND = 2**62
_UNSEEN_REACH = 1000  # how far back unseen messages are looked for


class _NewMessage(TypedDict, total=False):
    member_id: MemberId | None
    reply_to: MessageId | None
    posted_in: TurnId | None
    client_key: str | None
    streaming: bool
    is_command: bool
    folded: int


class MessageTable:
    def __init__(
        self,
        database: Database,
        conversations: ConversationTable,
        search: SearchIndex,
        cleared: ClearedTable,
        publish: Callable[[Event], None],
    ) -> None:
        self._db = database
        self._conversations = conversations
        self._search = search
        self._cleared = cleared
        self._steps = StepTable(database)
        self._publish = publish
        database.add_function(delivery_facts)

    def add(
        self,
        conversation_id: ConversationId,
        author: str,
        author_kind: Literal["user", "member", "system"],
        text: str,
        notice: Code | None = None,
        **fields: Unpack[_NewMessage],
    ) -> MessageId:
        message_id: MessageId = self._db.insert(
            "messages",
            conversation_id=conversation_id,
            author=author,
            author_kind=author_kind,
            text=text,
            notice=notice,
            created_at=time.time(),
            **fields,
        )
        if not fields.get("streaming"):
            self._mark_finished(message_id, text or english(notice))
        self.announce(message_id)
        if author_kind != "user":
            self._conversations.announce(conversation_id)
        return message_id

    def add_notice(self, conversation_id: ConversationId, notice: Code, member_id: MemberId | None = None) -> MessageId:
        return self.add(conversation_id, "golutra", "system", "", notice, member_id=member_id)

    def grow_reply(
        self,
        message_id: MessageId,
        text: str,
        steps: Sequence[Step],
        stored_steps: Sequence[Step],
        text_at: int | None = None,
    ) -> None:
        """Store and announce what is new in a streaming reply, without reading the rest of it."""
        if row := self._db.one("SELECT conversation_id FROM visible_messages WHERE id = ?", message_id):
            self._db.update("messages", message_id, text=text, text_at=text_at)
            grew = ReplyGrew(
                workspace_id=self._conversations.workspace_of(row[0]),
                conversation_id=row[0],
                message_id=message_id,
                text=text,
                text_at=text_at,
                step_count=len(steps),
                steps=self._steps.change(message_id, stored_steps, steps),
            )
            self._publish(grew)

    def explain_reply(self, message_id: MessageId, notice: Code | None) -> None:
        """Say why a streaming reply makes no progress, or with None that it does again."""
        self._db.update("messages", message_id, notice=notice)
        self.announce(message_id)

    def finish_reply(
        self, message_id: MessageId, text: str, steps: Sequence[Step], notice: Code | None, text_at: int | None = None
    ) -> None:
        if stored := self.find(message_id):
            self._db.update("messages", message_id, text=text, text_at=text_at, streaming=False, notice=notice)
            self._steps.change(message_id, stored.steps, steps)
            self._mark_finished(message_id, "\n".join([*(step.text for step in steps if step.kind == "remark"), text]))
            self.announce(message_id)
            self._conversations.announce(stored.conversation_id)

    def _mark_finished(self, message_id: MessageId, words: str) -> None:
        self._db.update("messages", message_id, finished_at=time.time())
        self._search.add(message_id, words)

    def replace_reply(self, reply_id: MessageId, posted_id: MessageId) -> None:
        """Delete a reply, and put a message that was posted by tool in its place."""
        if reply := self.find(reply_id):
            self._db.update("messages", posted_id, reply_to=reply.reply_to)
            self._db.all("DELETE FROM messages WHERE id = ?", reply_id)
            self._announce_removal(reply.conversation_id, reply_id, reply_id)

    def clear(self, conversation_id: ConversationId) -> None:
        """Hide all of a conversation's messages at once, however many there are. `Eraser` deletes them later."""
        last_id = self._db.one("SELECT max(id) FROM messages WHERE conversation_id = ?", conversation_id)[0] or 0
        self._cleared.add(conversation_id, last_id)
        self._announce_removal(conversation_id, 0, last_id)
        self._conversations.update(conversation_id, read_up_to=last_id)

    def fold(
        self, conversation_id: ConversationId, message_ids: Collection[MessageId], remark: Code | None
    ) -> MessageId:
        """Hide these messages, of any conversations, under a new line in this one, and return that line's id."""
        chosen, count = "id IN (SELECT value FROM json_each(?))", len(message_ids)
        firsts = self._db.all(
            f"SELECT conversation_id, min(id) FROM messages WHERE {chosen} GROUP BY 1", [*message_ids]
        )
        for chat_id, first_id in firsts:
            shown = self._db.all("SELECT id FROM messages WHERE conversation_id = ? AND id >= ?", chat_id, first_id)
            for goes, run in groupby(sorted(row[0] for row in shown), message_ids.__contains__):
                if goes:
                    self._announce_removal(chat_id, (ids := [*run])[0], ids[-1])
        line_id = self.add(
            conversation_id, "golutra", "system", "", Phrase.FOLDED.code(remark or "", count=count), folded=count
        )
        self._db.all(f"UPDATE messages SET folded_under = ? WHERE {chosen}", line_id, [*message_ids])
        for chat_id, _ in firsts:
            self._conversations.announce(chat_id)
        return line_id

    def unfold(self, line_id: MessageId) -> None:
        """Show the messages under a fold's line again, and delete that line."""
        line = self.get(line_id)
        rows = self._db.all("UPDATE messages SET folded_under = NULL WHERE folded_under = ? RETURNING id", line_id)
        self._db.all("DELETE FROM messages WHERE id = ?", line_id)
        self._announce_removal(line.conversation_id, line_id, line_id)
        for message_id in sorted(row[0] for row in rows):
            self.announce(message_id)
        self._conversations.announce(line.conversation_id)

    def folded_under(self, line_id: MessageId, limit: int) -> list[Message]:
        return self._where("folded_under = ? ORDER BY id LIMIT ?", line_id, limit, source="uncleared_messages")

    def newest_id(self) -> int:
        return int(self._db.one("SELECT coalesce(max(id), 0) FROM messages")[0])

    def announce(self, message_id: MessageId | None) -> None:
        if message := self.find(message_id):
            workspace_id = self._conversations.workspace_of(message.conversation_id)
            self._publish(MessageChanged(workspace_id=workspace_id, message=message))

    def _announce_removal(self, conversation_id: ConversationId, first_id: int, last_id: int) -> None:
        workspace_id = self._conversations.workspace_of(conversation_id)
        self._publish(
            MessagesRemoved(
                workspace_id=workspace_id, conversation_id=conversation_id, first_id=first_id, last_id=last_id
            )
        )

    def find(self, message_id: MessageId | None) -> Message | None:
        return next(iter(self._where("id = ?", message_id)), None)

    def get(self, message_id: MessageId | None) -> Message:
        if message := self.find(message_id):
            return message
        raise NotFoundError("There is no such message.")

    def conversation_of(self, message_id: MessageId | None) -> ConversationId | None:
        row = self._db.one("SELECT conversation_id FROM visible_messages WHERE id = ?", message_id)
        return row[0] if row else None

    def id_with_key(self, client_key: str | None) -> MessageId | None:
        row = self._db.one("SELECT id FROM messages WHERE client_key = ?", client_key)
        return row[0] if row else None

    def is_command(self, message_id: MessageId) -> bool:
        return bool(self._db.one("SELECT is_command FROM messages WHERE id = ?", message_id)[0])

    def has_involved_members(self, conversation_id: ConversationId) -> bool:
        """Return whether any message there was for a member, or from one."""
        sql = """
            SELECT 1 FROM visible_messages AS message WHERE conversation_id = ?
            AND (author_kind = 'member' OR EXISTS (SELECT 1 FROM deliveries WHERE message_id = message.id)) LIMIT 1
        """
        return self._db.one(sql, conversation_id) is not None

    def replies_to(self, message_id: MessageId) -> list[Message]:
        """Return the replies to a message, and to those whose turn it has joined."""
        condition = """
            reply_to IN (
                SELECT ?1 UNION SELECT other.message_id FROM deliveries AS own
                JOIN deliveries AS other ON other.id = own.joins WHERE own.message_id = ?1
            ) ORDER BY id
        """
        return self._where(condition, message_id)

    def posted_in(self, turn_id: TurnId) -> list[Message]:
        """Return what a member posted by tool during that turn."""
        return self._where("posted_in = ? ORDER BY id", turn_id)

    def page(
        self, conversation_id: ConversationId, *, before: int | None, after: int | None, limit: int
    ) -> list[Message]:
        """Return the first messages after `after` if that is given, else the last before `before`; oldest first."""
        return _MESSAGES.validate_json(self.page_as_json(conversation_id, before=before, after=after, limit=limit))

    def page_as_json(
        self, conversation_id: ConversationId, *, before: int | None, after: int | None, limit: int
    ) -> str:
        floor = max(after or 0, self._cleared.up_to(conversation_id))
        # From the table: in the view, SQLite starts at the view's own lower bound and walks the chat up to ours.
        condition = f"""
            id IN (
                SELECT id FROM messages WHERE conversation_id = ? AND id > ? AND id < ? AND folded_under IS NULL
                ORDER BY id {"DESC" if after is None else "ASC"} LIMIT ?
            ) ORDER BY id
        """
        return self._json_where(condition, conversation_id, floor, _NO_BOUND if before is None else before, limit)

    async def search(self, workspace_id: WorkspaceId, query: str, limit: int) -> list[Message]:
        hits = await self._search.newest(query, limit, workspace_id)
        return self._where("id IN (SELECT value FROM json_each(?)) ORDER BY id DESC", json.dumps(hits))

    def unseen(self, member_id: MemberId, conversation_id: ConversationId, since: float, limit: int) -> list[Message]:
        """Return the last messages since that moment that were not the member's own, meant for it, or told to it."""
        condition = f"""
            id IN (
                SELECT id FROM messages WHERE conversation_id = ?2 AND finished_at > ?3
                ORDER BY finished_at DESC LIMIT {_UNSEEN_REACH}
            )
            AND text != '' AND member_id IS NOT ?1
            AND NOT EXISTS (SELECT 1 FROM deliveries AS d WHERE d.message_id = message.id AND +d.member_id = ?1)
            AND NOT EXISTS (SELECT 1 FROM deliveries AS d WHERE d.answer_id = message.id AND d.asker_id = ?1)
            ORDER BY finished_at DESC LIMIT ?4
        """
        return sorted(self._where(condition, member_id, conversation_id, since, limit), key=lambda one: one.id)

    def _where(self, condition: str, *parameters: object, source: str = "visible_messages") -> list[Message]:
        return _MESSAGES.validate_json(self._json_where(condition, *parameters, source=source))

    def _json_where(self, condition: str, *parameters: object, source: str = "visible_messages") -> str:
        rows = self._db.all(f"SELECT {MESSAGE_JSON} FROM {source} AS message WHERE {condition}", *parameters)
        return f"[{','.join([row[0] for row in rows])}]"
