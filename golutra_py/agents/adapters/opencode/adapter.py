"""How OpenCode is launched, and what its API and its screen say about it."""

import re
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import Adapter, Launch
from golutra_py.agents.adapters.opencode import screen, settings
from golutra_py.agents.adapters.opencode.api import Address, OpenCodeApi
from golutra_py.agents.adapters.opencode.arguments import read_arguments
from golutra_py.agents.adapters.opencode.commands import BUILT_IN
from golutra_py.agents.adapters.opencode.events import Events
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Dialog, Noted, Prompted, Recorded
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import CliCommand


class OpenCode(Adapter):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    install = "npm install -g opencode-ai"
    tested_version = "1.19.5"
    parent_markers = ("OPENCODE", "OPENCODE_PID")
    stale_session = re.compile("Session not found")
    port_taken = re.compile(r"Is port \d+ in use|database is locked")  # by another one that starts with it
    layout = screen.LAYOUT
    enter_needs_gap = True
    interrupt_keys = b"\x1b[27u" * 2  # two plain Escapes would be read as one key
    approval_arguments = MappingProxyType({"ask": (), "edits": (), "never": ("--auto",)})
    takes_provider = True
    loads_skills = True
    presets = presets_for(name, "chat_completions")
    credentials = ("OPENAI_API_KEY", "OPENAI_BASE_URL")
    steers = True
    panels = ("/status", "/help", "/debug")
    home_variable = "XDG_DATA_HOME"  # its sign-ins are kept there, and it has no variable of its own for that

    channel: OpenCodeApi

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._events = Events(time.time())
        self._theirs = read_arguments(launch.extra_args)
        self._keybinds: Json = {}
        self._shows_a_session = False
        self._entered = ""  # the last text, which may be a command that stands for a prompt
        self._our_command = ""  # that text, if it is a command from the chat

    def prepare(self) -> None:
        launch, theirs = self.launch, self._theirs
        if "--mini" in theirs.rest:
            raise RefusedError("OpenCode serves no API with --mini, so it could not be given messages.")
        if launch.provider and not (launch.model and launch.provider.endpoint):
            raise RefusedError(Phrase.PROFILE_NEEDS_MODEL.code(program=self.title))
        path = self.write_private("events.jsonl", "")
        address = Address.choose(theirs.values.get("--hostname"), theirs.port(), launch.env)
        self.channel = OpenCodeApi(path, address, self._events, lambda: screen.agent_shown(self.view()))
        self.channel.session_id = launch.session_id or (None if theirs.switches else theirs.values.get("--session"))
        self.channel.continues = bool(theirs.switches)
        if launch.switches_model or "--model" in theirs.values:
            self.channel.next_model = self._model()
        self._keybinds = settings.read_keybinds(launch.env, launch.cwd)
        self._record = RecordFile(path, self.parse, since=0, prefix=b"data:")

    def command(self) -> list[str]:
        session = ["--session", self.launch.session_id] if self.launch.session_id else self._theirs.opening()
        return [self.program, *self.channel.address.arguments(), *session, *self._other_arguments()]

    def chosen_arguments(self) -> list[str]:
        ours = [] if "--model" in self._theirs.values else self._model_arguments()
        return [*ours, *self.approval_arguments.get(self.launch.approval, ()), *self.launch.extra_args]

    def _other_arguments(self) -> list[str]:
        return [*self._model_arguments(), *self.approval_arguments.get(self.launch.approval, ()), *self._theirs.rest]

    def _model_arguments(self) -> list[str]:
        return ["--model", self._model()] if self._model() else []

    def _model(self) -> str:
        ours = f"{settings.PROVIDER}/{self.launch.model}" if self.launch.provider else self.launch.model
        return self._theirs.values.get("--model", ours)

    def environment(self) -> dict[str, str]:
        instructions = self.write_private("instructions.md", self.launch.introduction)
        config = settings.inline_config(self.launch, instructions, self._model())
        return super().environment() | self.channel.address.variables() | {"OPENCODE_CONFIG_CONTENT": config}

    def accepts_input(self) -> bool:
        """Wait for a fork to be shown: a message that is sent while it is made lands amid the copied ones."""
        is_forking = "--fork" in self._theirs.switches and not self.launch.session_id and not self._shows_a_session
        return self.channel.is_open and not is_forking

    def command_text(self, command: str) -> str:
        """Add no space: it runs a command only from the list of completions, which a space would close."""
        self._entered = self._our_command = command.strip()
        return self._our_command

    def enter_keys(self) -> bytes:
        is_completed = self._our_command.startswith("/") and len(self._our_command.split()) == 1
        actions = ("prompt.autocomplete.select",) if is_completed else ("prompt_submit", "input_submit")
        return settings.keys_for([self._keybinds.get(action) for action in actions]) or b"\r"

    def on_entered(self, text: str) -> None:
        self._entered, self._our_command = text.strip(), ""

    def on_cleared(self) -> None:
        self.session_id = self.channel.session_id = self._events.session_id = None
        self.channel.continues = False

    def answer_keys(self, dialog: Dialog, choice: int) -> bytes:
        return b"\x1b[C" * ((choice - dialog.selected) % len(dialog.choices)) + b"\r"

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        """Wait until the request has taken the box's place: a key or an abort before that would leave it open."""
        request = self._events.requests.first
        is_drawn = request and self.channel.is_open and read_screen(self.view(), self.layout).box is None
        return request.dialog if request and is_drawn else shown

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        request = self._events.requests.first
        if not (request and self.channel.is_open):
            await super().answer(dialog, answer, keys)
        else:
            await self.channel.reply(request, answer)

    def commands(self) -> list[CliCommand]:
        described = BUILT_IN | (self.channel.commands if self.channel else {})
        return [CliCommand(name=f"/{name}", description=words) for name, words in sorted(described.items())]

    def command_rows(self, rows: list[str]) -> list[str]:
        """Return only an open panel: no command prints into the conversation, which is redrawn all the same."""
        return screen.panel_rows(self.view())

    def signal(self, title: str) -> Activity | None:
        """Take the state from the API alone: the terminal passes on the escape codes in a reply."""
        self._shows_a_session = title.startswith("OC | ")
        return self._events.activity if self.channel.is_open else None

    def waiting(self) -> Code | None:
        return self._events.waiting()

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self._events.parse(record)

    def read_record(self) -> list[Recorded]:
        before = self._events.session_id
        entries = self._record.read_new() if self._record else []
        if self._events.session_id != before:
            self.channel.session_id = self._events.session_id
        self.session_id = self.channel.session_id
        if self._our_command == "/undo" and Noted(Phrase.REWOUND) in entries:
            self._our_command = ""
            self.channel.clear_box()  # the undone prompt is put back there, and would hold the queue as a draft
        return [self._as_typed(entry) if isinstance(entry, Prompted) else entry for entry in entries]

    def _as_typed(self, prompt: Prompted) -> Prompted:
        """Return the command that was entered, such as `/init`, in place of the prompt that it stands for."""
        entered, self._entered = self._entered, ""
        if entered.startswith("/") and entered.split()[0][1:] in self.channel.commands:
            return replace(prompt, text=entered)
        return prompt

    def record_since(self, moment: float) -> list[Recorded]:
        events = Events(moment)
        entries = RecordFile(
            Path(self.launch.scratch, "events.jsonl"), events.parse, since=0, prefix=b"data:"
        ).read_new()
        self.session_id = events.session_id
        return entries
