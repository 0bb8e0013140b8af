"""Starts Codex, and joins what its rollout and its screen tell."""

import hashlib
import json
import re
import sys
import time
from collections.abc import Iterable
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from zoneinfo import ZoneInfo

from golutra_py.agents.adapter import KEY_VARIABLE, TOOL_VARIABLES, Adapter, Launch
from golutra_py.agents.adapters.codex import screen
from golutra_py.agents.adapters.codex.commands import COMMANDS
from golutra_py.agents.adapters.codex.config import (
    codex_home,
    has_flag,
    list_at,
    merged,
    overrides,
    table_at,
    user_config,
    with_settings,
)
from golutra_py.agents.adapters.codex.dialogs import Dialogs
from golutra_py.agents.adapters.codex.rollout import Rollout
from golutra_py.agents.adapters.codex.subagents import Subagents
from golutra_py.agents.adapters.codex.usage import SubagentSpending
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Dialog, Ended, Noted, Outcome, Recorded
from golutra_py.agents.record_file import Json
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import CliCommand
from golutra_py.terminal.keys import bracketed_paste

_HOOK_TIMEOUT_S = 30
_TOOL_TIMEOUT_S = 24 * 3600  # our tools keep their own time limits
_REASON_DRAWN_S = 2.0
_FLAGS_FILE = r"C:\<session-flags>\config.toml" if sys.platform == "win32" else "/<session-flags>/config.toml"
_NO_SANDBOX = ("--yolo", "--dangerously-bypass-approvals-and-sandbox")
# Codex refuses a flag that is given twice, so ours gives way to any of these.
_RIVALS = {
    "--model": ("-m", "--model"),
    "--sandbox": ("-s", "--sandbox", "--approve-for-me", *_NO_SANDBOX),
    "--ask-for-approval": ("-a", "--ask-for-approval", "--approve-for-me", *_NO_SANDBOX),
}
# Keys that no keyboard has. They are bound beside the user's own, whatever those are.
_SUBMIT_KEY, _SUBMIT_BYTES = "f24", b"\x1b[57387u"
_INTERRUPT_KEY, _INTERRUPT_BYTES = "f23", b"\x1b[57386u"


