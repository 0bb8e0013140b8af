"""The HTTP server that OpenCode runs beside its terminal interface."""

import asyncio
import base64
import contextlib
import json
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golutra_py.agents.record_file import Json
from golutra_py.agents.side_channel import SideChannel

if TYPE_CHECKING:
    import aiohttp

_USER = "opencode"
_RETRY_S = 0.2
_HELLO_TIMEOUT_S = 3  # a connection that is made while it starts is never answered
_REQUEST_TIMEOUT_S = 30


class OpenCodeApi(SideChannel):
    """Appends its events to a file, which then is read like any CLI's record and outlives the engine."""

    def __init__(self, events: Path, session_id: str | None, agent_shown: Callable[[], str]) -> None:
        self.session_id = session_id
        self.next_model: str | None = None  # `provider/model` to switch the session to; empty for the default
        self._events = events
        self._agent_shown = agent_shown
        self._password = secrets.token_urlsafe(24)
        self._aborting: asyncio.Task[None] | None = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]

    def arguments(self) -> list[str]:
        return ["--hostname", "127.0.0.1", "--port", str(self._port)]

    def variables(self) -> dict[str, str]:
        return {"OPENCODE_SERVER_USERNAME": _USER, "OPENCODE_SERVER_PASSWORD": self._password}

    async def run(self) -> None:
        with self._events.open("ab", buffering=0) as file:
            while True:
                try:
                    async with asyncio.timeout(_HELLO_TIMEOUT_S) as hello, self._request("GET", "/event") as response:
                        async for data in response.content.iter_any():
                            hello.reschedule(None)
                            self.is_open = True
                            file.write(data)
                except OSError:
                    pass
                if self.is_open:
                    self.is_open = False
                    file.write(b"\n")
                await asyncio.sleep(_RETRY_S)

    async def deliver(self, text: str) -> None:
        """Send the message to the agent that the terminal shows: who has switched to Plan expects no edits."""
        shown = self._agent_shown().casefold()
        try:
            agents = [agent["name"] for agent in await self._call("GET", "/agent")]
            self.session_id = self.session_id or (await self._call("POST", "/session", {}))["id"]
            model = {} if self.next_model is None else await self._model_fields(self.next_model)
        except (LookupError, TypeError) as error:
            self.is_open = False
            raise ConnectionError("its API has changed") from error
        agent = next(({"agent": name} for name in agents if name.casefold() == shown), {})
        await self._call("POST", "/tui/select-session", {"sessionID": self.session_id})
        prompt = {"parts": [{"type": "text", "text": text}], **agent, **model}
        await self._call("POST", f"/session/{self.session_id}/prompt_async", prompt)
        self.next_model = None

    async def _model_fields(self, name: str) -> Json:
        """Return the fields that pick the model; none without a default, since a guess could pick any provider."""
        provider, _, model = (name or (await self._call("GET", "/config")).get("model", "")).partition("/")
        return {"model": {"providerID": provider, "modelID": model}} if model else {}

    def interrupt(self) -> bool:
        async def abort() -> None:
            with contextlib.suppress(OSError):
                await self._call("POST", f"/session/{self.session_id}/abort", {})

        if self.is_open and self.session_id:
            self._aborting = asyncio.create_task(abort())
            return True
        return False

    async def _call(self, method: str, path: str, body: Json | None = None) -> Any:
        async with asyncio.timeout(_REQUEST_TIMEOUT_S), self._request(method, path, body) as response:
            return json.loads(await response.read() or "null")

    @contextlib.asynccontextmanager
    async def _request(
        self, method: str, path: str, body: Json | None = None
    ) -> "AsyncIterator[aiohttp.ClientResponse]":
        import aiohttp  # slow to import, and most engines never need it

        headers = {"Authorization": "Basic " + base64.b64encode(f"{_USER}:{self._password}".encode()).decode()}
        url = f"http://127.0.0.1:{self._port}{path}"
        try:
            async with aiohttp.request(
                method, url, json=body, headers=headers, timeout=aiohttp.ClientTimeout(), raise_for_status=True
            ) as response:
                yield response
        except (aiohttp.ClientError, ValueError) as error:
            raise ConnectionError(f"{method} {path}: {error}") from error
