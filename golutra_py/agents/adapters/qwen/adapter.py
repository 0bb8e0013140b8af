"""Starts Qwen Code, with our settings merged into the user's and the administrator's, and follows its files."""

import json
import re
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from golutra_py.agents.adapter import (
    IDE_VARIABLES,
    TOOL_TIMEOUT_MS,
    Adapter,
    Provider,
    escape_mentions,
    expanded,
    facet,
    modes_of,
)
from golutra_py.agents.adapters.kit.arguments import Flags
from golutra_py.agents.adapters.kit.keystrokes import CTRL_C
from golutra_py.agents.adapters.kit.settings import merged, object_in, object_named, read_json, setting_at, table_at
from golutra_py.agents.adapters.kit.trust import by_levels, decisions_in, inherits_trust
from golutra_py.agents.adapters.qwen.archive import QwenArchive, projects_folder
from golutra_py.agents.adapters.qwen.commands import QwenCommands
from golutra_py.agents.adapters.qwen.conversation import QwenSession
from golutra_py.agents.adapters.qwen.dialogs import QwenDialogs
from golutra_py.agents.adapters.qwen.events import Event
from golutra_py.agents.adapters.qwen.retries import node_options
from golutra_py.agents.adapters.qwen.screen import LAYOUT, countdown, is_in_vim_mode
from golutra_py.agents.facets import Record, Signals, Typing
from golutra_py.agents.observations import Activity, Recorded
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import open_plain
from golutra_py.protocol.models import ListedModel
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.user_files import read_text

_TICK_S = 0.0005  # less than a record's time can tell apart
_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/QwenCode", "win32": r"C:\ProgramData\qwen-code"}
_SYSTEM_SETTINGS = "QWEN_CODE_SYSTEM_SETTINGS_PATH"
_RESERVED_FLAGS = ("--json-file", "--json-fd", "--input-file", "--screen-reader")
_PINNED_UI = {
    "useTerminalBuffer": False,  # inline, for scrollback
    "enableFollowupSuggestions": False,  # one in the box could not be told from a draft
    "showStatusInTitle": True,
    "hideWindowTitle": False,
    "enableWelcomeBack": False,  # these two open dialogs unasked
    "enableUserFeedback": False,
    "accessibility": {"screenReader": False},  # that mode draws no box
}
_PINNED = {"ui": _PINNED_UI, "general": {"enableAutoUpdate": False}, "ide": {"enabled": False, "hasSeenNudge": True}}


class _InputFile(SideChannel):
    def __init__(self, path: Path) -> None:
        self.path = path

    async def deliver(self, text: str) -> None:
        with open(self.path, "a", encoding="utf-8", opener=open_plain) as file:
            file.write(json.dumps({"type": "submit", "text": escape_mentions(text)}) + "\n")


class _Record(Record["Qwen"]):
    marks_ends = False

    def __init__(self, cli: "Qwen") -> None:
        super().__init__(cli)
        self.conversation = QwenSession(folder=self.launch.cwd)
        self._files: list[RecordFile] = []
        self._seen_events: set[str] = set()

    def find(self) -> Path | None:
        projects = projects_folder(self.cli.folder, self.launch.env, self.launch.cwd)
        return next(projects.glob(f"*/chats/{self.session_id}.jsonl"), None)

    def open(self) -> None:
        super().open()
        if not self.launch.fork_of:  # it names a fork itself, in its first event
            self.choose_id()
        self._files = [
            RecordFile(self.launch.write("statuses.jsonl", ""), self._parse_status, since=0),
            RecordFile(self.launch.write("events.jsonl", ""), self._parse_event, since=0),
        ]

    def on_entered(self, text: str) -> None:
        self.conversation.recording.note_submitted()
        self.conversation.retries.clear()

    def read_new(self) -> list[Recorded]:
        entries = [entry for file in self._files for entry in file.read_new()]
        if self.conversation.has_only_events:
            return entries
        entries += self.file.read_new() if self.file else []
        if not self._has_recording and (path := self._announce_found()):
            since = self.file.last_stamp + _TICK_S if self.file else self.launched_at
            self.file = RecordFile(path, self.parse, since=since)
            entries += self.file.read_new()
        return [*entries, *self.conversation.settle(is_recorded=self._has_recording)]

    @property
    def _has_recording(self) -> bool:
        """Whether the recording of the present conversation is being read. `/clear` and `/resume` begin another."""
        return self.file is not None and self.file.path.stem == self.session_id

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self.conversation.read_line(record)

    def _parse_status(self, line: Json) -> Iterable[Recorded]:
        self.conversation.retries.note_status(line, time.time())
        return ()

    def _parse_event(self, record: Json) -> Iterable[Recorded]:
        """Parse an event unless it was seen before: after restarting itself, Qwen Code writes the file anew."""
        if (event := Event.of(record)).parent_tool_use_id:
            return ()
        self.cli.dialogs.on_event(event)
        if event.type == "stream_event" and event.subtype == "content_block_delta":
            self.conversation.retries.clear()
        if event.subtype == "session_start":
            self.cli.channel.is_open = True
            self.session_id = self.session_id or event.session_id or None
        if event.type not in ("user", "assistant") or event.uuid in self._seen_events:
            return ()
        self._seen_events.add(event.uuid)
        self.session_id = event.session_id or self.session_id
        return self.conversation.read_event(record)


