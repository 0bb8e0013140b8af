"""The engine's settings file."""

import contextlib
import getpass
from pathlib import Path

import tomli_w

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.models import Settings
from golutra_py.protocol.user_files import parse_toml, read_text


class SettingsFile:
    """Reads the file at each use, so that an edit by hand counts at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._last_good = Settings()

    def read(self) -> Settings:
        self._last_good = parse_toml(read_text(self.path) if self.path.exists() else "", Settings, str(self.path))
        return self._last_good

    def last_good(self) -> Settings:
        """Return the last settings that could be read: a half-made edit must not stop work under way."""
        with contextlib.suppress(RefusedError):
            self.read()
        return self._last_good

    def write(self, settings: Settings) -> None:
        write_private(self.path, tomli_w.dumps(settings.model_dump(exclude_defaults=True)))

    def user_name(self) -> str:
        try:
            return self.last_good().display_name or getpass.getuser()
        except (KeyError, OSError):  # a container's user may have no name
            return "user"
