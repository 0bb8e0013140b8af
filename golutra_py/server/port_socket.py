"""Carries one connection of a far client's browser to a member's server."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from golutra_py.protocol.tcp import carry
from golutra_py.server.engine import Engine


async def serve_port(engine: Engine, socket: WebSocket) -> None:
    """Serve the user alone, and only a port on which that member listens."""
    ports = engine.workplaces.standing(socket.path_params["member_id"]).ports
    port = next((one for one in ports if one.port == socket.path_params["port"]), None)
    connection = None
    if port and socket.scope["caller"].member_id is None:
        with suppress(OSError):
            connection = await asyncio.open_connection(urlsplit(port.url).hostname, port.port)
    if connection is None:
        await socket.close(WS_1008_POLICY_VIOLATION)
        return
    try:
        await socket.accept()
        await carry(*connection, socket.send_bytes, socket.receive_bytes)
        await socket.close()
    except* (OSError, WebSocketDisconnect):
        connection[1].close()
