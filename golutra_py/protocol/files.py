"""Writes files that only their user can read."""

import contextlib
import os
import sys
import time
from pathlib import Path

_TRIES = 100 if sys.platform == "win32" else 1
_PAUSE_S = 0.01


def create_private(path: Path) -> Path:
    """Make sure that the file exists, for code that opens it by itself. A new one is readable by its user alone."""
    path.touch(0o600)
    return path


def open_plain(path: str, flags: int) -> int:
    """Open a file where a confined process can write, which may have put a link or a pipe in its place."""
    if sys.platform != "win32":
        flags |= os.O_NOFOLLOW | os.O_NONBLOCK
    return os.open(path, flags, 0o600)


def write_private(path: Path, content: str | bytes) -> Path:
    """Replace the file in one step, so that a reader finds all of the old content or all of the new."""
    fresh = path.with_name(f"{path.name}.{os.getpid()}.new")
    try:
        fresh.unlink(missing_ok=True)  # a confined process may have left a link there
        with open(fresh, "xb", opener=open_plain) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        replace(fresh, path)
    finally:
        fresh.unlink(missing_ok=True)
    return path


def flush_drive(folder: Path) -> None:
    """Have the drive store all that was flushed to it. Only on macOS does `fsync` leave that out."""
    if sys.platform == "darwin":
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        with contextlib.suppress(OSError):  # a network's disk does not know it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        os.close(descriptor)


def replace(fresh: Path, target: Path) -> None:
    """Rename over the target. Windows refuses while either is open, say in a virus scanner, so there it retries."""
    for tries_left in reversed(range(_TRIES)):
        try:
            fresh.replace(target)
            return
        except PermissionError:
            if not tries_left:
                raise
            time.sleep(_PAUSE_S)
