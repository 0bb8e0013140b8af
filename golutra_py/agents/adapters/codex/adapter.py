"""Starts Codex, and joins what its rollout and its screen tell."""

import hashlib
import json
import re
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from zoneinfo import ZoneInfo

from golutra_py.agents.adapter import KEY_VARIABLE, TOOL_VARIABLES, Adapter, facet, home_in
from golutra_py.agents.adapters.codex import screen
from golutra_py.agents.adapters.codex.archive import CodexArchive
from golutra_py.agents.adapters.codex.commands import CodexCommands
from golutra_py.agents.adapters.codex.config import list_at, overrides, user_config, with_settings
from golutra_py.agents.adapters.codex.dialogs import CodexDialogs
from golutra_py.agents.adapters.codex.models import listed_models
from golutra_py.agents.adapters.codex.rollout import Rollout
from golutra_py.agents.adapters.codex.subagents import Subagents
from golutra_py.agents.adapters.codex.usage import SubagentSpending
from golutra_py.agents.adapters.kit.arguments import Arguments, Flags
from golutra_py.agents.adapters.kit.keystrokes import CTRL_C, ENTER, ESCAPE, RIGHT
from golutra_py.agents.adapters.kit.settings import setting_at, table_at
from golutra_py.agents.facets import Record, Signals, Typing
from golutra_py.agents.observations import Activity, Ended, Noted, Outcome, Recorded, Retry
from golutra_py.agents.record_file import Json
from golutra_py.protocol.models import ListedModel
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.policies import CliFiles

_HOOK_TIMEOUT_S = 30
_TOOL_TIMEOUT_S = 24 * 3600  # our tools keep their own time limits
_ASSUMED_CONTEXT_SIZE = 258_400
_REASON_DRAWN_S = 2.0
_FLAGS_FILE = r"C:\<session-flags>\config.toml" if sys.platform == "win32" else "/<session-flags>/config.toml"
_ALWAYS = ("--no-daemon", "--no-alt-screen")  # a daemon has another member's environment, and outlives us
# Keys that no keyboard has. They are bound beside the user's own, whatever those are.
_SUBMIT_KEY, _SUBMIT_BYTES = "f24", b"\x1b[57387u"
_INTERRUPT_KEY, _INTERRUPT_BYTES = "f23", b"\x1b[57386u"


class _Record(Record["Codex"]):
    def __init__(self, cli: "Codex") -> None:
        super().__init__(cli)
        self._subagents = Subagents(self._rollout_of)
        self._spending = SubagentSpending(cli.folder / "sessions", self.launched_at)
        self.rollout = Rollout(self._subagents, self.launch.cwd, _zone_named(self.launch.env.get("TZ", "")))
        self._blocked_at: float | None = None  # a hook blocked the prompt, and its reason is yet to be drawn
        self._showed_rewind = False

    def on_entered(self, text: str) -> None:
        self.rollout.entered, self._blocked_at = text, None

    def find(self) -> Path | None:
        return self._rollout_of(self.session_id) if self.session_id else None

    def _rollout_of(self, thread_id: str) -> Path | None:
        """Return the newest rollout of a thread. Each rewind begins one, named with `_` and a further id."""
        paths = self.cli.folder.glob(f"sessions/*/*/*/rollout-*-{thread_id}*.jsonl")
        return max(paths, key=lambda path: path.stem.partition("_")[2], default=None)

    def awaits_entries(self) -> bool:
        return bool(self._subagents)

    def read_new(self) -> list[Recorded]:
        if not self.rollout.in_turn:
            self._follow_rewind()
        entries = [*super().read_new(), *self._end_blocked_turn()]
        is_between_turns = not self.rollout.in_turn and self._blocked_at is None
        entries += self._subagents.reports() if is_between_turns else ()
        has_ended = any(isinstance(entry, Ended) for entry in entries)
        return [*entries, *self._spending.read_new(self.session_id)] if has_ended else entries

    def parse(self, record: Json) -> Iterable[Recorded]:
        if record.get("type") == "session_meta" and self.file and "_" in self.file.path.stem:
            yield Noted(Phrase.REWOUND)
        for entry in self.rollout.parse(record):
            if self.file and self.rollout.plan and entry == Ended(Outcome.DONE):
                continue  # the turn lasts through the menu that follows, and through the work if the plan is approved
            if self.file and entry == Ended(Outcome.BLOCKED):
                self._blocked_at = time.monotonic()
            else:
                yield entry

    def _follow_rewind(self) -> None:
        """Look for a new rollout when the screen tells of a rewind. The hook names it only at the next prompt."""
        showed, self._showed_rewind = self._showed_rewind, screen.shows_rewind(self.view())
        if self._showed_rewind and not showed:
            self._announce_found()

    def _end_blocked_turn(self) -> list[Recorded]:
        """End a blocked turn once the screen has the hook's reason, which is recorded nowhere."""
        if self._blocked_at is None:
            return []
        reason = screen.blocking_reason(self.view()) if self.cli.signals.status is not Activity.WORKING else None
        if reason is None and time.monotonic() - self._blocked_at < _REASON_DRAWN_S:
            return []
        self._blocked_at = None
        return [Ended(Outcome.BLOCKED, reason or "")]


