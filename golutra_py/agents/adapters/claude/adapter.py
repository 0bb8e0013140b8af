"""Starts Claude Code, types into it, and follows its signals and its transcript."""

import json
import re
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path

from golutra_py.agents.adapter import KEY_VARIABLE, Adapter, Provider, facet, home_in, modes_of
from golutra_py.agents.adapters.claude import screen
from golutra_py.agents.adapters.claude.archive import ClaudeArchive
from golutra_py.agents.adapters.claude.commands import ClaudeCommands
from golutra_py.agents.adapters.claude.dialogs import ClaudeDialogs
from golutra_py.agents.adapters.claude.keys import SUBMIT, ClaudeTyping, keys_for
from golutra_py.agents.adapters.claude.models import listed_models
from golutra_py.agents.adapters.claude.record import ClaudeRecord
from golutra_py.agents.adapters.claude.status_line import StatusLine
from golutra_py.agents.adapters.claude.subagents import Subagents
from golutra_py.agents.adapters.claude.usage import Meter
from golutra_py.agents.adapters.kit.arguments import Flags
from golutra_py.agents.adapters.kit.settings import merged, object_named, read_json, setting_at, table_at
from golutra_py.agents.facets import Record, Signals
from golutra_py.agents.observations import Activity, Ended, JobEnded, Recorded, Retry, ShownQuestion, Spent
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.protocol.models import ListedModel
from golutra_py.protocol.user_files import read_text
from golutra_py.sandbox.policies import CliFiles
from golutra_py.sandbox.users_files import in_home

_MODEL_VARIABLES = (
    *(f"ANTHROPIC_DEFAULT_{size}_MODEL" for size in ("OPUS", "SONNET", "HAIKU")),
    *("ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL"),
)
_PINNED = {
    "CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1",  # the full-screen display has no scrollback
    "CLAUDE_AX_SCREEN_READER": "0",  # the one for screen readers has no input box
    "CLAUDE_CODE_AUTO_CONNECT_IDE": "false",  # an editor's open file would stand in the box like a draft
    "DISABLE_AUTOUPDATER": "1",
}
_TASK_SIGNAL = re.compile(r"state=(?P<state>\w+)(?::.*)?:id=(?P<id>[^:]+)")
_NEWS_GRACE_S = 2.0  # work that is gone this long, with no news of it for the model, has ended silently
_LIMIT_GRACE_S = 0.5  # whether it will go on by itself is in the record after a limit's
_TOOL_TIMEOUT_MS = 24 * 3600 * 1000  # progress does not extend it
_ASSUMED_CONTEXT_SIZE = 200_000
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": (".aws", r"AWS_\w+"),
    "CLAUDE_CODE_USE_VERTEX": (".config/gcloud", "GOOGLE_APPLICATION_CREDENTIALS"),
}
_FORKED = "forked"  # a mark in the member's folder, for as long as its conversation is a fork
_PROMPT, _PROMPT_FILE = "--append-system-prompt", "--append-system-prompt-file"


