"""Serves every tool that has a handler, and the socket by which an MCP server shows that its agent is there."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import unquote

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.handshake import AGENT_HEADER
from golutra_py.protocol.tools import PRESENCE_PATH, A, R, Surroundings, Tool
from golutra_py.server import tool_page
from golutra_py.server.engine import Engine
from golutra_py.shells.agent import Agent

ToolHandler = Callable[[Engine, A, Agent], Awaitable[R]]

_UNNAMED = "http"
_NAME_CHARS = 64
_CALLER_LEFT = 499
_HANDLERS: dict[Tool[Any, Any], ToolHandler[Any, Any]] = {}


def serves(tool: Tool[A, R]) -> Callable[[ToolHandler[A, R]], ToolHandler[A, R]]:
    """Registers `async handler(engine, arguments, agent)`. It is cancelled if the caller goes away."""

    def register(handler: ToolHandler[A, R]) -> ToolHandler[A, R]:
        _HANDLERS[tool] = handler
        return handler

    return register


def tool_routes(engine: Engine) -> list[BaseRoute]:
    async def openapi(_: Request) -> Response:
        return JSONResponse(tool_page.openapi(list(_HANDLERS)))

    async def page(_: Request) -> Response:
        return HTMLResponse(tool_page.html(list(_HANDLERS)))

    async def presence(socket: WebSocket) -> None:
        with contextlib.suppress(WebSocketDisconnect, RefusedError, ValueError):
            agent = _identify(engine, socket)
            await socket.accept()
            with engine.presence.connected(agent, Surroundings.model_validate(await socket.receive_json())):
                await socket.send_json({})
                await socket.receive()

    return [
        *(Route(f"/v1/tools/{tool.name}", _endpoint(engine, tool), methods=["POST"]) for tool in _HANDLERS),
        Route("/openapi.json", openapi),
        Route("/docs", page),
        WebSocketRoute(PRESENCE_PATH, presence),
    ]


def _endpoint(engine: Engine, tool: Tool[Any, Any]) -> Callable[[Request], Awaitable[Response]]:
    async def call(http: Request) -> Response:
        arguments = tool.arguments.model_validate_json(await http.body() or b"{}")
        # A command that is still waiting its turn must not be typed for a caller who gave up.
        work = asyncio.ensure_future(_HANDLERS[tool](engine, arguments, _identify(engine, http)))
        disconnect = asyncio.ensure_future(http.receive())
        disconnect.add_done_callback(lambda _: work.cancel())
        try:
            await asyncio.wait([work])
        finally:
            disconnect.cancel()
        if work.cancelled():
            return Response(status_code=_CALLER_LEFT)
        return Response(work.result().model_dump_json(), media_type="application/json")

    return call


def _identify(engine: Engine, connection: HTTPConnection) -> Agent:
    member_id = connection.scope["caller"].member_id
    if member_id is not None:
        return Agent(engine.store.members.get(member_id).name, member_id)
    name = unquote(connection.headers.get(AGENT_HEADER, "").encode("latin-1")) or _UNNAMED
    if len(name) > _NAME_CHARS or not name.isprintable():
        raise RefusedError(f"{AGENT_HEADER} takes a name of at most {_NAME_CHARS} printable characters.")
    return Agent(name)
