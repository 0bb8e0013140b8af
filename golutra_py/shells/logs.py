"""The files in which a session outlives itself: private to the user, and bounded."""

import contextlib
import shutil
from collections.abc import Container
from pathlib import Path

from golutra_py.protocol.files import create_private
from golutra_py.protocol.locations import log_dir

MAX_LOG_BYTES = 2 * 1024 * 1024
ENDED_SESSIONS_LOGGED = 100


def new_folder(session_id: str, *, in_use: Container[str]) -> Path:
    root = log_dir() / "sessions"
    root.mkdir(0o700, exist_ok=True)
    ended = sorted((path for path in root.iterdir() if path.name not in in_use), key=lambda path: path.lstat().st_mtime)
    for path in ended[:-ENDED_SESSIONS_LOGGED]:
        shutil.rmtree(path, ignore_errors=True)
    (root / session_id).mkdir(0o700)
    return root / session_id


class Log:
    """A full file becomes `<name>.1`, in place of the one before. No descriptor is held between writes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._size = 0
        self.write(b"")

    def write(self, data: bytes) -> None:
        data = data[-MAX_LOG_BYTES:]
        with contextlib.suppress(OSError):  # a full disk must not stop the session
            if self._size + len(data) > MAX_LOG_BYTES:
                self._size = 0
                self.path.replace(f"{self.path}.1")
            if not self.path.exists():
                create_private(self.path)
            with self.path.open("ab", buffering=0) as file:
                self._size += file.write(data)

    def write_lines(self, lines: list[str]) -> None:
        if lines:
            self.write("\n".join([*lines, ""]).encode(errors="replace"))
