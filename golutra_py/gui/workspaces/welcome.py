"""The first page while no workspace is open."""

from PySide6.QtWidgets import QLabel, QWidget

from golutra_py.gui.appearance.icons import IconButton, icon
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, button, centered, column, label, row
from golutra_py.gui.workspaces.menu import WorkspaceMenu
from golutra_py.gui.workspaces.recent import RecentList

_MOST_RECENT = 5


class Welcome(QWidget):
    def __init__(self, machines: Machines, actions: Actions, workspaces: WorkspaceMenu) -> None:
        super().__init__()
        self._machines = machines
        logo = QLabel()
        logo.setPixmap(icon("app", size=44).pixmap(44))
        self.open_button = button(self.tr("Open a folder…"), lambda: actions["open_folder"].trigger(), "primary")
        self.remote_button = button(self.tr("Open on another machine…"), lambda: actions["open_remote"].trigger())
        self._heading = label(self.tr("Recent"), "caption")
        self._heading.hide()
        self._recent = RecentList(machines, workspaces.open, _MOST_RECENT)
        content = column(
            logo,
            4,
            label(self.tr("Chat with your coding agents"), "display"),
            label(
                self.tr("Pick a project folder. Your agents work there, in real terminals."),
                "lead",
                wrap=True,
            ),
            4,
            row(self.open_button, self.remote_button, STRETCH),
            row(
                button(self.tr("Settings…"), lambda: actions["settings"].trigger(), "link"),
                button(self.tr("Check the set-up…"), lambda: actions["doctor"].trigger(), "link"),
                STRETCH,
            ),
            16,
            self._heading,
            self._recent,
            spacing=10,
        )
        self.menu_button = IconButton("more", self.tr("Menu"), self)
        self.menu_button.move(10, 10)
        self.menu_button.clicked.connect(lambda: actions["workspace_menu"].trigger())
        self.setLayout(centered(content, 460))
        self.setFocusProxy(self.open_button)
        machines.changed.connect(self._on_changed)

    def _on_changed(self) -> None:
        self._heading.setVisible(bool(self._machines.recent()))
