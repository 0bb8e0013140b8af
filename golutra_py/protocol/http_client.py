"""A small HTTP client on h11. The libraries that do more take longer to import than a command takes to work."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import h11

_READ_BYTES = 2**18


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # by their names in lower case
    body: bytes

    def header(self, name: str) -> str:
        return self.headers.get(name.lower(), "")


class _Connection:
    def __init__(self, host: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.host, self.reader, self.writer = host, reader, writer
        self.protocol = h11.Connection(h11.CLIENT)

    async def receive(self) -> object:
        try:
            while (part := self.protocol.next_event()) is h11.NEED_DATA:
                self.protocol.receive_data(await self.reader.read(_READ_BYTES))
        except (OSError, h11.RemoteProtocolError) as error:
            raise ConnectionError(str(error)) from error
        return part

    async def body(self) -> AsyncIterator[bytes]:
        while isinstance(part := await self.receive(), h11.Data):
            yield part.data


class HttpClient:
    """Makes requests with no time limit, and keeps each connection for the next. It follows no redirect.

    Every failure is a `ConnectionError`.
    """

    def __init__(self) -> None:
        self.forward: Path | int | None = None  # a Unix socket or a loopback port that leads to the URL's host
        self._idle: list[_Connection] = []
        self._is_closed = False

    def close(self) -> None:
        """Keep no connection from now on."""
        self._is_closed = True
        while self._idle:
            self._idle.pop().writer.close()

    async def request(self, method: str, url: str, headers: Mapping[str, str], body: bytes = b"") -> Response:
        async with self.stream(method, url, headers, body) as (head, pieces):
            return head._replace(body=b"".join([piece async for piece in pieces]))

    @asynccontextmanager
    async def stream(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes = b""
    ) -> AsyncIterator[tuple[Response, AsyncIterator[bytes]]]:
        """Yield the response without its body, and the body's pieces as they come."""
        parts = urlsplit(url)
        target = f"{parts.path}?{parts.query}" if parts.query else parts.path
        fields = {"Host": parts.netloc, "Content-Length": str(len(body)), **headers}
        encoded = [(name.encode(), value.encode()) for name, value in fields.items()]
        request = h11.Request(method=method, target=target, headers=encoded), h11.Data(body), h11.EndOfMessage()
        connection = self._take_idle(parts.netloc) or _Connection(parts.netloc, *await self._connect(url))
        protocol, transport = connection.protocol, connection.writer.transport
        try:
            transport.write(b"".join(protocol.send(part) or b"" for part in request))
            while not isinstance(head := await connection.receive(), h11.Response):
                pass
            names = {name.decode(): value.decode("latin-1") for name, value in head.headers}
            yield Response(head.status_code, names, b""), connection.body()
        finally:
            # A refusal can come before the whole request has gone out.
            if protocol.their_state is h11.DONE and not (self._is_closed or transport.get_write_buffer_size()):
                protocol.start_next_cycle()
                self._idle.append(connection)
            else:
                transport.abort()

    def _take_idle(self, host: str) -> _Connection | None:
        while self._idle:
            connection = self._idle.pop()
            if connection.host == host and not (connection.reader.at_eof() or connection.writer.is_closing()):
                return connection
            connection.writer.close()
        return None

    async def _connect(self, url: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        try:
            if sys.platform != "win32" and isinstance(self.forward, Path):
                return await asyncio.open_unix_connection(self.forward)
            parts = urlsplit(url)
            return await asyncio.open_connection(parts.hostname, str(self.forward or parts.port))
        except OSError as error:
            raise ConnectionError(str(error)) from error
