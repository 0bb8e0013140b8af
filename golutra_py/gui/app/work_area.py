"""The chat, with the members' terminals beside it or, in a narrow window, below it."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from golutra_py.gui.appearance.theme import UI_PX, theme
from golutra_py.gui.chat.pane import ChatPane
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import Member
from golutra_py.protocol.requests import ControlMember
from golutra_py.protocol.running import app_terminal
from golutra_py.protocol.sessions import ShellSession

if TYPE_CHECKING:
    from golutra_py.gui.terminal.panel import TerminalPanel

TERMINAL_WIDTH = 664  # 80 columns of the default font, with padding and a scroll bar
SIDE_BY_SIDE_FROM = TERMINAL_WIDTH + 384


class WorkArea(QSplitter):
    def __init__(self, mirror: Mirror, preferences: Preferences, chat: ChatPane) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        self._chat = chat
        self._workspace_id: WorkspaceId | None = None
        self.panel: TerminalPanel | None = None  # made when first needed
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        self.addWidget(chat)
        self.splitterMoved.connect(self._on_splitter_moved)
        mirror.synced.connect(self._on_synced)
        mirror.member_removed.connect(self._close_strays)
        mirror.member_changed.connect(self._retitle)
        mirror.sessions_changed.connect(self._close_strays)
        mirror.sessions_changed.connect(self._retitle)

    @property
    def terminal_shown(self) -> bool:
        return self.panel is not None and not self.panel.isHidden()

    @property
    def shown_session(self) -> ShellSession | None:
        """The session whose terminal is in front."""
        pane = self.panel.current if self.panel and self.terminal_shown else None
        return next((each for each in self._mirror.sessions.values() if pane and each.terminal == pane.key), None)

    def open_terminal(self, member_id: MemberId) -> None:
        if member := self._mirror.members.get(member_id):
            self._show_panel().open_terminal(member.terminal, member.name)

    def open_app(self, member_id: MemberId) -> None:
        if member := self._mirror.members.get(member_id):
            self._show_panel().open_terminal(app_terminal(member_id), self._app_title(member))

    def open_session(self, session: ShellSession) -> None:
        self._show_panel().open_terminal(session.terminal, session.name)

    def apply_preferences(self) -> None:
        if self.panel:
            from golutra_py.gui.terminal.keyboard import rebind

            rebind(self._preferences)
            self.panel.set_font(theme().mono_family, self._preferences.get("terminal_font_size", UI_PX))

    def hide_terminal(self) -> None:
        if self.panel:
            self.panel.hide()
        self._tell_chat()
        self._chat.focus_composer()

    def toggle_terminal(self) -> None:
        mirror = self._mirror
        if self.terminal_shown:
            self.hide_terminal()
        elif member := mirror.member_of(self._chat.conversation) or next(iter(mirror.members.values()), None):
            self.open_terminal(member.id)

    def save(self) -> None:
        if self._workspace_id is not None and self.panel:
            state = self.panel.save_state() | {"hidden": not self.terminal_shown} if self.panel.panes else {}
            self._preferences.set(self._mirror.preference_key(f"terminals/{self._workspace_id}"), state)

    def close_terminals(self) -> None:
        if self.panel:
            for key in list(self.panel.panes):
                self.panel.close_terminal(key)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _show_panel(self) -> "TerminalPanel":
        if self.panel is None:
            from golutra_py.gui.terminal.panel import TerminalPanel  # it would delay the first paint

            self.panel = TerminalPanel(self._mirror.link.client)
            self.apply_preferences()
            self.panel.emptied.connect(self.hide_terminal)
            self.panel.show_requested.connect(self._show_panel)
            self.panel.leave_requested.connect(self._chat.focus_composer)
            self.panel.start_requested.connect(self._on_start_requested)
            self.panel.font_size_changed.connect(self._on_font_size_changed)
            self.panel.arranged.connect(self._tell_chat)
            self.addWidget(self.panel)
        self.panel.show()
        self._arrange()
        return self.panel

    def _arrange(self) -> None:
        if not self.terminal_shown:
            return
        if self.width() >= SIDE_BY_SIDE_FROM:
            self.setOrientation(Qt.Orientation.Horizontal)
            room, size = self.width(), self._preferences.get("terminal_width", max(TERMINAL_WIDTH, self.width() // 2))
        else:
            self.setOrientation(Qt.Orientation.Vertical)
            room, size = self.height(), self._preferences.get("terminal_height", self.height() * 11 // 20)
        self.setSizes([max(1, room - size), size])
        self._tell_chat()

    def _tell_chat(self) -> None:
        below = self.terminal_shown and self.orientation() == Qt.Orientation.Vertical
        self._chat.set_terminals_below([pane.key for pane in self.panel.stage.panes] if self.panel and below else [])

    def _on_splitter_moved(self) -> None:
        beside = self.orientation() == Qt.Orientation.Horizontal
        self._preferences.set("terminal_width" if beside else "terminal_height", self.sizes()[1])

    def _on_font_size_changed(self, size: int) -> None:
        self._preferences.set("terminal_font_size", size)

    def _on_start_requested(self, key: str) -> None:
        for member in self._mirror.members.values():
            if member.terminal == key:
                self._mirror.request(ControlMember(member_id=member.id, action="start"))

    def _retitle(self) -> None:
        for key, title in self._titles().items():
            if self.panel and (pane := self.panel.panes.get(key)) and pane.title != title:
                self.panel.set_title(key, title)

    def _titles(self) -> dict[str, str]:
        """Return the title of each terminal that this workspace can have."""
        owners: list[Member | ShellSession] = [*self._mirror.members.values(), *self._mirror.sessions.values()]
        apps = {app_terminal(member.id): self._app_title(member) for member in self._mirror.members.values()}
        return {owner.terminal: owner.name for owner in owners} | apps

    def _app_title(self, member: Member) -> str:
        return self.tr("{name}'s app").format(name=member.name)

    def _on_synced(self) -> None:
        workspace_id = self._mirror.workspace.id if self._mirror.workspace else None
        if workspace_id != self._workspace_id:
            self.save()
            self._close_strays()
            self._workspace_id = workspace_id
            state: dict[str, Any] = self._preferences.get(self._mirror.preference_key(f"terminals/{workspace_id}"), {})
            if state:
                self._show_panel().restore_state(state)
            if state.get("hidden"):
                self.hide_terminal()
        self._close_strays()

    def _close_strays(self) -> None:
        """Close the terminals of members and sessions that are gone, or belong to another folder."""
        if self.panel:
            for key in self.panel.panes.keys() - self._titles().keys():
                self.panel.close_terminal(key)
