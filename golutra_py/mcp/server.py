"""Serves a list of tools over MCP on stdio. The engine does the work."""

import asyncio
import json
from collections.abc import Coroutine, Sequence
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectSendStream
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from golutra_py import __version__
from golutra_py.mcp.link import EngineLink
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import Tool, flat_schema

Context = ServerRequestContext[Any]
PROGRESS_INTERVAL_S = 5


def serve_tools(name: str, tools: Sequence[Tool[Any, Any]]) -> None:
    """Returns when the client closes stdin."""
    asyncio.run(_serve(name, tools))


async def _serve(name: str, tools: Sequence[Tool[Any, Any]]) -> None:
    link = EngineLink()
    names = [tool.name for tool in tools]

    async def list_tools(context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        listed = types.ListToolsResult(tools=[_describe(tool) for tool in tools])
        link.open(_client_name(context))
        return listed

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if call.name not in names:
                raise RefusedError(f"There is no tool {call.name}. Choose one of: {', '.join(names)}.")
            arguments = json.dumps(call.arguments or {}).encode()
            result = await _with_progress(context, link.call(_client_name(context), call.name, arguments))
        except RefusedError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=result.decode())], structured_content=json.loads(result)
        )

    server = Server(name, version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
    try:
        await _run(server)
    finally:
        await link.close()


async def _run(server: Server[Any]) -> None:
    """Serve stdio, and begin anew at each handshake.

    The first request fixes a connection's protocol. A client that has tired of waiting for a slow start falls back
    from the newer protocol to the handshake, which that connection would refuse.
    """
    async with stdio_server() as (reading, writing), writing, asyncio.TaskGroup() as connections:

        def connect() -> MemoryObjectSendStream[SessionMessage | Exception]:
            sending, receiving = anyio.create_memory_object_stream[SessionMessage | Exception]()
            connections.create_task(server.run(receiving, writing.clone(), server.create_initialization_options()))
            return sending

        connection = connect()
        async for received in reading:
            if isinstance(received, SessionMessage) and getattr(received.message, "method", "") == "initialize":
                connection.close()
                connection = connect()
            await connection.send(received)
        connection.close()


async def _with_progress(context: Context, call: Coroutine[Any, Any, bytes]) -> bytes:
    """Await the call, and tell the client meanwhile that it goes on: some give up on a call that stays silent."""
    task, seconds = asyncio.create_task(call), 0.0
    try:
        while not (await asyncio.wait([task], timeout=PROGRESS_INTERVAL_S))[0]:
            seconds += PROGRESS_INTERVAL_S
            await context.session.report_progress(seconds)
        return task.result()
    finally:
        task.cancel()


def _describe(tool: Tool[Any, Any]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=flat_schema(tool.arguments),
        output_schema=flat_schema(tool.result),
        annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
    )


def _client_name(context: Context) -> str:
    introduced = context.session.client_params
    return introduced.client_info.name if introduced else "mcp"
