"""Ports on this computer that lead to the servers of a far engine's members, through the client's ssh connection."""

import asyncio
import socket
from contextlib import closing, suppress
from functools import partial

from websockets import ConnectionClosed

from golutra_py.client.connection import Client
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Member, Port
from golutra_py.protocol.tcp import carry, is_free


class Forwards:
    """Each listens on loopback only. It outlasts a broken link, since every connection asks for the engine anew."""

    def __init__(self, client: Client) -> None:
        self._client = client.follower()
        self._servers: dict[tuple[MemberId, int], list[asyncio.Server]] = {}
        self._carrying: set[asyncio.Task[None]] = set()
        self._opening = asyncio.Lock()

    async def url_of(self, member_id: MemberId, port: Port) -> str:
        """Return the address at which this computer reaches that port. It has the same number if that is free here."""
        key = member_id, port.port
        async with self._opening:
            if key not in self._servers:
                accept = partial(self._accept, f"/v1/members/{member_id}/ports/{port.port}")
                first = socket.create_server(("127.0.0.1", port.port if is_free(port.port) else 0))
                listeners = [first]
                with suppress(OSError):  # or a server that starts here later could take `localhost` over
                    listeners.append(socket.create_server(("::1", first.getsockname()[1]), family=socket.AF_INET6))
                self._servers[key] = [await asyncio.start_server(accept, sock=one) for one in listeners]
            return f"http://localhost:{self._servers[key][0].sockets[0].getsockname()[1]}/"

    def follow(self, member: Member) -> None:
        """Close those that lead nowhere now. While its app runs they stay, since a server may restart itself."""
        if not member.app_runs:
            self.drop(member.id, keeping={one.port for one in member.ports})

    def drop(self, member_id: MemberId, keeping: set[int] | None = None) -> None:
        for key in [key for key in self._servers if key[0] == member_id and key[1] not in (keeping or ())]:
            for server in self._servers.pop(key):
                server.close()

    async def close(self) -> None:
        for member_id in {member_id for member_id, _ in self._servers}:
            self.drop(member_id)
        for task in self._carrying:
            task.cancel()
        await asyncio.gather(*self._carrying, return_exceptions=True)

    def _accept(self, path: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._carrying.add(task := asyncio.create_task(self._carry(path, reader, writer)))
        task.add_done_callback(self._carrying.discard)

    async def _carry(self, path: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(RefusedError):
            async with self._client.socket(path) as far:
                try:
                    await carry(reader, writer, far.send, lambda: far.recv(decode=False))
                except* (OSError, ConnectionClosed):
                    pass  # a page that was left is no sign that the engine has gone