class _Signals(Signals["Qwen"]):
    titles = (("◐", Activity.WORKING), ("✳", Activity.BLOCKED), (r"\S", Activity.IDLE))

    def activity(self, title: str) -> Activity | None:
        activity = super().activity(title)
        return Activity.WORKING if activity is Activity.IDLE and self.cli.record.conversation.is_behind else activity

    def pause_after_interrupt(self) -> Code | None:
        return self.cli.record.conversation.retries.pause(time.time())

    def on_osc(self, code: int, payload: str) -> None:
        """Close the input file when the title is cleared: it is restarting itself, and would lose submitted lines."""
        if code == 0 and not payload.strip():
            self.cli.channel.is_open = False

    def follow_retry(self) -> None:
        retries = self.cli.record.conversation.retries
        self.waiting = retries.follow_countdown(countdown(self.view()), time.time()) if retries.has_failures else None


class _Typing(Typing["Qwen"]):
    def prepare(self, text: str) -> str:
        return escape_mentions(text) + " "

    def clear_keys(self, text: str) -> bytes:
        """Return the keys that empty the box. In vim mode only Ctrl+C does."""
        return CTRL_C if is_in_vim_mode(self.view()) else super().clear_keys(text)


class Qwen(Adapter):
    name = program = "qwen"
    title = "Qwen Code"
    install = "npm install -g @qwen-code/qwen-code"
    tested_version = "0.24.4"
    layout = LAYOUT
    archive = QwenArchive
    forks = True
    loads_skills = True
    # It makes a list of a flag that comes twice, and then fails or ignores it.
    flags = Flags(
        *("--model|-m NAME", "--approval-mode MODE", "--auth-type TYPE", "--mcp-config JSON"),
        "--append-system-prompt TEXT",
        session=("--resume|-r [ID]", "--session-id ID", "--continue|-c"),
        rivals={"--approval-mode": ("--yolo", "-y")},
    )
    approval_arguments = modes_of("--approval-mode", ask="default", edits="auto-edit", never="yolo")
    efforts = ("low", "medium", "high", "xhigh", "max")
    credentials = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    api = "chat_completions"
    home_variable = "QWEN_HOME"
    conversations = ("projects",)
    sign_ins = ("oauth_creds.json", "mcp-oauth-tokens.json")
    project_settings = (".qwen",)
    parent_markers = (
        *("QWEN_CODE", "QWEN_CODE_NO_RELAUNCH", "QWEN_CODE_SESSION_ID"),
        *(f"QWEN_CODE_IDE_{name}" for name in IDE_VARIABLES),
    )
    stale_session = re.compile("No saved session found")
    starts_before_its_tools = True
    channel: _InputFile

    record = facet(_Record)
    signals = facet(_Signals)
    typing = facet(_Typing)
    dialogs = facet(QwenDialogs)
    own_commands = facet(QwenCommands)

    def prepare(self) -> None:
        if flag := next(filter(self.theirs.has, _RESERVED_FLAGS), None):
            raise RefusedError(f"Qwen Code cannot take messages with {flag}. Remove it from the member's arguments.")
        super().prepare()
        self.channel = _InputFile(self.launch.write("input.jsonl", ""))
        self.launch.write("mcp.json", {"mcpServers": self._servers()})  # the user's may have secrets, so it is a file
        self.launch.write("settings.json", self._settings())

    def _servers(self) -> Json:
        servers: Json = {}
        for value in self.theirs.values("--mcp-config"):
            config = object_named(value, "--mcp-config", self.launch.cwd)
            servers |= config["mcpServers"] if isinstance(config.get("mcpServers"), dict) else config
        for server in self.launch.tools:
            servers[server.name] = server.entry(alwaysLoadTools=True, trust=server.preapproved, timeout=TOOL_TIMEOUT_MS)
        return servers

    @property
    def _system_file(self) -> Path:
        usual = Path(_SYSTEM_FOLDERS.get(sys.platform, "/etc/qwen-code"), "settings.json")
        return Path(self.launch.env.get(_SYSTEM_SETTINGS) or usual)

    def _settings(self) -> Json:
        """Return the administrator's settings with ours, since a launch has only one such file."""
        file, skills = self._system_file, self.launch.skills_to_load
        ours = {**_PINNED, **({"skills": {"directories": [str(skills)]}} if skills else {})}
        settings: Json = merged(object_in(read_text(file), str(file)) if file.exists() else {}, ours)
        trusted = Path(self.launch.env.get("QWEN_CODE_TRUSTED_FOLDERS_PATH") or self.folder / "trustedFolders.json")
        if inherits_trust(self.launch, by_levels(decisions_in(trusted, self.launch))):
            settings = merged({"security": {"folderTrust": {"enabled": False}}}, settings)
        if self.launch.provider:
            settings["modelProviders"] = {"openai": []}  # an entry for the same model would beat the profile
            if size := self.launch.provider.context_size:
                settings = merged(settings, {"model": {"generationConfig": {"contextWindowSize": size}}})
        if self.launch.effort:
            settings = merged(settings, {"model": {"reasoningEffort": self.launch.effort}})
        return settings

    def command(self) -> list[str]:
        launch, theirs = self.launch, self.chosen_arguments().without("--mcp-config", "--append-system-prompt")
        if launch.session_id:
            theirs = theirs.without(*self.flags.session, "--fork-session").after(["--resume", launch.session_id])
        elif launch.fork_of:
            theirs = theirs.after(["--resume", launch.fork_of, "--fork-session"])
        elif self.record.session_id:
            theirs = theirs.after(["--session-id", self.record.session_id])
        return [
            *(self.program, "--json-file", str(launch.scratch / "events.jsonl")),
            *("--input-file", str(launch.scratch / "input.jsonl")),
            *("--mcp-config", str(launch.scratch / "mcp.json")),
            *(
                "--append-system-prompt",
                "\n\n".join([launch.introduction, *self.theirs.values("--append-system-prompt")]),
            ),
            *(f"--include-directories={folder}" for folder in launch.readable_folders),
            *theirs.after(("--auth-type", "openai") if launch.provider else ()),
        ]

    def environment(self) -> dict[str, str]:
        env = super().environment()
        env.setdefault("QWEN_CODE_SYSTEM_DEFAULTS_PATH", str(self._system_file.with_name("system-defaults.json")))
        env |= {"QWEN_SANDBOX": "false"} if self.launch.sandbox else {}  # its own could not start in ours
        env.pop("QWEN_TUI_RENDERER", None)  # its experimental renderer draws another screen
        return env | {
            _SYSTEM_SETTINGS: str(self.launch.scratch / "settings.json"),
            "NODE_OPTIONS": node_options(env.get("NODE_OPTIONS", ""), self.launch.scratch / "statuses.jsonl"),
        }

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        """Return those in the user's settings, which its own menu shows. It has no command that lists them."""
        providers = table_at(read_json(cls.config_folder(env, "") / "settings.json"), "modelProviders")
        names = [setting_at(one, "id") for models in providers.values() if isinstance(models, list) for one in models]
        return [ListedModel(name=name) for name in names if isinstance(name, str)]

    def _provider_variables(self, provider: Provider) -> dict[str, str]:
        return {"OPENAI_API_KEY": provider.key, "OPENAI_BASE_URL": provider.endpoint}

    @classmethod
    def config_folder(cls, env: Mapping[str, str], cwd: str) -> Path:
        return expanded(env.get(cls.home_variable) or "~/.qwen", env, cwd)
