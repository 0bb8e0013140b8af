"""One window for each user: a second launch hands its workspace to the first."""

import json
import os
import time
from contextlib import suppress

from PySide6.QtCore import QFileSystemWatcher, QLockFile, QObject, Signal

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.places import Place

ANSWER_S = 5
_POLL_MS = 30


class Instance(QObject):
    """Keeps to one window, by a lock and request files in the user's folder. Signals: summoned(Place or None)."""

    summoned = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._folder = data_dir() / "window"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._lock = QLockFile(str(self._folder / "lock"))
        self._lock.setStaleLockTime(0)  # stale only once its process is gone
        self._watcher = QFileSystemWatcher(self)
        self._watcher.directoryChanged.connect(self._read_requests)

    def hand_over(self, place: Place | None) -> bool:
        """Return whether another window took the request. If not, this one opens, even beside one that hangs."""
        if self._lock.tryLock(0):
            return False
        request = self._folder / f"{os.getpid()}.request"
        request.with_suffix(".new").write_text(json.dumps(str(place or "")))
        request.with_suffix(".new").replace(request)
        deadline = time.monotonic() + ANSWER_S
        while request.exists():
            if time.monotonic() > deadline or self._lock.tryLock(0):  # the other one was just closing
                request.unlink(missing_ok=True)
                return False
            time.sleep(_POLL_MS / 1000)
        return True

    def listen(self) -> None:
        self._watcher.addPath(str(self._folder))
        self._read_requests()

    def ignore(self) -> None:
        """Stop taking requests while the window closes. Their sender gets the lock next."""
        self._watcher.removePath(str(self._folder))

    def release(self) -> None:
        self._lock.unlock()

    def _read_requests(self) -> None:
        for request in self._folder.glob("*.request"):
            with suppress(OSError, ValueError, RefusedError):
                text = request.read_text()
                request.unlink()
                wanted = str(json.loads(text))
                self.summoned.emit(Place.parse(wanted) if wanted else None)
