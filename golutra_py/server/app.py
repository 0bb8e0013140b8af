"""The engine's routes."""

import asyncio
import contextlib
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.handshake import LAST_EVENT_HEADER
from golutra_py.server import handlers, tool_tasks, tool_team, tool_terminals  # noqa: F401 - registers them
from golutra_py.server.broadcast import Listener, Subscription
from golutra_py.server.dispatch import dispatch, workspace_of
from golutra_py.server.engine import Engine
from golutra_py.server.failures import ExplainFailures, explain
from golutra_py.server.guard import Caller
from golutra_py.server.member_view import MemberView
from golutra_py.server.port_socket import serve_port
from golutra_py.server.terminal_socket import serve_terminal
from golutra_py.server.tool_routes import tool_routes


def create_app(engine: Engine) -> Starlette:
    return Starlette(
        routes=routes(engine), middleware=[Middleware(ExplainFailures)], exception_handlers={HTTPException: explain}
    )


def routes(engine: Engine) -> list[BaseRoute]:
    return [
        Route("/v1/app/{name}", partial(_answer_request, engine), methods=["POST"]),
        WebSocketRoute("/v1/events", partial(_serve_events, engine)),
        WebSocketRoute("/v1/terminals/{key}", partial(_serve_terminal, engine)),
        WebSocketRoute("/v1/members/{member_id:int}/ports/{port:int}", partial(serve_port, engine)),
        *tool_routes(engine),
    ]


async def _answer_request(engine: Engine, http: Request) -> Response:
    # Taken first: a handler that awaits may have read before the events that come meanwhile.
    last_event = engine.broadcast.last_number
    result = await dispatch(engine, http.scope["caller"], http.path_params["name"], await http.body())
    return Response(result, headers={LAST_EVENT_HEADER: str(last_event)}, media_type="application/json")


def listener_for(engine: Engine, caller: Caller) -> Listener:
    if caller.member_id is None:
        return Listener()
    return Listener(caller.member_id, workspace_of(engine, caller), MemberView(engine, caller.member_id).event)


async def _serve_events(engine: Engine, socket: WebSocket) -> None:
    with engine.broadcast.subscribe(listener_for(engine, socket.scope["caller"])) as subscription:
        await socket.accept()
        async with asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(_send_events(socket, subscription))
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
            sending.cancel()


async def _send_events(socket: WebSocket, subscription: Subscription) -> None:
    with contextlib.suppress(WebSocketDisconnect):
        async for text in subscription.texts():
            await socket.send_text(text)
        await socket.close()  # a client that fell behind reconnects and reads the state anew


async def _serve_terminal(engine: Engine, socket: WebSocket) -> None:
    with contextlib.suppress(NotFoundError):
        if socket.scope["caller"].member_id is None:
            key = socket.path_params["key"]
            return await serve_terminal(socket, engine.terminal(key), is_read=key.startswith("member-"))
    return await socket.close(WS_1008_POLICY_VIOLATION)
