"""Who needs the user, in any workspace of one machine, and what is worth a notification."""

from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.language.tasks import why_it_needs_you
from golutra_py.gui.language.wording import gist, sentence_and_detail
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.waiting_tasks import WaitingTasks
from golutra_py.protocol import events
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.records import Conversation, Member, Message, Status
from golutra_py.protocol.requests import FindWorkspace
from golutra_py.protocol.tasks import Task

GATHER_MS = 500  # replies that end together make one notification
_BODY_CHARACTERS = 200


class Target(NamedTuple):
    """A conversation, a member's chat or a task, on any machine. An id that does not apply is 0."""

    host: str | None
    workspace_id: int
    conversation_id: int = 0
    member_id: int = 0
    task_id: int = 0


class Attention(QObject):
    """Tracks the members and tasks that wait for the user, and gathers what is worth a notification.

    Signals:
        changed: `waiting` or `tasks` did.
        news(title, body, Target): a turn ended or a member or a task began to wait, and it is not muted.
    """

    changed = Signal()
    news = Signal(str, str, object)

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self.waiting: dict[int, Member] = {}
        self.tasks = WaitingTasks(mirror)
        self._conversations: dict[int, Conversation] = {}  # also those heard of from other workspaces
        self._heard: dict[int, Member | None] = {}  # since the last reading began; None for one that was removed
        self._has_read = False
        self._streaming: set[int] = set()
        self._gathered: list[Member | Message | Task] = []
        self._timer = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._timer.timeout.connect(self._tell)
        self.tasks.changed.connect(self.changed)
        self.tasks.began.connect(self._gather)
        mirror.heard.connect(self._on_event)
        mirror.synced.connect(self._on_synced)
        mirror.link.changed.connect(self._on_link_changed)

    def _on_synced(self) -> None:
        mirror = self._mirror
        self._conversations |= mirror.conversations
        if mirror.workspace:
            self._replace(mirror.workspace.id, list(mirror.members.values()), tell=self._has_read)
        mirror.spawn(self._ask_elsewhere())

    async def _ask_elsewhere(self) -> None:
        mirror = self._mirror
        for workspace in mirror.recent:
            if workspace != mirror.workspace:
                self._heard = {}
                is_quiet = workspace.id in mirror.counts and not mirror.counts[workspace.id].needs_you
                team = None if is_quiet else await mirror.call(FindWorkspace(path=workspace.path))
                members = {each.id: each for each in (team.members if team else [])} | self._heard
                self._replace(workspace.id, list(filter(None, members.values())), tell=self._has_read)
        self._has_read = True

    def _replace(self, workspace_id: int, members: list[Member], *, tell: bool) -> None:
        """Set who waits in a workspace. With `tell`, those who began while the link was down are news."""
        waiting = [each for each in members if each.status is Status.NEEDS_YOU and each.workspace_id == workspace_id]
        for member in waiting:
            if tell and member.id not in self.waiting:
                self._gather(member)
        self.waiting = {key: each for key, each in self.waiting.items() if each.workspace_id != workspace_id}
        self.waiting |= {each.id: each for each in waiting}
        self.changed.emit()

    def _on_link_changed(self) -> None:
        if self._mirror.link.state in (LinkState.STOPPED, LinkState.FAILED):
            self.waiting = {}
        self.changed.emit()

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.MemberRemoved):
            self._heard[event.member_id] = None
        elif isinstance(event, events.MemberChanged):
            self._heard[event.member.id] = event.member
            if event.chat:
                self._conversations[event.chat.id] = event.chat
        match event:
            case events.ConversationChanged(conversation=conversation):
                self._conversations[conversation.id] = conversation
            case events.ReplyGrew(message_id=message_id):  # it may have begun before the window connected
                self._streaming.add(message_id)
            case events.MemberChanged(member=member) if member.status is Status.NEEDS_YOU:
                if member.id not in self.waiting:
                    self._gather(member)
                self.waiting[member.id] = member
                self.changed.emit()
            case events.MemberChanged(member=Member(id=member_id)) | events.MemberRemoved(member_id=member_id):
                if self.waiting.pop(member_id, None):
                    self.changed.emit()
            case events.MessageChanged(message=message) if message.streaming:
                self._streaming.add(message.id)
            case events.MessageChanged(message=message) if message.id in self._streaming:
                self._streaming.remove(message.id)
                if phrase_of(message.notice) not in (Phrase.INTERRUPTED, Phrase.STOPPED):  # the user did that
                    self._gather(message)

    def _gather(self, item: Member | Message | Task) -> None:
        self._gathered.append(item)
        if not self._timer.isActive():
            self._timer.start()

    def _conversation_of(self, item: Member | Message) -> Conversation | None:
        if isinstance(item, Message):
            return self._conversations.get(item.conversation_id)
        if item.question:
            return self._conversations.get(item.question.conversation_id)
        return next((each for each in self._conversations.values() if each.member_id == item.id), None)

    def _tell(self) -> None:
        gathered, self._gathered = self._gathered, []
        tasks = [each for each in gathered if isinstance(each, Task) and each.id in self.tasks.by_id]
        others = [each for each in gathered if not isinstance(each, Task)]
        current = [each for each in others if isinstance(each, Message) or each.id in self.waiting]
        audible = [each for each in current if not ((chat := self._conversation_of(each)) and chat.muted)]
        if tasks and not any(isinstance(each, Member) for each in audible):
            self._tell_of_tasks(tasks)
        elif audible:
            self._tell_of_chats(audible)

    def _tell_of_tasks(self, tasks: list[Task]) -> None:
        task, more = tasks[0], f" (+{len(tasks) - 1})" if len(tasks) > 1 else ""
        title = self.tr("Task {id} needs you").format(id=task.id) + more
        body = f"{task.title}\n{why_it_needs_you(task)[:_BODY_CHARACTERS]}"
        self.news.emit(title, body, Target(self._mirror.host, task.workspace_id, task_id=task.id))

    def _tell_of_chats(self, audible: list[Member | Message]) -> None:
        item = next((each for each in audible if isinstance(each, Member)), audible[-1])
        host, conversation = self._mirror.host, self._conversation_of(item)
        if isinstance(item, Member):
            title = self.tr("{name} needs you").format(name=item.name)
            body = sentence_and_detail(item.detail)[0]
            asked_in = item.question.conversation_id if item.question else 0
            target = Target(host, item.workspace_id, asked_in, item.id)
        else:
            title = self.tr("{name} replied").format(name=item.author)
            body = sentence_and_detail(item.notice)[0] or gist(item.text[:_BODY_CHARACTERS])
            target = Target(host, conversation.workspace_id if conversation else 0, item.conversation_id)
        if len(audible) > 1:
            title += f" (+{len(audible) - 1})"
        self.news.emit(title, body, target)