class _Signals(Signals["Codex"]):
    titles = (("[⠁-⣿]", Activity.WORKING), (r"\[ . \] Action Required", Activity.BLOCKED))

    def retry(self) -> Retry | None:
        return Retry(reason) if (reason := screen.retry_reason(self.view())) else None


class _Typing(Typing["Codex"]):
    """On Windows it gets a paste as keys, and takes all that come close together for text, Enter too."""

    def prepare(self, text: str) -> str:
        return f" {text} ".replace("\t", "    ") if self.cli.is_on_windows else f" {text} "  # Tab would submit

    def enter_keys(self) -> bytes:
        end_of_text = RIGHT if self.cli.is_on_windows else b""
        return end_of_text + (_SUBMIT_BYTES if table_at(self.cli.tui, "keymap", "composer") else ENTER)

    def interrupt_keys(self) -> bytes:
        return _INTERRUPT_BYTES if table_at(self.cli.tui, "keymap", "chat") and self.reading().box else ESCAPE

    def close_keys(self) -> bytes:
        return b"q" if screen.shows_pager(self.view()) else ESCAPE

    def clear_keys(self, text: str) -> bytes:
        return CTRL_C


class Codex(Adapter):
    name = program = "codex"
    title = "Codex"
    install = "npm install -g @openai/codex"
    tested_version = "0.177.3"
    layout = screen.LAYOUT
    archive = CodexArchive
    forks = True
    resumes_across_accounts = False  # its encrypted reasoning is refused after a change of sign-in
    sandboxes_itself = True
    flags = Flags(
        *("--model|-m NAME", "--sandbox|-s MODE", "--ask-for-approval|-a WHEN", "--config|-c KEY=VALUE"),
        *("--profile|-p NAME", "--yolo|--dangerously-bypass-approvals-and-sandbox", *_ALWAYS),
        rivals=dict.fromkeys(("--sandbox", "--ask-for-approval"), ("--approve-for-me", "--yolo")),
    )
    approval_arguments = MappingProxyType(
        {
            "ask": ("--sandbox", "read-only", "--ask-for-approval", "on-request"),
            "edits": ("--sandbox", "workspace-write", "--ask-for-approval", "on-request"),
            "never": ("--sandbox", "workspace-write", "--ask-for-approval", "never"),
        }
    )
    efforts = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
    own_models = re.compile("gpt-[5-9]")
    credentials = ("OPENAI_API_KEY", "CODEX_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT")
    api = "responses"
    home_variable = "CODEX_HOME"
    account_keys = r"CODEX_(ACCESS|REFRESH)_TOKEN"
    conversations = ("sessions", "archived_sessions")
    sign_ins = ("auth.json", ".credentials.json")
    own_keys = r"(OPENAI|CODEX)_\w+"
    project_settings = (".codex",)
    parent_markers = ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
    stale_session = re.compile("No saved session found")
    starts_before_its_tools = True  # and an interrupt would cancel their start for good
    is_on_windows = sys.platform == "win32"

    record = facet(_Record)
    signals = facet(_Signals)
    typing = facet(_Typing)
    dialogs = facet(CodexDialogs)
    own_commands = facet(CodexCommands)

    def prepare(self) -> None:
        super().prepare()
        self.launch.write("introduction.txt", self.launch.introduction)

    def command(self) -> list[str]:
        # Attachments need no flag: its sandbox can read every folder.
        settings = {
            "hooks": self._start_hook(),
            "mcp_servers": self._tool_servers(),
            "tui": self.tui,
            "notice": {"hide_rate_limit_model_nudge": True},  # a menu that would hold every message near a limit
            **self._provider_settings(),
            **self._model_settings(),
            **self._commit_rights(),
            "windows": self._windows_sandbox(),
        }
        resume = "fork" if self.launch.switches_model else "resume"  # `resume` refuses another provider
        session = [resume, self.launch.session_id] if self.launch.session_id else []
        if self.launch.fork_of:
            here = () if self.theirs.has("--cd", "-C") else ("--cd", self.launch.cwd)  # or it may ask which folder
            session = ["fork", self.launch.fork_of, *here]
        ours = {key: value for key, value in settings.items() if value} | {"check_for_update_on_startup": False}
        chosen = list(self.chosen_arguments())
        chosen = self.without_conversation(chosen) if session else chosen
        return [self.program, *session, *with_settings(ours, Arguments(chosen, self.flags).after(_ALWAYS))]

    @classmethod
    def without_conversation(cls, words: list[str]) -> list[str]:
        """Take out the command `resume` or `fork`, with the conversation that it names."""
        given = Arguments(words, cls.flags)
        if not given.has("resume", "fork"):
            return words
        (at, *_) = (at for at, word in enumerate(words) if word in ("resume", "fork"))
        named = [word for word in words[at + 1 : at + 2] if not word.startswith("-")]
        return list(given.without("resume", "fork", "--last", "--all", *named))

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        return listed_models(env)

    def _assumes_context_size(self, model: str, size: int) -> bool:
        return size == _ASSUMED_CONTEXT_SIZE

    def chosen_arguments(self) -> Arguments:
        chosen = super().chosen_arguments()
        gives_way = self.launch.approval == "never" or sys.platform == "darwin"  # Seatbelt cannot nest
        if self.launch.sandbox and gives_way and not self.theirs.settles("--sandbox"):
            asking = () if self.launch.approval == "never" else ("--ask-for-approval", "untrusted")
            ours = ["--sandbox", "danger-full-access", *asking]
            return chosen.without(*ours[::2]).after(ours)
        return chosen.without("--sandbox") if self._commits else chosen  # it would replace the permission profile

    @classmethod
    def files_to_confine(cls, env: Mapping[str, str], cwd: str, arguments: Sequence[str]) -> CliFiles:
        """Add the keys that its providers name."""
        files = super().files_to_confine(env, cwd, arguments)
        config = user_config(cls.config_folder(env, cwd), str(home_in(env)), Arguments(list(arguments), cls.flags))
        providers = table_at(config, "model_providers")
        named = (re.escape(str(table_at(providers, name).get("env_key", ""))) for name in providers)
        return replace(files, keys="|".join([files.keys, *named]))

    @cached_property
    def _config(self) -> Json:
        return user_config(self.folder, self.launch.cwd, self.theirs)

    def _start_hook(self) -> Json:
        """Return the hook that names the rollout and prints the introduction, marked as reviewed."""
        hook = {"command": self.record.hook_command(), "timeout": _HOOK_TIMEOUT_S, "type": "command"}
        identity = {"event_name": "session_start", "hooks": [hook | {"async": False}]}
        text = json.dumps(identity, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
        # A review is stored under the hook's place in the list, so the user's hooks keep theirs.
        theirs = list_at(table_at(overrides(self.theirs), "hooks"), "SessionStart")
        review = {"trusted_hash": f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"}
        return {
            "SessionStart": [*theirs, {"hooks": [hook]}],
            "state": {f"{_FLAGS_FILE}:session_start:{len(theirs)}:0": review},
        }

    def _tool_servers(self) -> Json:
        # Told never to ask, Codex refuses every tool that needs approval.
        never_asks = self.launch.approval == "never" and not self.theirs.has("--ask-for-approval", "--approve-for-me")
        common = {"env_vars": list(TOOL_VARIABLES), "startup_timeout_sec": 60, "tool_timeout_sec": _TOOL_TIMEOUT_S}
        return {
            one.name: one.entry(
                **common, default_tools_approval_mode="approve" if one.preapproved or never_asks else "prompt"
            )
            for one in self.launch.tools
        }

    def _model_settings(self) -> Json:
        size = self.launch.provider and self.launch.provider.context_size
        ours = {"model_reasoning_effort": self.launch.effort, "model_context_window": size}
        return {key: value for key, value in ours.items() if value and key not in overrides(self.theirs)}

    def _provider_settings(self) -> Json:
        """Return the provider's settings: Codex takes an endpoint only from these or its own config.toml."""
        if not (provider := self.launch.provider):
            return {}
        endpoint = provider.endpoint or "https://api.openai.com/v1"
        ours = {"name": "golutra-py", "base_url": endpoint, "env_key": KEY_VARIABLE}
        features = {"shell_snapshot": False}  # or it would write all its variables into a file, with the key
        return {"model_providers": {"golutra": ours}, "model_provider": "golutra", "features": features}

    def _windows_sandbox(self) -> Json:
        """Choose the one that needs no administrator if the user has set up none: Codex could otherwise only read."""
        must_write = self.is_on_windows and self.launch.approval in ("edits", "never")
        return {"sandbox": "unelevated"} if must_write and not setting_at(self._config, "windows", "sandbox") else {}

    @property
    def _commits(self) -> bool:
        if self.is_on_windows and setting_at(self._config, "windows", "sandbox") != "elevated":
            return False  # the other one refuses to run anything under a profile such as ours
        is_our_sandbox = self.launch.approval == "never" and not self.theirs.settles("--sandbox")
        return is_our_sandbox and bool(self.launch.commit_folders)

    def _commit_rights(self) -> Json:
        """Return the workspace sandbox as the user has set it up, opened for commits in the member's worktree."""
        if not self._commits:
            return {}
        theirs = table_at(self._config, "sandbox_workspace_write")
        temporary = {":slash_tmp": "exclude_slash_tmp", ":tmpdir": "exclude_tmpdir_env_var"}
        writable = [*list_at(theirs, "writable_roots"), *self.launch.commit_folders]
        read_only = [*(name for name, setting in temporary.items() if theirs.get(setting)), *self.launch.git_settings]
        profile = {
            "extends": ":workspace",
            "filesystem": dict.fromkeys(map(str, writable), "write") | dict.fromkeys(map(str, read_only), "read"),
            "network": {"enabled": theirs.get("network_access") is True},
        }
        return {"permissions": {"golutra": profile}, "default_permissions": "golutra"}

    @cached_property
    def tui(self) -> Json:
        """The settings that keep the box and its keys usable, where the user's own would not."""
        theirs = table_at(self._config, "tui")
        composer = table_at(theirs, "keymap", "global") | table_at(theirs, "keymap", "composer")
        chat = table_at(theirs, "keymap", "chat")
        keymap: Json = {}
        if "submit" in composer:
            keymap["composer"] = {"submit": [*list_at(composer, "submit"), _SUBMIT_KEY]}
        if "interrupt_turn" in chat or theirs.get("vim_mode_default"):  # where Esc first leaves the insert mode
            keys = list_at({"interrupt_turn": "esc"} | chat, "interrupt_turn")
            keymap["chat"] = {"interrupt_turn": [*keys, _INTERRUPT_KEY]}
        raw: Json = {"raw_output_mode": False} if theirs.get("raw_output_mode") else {}  # it has no glyphs for prompts
        return ({"keymap": keymap} if keymap else {}) | raw


def _zone_named(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name.removeprefix(":"))
    except (LookupError, ValueError, OSError):
        return None
