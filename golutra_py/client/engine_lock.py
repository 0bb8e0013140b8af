"""What the engine's lock tells about an engine that does not answer."""

import contextlib
import os

import psutil
from filelock import FileLock, Timeout

from golutra_py.protocol.locations import lock_file


def is_locked() -> bool:
    """Return whether an engine lives. The system frees the lock when its process ends, however that happens."""
    try:
        with FileLock(lock_file(), timeout=0, mode=0o600):
            return False
    except Timeout:
        return True


def engine_processes() -> list[psutil.Process]:
    """Return the processes that are proven to be this data folder's engine: they run `serve` with its lock open."""
    lock = os.path.normcase(lock_file().resolve())
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError, SystemError):  # the last on macOS, if it exits meanwhile
            arguments = process.cmdline()
            serves = arguments[-1:] == ["serve"] or arguments[-2:] == ["serve", "--on-demand"]
            if serves and any(os.path.normcase(file.path) == lock for file in process.open_files()):
                found.append(process)
    return found
