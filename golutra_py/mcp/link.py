"""An MCP server's connection to the engine."""

import asyncio
import contextlib
import secrets
from pathlib import Path
from urllib.parse import quote

from golutra_py.client.connection import Client
from golutra_py.protocol.errors import ConnectionLostError, RefusedError
from golutra_py.protocol.handshake import AGENT_HEADER
from golutra_py.protocol.requests import own_environment
from golutra_py.protocol.tools import PRESENCE_PATH, Surroundings

_CLIENT_NAME_CHARS = 40


def _current_folder() -> str:
    """Return where sessions start. If no request can name that folder, a session without a `cwd` is refused."""
    try:
        return str(Path.cwd()).encode(errors="backslashreplace").decode()
    except FileNotFoundError:
        return "(deleted)"


class EngineLink:
    """Holds a socket open, by which the engine knows that the agent is there.

    When the engine goes away, only the next call starts another, so that `golutra-py stop` stays in effect.
    """

    def __init__(self) -> None:
        self._surroundings = Surroundings(cwd=_current_folder(), env=own_environment())
        self._headers: dict[str, str] = {}
        self._holding: asyncio.Task[None] | None = None
        self._connected: asyncio.Future[Client | RefusedError] | None = None

    def open(self, client_name: str) -> asyncio.Future[Client | RefusedError]:
        if not self._headers:
            name = "".join(filter(str.isprintable, client_name))[:_CLIENT_NAME_CHARS]
            self._headers = {AGENT_HEADER: quote(f"{name}-{secrets.token_hex(3)}")}
        if self._connected is None:
            self._connected = asyncio.get_running_loop().create_future()
            self._holding = asyncio.create_task(self._keep_open(self._connected))
        return self._connected

    async def call(self, client_name: str, tool: str, arguments: bytes) -> bytes:
        client = await asyncio.shield(self.open(client_name))
        if isinstance(client, RefusedError):
            raise client
        try:
            return (await client.post(f"/v1/tools/{tool}", arguments, self._headers)).body
        except ConnectionLostError as error:
            raise RefusedError(f"{error} This call may not have taken effect. The next one connects again.") from error

    async def close(self) -> None:
        if self._holding:
            self._holding.cancel()
            await asyncio.wait([self._holding])

    async def _keep_open(self, connected: asyncio.Future[Client | RefusedError]) -> None:
        failure: RefusedError = ConnectionLostError()
        async with Client() as client:
            try:
                async with client.socket(PRESENCE_PATH, self._headers) as socket:
                    await socket.send(self._surroundings.model_dump_json())
                    async for _ in socket:
                        connected.set_result(client)
            except RefusedError as error:
                failure = error
            finally:
                client.autostart = False
                self._connected = None
                with contextlib.suppress(asyncio.InvalidStateError):
                    connected.set_result(failure)
