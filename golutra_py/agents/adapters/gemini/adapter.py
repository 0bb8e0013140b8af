"""Launches Gemini CLI, and joins what its title, its screen and its recording tell."""

import asyncio
import contextlib
import re
import shutil
import time
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from types import MappingProxyType
from typing import Any
from weakref import WeakSet

from golutra_py.agents import timing
from golutra_py.agents.adapter import CLOCK_SLACK_S, Adapter, Introduced, Launch, Provider, ToolServer, escape_mentions
from golutra_py.agents.adapters.gemini import extension, screen, settings, steps
from golutra_py.agents.adapters.gemini.approvals import options_of
from golutra_py.agents.adapters.gemini.commands import list_commands
from golutra_py.agents.adapters.gemini.dialogs import Dialogs
from golutra_py.agents.adapters.gemini.record import Recording
from golutra_py.agents.adapters.gemini.shells import Shells
from golutra_py.agents.adapters.gemini.skills import refresh_copy
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Dialog, Ended, Outcome, Prompted, Recorded, View
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.layout import Layout, letters
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import CliCommand

_SESSION_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
_RECORDINGS = "tmp/*/chats/session-*.jsonl"
_OWN_RECORDING_S = 0.5  # a prompt is in the member's present recording by then, if that is still in use
_launched: "WeakSet[Gemini]" = WeakSet()


