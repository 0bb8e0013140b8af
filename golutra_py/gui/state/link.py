"""Keeps the window connected to the engine."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import ValidationError
from PySide6.QtCore import QFileSystemWatcher, QObject, Signal

from golutra_py import __version__
from golutra_py.gui.language.wording import worded_error
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import Event
from golutra_py.protocol.handshake import EngineAddress
from golutra_py.protocol.locations import data_dir, engine_file
from golutra_py.protocol.phrases import Phrase, phrase_of

if TYPE_CHECKING:
    from golutra_py.client.connection import Client

FIRST_RETRY_S = 0.1
LONGEST_RETRY_S = 10
STEADY_S = 30  # a connection that lasted this long ends the back-off


class LinkState(Enum):
    CONNECTING = auto()
    UP = auto()
    LOST = auto()  # trying again
    STOPPED = auto()  # on purpose; waits for `connect_now` or for someone else to start it
    FAILED = auto()  # it could not be started; waits likewise


class Link(QObject):
    """Subscribes, calls `catch_up`, then feeds `apply`; and again after every loss.

    A crashed engine is restarted. One that was stopped on purpose is not.

    Signals:
        changed: `state` did.
        faulted(Exception): the window or the engine failed in a way that is no loss of the connection. It tries again.
    """

    changed = Signal()
    faulted = Signal(object)

    def __init__(self, catch_up: Callable[[], Awaitable[None]], apply: Callable[[Event], None]) -> None:
        super().__init__()
        self.state = LinkState.CONNECTING
        self.problem = ""
        self.version = __version__  # the engine's
        self._catch_up = catch_up
        self._apply = apply
        self._task: asyncio.Task[None] | None = None

    @cached_property
    def client(self) -> "Client":
        from golutra_py.client.connection import Client  # aiohttp would delay the first paint

        return Client(autostart=False)

    def connect_now(self) -> None:
        """Connects afresh, and starts the engine if none runs."""
        if self._task:
            self._task.cancel()
        if self.state is not LinkState.UP:
            self._set_state(LinkState.CONNECTING)
        self._task = asyncio.ensure_future(self._keep_connected())

    async def stop_engine(self) -> None:
        from golutra_py.client.shutdown import stop_engine

        await stop_engine(self.client)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self.state = LinkState.STOPPED
        await self.client.close()

    async def _keep_connected(self) -> None:
        may_start, delay = True, FIRST_RETRY_S
        while True:
            began = time.monotonic()
            self.client.autostart = may_start
            try:
                await self._follow()
            except ValidationError:
                self._set_state(LinkState.FAILED, self.tr("The engine's answers could not be read."))
                await _next_engine()
            except RefusedError as error:
                start_failed, self.client.autostart = self.client.autostart, False
                if phrase_of(error.code) is Phrase.UNEXPECTED:
                    self._on_fault(error)
                elif start_failed:
                    self._set_state(LinkState.FAILED, worded_error(error))
                    await _next_engine()
                elif _recorded_engine() is None:
                    self._set_state(LinkState.STOPPED)
                    await _next_engine()
                else:
                    self._set_state(LinkState.LOST)
            except Exception as error:
                self.client.autostart = False
                self._on_fault(error)
            delay = FIRST_RETRY_S if time.monotonic() - began > STEADY_S else min(delay * 1.5, LONGEST_RETRY_S)
            await asyncio.sleep(delay)
            may_start = _has_crashed()

    async def _follow(self) -> None:
        async with self.client.events(increments=True) as events:
            self.client.autostart = False  # or any stray request would undo `golutra-py stop`
            self.version = (await self.client.engine()).version
            await self._catch_up()
            self._set_state(LinkState.UP)
            async for event in events:
                self._apply(event)

    def _on_fault(self, error: Exception) -> None:
        self._set_state(LinkState.CONNECTING)
        self.faulted.emit(error)

    def _set_state(self, state: LinkState, problem: str = "") -> None:
        self.state, self.problem = state, problem
        self.changed.emit()


def _recorded_engine() -> EngineAddress | None:
    with suppress(OSError, ValueError):
        return EngineAddress.model_validate_json(engine_file().read_bytes())
    return None


def _has_crashed() -> bool:
    """Return whether the recorded engine's process is gone. One that is shutting down still has its file."""
    import psutil

    if (address := _recorded_engine()) is None:
        return False
    try:
        return psutil.Process(address.pid).status() == psutil.STATUS_ZOMBIE
    except psutil.Error:
        return True


async def _next_engine() -> None:
    """Returns once another engine has announced itself."""
    known = _recorded_engine()
    touched = asyncio.Event()
    watcher = QFileSystemWatcher([str(data_dir())])
    watcher.directoryChanged.connect(lambda _: touched.set())
    while _recorded_engine() in (known, None):
        await touched.wait()
        touched.clear()
