"""Keeps the window connected to one engine."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from functools import cached_property

from pydantic import ValidationError
from PySide6.QtCore import QObject, Signal

from golutra_py import __version__
from golutra_py.client.connection import Answer, Client
from golutra_py.gui.language.wording import worded_error
from golutra_py.protocol.errors import RefusedError, UnreachableError
from golutra_py.protocol.events import Event
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.requests import Request, Result

FIRST_RETRY_S = 0.1
LONGEST_RETRY_S = 10
STEADY_S = 30  # a connection that lasted this long ends the back-off


class LinkState(Enum):
    CONNECTING = auto()
    UP = auto()
    LOST = auto()  # trying again
    STOPPED = auto()  # on purpose; waits for `connect_now` or for someone else to start it
    FAILED = auto()  # it could not be started; waits likewise
    UNREACHABLE = auto()  # ssh does not get through; trying again
    SIGN_IN = auto()  # a password or a host key needs the user; waits for `connect_now`
    NOT_INSTALLED = auto()  # waits likewise
    MISMATCH = auto()  # of the protocols; waits likewise

    @property
    def is_out_of_reach(self) -> bool:
        """Whether the engine is on another machine, and nothing can be learnt of it."""
        return self in (LinkState.UNREACHABLE, LinkState.SIGN_IN, LinkState.NOT_INSTALLED, LinkState.MISMATCH)


class Link(QObject):
    """Subscribes, calls `catch_up`, then feeds `apply`; and again after every loss. A subclass says when.

    Signals:
        changed: `state` did.
        faulted(Exception): the window or the engine failed in a way that is no loss of the connection. It tries again.
    """

    changed = Signal()
    faulted = Signal(object)

    def __init__(
        self, catch_up: Callable[[], Awaitable[None]], apply: Callable[[Event], None], host: str | None = None
    ) -> None:
        super().__init__()
        self.host = host
        self.state = LinkState.CONNECTING
        self.problem = ""
        self.error: RefusedError | None = None  # that led to the state
        self.version = __version__  # the engine's
        self._catch_up = catch_up
        self._apply = apply
        self._is_subscribed = False
        self._settled = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    @cached_property
    def client(self) -> Client:
        return Client(autostart=False)

    @property
    def out_of_reach(self) -> bool:
        return self.state.is_out_of_reach

    def connect_now(self) -> None:
        """Connect afresh because the user asked, and start the engine if none runs."""
        self.connect_quietly()

    def connect_quietly(self) -> None:
        """Connect afresh and start the engine if none runs, without a question to the user."""
        if self._task:
            self._task.cancel()
        if self.state is not LinkState.UP:
            self._set_state(LinkState.CONNECTING)
        self._task = asyncio.ensure_future(self._keep_connected())

    async def settled(self) -> None:
        """Return once the state is no longer `CONNECTING`."""
        await self._settled.wait()

    async def answer_to(self, request: Request[Result]) -> Answer[Result]:
        if self.out_of_reach and not self._is_subscribed:  # only the link's own attempts run ssh
            raise UnreachableError(*(self.error.args if self.error else ()))
        return await self.client.answer_to(request)

    async def stop_engine(self) -> None:
        from golutra_py.client.shutdown import stop_engine

        await stop_engine(self.client)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self.state = LinkState.STOPPED
        if "client" in vars(self):  # it is made when first used
            await self.client.close()

    def _state_after(self, error: RefusedError, *, was_starting: bool) -> LinkState:
        raise NotImplementedError

    async def _wait_to_retry(self, delay: float) -> bool:
        """Wait until the next attempt is due, and return whether it may start an engine."""
        raise NotImplementedError

    async def _keep_connected(self) -> None:
        may_start, delay = True, FIRST_RETRY_S
        while True:
            began = time.monotonic()
            self.client.autostart = may_start
            try:
                await self._follow()
            except ValidationError:
                self._set_state(LinkState.FAILED, self.tr("The engine's answers could not be read."))
            except RefusedError as error:
                was_starting, self.client.autostart = self.client.autostart, False
                if phrase_of(error.code) is Phrase.UNEXPECTED:
                    self._on_fault(error)
                else:
                    self._set_state(self._state_after(error, was_starting=was_starting), worded_error(error), error)
            except Exception as error:
                self.client.autostart = False
                self._on_fault(error)
            delay = FIRST_RETRY_S if time.monotonic() - began > STEADY_S else min(delay * 1.5, LONGEST_RETRY_S)
            may_start = await self._wait_to_retry(delay)

    async def _follow(self) -> None:
        self.version = (await self.client.engine()).version
        async with self.client.events() as events:
            self.client.autostart = False  # or any stray request would undo `golutra-py stop`
            self._is_subscribed = True
            await self._catch_up()
            self._set_state(LinkState.UP)
            async for event in events:
                self._apply(event)

    def _on_fault(self, error: Exception) -> None:
        self._set_state(LinkState.CONNECTING)
        self.faulted.emit(error)

    def _set_state(self, state: LinkState, problem: str = "", error: RefusedError | None = None) -> None:
        self.state, self.problem, self.error = state, problem, error
        self._is_subscribed = state is LinkState.UP
        (self._settled.clear if state is LinkState.CONNECTING else self._settled.set)()
        self.changed.emit()
