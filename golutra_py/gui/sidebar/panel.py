"""The left edge of the window."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from golutra_py.gui.appearance.icons import IconButton, icon
from golutra_py.gui.appearance.theme import HEADER_HEIGHT, set_role, theme
from golutra_py.gui.sidebar.conversations import ConversationList
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    boxed,
    button,
    column,
    label,
    plain_tooltip,
    row,
    short_path,
)


class Sidebar(QWidget):
    def __init__(self, mirror: Mirror, machines: Machines, actions: Actions, conversations: ConversationList) -> None:
        super().__init__()
        self._mirror = mirror
        self._actions = actions
        self._machines = machines
        self.conversations = conversations
        set_role(self, "sidebar")
        self.setMinimumWidth(180)
        self.setMaximumWidth(360)

        self._title = ElidedLabel("title")
        self._chevron = QLabel()
        self.menu_button = button("", lambda: actions["workspace_menu"].trigger(), "row")
        self.menu_button.setAccessibleName(self.tr("Workspace menu"))
        self.menu_button.setFixedHeight(40 if mirror.host else 32)
        self._host = ElidedLabel("caption")
        self._host.set_text(mirror.host or "")
        names = column(STRETCH, self._title, self._host, STRETCH, spacing=0)
        self.menu_button.setLayout(row(names, STRETCH, self._chevron, margins=(8, 0, 8, 0)))
        self._host.setVisible(mirror.host is not None)
        top = boxed(row(self.menu_button, margins=(8, 0, 8, 0)), height=HEADER_HEIGHT)
        self._search_keys, self.waiting_count = label(role="caption"), label(role="urgent")
        self.search_button = self._row_button(self.tr("Search"), "search", self._search_keys)
        self.waiting_button = self._row_button(self.tr("Needs you"), "needs_you", self.waiting_count)
        self.board_button = button(" " + self.tr("Tasks"), lambda: actions["board"].trigger(), "row")
        self.board_button.setCheckable(True)
        self.add_button = button(" " + self.tr("Add member"), lambda: actions["add_member"].trigger(), "row")
        settings = IconButton("settings", self.tr("Settings"))
        settings.clicked.connect(lambda: actions["settings"].trigger())
        self.hide_button = IconButton("sidebar", self.tr("Hide the sidebar"))
        self.hide_button.clicked.connect(lambda: actions["toggle_sidebar"].trigger())
        bottom = row(self.add_button, settings, self.hide_button, spacing=2, margins=(8, 6, 10, 10))
        shortcuts = column(self.search_button, self.waiting_button, self.board_button, spacing=0, margins=(8, 0, 8, 0))
        self.setLayout(column(top, shortcuts, conversations, bottom, spacing=0))

        mirror.synced.connect(self._on_synced)
        mirror.team_changed.connect(self._offer_board)
        actions.rebound.connect(self._on_rebound)
        machines.waiting_changed.connect(self._refresh_buttons)
        theme().changed.connect(self._refresh_buttons)
        self._refresh_buttons()
        self._offer_board()

    def mark_board(self, is_open: bool) -> None:
        """Move the mark of what is on show between the board and the open conversation."""
        self.board_button.setChecked(is_open)
        self._offer_board()
        if current := self.conversations.currentItem():
            current.setSelected(not is_open)

    def _offer_board(self) -> None:
        """Show the way to the board only once it matters, so that a newcomer with one member sees a chat."""
        mirror = self._mirror
        self.board_button.setVisible(len(mirror.members) > 1 or mirror.has_tasks or self.board_button.isChecked())

    def _row_button(self, text: str, command: str, note: QLabel) -> QPushButton:
        result = button(f" {text}", lambda: self._actions[command].trigger(), "row")
        result.setLayout(row(STRETCH, note, margins=(0, 0, 9, 0)))
        return result

    def _on_synced(self) -> None:
        if workspace := self._mirror.workspace:
            self._title.set_text(workspace.name)
            self._title.setToolTip(plain_tooltip(workspace.path if self._mirror.host else short_path(workspace.path)))

    def _on_rebound(self) -> None:
        self._search_keys.setText(self._actions["search"].shortcut().toString(QKeySequence.SequenceFormat.NativeText))

    def _refresh_buttons(self) -> None:
        count = self._machines.waiting_count
        self._chevron.setPixmap(icon("chevron-down").pixmap(16))
        self.add_button.setIcon(icon("plus"))
        self.search_button.setIcon(icon("search"))
        self.board_button.setIcon(icon("board"))
        self.waiting_count.setText(str(count or ""))
        self.waiting_button.setAccessibleDescription(str(count))
        self.waiting_button.setIcon(icon("bell", theme().colors.warning if count else None))
        self.waiting_button.setProperty("urgent", bool(count))
        self.waiting_button.style().polish(self.waiting_button)
