"""Starts Claude Code, types into it, and follows its signals and its transcript."""

import json
import re
import sys
import time
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import KEY_VARIABLE, Adapter, Launch, Provider, home_in
from golutra_py.agents.adapters.claude import commands, screen
from golutra_py.agents.adapters.claude.arguments import UserArguments, merged, split_arguments
from golutra_py.agents.adapters.claude.dialogs import Dialogs
from golutra_py.agents.adapters.claude.keys import keys_for
from golutra_py.agents.adapters.claude.record import ClaudeRecord
from golutra_py.agents.adapters.claude.status_line import StatusLine
from golutra_py.agents.adapters.claude.subagents import Subagents
from golutra_py.agents.adapters.claude.usage import Meter
from golutra_py.agents.adapters.command_files import commands_with
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Dialog, Ended, Recorded, Spent, WorkEnded
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.reader import read_screen
from golutra_py.agents.shapes import parse_json
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.records import CliCommand
from golutra_py.terminal.keys import bracketed_paste

# Under a PTY's input buffer, so that no paste marker is split: Claude Code then loses text.
_WRITE_BYTES, _LINE_CHARS = (1000, 120) if sys.platform == "darwin" else (3000, 240)
# A longer paste reaches the model inside <pasted_content> tags, which it is told not to take orders from.
_SMALL_PASTE = re.compile(rf"(?:[^\n]{{0,{_LINE_CHARS}}}\n){{1,2}}|[^\n]{{1,{2 * _LINE_CHARS}}}")
_MODEL_VARIABLES = (
    *(f"ANTHROPIC_DEFAULT_{size}_MODEL" for size in ("OPUS", "SONNET", "HAIKU")),
    *("ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL"),
)
# The full-screen display has no scrollback, and the one for screen readers has no input box.
_DISPLAY = {"CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1", "CLAUDE_AX_SCREEN_READER": "0"}
_SUBMIT = ("chat:submit", "chat:queueSubmit")
_TASK_SIGNAL = re.compile(r"state=(?P<state>\w+)(?::.*)?:id=(?P<id>[^:]+)")
_NEWS_GRACE_S = 2.0  # work that is gone this long, with no news of it for the model, has ended silently
_LIMIT_GRACE_S = 0.5  # whether it will go on by itself is in the record after a limit's

_TOOL_TIMEOUT_MS = 24 * 3600 * 1000  # progress does not extend it


def _config_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("CLAUDE_CONFIG_DIR") or home_in(env) / ".claude")


def _session_in(process_file: Path) -> str | None:
    with suppress(OSError):
        match parse_json(process_file.read_bytes()):
            case {"sessionId": str(session_id)}:
                return session_id
    return None


