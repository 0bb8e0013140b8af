"""One HTTP request and its answer."""

import asyncio
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple, TypeAlias
from urllib.parse import urlsplit

import h11

if TYPE_CHECKING:
    from aiohttp import ClientSession

Session: TypeAlias = "ClientSession | None"
_READ_BYTES = 2**18


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # by their names in lower case
    body: bytes

    def header(self, name: str) -> str:
        return self.headers.get(name.lower(), "")


def new_session() -> "ClientSession":
    """Return a pool of connections to this machine, with no limit on their number or on a request's time."""
    import aiohttp

    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(), connector=aiohttp.TCPConnector(limit=0))


async def exchange(http: Session, method: str, url: str, headers: Mapping[str, str], body: bytes = b"") -> Response:
    """Send a request and return its answer, or raise `ConnectionError`. No redirect is followed.

    Without a session it gets a connection of its own. That spares a short command the import of aiohttp, which takes
    longer than all else that it does.
    """
    if http is None:
        try:
            return await _exchange_alone(method, url, headers, body)
        except (OSError, h11.RemoteProtocolError) as error:
            raise ConnectionError from error
    import aiohttp

    try:
        async with http.request(method, url, headers=headers, data=body or None, allow_redirects=False) as response:
            names = {name.lower(): value for name, value in response.headers.items()}
            return Response(response.status, names, await response.read())
    except aiohttp.ClientError as error:
        raise ConnectionError from error


async def _exchange_alone(method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
    parts, protocol = urlsplit(url), h11.Connection(h11.CLIENT)
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    fields = {"Host": parts.netloc, "Content-Length": str(len(body)), **headers}
    encoded = [(name.encode(), value.encode()) for name, value in fields.items()]
    request = h11.Request(method=method, target=target, headers=encoded)
    reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
    with closing(writer):
        writer.write(protocol.send(request) + (protocol.send(h11.Data(data=body)) or b""))
        status, names, pieces = 0, {}, []
        while True:
            match protocol.next_event():
                case h11.NEED_DATA:
                    protocol.receive_data(await reader.read(_READ_BYTES))
                case h11.Response(status_code=status, headers=pairs):
                    names = {name.decode(): value.decode("latin-1") for name, value in pairs}
                case h11.Data(data=data):
                    pieces.append(data)
                case h11.EndOfMessage():
                    return Response(status, names, b"".join(pieces))
