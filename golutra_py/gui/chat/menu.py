"""What can be done to a channel or a direct chat."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.language.wording import is_notice, worded
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import literal
from golutra_py.gui.widgets.dialogs import ask_name, confirm
from golutra_py.gui.widgets.file_dialogs import save_text
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Conversation, Message
from golutra_py.protocol.requests import ClearConversation, CreateChannel, UpdateConversation

GENERAL = "#general"


class ConversationCommands(QObject):
    """Carries out what a conversation's menu offers. Signals: created(conversation id)."""

    created = Signal(int)

    def __init__(self, mirror: Mirror, members: MemberCommands, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._members = members
        self._window = window

    def create_channel(self) -> None:
        async def create(name: str) -> None:
            if workspace := self._mirror.workspace:
                self.created.emit((await self._mirror.call(CreateChannel(workspace_id=workspace.id, name=name))).id)

        ask_name(self._mirror, self._window, self.tr("New channel"), "", self.tr("Create"), create)

    def menu(self, conversation: Conversation) -> QMenu:
        menu, member = QMenu(self._window), self._mirror.member_of(conversation)
        own_channel = member is None and conversation.name != GENERAL
        change = partial(UpdateConversation, conversation_id=conversation.id)
        if member:
            self._members.fill_menu(menu, member)
        else:
            self._add_leads(menu.addMenu(icon("person"), self.tr("Lead")), conversation)
        if own_channel:
            menu.addAction(icon("edit"), self.tr("Rename…"), lambda: self._rename(conversation))
        menu.addSeparator()
        menu.addAction(
            icon("pin"),
            self.tr("Unpin") if conversation.pinned else self.tr("Pin"),
            lambda: self._mirror.request(change(pinned=not conversation.pinned)),
        )
        menu.addAction(
            icon("bell" if conversation.muted else "bell-off"),
            self.tr("Unmute") if conversation.muted else self.tr("Mute"),
            lambda: self._mirror.request(change(muted=not conversation.muted)),
        )
        menu.addAction(icon("file"), self.tr("Export as Markdown…"), lambda: self.export(conversation))
        menu.addSeparator()
        menu.addAction(icon("close"), self.tr("Clear messages…"), lambda: self._clear(conversation, delete=False))
        if member:
            menu.addAction(icon("trash"), self.tr("Remove…"), lambda: self._members.remove(member))
        elif own_channel:
            menu.addAction(icon("trash"), self.tr("Delete channel…"), lambda: self._clear(conversation, delete=True))
        return menu

    def export(self, conversation: Conversation) -> None:
        from golutra_py.client.messages import all_messages

        async def make() -> str:
            parts = [_as_markdown(each) async for each in all_messages(self._mirror.link.client, conversation.id)]
            return "\n\n".join([f"# {conversation.name}", *parts]) + "\n"

        suggested = Path.home() / f"{conversation.name.removeprefix('#')}.md"
        save_text(self._mirror, self._window, self.tr("Export as Markdown"), suggested, make)

    def _add_leads(self, menu: QMenu, channel: Conversation) -> None:
        agents = {member.id: member.name for member in self._mirror.members.values() if member.is_agent}
        for member_id, name in {MemberId(0): self.tr("No lead"), **agents}.items():
            request = UpdateConversation(conversation_id=channel.id, lead_id=member_id)
            action = menu.addAction(literal(name), partial(self._mirror.request, request))
            action.setCheckable(True)
            action.setChecked(member_id == (channel.lead_id or 0))

    def _rename(self, channel: Conversation) -> None:
        async def rename(name: str) -> None:
            await self._mirror.call(UpdateConversation(conversation_id=channel.id, name=name))

        title = self.tr("Rename {name}").format(name=channel.name)
        ask_name(self._mirror, self._window, title, channel.name.removeprefix("#"), self.tr("Rename"), rename)

    def _clear(self, conversation: Conversation, *, delete: bool) -> None:
        question = self.tr("Delete {name}?") if delete else self.tr("Clear the messages of {name}?")
        confirm(
            self._mirror,
            self._window,
            question.format(name=conversation.name),
            self.tr(
                "All its messages are deleted for good, and turns that answer them are interrupted. Members still "
                "remember what they were told."
            ),
            self.tr("Delete") if delete else self.tr("Clear"),
            lambda: self._mirror.call(ClearConversation(conversation_id=conversation.id, delete=delete)),
        )


def _as_markdown(message: Message) -> str:
    when = f"{message.created_at.astimezone():%Y-%m-%d %H:%M}"
    heading = f"## {when}" if is_notice(message) else f"## {message.author} · {when}"
    quoted = "\n".join(f"> {line}" for line in worded(message.notice).splitlines())
    return "\n\n".join(filter(None, [heading, message.text, quoted]))
