"""Has Claude Code leave its status line's input in a file, and still show the user's own status line."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path

from golutra_py.agents.adapters.kit.arguments import Arguments
from golutra_py.agents.adapters.kit.settings import merged, table_at
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import parse_json

# With these, Claude Code leaves out some files of settings, whose commands must then not run through ours.
_NARROWING_FLAGS = ("--setting-sources", "--bare", "--safe-mode", "--restricted")


class StatusLine:
    """The file in which Claude Code leaves its status line's input."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._last: Json = {}

    def settings(self, arguments: Arguments, given: Json, config_folder: Path, cwd: Path) -> Json:
        """Return the setting that wraps theirs; none on Windows, where the shell that would run it is not known."""
        if sys.platform == "win32" or arguments.has(*_NARROWING_FLAGS):
            return {}
        root = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)
        files = [config_folder / "settings.json", cwd / ".claude/settings.json"]
        files += [folder / ".claude/settings.local.json" for folder in (cwd, root)]
        theirs: Json = {}
        for settings in (*map(_read, files), given):
            theirs = merged(theirs, table_at(settings, "statusLine"))
        command = f'golutra_input=$(cat); printf %s "$golutra_input" > {shlex.quote(str(self.file))}'
        if theirs.get("command"):
            command += f"; printf '%s\\n' \"$golutra_input\" | (\n{theirs['command']}\n)"
        return {"statusLine": theirs | {"type": "command", "command": command}}

    def read_new(self) -> Json | None:
        """Return the input if it has changed. One that is half written counts the next time."""
        status = _read(self.file)
        if not status or status == self._last:
            return None
        self._last = status
        return status


def _read(file: Path) -> Json:
    with suppress(OSError):
        if isinstance(content := parse_json(file.read_bytes()), dict):
            return content
    return {}
