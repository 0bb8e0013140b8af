"""Terminal sockets alone, served as the engine serves them, so that `Client` finds them under GOLUTRA_HOME."""

import asyncio
import contextlib
import os
import secrets
import socket

import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route, WebSocketRoute

from golutra_py.protocol.handshake import (
    CHALLENGE_HEADER,
    PROOF_HEADER,
    PROTOCOL,
    PROTOCOL_HEADER,
    VERSION_HEADER,
    EngineAddress,
)
from golutra_py.protocol.locations import engine_file
from golutra_py.server.terminal_socket import serve_terminal
from golutra_py.terminal.terminal import Terminal


class _Server(uvicorn.Server):
    capture_signals = staticmethod(contextlib.nullcontext)


class TerminalServer:
    def __init__(self, folder):
        self.folder = folder
        self.terminals = {}
        self._serving = None

    async def __aenter__(self):
        await self.listen()
        return self

    async def __aexit__(self, *_):
        await self.hang_up()
        await asyncio.gather(*(terminal.stop() for terminal in self.terminals.values()))

    def add(self, key, *argv, env=None, **size):
        """With no command, a terminal that shows what it is fed."""
        terminal = self.terminals[key] = Terminal(**size)
        if argv:
            plain = {"PATH": os.defpath, "HOME": str(self.folder), "LANG": "C.UTF-8", "PS1": "$ "}
            terminal.spawn(list(argv), cwd=str(self.folder), env=env or plain)
        return terminal

    def add_recorder(self, key, **size):
        """A terminal whose program only reads. Returns it and a function that gives all input so far."""
        record = self.folder / f"{key}.input"
        terminal = self.add(key, "sh", "-c", 'stty raw -echo; exec cat > "$0"', str(record), **size)
        return terminal, lambda: record.read_bytes() if record.exists() else None

    async def listen(self):
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._address = EngineAddress(url=url, token=secrets.token_hex(), pid=os.getpid())
        app = Starlette(routes=[Route("/v1/hello", self._hello), WebSocketRoute("/v1/terminals/{key}", self._attach)])
        self._server = _Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        self._serving = asyncio.create_task(self._server.serve([listener]))
        engine_file().write_text(self._address.model_dump_json())

    async def hang_up(self):
        self._server.should_exit = True
        await self._serving

    async def _hello(self, request):
        proof = self._address.proof(request.headers[CHALLENGE_HEADER])
        return Response(headers={PROOF_HEADER: proof, VERSION_HEADER: "0", PROTOCOL_HEADER: str(PROTOCOL)})

    async def _attach(self, websocket):
        terminal = self.terminals.get(websocket.path_params["key"])
        if terminal and websocket.headers["Authorization"] == f"Bearer {self._address.token}":
            await serve_terminal(websocket, terminal)
        else:
            await websocket.close()
