"""Adds a ready team, and leads to its first job."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from golutra_py.gui.members.cli_list import found_agents
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.members.ready_teams import ReadyTeam, TeamKind
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.models import Member


class TeamCommands(QObject):
    """Adds a ready team. Signals: chat_wanted(conversation id), task_wanted(list of member ids)."""

    chat_wanted = Signal(int)
    task_wanted = Signal(object)

    def __init__(self, mirror: Mirror, members: MemberCommands, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._members = members
        self._window = window
        self._awaited: tuple[TeamKind, list[int]] | None = None
        mirror.team_changed.connect(self._lead_on)

    def show_dialog(self, team: ReadyTeam) -> None:
        """Open the team's dialog or, with no agent CLI, the one that says how to get them."""
        from golutra_py.gui.members.team_dialog import TeamDialog

        if self._mirror.workspace and found_agents(self._mirror.clis):
            dialog = TeamDialog(self._mirror, self._window, self._mirror.workspace.id, team)
            dialog.accepted.connect(partial(self._await, team.kind, dialog.members))
            dialog.open()
        else:
            self._members.show_dialog()

    def _await(self, kind: TeamKind, members: list[Member]) -> None:
        self._awaited = kind, [member.id for member in members]
        self._lead_on()

    def _lead_on(self) -> None:
        """Go where the team starts work, once the mirror has it: a request's answer may beat its event."""
        if self._awaited is None or not self._mirror.members.keys() >= set(self._awaited[1]):
            return
        (kind, member_ids), self._awaited = self._awaited, None
        if kind == "contest":
            self.task_wanted.emit(member_ids)
        elif kind == "crew":
            self.chat_wanted.emit(min(self._mirror.conversations))  # the first is #general
        else:
            self._members.added.emit(member_ids[0])
