"""Who or what the open conversation is with."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QSizePolicy, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import HEADER_HEIGHT, set_role
from golutra_py.gui.chat.gauges import PADDING, GaugeBar
from golutra_py.gui.chat.menu import ConversationCommands
from golutra_py.gui.language.wording import member_status_label, status_label, worded
from golutra_py.gui.members.apps import AppButtons
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.avatar import AvatarButton
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, pop_up, row
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Conversation, Member, Status
from golutra_py.protocol.phrases import Phrase, phrase_of


class Header(QWidget):
    def __init__(self, mirror: Mirror, actions: Actions, members: MemberCommands, chats: ConversationCommands) -> None:
        super().__init__()
        self._mirror = mirror
        self._members = members
        self._chats = chats
        self._actions = actions
        self._conversation: Conversation | None = None
        self._member: Member | None = None
        set_role(self, "header")
        self.setFixedHeight(HEADER_HEIGHT)

        self.avatar = AvatarButton()
        self.avatar.clicked.connect(self._on_terminal_clicked)
        self.title = ElidedLabel("title")
        self.sandbox_mark = IconButton("shield", self.tr("In a sandbox: show what it can reach"), size=22)
        self.sandbox_mark.clicked.connect(lambda: members.show_reach(self._member))
        self.status = ElidedLabel("muted")
        self.gauges = GaugeBar(mirror, actions)
        self.stop_button = button(self.tr("Stop"), self._on_stop_clicked)
        self._start_button = button(self.tr("Start"), self._on_start_clicked)
        self._terminal_button = IconButton("terminal", self.tr("Open terminal"))
        self._terminal_button.clicked.connect(self._on_terminal_clicked)
        self.review_button = IconButton("diff", self.tr("Review the changes"))
        self.review_button.clicked.connect(lambda: actions["review"].trigger())
        self.menu_button = IconButton("more", self.tr("Conversation menu"))
        self.menu_button.clicked.connect(self.show_menu)
        self.app_buttons = AppButtons(mirror, members.apps, shows_terminal=True)
        icons = self.app_buttons, self.review_button, self._terminal_button, self.menu_button
        buttons = self._start_button, self.stop_button, row(*icons, spacing=2)
        first_line = row(
            row(self.title, self.sandbox_mark, spacing=2), self.status, spacing=10, margins=(PADDING, 0, 0, 0)
        )
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        first_line.setStretchFactor(self.status, 1)
        lines = column(STRETCH, first_line, self.gauges, STRETCH, spacing=0)
        self.setLayout(
            row(self.avatar, lines, row(*buttons, spacing=6), spacing=1, margins=(18, 0, 12, 0), grows=lines)
        )

    def show_conversation(self, conversation: Conversation) -> None:
        member = self._member = self._mirror.member_of(conversation)
        self._conversation = conversation
        is_reached = self._mirror.is_reached
        self.avatar.show_member(member, is_reached=is_reached)
        self.title.set_text(conversation.name.removeprefix("#"))
        self.sandbox_mark.setVisible(bool(member and member.sandbox))
        self.gauges.show_agent(member if member and member.is_agent else None)
        if member and not is_reached:
            self.status.set_text(f"{status_label(None)} · {self._mirror.cli_title(member.cli)}")
        elif member:
            detail = "" if member.status is Status.NEEDS_YOU else worded(member.detail)
            facts = [member_status_label(member), detail or self._mirror.cli_title(member.cli)]
            if member.background:
                running = ", ".join(work.description for work in member.background)
                facts[1] = self.tr("In the background: {work}").format(work=" ".join(running.split()))
                facts += [detail] if detail and phrase_of(member.detail) is not Phrase.IN_BACKGROUND else []
            self.status.set_text(" · ".join(facts))
        elif lead := self._mirror.members.get(conversation.lead_id or MemberId(0)):
            self.status.set_text(self.tr("Messages go to {name}").format(name=lead.name))
        else:
            self.status.set_text(self.tr("Messages go to those you mention"))
        self.stop_button.setVisible(is_reached and bool(self._mirror.busy_in(conversation)))
        self.stop_button.setText(self.tr("Stop") if member else self.tr("Stop all"))
        self._start_button.setVisible(is_reached and member is not None and member.status is Status.OFFLINE)
        self.app_buttons.show_member(member if is_reached else None)
        self.review_button.setVisible(bool(self._mirror.members))
        self._terminal_button.setVisible(member is not None)

    def show_menu(self) -> None:
        if self._conversation:
            menu = self._chats.menu(self._conversation)
            pop_up(menu, self.mapToGlobal(QPoint(self.width() - 12 - menu.sizeHint().width(), HEADER_HEIGHT - 6)))

    def _on_terminal_clicked(self) -> None:
        if self._member:
            self._members.terminal_requested.emit(self._member.id)

    def _on_stop_clicked(self) -> None:
        self._actions["interrupt" if self._member else "stop_all"].trigger()

    def _on_start_clicked(self) -> None:
        if self._member:
            self._members.control(self._member, "start")
