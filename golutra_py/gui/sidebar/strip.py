"""What is left of the sidebar while it is hidden."""

from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, column


class SidebarStrip(QWidget):
    """Offers the way back to the sidebar, and still shows when someone waits for the user."""

    def __init__(self, machines: Machines, actions: Actions) -> None:
        super().__init__()
        self._machines = machines
        self._actions = actions
        set_role(self, "sidebar")
        self.show_button = self._button("sidebar", self.tr("Show the sidebar"), "toggle_sidebar")
        self.waiting_button = self._button("bell", self.tr("Needs you"), "needs_you")
        going = self._button("search", self.tr("Go to…"), "switcher")
        self.setLayout(column(going, self.waiting_button, STRETCH, self.show_button, spacing=4, margins=(6, 10, 6, 11)))
        self.setFixedWidth(40)
        machines.waiting_changed.connect(self._show_waiting)
        self._show_waiting()

    def _button(self, icon: str, label: str, command: str) -> IconButton:
        result = IconButton(icon, label)
        result.clicked.connect(lambda: self._actions[command].trigger())
        return result

    def _show_waiting(self) -> None:
        count = self._machines.waiting_count
        self.waiting_button.urgent = bool(count)
        self.waiting_button.setAccessibleDescription(str(count))
        self.waiting_button.update()
