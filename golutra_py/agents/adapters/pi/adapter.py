"""The adapter for Pi."""

import itertools
import json
import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import KEY_VARIABLE, TOOL_VARIABLES, Adapter, Launch, Provider, ToolServer
from golutra_py.agents.adapters.menus import DOWN, ENTER, UP
from golutra_py.agents.adapters.pi import commands
from golutra_py.agents.adapters.pi.events import Events
from golutra_py.agents.adapters.pi.screen import LAYOUT, read_list
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Answer, Dialog, Recorded, View
from golutra_py.agents.record_file import Json
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import resource_dir
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import CliCommand

_APPROVAL_FLAG = "--golutra-approval"  # our extension's
_PROVIDER = "golutra"
_TOOL_TIMEOUT_S = 24 * 3600  # our tools keep their own time limits
_REPLY_TOKENS = 16_384
_SESSION_SWITCHES = ("--continue", "-c", "--resume", "-r")
_SESSION_OPTIONS = ("--session", "--session-id", "--fork")


class _Orders(SideChannel):
    """A folder that our extension watches. It reads each file once, in the order of their names."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = itertools.count()

    async def deliver(self, text: str) -> None:
        self._write({"type": "message", "text": text})

    def interrupt(self) -> bool:
        if self.is_open:
            self._write({"type": "interrupt"})
        return self.is_open

    def _write(self, order: Json) -> None:
        write_private(self._folder / f"{next(self._numbers):09}.json", json.dumps(order))


class Pi(Adapter):
    name = "pi"
    title = "Pi"
    program = "pi"
    install = "npm install -g @earendil-works/pi-coding-agent"
    tested_version = "1.10.0"
    parent_markers = ("PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE")
    stale_session = re.compile("No session found matching")
    starts_before_its_tools = True
    clears = ("/new",)
    approval_arguments = MappingProxyType({mode: (_APPROVAL_FLAG, mode) for mode in ("ask", "edits", "never")})
    takes_provider = True
    loads_skills = True
    presets = presets_for(name, "chat_completions")
    credentials = ("ANTHROPIC_API_KEY", "ANTHROPIC_OAUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY")
    layout = LAYOUT
    steers = True
    home_variable = "PI_CODING_AGENT_DIR"

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._events = Events(launch.cwd)
        self._last_command = ""

    def prepare(self) -> None:
        super().prepare()
        launch, orders = self.launch, self.launch.scratch / "orders"
        if launch.provider and not launch.model:
            raise RefusedError("Pi needs a model with a profile. Name one in the profile or for the member.")
        shutil.rmtree(orders, ignore_errors=True)
        orders.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.channel = _Orders(orders)
        self.write_private("events.jsonl", "")
        names_a_model = bool(launch.model) or "--model" in launch.extra_args
        set_up = {
            "folder": str(launch.scratch),
            "introduction": launch.introduction,
            "servers": {server.name: _server(server, launch) for server in launch.tools},
            "preapproved": [f"mcp__{server.name}__" for server in launch.tools if server.preapproved],
            "provider": launch.provider and _provider(launch.provider, launch.model),
            "returnsToDefaultModel": launch.switches_model and not names_a_model,  # a conversation keeps its model
        }
        self.write_private("set-up.json", json.dumps(set_up))

    def command(self) -> list[str]:
        theirs, skills = self.chosen_arguments(), self.launch.skills_to_load
        return [
            *(self.program, "--extension", str(resource_dir() / "pi-extension" / "index.js")),
            *(_APPROVAL_FLAG, "ask"),  # Pi has no setting for this, and no default should run everything unasked
            *(("--provider", _PROVIDER) if self.launch.provider else ()),
            *(("--skill", str(skills)) if skills else ()),
            *(["--session", self.session_id, *_without_session(theirs)] if self.session_id else theirs),
            *("--tui-mode", "regular"),  # the full screen has no scrollback
        ]

    def environment(self) -> dict[str, str]:
        ours = {"GOLUTRA_PI_SET_UP": str(self.launch.scratch / "set-up.json"), "PI_PROGRAM_STATUS": "1"}
        return super().environment() | ours

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self._events.read(record)

    def read_record(self) -> list[Recorded]:
        entries = super().read_record()
        if self.channel:
            self.channel.is_open = self._events.is_listening
        return entries

    def accepts_input(self) -> bool:
        return self._events.is_listening

    def waiting(self) -> Code | None:
        return Phrase.MODEL_RETRY.code(self._events.error) if self._events.error else None

    def commands(self) -> list[CliCommand]:
        found = self._events.commands | commands.BUILT_IN
        return [CliCommand(name=name, description=description) for name, description in sorted(found.items())]

    def command_text(self, command: str) -> str:
        self._last_command = command.strip().partition(" ")[0]
        return super().command_text(command)

    def command_rows(self, rows: list[str]) -> list[str]:
        return [] if self._last_command in commands.REDRAWING else rows

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        if shown is None and not self._events.has_model:
            return Dialog(Phrase.SIGN_IN, "Pi has no model that it can use. Type /login in its terminal.")
        if shown and shown.kind is Phrase.PERMISSION and (request := self._events.request):
            listed = read_list(self.view())
            choices = listed.choices if listed else ()
            return replace(shown, text=request.request(), diff=request.proposed_diff, choices=choices)
        return shown

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        def marks(choice: int, view: View) -> bool:
            listed = read_list(view)
            return listed is not None and (listed.choices, listed.selected) == (dialog.choices, choice)

        marked, wanted = dialog.selected, answer.choices[0]
        while marked != wanted:
            await keys.press(DOWN if marked < wanted else UP)
            marked += 1 if marked < wanted else -1
            await keys.expect(partial(marks, marked))
        await keys.press(ENTER)


def _server(server: ToolServer, launch: Launch) -> Json:
    return {
        "command": server.command[0],
        "args": server.command[1:],
        "env": {name: f"${{{name}}}" for name in TOOL_VARIABLES if name in launch.env},
        "exposure": "direct",
        "timeout": _TOOL_TIMEOUT_S,
    }


def _provider(provider: Provider, model: str) -> Json:
    described = {
        "id": model,
        "name": model,
        "reasoning": False,
        "input": ["text", "image"],
        "cost": {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0},
        "contextWindow": provider.context_size,
        "maxTokens": _REPLY_TOKENS,
    }
    return {
        "name": _PROVIDER,
        "baseUrl": provider.endpoint,
        "apiKey": f"${KEY_VARIABLE}",
        "api": "openai-completions",
        "models": [described],
    }


def _without_session(words: list[str]) -> list[str]:
    """Leave out the user's choice of a conversation, which counts only until the member has one."""
    left_out = (*_SESSION_SWITCHES, *_SESSION_OPTIONS)
    pairs = itertools.pairwise(["", *words])
    return [word for before, word in pairs if word not in left_out and before not in _SESSION_OPTIONS]
