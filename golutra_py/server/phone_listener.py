"""The phone page's own listener, on loopback."""

import asyncio
import contextlib
import random
import socket
from collections.abc import Iterator

import uvicorn
from starlette.types import ASGIApp

from golutra_py.protocol.tcp import is_free

_PORTS = range(17_000, 20_000)  # below those that a system lends to connections, and those of workplaces
_LAST_ANSWERS_S = 2


def free_port() -> int:
    return next(filter(is_free, random.sample(_PORTS, len(_PORTS))))


class PhoneListener(uvicorn.Server):
    """Serves an app on a port until it is closed. It raises `OSError` if it cannot have the port."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                lifespan="off",
                log_config=None,
                access_log=False,
                proxy_headers=False,  # anyone on this machine can forge them
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=_LAST_ANSWERS_S,
            )
        )
        bound = socket.create_server(("127.0.0.1", port))
        # With the protocol named, asyncio turns off Nagle's delay on each connection.
        listening = socket.socket(proto=socket.IPPROTO_TCP, fileno=bound.detach())
        self._serving = asyncio.create_task(self.serve([listening]))

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave the signals to the engine."""
        yield

    async def close(self) -> None:
        self.should_exit = True
        await self._serving
