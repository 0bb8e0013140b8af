"""What a conversation without messages shows: the next thing to do."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.members.cli_list import InstallHints, found_agents, no_agent_installed
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.members.team_offer import TeamOffer
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.avatar import paint_avatar, paint_icon_tile
from golutra_py.gui.widgets.basics import STRETCH, button, centered, column, label, row, smooth_painter
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import CliInfo, Conversation, Member


class _Sign(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._member: Member | None = None
        self.setFixedHeight(50)

    def show_for(self, member: Member | None) -> None:
        self._member = member
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(0, 0, 46, 46)
        with smooth_painter(self) as painter:
            if member := self._member:
                paint_avatar(painter, area, member.name, member.id, member.spec.avatar)
            else:
                paint_icon_tile(painter, area, "hash")


class EmptyState(QWidget):
    def __init__(self, mirror: Mirror, actions: Actions, members: MemberCommands) -> None:
        super().__init__()
        self._mirror = mirror
        self._hinted: list[CliInfo] = []
        self._sign = _Sign()
        self.title = label(role="display", wrap=True)
        self._advice = label(role="lead", wrap=True)
        self._hints = InstallHints()
        self.teams = TeamOffer(lambda team: actions[f"team_{team.kind}"].trigger())
        self.add_button = button(self.tr("Add member"), lambda: actions["add_member"].trigger())
        self._check_button = button(self.tr("Check again"), lambda: mirror.spawn(mirror.find_clis()))
        self.shell_button = button(self.tr("Try it with a shell"), members.add_shell, "primary")
        buttons = row(self.add_button, self.shell_button, self._check_button, STRETCH)
        parts = column(self._sign, self.title, self._advice, self._hints, self.teams, 4, buttons, spacing=10)
        self.setLayout(centered(parts, 470))
        self._hints.hide()
        self.teams.hide()

    def show_conversation(self, conversation: Conversation) -> None:
        mirror = self._mirror
        member = mirror.member_of(conversation)
        must_install = not mirror.members and no_agent_installed(mirror.clis)
        if must_install:
            title = self.tr("No coding agent was found")
            advice = self.tr(
                "A shell member needs none: it runs your messages as commands. For an agent, install one of these, "
                "sign in to it, then check again."
            )
        elif not mirror.members:
            title = self.tr("Build your team")
            advice = self.tr("A member is a coding agent at work in this folder, in a real terminal of its own.")
            if found := ", ".join(cli.title for cli in found_agents(mirror.clis)):
                where = (
                    self.tr("Found on {host}: {names}.") if mirror.host else self.tr("Found on this computer: {names}.")
                )
                advice += " " + where.format(host=mirror.host, names=found)
        elif member and not member.is_agent:
            title = self.tr("Run a command")
            advice = self.tr("Each message runs in this shell, and its output comes back as the reply. Try “ls”.")
        elif member:
            title = self.tr("Give {name} a task").format(name=member.name)
            advice = self.tr(
                "Write below, and the reply appears here. Click its avatar to watch or take over its terminal."
            )
        elif (lead := mirror.members.get(conversation.lead_id or MemberId(0))) and lead.is_agent:
            title = self.tr("Talk to the team")
            advice = self.tr("Say what you want done. It goes to {name}, unless you mention other members with @.")
            advice = advice.format(name=lead.name)
        elif agents := [each for each in mirror.members.values() if each.is_agent]:
            title = self.tr("Talk to the team")
            advice = self.tr("Mention the members who should get your message, as in “@{name} review my last commit”.")
            advice = advice.format(name=agents[0].name)
        else:
            title = self.tr("Run a command")
            advice = self.tr("Mention a shell member before the command, as in “@{name} ls”.")
            advice = advice.format(name=next(iter(mirror.members.values())).name)
        self.title.setText(title)
        self._advice.setText(advice)
        hinted = mirror.clis if must_install else []
        if hinted != self._hinted:
            self._hinted = hinted
            self._hints.show_clis(hinted)
        self._sign.show_for(member)
        self._sign.setVisible(bool(mirror.members))
        self.teams.setVisible(not mirror.members and bool(found_agents(mirror.clis)))
        self.shell_button.setVisible(not mirror.members)
        set_role(self.shell_button, "primary" if must_install else "")
        self._check_button.setVisible(must_install)
        self.add_button.setVisible(not mirror.members and not must_install)