class Claude(Adapter):
    name = "claude"
    title = "Claude Code"
    program = "claude"
    install = "npm install -g @anthropic-ai/claude-code"
    tested_version = "2.1.358"
    parent_markers = ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID")
    titles = ((re.compile("^[◐◑]"), Activity.WORKING), (re.compile("^✳"), Activity.IDLE))
    stale_session = re.compile("No conversation found")
    starts_before_its_tools = True
    approval_arguments = MappingProxyType(
        {
            "ask": ("--permission-mode", "manual"),
            "edits": ("--permission-mode", "acceptEdits"),
            "never": ("--permission-mode", "bypassPermissions"),
        }
    )
    takes_provider = True
    loads_skills = True
    presets = presets_for(name, "anthropic")
    credentials = (
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"),
        *("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
    )
    layout = screen.LAYOUT
    steers = True
    panels = commands.PANELS
    home_variable = "CLAUDE_CONFIG_DIR"

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._folder = _config_folder(launch.env)
        self._transcript = ClaudeRecord(launch.cwd)
        self._left_record: RecordFile | None = None
        self._meter = Meter()
        self._subagents = Subagents(self._meter, launch.cwd, self._launched_at)
        self._status_line = StatusLine(launch.scratch / "status.json")
        self._dialogs = Dialogs(self.view, self._open_calls)
        self._tasks: set[str] = set()  # the background work that it signals as running
        self._tasks_gone_at: dict[str, float] = {}
        self._held: list[Recorded] = []
        self._held_at = 0.0
        self._retries = screen.Retries()
        self._rewinds = screen.Rewinds()
        self._process_file: Path | None = None
        self._process_session: str | None = None

    def prepare(self) -> None:
        super().prepare()
        self.write_private(self._status_line.file.name, "")

    def command(self) -> list[str]:
        user = split_arguments(self.chosen_arguments(), Path(self.launch.cwd))
        settings = merged(user.settings, self._settings())
        settings |= self._status_line.settings(user, self._folder, Path(self.launch.cwd))
        return [
            self.program,
            *("--settings", str(self.write_private("settings.json", json.dumps(settings)))),
            *self._tool_arguments(),
            *(("--plugin-dir", str(skills.parent)) if (skills := self.launch.skills_to_load) else ()),
            *("--append-system-prompt", "\n\n".join([self.launch.introduction, *user.instructions])),
            *self._session_arguments(user),
            *user.rest,
        ]

    def _session_arguments(self, user: UserArguments) -> list[str]:
        """Return the arguments that choose the conversation. The user's count until the member has one of its own."""
        if self.session_id:
            session = ["--resume", self.session_id]
        elif user.resume:
            session = user.resume  # the start hook tells which one it is
        else:
            self.session_id = user.session_id or str(uuid.uuid4())
            session = ["--resume" if self.find_record() else "--session-id", self.session_id]
        if self.session_id:
            self._meter.trusts_totals = True
            if transcript := self.find_record():
                self._meter.resume(transcript)
        if self.launch.switches_model and not self.launch.model:
            session += ["--model", self.launch.env.get("ANTHROPIC_MODEL") or "default"]
        return session

    def _settings(self) -> Json:
        hook: Json = {"type": "command", "command": self.hook_command()}
        if sys.platform == "win32":  # its shell there may be Git Bash or PowerShell; with `args` it uses none
            hook["command"], *hook["args"] = self.hook_words()
        settings: Json = {"hooks": {"SessionStart": [{"hooks": [hook]}]}, "env": _DISPLAY}
        if self.launch.provider:
            settings = merged(settings, self._provider_settings(self.launch.provider))
        if self.launch.env.get("NO_COLOR"):
            settings["promptSuggestionEnabled"] = False  # they would look like drafts
        if folders := self.launch.readable_folders:
            # Not --add-dir: that asks for trust at every start, and loads skills from the folder.
            paths = [re.sub(r"^(\w):", lambda drive: "/" + drive[1].lower(), each.as_posix()) for each in folders]
            settings["permissions"] = {"allow": [f"Read(/{path}/**)" for path in paths]}
        return settings

    def _provider_settings(self, provider: Provider) -> Json:
        """Return the settings for a provider: only they beat the `env` of the user's settings.

        The helper reads the key from the environment, which keeps it off the disk.
        """
        env = dict.fromkeys(self.credentials, "")
        if provider.endpoint:
            env["ANTHROPIC_BASE_URL"] = provider.endpoint
            env |= dict.fromkeys(_MODEL_VARIABLES, self.launch.model)  # it knows none of Anthropic's model names
            # Nor has it Anthropic's check of actions for auto mode, so Claude Code must ask the model for that.
            env["CLAUDE_CODE_AUTO_MODE_SERVER"] = self.launch.env.get("CLAUDE_CODE_AUTO_MODE_SERVER", "0")
        helper = f"echo %{KEY_VARIABLE}%" if sys.platform == "win32" else f"printenv {KEY_VARIABLE}"
        return {"env": env, "apiKeyHelper": helper}

    def _tool_arguments(self) -> list[str]:
        options = {"alwaysLoad": True, "timeout": _TOOL_TIMEOUT_MS}
        servers = {
            server.name: {"command": server.command[0], "args": server.command[1:], **options}
            for server in self.launch.tools
        }
        allowed = [f"mcp__{server.name}" for server in self.launch.tools if server.preapproved]
        return ["--mcp-config", json.dumps({"mcpServers": servers}), *(["--allowedTools", *allowed] if allowed else [])]

    def environment(self) -> dict[str, str]:
        return super().environment() | _DISPLAY

    @classmethod
    def unsupported_settings(cls, env: Mapping[str, str], cwd: str) -> list[str]:
        file = _config_folder(env) / "keybindings.json"
        return [] if keys_for(file, *_SUBMIT) else [f"no key for chat:submit in {file}"]

    def _keys_for(self, *actions: str) -> bytes:
        return keys_for(self._folder / "keybindings.json", *actions)  # read anew, since Claude Code follows edits

    def enter_keys(self) -> bytes:
        return self._keys_for(*_SUBMIT)

    @property
    def interrupt_keys(self) -> bytes:  # type: ignore[override]
        """Esc, or Ctrl+C where Esc does something else."""
        escape_works = self._keys_for("chat:cancel") == b"\x1b" and not screen.is_in_vim_insert_mode(self.view())
        return b"\x1b" if escape_works else b"\x03"

    @property
    def stop_background_keys(self) -> bytes:  # type: ignore[override]
        return self._keys_for("chat:killAgents") * 2  # the first press only asks

    def pastes(self, text: str) -> list[bytes]:
        writes = [b""]
        for piece in _SMALL_PASTE.findall(text):
            paste = bracketed_paste(piece)
            if len(writes[-1]) + len(paste) > _WRITE_BYTES:
                writes.append(b"")
            writes[-1] += paste
        return writes

    def clear_keys(self, text: str) -> bytes:
        return b"\x03"

    def on_osc(self, code: int, payload: str) -> None:
        task = _TASK_SIGNAL.match(payload)
        if task is None:
            super().on_osc(code, payload)
            if payload.startswith("state="):
                self._dialogs.note_signal(payload)
        elif task["state"] == "clear":
            self._tasks.discard(task["id"])
            self._tasks_gone_at[task["id"]] = time.monotonic()
        else:
            self._tasks.add(task["id"])
            self._tasks_gone_at.pop(task["id"], None)

    def signal(self, title: str) -> Activity | None:
        """Return its state. It says "working" for as long as anything runs in the background, yet takes input."""
        activity = super().signal(title)
        only_waits = activity is Activity.WORKING and self._tasks and not self._transcript.in_turn
        return Activity.IDLE if only_waits else activity

    def waiting(self) -> Code | None:
        return self._retries.read(self.view(), time.time())

    def parse(self, record: Json) -> Iterable[Recorded]:
        return [*self._meter.parse(record), *self._transcript.parse(record)]

    def commands(self) -> list[CliCommand]:
        return commands_with(commands.BUILT_IN, Path(self.launch.cwd, ".claude"), self._folder)

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        if (shown is None and not self._dialogs.has_request) or read_screen(self.view(), self.layout).box:
            return shown
        return self._dialogs.describe(shown)

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        await self._dialogs.answer(dialog, answer, keys)

    def _open_calls(self) -> list[Iterable[ToolCall]]:
        return [calls.open.values() for calls in (self._transcript.calls, *self._subagents.calls)]

    def read_record(self) -> list[Recorded]:
        self._follow_process_file()
        before, new = self._record, super().read_record()
        self._left_record = self._left_record if self._record is before else before
        if self._left_record:  # it writes a conversation's totals after it has left it
            new += (entry for entry in self._left_record.read_new() if isinstance(entry, Spent))
        entries = [*self._read_subagents(at_once=bool(new)), *self._settle_limit(new)]
        if self._transcript.in_turn and (self._tasks or self._status is Activity.IDLE):
            self._transcript.note_draft(read_screen(self.view(), self.layout).draft or "")
        if not self._transcript.in_turn and self._rewinds.has_happened(self.view()):
            entries.append(self._transcript.note_rewind())
        return [*entries, *self._read_status(), *self._silent_ends()]

    def _read_subagents(self, *, at_once: bool) -> list[Recorded]:
        return self._subagents.read(self._record.path, at_once=at_once) if self._record else []

    def _read_status(self) -> list[Recorded]:
        return [*self._meter.read_status(self._status_line.read_new())]

    def _settle_limit(self, new: list[Recorded]) -> list[Recorded]:
        """Hold a usage limit back until it is known whether Claude Code goes on by itself after the reset."""
        if not self._held:
            self._held_at = time.monotonic()
        entries, self._held = self._held + new, []
        limits = [entry for entry in entries if isinstance(entry, Ended) and entry.resets_at]
        if limits and self._transcript.outlasts_limit:
            entries[entries.index(limits[-1])] = replace(limits[-1], resets_at=None)
        elif limits and time.monotonic() - self._held_at < _LIMIT_GRACE_S:
            entries, self._held = [], entries
        return entries

    def _silent_ends(self) -> Iterable[WorkEnded]:
        for task_id, gone_at in list(self._tasks_gone_at.items()):
            if time.monotonic() - gone_at >= _NEWS_GRACE_S and task_id not in self._transcript.queued_ends:
                del self._tasks_gone_at[task_id]
                if self._transcript.running.pop(task_id, None):
                    yield WorkEnded(task_id, wakes=False)

    def find_record(self) -> Path | None:
        return next(self._folder.glob(f"projects/*/{self.session_id}.jsonl"), None)

    def _announced_record(self) -> Path | None:
        """Return the announced transcript, which moves to another project's folder when it enters a worktree."""
        path = super()._announced_record()
        if path is None or path.exists():
            return path
        moved = next(path.parent.parent.glob(f"*/{path.name}"), None)
        if moved:
            self.announce(moved)
            if self._record and self._record.path == path:
                self._record.path = moved
        return moved or path

    def on_entered(self, text: str) -> None:
        if self._process_file is None and self.session_id:
            files = self._folder.glob("sessions/*.json")
            ours = (file for file in files if _session_in(file) == self.session_id)
            with suppress(OSError):
                self._process_file = max(ours, key=lambda file: file.stat().st_mtime, default=None)
            self._process_session = self.session_id

    def _follow_process_file(self) -> None:
        """Follow a change of conversation in Claude Code's file on this process, since hooks may be turned off."""
        session = _session_in(self._process_file) if self._process_file else None
        if session and session != self._process_session:
            self.session_id = self._process_session = session
            self._announcement.unlink(missing_ok=True)
