"""Stands before every route and WebSocket: fixed Host and Origin, a token, who holds it, and a bounded body."""

import asyncio
import contextlib
import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from golutra_py import __version__
from golutra_py.protocol import limits
from golutra_py.protocol.handshake import (
    CHALLENGE_HEADER,
    NO_PID,
    PID_HEADER,
    PROOF_HEADER,
    PROTOCOL,
    PROTOCOL_HEADER,
    VERSION_HEADER,
    EngineAddress,
)
from golutra_py.protocol.ids import MemberId
from golutra_py.server.failures import error_response

_DISCARD_S = 2
_KNOWN_CONNECTIONS = 1024
_PID = re.compile(r"[0-9]{1,9}")


@dataclass(frozen=True)
class Caller:
    member_id: MemberId | None = None  # None for the user
    has_rights: bool = True


USER = Caller()
NOBODY = Caller(has_rights=False)
"""A set-up, a check or a hook: it runs agents' code, and is no member."""
Peer = tuple[str, int]


class Guard:
    def __init__(
        self,
        app: ASGIApp,
        address: EngineAddress,
        member_with_token: Callable[[str], MemberId | None],
        caller_behind: Callable[[Peer, int | None], Awaitable[Caller]],
    ) -> None:
        """`caller_behind` says for whom a process with the user's token acts, given its address and perhaps its id."""
        self._caller_behind = caller_behind
        self._known: dict[Peer, tuple[Peer, Caller]] = {}
        self._app = app
        self._address = address
        self._member_with_token = member_with_token
        port = address.url.rpartition(":")[2]
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._clients = 0
        self._last_client_at = asyncio.get_running_loop().time()

    @property
    def unused_s(self) -> float:
        return 0 if self._clients else asyncio.get_running_loop().time() - self._last_client_at

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        caller = self._token_holder(headers)
        if caller == USER and scope["client"]:
            caller = await self._by_ancestry(scope["client"], headers.get(PID_HEADER, ""))
        if refusal := self._refusal(scope, headers, caller):
            if scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": 1008})
            else:
                await _refuse(refusal, receive, send)
            return
        scope["caller"] = caller
        self._clients += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._clients -= 1
            self._last_client_at = asyncio.get_running_loop().time()

    async def _by_ancestry(self, peer: Peer, pid: str) -> Caller:
        """Look once for each connection. Its requests share one `peer` object; a later one on that port has another."""
        if pid == NO_PID:
            return USER
        known_peer, caller = self._known.pop(peer, (None, USER))
        if known_peer is not peer:
            caller = await self._caller_behind(peer, int(pid) if _PID.fullmatch(pid) else None)
        self._known[peer] = peer, caller
        if len(self._known) > _KNOWN_CONNECTIONS:
            del self._known[next(iter(self._known))]
        return caller

    def _token_holder(self, headers: Headers) -> Caller | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if secrets.compare_digest(token.encode(), self._address.token.encode()):
            return USER
        member_id = self._member_with_token(token)
        return None if member_id is None else Caller(member_id)

    def _refusal(self, scope: Scope, headers: Headers, caller: Caller | None) -> JSONResponse | None:
        if headers.get("host", "").lower() not in self._hosts:
            return error_response(403, f"The Host must be {self._hosts[0]}.")
        if "origin" in headers and headers["origin"] not in (f"http://{host}" for host in self._hosts):
            return error_response(403, "Requests from other origins are refused.")
        if caller is None:
            refusal = error_response(401, "Send the token from engine.json as `Authorization: Bearer <token>`.")
            refusal.headers["WWW-Authenticate"] = "Bearer"
            if CHALLENGE_HEADER in headers:
                refusal.headers[PROOF_HEADER] = self._address.proof(headers[CHALLENGE_HEADER])
                refusal.headers[VERSION_HEADER] = __version__
                refusal.headers[PROTOCOL_HEADER] = str(PROTOCOL)
            return refusal
        if not caller.has_rights:
            return error_response(403, "A set-up, a check or a git hook cannot use golutra-py as the user.")
        if "transfer-encoding" in headers:
            return error_response(411, "Send the body with a Content-Length.")
        if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            return error_response(413, f"A request has at most {limits.REQUEST_BYTES // 2**20} MB.")
        return None


async def _refuse(refusal: JSONResponse, receive: Receive, send: Send) -> None:
    """Answers at once, then discards the body: closing on it would reset a client that is still sending."""
    await send({"type": "http.response.start", "status": refusal.status_code, "headers": refusal.raw_headers})
    await send({"type": "http.response.body", "body": refusal.body, "more_body": True})
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_DISCARD_S):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
