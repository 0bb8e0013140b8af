"""What only the window remembers. Settings that the engine needs are `protocol.models.Settings`."""

import json
from typing import TypeVar

from PySide6.QtCore import QSettings

from golutra_py.protocol.locations import config_dir

Value = TypeVar("Value")

SCALES = (100, 110, 125, 150, 175, 200)  # per cent, on top of the system's own


class Preferences:
    """Keeps JSON values in `window.ini`. One that is missing or of the wrong type reads as the default."""

    def __init__(self) -> None:
        self._file = QSettings(str(config_dir() / "window.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: Value) -> Value:
        try:
            value = json.loads(str(self._file.value(key, "")))
        except ValueError:
            return default
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        """Remember the value, or forget it if it is None."""
        if value is None:
            self._file.remove(key)
        else:
            self._file.setValue(key, json.dumps(value))

    def flush(self) -> None:
        self._file.sync()
