"""The adapter for GitHub Copilot CLI."""

import re
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import CLOCK_SLACK_S, Adapter, Launch, Provider
from golutra_py.agents.adapters import commented_json
from golutra_py.agents.adapters.command_files import commands_with
from golutra_py.agents.adapters.copilot import launch as launching
from golutra_py.agents.adapters.copilot.commands import BUILT_IN
from golutra_py.agents.adapters.copilot.events import Events
from golutra_py.agents.adapters.copilot.inbox import Inbox
from golutra_py.agents.adapters.copilot.permissions import press_answer
from golutra_py.agents.adapters.copilot.screen import LAYOUT, conversation_rows, read_choices
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Dialog, Recorded
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import CliCommand

_EVENTS = "events.jsonl"
_PROVIDER_SETTINGS = (
    *("BASE_URL", "TYPE", "API_KEY", "API_KEY_COMMAND", "BEARER_TOKEN", "HEADERS", "WIRE_API", "TRANSPORT"),
    *("MODEL_ID", "WIRE_MODEL", "MAX_PROMPT_TOKENS", "MAX_OUTPUT_TOKENS"),
)


class Copilot(Adapter):
    name = "copilot"
    title = "GitHub Copilot CLI"
    program = "copilot"
    install = "npm install -g @github/copilot"
    tested_version = "1.0.102"
    parent_markers = ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "COPILOT_LOADER_PID", "COPILOT_RUN_APP")
    stale_session = re.compile("No session, task, or name matched")
    layout = LAYOUT
    enter_needs_gap = True
    starts_before_its_tools = True
    interrupt_keys = b"\x1b[27u" * 2  # two plain Escapes would be read as one key
    approval_arguments = MappingProxyType({"ask": (), "edits": ("--allow-tool=write",), "never": ("--allow-all",)})
    takes_provider = True
    loads_skills = True
    presets = presets_for(name, "chat_completions")
    credentials = tuple(f"COPILOT_PROVIDER_{setting}" for setting in _PROVIDER_SETTINGS)
    steers = True
    home_variable = "COPILOT_HOME"

    channel: Inbox

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self.channel = Inbox(launch.scratch / "inbox")
        self._events = Events(launch.cwd)
        self._own_record: RecordFile | None = None
        self._was_heard = False

    def prepare(self) -> None:
        launch = self.launch
        if launch.provider and launch.provider.endpoint and not launch.model:
            raise RefusedError(Phrase.PROFILE_NEEDS_MODEL.code(program=self.title))
        shutil.rmtree(launch.scratch / "inbox", ignore_errors=True)  # an order for the last process must not run now
        launching.write_files(launch)
        self._record = RecordFile(self.write_private(_EVENTS, ""), self.parse, since=0)

    def command(self) -> list[str]:
        """Return the command. The user's own flags pick the conversation until the member has one."""
        chosen = self.chosen_arguments()
        rest = launching.without_session_flags(chosen)
        if self.session_id:
            chosen = [f"--resume={self.session_id}", *rest]
            if self.launch.switches_model and not any(word.startswith("--model") for word in rest):
                chosen += ["--model", self._default_model()]  # or the conversation would keep its last one
        elif chosen == rest:
            self.session_id = str(uuid.uuid4())
            chosen = [f"--session-id={self.session_id}", *rest]
        return [self.program, *launching.arguments(self.launch), *chosen]

    def _default_model(self) -> str:
        project = Path(self.launch.cwd, ".github/copilot")
        files = (project / "settings.local.json", project / "settings.json", self._folder() / "settings.json")
        saved = (settings.get("model") for settings in map(commented_json.read, files) if isinstance(settings, dict))
        return str(self.launch.env.get("COPILOT_MODEL") or next(filter(None, saved), "auto"))

    def environment(self) -> dict[str, str]:
        env = super().environment() | launching.variables(self.launch)
        if self.launch.approval != "default":
            env.pop("COPILOT_ALLOW_ALL", None)
        return env

    def provider_variables(self, provider: Provider) -> dict[str, str]:
        """Return the variables for another provider. A key without an endpoint is a token for GitHub itself."""
        if not provider.endpoint:
            return {"COPILOT_GITHUB_TOKEN": provider.key}
        return {
            "COPILOT_PROVIDER_BASE_URL": provider.endpoint,
            "COPILOT_PROVIDER_API_KEY": provider.key,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(provider.context_size),
        }

    def accepts_input(self) -> bool:
        return self.channel.is_open

    def on_cleared(self) -> None:
        self._events.leave()
        self.channel.open_for(None)

    def signal(self, title: str) -> Activity | None:
        """Take the state from the events. Between two conversations it is busy starting our extension again."""
        if not self.channel.is_open:
            return Activity.WORKING if self._was_heard else None
        if not self._events.conversation.is_working:
            return Activity.IDLE
        # No event tells of a request for permission. A reply cannot fake one, since it cannot hide the box.
        return Activity.BLOCKED if read_choices(self.view()) else Activity.WORKING

    def waiting(self) -> Code | None:
        return self._events.conversation.waiting()

    def awaits_entries(self) -> bool:
        return self._events.conversation.has_background_work

    def keys_to_interrupt(self) -> bytes:
        return self.close_keys if self._box_is_hidden() else self.interrupt_keys

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        if shown:
            return self._events.permissions.describe(shown, self.view()) if shown.kind is Phrase.PERMISSION else shown
        form = self._events.forms.first
        return form.dialog if form and self.channel.is_open and self._box_is_hidden() else None

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        if dialog.kind is Phrase.PERMISSION:
            await press_answer(dialog, answer, keys, self.view)
        elif (form := self._events.forms.first) and (order := form.take(answer)):
            self.channel.order(order)

    def _box_is_hidden(self) -> bool:
        return read_screen(self.view(), self.layout).box is None

    def commands(self) -> list[CliCommand]:
        return commands_with(BUILT_IN, self._folder(), Path(self.launch.cwd, ".github"))

    def command_rows(self, rows: list[str]) -> list[str]:
        return conversation_rows(rows)

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self._events.parse(record)

    def read_record(self) -> list[Recorded]:
        entries = self._record.read_new() if self._record else []
        self.session_id = self._events.session_id or self.session_id
        self.channel.open_for(self.session_id if self._events.is_heard else None)
        self._was_heard |= self.channel.is_open
        self._read_requests()
        return entries

    def _read_requests(self) -> None:
        """Read the requests for permission in the CLI's own record, past all that it held when we first saw it."""

        def follow(event: Json) -> Iterable[Recorded]:
            self._events.permissions.follow(event)
            return ()

        path = self._folder() / "session-state" / str(self.session_id) / _EVENTS
        if self._own_record is None or self._own_record.path != path:
            self._own_record = RecordFile(path, follow, since=self._launched_at, skip_existing=path.exists())
        self._own_record.read_new()

    def record_since(self, moment: float) -> list[Recorded]:
        entries = RecordFile(self.launch.scratch / _EVENTS, self.parse, since=moment - CLOCK_SLACK_S).read_new()
        self.session_id = self._events.session_id
        return entries

    def _folder(self) -> Path:
        return Path(self.launch.cwd, self.launch.env.get(self.home_variable) or self.home() / ".copilot")