class Codex(Adapter):
    name = "codex"
    title = "Codex"
    program = "codex"
    install = "npm install -g @openai/codex"
    tested_version = "0.177.3"
    parent_markers = ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
    titles = ((re.compile("^[⠁-⣿]"), Activity.WORKING), (re.compile(r"^\[ . \] Action Required"), Activity.BLOCKED))
    stale_session = re.compile("No saved session found")
    starts_before_its_tools = True  # and an interrupt would cancel their start for good
    approval_arguments = MappingProxyType(
        {
            "ask": ("--sandbox", "read-only", "--ask-for-approval", "on-request"),
            "edits": ("--sandbox", "workspace-write", "--ask-for-approval", "on-request"),
            "never": ("--sandbox", "workspace-write", "--ask-for-approval", "never"),
        }
    )
    takes_provider = True
    presets = presets_for(name, "responses")
    credentials = ("OPENAI_API_KEY", "CODEX_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORGANIZATION", "OPENAI_PROJECT")
    layout = screen.LAYOUT
    steers = True
    home_variable = "CODEX_HOME"
    panels = ("/status", "/diff", "/hooks", "/warnings")

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._subagents = Subagents(self._rollout_of)
        self._spending = SubagentSpending(codex_home(launch.env) / "sessions", self._launched_at)
        self._rollout = Rollout(self._subagents, launch.cwd, _zone_named(launch.env.get("TZ", "")))
        self._dialogs = Dialogs(self._rollout, self.view)
        self._blocked_at: float | None = None  # a hook blocked the prompt, and its reason is yet to be drawn
        self._showed_rewind = False

    def command(self) -> list[str]:
        # Without --no-daemon, turns run in a shared process that has another member's environment and outlives us.
        # Attachments need no flag: its sandbox can read every folder.
        settings = {
            "hooks": self._start_hook(),
            "mcp_servers": self._tool_servers(),
            "tui": self._tui,
            "notice": {"hide_rate_limit_model_nudge": True},  # a menu that would hold every message near a limit
            **self._provider_settings(),
            **self._commit_rights(),
        }
        resume = "fork" if self.launch.switches_model else "resume"  # `resume` refuses another provider
        return [
            self.program,
            *([resume, self.session_id] if self.session_id else []),
            *(flag for flag in ("--no-daemon", "--no-alt-screen") if not has_flag(self.launch.extra_args, flag)),
            *with_settings({key: value for key, value in settings.items() if value}, self.chosen_arguments()),
        ]

    def chosen_arguments(self) -> list[str]:
        words = self.approval_arguments.get(self.launch.approval, ())
        flags = {"--model": self.launch.model, **dict(zip(words[::2], words[1::2], strict=True))}
        if self._commits:
            del flags["--sandbox"]  # it would replace the permission profile
        ours = [(flag, value) for flag, value in flags.items() if value and not self._user_sets(flag)]
        return [*(word for pair in ours for word in pair), *self.launch.extra_args]

    def _user_sets(self, flag: str) -> bool:
        return has_flag(self.launch.extra_args, *_RIVALS[flag])

    @cached_property
    def _config(self) -> Json:
        return user_config(self.launch.env, self.launch.cwd, self.launch.extra_args)

    def _start_hook(self) -> Json:
        """Return the hook that names the rollout and prints the introduction, marked as reviewed."""
        hook = {"command": self.hook_command(), "timeout": _HOOK_TIMEOUT_S, "type": "command"}
        identity = {"event_name": "session_start", "hooks": [hook | {"async": False}]}
        text = json.dumps(identity, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
        # A review is stored under the hook's place in the list, so the user's hooks keep theirs.
        theirs = list_at(table_at(overrides(self.launch.extra_args), "hooks"), "SessionStart")
        review = {"trusted_hash": f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"}
        return {
            "SessionStart": [*theirs, {"hooks": [hook]}],
            "state": {f"{_FLAGS_FILE}:session_start:{len(theirs)}:0": review},
        }

    def _tool_servers(self) -> Json:
        # Told never to ask, Codex refuses every tool that needs approval.
        never_asks = self.launch.approval == "never" and not has_flag(
            self.launch.extra_args, "-a", "--ask-for-approval", "--approve-for-me"
        )
        return {
            server.name: {
                "command": server.command[0],
                "args": server.command[1:],
                "env_vars": list(TOOL_VARIABLES),
                "startup_timeout_sec": 60,
                "tool_timeout_sec": _TOOL_TIMEOUT_S,
                "default_tools_approval_mode": "approve" if server.preapproved or never_asks else "prompt",
            }
            for server in self.launch.tools
        }

    def _provider_settings(self) -> Json:
        """Return the provider's settings: Codex takes an endpoint only from these or its own config.toml."""
        if not (provider := self.launch.provider):
            return {}
        endpoint = provider.endpoint or "https://api.openai.com/v1"
        ours = {"name": "golutra-py", "base_url": endpoint, "env_key": KEY_VARIABLE}
        return {"model_providers": {"golutra": ours}, "model_provider": "golutra"}

    @property
    def _commits(self) -> bool:
        return bool(self.launch.commit_folders) and self.launch.approval == "never" and not self._user_sets("--sandbox")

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
    def _tui(self) -> Json:
        """The settings that keep the box and its keys usable, where the user's own would not."""
        theirs = table_at(self._config, "tui")
        composer = merged(table_at(theirs, "keymap", "global"), table_at(theirs, "keymap", "composer"))
        chat = table_at(theirs, "keymap", "chat")
        keymap: Json = {}
        if "submit" in composer:
            keymap["composer"] = {"submit": [*list_at(composer, "submit"), _SUBMIT_KEY]}
        if "interrupt_turn" in chat or theirs.get("vim_mode_default"):  # where Esc first leaves the insert mode
            keys = list_at({"interrupt_turn": "esc"} | chat, "interrupt_turn")
            keymap["chat"] = {"interrupt_turn": [*keys, _INTERRUPT_KEY]}
        # Raw output has no glyphs that tell a prompt from a reply.
        return ({"keymap": keymap} if keymap else {}) | (
            {"raw_output_mode": False} if theirs.get("raw_output_mode") else {}
        )

    def enter_keys(self) -> bytes:
        return _SUBMIT_BYTES if table_at(self._tui, "keymap", "composer") else b"\r"

    def keys_to_interrupt(self) -> bytes:
        is_rebound = table_at(self._tui, "keymap", "chat") and read_screen(self.view(), self.layout).box
        return _INTERRUPT_BYTES if is_rebound else self.interrupt_keys

    def keys_to_close(self) -> bytes:
        return b"q" if screen.shows_pager(self.view()) else self.close_keys

    def escape(self, text: str) -> str:
        return f" {text} "

    def clear_keys(self, text: str) -> bytes:
        return b"\x03"

    def prepare(self) -> None:
        super().prepare()
        self.write_private("introduction.txt", self.launch.introduction)

    def on_entered(self, text: str) -> None:
        self._rollout.entered, self._blocked_at = text, None

    def waiting(self) -> Code | None:
        reason = screen.retry_reason(self.view())
        return Phrase.MODEL_RETRY.code(reason) if reason else None

    def commands(self) -> list[CliCommand]:
        return COMMANDS

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        return self._dialogs.describe(shown)

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        await self._dialogs.answer(dialog, answer, keys, enter=self.enter_keys())
        if dialog.kind is Phrase.PLAN and answer.words:
            await keys.expect(lambda view: (shown := read_screen(view, self.layout)).idle and shown.draft is None)
            self.on_entered(answer.words)
            await keys.press(bracketed_paste(self.escape(answer.words)) + self.enter_keys())

    def find_record(self) -> Path | None:
        return self._rollout_of(self.session_id) if self.session_id else None

    def _rollout_of(self, thread_id: str) -> Path | None:
        """Return the newest rollout of a thread. Each rewind begins one, named with `_` and a further id."""
        paths = codex_home(self.launch.env).glob(f"sessions/*/*/*/rollout-*-{thread_id}*.jsonl")
        return max(paths, key=lambda path: path.stem.partition("_")[2], default=None)

    def awaits_entries(self) -> bool:
        return bool(self._subagents)

    def read_record(self) -> list[Recorded]:
        if not self._rollout.in_turn:
            self._follow_rewind()
        entries = [*super().read_record(), *self._blocked_ending()]
        is_between_turns = not self._rollout.in_turn and self._blocked_at is None
        entries += self._subagents.reports() if is_between_turns else ()
        has_ended = any(isinstance(entry, Ended) for entry in entries)
        return [*entries, *self._spending.read_new(self.session_id)] if has_ended else entries

    def parse(self, record: Json) -> Iterable[Recorded]:
        if record.get("type") == "session_meta" and self._record and "_" in self._record.path.stem:
            yield Noted(Phrase.REWOUND)
        for entry in self._rollout.parse(record):
            if self._record and self._rollout.plan and entry == Ended(Outcome.DONE):
                continue  # the turn lasts through the menu that follows, and through the work if the plan is approved
            if self._record and entry == Ended(Outcome.BLOCKED):
                self._blocked_at = time.monotonic()
            else:
                yield entry

    def _follow_rewind(self) -> None:
        """Look for a new rollout when the screen tells of a rewind. The hook names it only at the next prompt."""
        showed, self._showed_rewind = self._showed_rewind, screen.shows_rewind(self.view())
        if self._showed_rewind and not showed:
            self._find_and_announce()

    def _blocked_ending(self) -> list[Recorded]:
        """End a blocked turn once the screen has the hook's reason, which is recorded nowhere."""
        if self._blocked_at is None:
            return []
        reason = screen.blocking_reason(self.view()) if self._status is not Activity.WORKING else None
        if reason is None and time.monotonic() - self._blocked_at < _REASON_DRAWN_S:
            return []
        self._blocked_at = None
        return [Ended(Outcome.BLOCKED, reason or "")]


def _zone_named(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name.removeprefix(":"))
    except (LookupError, ValueError, OSError):
        return None
