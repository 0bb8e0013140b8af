"""Offers to let idle members sleep when the engine's machine runs low on memory."""

from PySide6.QtCore import QObject

from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.settings import EngineSettings
from golutra_py.protocol.events import Event, MemoryLow

OFFERED_MINUTES = 15


class SleepOffer(QObject):
    """The engine repeats its warning, and the window makes the offer once."""

    def __init__(self, mirror: Mirror, settings: EngineSettings) -> None:
        super().__init__(mirror)
        self._mirror = mirror
        self._settings = settings
        self._offered = False
        mirror.heard.connect(self._on_heard)

    def _on_heard(self, event: Event) -> None:
        if isinstance(event, MemoryLow) and not self._offered:
            self._offered = True
            text = self.tr(
                "Memory is running low. Members can sleep after {minutes} idle minutes, and wake at the next message."
            )
            self._mirror.advised.emit(text.format(minutes=OFFERED_MINUTES), self.tr("Let them sleep"), self._accept)

    def _accept(self) -> None:
        self._mirror.spawn(self._settings.save(sleep_after_minutes=OFFERED_MINUTES))
