"""How OpenCode is launched, and what its API and its screen say about it."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import Adapter, facet
from golutra_py.agents.adapters.kit.arguments import Flags
from golutra_py.agents.adapters.kit.keystrokes import ENTER, ESCAPE_ALONE, RIGHT
from golutra_py.agents.adapters.opencode import screen, settings
from golutra_py.agents.adapters.opencode.api import Address, OpenCodeApi
from golutra_py.agents.adapters.opencode.archive import DATA, OpenCodeArchive
from golutra_py.agents.adapters.opencode.commands import OpenCodeCommands
from golutra_py.agents.adapters.opencode.events import Events
from golutra_py.agents.adapters.opencode.models import listed_models
from golutra_py.agents.facets import Dialogs, Record, Signals, Typing
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Noted, Prompted, Recorded, ShownQuestion
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import create_private
from golutra_py.protocol.models import ListedModel
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.policies import CliFiles, settings_in
from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.users_files import in_home
from golutra_py.sandbox.variables import MODEL_KEY

_MAX_PORT = 65535
_SETTINGS = (".config/opencode", ".local/state/opencode")


class _Record(Record["OpenCode"]):
    def __init__(self, cli: "OpenCode") -> None:
        super().__init__(cli)
        self.events = Events(time.time())
        self.entered = ""  # the last text, which may be a command that stands for a prompt
        self.file: RecordFile = RecordFile(self.launch.scratch / "events.jsonl", self.parse, since=0, prefix=b"data:")

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self.events.parse(record)

    def open(self) -> None:
        self.launch.write(self.file.path.name, "")

    def on_entered(self, text: str) -> None:
        self.entered = text.strip()

    def on_cleared(self) -> None:
        self.session_id = self.cli.channel.session_id = self.events.session_id = None
        self.cli.channel.continues, self.cli.channel.forked_at = False, None

    def read_new(self) -> list[Recorded]:
        api, commands, before = self.cli.channel, self.cli.own_commands, self.events.session_id
        entries = self.file.read_new()
        if self.events.session_id != before:
            api.session_id = self.events.session_id
        self.session_id = api.session_id
        if commands.typed == "/undo" and any(isinstance(entry, Noted) for entry in entries):
            commands.typed = ""
            api.clear_box()  # the undone prompt is put back there, and would hold the queue as a draft
        return [self._take_as_typed(entry) if isinstance(entry, Prompted) else entry for entry in entries]

    def _take_as_typed(self, prompt: Prompted) -> Prompted:
        """Return the command that was entered, such as `/init`, in place of the prompt that it stands for."""
        entered, self.entered = self.entered, ""
        is_command = entered.startswith("/") and entered.split()[0][1:] in self.cli.channel.commands
        return replace(prompt, text=entered) if is_command else prompt

    def recover(self, moment: float) -> list[Recorded]:
        self.events = Events(moment)
        entries = self.file.read_new()
        self.session_id = self.events.session_id
        return entries


class _Signals(Signals["OpenCode"]):
    _shows_a_session = False

    def activity(self, title: str) -> Activity | None:
        """Take the state from the API alone: the terminal passes on the escape codes in a reply."""
        return self.cli.record.events.activity if self.cli.channel.is_open else None

    def accepts_input(self) -> bool:
        """Wait for a fork to be shown: a message that is sent while it is made lands amid the copied ones."""
        is_forking = self.launch.fork_of or (self.cli.theirs.has("--fork") and not self.launch.session_id)
        return super().accepts_input() and (self._shows_a_session or not is_forking)

    def follow(self, title: str) -> None:
        self._shows_a_session = title.startswith("OC | ")

    def follow_retry(self) -> None:
        self.waiting = self.cli.record.events.waiting()


class _Typing(Typing["OpenCode"]):
    enter_needs_gap = True

    def __init__(self, cli: "OpenCode") -> None:
        super().__init__(cli)
        self._keybinds = settings.read_keybinds(self.launch.env, self.launch.cwd)

    def enter_keys(self) -> bytes:
        is_completed = re.fullmatch(r"/\S*", self.cli.own_commands.typed)
        actions = ("prompt.autocomplete.select",) if is_completed else ("prompt_submit", "input_submit")
        return settings.keys_for([self._keybinds.get(action) for action in actions]) or ENTER

    def interrupt_keys(self) -> bytes:
        return ESCAPE_ALONE * 2


class _Dialogs(Dialogs["OpenCode"]):
    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        """Wait until the request has taken the box's place: a key or an abort before that would leave it open."""
        request = self.cli.record.events.requests.first
        return request.question if request and self.cli.channel.is_open and self.reading().box is None else shown

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        if (request := self.cli.record.events.requests.first) and self.cli.channel.is_open:
            await self.cli.channel.reply(request, answer)
        else:
            await keys.press(RIGHT * ((answer.choices[0] - question.selected) % len(question.choices)) + ENTER)


