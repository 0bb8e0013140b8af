"""The HTTP server that OpenCode runs beside its terminal interface."""

import asyncio
import base64
import contextlib
import json
import re
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from golutra_py.agents.adapters.opencode.events import Events
from golutra_py.agents.adapters.opencode.requests import Request
from golutra_py.agents.adapters.opencode.settings import PROVIDER
from golutra_py.agents.observations import Answer, QuestionKind
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import Command, Shape, at, parse_json
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.files import open_plain
from golutra_py.protocol.http_client import HttpClient

_LOOPBACK = "127.0.0.1"
_RETRY_S = 0.2
_HELLO_TIMEOUT_S = 3  # a connection that is made while it starts is never answered
_REQUEST_TIMEOUT_S = 300  # giving up on a request while it sets a project up makes it abort every later prompt
_FORKS_TITLE = re.compile(r"\(fork #\d+\)$")
_Listed = TypeVar("_Listed", bound=Shape)


class _Session(Shape):
    id: str
    title: str = ""
    created_ms: float = at("time.created", default=0)
    provider: str = at("model.providerID", default="")


class _Model(Shape):
    context: int = at("limit.context", default=0)


class _Provider(Shape):
    id: str
    models: dict[str, _Model]


class _Config(Shape):
    model: str = ""
    providers: tuple[_Provider, ...] = ()


