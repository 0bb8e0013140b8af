"""The adapter for Qwen Code."""

import json
import re
import time
import uuid
from collections.abc import Iterable
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import Adapter, Launch, Provider, escape_mentions
from golutra_py.agents.adapters.command_files import commands_with
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.adapters.qwen import commands
from golutra_py.agents.adapters.qwen.conversation import QwenSession
from golutra_py.agents.adapters.qwen.dialogs import Dialogs
from golutra_py.agents.adapters.qwen.events import Event
from golutra_py.agents.adapters.qwen.launch import Arguments, mcp_config, system_settings, system_settings_path
from golutra_py.agents.adapters.qwen.retries import node_options
from golutra_py.agents.adapters.qwen.screen import LAYOUT, countdown, is_in_vim_mode
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Dialog, Recorded
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.reader import read_screen
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import CliCommand

_TICK_S = 0.0005  # less than a record's time can tell apart


class _InputFile(SideChannel):
    def __init__(self, path: Path) -> None:
        self.path = path

    async def deliver(self, text: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"type": "submit", "text": escape_mentions(text)}) + "\n")


class Qwen(Adapter):
    name = "qwen"
    title = "Qwen Code"
    program = "qwen"
    install = "npm install -g @qwen-code/qwen-code"
    tested_version = "0.24.4"
    parent_markers = ("QWEN_CODE", "QWEN_CODE_NO_RELAUNCH", "QWEN_CODE_SESSION_ID")
    titles = (
        (re.compile("^◐"), Activity.WORKING),
        (re.compile("^✳"), Activity.BLOCKED),
        (re.compile(r"^\S"), Activity.IDLE),
    )
    stale_session = re.compile("No saved session found")
    record_marks_ends = False
    starts_before_its_tools = True
    clears = ("/clear", "/new", "/reset")
    approval_arguments = MappingProxyType(
        {
            "ask": ("--approval-mode", "default"),
            "edits": ("--approval-mode", "auto-edit"),
            "never": ("--approval-mode", "yolo"),
        }
    )
    takes_provider = True
    loads_skills = True
    presets = presets_for(name, "chat_completions")
    credentials = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    layout = LAYOUT
    steers = True
    panels = commands.PANELS
    home_variable = "QWEN_HOME"

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._conversation = QwenSession(folder=launch.cwd)
        self._dialogs = Dialogs(self.view, launch.cwd)
        self._files: list[RecordFile] = []
        self._seen_events: set[str] = set()

    def prepare(self) -> None:
        super().prepare()
        self.channel = _InputFile(self.write_private("input.jsonl", ""))
        self._files = [
            RecordFile(self.write_private("statuses.jsonl", ""), self._parse_status, since=0),
            RecordFile(self.write_private("events.jsonl", ""), self._parse_event, since=0),
        ]

    def command(self) -> list[str]:
        theirs = Arguments(self.chosen_arguments())
        theirs.refuse_reserved()
        instructions = "\n\n".join([self.launch.introduction, *theirs.take("--append-system-prompt")])
        # A file, since the user's servers may have secrets, which do not belong on a command line.
        servers = self.write_private("mcp.json", json.dumps(mcp_config(self.launch, theirs.take("--mcp-config"))))
        return [
            *(self.program, *self._session_arguments(theirs)),
            *("--json-file", str(self.launch.scratch / "events.jsonl")),
            *("--input-file", str(self.launch.scratch / "input.jsonl")),
            *("--mcp-config", str(servers)),
            *("--append-system-prompt", instructions),
            *(("--auth-type", "openai") if self.launch.provider and not theirs.has("--auth-type") else ()),
            *(f"--include-directories={folder}" for folder in self.launch.readable_folders),
            *theirs.words,
        ]

    def _session_arguments(self, theirs: Arguments) -> list[str]:
        """Return the flags that pick the conversation. The user's own pick it until the member has one."""
        if self.session_id:
            for flag in ("--resume", "-r", "--session-id"):
                theirs.take(flag)
            theirs.words = [word for word in theirs.words if word not in ("--continue", "-c", "--fork-session")]
            return ["--resume", self.session_id]
        if theirs.has("--continue", "-c", "--resume", "-r", "--session-id"):
            return []
        self.session_id = str(uuid.uuid4())
        return ["--session-id", self.session_id]

    def chosen_arguments(self) -> list[str]:
        """Return the user's choices, without a model or mode that their extra arguments name too."""
        extra = Arguments(self.launch.extra_args)
        model = ["--model", self.launch.model] if self.launch.model and not extra.has("--model", "-m") else []
        has_mode = extra.has("--approval-mode", "--yolo", "-y")
        return [*model, *(() if has_mode else self.approval_arguments.get(self.launch.approval, ())), *extra.words]

    def environment(self) -> dict[str, str]:
        env = super().environment()
        theirs = system_settings_path(env)
        settings = system_settings(
            theirs, has_provider=self.launch.provider is not None, skills=self.launch.skills_to_load
        )
        env.setdefault("QWEN_CODE_SYSTEM_DEFAULTS_PATH", str(theirs.with_name("system-defaults.json")))
        env.pop("QWEN_TUI_RENDERER", None)  # its experimental renderer draws another screen
        return env | {
            "QWEN_CODE_SYSTEM_SETTINGS_PATH": str(self.write_private("settings.json", json.dumps(settings))),
            "NODE_OPTIONS": node_options(env.get("NODE_OPTIONS", ""), self.launch.scratch / "statuses.jsonl"),
        }

    def provider_variables(self, provider: Provider) -> dict[str, str]:
        return {"OPENAI_API_KEY": provider.key, "OPENAI_BASE_URL": provider.endpoint}

    def accepts_input(self) -> bool:
        return bool(self.channel and self.channel.is_open)

    def on_osc(self, code: int, payload: str) -> None:
        """Close the input file when the title is cleared: it is restarting itself, and would lose submitted lines."""
        if code == 0 and not payload.strip() and self.channel:
            self.channel.is_open = False

    def escape(self, text: str) -> str:
        return escape_mentions(text) + " "

    def command_text(self, command: str) -> str:
        """Return what to type. After a name and a space, Enter would take the first of its sub-commands."""
        return super().command_text(command) if " " in command.strip() else command.strip()

    def commands(self) -> list[CliCommand]:
        return commands_with(commands.BUILT_IN, self._folder("QWEN_HOME"), Path(self.launch.cwd, ".qwen"))

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        if shown:
            return self._dialogs.describe(shown) if shown.kind is Phrase.PERMISSION else shown
        if self._dialogs.has_request and read_screen(self.view(), self.layout).box is None:
            return self._dialogs.describe(None)
        self._dialogs.forget_shown()
        return None

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        if dialog.kind is Phrase.QUESTION:
            await self._dialogs.answer_question(dialog, answer, keys)
        else:
            await super().answer(dialog, answer, keys)

    def on_entered(self, text: str) -> None:
        self._conversation.recording.note_submitted()
        self._conversation.retries.clear()

    def clear_keys(self, text: str) -> bytes:
        """Return the keys that empty the box. In vim mode only Ctrl+C does."""
        return b"\x03" if is_in_vim_mode(self.view()) else super().clear_keys(text)

    def signal(self, title: str) -> Activity | None:
        activity = super().signal(title)
        return Activity.WORKING if activity is Activity.IDLE and self._conversation.is_behind else activity

    def waiting(self) -> Code | None:
        retries = self._conversation.retries
        return retries.waiting(countdown(self.view()), time.time()) if retries.has_failures else None

    def pause_after_interrupt(self) -> Code | None:
        return self._conversation.retries.pause(time.time())

    def find_record(self) -> Path | None:
        root = self._folder("QWEN_RUNTIME_DIR", "QWEN_HOME")
        return next(root.glob(f"projects/*/chats/{self.session_id}.jsonl"), None)

    def _folder(self, *variables: str) -> Path:
        """Return the folder that the first of these variables names, and otherwise the usual one."""
        folder = next(filter(None, map(self.launch.env.get, variables)), "~/.qwen")
        return self.home() / folder[2:] if folder.startswith("~/") else Path(self.launch.cwd, folder)

    def read_record(self) -> list[Recorded]:
        entries = [entry for file in self._files for entry in file.read_new()]
        if self._conversation.has_only_events:
            return entries
        entries += self._record.read_new() if self._record else []
        if not self._has_recording and (path := self._find_and_announce()):
            since = self._record.last_stamp + _TICK_S if self._record else self._launched_at
            self._record = RecordFile(path, self.parse, since=since)
            entries += self._record.read_new()
        return [*entries, *self._conversation.settle(is_recorded=self._has_recording)]

    @property
    def _has_recording(self) -> bool:
        """Whether the recording of the present conversation is being read. `/clear` and `/resume` begin another."""
        return self._record is not None and self._record.path.stem == self.session_id

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self._conversation.read_line(record)

    def _parse_status(self, line: Json) -> Iterable[Recorded]:
        self._conversation.retries.note_status(line, time.time())
        return ()

    def _parse_event(self, record: Json) -> Iterable[Recorded]:
        """Parse an event unless it was seen before: after restarting itself, Qwen Code writes the file anew."""
        if (event := Event.of(record)).parent_tool_use_id:
            return ()
        self._dialogs.note_event(event)
        if event.type == "stream_event" and event.subtype == "content_block_delta":
            self._conversation.retries.clear()
        if event.subtype == "session_start" and self.channel:
            self.channel.is_open = True
            self.session_id = self.session_id or event.session_id or None
        if event.type not in ("user", "assistant") or event.uuid in self._seen_events:
            return ()
        self._seen_events.add(event.uuid)
        self.session_id = event.session_id or self.session_id
        return self._conversation.read_event(record)
