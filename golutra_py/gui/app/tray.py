"""The tray icon and the system's notifications."""

import html
import shutil

from PySide6.QtCore import QObject, QPointF, QProcess, Qt, Signal
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.appearance.theme import load_colors
from golutra_py.gui.state.attention import Target
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.widgets.actions import Actions


class Tray(QObject):
    """Shows who waits, and notifies. Without a tray, as on plain GNOME, notifications go through `notify-send`.

    Signals: window_requested, notification_clicked(Target).
    """

    window_requested = Signal()
    notification_clicked = Signal(object)

    def __init__(self, machines: Machines, actions: Actions, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self._machines = machines
        self._actions = actions
        self._preferences = preferences
        self._parent = parent
        self._target: Target | None = None  # of the latest notification
        self.icon: QSystemTrayIcon | None = None
        machines.news.connect(self._notify)
        machines.waiting_changed.connect(self._refresh)

    def start(self) -> None:
        if not QSystemTrayIcon.isSystemTrayAvailable():
            return
        menu = QMenu(self._parent)
        menu.addAction(self.tr("Show the window"), lambda: self.window_requested.emit())
        menu.addAction(self._actions["needs_you"])
        menu.addSeparator()
        menu.addActions([self._actions["quit"], self._actions["quit_and_stop"]])
        self.icon = QSystemTrayIcon(self)
        self.icon.setContextMenu(menu)
        self.icon.activated.connect(self._on_activated)
        self.icon.messageClicked.connect(self._on_message_clicked)
        self._refresh()
        self.icon.show()

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self.window_requested.emit()

    def _on_message_clicked(self) -> None:
        if self._target:
            self.notification_clicked.emit(self._target)

    def _refresh(self) -> None:
        if self.icon is None:
            return
        entries = [entry for attention in self._machines.attentions().values() for entry in attention.entries.values()]
        waiting = list(dict.fromkeys(entry.member.name for entry in entries if entry.member))
        if count := sum(entry.member is None for entry in entries):
            waiting.append(self.tr("tasks ({count})").format(count=count))
        names = ", ".join(waiting)
        pixmap = icon("app", size=64).pixmap(64, 64)
        if names:
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(load_colors("dark").warning)
                painter.drawEllipse(QPointF(48, 16), 16, 16)
        self.icon.setIcon(QIcon(pixmap))
        self.icon.setToolTip(self.tr("Waiting for you: {names}").format(names=names) if names else "golutra-py")

    def _notify(self, title: str, body: str, target: Target) -> None:
        if QApplication.activeWindow() or not self._preferences.get("notifications", True):
            return
        QApplication.alert(self._parent)
        self._target = target
        if self.icon:
            # Linux desktops read the body as markup, and other systems do not.
            self.icon.showMessage(title, body.replace("<", "‹").replace(">", "›"), self._parent.windowIcon())
        elif program := shutil.which("notify-send"):
            plain = html.escape(body, quote=False).replace("\\", "\\\\")
            QProcess.startDetached(program, ["--app-name=golutra-py", "--", title, plain])
