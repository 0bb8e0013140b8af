"""Requests to a forge's REST API: with its token, conditional where that can be, and over all pages."""

import asyncio
import contextlib
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.shells.web import client_options

if TYPE_CHECKING:
    from httpx2 import AsyncClient, Response

_LIMIT_S = 30
_PAUSE_S = 60  # after a rate limit that names no time
_KEPT_ANSWERS = 2000
_MOST_PAGES = 100
_LOG_BYTES = 64 * 1024


class Trouble(Enum):
    """Why a forge gave no answer."""

    OFFLINE = auto()  # or it has a fault of its own
    RATE_LIMIT = auto()
    SIGN_IN = auto()
    MISSING = auto()
    REFUSED = auto()


class ForgeError(RefusedError):
    """A request that a forge or a remote did not answer. `retry_at` is the time that it named for the next."""

    def __init__(self, trouble: Trouble, reason: Code, retry_at: float = 0) -> None:
        super().__init__(reason)
        self.trouble = trouble
        self.reason = reason
        self.retry_at = retry_at

    @property
    def passes(self) -> bool:
        """Whether it ends without the user."""
        return self.trouble in (Trouble.OFFLINE, Trouble.RATE_LIMIT)


class _Answer(NamedTuple):
    etag: str
    body: Any
    has_next: bool


class Api:
    """One account's way to one forge. `find_token` is asked again whenever the token is not accepted."""

    def __init__(self, root: str, find_token: Callable[[], Awaitable[str]], env: dict[str, str]) -> None:
        self.host = urlsplit(root).netloc
        self.is_quota_low = False  # half of it is used, by whomever
        self._root = root
        self._find_token = find_token
        self._env = env
        self._token = ""
        self._client: AsyncClient | None = None
        self._answers: OrderedDict[str, _Answer] = OrderedDict()
        self._paused_until = 0.0
        self._one_at_a_time = asyncio.Lock()  # as GitHub asks

    async def close(self) -> None:
        async with self._one_at_a_time:
            if client := self._client:
                self._client = None
                await client.aclose()

    async def token(self) -> str:
        self._token = self._token or (await self._find_token()).strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            self._token = ""
            raise ForgeError(Trouble.SIGN_IN, Phrase.FORGE_WITHOUT_TOKEN.code(host=self.host))
        return self._token

    async def get(self, path: str, **query: str | int) -> Any:
        return (await self._read(path, query)).body

    async def pages(self, path: str, key: str = "", **query: str | int) -> list[Any]:
        """Return the entries of a list from all of its pages. With `key`, each page is an object that holds them."""
        entries: list[Any] = []
        for page in range(1, _MOST_PAGES + 1):
            answer = await self._read(path, query | {"page": page})
            entries += (found := (answer.body[key] if key else answer.body) or [])
            # A full page keeps its ETag when a further one begins.
            if not (answer.has_next or (answer.etag and len(found) == query.get("per_page"))):
                break
        return entries

    async def post(self, path: str, **body: object) -> Any:
        return self._json(await self._request("POST", path, json=body))

    async def end_of_text(self, path: str) -> str:
        """Return the last part of a text, which another host may serve. That one gets no token."""
        answer = await self._request("GET", path)
        return answer.content[-_LOG_BYTES:].decode(errors="replace").replace(self._token, "***")

    async def _read(self, path: str, query: dict[str, str | int]) -> _Answer:
        address = f"{path}?{urlencode(query)}" if query else path
        known = self._answers.get(address)
        answer = await self._request("GET", address, {"If-None-Match": known.etag} if known else {})
        if not (known and answer.status_code == 304):
            known = _Answer(answer.headers.get("etag", ""), self._json(answer), "next" in answer.links)
        self._answers.pop(address, None)
        if known.etag:
            self._answers[address] = known
            if len(self._answers) > _KEPT_ANSWERS:
                self._answers.popitem(last=False)
        return known

    async def _request(self, method: str, path: str, headers: dict[str, str] | None = None, **more: Any) -> "Response":
        httpx = await asyncio.to_thread(__import__, "httpx2")  # slow to import, and most engines never need it
        headers = {"Authorization": f"token {await self.token()}", "Accept": "application/json", **(headers or {})}
        async with self._one_at_a_time:
            if time.time() < self._paused_until:
                raise self._rate_limit()
            try:
                self._client = self._client or await asyncio.to_thread(
                    httpx.AsyncClient, **client_options(self._root, self._env), timeout=_LIMIT_S
                )
                answer = await self._client.request(
                    method, self._root + path, headers=headers, follow_redirects=method == "GET", **more
                )
            except (httpx.HTTPError, OSError) as error:
                raise ForgeError(Trouble.OFFLINE, Phrase.FORGE_OFFLINE.code(str(error), host=self.host)) from None
        with contextlib.suppress(KeyError, ValueError):
            self.is_quota_low = 2 * int(answer.headers["x-ratelimit-remaining"]) < int(
                answer.headers["x-ratelimit-limit"]
            )
        if not (answer.is_success or answer.status_code == 304):
            raise self._error(answer)
        return answer

    def _error(self, answer: "Response") -> ForgeError:
        status, headers, words = answer.status_code, answer.headers, self._words(answer)
        is_spent = headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and (is_spent or "retry-after" in headers or "rate limit" in words)):
            self._paused_until = time.time() + _PAUSE_S
            with contextlib.suppress(KeyError, ValueError):
                self._paused_until = (
                    time.time() + int(headers["retry-after"])
                    if "retry-after" in headers or not is_spent
                    else int(headers["x-ratelimit-reset"])
                )
            return self._rate_limit()
        if status == 401:
            self._token = ""
            return ForgeError(Trouble.SIGN_IN, Phrase.FORGE_SIGN_IN.code(host=self.host))
        if status >= 500:
            return ForgeError(Trouble.OFFLINE, Phrase.FORGE_OFFLINE.code(f"HTTP {status}", host=self.host))
        if status in (404, 410):
            return ForgeError(Trouble.MISSING, Phrase.FORGE_LACKS.code(answer.url.path, host=self.host))
        return ForgeError(Trouble.REFUSED, Phrase.FORGE_REFUSED.code(words, host=self.host))

    def _rate_limit(self) -> ForgeError:
        reason = Phrase.FORGE_RATE_LIMIT.code(host=self.host, until=self._paused_until)
        return ForgeError(Trouble.RATE_LIMIT, reason, self._paused_until)

    def _words(self, answer: "Response") -> str:
        """Return what the forge says of an error."""
        words = f"HTTP {answer.status_code}"
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
            words = str((body := answer.json())["message"])
            words = "\n".join([words, *(str(one.get("message", "")) for one in body.get("errors") or [])]).strip()
        return words.replace(self._token, "***") if self._token else words

    def _json(self, answer: "Response") -> Any:
        try:
            return answer.json()
        except ValueError:  # such as the page of a hotel's network
            raise ForgeError(Trouble.OFFLINE, Phrase.FORGE_OFFLINE.code("Not JSON", host=self.host)) from None