class _Record(Record["Claude"]):
    def __init__(self, cli: "Claude") -> None:
        super().__init__(cli)
        self.transcript = ClaudeRecord(self.launch.cwd)
        self.meter = Meter()
        self.subagents = Subagents(self.meter, self.launch.cwd, self.launched_at)
        self.status_line = StatusLine(self.launch.scratch / "status.json")
        self._left_file: RecordFile | None = None
        self._held: list[Recorded] = []
        self._held_at = 0.0
        self._rewinds = screen.Rewinds()
        self._process_file: Path | None = None
        self._process_session: str | None = None

    def find(self) -> Path | None:
        return self._transcript_of(self.session_id)

    def _transcript_of(self, session_id: str | None) -> Path | None:
        return next(self.cli.folder.glob(f"projects/*/{session_id}.jsonl"), None)

    def open(self) -> None:
        super().open()
        self.choose_id()
        self.launch.write(self.status_line.file.name, "")
        if self.session_id:
            self.meter.trusts_totals = True
            if transcript := self._transcript_of(self.launch.fork_of or self.session_id):
                self.meter.resume(transcript, self.session_id if self.launch.fork_of else None)

    def parse(self, record: Json) -> Iterable[Recorded]:
        return [*self.meter.parse(record), *self.transcript.parse(record)]

    def read_new(self) -> list[Recorded]:
        self._follow_process_file()
        before, new, signals = self.file, super().read_new(), self.cli.signals
        self._left_file = self._left_file if self.file is before else before
        if self._left_file:  # it writes a conversation's totals after it has left it
            new += (entry for entry in self._left_file.read_new() if isinstance(entry, Spent))
        entries = self.subagents.read(self.file.path, at_once=bool(new)) if self.file else []
        entries += self._settle_limit(new)
        if self.transcript.in_turn and (signals.tasks or signals.status is Activity.IDLE):
            self.transcript.note_draft(self.reading().draft or "")
        if not self.transcript.in_turn and self._rewinds.follow(self.view()):
            entries.append(self.transcript.note_rewind())
        entries += self.meter.read_status(self.status_line.read_new())
        return [*entries, *self._end_silent_work(signals.tasks_gone_at)]

    def _settle_limit(self, new: list[Recorded]) -> list[Recorded]:
        """Hold a usage limit back until it is known whether Claude Code goes on by itself after the reset."""
        if not self._held:
            self._held_at = time.monotonic()
        entries, self._held = self._held + new, []
        limits = [entry for entry in entries if isinstance(entry, Ended) and entry.resets_at]
        if limits and self.transcript.outlasts_limit:
            entries[entries.index(limits[-1])] = replace(limits[-1], resets_at=None)
        elif limits and time.monotonic() - self._held_at < _LIMIT_GRACE_S:
            entries, self._held = [], entries
        return entries

    def _end_silent_work(self, gone_at: dict[str, float]) -> Iterable[JobEnded]:
        for task_id, moment in list(gone_at.items()):
            if time.monotonic() - moment >= _NEWS_GRACE_S and task_id not in self.transcript.queued_ends:
                del gone_at[task_id]
                if self.transcript.running.pop(task_id, None):
                    yield JobEnded(task_id, wakes=False)

    def _follow_announcement(self) -> Path | None:
        """Also follow the transcript, which moves to another project's folder when Claude Code enters a worktree."""
        path = super()._follow_announcement()
        moved = next(path.parent.parent.glob(f"*/{path.name}"), None) if path and not path.exists() else None
        if moved:
            self.announce(moved)
            if self.file and self.file.path == path:
                self.file.path = moved
        return moved or path

    def on_entered(self, text: str) -> None:
        if self._process_file is None and self.session_id:
            files = self.cli.folder.glob("sessions/*.json")
            ours = (file for file in files if setting_at(read_json(file), "sessionId") == self.session_id)
            with suppress(OSError):
                self._process_file = max(ours, key=lambda file: file.stat().st_mtime, default=None)
            self._process_session = self.session_id

    def _follow_process_file(self) -> None:
        """Follow a change of conversation in Claude Code's file on this process, since hooks may be turned off."""
        session = setting_at(read_json(self._process_file), "sessionId") if self._process_file else None
        if isinstance(session, str) and session and session != self._process_session:
            self.session_id = self._process_session = session
            self._announcement.unlink(missing_ok=True)


class _Signals(Signals["Claude"]):
    titles = (("[◐◑]", Activity.WORKING), ("✳", Activity.IDLE))

    def __init__(self, cli: "Claude") -> None:
        super().__init__(cli)
        self.tasks: set[str] = set()  # the background work that it signals as running
        self.tasks_gone_at: dict[str, float] = {}

    def on_osc(self, code: int, payload: str) -> None:
        task = _TASK_SIGNAL.match(payload)
        if task is None:
            super().on_osc(code, payload)
            if payload.startswith("state="):
                self.cli.dialogs.on_signal(payload)
        elif task["state"] == "clear":
            self.tasks.discard(task["id"])
            self.tasks_gone_at[task["id"]] = time.monotonic()
        else:
            self.tasks.add(task["id"])
            self.tasks_gone_at.pop(task["id"], None)

    def activity(self, title: str) -> Activity | None:
        """Return its state. It says "working" for as long as anything runs in the background, yet takes input."""
        activity = super().activity(title)
        only_waits = activity is Activity.WORKING and self.tasks and not self.cli.record.transcript.in_turn
        return Activity.IDLE if only_waits else activity

    def retry(self) -> Retry | None:
        return screen.read_retry(self.view())

    def shows_limit(self, question: ShownQuestion | None) -> bool:
        goes_on = self.cli.record.transcript.outlasts_limit and screen.counts_down_to_reset(self.view())
        return goes_on or screen.is_limit_menu(question)


