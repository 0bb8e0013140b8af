"""Every command of the window, by a stable name. Menus and shortcuts are made from this registry."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from golutra_py.gui.state.preferences import Preferences


class Actions(QObject):
    """Holds the actions. The preference `shortcuts/<name>` replaces one's default keys. Signals: rebound."""

    rebound = Signal()

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window = window
        self._preferences = preferences
        self._actions: dict[str, QAction] = {}
        self.defaults: dict[str, str] = {}

    def add(self, name: str, text: str, run: Callable[[], object], keys: str = "") -> QAction:
        """Add an action. Ctrl in `keys` is the Command key on macOS."""
        action = self._actions[name] = QAction(text, self._window)
        self.defaults[name] = keys
        action.setObjectName(name)
        action.triggered.connect(lambda: run())
        self._window.addAction(action)
        return action

    def rebind(self) -> None:
        for name, action in self._actions.items():
            action.setShortcut(QKeySequence(self._preferences.get(f"shortcuts/{name}", self.defaults[name])))
        self.rebound.emit()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def __iter__(self) -> Iterator[QAction]:
        return iter(self._actions.values())
