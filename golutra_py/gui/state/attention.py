"""Who needs the user, in any workspace of one machine, and what is worth a notification."""

import asyncio
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.language.wording import gist, sentence_and_detail, worded
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol import events
from golutra_py.protocol.attention import AttentionEntry, ListAttention
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId, TaskId, WorkspaceId
from golutra_py.protocol.models import Conversation, Message
from golutra_py.protocol.phrases import Phrase, phrase_of

GATHER_MS = 500  # replies that end together make one notification
_BODY_CHARACTERS = 200


class Target(NamedTuple):
    """A conversation, a message, a member's chat or review, or a task, on any machine."""

    host: str | None
    workspace_id: WorkspaceId
    conversation_id: ConversationId | None = None
    member_id: MemberId | None = None
    task_id: TaskId | None = None
    message_id: MessageId | None = None
    is_review: bool = False  # of the member's unmerged work


def target_of(host: str | None, entry: AttentionEntry) -> Target:
    member_id, task_id = entry.member.id if entry.member else None, entry.task.id if entry.task else None
    return Target(host, entry.workspace_id, entry.conversation_id, member_id, task_id, entry.message_id)


class Attention(QObject):
    """A copy of an engine's attention list, which also gathers what is worth a notification.

    Signals:
        changed: `entries` did.
        news(title, body, Target): a turn ended or a member or a task began to wait, and it is not muted.
    """

    changed = Signal()
    news = Signal(str, str, object)

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self.entries: dict[str, AttentionEntry] = {}  # by key
        self._conversations: dict[ConversationId, Conversation] = {}  # also those heard of from other workspaces
        self._reading = asyncio.Lock()
        self._is_stale = self._has_read = False
        self._streaming: set[int] = set()
        self._began: list[str] = []
        self._replies: list[Message] = []
        self._timer = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._timer.timeout.connect(self._tell)
        mirror.heard.connect(self._on_event)
        mirror.synced.connect(self._on_synced)
        mirror.link.changed.connect(self._on_link_changed)

    def _on_synced(self) -> None:
        self._conversations |= self._mirror.conversations
        self._read_soon()

    def _read_soon(self) -> None:
        self._is_stale = True
        self._mirror.spawn(self._read())

    async def _read(self) -> None:
        """Read the list. What is new since the last reading is news, also if the link was down meanwhile."""
        async with self._reading:
            if not self._is_stale:
                return
            self._is_stale = False
            entries = {entry.key: entry for entry in await self._mirror.call(ListAttention())}
            if self._has_read and (began := [key for key in entries if key not in self.entries]):
                self._began += began
                self._tell_soon()
            self.entries, self._has_read = entries, True
            self.changed.emit()

    def _on_link_changed(self) -> None:
        if self._mirror.link.state in (LinkState.STOPPED, LinkState.FAILED):  # no member outlives the engine
            self.entries = {key: entry for key, entry in self.entries.items() if entry.task}
        self.changed.emit()

    def _on_event(self, event: events.Event) -> None:
        match event:
            case events.AttentionChanged():
                self._read_soon()
            case events.ConversationChanged(conversation=chat) | events.MemberChanged(chat=Conversation() as chat):
                self._conversations[chat.id] = chat
            case events.ReplyGrew(message_id=message_id):  # it may have begun before the window connected
                self._streaming.add(message_id)
            case events.MessageChanged(message=message) if message.streaming:
                self._streaming.add(message.id)
            case events.MessageChanged(message=message) if message.id in self._streaming:
                self._streaming.remove(message.id)
                if phrase_of(message.notice) not in (Phrase.INTERRUPTED, Phrase.STOPPED):  # the user did that
                    self._replies.append(message)
                    self._tell_soon()

    def _tell_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _is_news(self, reply: Message) -> bool:
        """Say whether a reply is worth a notification of its own. One that asks has that of its entry."""
        chat = self._conversations.get(reply.conversation_id)
        asks = any(each.kind == "question" and each.message_id == reply.id for each in self.entries.values())
        return not (asks or (chat and chat.muted))

    def _tell(self) -> None:
        """Tell of the most pressing thing: a member, else a task, else the last reply."""
        if self._is_stale or self._reading.locked():  # the entry of a reply that asks may be on its way
            self._timer.start()
            return
        began = (self.entries[key] for key in dict.fromkeys(self._began) if key in self.entries)
        waiting = [each for each in began if not each.is_muted]
        members = [(each.member, each) for each in waiting if each.member]
        tasks = [(each.task, each) for each in waiting if each.task]
        replies = [each for each in self._replies if self._is_news(each)]
        self._began, self._replies = [], []
        host, count = self._mirror.host, len(members) + len(replies)
        if members:
            member, entry = members[0]
            title, target = self.tr("{name} needs you").format(name=member.name), target_of(host, entry)
            sentence, detail = sentence_and_detail(entry.text)
            body = gist(detail[:_BODY_CHARACTERS]) if entry.kind == "question" else sentence
        elif tasks:
            (task, entry), count = tasks[0], len(tasks)
            title, target = self.tr("Task {id} needs you").format(id=task.id), target_of(host, entry)
            body = f"{task.title}\n{worded(entry.text)[:_BODY_CHARACTERS]}"
        elif replies:
            reply, chat = replies[-1], self._conversations.get(replies[-1].conversation_id)
            title = self.tr("{name} replied").format(name=reply.author)
            body = sentence_and_detail(reply.notice)[0] or gist(reply.text[:_BODY_CHARACTERS])
            target = Target(host, chat.workspace_id if chat else WorkspaceId(0), reply.conversation_id)
        else:
            return
        self.news.emit(f"{title} (+{count - 1})" if count > 1 else title, body, target)
