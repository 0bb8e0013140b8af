"""Requests, events and sockets to the engine."""

import asyncio
import copy
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self

from golutra_py import __version__
from golutra_py.client.launcher import RunningEngine, probe, reach_engine
from golutra_py.client.questions import Ask
from golutra_py.protocol.errors import (
    ConnectionLostError,
    EngineUnavailableError,
    ForbiddenError,
    NotFoundError,
    RefusedError,
)
from golutra_py.protocol.handshake import (
    LAST_EVENT_HEADER,
    MEMBER_TOKEN_VARIABLE,
    NO_PID,
    PID_HEADER,
    PROTOCOL,
    OtherProtocolError,
    is_member,
)
from golutra_py.protocol.http_client import HttpClient, Response
from golutra_py.protocol.locations import absolute_path, real_path
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.requests import Request, Result

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

    from golutra_py.client.remote.machine import FarMachine
    from golutra_py.protocol.events import Event

_PROBE_EVERY_S = 3
_SILENT_PROBES = 2
# Silence is found by probes and by ssh's keep-alives, and the engine is never behind a proxy.
_SOCKET_OPTIONS = {"open_timeout": None, "ping_interval": None, "close_timeout": 1, "max_size": None, "proxy": None}
_REFUSALS = {kind.http_status: kind for kind in (ForbiddenError, NotFoundError)}


class Answer(NamedTuple, Generic[Result]):
    """A request's result. It includes every event up to `last_event`, and perhaps some later ones."""

    result: Result
    last_event: int


