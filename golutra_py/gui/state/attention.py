"""Who needs the user, in any workspace of one machine, and what is worth a notification."""

import asyncio
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.language.wording import gist, sentence_and_detail, worded
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol import events
from golutra_py.protocol.attention import AttentionEntry, ListAttention
from golutra_py.protocol.ids import ConversationId, MemberId, TaskId, WorkspaceId
from golutra_py.protocol.models import Conversation, Member, Message
from golutra_py.protocol.phrases import Phrase, phrase_of

GATHER_MS = 500  # replies that end together make one notification
_BODY_CHARACTERS = 200


class Target(NamedTuple):
    """A conversation, a member's chat or a task, on any machine. An id that does not apply is 0."""

    host: str | None
    workspace_id: WorkspaceId
    conversation_id: ConversationId | None = None
    member_id: MemberId | None = None
    task_id: TaskId | None = None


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
        self.entries: dict[Target, AttentionEntry] = {}
        self._conversations: dict[ConversationId, Conversation] = {}  # also those heard of from other workspaces
        self._reading = asyncio.Lock()
        self._is_stale = self._has_read = False
        self._streaming: set[int] = set()
        self._began: list[Target] = []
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
            entries = {self._target(entry): entry for entry in await self._mirror.call(ListAttention())}
            if self._has_read and (began := [target for target in entries if target not in self.entries]):
                self._began += began
                self._tell_soon()
            self.entries, self._has_read = entries, True
            self.changed.emit()

    def _target(self, entry: AttentionEntry) -> Target:
        member_id, task_id = entry.member.id if entry.member else None, entry.task.id if entry.task else None
        return Target(self._mirror.host, entry.workspace_id, member_id=member_id, task_id=task_id)

    def _on_link_changed(self) -> None:
        if self._mirror.link.state in (LinkState.STOPPED, LinkState.FAILED):  # no member outlives the engine
            self.entries = {target: entry for target, entry in self.entries.items() if entry.task}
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

    def _conversation_of(self, item: Member | Message) -> Conversation | None:
        if isinstance(item, Message):
            return self._conversations.get(item.conversation_id)
        if item.question:
            return self._conversations.get(item.question.conversation_id)
        return next((each for each in self._conversations.values() if each.member_id == item.id), None)

    def _is_audible(self, item: Member | Message) -> bool:
        return not ((chat := self._conversation_of(item)) and chat.muted)

    def _tell(self) -> None:
        """Tell of the most pressing thing: a member, else a task, else the last reply."""
        waiting = [self.entries[target] for target in self._began if target in self.entries]
        members = [each.member for each in waiting if each.member and self._is_audible(each.member)]
        tasks = [(each.task, each) for each in waiting if each.task]
        replies = [each for each in self._replies if self._is_audible(each)]
        self._began, self._replies = [], []
        host, count = self._mirror.host, len(members) + len(replies)
        if members:
            member = members[0]
            title, body = self.tr("{name} needs you").format(name=member.name), sentence_and_detail(member.detail)[0]
            target = Target(
                host, member.workspace_id, member.question.conversation_id if member.question else None, member.id
            )
        elif tasks:
            (task, entry), count = tasks[0], len(tasks)
            title, target = self.tr("Task {id} needs you").format(id=task.id), self._target(entry)
            body = f"{task.title}\n{worded(entry.text)[:_BODY_CHARACTERS]}"
        elif replies:
            reply, chat = replies[-1], self._conversation_of(replies[-1])
            title = self.tr("{name} replied").format(name=reply.author)
            body = sentence_and_detail(reply.notice)[0] or gist(reply.text[:_BODY_CHARACTERS])
            target = Target(host, chat.workspace_id if chat else WorkspaceId(0), reply.conversation_id)
        else:
            return
        self.news.emit(f"{title} (+{count - 1})" if count > 1 else title, body, target)