class Gemini(Adapter):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    install = "npm install -g @google/gemini-cli"
    tested_version = "0.72.0"
    introduced = Introduced.WITH_FIRST_MESSAGE
    parent_markers = ("GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH")
    titles = (
        (re.compile("^◇"), Activity.IDLE),
        (re.compile("^[✦⏲]"), Activity.WORKING),
        (re.compile("^✋"), Activity.BLOCKED),
    )
    stale_session = re.compile("Error resuming session")
    record_marks_ends = False
    enter_needs_gap = True
    approval_arguments = MappingProxyType(
        {
            "ask": ("--approval-mode", "default"),
            "edits": ("--approval-mode", "auto_edit"),
            "never": ("--approval-mode", "yolo"),
        }
    )
    takes_provider = True
    credentials = (
        *("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_CUSTOM_HEADERS"),
        *("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA"),
    )
    home_variable = "GEMINI_CLI_HOME"
    panels = ("/hooks",)
    layout = screen.INLINE

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._recording = Recording()
        self._keys = {command: settings.key_for(launch.env, command) for command in settings.DEFAULT_KEYS}
        tells = self._setting("tools.shell.backgroundCompletionBehavior") in ("inject", "notify")
        self.steers = bool(self._setting("experimental.modelSteering"))  # otherwise a message waits for the turn's end
        self._shells = Shells(wakes_the_model=tells and self.steers)
        self._dialogs = Dialogs(self.view, launch.cwd, self._plans_folder)
        self._is_idle = True
        self._awaited: tuple[str, float] | None = None  # the letters of a prompt that no recording has, and since when
        self._entered_at = 0.0  # the same moment on the loop's clock, which leaves out time asleep
        self._cleared_at = float("-inf")  # until the screen has emptied
        self._saw_what_is_cleared = False
        self._command = ""
        self._retry: tuple[str, Code] | None = None
        self._menu: Dialog | None = None  # the last in this turn, unless the model has answered since
        resumed, _ = settings.take_flag(launch.extra_args, "--resume", "-r")
        if self.session_id is None and _SESSION_ID.fullmatch(resumed or ""):
            self.session_id = resumed

    def command(self) -> list[str]:
        return [
            *(self.program, *self._session_arguments()),
            *self._policy_arguments(),
            *self.chosen_arguments(),
            "--screen-reader=false",  # that mode draws no box, so nothing would tell when it is safe to type
        ]

    def _session_arguments(self) -> list[str]:
        """Name the conversation. One that the user's arguments name is the member's first."""
        resumed, _ = settings.take_flag(self.launch.extra_args, "--resume", "-r")
        if self.session_id is None and resumed is not None:
            self._recording = Recording(has_old_lines=True)
            return ["--resume", resumed or "latest"]
        flag = "--resume" if self.session_id else "--session-id"
        named, _ = settings.take_flag(self.launch.extra_args, "--session-id")
        self.session_id = self.session_id or named or str(uuid.uuid4())
        return [flag, self.session_id]

    def chosen_arguments(self) -> list[str]:
        """Leave ours out where the user gives the same flag: Gemini CLI refuses to start with both."""
        _, theirs = settings.take_flag(self.launch.extra_args, "--resume", "-r", "--session-id")
        given = {argument.partition("=")[0] for argument in theirs}
        model = ["--model", self.launch.model] if self.launch.model and not given & {"--model", "-m"} else []
        has_mode = given & {"--approval-mode", "--yolo", "-y"}
        return [*model, *(() if has_mode else self.approval_arguments.get(self.launch.approval, ())), *theirs]

    def _policy_arguments(self) -> list[str]:
        """Name our policy and the user's folder, which the flag replaces. Not if it would replace `policyPaths`."""
        if self.can_link_tools(self.launch.env) or self._setting("policyPaths") is not None:
            return []
        ours = self.write_private("policy.toml", extension.policy(self.launch.tools))
        return [f"--policy={self._root() / 'policies'}", f"--policy={ours}"]

    def _setting(self, name: str) -> Any:
        return settings.setting(self.launch.env, self.launch.cwd, name)

    @classmethod
    def unsupported_settings(cls, env: Mapping[str, str], cwd: str) -> list[str]:
        return [] if settings.key_for(env, "input.submit") else [f"input.submit in {settings.bindings_file(env)}"]

    def launch_layout(self) -> Layout:
        scrolls_itself = self._setting("ui.useAlternateBuffer") or self._setting("ui.terminalBuffer")
        return screen.FULL_SCREEN if scrolls_itself else screen.INLINE

    def enter_keys(self) -> bytes:
        return self._keys["input.submit"]

    def clear_keys(self, text: str) -> bytes:
        """Begin with `i`, which leaves vim's normal mode, and in any other is deleted with the rest."""
        line = self._keys["cursor.end"] + self._keys["edit.deleteLeftAll"] + self._keys["edit.deleteLeft"]
        return b"i" + line * (text.count("\n") + 1) if self._keys["edit.deleteLeftAll"] else b""

    def prepare(self) -> None:
        method = self._setting("security.auth.selectedType")
        if self.launch.provider and method not in (None, "gemini-api-key", "gateway"):
            raise RefusedError(
                f"Gemini CLI signs in by {method} and would ignore the profile. Choose the API key in its /auth."
            )
        self.starts_before_its_tools = extension.is_linked(self.launch.env)  # it would queue the message unseen
        if self.starts_before_its_tools and self.launch.tools:
            extension.write(self.launch.tools)
        _launched.add(self)
        super().prepare()

    def environment(self) -> dict[str, str]:
        return super().environment() | extension.variables(self.launch.tools, self.launch.env)

    def provider_variables(self, provider: Provider) -> dict[str, str]:
        # Set even if empty: Gemini CLI fills in what is unset from .env files.
        return dict.fromkeys(self.credentials, "") | {
            "GEMINI_API_KEY": provider.key,
            "GOOGLE_GEMINI_BASE_URL": provider.endpoint,
        }

    @classmethod
    def can_link_tools(cls, env: dict[str, str]) -> bool:
        return not extension.is_linked(env)

    @classmethod
    async def link_tools(cls, tools: tuple[ToolServer, ...], env: dict[str, str]) -> None:
        await extension.link(cls.program, tools, env)

    def signal(self, title: str) -> Activity | None:
        """Add to the title what it leaves out: commands under way, and all work if the user has turned it off."""
        activity = super().signal(title)
        if activity in (None, Activity.IDLE):
            view = self.view()
            is_working = activity is None and read_screen(view, self.layout).busy
            if is_working or self._is_clearing(view) or screen.is_compressing(view):
                activity = Activity.WORKING
        self._is_idle = activity in (None, Activity.IDLE)
        return activity

    def _is_clearing(self, view: View) -> bool:
        """Under the end of a long reply, no conversation is told until the command's echo is drawn. Wait for that."""
        waited = time.monotonic() - self._cleared_at
        shown = screen.shows_a_conversation(view) if waited < timing.CONFIRM_S else None
        self._saw_what_is_cleared |= bool(shown)
        if shown is False and (self._saw_what_is_cleared or waited >= timing.SILENCE_S):
            self._cleared_at = float("-inf")
            return False
        return shown is not None

    def on_cleared(self) -> None:
        """Wait for the screen to empty. The box is free sooner, and a turn begun in between is wiped with the rest."""
        self._cleared_at, self._saw_what_is_cleared = time.monotonic(), False

    def waiting(self) -> Code | None:
        retry = screen.read_retry(self.view())
        if retry is None:
            self._retry = None
        elif self._retry is None or self._retry[0] != retry.words:
            code = Phrase.MODEL_RETRY.code(retry.words)
            if retry.in_s is not None:
                code = Phrase.MODEL_RETRY_AT.code(retry.words, until=round(time.time() + retry.in_s))
            self._retry = (retry.words, code)
        return self._retry[1] if self._retry else None

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        dialog = self._dialogs.describe(self._recording.open_calls)
        if dialog and dialog.kind is Phrase.MENU:
            is_cut = self._menu and self._menu.choices == dialog.choices and self._menu.text.endswith(dialog.text)
            self._menu = self._menu if is_cut else dialog
            return self._menu
        if dialog is None and shown and shown.kind is Phrase.PERMISSION and shown.choices:
            return Dialog.of(shown.kind, shown.text, options_of(list(shown.choices)))
        return dialog or shown

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        await self._dialogs.answer(dialog, answer, keys, self.enter_keys())

    def keys_to_interrupt(self) -> bytes:
        """Choose to stop in the menu of a limit, which Escape does not close."""
        menu = self._dialogs.describe(self._recording.open_calls)
        if menu and menu.kind is Phrase.MENU and "Stop" in menu.choices:
            return self.answer_keys(menu, menu.choices.index("Stop"))
        return self.interrupt_keys

    def _plans_folder(self) -> Path:
        if chosen := self._setting("general.plan.directory"):
            return Path(self.launch.cwd, chosen)
        return self._record.path.parents[1] / str(self.session_id) / "plans" if self._record else Path(self.launch.cwd)

    def commands(self) -> list[CliCommand]:
        return list_commands([self._root() / "commands", Path(self.launch.cwd, ".gemini", "commands")])

    def command_text(self, command: str) -> str:
        """Leave the first line, which closes the completions: Enter would take one, say `/plan copy` for `/plan`."""
        self._command = command.split()[0]
        return command + "\n"

    def command_rows(self, rows: list[str]) -> list[str]:
        return [] if self._command in self.clears else screen.without_status(rows)

    def on_entered(self, text: str) -> None:
        self._recording.on_entered()
        self._menu, self._cleared_at = None, float("-inf")
        self._entered_at = asyncio.get_running_loop().time()
        self._awaited = (
            None if text.startswith("/") or not letters(text) else (letters(text), time.time() - CLOCK_SLACK_S)
        )

    def parse(self, record: Json) -> Iterable[Recorded]:
        for entry in self._recording.parse(record):
            is_error = isinstance(entry, Ended) and entry.outcome in (Outcome.ERROR, Outcome.LIMIT)
            limit = is_error and self._menu and screen.read_limit(self._menu.text, datetime.now(UTC))
            yield limit or entry  # only the menu says when it resets
        if record.get("tokens"):
            self._menu = None
        for call in steps.Calls.of(record).calls:
            if call.agent_id and self._record:
                path = self._record.path.parent / str(self.session_id) / f"{call.agent_id}.jsonl"
                yield from RecordFile(path, steps.read_spent, since=0).read_new()

    def read_record(self) -> list[Recorded]:
        now = time.monotonic()
        entries = [*super().read_record(), *self._recording.settle(now)]
        if self._awaited:
            prompt, since = self._awaited
            waited = asyncio.get_running_loop().time() - self._entered_at
            if waited > timing.CONFIRM_S or any(isinstance(entry, Prompted) for entry in entries):
                self._awaited = None
            elif waited > _OWN_RECORDING_S and self._follow(prompt, since):
                entries += super().read_record()
        return self._shells.follow(entries, now, idle=self._is_idle)

    def awaits_entries(self) -> bool:
        return self._shells.any_left

    def record_since(self, moment: float) -> list[Recorded]:
        self._recording = Recording(has_old_lines=True)
        return [*super().record_since(moment), *self._recording.release()]

    def _follow(self, prompt: str, since: float) -> bool:
        """Switch to the free recording with our prompt: `/clear`, `/resume` and trust change it unannounced."""
        present = self._record.path if self._record else None
        taken = {str(other.session_id)[:8] for other in _launched if other is not self}
        with contextlib.suppress(OSError):
            paths = present.parent.glob("session-*.jsonl") if present else self._root().glob(_RECORDINGS)
            free = [path for path in paths if path != present and path.stem[-8:] not in taken]
            found = [path for path in free if path.stat().st_mtime >= since - 1 and _has_prompt(path, prompt, since)]
            if len(found) == 1 and (header := re.search(rb'"sessionId":"([\w-]+)"', found[0].read_bytes())):
                self.session_id, self._awaited = header[1].decode(), None
                self._recording = Recording(has_old_lines=True)
                self._record = RecordFile(found[0], self.parse, since=since)
                self.announce(found[0])
                return True
        return False

    def find_record(self) -> Path | None:
        # Each resume leaves a short-lived empty twin beside the real recording.
        recordings = self._root().glob(f"tmp/*/chats/session-*-{str(self.session_id)[:8]}.jsonl")
        return max(recordings, key=lambda path: path.stat().st_size, default=None)

    def accepts_input(self) -> bool:
        """Wait for a resumed history: the box is drawn sooner, and a message sent in between goes without it."""
        return self._recording.session_is_loaded

    def _root(self) -> Path:
        return settings.gemini_folder(self.launch.env)

    def escape(self, text: str) -> str:
        """Escape mentions: Gemini CLI would replace `@bob` with the file name most alike, and attach that file."""
        return escape_mentions("\n".join([text, *self._copy_attachments(text), *self._copy_skills(text)])) + " "

    def _copy_skills(self, text: str) -> Iterable[str]:
        """Keep a copy of the skills in its temporary folder, and name that where the text names them."""
        if self._record and (skills := self.launch.skills):
            copy = self._record.path.parents[1] / "team-skills"
            refresh_copy(skills, copy)
            if str(skills) in text:
                yield f"[golutra-py]: You can read those skills in {copy}"

    def _copy_attachments(self, text: str) -> Iterable[str]:
        """Copy attachments to its temporary folder: --include-directories would ask for trust each time."""
        folder = self.launch.attachments
        if folder and self._record and str(folder) in text:
            for path in folder.rglob("*"):
                if str(path) in text and path.is_file():
                    copy = self._record.path.parents[1] / "attachments" / path.relative_to(folder)
                    with contextlib.suppress(OSError):
                        copy.parent.mkdir(parents=True, exist_ok=True)
                        yield f"[golutra-py]: You can read that attachment at {shutil.copyfile(path, copy)}"


def _has_prompt(path: Path, prompt: str, since: float) -> bool:
    recording = Recording(has_old_lines=True)
    entries = [*RecordFile(path, recording.parse, since=since).read_new(), *recording.release()]
    return any(isinstance(entry, Prompted) and letters(entry.text).startswith(prompt) for entry in entries)