class Client:
    """The way to one engine. Any use starts that engine if none runs, unless `autostart` is off.

    With a `host`, the engine is that machine's, and `ask` answers ssh's questions in place of the terminal.
    Every failure is a `RefusedError` with a text for people; `EngineUnavailableError` if the engine went away.
    """

    def __init__(self, host: str | None = None, ask: Ask | None = None, autostart: bool = True) -> None:
        self.host = host
        self.autostart = autostart
        self.folder = "."  # an engine that it starts keeps its variables for this folder's workspace
        self.far: FarMachine | None = None
        if host is None:
            self._http = HttpClient()
        elif is_member():
            raise ForbiddenError("Only the user can reach another machine, not a member.")
        else:
            from golutra_py.client.remote import machine  # a local command starts sooner without it

            self.far = machine.FarMachine(host, ask)
            self._http = self.far.http
        self._engine: RunningEngine | None = None
        self._finding = asyncio.Lock()
        self._is_follower = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._http.close()
        if self.far:
            await self.far.close()

    def follower(self) -> Self:
        """Return a client on the same connections that starts no engine, and seldom tries an unreachable machine."""
        follower = copy.copy(self)
        follower.autostart, follower._is_follower = False, True
        return follower

    async def engine(self) -> RunningEngine:
        if self.far:
            self._engine = await self.far.engine(start=self.autostart, patient=self._is_follower)
            return self._engine
        async with self._finding:
            # A member's token dies with its engine, so a member has no use for a new one.
            start = self.autostart and not is_member()
            self._engine = self._engine or await reach_engine(self._http, start=start, folder=self.folder)
            return self._engine

    async def full_path(self, path: str) -> str:
        """Return the path from the root of the engine's machine. On a far one, `~` and relative paths mean its home."""
        return await self.far.full_path(path) if self.far else str(absolute_path(path))

    async def real_folder(self, path: str) -> str:
        """Return the folder's full path without symbolic links, which is how the engine names a workspace."""
        path = await self.full_path(path)
        if self.far:
            found = await self.far.run('cd -P -- "$1" && printf %s "$PWD"', [path])
            if not found.code:
                return found.output
        elif Path(path).is_dir():
            return str(real_path(path))
        raise NotFoundError(Phrase.NO_SUCH_FOLDER.code(folder=path))

    @property
    def other_version(self) -> str | None:
        """The version of the engine that was reached, if it is not this client's."""
        return self._engine.version if self._engine and self._engine.version != __version__ else None

    async def call(self, request: Request[Result]) -> Result:
        return (await self.answer_to(request)).result

    async def answer_to(self, request: Request[Result]) -> Answer[Result]:
        await self._require_own_protocol()
        if self.far and "env" in type(request).model_fields:  # this machine's variables stay here
            request = request.model_copy(update={"env": {}})
        response = await self.post(f"/v1/app/{type(request).__name__}", request.model_dump_json().encode())
        return Answer(request.result_type().validate_json(response.body), int(response.header(LAST_EVENT_HEADER)))

    async def post(self, path: str, body: bytes, headers: dict[str, str] | None = None) -> Response:
        async with self._route(path) as (url, authorization), self._while_engine_answers():
            headers = {**authorization, "Content-Type": "application/json", **(headers or {})}
            response = await self._http.request("POST", url, headers, body)
        if response.status >= 400:
            raise _refusal(response.status, response.body)
        return response

    @asynccontextmanager
    async def socket(self, path: str, headers: dict[str, str] | None = None) -> "AsyncIterator[ClientConnection]":
        from websockets import ConnectionClosed, InvalidHandshake, InvalidStatus
        from websockets.asyncio.client import connect  # most commands need no socket

        async with self._route(path) as (url, authorization):
            options: dict[str, Any] = _SOCKET_OPTIONS | {"additional_headers": authorization | (headers or {})}
            if isinstance(forward := self._http.forward, Path):
                options |= {"unix": True, "path": str(forward)}
            elif forward:
                options["port"] = forward
            try:
                socket = await connect("ws" + url.removeprefix("http"), **options)
            except InvalidStatus as error:
                if (status := error.response.status_code) == 500:
                    raise RefusedError(Phrase.UNEXPECTED.code()) from error
                raise RefusedError(f"The engine refused {path} ({status}).") from error
            except (OSError, InvalidHandshake, ConnectionClosed) as error:
                raise ConnectionError from error
            try:
                yield socket
            except ConnectionClosed as error:
                raise ConnectionError from error
            finally:
                with closing(socket.transport):  # also if the closing handshake is cancelled
                    await socket.close()

    @asynccontextmanager
    async def events(self) -> "AsyncIterator[AsyncIterator[Event]]":
        """Yield every change from the moment of entry: enter first, then read the state, and nothing is missed.

        The stream raises `EngineUnavailableError` when the engine goes away.
        """
        from websockets import CloseCode, ConnectionClosed

        from golutra_py.protocol.events import EVENT

        async def stream() -> "AsyncIterator[Event]":
            with suppress(ConnectionClosed):
                async for text in socket:
                    yield EVENT.validate_json(text)
            self.forget_engine()
            if socket.close_code == CloseCode.INTERNAL_ERROR:
                raise EngineUnavailableError(Phrase.UNEXPECTED.code())
            raise ConnectionLostError

        await self._require_own_protocol()
        async with self.socket("/v1/events") as socket:
            yield stream()

    async def _require_own_protocol(self) -> None:
        """Refuse an engine of another protocol. Only the tools and the request to stop work with any."""
        if (protocol := (await self.engine()).protocol) != PROTOCOL:
            self.forget_engine()  # it may be replaced before the next use
            raise OtherProtocolError(protocol)

    @asynccontextmanager
    async def _while_engine_answers(self) -> AsyncIterator[None]:
        """Let a request take as long as it needs, but end it once the engine answers nothing at all."""
        address = (await self.engine()).address

        async def watch() -> None:
            silent = 0
            while silent < _SILENT_PROBES:
                await asyncio.sleep(_PROBE_EVERY_S)
                answer = await (self.far.probe(address) if self.far else probe(self._http, address))
                silent = 0 if answer else silent + 1
            timeout.reschedule(0)

        try:
            async with asyncio.timeout(None) as timeout:
                watching = asyncio.create_task(watch())
                try:
                    yield
                finally:
                    watching.cancel()
        except TimeoutError:
            raise EngineUnavailableError(Phrase.ENGINE_STUCK.code(Phrase.MAY_STILL_HAPPEN.code())) from None

    @asynccontextmanager
    async def _route(self, path: str) -> AsyncIterator[tuple[str, dict[str, str]]]:
        address = (await self.engine()).address
        token = os.environ.get(MEMBER_TOKEN_VARIABLE) or address.token
        pid = NO_PID if self.far else str(os.getpid())
        try:
            yield address.url + path, {"Authorization": f"Bearer {token}", PID_HEADER: pid}
        except ConnectionError as error:
            self.forget_engine()
            raise ConnectionLostError from error

    def forget_engine(self) -> None:
        """Look for the engine afresh at the next use."""
        self._engine = None
        if self.far:
            self.far.forget_engine()


def _refusal(status: int, body: bytes) -> RefusedError:
    """Return the error that an answer stands for: with its code, unless that is of a later release."""
    try:
        answer = json.loads(body)
        code = Code.model_validate(answer["code"]) if answer.get("code") else None
    except ValueError:
        return RefusedError(Phrase.UNEXPECTED.code())
    return _REFUSALS.get(status, RefusedError)(code if code and code.phrase else answer["error"])
