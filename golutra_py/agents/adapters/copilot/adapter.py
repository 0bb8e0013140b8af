"""Starts GitHub Copilot CLI with an extension of ours, and follows that extension's events."""

import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import TOOL_TIMEOUT_MS, Adapter, Provider, facet
from golutra_py.agents.adapters.copilot.archive import CopilotArchive
from golutra_py.agents.adapters.copilot.commands import CopilotCommands
from golutra_py.agents.adapters.copilot.events import Events
from golutra_py.agents.adapters.copilot.inbox import Inbox
from golutra_py.agents.adapters.copilot.permissions import press_answer
from golutra_py.agents.adapters.copilot.screen import LAYOUT, read_choices
from golutra_py.agents.adapters.kit.arguments import Flags
from golutra_py.agents.adapters.kit.keystrokes import ESCAPE, ESCAPE_ALONE
from golutra_py.agents.adapters.kit.listing import printed_by
from golutra_py.agents.adapters.kit.settings import read_json, setting_at
from golutra_py.agents.adapters.kit.trust import decisions_in, inherits_trust
from golutra_py.agents.facets import CLOCK_SLACK_S, Dialogs, Record, Signals, Typing
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, QuestionKind, Recorded, ShownQuestion
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import resource_dir
from golutra_py.protocol.models import ListedModel
from golutra_py.protocol.phrases import Phrase

_EVENTS = "events.jsonl"
_MODELS_IN_HELP = re.compile(r'^ *`model`:.*\n((?: *- ".+"\n)+)', re.MULTILINE)
_ASSUMED_CONTEXT_SIZE = 128_000
_PROVIDER_SETTINGS = (
    *("BASE_URL", "TYPE", "API_KEY", "API_KEY_COMMAND", "BEARER_TOKEN", "HEADERS", "WIRE_API", "TRANSPORT"),
    *("MODEL_ID", "WIRE_MODEL", "MAX_PROMPT_TOKENS", "MAX_OUTPUT_TOKENS"),
)
_MUST_ASK = "plugin/extensions/chat/must-ask"
_ALLOWING_FLAGS = ("--allow-all", "--yolo", "--assisted-approval")
_PINNED = {
    "COPILOT_PROMPT_FRAME": "0",  # the other frame comes and goes with the terminal's colours
    "COPILOT_SETUP_TERMINAL": "false",  # it would offer to edit the key bindings of the engine's terminal
    "COPILOT_DISABLE_RESUME_AUTO_CD": "1",  # a member's folder can change between two starts
}


class _Record(Record["Copilot"]):
    was_heard = False  # our extension has run in this launch
    _own_file: RecordFile | None = None

    def __init__(self, cli: "Copilot") -> None:
        super().__init__(cli)
        self.events = Events(self.launch.cwd)

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self.events.parse(record)

    def awaits_entries(self) -> bool:
        return self.events.conversation.has_background_work

    def open(self) -> None:
        self.choose_id()
        self.file = RecordFile(self.launch.write(_EVENTS, ""), self.parse, since=0)

    def on_cleared(self) -> None:
        self.events.leave()
        self.cli.channel.open_for(None)

    def read_new(self) -> list[Recorded]:
        entries = self.file.read_new() if self.file else []
        self.session_id = self.events.session_id or self.session_id
        self.cli.channel.open_for(self.session_id if self.events.is_heard else None)
        self.was_heard |= self.cli.channel.is_open
        self._read_requests()
        return entries

    def _read_requests(self) -> None:
        """Read the requests for permission in the CLI's own record, past all that it held when we first saw it."""

        def follow(event: Json) -> Iterable[Recorded]:
            self.events.permissions.follow(event)
            return ()

        path = self.cli.folder / "session-state" / str(self.session_id) / _EVENTS
        if self._own_file is None or self._own_file.path != path:
            self._own_file = RecordFile(path, follow, since=self.launched_at, skip_existing=path.exists())
        self._own_file.read_new()

    def recover(self, moment: float) -> list[Recorded]:
        entries = RecordFile(self.launch.scratch / _EVENTS, self.parse, since=moment - CLOCK_SLACK_S).read_new()
        self.session_id = self.events.session_id
        return entries


