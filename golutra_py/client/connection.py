"""Requests, events and sockets to the engine."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Self, cast

import aiohttp

from golutra_py import __version__
from golutra_py.client.launcher import RunningEngine, find_engine, probe, start_engine, wait_for_lock_holder
from golutra_py.protocol.errors import (
    ConnectionLostError,
    EngineUnavailableError,
    ForbiddenError,
    NotFoundError,
    RefusedError,
)
from golutra_py.protocol.events import EVENT, Event
from golutra_py.protocol.handshake import MEMBER_TOKEN_VARIABLE
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.requests import Request, Result

_PROBE_EVERY_S = 3
_SILENT_PROBES = 2
_REFUSALS = {kind.http_status: kind for kind in (ForbiddenError, NotFoundError)}


class Client:
    """Use as `async with Client() as client`. Any use starts the engine if none runs, unless `autostart` is off.

    Every failure is a `RefusedError` with a text for people; `EngineUnavailableError` if the engine went away.
    """

    def __init__(self, *, autostart: bool = True) -> None:
        self.autostart = autostart
        self._http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(), connector=aiohttp.TCPConnector(limit=0))
        self._engine: RunningEngine | None = None
        self._finding = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.close()

    async def engine(self) -> RunningEngine:
        async with self._finding:
            try:
                self._engine = self._engine or await find_engine(self._http) or await wait_for_lock_holder(self._http)
                # A member's token dies with its engine, so a member has no use for a new one.
                if self._engine is None and self.autostart and MEMBER_TOKEN_VARIABLE not in os.environ:
                    self._engine = await start_engine(self._http)
            except OSError as error:
                raise EngineUnavailableError(Phrase.ENGINE_CANNOT_START.code(str(error))) from error
            if self._engine is None:
                raise EngineUnavailableError(Phrase.ENGINE_NOT_RUNNING.code())
            return self._engine

    @property
    def other_version(self) -> str | None:
        """The version of the engine that was reached, if it is not this client's."""
        return self._engine.version if self._engine and self._engine.version != __version__ else None

    async def call(self, request: Request[Result]) -> Result:
        body = await self.post(f"/v1/app/{type(request).__name__}", request.model_dump_json().encode())
        return cast(Result, request.result_type().validate_json(body))

    async def post(self, path: str, body: bytes, headers: dict[str, str] | None = None) -> bytes:
        async with self._route(path) as (url, authorization):
            headers = {**authorization, "Content-Type": "application/json", **(headers or {})}
            async with self._while_engine_answers(), self._http.post(url, data=body, headers=headers) as response:
                if response.ok:
                    return await response.read()
                raise _refusal(response.status, await response.read())

    @asynccontextmanager
    async def socket(
        self, path: str, headers: dict[str, str] | None = None
    ) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        async with (
            self._route(path) as (url, authorization),
            self._http.ws_connect(url, headers=authorization | (headers or {}), max_msg_size=0) as socket,
        ):
            yield socket

    @asynccontextmanager
    async def events(self, increments: bool = False) -> AsyncIterator[AsyncIterator[Event]]:
        """Yield every change from the moment of entry: enter first, then read the state, and nothing is missed.

        With `increments`, a streaming reply comes as `ReplyGrew` events, not as the whole message each time.
        The stream raises `EngineUnavailableError` when the engine goes away.
        """

        async def stream() -> AsyncIterator[Event]:
            async for frame in socket:
                if frame.type is aiohttp.WSMsgType.TEXT:
                    yield EVENT.validate_json(frame.data)
            self._engine = None
            if socket.close_code == aiohttp.WSCloseCode.INTERNAL_ERROR:
                raise EngineUnavailableError(Phrase.UNEXPECTED.code())
            raise ConnectionLostError

        async with self.socket("/v1/events?increments=1" if increments else "/v1/events") as socket:
            yield stream()

    @asynccontextmanager
    async def _while_engine_answers(self) -> AsyncIterator[None]:
        """Let a request take as long as it needs, but end it once the engine answers nothing at all."""
        address = (await self.engine()).address

        async def watch() -> None:
            silent = 0
            while silent < _SILENT_PROBES:
                await asyncio.sleep(_PROBE_EVERY_S)
                silent = 0 if await probe(self._http, address) else silent + 1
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
        try:
            yield address.url + path, {"Authorization": f"Bearer {token}"}
        except aiohttp.WSServerHandshakeError as error:
            if error.status == 500:
                raise RefusedError(Phrase.UNEXPECTED.code()) from error
            raise RefusedError(f"The engine refused {path} ({error.status}).") from error
        except (aiohttp.ClientError, ConnectionError) as error:
            self._engine = None
            raise ConnectionLostError from error


def _refusal(status: int, body: bytes) -> RefusedError:
    """Return the error that an answer stands for: with its code, unless that is of a later release."""
    try:
        answer = json.loads(body)
        code = Code.model_validate(answer["code"]) if answer.get("code") else None
    except ValueError:
        return RefusedError(Phrase.UNEXPECTED.code())
    return _REFUSALS.get(status, RefusedError)(code if code and code.phrase else answer["error"])
