"""Stands before every route of the phone page: a known Host and Origin, a session, its token, and a bounded form."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl, urlsplit

from starlette.datastructures import ImmutableMultiDict, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from golutra_py.phone.keys import Keys
from golutra_py.phone.rendering import Renderer
from golutra_py.phone.session import form_token, keep_session, session_of
from golutra_py.protocol.limits import MESSAGE_BYTES
from golutra_py.storage.devices import DoorAddress

FORM_BYTES = 4 * MESSAGE_BYTES  # a form writes a byte as up to three
PAIRING_FORM_BYTES = 2048
_FORM_FIELDS = 100
_FORM_S = 30
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with none at all, a browser would send our own forms with `Origin: null`
    "Cache-Control": "no-store",
}


def origins_at(host: str, address: DoorAddress) -> list[str]:
    """Return the origins whose requests arrive with this Host. A proxy may pass it on, drop its port, or replace it."""
    public = [address.public_url] if address.public_url else []
    if host in (f"127.0.0.1:{address.port}", f"localhost:{address.port}"):
        return [f"http://{host}", *public]
    name = host.removesuffix(":443")
    return [url for url in public if name in (urlsplit(url).netloc, urlsplit(url).hostname, "127.0.0.1", "localhost")]


class PhoneGuard:
    """Lets a request through with its `session` and `form` in its state. No header but the cookie says who asks."""

    def __init__(
        self, app: ASGIApp, keys: Keys, renderer: Renderer, explain: Callable[[Request, Exception], Awaitable[Response]]
    ) -> None:
        self._app = app
        self._keys = keys
        self._renderer = renderer
        self._explain = explain

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, has_begun = Request(scope, receive), False
        request.state.session = None

        async def send_guarded(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                MutableHeaders(scope=message).update(_HEADERS)
                if request.state.session and scope["path"] == "/":
                    keep_session(MutableHeaders(scope=message), request, self._keys.address)
            await send(message)

        try:
            refusal = await self._refusal(request)
            answer = await self._renderer.refusal(request, *refusal) if refusal else self._app
            await answer(scope, receive, send_guarded)
        except ClientDisconnect:
            pass
        except Exception as error:
            if has_begun:
                raise
            await (await self._explain(request, error))(scope, receive, send_guarded)

    async def _refusal(self, request: Request) -> tuple[int, str] | None:
        address, path = self._keys.address, request.scope["path"]
        origins = origins_at(request.headers.get("host", "").lower(), address)
        origin, only_reads = request.headers.get("origin"), request.method in ("GET", "HEAD")
        if not origins or not (origin in origins or (only_reads and origin is None)):
            return 403, "foreign"
        is_public, session = path == "/pair" or path.startswith("/static/"), session_of(request, address)
        if not (is_public or self._keys.admits(session)):
            return 401, "unpaired"
        if not only_reads:
            if (form := await _form_of(request, PAIRING_FORM_BYTES if is_public else FORM_BYTES)) is None:
                return 413, "too_large"
            request.state.form = form
            if not (is_public or self._keys.admits(session)):  # it may have been revoked while its form came in
                return 401, "unpaired"
            if not (is_public or secrets.compare_digest(form.get("token", "").encode(), form_token(session).encode())):
                return 403, "bad_request"
        request.state.session = None if is_public else session
        return None


async def _form_of(request: Request, most_bytes: int) -> ImmutableMultiDict[str, str] | None:
    """Return the request's form, or None if it is too large or too slow."""
    body = bytearray()
    try:
        async with asyncio.timeout(_FORM_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most_bytes:
                    return None
        fields = parse_qsl(body.decode(errors="replace"), max_num_fields=_FORM_FIELDS)
    except (TimeoutError, ValueError):
        return None
    return ImmutableMultiDict([(name, value.replace("\r\n", "\n")) for name, value in fields])