class _Signals(Signals["Copilot"]):
    def activity(self, title: str) -> Activity | None:
        """Take the state from the events. Between two conversations it is busy starting our extension again."""
        if not self.cli.channel.is_open:
            return Activity.WORKING if self.cli.record.was_heard else None
        if not self.cli.record.events.conversation.is_working:
            return Activity.IDLE
        # No event tells of a request for permission. A reply cannot fake one, since it cannot hide the box.
        return Activity.BLOCKED if read_choices(self.view()) else Activity.WORKING

    def follow_retry(self) -> None:
        self.waiting = self.cli.record.events.conversation.waiting()


class _Typing(Typing["Copilot"]):
    enter_needs_gap = True

    def interrupt_keys(self) -> bytes:
        return ESCAPE_ALONE * 2 if self.reading().box else ESCAPE


class _Dialogs(Dialogs["Copilot"]):
    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        events = self.cli.record.events
        if shown and shown.kind is QuestionKind.PERMISSION:
            return events.permissions.follow_screen(shown, self.view())
        form = None if shown else events.forms.first
        return form.question if form and self.cli.channel.is_open and self.reading().box is None else shown

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        if question.kind is QuestionKind.PERMISSION:
            await press_answer(question, answer, keys, self.view)
        elif (form := self.cli.record.events.forms.first) and (order := form.take(answer)):
            self.cli.channel.order(order)


