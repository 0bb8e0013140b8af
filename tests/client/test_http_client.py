"""The HTTP client, against a server that answers with given bytes."""

import asyncio
from contextlib import asynccontextmanager, closing

import pytest

from golutra_py.protocol.http_client import HttpClient

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nX-Name: value\r\n\r\nok"
UNFINISHED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nfirst\r\n"


@asynccontextmanager
async def serving(*answers):
    """Yield a client, the URL, and the server's end of each connection."""
    left, writers = list(answers), []

    async def serve(reader, writer):
        writers.append(writer)
        while await reader.read(2**16):
            writer.write(left.pop(0))

    async with await asyncio.start_server(serve, "127.0.0.1") as server:
        with closing(HttpClient()) as http:
            yield http, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", writers
        for writer in writers:
            writer.close()
            await writer.wait_closed()


async def test_requests_share_a_connection():
    async with serving(OK, OK) as (http, url, connections):
        for _ in range(2):
            response = await http.request("GET", url, {})
            assert (response.status, response.header("X-NAME"), response.body) == (200, "value", b"ok")
        assert len(connections) == 1


async def test_a_connection_that_the_server_ends_is_not_used_again():
    async with serving(OK.replace(b"X-Name: value", b"Connection: close"), OK) as (http, url, connections):
        assert [(await http.request("GET", url, {})).body for _ in range(2)] == [b"ok", b"ok"]
        assert len(connections) == 2


async def test_a_body_streams_and_the_rest_of_an_abandoned_one_reaches_no_other_request():
    async with serving(UNFINISHED, OK) as (http, url, connections):
        async with http.stream("GET", url, {}) as (_, pieces):
            assert await anext(pieces) == b"first"
        assert (await http.request("GET", url, {})).body == b"ok"
        assert len(connections) == 2


async def test_a_body_that_is_cut_short_is_a_connection_error():
    async with serving(UNFINISHED) as (http, url, connections), http.stream("GET", url, {}) as (_, pieces):
        connections[0].close()
        with pytest.raises(ConnectionError):
            assert [piece async for piece in pieces]


async def test_an_answer_that_is_not_http_is_a_connection_error():
    async with serving(b"SSH-2.0\r\n\r\n") as (http, url, _):
        with pytest.raises(ConnectionError):
            await http.request("GET", url, {})
