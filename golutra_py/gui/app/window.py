"""The main window: it joins the parts and keeps their layout."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QStackedWidget, QWidget

from golutra_py.gui.app import commands
from golutra_py.gui.app.banners import Banners
from golutra_py.gui.app.leaving import Leaving
from golutra_py.gui.app.menus import fill_menu_bar, show_workspace_menu
from golutra_py.gui.app.navigation import Navigation
from golutra_py.gui.app.tray import Tray
from golutra_py.gui.app.work_area import WorkArea
from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.board.area import BoardArea
from golutra_py.gui.chat.menu import ConversationCommands
from golutra_py.gui.chat.pane import ChatPane
from golutra_py.gui.finding.offers import Finding
from golutra_py.gui.language.catalogues import use_language
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.merging.actions import add_merge_actions
from golutra_py.gui.merging.commands import MergeCommands
from golutra_py.gui.review.area import ReviewArea
from golutra_py.gui.sidebar.conversations import ConversationList
from golutra_py.gui.sidebar.panel import Sidebar
from golutra_py.gui.sidebar.sessions import SessionCommands
from golutra_py.gui.state.attention import Attention
from golutra_py.gui.state.drafts import Drafts
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.state.settings import EngineSettings, preferred_language
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import column, label
from golutra_py.gui.workspaces.menu import WorkspaceCommands
from golutra_py.gui.workspaces.welcome import Welcome
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.requests import GetSettings

SIDEBAR_WIDTH = 220
LAST_SAVE_S = 2


class Window(QMainWindow):
    """Builds the parts and joins their signals. No part knows this class: one that needs a parent gets a `QWidget`.

    It connects to the engine once it has been painted. After `closed`, await `shut_down`.
    """

    closed = Signal()
    _first_painted = Signal()

    def __init__(self, folder: str | None) -> None:
        super().__init__()
        self._folder = str(Path(folder).expanduser().absolute()) if folder else None
        self._painted = False
        self._quitting = False
        self.wants_reopening = False
        self.preferences = preferences = Preferences()
        language, mode = preferred_language(preferences), preferences.get("theme", "system")
        use_language(language)
        theme().set_fonts(preferences.get("ui_font", ""), preferences.get("mono_font", ""), chinese=language == "zh_CN")
        theme().set_mode("dark" if mode == "dark" else "light" if mode == "light" else "system")

        self.mirror = mirror = Mirror()
        self.drafts = Drafts(mirror, preferences)
        self.settings = EngineSettings(mirror, preferences, language)
        self.attention = Attention(mirror)
        self.commands = Actions(self, preferences)
        self.members = MemberCommands(mirror, self)
        self.chats = ConversationCommands(mirror, self.members, self)
        self.merges = MergeCommands(mirror, self)
        self.sessions = SessionCommands(mirror, self)
        self.workspaces = WorkspaceCommands(mirror, self)
        self.finding = Finding(mirror, self.commands, self.attention, self)
        self.leaving = Leaving(mirror, self.drafts, preferences, self)
        self.tray = Tray(self.attention, self.commands, preferences, self)
        self.banners = Banners(mirror)
        self.welcome = Welcome(mirror, self.commands, self.workspaces)
        conversations = ConversationList(mirror, self.commands, self.members, self.chats, self.sessions)
        self.sidebar = Sidebar(mirror, self.commands, self.attention, conversations)
        self.chat = ChatPane(mirror, self.drafts, self.commands, self.members, self.chats, self.merges)
        self.work_area = WorkArea(mirror, preferences, self.chat)
        self.review = ReviewArea(mirror, preferences, self.chat, self.work_area)
        self.board = BoardArea(mirror, self.commands, self.chat, self.review)
        mirror.team_changed.connect(self._show_page)  # before the navigation, which moves the focus to that page
        self.navigation = Navigation(mirror, preferences, self.chat, conversations, self.workspaces)
        self._add_commands()
        if sys.platform == "darwin":
            fill_menu_bar(self.menuBar(), self.commands)
            cast(QApplication, QApplication.instance()).applicationStateChanged.connect(self._on_dock_clicked)
        self._build_layout()
        self._join_signals()
        self._join_board()

    def summon(self, folder: str) -> None:
        """Come forward for a second launch, and open its folder."""
        self.bring_forward()
        if folder:
            self._folder = folder
            self.mirror.open(folder)

    def bring_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def quit(self) -> None:
        if not self._quitting:
            self._quitting = True
            self._save_layout()
            if self.tray.icon:
                self.tray.icon.hide()
            self.hide()
            self.closed.emit()

    def reopen(self) -> None:
        """Have a new window take this one's place, for a new language or font."""
        self.wants_reopening = True
        QTimer.singleShot(0, self, self.quit)

    async def shut_down(self) -> None:
        self.work_area.close_terminals()
        with suppress(RefusedError, TimeoutError):
            await asyncio.wait_for(self.review.save_comment(), LAST_SAVE_S)
            await asyncio.wait_for(self.drafts.flush(), LAST_SAVE_S)
        self.drafts.keep_unsaved()
        self.preferences.flush()
        await self.mirror.close()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            self._first_painted.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        logging_out = cast(QApplication, QApplication.instance()).isSavingSession()
        if event.spontaneous() and self.leaving.must_tell and not logging_out:
            event.ignore()
            self.leaving.close()
        elif self.tray.icon:
            self._save_layout()
        else:
            self.quit()

    def _save_layout(self) -> None:
        self.preferences.set("geometry", bytes(self.saveGeometry().data()).hex())
        self.work_area.save()

    def _add_commands(self) -> None:
        actions, mirror = self.commands, self.mirror
        commands.add_search(actions, self.finding)
        commands.add_creating(actions, self.members, self.chats, self.sessions, self.chat)
        commands.add_turn_control(actions, mirror, self.chat, self.members, self.workspaces)
        commands.add_terminal(actions, self.work_area)
        commands.add_conversation(actions, self.chat, self.sidebar.conversations, self.chats, self.finding)
        commands.add_usage(actions, mirror, self.chat, self)
        self.review.add_commands(actions)
        self.board.add_commands()
        commands.add_skills_and_schedules(actions, mirror, self)
        commands.add_team_file(actions, self.workspaces, self.merges)
        commands.enable_only_in_a_workspace(list(actions), mirror)
        add_merge_actions(actions, self.merges, lambda: self.chat.member)
        self.review.add_panel_commands(actions)
        self.board.add_task_commands()
        commands.add_going(actions, self.finding, self.workspaces, self._show_waiting, self._show_menu)
        commands.add_dialogs(actions, mirror, self, self._show_settings)
        commands.add_leaving(actions, self.leaving)
        commands.add_themes(actions, self.preferences)
        actions.rebind()

    def _join_signals(self) -> None:
        self.members.terminal_requested.connect(self.work_area.open_terminal)
        self.members.terminal_requested.connect(self.review.uncover)
        self.sessions.terminal_requested.connect(self.review.uncover)
        self.commands["toggle_terminal"].triggered.connect(self.review.uncover)
        self.review.merge_requested.connect(self.merges.merge)
        self.members.added.connect(self.navigation.enter_chat_with)
        self.merges.handed_over.connect(self.navigation.enter_chat_with)
        self.chats.created.connect(self.navigation.enter_conversation)
        self.sessions.terminal_requested.connect(self.work_area.open_session)
        self.chat.forward_requested.connect(self.finding.forward)
        self.finding.conversation_chosen.connect(self.navigation.enter_conversation)
        self.finding.message_chosen.connect(self.navigation.show_message)
        self.finding.member_chosen.connect(self.navigation.attend_to)
        self.finding.forwarded.connect(self.navigation.forward)
        self.finding.session_chosen.connect(self.work_area.open_session)
        self.finding.workspace_chosen.connect(self.workspaces.open)
        self.leaving.close_requested.connect(self.close)
        self.leaving.quit_requested.connect(self.quit)
        self.tray.window_requested.connect(self.bring_forward)
        self.tray.notification_clicked.connect(self.bring_forward)
        self.tray.notification_clicked.connect(self.navigation.go_to)
        self.settings.language_changed.connect(self.reopen)
        self._first_painted.connect(self._connect, Qt.ConnectionType.QueuedConnection)

    def _join_board(self) -> None:
        board = self.board
        for signal in (self.members.terminal_requested, self.sessions.terminal_requested, self.finding.session_chosen):
            signal.connect(board.uncover)
        for name in ("toggle_terminal", "review", "review_turn", "answer"):
            self.commands[name].triggered.connect(board.uncover)
        self.sidebar.conversations.chosen.connect(board.uncover)
        self.finding.task_chosen.connect(board.go_to)
        self.tray.task_clicked.connect(self.bring_forward)
        self.tray.task_clicked.connect(board.go_to)
        board.toggled.connect(self.sidebar.mark_board)
        board.workspace_requested.connect(self.navigation.switch_to)
        board.review_requested.connect(board.uncover)
        board.review_requested.connect(self.review.open)
        board.conversation_requested.connect(self.navigation.enter_at)

    def _build_layout(self) -> None:
        self._workspace = QSplitter(handleWidth=1, childrenCollapsible=False)
        self._workspace.addWidget(self.sidebar)
        self._workspace.addWidget(self.board)
        self._workspace.setStretchFactor(1, 1)
        self._workspace.setSizes([self.preferences.get("sidebar_width", SIDEBAR_WIDTH), 1])
        self._workspace.splitterMoved.connect(self._on_sidebar_resized)
        opening = label(self.tr("Opening {name}…").format(name=Path(self._folder or "").name), "muted")
        opening.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        for page in (opening, self.welcome, self._workspace):
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(opening if self._folder else self.welcome)
        layout = column(self.banners, self._pages, spacing=0)
        layout.setStretchFactor(self._pages, 1)
        content = QWidget()
        content.setLayout(layout)
        self.setCentralWidget(content)
        self.setWindowTitle("golutra-py")
        self.setWindowIcon(icon("app", size=64))
        self.setMinimumSize(760, 520)
        self.resize(self.screen().availableSize().boundedTo(QSize(1360, 860)))
        self.restoreGeometry(QByteArray.fromHex(self.preferences.get("geometry", "").encode()))

    def _connect(self) -> None:
        self.mirror.open(self._folder)
        self.tray.start()

    def _on_dock_clicked(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive and self.isHidden() and not self._quitting:
            self.bring_forward()

    def _on_sidebar_resized(self) -> None:
        self.preferences.set("sidebar_width", self.sidebar.width())

    def _show_page(self) -> None:
        workspace = self.mirror.workspace
        self._pages.setCurrentWidget(self._workspace if workspace else self.welcome)
        if workspace:
            self.setWindowTitle(f"{workspace.name} – golutra-py")

    def _show_waiting(self) -> None:
        self.bring_forward()
        self.finding.list_waiting()

    def _show_menu(self) -> None:
        show_workspace_menu(self.commands, (self.sidebar if self.mirror.workspace else self.welcome).menu_button)

    async def _show_settings(self) -> None:
        from golutra_py.gui.settings.dialog import SettingsDialog

        current = await self.mirror.call(GetSettings())
        dialog = SettingsDialog(self.mirror, self, self.preferences, self.commands, self.settings, current)
        dialog.saved.connect(self.work_area.apply_preferences)
        dialog.fonts_changed.connect(self.reopen)
        dialog.open()