@dataclass(frozen=True)
class Address:
    """Where the server listens, and how to sign in to it."""

    host: str
    port: int
    user: str
    password: str = field(repr=False)

    @classmethod
    def choose(cls, host: str | None, port: int, env: Mapping[str, str]) -> Self:
        """Keep what the user chose, so that their own clients can attach, and pick the rest."""
        if not port:
            with socket.create_server((_LOOPBACK, 0)) as probe:
                port = probe.getsockname()[1]
        password = env.get("OPENCODE_SERVER_PASSWORD") or secrets.token_urlsafe(24)
        return cls(host or _LOOPBACK, port, env.get("OPENCODE_SERVER_USERNAME") or "opencode", password)

    def arguments(self) -> list[str]:
        return ["--hostname", self.host, "--port", str(self.port)]

    def variables(self) -> dict[str, str]:
        return {"OPENCODE_SERVER_USERNAME": self.user, "OPENCODE_SERVER_PASSWORD": self.password}

    def url(self) -> str:
        host = {"0.0.0.0": _LOOPBACK, "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def authorization(self) -> str:
        return "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()


class OpenCodeApi(SideChannel):
    """A client of the server. It appends the events to a file, which is read as a record and outlives the engine."""

    reports_state = True

    def __init__(self, record: Path, address: Address, events: Events, agent_shown: Callable[[], str]) -> None:
        self.address = address
        self.session_id: str | None = None
        self.continues = False  # without an id, go on in the latest session, which the terminal then shows
        self.forked_at: float | None = None  # without an id, go on in the fork that a launch at this time has made
        self.next_model: str | None = None  # `provider/model` to switch the session to; empty for the default
        self.variant = ""  # the reasoning effort, which goes with each prompt
        self.commands: dict[str, str] = {}  # those that stand for a prompt, to their descriptions
        self._record = record
        self._events = events
        self._agent_shown = agent_shown
        self._requests: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        with open(self._record, "ab", buffering=0, opener=open_plain) as file:
            while True:
                try:
                    async with asyncio.timeout(_HELLO_TIMEOUT_S):
                        await self._call("GET", "/global/health")
                    async with self._request("GET", "/event") as pieces:
                        async for data in pieces:
                            if not self.is_open:
                                self.is_open = True
                                self._start(self._list_commands)
                                self._start(self._list_context_sizes)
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
            agents = [agent.name for agent in await self._list(Command, "/agent")]
            self.session_id = self.session_id or await self._find_session()
            model = {} if self.next_model is None else await self._model_fields(self.next_model)
        except ValidationError as error:
            self.is_open = False
            raise ConnectionError("its API has changed") from error
        agent = next(({"agent": name} for name in agents if name.casefold() == shown), {})
        await self._call("POST", "/tui/select-session", {"sessionID": self.session_id})
        prompt = {"parts": [{"type": "text", "text": text}], **agent, **model}
        prompt |= {"variant": self.variant} if self.variant else {}
        await self._call("POST", f"/session/{self.session_id}/prompt_async", prompt)
        self.next_model = None

    async def _model_fields(self, name: str) -> Json:
        """Return the fields that pick the model; none without a default, since a guess could pick any provider."""
        provider, _, model = (name or _Config.of(await self._call("GET", "/config")).model).partition("/")
        return {"model": {"providerID": provider, "modelID": model}} if model else {}

    async def _find_fork(self, since: float) -> str:
        """Return the fork. The latest session would not do: its source may have gone on elsewhere since."""
        listed = await self._list(_Session, f"/session?roots=true&start={round(since * 1000)}")
        forks = [one for one in listed if one.created_ms >= since * 1000 and _FORKS_TITLE.search(one.title)]
        # Another launch may have forked too. Our events tell of ours, unless it was made before they began.
        ours = [one for one in forks if self._events.knows(one.id)] or forks
        if not ours:
            raise ConnectionError("it has made no fork")
        return min(ours, key=lambda one: one.created_ms).id

    async def _find_session(self) -> str:
        if self.forked_at is not None:
            return await self._find_fork(self.forked_at)
        sessions = await self._list(_Session, "/session?roots=true&limit=1") if self.continues else []
        if sessions and sessions[0].provider == PROVIDER:
            self.next_model = self.next_model or ""  # that was a profile's model, which this launch may not have
        return (sessions[0] if sessions else _Session.of(await self._call("POST", "/session", {}))).id

    async def _list_commands(self) -> None:
        self.commands = {each.name: each.description for each in await self._list(Command, "/command")}

    async def _list_context_sizes(self) -> None:
        for provider in _Config.of(await self._call("GET", "/config/providers")).providers:
            sizes = {(provider.id, name): model.context for name, model in provider.models.items()}
            self._events.context_sizes |= {model: size for model, size in sizes.items() if size}

    async def reply(self, request: Request, answer: Answer) -> None:
        """Answer a request by its id. If that fails, the request stays open, and so does its card."""
        if body := request.take(answer):
            with contextlib.suppress(OSError):
                await self._call("POST", f"{request.route}/reply", body)

    def interrupt(self) -> bool:
        session_id = self._events.running_session or self.session_id
        return self._abort({session_id} if session_id else set())

    def stop_background(self) -> bool:
        return self._abort(set(self._events.tasks.values()))

    def _abort(self, session_ids: set[str]) -> bool:
        """Abort the sessions, and with them their background subagents."""
        if not self.is_open:
            return False
        for request in self._events.requests.open.values():
            if request.session_id in session_ids and request.question.kind is not QuestionKind.PERMISSION:
                self._start(partial(self._call, "POST", f"{request.route}/reject", {}))  # it would stay on the screen
        for session_id in session_ids:
            self._start(partial(self._call, "POST", f"/session/{session_id}/abort", {}))
        return bool(session_ids)

    def clear_box(self) -> None:
        self._start(partial(self._call, "POST", "/tui/clear-prompt", {}))

    def _start(self, request: Callable[[], Awaitable[object]]) -> None:
        """Make a request that nothing waits for."""

        async def make() -> None:
            with contextlib.suppress(OSError, ValidationError):
                await request()

        task = asyncio.create_task(make())
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)

    async def _list(self, shape: type[_Listed], path: str) -> list[_Listed]:
        return [shape.of(each) for each in TypeAdapter(list[object]).validate_python(await self._call("GET", path))]

    async def _call(self, method: str, path: str, body: Json | None = None) -> object:
        async with asyncio.timeout(_REQUEST_TIMEOUT_S), self._request(method, path, body) as pieces:
            return parse_json(b"".join([piece async for piece in pieces]))

    @contextlib.asynccontextmanager
    async def _request(self, method: str, path: str, body: Json | None = None) -> AsyncIterator[AsyncIterator[bytes]]:
        """Yield the pieces of the answer's body. Each request has a connection of its own."""
        headers = {"Authorization": self.address.authorization(), "Content-Type": "application/json"}
        content = b"" if body is None else json.dumps(body).encode()
        with contextlib.closing(HttpClient()) as http:
            async with http.stream(method, self.address.url() + path, headers, content) as (response, pieces):
                if response.status >= 400:
                    raise ConnectionError(f"{method} {path}: {response.status}")
                yield pieces
