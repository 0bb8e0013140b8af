"""The link to an engine on another machine. It knows that engine only by what ssh brings back."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property

from golutra_py.client.connection import Client
from golutra_py.client.questions import Ask, SshQuestion
from golutra_py.gui.state.link import Link, LinkState
from golutra_py.protocol import errors
from golutra_py.protocol.events import Event

STOPPED_RETRY_S = 30  # each look for a new engine starts a program over there
_WAITS_FOR_THE_USER = (LinkState.SIGN_IN, LinkState.NOT_INSTALLED, LinkState.MISMATCH, LinkState.FAILED)


class FarLink(Link):
    """Reconnects by itself, but lets ssh ask for a password or about a host key only after `connect_now`."""

    def __init__(
        self, catch_up: Callable[[], Awaitable[None]], apply: Callable[[Event], None], host: str, ask: Ask
    ) -> None:
        super().__init__(catch_up, apply, host)
        self._ask = ask
        self._may_ask = False
        self._held_back_a_question = False
        self._was_stopped = False

    @cached_property
    def client(self) -> Client:
        return Client(self.host, self._ask_if_allowed, autostart=False)

    def connect_now(self) -> None:
        self._may_ask, self._held_back_a_question = True, False
        super().connect_now()

    async def _ask_if_allowed(self, question: SshQuestion) -> str | None:
        if self._may_ask:
            return await self._ask(question)
        self._held_back_a_question = True
        return None

    async def _follow(self) -> None:
        if self._may_ask and self.client.far:
            self.client.far.allow_sign_in()
        await super()._follow()

    def _state_after(self, error: errors.RefusedError, *, was_starting: bool) -> LinkState:
        match error:
            case errors.UnreachableError():
                return LinkState.UNREACHABLE
            case errors.SignInError():
                return LinkState.SIGN_IN
            case errors.NotInstalledError():
                return LinkState.NOT_INSTALLED
            case errors.ProtocolMismatchError():
                return LinkState.MISMATCH
            case errors.EngineNotRunningError(crashed=False):
                return LinkState.STOPPED
        return (
            LinkState.FAILED if was_starting and not isinstance(error, errors.ConnectionLostError) else LinkState.LOST
        )

    def _set_state(self, state: LinkState, problem: str = "", error: errors.RefusedError | None = None) -> None:
        if state is not LinkState.CONNECTING:
            self._may_ask = False
        if state in (LinkState.UP, LinkState.STOPPED):
            self._was_stopped = state is LinkState.STOPPED
        if state is LinkState.SIGN_IN and self._held_back_a_question:  # nobody has failed to sign in
            problem = self.tr("{host} asks you to sign in.").format(host=self.host)
        super()._set_state(state, problem, error)

    async def _wait_to_retry(self, delay: float) -> bool:
        if self.state in _WAITS_FOR_THE_USER:
            await asyncio.Event().wait()  # `connect_now` ends this task
        await asyncio.sleep(STOPPED_RETRY_S if self.state is LinkState.STOPPED else delay)
        if self.client.far and self.client.far.is_connected:
            return isinstance(self.error, errors.EngineNotRunningError) and self.error.crashed
        if self.state is LinkState.LOST:
            self._set_state(LinkState.UNREACHABLE, self.problem, self.error)
        return not self._was_stopped  # an idle engine ends by itself while no client can reach it