class Claude(Adapter):
    name = program = "claude"
    title = "Claude Code"
    install = "npm install -g @anthropic-ai/claude-code"
    tested_version = "2.1.358"
    layout = screen.LAYOUT
    archive = ClaudeArchive
    forks = True
    loads_skills = True
    # Claude Code itself joins repeated --mcp-config and --allowedTools.
    flags = Flags(
        *("--settings JSON", f"{_PROMPT} TEXT", f"{_PROMPT_FILE} FILE", "--session-id ID"),
        session=("--resume|-r [ID]", "--from-pr [NUMBER]", "--continue|-c", "--fork-session"),
    )
    approval_arguments = modes_of("--permission-mode", ask="manual", edits="acceptEdits", never="bypassPermissions")
    efforts = ("low", "medium", "high", "xhigh", "max")
    effort_flag = "--effort"
    own_models = re.compile("claude")
    credentials = (
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"),
        *("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
    )
    api = "anthropic"
    home_variable = "CLAUDE_CONFIG_DIR"
    account_keys = r"CLAUDE_CODE_(OAUTH_\w+|USE_MANTLE|USE_ANTHROPIC_\w+)|ANTHROPIC_(PROFILE|IDENTITY_TOKEN\w*)"
    conversations = ("projects", "file-history")
    sign_ins = (".credentials.json",)
    own_keys = r"(ANTHROPIC|CLAUDE)_\w+"
    project_settings = (".claude", ".mcp.json")
    parent_markers = (
        *("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID"),
        *("CLAUDE_CODE_SSE_PORT", "ENABLE_IDE_INTEGRATION"),
    )
    pinned_variables = _PINNED
    stale_session = re.compile("No conversation found")
    starts_before_its_tools = True

    record = facet(_Record)
    signals = facet(_Signals)
    typing = facet(ClaudeTyping)
    dialogs = facet(ClaudeDialogs)
    own_commands = facet(ClaudeCommands)

    def prepare(self) -> None:
        super().prepare()
        if self.launch.fork_of:
            self.launch.write(_FORKED, "")
        elif not self.launch.session_id:
            (self.launch.scratch / _FORKED).unlink(missing_ok=True)
        given = [object_named(value, "--settings", self.launch.cwd) for value in self.theirs.values("--settings")]
        theirs: Json = reduce(merged, given, {})
        status_line = self.record.status_line.settings(self.theirs, theirs, self.folder, Path(self.launch.cwd))
        self.launch.write("settings.json", merged(theirs, self._settings()) | status_line)

    def command(self) -> list[str]:
        files = [read_text(Path(self.launch.cwd, name)) for name in self.theirs.values(_PROMPT_FILE)]
        return [
            *(self.program, "--settings", str(self.launch.scratch / "settings.json")),
            *self._tool_arguments(),
            *(("--plugin-dir", str(skills.parent)) if (skills := self.launch.skills_to_load) else ()),
            *(_PROMPT, "\n\n".join([self.launch.introduction, *self.theirs.values(_PROMPT), *files])),
            *self._session_arguments(),
            *self.chosen_arguments().without(*self.flags.known, "--ax-screen-reader"),  # that draws no input box
        ]

    def _session_arguments(self) -> list[str]:
        session = self.theirs.only(*self.flags.session)  # the start hook tells which conversation that is
        if session_id := self.record.session_id:
            session = ["--resume" if self.launch.session_id or self.record.find() else "--session-id", session_id]
        if self.launch.fork_of:
            session += ["--resume", self.launch.fork_of, "--fork-session"]
        if (self.launch.scratch / _FORKED).exists():  # a fork would keep its source's introduction for good
            session += ["--system-prompt-snapshot", "off"]
        if self.launch.switches_model and not self.launch.model:
            session += ["--model", self.launch.env.get("ANTHROPIC_MODEL") or "default"]
        return session

    def _settings(self) -> Json:
        hook: Json = {"type": "command", "command": self.record.hook_command()}
        if sys.platform == "win32":  # its shell there may be Git Bash or PowerShell; with `args` it uses none
            hook["command"], *hook["args"] = self.record.hook_words()
        settings: Json = {"hooks": {"SessionStart": [{"hooks": [hook]}]}, "env": _PINNED}
        if self.launch.provider:
            settings = merged(settings, self._provider_settings(self.launch.provider))
        if self.launch.effort:  # the user's variable would beat the flag
            settings = merged(settings, {"env": {"CLAUDE_CODE_EFFORT_LEVEL": ""}})
        if self.launch.sandbox and sys.platform == "darwin":
            settings["sandbox"] = {"enabled": False}  # Seatbelt cannot nest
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
        if provider.context_size:
            env["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(provider.context_size)
        helper = f"echo %{KEY_VARIABLE}%" if sys.platform == "win32" else f"printenv {KEY_VARIABLE}"
        return {"env": env, "apiKeyHelper": helper}

    def _tool_arguments(self) -> list[str]:
        servers = {server.name: server.entry(alwaysLoad=True, timeout=_TOOL_TIMEOUT_MS) for server in self.launch.tools}
        allowed = [f"mcp__{server.name}" for server in self.launch.tools if server.preapproved]
        return ["--mcp-config", json.dumps({"mcpServers": servers}), *(["--allowedTools", *allowed] if allowed else [])]

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        return listed_models(env)

    def _assumes_context_size(self, model: str, size: int) -> bool:
        return size == _ASSUMED_CONTEXT_SIZE

    @classmethod
    def files_to_confine(cls, env: Mapping[str, str], cwd: str, arguments: Sequence[str]) -> CliFiles:
        """Add the file beside its folder, and the keychain or the cloud's keys if it signs in with those."""
        files = super().files_to_confine(env, cwd, arguments)
        state = Path(cwd, env.get(cls.home_variable) or home_in(env), ".claude.json")
        settings = {**files.settings, ".claude.json": state, "Library/Keychains": home_in(env) / "Library/Keychains"}
        chosen, keys = {**env, **table_at(read_json(cls.config_folder(env, cwd) / "settings.json"), "env")}, files.keys
        for variable, (folder, their_keys) in _CLOUDS.items():
            if chosen.get(variable) not in (None, "", "0"):
                settings[folder], keys = in_home(env, folder), f"{keys}|{their_keys}"
        return replace(files, settings=settings, keys=keys)

    @classmethod
    def unsupported_settings(cls, env: Mapping[str, str], cwd: str) -> list[str]:
        file = cls.config_folder(env, cwd) / "keybindings.json"
        return [] if keys_for(file, *SUBMIT) else [f"no key for chat:submit in {file}"]
