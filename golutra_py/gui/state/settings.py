"""Keeps the engine's settings and the window in step."""

import asyncio

from PySide6.QtCore import QLocale, QObject, Signal

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.catalogues import Language
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.models import Settings
from golutra_py.protocol.requests import GetSettings, SaveSettings


def preferred_language(preferences: Preferences) -> Language:
    system = "zh_CN" if QLocale.system().uiLanguages()[0].startswith("zh") else "en"
    return "zh_CN" if preferences.get("language", system) == "zh_CN" else "en"


class EngineSettings(QObject):
    """Saves the engine's settings, and follows the language that they name. Signals: language_changed.

    The window remembers the language for its first paint. On the first run it gives the engine the system's.
    The engine on this computer decides it: the settings of a far one, which are given those as `local`, follow.
    """

    language_changed = Signal()

    def __init__(
        self, mirror: Mirror, preferences: Preferences, language: Language, local: "EngineSettings | None" = None
    ) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        self._language = language
        self._local = local
        self._turn = asyncio.Lock()
        mirror.link.changed.connect(self._align)
        theme().changed.connect(self._align)
        self._align()

    async def save(self, **changes: object) -> None:
        """Starts from the file as it is now, which the user may have edited, and writes only a difference."""
        async with self._turn:
            old = await self._mirror.call(GetSettings())
            if self._local or (not self._preferences.get("language", "") and self._language != "en"):
                changes.setdefault("language", self._language)
            new = Settings.model_validate(old.model_dump() | changes | {"light_terminals": not theme().is_dark})
            if new != old:
                await self._mirror.call(SaveSettings(settings=new))
        if self._local is None:
            self._preferences.set("language", new.language)
            if new.language != self._language:
                self.language_changed.emit()
        elif new.language != self._language:
            await self._local.save(language=new.language)

    def _align(self) -> None:
        if self._mirror.link.state is LinkState.UP:
            self._mirror.spawn(self.save())
