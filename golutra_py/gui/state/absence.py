"""Notices when the user is back after a while, and whether anything has happened meanwhile."""

import time
from contextlib import suppress

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.attention import GetDigest
from golutra_py.protocol.errors import RefusedError

ABSENCE_S = 30 * 60
LEFT_AT, _LAST_ABSENCE = "left_at", "last_absence_at"


def since_last_absence(preferences: Preferences) -> float | None:
    """Return how many seconds ago the user's last absence began."""
    began = preferences.get(_LAST_ABSENCE, 0.0)
    return time.time() - began if 0 < began < time.time() else None


class Absence(QObject):
    """The user is away while the window is closed or none of its parts is in front.

    Signals: missed_something, at most once for each absence.
    """

    missed_something = Signal()

    def __init__(self, machines: Machines, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self._machines = machines
        self._preferences = preferences
        self._asked: set[Mirror] | None = None  # None while there is nothing to find out
        self._is_watching = False
        machines.changed.connect(self._ask_machines)  # one may connect long after the user is back
        if isinstance(app := QGuiApplication.instance(), QGuiApplication):
            app.focusWindowChanged.connect(self._follow_focus)

    def start(self) -> None:
        self._is_watching = True
        self._follow_focus()

    def stop(self) -> None:
        self._is_watching = False
        self._leave()

    def _follow_focus(self) -> None:
        if self._is_watching and QGuiApplication.focusWindow():
            self._come_back()
        elif self._is_watching:
            self._leave()

    def _leave(self) -> None:
        if not self._preferences.get(LEFT_AT, 0.0):
            self._preferences.set(LEFT_AT, time.time())

    def _come_back(self) -> None:
        left_at = self._preferences.get(LEFT_AT, 0.0)
        self._preferences.set(LEFT_AT, None)
        if left_at and time.time() - left_at >= ABSENCE_S:
            self._preferences.set(_LAST_ABSENCE, left_at)
            self._asked = set()
            self._ask_machines()

    def _ask_machines(self) -> None:
        if self._asked is not None and (seconds := since_last_absence(self._preferences)):
            for mirror in set(self._machines.connected()) - self._asked:
                self._asked.add(mirror)
                mirror.spawn(self._ask(mirror, seconds))

    async def _ask(self, mirror: Mirror, seconds: float) -> None:
        with suppress(RefusedError):  # the rail tells of a machine in trouble
            digest = await mirror.call(GetDigest(seconds=seconds))
            began_to_wait = any(each.at and time.time() - each.at.timestamp() < seconds for each in digest.waiting)
            if self._asked is not None and (digest.done or digest.failed or digest.costs or began_to_wait):
                self._asked = None
                self.missed_something.emit()
