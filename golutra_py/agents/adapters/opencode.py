"""OpenCode: its HTTP API as the way in, and that API's events for state and text."""

import json
import re
import time
from collections.abc import Iterable
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import KEY_VARIABLE, Adapter, Launch
from golutra_py.agents.adapters import opencode_screen
from golutra_py.agents.adapters.opencode_api import OpenCodeApi
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.observations import Activity, Dialog, Ended, Outcome, Prompted, Recorded, Said, UsedTool
from golutra_py.agents.record_file import Json, RecordFile, summarize, text_of
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase

_PROVIDER = "golutra"
_ASKS_BEFORE = {"ask": ("bash", "edit"), "edits": ("bash",)}


class _Events:
    """Parses events. Messages and parts repeat, and late parts and a second `idle` follow an interrupt or error."""

    def __init__(self, since: float) -> None:
        self.session_id: str | None = None
        self.activity: Activity | None = None
        self._since_ms = since * 1000
        self._children: set[str] = set()
        self._prompts: set[str] = set()
        self._prompt: str | None = None  # the message that began the turn under way
        self._replies: set[str] = set()
        self._texts: dict[str, str] = {}
        self._announced = self._refused = False
        self.requests: set[str] = set()  # for permission, still open; also those of subagents

    def parse(self, record: Json) -> Iterable[Recorded]:
        kind, event = record["type"], record["properties"]
        if kind == "permission.asked":
            self.requests.add(event["id"])
        elif kind == "permission.replied":
            self.requests.discard(event["requestID"])
        if kind == "server.connected":
            self.activity = Activity.IDLE
        elif kind in ("session.created", "session.updated") and event["info"].get("parentID"):
            self._children.add(event["info"]["id"])
        elif kind == "message.updated":
            self._on_message(event["info"])
        elif event.get("sessionID") != self.session_id:
            return
        elif kind == "session.status":
            self.activity = Activity.IDLE if event["status"]["type"] == "idle" else Activity.WORKING
        elif self._prompt:
            yield from self._in_turn(kind, event)

    def _on_message(self, info: Json) -> None:
        session_id = text_of(info["sessionID"])
        if session_id in self._children or (self._prompt and session_id != self.session_id):
            return
        if info["role"] == "user" and info["id"] not in self._prompts and info["time"]["created"] >= self._since_ms:
            self._prompts.add(info["id"])
            self.activity = Activity.WORKING  # its own `busy` may come seconds later
            self.session_id, self._prompt, self._announced, self._refused = session_id, info["id"], False, False
        elif self._prompt and info.get("parentID") == self._prompt and not info.get("summary"):
            self._replies.add(info["id"])

    def _in_turn(self, kind: str, event: Json) -> Iterable[Recorded]:
        if kind == "message.part.updated":
            yield from self._on_part(event["part"])
        elif kind == "message.part.delta" and event["partID"] in self._texts:
            self._texts[event["partID"]] += text_of(event["delta"])
            yield Said(event["partID"], self._texts[event["partID"]])
        elif kind == "permission.replied":
            self._refused = event["reply"] == "reject"
        elif kind == "session.idle" and self._replies:
            yield self._end(Outcome.INTERRUPTED if self._refused else Outcome.DONE)
        elif kind == "session.error" and event["error"]["name"] == "MessageAbortedError":
            yield self._end(Outcome.INTERRUPTED)
        elif kind == "session.error" and event["error"]["name"] != "ContextOverflowError":  # it compacts and goes on
            yield self._end(Outcome.ERROR, text_of(event["error"].get("data", {}).get("message")))

    def _on_part(self, part: Json) -> Iterable[Recorded]:
        has_words = part["type"] == "text" and not part.get("synthetic")
        if part["messageID"] == self._prompt and has_words and not self._announced:
            self._announced = True
            yield Prompted(text_of(part["text"]))
        elif part["messageID"] in self._replies and has_words:
            self._refused = False
            self._texts[str(part["id"])] = text_of(part["text"])
            yield Said(str(part["id"]), text_of(part["text"]))
        elif part["messageID"] in self._replies and part["type"] == "tool":
            yield UsedTool(str(part["id"]), text_of(part["tool"]), summarize(part["state"]["input"]))

    def _end(self, outcome: Outcome, detail: str = "") -> Ended:
        self._prompt, self._replies, self._texts, self.requests = None, set(), {}, set()
        return Ended(outcome, detail)