class Copilot(Adapter):
    name = program = "copilot"
    title = "GitHub Copilot CLI"
    install = "npm install -g @github/copilot"
    tested_version = "1.0.102"
    layout = LAYOUT
    archive = CopilotArchive
    loads_skills = True
    flags = Flags(
        "--model NAME",
        "--reasoning-effort|--effort LEVEL",
        session=("--resume|-r [ID]", "--session-id ID", "--continue", "--name|-n NAME"),
    )
    approval_arguments = MappingProxyType({"ask": (), "edits": ("--allow-tool=write",), "never": ("--allow-all",)})
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
    effort_flag = "--reasoning-effort"
    credentials = tuple(f"COPILOT_PROVIDER_{setting}" for setting in _PROVIDER_SETTINGS)
    api = "chat_completions"
    home_variable = "COPILOT_HOME"
    account_keys = "(COPILOT_GITHUB|GH|GITHUB)_TOKEN"
    conversations = ("session-state",)
    own_keys = r"(COPILOT|GH|GITHUB)_\w+"
    project_settings = (".github/copilot", ".github/hooks", ".github/extensions")
    parent_markers = ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID", "COPILOT_LOADER_PID", "COPILOT_RUN_APP")
    pinned_variables = _PINNED  # its updates stay on: they go to a cache, and off it would run an older release
    stale_session = re.compile("No session, task, or name matched")
    starts_before_its_tools = True
    channel: Inbox

    record = facet(_Record)
    signals = facet(_Signals)
    typing = facet(_Typing)
    dialogs = facet(_Dialogs)
    own_commands = facet(CopilotCommands)

    def prepare(self) -> None:
        launch = self.launch
        if launch.provider and launch.provider.endpoint and not launch.model:
            raise RefusedError(Phrase.PROFILE_NEEDS_MODEL.code(program=self.title))
        shutil.rmtree(launch.scratch / "inbox", ignore_errors=True)  # an order for the last process must not run now
        self.channel = Inbox(launch.scratch / "inbox")
        extension = (resource_dir() / "copilot-extension/extension.mjs").read_text("utf-8")
        servers = {one.name: one.entry(type="local", tools=["*"], timeout=TOOL_TIMEOUT_MS) for one in launch.tools}
        launch.write("plugin/plugin.json", {"name": "golutra-py", "extensions": "extensions"})
        launch.write("plugin/extensions/chat/extension.mjs", extension)
        (launch.scratch / _MUST_ASK).unlink(missing_ok=True)
        if self._overrules("defaultPermissionMode", ("allow-all", "assisted"), _ALLOWING_FLAGS):
            launch.write(_MUST_ASK, "")
        launch.write("instructions/team.instructions.md", launch.introduction)
        launch.write("mcp.json", {"mcpServers": servers})
        super().prepare()

    def command(self) -> list[str]:
        launch, chosen = self.launch, self.chosen_arguments()
        if launch.session_id:
            model = ["--model", self._default_model()] if launch.switches_model else []  # or it would keep its last
            chosen = chosen.without(*self.flags.session).after([f"--resume={launch.session_id}", *model])
        elif self.record.session_id:
            chosen = chosen.after([f"--session-id={self.record.session_id}"])
        if self._overrules("defaultMode", ("autopilot",), ("--mode", "--autopilot", "--plan")):
            chosen = chosen.after(["--mode=interactive"])  # on autopilot it refuses what it should ask about
        return [
            *(self.program, f"--plugin-dir={launch.scratch / 'plugin'}"),
            # They come with extensions, and would let the model run code that it has only been allowed to write.
            "--excluded-tools=extensions_manage,extensions_reload",
            f"--additional-mcp-config=@{launch.scratch / 'mcp.json'}",
            *(f"--allow-tool={server.name}" for server in launch.tools if server.preapproved),
            *(f"--add-dir={folder}" for folder in launch.readable_folders),
            *chosen.without("--screen-reader"),
        ]

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        """Return those that its help names, whichever of them the user's plan has."""
        found = _MODELS_IN_HELP.search(printed_by("copilot help config", env))
        return [ListedModel(name=name) for name in re.findall('"(.+)"', found[1] if found else "")]

    def _assumes_context_size(self, model: str, size: int) -> bool:
        base, most = (self.launch.env.get(f"COPILOT_PROVIDER_{name}") for name in ("BASE_URL", "MAX_PROMPT_TOKENS"))
        return bool(base) and not most and size == _ASSUMED_CONTEXT_SIZE

    def _default_model(self) -> str:
        return str(self.launch.env.get("COPILOT_MODEL") or self._setting("model") or "auto")

    def _setting(self, name: str) -> object:
        project = Path(self.launch.cwd, ".github/copilot")
        files = (project / "settings.local.json", project / "settings.json", self.folder / "settings.json")
        return next(filter(None, (setting_at(read_json(file), name) for file in files)), None)

    def _overrules(self, setting: str, values: tuple[str, ...], their_flags: tuple[str, ...]) -> bool:
        """Say whether the member must ask, though the setting has one of these values. Its own flags still win."""
        must_ask = self.launch.approval in ("ask", "edits") and not self.theirs.has(*their_flags)
        return must_ask and self._setting(setting) in values

    @classmethod
    def unsupported_settings(cls, env: Mapping[str, str], cwd: str) -> list[str]:
        """Name the mode for screen readers, which draws no box and cannot be turned off for one launch."""
        file = cls.config_folder(env, cwd) / "settings.json"
        return [f"screenReader in {file}"] if setting_at(read_json(file), "screenReader") is True else []

    def environment(self) -> dict[str, str]:
        env = super().environment()
        lists = {
            "COPILOT_CLI_ENABLED_FEATURE_FLAGS": "EXTENSIONS",  # `--experimental` turns on more, and is saved
            "COPILOT_CUSTOM_INSTRUCTIONS_DIRS": self.launch.scratch / "instructions",
            "COPILOT_SKILLS_DIRS": self.launch.skills_to_load,
        }
        env |= {name: f"{env.get(name, '')},{ours}".lstrip(",") for name, ours in lists.items() if ours}
        if self.launch.approval != "default":
            env.pop("COPILOT_ALLOW_ALL", None)
        trusted = decisions_in(self.folder / "config.json", self.launch).get("trustedFolders")
        decisions = [(str(folder), True) for folder in trusted] if isinstance(trusted, list) else []
        if self.launch.approval == "never" and inherits_trust(self.launch, decisions):
            env["COPILOT_ALLOW_ALL"] = "true"  # its only way to trust a folder for one launch also allows every tool
        return env

    def _provider_variables(self, provider: Provider) -> dict[str, str]:
        """Return the variables for another provider. A key without an endpoint is a token for GitHub itself."""
        if not provider.endpoint:
            return {"COPILOT_GITHUB_TOKEN": provider.key}
        return {
            "COPILOT_PROVIDER_BASE_URL": provider.endpoint,
            "COPILOT_PROVIDER_API_KEY": provider.key,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": str(provider.assumed_context_size),
        }
