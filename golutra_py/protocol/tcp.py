"""What both sides need of TCP: whether a port is free, and a connection carried over a WebSocket."""

import asyncio
import errno
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

_CHUNK = 2**16
_ADDRESSES = ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET, ""), (socket.AF_INET6, "::1"), (socket.AF_INET6, ""))


def is_free(port: int) -> bool:
    """Say whether a server could take this port, and would then be the only one that `localhost` leads to."""
    for family, host in _ADDRESSES:
        try:
            with socket.socket(family) as probe:
                if sys.platform != "win32":  # there it would let the probe share a port that is in use
                    probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
        except OSError as error:
            if family == socket.AF_INET or error.errno == errno.EADDRINUSE:  # a machine may lack IPv6
                return False
    return True


async def carry(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    send: Callable[[bytes], Awaitable[None]],
    receive: Callable[[], Awaitable[bytes]],
) -> None:
    """Join a connection to a WebSocket until both sides have finished. An empty message ends one direction.

    The WebSocket's own errors come in an exception group.
    """

    async def outward() -> None:
        while chunk := await reader.read(_CHUNK):
            await send(chunk)
        await send(b"")

    async def inward() -> None:
        while chunk := await receive():
            writer.write(chunk)
            await writer.drain()
        with suppress(OSError):
            writer.write_eof()

    with closing(writer):
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(outward())
            tasks.create_task(inward())