class OpenCode(Adapter):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    install = "npm install -g opencode-ai"
    tested_version = "1.19.5"
    parent_markers = ("OPENCODE", "OPENCODE_PID")
    stale_session = re.compile("Session not found")
    port_taken = re.compile(r"Is port \d+ in use")
    layout = opencode_screen.LAYOUT
    enter_needs_gap = True
    interrupt_keys = b"\x1b[27u" * 2  # two plain Escapes would be read as one key
    approval_arguments = MappingProxyType({"ask": (), "edits": (), "never": ("--auto",)})
    takes_provider = True
    presets = presets_for(name, "chat_completions")
    credentials = ("OPENAI_API_KEY", "OPENAI_BASE_URL")

    channel: OpenCodeApi

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._events = _Events(time.time())

    def prepare(self) -> None:
        path = self.write_private("events.jsonl", "")
        self.channel = OpenCodeApi(path, self.session_id, lambda: opencode_screen.agent_shown(self.view()))
        if self.launch.switches_model:
            self.channel.next_model = self._model()
        self._record = RecordFile(path, self.parse, since=0, prefix=b"data:")

    def command(self) -> list[str]:
        session = ["--session", self.session_id] if self.session_id else []
        return [self.program, *self.channel.arguments(), *session, *self.chosen_arguments()]

    def chosen_arguments(self) -> list[str]:
        arguments = super().chosen_arguments()
        return ["--model", self._model(), *arguments[2:]] if self.launch.model else arguments

    def _model(self) -> str:
        return f"{_PROVIDER}/{self.launch.model}" if self.launch.provider else self.launch.model

    def environment(self) -> dict[str, str]:
        env = super().environment()
        try:
            config = _merged(json.loads(env.get("OPENCODE_CONFIG_CONTENT") or "{}"), self._config())
        except (ValueError, TypeError) as error:
            raise RefusedError("OPENCODE_CONFIG_CONTENT does not hold a plain JSON object.") from error
        return env | self.channel.variables() | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}

    def _config(self) -> Json:
        """Return our configuration, which OpenCode merges into the user's."""
        launch = self.launch
        permission: Json = {tool: {"*": "ask"} for tool in _ASKS_BEFORE.get(launch.approval, ())}
        permission |= {f"{server.name}_*": "allow" if server.preapproved else "ask" for server in launch.tools}
        if launch.attachments:
            permission["external_directory"] = {str(launch.attachments / "*"): "allow"}
        config: Json = {
            "instructions": [str(self.write_private("instructions.md", launch.introduction))],
            "mcp": {server.name: {"type": "local", "command": server.command} for server in launch.tools},
            "permission": permission,
        }
        if launch.model:
            config["model"] = self._model()
        if launch.provider:
            if not (launch.model and launch.provider.endpoint):
                raise RefusedError(Phrase.PROFILE_NEEDS_MODEL.code(program=self.title))
            options = {"baseURL": launch.provider.endpoint, "apiKey": f"{{env:{KEY_VARIABLE}}}"}
            provider = {"npm": "@ai-sdk/openai-compatible", "models": {launch.model: {}}, "options": options}
            config |= {"provider": {_PROVIDER: provider}, "small_model": self._model()}
        return config

    def accepts_input(self) -> bool:
        return self.channel.is_open

    def command_text(self, command: str) -> str:
        """Add no space: it runs a command only from the list of completions, which a space would close."""
        return command.strip()

    def on_cleared(self) -> None:
        self.session_id = self.channel.session_id = self._events.session_id = None

    def answer_keys(self, dialog: Dialog, choice: int) -> bytes:
        return b"\x1b[C" * ((choice - dialog.selected) % len(dialog.choices)) + b"\r"

    def signal(self, title: str) -> Activity | None:
        """Take the state from the API alone: the terminal passes on the escape codes in a reply."""
        if not self.channel.is_open:
            return None
        return Activity.BLOCKED if self._events.requests else self._events.activity

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self._events.parse(record)

    def read_record(self) -> list[Recorded]:
        before = self._events.session_id
        entries = self._record.read_new() if self._record else []
        if self._events.session_id != before:
            self.channel.session_id = self._events.session_id
        self.session_id = self.channel.session_id
        return entries

    def record_since(self, moment: float) -> list[Recorded]:
        events = _Events(moment)
        entries = RecordFile(
            Path(self.launch.scratch, "events.jsonl"), events.parse, since=0, prefix=b"data:"
        ).read_new()
        self.session_id = events.session_id
        return entries


def _merged(theirs: Json, ours: Json) -> Json:
    merged = {**theirs}
    for name, value in ours.items():
        old = merged.get(name)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[name] = _merged(old, value)
        else:
            merged[name] = old + value if isinstance(old, list) and isinstance(value, list) else value
    return merged
