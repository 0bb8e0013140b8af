"""The files in which a session outlives itself: private to the user, and bounded."""

import contextlib
import shutil
import time
from collections.abc import Container
from pathlib import Path

from golutra_py.protocol.files import create_private
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.locations import log_dir

MAX_LOG_BYTES = 2 * 1024 * 1024
ENDED_SESSIONS_LOGGED = 100
KEPT_S = 14 * 24 * 3600


def new_folder(session_id: str, member_id: MemberId | None, *, in_use: Container[str]) -> Path:
    """Make a session's folder. That of a member's session is marked, so that a later engine knows whose it is."""
    prune(in_use=in_use)
    folder = _root() / session_id
    for private in (folder.parent, folder):
        private.mkdir(0o700, exist_ok=True)
    if member_id is not None:
        create_private(folder / _mark(member_id))
    return folder


def prune(*, in_use: Container[str]) -> None:
    """Delete the logs of ended sessions that are too old or too many."""
    with contextlib.suppress(OSError):
        ended = sorted((_last_written(path), path) for path in _root().iterdir() if path.name not in in_use)
        for place, (written_at, path) in enumerate(reversed(ended)):
            if place >= ENDED_SESSIONS_LOGGED or time.time() - written_at > KEPT_S:
                shutil.rmtree(path, ignore_errors=True)


def delete_of_member(member_id: MemberId, *, in_use: Container[str]) -> None:
    for mark in list(_root().glob(f"*/{_mark(member_id)}")):
        if mark.parent.name not in in_use:
            shutil.rmtree(mark.parent, ignore_errors=True)


def _root() -> Path:
    return log_dir() / "sessions"


def _mark(member_id: MemberId) -> str:
    return f".member-{member_id}"


def _last_written(folder: Path) -> float:
    return max(path.lstat().st_mtime for path in (folder, *folder.glob("*.log")))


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
