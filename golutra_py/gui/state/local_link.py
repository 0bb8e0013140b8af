"""The link to the engine on this computer, whose file and process the window can see."""

import asyncio
from contextlib import suppress

from PySide6.QtCore import QFileSystemWatcher

from golutra_py.gui.state.link import Link, LinkState
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.handshake import EngineAddress, OtherProtocolError
from golutra_py.protocol.locations import data_dir, engine_file


class LocalLink(Link):
    """A crashed engine is restarted. One that was stopped on purpose is not."""

    def _state_after(self, error: RefusedError, *, was_starting: bool) -> LinkState:
        if was_starting or isinstance(error, OtherProtocolError):
            return LinkState.FAILED
        return LinkState.STOPPED if _last_engine() is None else LinkState.LOST

    async def _wait_to_retry(self, delay: float) -> bool:
        if self.state in (LinkState.STOPPED, LinkState.FAILED):
            await _next_engine()
        await asyncio.sleep(delay)
        return _has_crashed()


def _last_engine() -> EngineAddress | None:
    with suppress(OSError, ValueError):
        return EngineAddress.model_validate_json(engine_file().read_bytes())
    return None


def _has_crashed() -> bool:
    """Return whether the recorded engine's process is gone. One that is shutting down still has its file."""
    import psutil

    if (address := _last_engine()) is None:
        return False
    try:
        return psutil.Process(address.pid).status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True


async def _next_engine() -> None:
    """Returns once another engine has announced itself."""
    known = _last_engine()
    touched = asyncio.Event()
    watcher = QFileSystemWatcher([str(data_dir())])
    watcher.directoryChanged.connect(lambda _: touched.set())
    while _last_engine() in (known, None):
        await touched.wait()
        touched.clear()
