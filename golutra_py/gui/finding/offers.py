"""What the picker offers: conversations and actions, workspaces, messages, and whom to forward to."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import cached_property, partial

from PySide6.QtCore import QDate, QLocale, QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from golutra_py.gui.finding.picker import Picker
from golutra_py.gui.language.wording import gist, is_notice, time_label, worded
from golutra_py.gui.state.attention import Target
from golutra_py.gui.state.machines import Listed, Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.choices import Choice, matching
from golutra_py.gui.widgets.marks import location_label, marks_label
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.mentions import said_in
from golutra_py.protocol.models import Conversation, Member, Message, fold_name
from golutra_py.protocol.overview import ListAllMembers
from golutra_py.protocol.requests import ListClosedChats, SearchMessages

_BEFORE_HIT, _EXCERPT = 30, 160


def excerpt(text: str, query: str) -> str:
    """Return one line of the text that starts shortly before the first word of the query."""
    text = gist(text)
    hit = min((at for word in query.lower().split() if (at := text.lower().find(word)) >= 0), default=0)
    start = max(0, hit - _BEFORE_HIT)
    if start and (space := text.find(" ", start - 1, hit)) >= 0:
        start = space + 1
    return "…" * bool(start) + text[start : start + _EXCERPT]


class Finding(QObject):
    """Opens the picker with each kind of list, and signals what the user chose.

    Signals:
        conversation_chosen(conversation id), message_chosen(Message, query).
        closed_message_chosen(Conversation, Message, query): in the chat of a task agent that has gone.
        session_chosen(ShellSession), workspace_chosen(Listed).
        forwarded(Message, conversation id).
    """

    conversation_chosen = Signal(int)
    message_chosen = Signal(object, str)
    closed_message_chosen = Signal(object, object, str)
    session_chosen = Signal(object)
    workspace_chosen = Signal(object)
    forwarded = Signal(object, int)

    def __init__(self, mirror: Mirror, machines: Machines, actions: Actions, parent: QWidget) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._actions = actions
        self._machines = machines
        self._parent = parent

    @cached_property
    def picker(self) -> Picker:
        picker = Picker(self._mirror, self._parent.window())
        self._parent.destroyed.connect(picker.deleteLater)
        return picker

    def dismiss(self) -> None:
        if "picker" in vars(self):  # it is made when first used
            self.picker.dismiss()

    def switch(self) -> None:
        elsewhere: list[Choice] = []

        async def add_members(mirror: Mirror) -> None:
            with suppress(RefusedError):  # the rail tells of a machine in trouble
                elsewhere.extend(self._members_elsewhere(mirror, await mirror.call(ListAllMembers())))
                self.picker.refresh(source)

        async def source(query: str) -> list[Choice]:
            members = elsewhere if query.strip() else []
            found = matching([*self._destinations(), *members, *self._action_choices()], query)
            if query.strip() and self._mirror.workspace:
                title = self.tr("Search messages for “{query}”").format(query=query.strip())
                found.append(Choice(title, partial(self.search, query), "search"))
            return found

        self.picker.open(self.tr("Go to a conversation, or run an action"), source, "")
        for mirror in self._machines.connected():
            mirror.spawn(add_members(mirror))

    def switch_workspace(self) -> None:
        """Offer the workspaces by name or folder. The one on show comes last, so that Enter alone leaves it."""

        async def source(query: str) -> list[Choice]:
            recent = sorted(self._machines.recent(), key=lambda each: each.place == self._machines.place)
            workspaces = [self._workspace(each) for each in recent]
            by_name = matching(workspaces, query)
            by_folder = [
                each for each in workspaces if each not in by_name and fold_name(query) in fold_name(each.note)
            ]
            opening = (self._action(self._actions[name]) for name in ("open_folder", "open_remote"))
            return [*by_name, *by_folder, *matching(opening, query)]

        async def reload() -> None:
            await self._machines.local.load_recent()
            self.picker.refresh(source)

        self.picker.open(self.tr("Switch workspace"), source, "")
        self._machines.local.spawn(reload())

    def search(self, query: str = "") -> None:
        async def source(query: str) -> list[Choice]:
            if not (self._mirror.workspace and query.strip()):
                return []
            workspace_id = self._mirror.workspace.id
            hits = await self._mirror.call(SearchMessages(workspace_id=workspace_id, query=query))
            chats = dict(self._mirror.conversations)
            if unknown := {each.conversation_id for each in hits} - chats.keys():
                closed = await self._mirror.call(ListClosedChats(workspace_id=workspace_id, among=list(unknown)))
                chats |= {each.id: each for each in closed}
            return [
                self._hit(each, chats[each.conversation_id], query) for each in hits if each.conversation_id in chats
            ]

        hint = self.tr("Finds the messages of this workspace that hold every word.")
        self.picker.open(self.tr("Search messages"), source, hint, query)

    def forward(self, message: Message) -> None:
        """Ask to which conversation the message is to be forwarded."""

        async def source(query: str) -> list[Choice]:
            others = [each for each in self._mirror.conversations.values() if each.id != message.conversation_id]
            # In a shell, the quote mark would overwrite files.
            safe = [each for each in others if (member := self._mirror.member_of(each)) is None or member.is_agent]
            return matching(
                (self._conversation(each, partial(self.forwarded.emit, message, each.id)) for each in safe), query
            )

        self.picker.open(self.tr("Forward to"), source, self.tr("There is no other agent or channel yet."))

    def _conversation(self, conversation: Conversation, run: Callable[[], object]) -> Choice:
        member = self._mirror.member_of(conversation)
        note = self.tr("{count} unread").format(count=conversation.unread) if conversation.unread else ""
        note = note or (self._mirror.cli_title(member.cli) if member else "")
        return Choice(conversation.name, run, member or "chat", note)

    def _destinations(self) -> list[Choice]:
        mirror = self._mirror
        unread_first = sorted(mirror.conversations.values(), key=lambda each: (not each.unread, bool(each.member_id)))
        return [
            *(self._conversation(each, partial(self.conversation_chosen.emit, each.id)) for each in unread_first),
            *(
                Choice(each.name, partial(self.session_chosen.emit, each), "terminal", each.owner or "")
                for each in mirror.sessions.values()
                if mirror.workspace
            ),
            *(self._workspace(each) for each in self._machines.recent() if each.place != mirror.place),
        ]

    def _workspace(self, listed: Listed) -> Choice:
        run = partial(self.workspace_chosen.emit, listed)
        can_be_located = listed.is_gone and listed.place.host is None
        state = self.tr("The folder is gone. Locate it…") if can_be_located else marks_label(listed)
        return Choice(listed.name, run, listed, location_label(listed), state)

    def _members_elsewhere(self, mirror: Mirror, members: list[Member]) -> list[Choice]:
        """Return a choice for each of a machine's members whose workspace is listed and not on show."""
        others = (each for each in self._machines.listed() if each.place != self._mirror.place and not each.is_gone)
        workspace_ids = {each.workspace.id for each in others if each.workspace and each.place.host == mirror.host}
        return [
            Choice(
                member.name,
                partial(self._machines.go_to, Target(mirror.host, member.workspace_id, member_id=member.id)),
                member,
                mirror.where(member.workspace_id),
            )
            for member in members
            if member.workspace_id in workspace_ids
        ]

    def _action(self, action: QAction) -> Choice:
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        return Choice(action.text(), action.trigger, "chevron-right", keys)

    def _action_choices(self) -> list[Choice]:
        return [
            self._action(action)
            for action in self._actions
            if action.isEnabled()
            and action.objectName() != "switcher"
            and not action.objectName().startswith("workspace_number_")
        ]

    def _hit(self, message: Message, conversation: Conversation, query: str) -> Choice:
        day, names = message.created_at.astimezone(), [message.author, conversation.name]
        run = partial(self.message_chosen.emit, message, query)
        if conversation.task_id:
            names.append(self.tr("Task {id}").format(id=conversation.task_id))
            run = partial(self.closed_message_chosen.emit, conversation, message, query)
        date_label = QLocale().toString(QDate(day.year, day.month, day.day), QLocale.FormatType.ShortFormat)
        is_phrase = is_notice(message)
        return Choice(
            " · ".join(dict.fromkeys(filter(None, names))),
            run,
            self._mirror.members.get(message.member_id or MemberId(0)) or ("info" if is_phrase else "person"),
            time_label(day) if day.date() == date.today() else date_label,
            excerpt(worded(message.notice or message.text) if is_phrase else "\n".join(said_in(message)), query),
            tuple(query.split()),
        )