class OpenCode(Adapter):
    name = program = "opencode"
    title = "OpenCode"
    install = "npm install -g opencode-ai"
    tested_version = "1.19.5"
    layout = screen.LAYOUT
    archive = OpenCodeArchive
    forks = True
    loads_skills = True
    # It cannot take a flag twice.
    flags = Flags(
        *("--model|-m NAME", "--port NUMBER", "--hostname NAME"),
        session=("--session|-s ID", "--prompt TEXT", "--continue|-c", "--fork"),
    )
    approval_arguments = MappingProxyType({"ask": (), "edits": (), "never": ("--auto",)})
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")  # it calls them variants of a model
    credentials = ("OPENAI_API_KEY", "OPENAI_BASE_URL")
    api = "chat_completions"
    home_variable = "XDG_DATA_HOME"  # its sign-ins are kept there, and it has no variable of its own for that
    project_settings = (".opencode", "opencode.json", "opencode.jsonc")
    own_project_files = MappingProxyType(
        {".opencode/.gitignore": "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore"}
    )
    parent_markers = ("OPENCODE", "OPENCODE_PID", "OPENCODE_EDITOR_SSE_PORT", "OPENCODE_CALLER")
    pinned_variables = MappingProxyType({"OPENCODE_DISABLE_AUTOUPDATE": "1"})
    account_keys = rf"{MODEL_KEY}|OPENCODE_(AUTH_CONTENT|API_KEY|CONSOLE_TOKEN)"
    stale_session = re.compile("Session not found")
    port_taken = re.compile(r"Is port \d+ in use|database is locked")  # by another one that starts with it
    channel: OpenCodeApi

    record = facet(_Record)
    signals = facet(_Signals)
    typing = facet(_Typing)
    dialogs = facet(_Dialogs)
    own_commands = facet(OpenCodeCommands)

    def prepare(self) -> None:
        launch, theirs, port = self.launch, self.theirs, self.theirs.value("--port") or "0"
        if theirs.has("--mini"):
            raise RefusedError("OpenCode serves no API with --mini, so it could not be given messages.")
        if launch.provider and not (launch.model and launch.provider.endpoint):
            raise RefusedError(Phrase.PROFILE_NEEDS_MODEL.code(program=self.title))
        if not (port.isdecimal() and int(port) <= _MAX_PORT):
            raise RefusedError(f"--port takes a number up to {_MAX_PORT}, not {port!r}.")
        super().prepare()
        launch.write("instructions.md", launch.introduction)
        address = Address.choose(theirs.value("--hostname"), int(port), launch.env)
        api = OpenCodeApi(self.record.file.path, address, self.record.events, lambda: screen.agent_shown(launch.view()))
        api.continues = theirs.has("--continue", "--fork")
        api.forked_at = time.time() if launch.fork_of else None
        api.session_id = launch.session_id or (None if api.continues else theirs.value("--session"))
        api.next_model = self._model() if launch.switches_model or theirs.has("--model") else None
        api.variant = launch.effort
        self.channel = api

    def command(self) -> list[str]:
        """Return the command. The user's flags choose and begin a conversation only until the member has one."""
        session = [f"{flag}={self.theirs.value(flag)}" for flag in ("--session", "--prompt") if self.theirs.has(flag)]
        session += self.theirs.only("--continue", "--fork")
        session += [f"--session={self.launch.fork_of}", "--fork"] if self.launch.fork_of else []
        return [
            *(self.program, *self.channel.address.arguments()),
            *(["--session", self.launch.session_id] if self.launch.session_id else session),
            *self._model_arguments(),
            *self.chosen_arguments().without(*self.flags.known),
        ]

    @classmethod
    def files_to_confine(cls, env: Mapping[str, str], cwd: str, arguments: Sequence[str]) -> CliFiles:
        """Share its database. SQLite writes beside that, so the folder is open, but none of those in it."""
        data = in_home(env, DATA)
        for name in ("bin", "snapshot"):  # they hold programs, and git's settings
            (data / name).mkdir(0o700, parents=True, exist_ok=True)
        create_private(data / "opencode.db")
        settings = {
            name: path for usual in _SETTINGS for name, path in settings_in(in_home(env, usual), Path(usual)).items()
        }
        return CliFiles(
            settings=settings,
            conversations={f"{DATA}/{path.name}": path for path in data.glob("*.db")},
            sign_ins={f"{DATA}/{name}": data / name for name in ("auth.json", "mcp-auth.json")},
            rules={data: Access.WRITE, **dict.fromkeys(filter(Path.is_dir, data.iterdir()), Access.READ)},
            keys=cls.own_keys,
        )

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        return listed_models(env)

    def _model_arguments(self) -> list[str]:
        return ["--model", self._model()] if self._model() else []

    def _model(self) -> str:
        ours = f"{settings.PROVIDER}/{self.launch.model}" if self.launch.provider else self.launch.model
        return self.theirs.value("--model") or ours

    def environment(self) -> dict[str, str]:
        config = settings.inline_config(self.launch, self.launch.scratch / "instructions.md", self._model())
        return super().environment() | self.channel.address.variables() | {"OPENCODE_CONFIG_CONTENT": config}
