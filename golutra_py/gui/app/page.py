"""All that the window shows of one machine."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from golutra_py.gui.app import commands
from golutra_py.gui.app.banners import Banners
from golutra_py.gui.app.leaving import Leaving
from golutra_py.gui.app.menus import show_workspace_menu
from golutra_py.gui.app.navigation import Navigation
from golutra_py.gui.app.work_area import WorkArea
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.board.area import BoardArea
from golutra_py.gui.chat.menu import ConversationCommands
from golutra_py.gui.chat.pane import ChatPane
from golutra_py.gui.finding.offers import Finding
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.members.sleep import SleepOffer
from golutra_py.gui.members.team_commands import TeamCommands
from golutra_py.gui.merging.actions import add_merge_actions, add_sandbox_answers
from golutra_py.gui.merging.commands import MergeCommands
from golutra_py.gui.review.area import ReviewArea
from golutra_py.gui.sidebar.conversations import ConversationList
from golutra_py.gui.sidebar.panel import Sidebar
from golutra_py.gui.sidebar.sessions import SessionCommands
from golutra_py.gui.sidebar.strip import SidebarStrip
from golutra_py.gui.state.attention import Target
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.machines import LAST_SAVE_S, Machine, Machines
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.state.settings import EngineSettings
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import column, label
from golutra_py.gui.workspaces.menu import WorkspaceMenu
from golutra_py.gui.workspaces.welcome import Welcome
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.places import Place
from golutra_py.protocol.requests import GetSettings

SIDEBAR_WIDTH = 220


class MachinePage(QWidget):
    """Builds the parts and joins their signals. No part knows this class: one that needs a parent gets a `QWidget`.

    Each machine has a page of its own, since two engines give out the same ids. A page that is not on show is
    disabled, so that it cannot take the focus, and its shortcuts do nothing.

    Signals: waiting_requested, fonts_changed.
    """

    waiting_requested = Signal()
    fonts_changed = Signal()

    def __init__(
        self, window: QWidget, machines: Machines, machine: Machine, settings: EngineSettings, preferences: Preferences
    ) -> None:
        super().__init__(window)
        self.put_away()
        self._machines = machines
        self.preferences = preferences
        self.mirror = mirror = machine.mirror
        self.drafts = machine.drafts
        self.settings = settings
        self.commands = Actions(self, preferences)
        self.members = MemberCommands(mirror, self)
        self.teams = TeamCommands(mirror, self.members, self)
        self.sleep_offer = SleepOffer(mirror, settings)
        self.chats = ConversationCommands(mirror, self.members, self)
        self.merges = MergeCommands(mirror, self)
        self.sessions = SessionCommands(mirror, self)
        self.workspaces = WorkspaceMenu(mirror, machines, self)
        self.finding = Finding(mirror, machines, self.commands, self)
        self.leaving = Leaving(mirror, self.drafts, preferences, self)
        self.banners = Banners(mirror, self.commands)
        self.welcome = Welcome(machines, self.commands, self.workspaces)
        conversations = ConversationList(mirror, self.commands, self.members, self.chats, self.sessions)
        self.sidebar = Sidebar(mirror, machines, self.commands, conversations)
        self.strip = SidebarStrip(machines, self.commands)
        self.chat = ChatPane(
            mirror, machine.attention, self.drafts, self.commands, self.members, self.chats, self.merges
        )
        self.work_area = WorkArea(mirror, preferences, self.chat)
        self.review = ReviewArea(mirror, preferences, self.chat, self.work_area)
        self.board = BoardArea(mirror, self.commands, self.chat, self.members.apps, self.review)
        mirror.team_changed.connect(self._show_content)  # before the navigation, which moves the focus there
        self.navigation = Navigation(mirror, preferences, self.chat, conversations)
        self._add_commands()
        self._build_layout()
        self._join_signals()
        self._join_board()

    def put_away(self) -> None:
        self.hide()
        self.setEnabled(False)

    def bring_out(self) -> None:
        """Show the page, with the preferences that were changed on another."""
        self.setEnabled(True)
        self.commands.rebind()
        self.commands[f"theme_{theme().mode}"].setChecked(True)
        self.work_area.apply_preferences()
        self._arrange_sidebar()
        self.show()
        self._take_focus()

    def show_opening(self, place: Place) -> None:
        is_on_its_way = self.mirror.link.state in (LinkState.UP, LinkState.CONNECTING)
        text = self.tr("Opening {name}…") if is_on_its_way else self.tr("{name} cannot be opened yet.")
        self._opening.setText(text.format(name=PurePath(place.path).name))
        self._put_on_show(self._opening)

    def go_to(self, target: Target) -> None:
        if target.task_id:
            self.board.go_to(target.workspace_id, target.task_id)
            return
        if target.conversation_id or target.member_id:
            self.navigation.enter(target.conversation_id, target.member_id, partial(self._arrive_at, target))
        self._switch_to(target.workspace_id)

    async def shut_down(self) -> None:
        self.work_area.close_terminals()
        with suppress(RefusedError, TimeoutError):
            await asyncio.wait_for(self.review.save_comment(), LAST_SAVE_S)

    def _arrive_at(self, target: Target) -> None:
        if target.message_id:
            self.chat.transcript.jump_to(target.message_id)
        elif target.is_review and (member := self.chat.member):
            self.review.open_member(member)

    def _add_commands(self) -> None:
        actions, mirror = self.commands, self.mirror
        commands.add_search(actions, self.finding)
        commands.add_creating(actions, self.members, self.chats, self.sessions, self.chat)
        commands.add_ready_teams(actions, self.teams)
        commands.add_for_what_is_shown(actions, self.chat, self.members, self.sessions, self.work_area)
        commands.add_turn_control(actions, mirror, self.chat, self.members, self.workspaces)
        commands.add_terminal(actions, self.work_area)
        commands.add_sidebar(actions, self._toggle_sidebar)
        commands.add_conversation(actions, self.chat, self.sidebar.conversations, self.chats)
        commands.add_usage(actions, mirror, self.chat, self)
        self.review.add_commands(actions)
        self.board.add_commands()
        commands.add_skills_and_schedules(actions, mirror, self)
        commands.add_team_file(actions, self.workspaces, self.merges)
        commands.enable_only_in_a_workspace(list(actions), mirror)
        changes = mirror.team_changed, self.chat.conversation_shown, self.review.shown_changed
        add_merge_actions(actions, self.merges, lambda: self.review.member or self.chat.member, *changes)
        commands.add_for_folder(actions, mirror, self.chat, self.members)
        commands.add_carrying_on(actions, mirror, self.chat)
        commands.add_reach(actions, mirror, self.chat, self.members)
        add_sandbox_answers(actions, self.banners.sandbox)
        self.review.add_panel_commands(actions)
        self.board.add_task_commands()
        commands.add_going(actions, self.finding, self.workspaces, self.waiting_requested.emit, self._show_menu)
        commands.add_switching(actions, self.workspaces)
        commands.add_rail(actions, mirror, self._machines)
        commands.add_restart(actions, self.banners.restart_offer)
        commands.add_overview(actions, self._machines, self)
        commands.add_away(actions, mirror, self._machines, self.preferences, self)
        commands.add_dialogs(actions, mirror, self, self._show_settings)
        commands.add_leaving(actions, self.leaving)
        commands.add_themes(actions, self.preferences)

    def _join_signals(self) -> None:
        self.members.terminal_requested.connect(self.work_area.open_terminal)
        self.members.terminal_requested.connect(self.review.uncover)
        self.sessions.terminal_requested.connect(self.review.uncover)
        for show in (self.work_area.open_app, self.review.uncover, self.board.uncover):
            self.members.apps.terminal_requested.connect(show)
        self.commands["toggle_terminal"].triggered.connect(self.review.uncover)
        self.commands["digest"].triggered.connect(self.banners.absence.hide)
        self.review.merge_requested.connect(self.merges.merge)
        self.members.added.connect(self.navigation.enter_chat_with)
        self.teams.chat_wanted.connect(self.navigation.enter_conversation)
        self.teams.task_wanted.connect(self.board.new_task_for)
        self.merges.handed_over.connect(self.navigation.enter_chat_with)
        self.chats.created.connect(self.navigation.enter_conversation)
        self.sessions.terminal_requested.connect(self.work_area.open_session)
        self.chat.forward_requested.connect(self.finding.forward)
        self.finding.conversation_chosen.connect(self.navigation.enter_conversation)
        self.finding.message_chosen.connect(self.navigation.show_message)
        self.finding.forwarded.connect(self.navigation.forward)
        self.finding.session_chosen.connect(self.work_area.open_session)
        self.finding.workspace_chosen.connect(self.workspaces.open)
        self.mirror.opening.connect(self._cover_while_opening)
        self.mirror.link.changed.connect(self._cover_while_opening)

    def _join_board(self) -> None:
        board = self.board
        for signal in (self.members.terminal_requested, self.sessions.terminal_requested, self.finding.session_chosen):
            signal.connect(board.uncover)
        for name in ("toggle_terminal", "review", "review_turn", "answer"):
            self.commands[name].triggered.connect(board.uncover)
        self.sidebar.conversations.chosen.connect(board.uncover)
        self.finding.closed_message_chosen.connect(board.show_closed_message)
        board.toggled.connect(self.sidebar.mark_board)
        board.workspace_requested.connect(self._switch_to)
        board.review_requested.connect(board.uncover)
        board.review_requested.connect(self.review.open)
        board.conversation_requested.connect(self.navigation.enter_at)

    def _build_layout(self) -> None:
        self._workspace = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._workspace.addWidget(self.sidebar)
        self._workspace.addWidget(self.strip)
        self._workspace.addWidget(self.board)
        self._workspace.setStretchFactor(2, 1)
        self._workspace.splitterMoved.connect(self._on_sidebar_resized)
        self._opening = label(role="muted")
        self._opening.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._content = QStackedWidget()
        for content in (self.welcome, self._opening, self._workspace):
            self._content.addWidget(content)
        self.setLayout(column(self.banners, self._content, spacing=0, grows=self._content))
        self._cover_while_opening()

    def _cover_while_opening(self) -> None:
        """Put a notice in the place of the workspace that is being left, unless the next is a moment away."""
        wanted, state = self.mirror.wanted_place, self.mirror.link.state
        if wanted and wanted != self.mirror.place and not (self.isEnabled() and state is LinkState.UP):
            self.show_opening(wanted)

    def _show_content(self) -> None:
        if self.mirror.wanted_place is None or self._content.currentWidget() is not self._opening:
            self._put_on_show(self._workspace if self.mirror.workspace else self.welcome)

    def _put_on_show(self, content: QWidget) -> None:
        if content is not self._content.currentWidget():
            self._content.setCurrentWidget(content)
            self._take_focus()

    def _take_focus(self) -> None:
        """Give the focus to what is on show.

        Left to itself, Qt would hand the focus to the rail, where the next typed space switches workspace.
        """
        if (shown := self._content.currentWidget()) and shown is not self._workspace:
            shown.setFocus()
        elif self.board.is_open:
            self.board.open()
        else:
            self.chat.focus_composer()

    def _switch_to(self, workspace_id: WorkspaceId) -> None:
        for workspace in self.mirror.recent:
            if workspace.id == workspace_id and (workspace != self.mirror.workspace or self.mirror.wanted_place):
                self._machines.open(Place(self.mirror.host, workspace.path))

    def _on_sidebar_resized(self) -> None:
        if not self.sidebar.isHidden():
            self.preferences.set("sidebar_width", self.sidebar.width())

    def _toggle_sidebar(self) -> None:
        if any(each.isAncestorOf(self.focusWidget() or self) for each in (self.sidebar, self.strip)):
            self._take_focus()
        self.preferences.set("sidebar_hidden", not self.sidebar.isHidden())
        self._arrange_sidebar()

    def _arrange_sidebar(self) -> None:
        is_hidden = self.preferences.get("sidebar_hidden", False)
        self.sidebar.setHidden(is_hidden)
        self.strip.setVisible(is_hidden)
        self._workspace.setSizes([self.preferences.get("sidebar_width", SIDEBAR_WIDTH), self.strip.width(), 1])

    def _show_menu(self) -> None:
        in_workspace = self.strip.waiting_button if self.sidebar.isHidden() else self.sidebar.menu_button
        show_workspace_menu(self.commands, in_workspace if self.mirror.workspace else self.welcome.menu_button)

    async def _show_settings(self) -> None:
        from golutra_py.gui.settings.dialog import SettingsDialog

        current = await self.mirror.call(GetSettings())
        dialog = SettingsDialog(self.mirror, self, self.preferences, self.commands, self.settings, current)
        dialog.saved.connect(self.work_area.apply_preferences)
        dialog.fonts_changed.connect(self.fonts_changed)
        dialog.open()
