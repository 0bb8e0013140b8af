"""Launches Gemini CLI, and joins what its title, its screen and its recording tell."""

import asyncio
import contextlib
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakSet

from golutra_py.agents import timing
from golutra_py.agents.adapter import IDE_VARIABLES, Adapter, Introduced, Provider, ToolServer, facet, home_in, modes_of
from golutra_py.agents.adapters.gemini import extension, screen, steps
from golutra_py.agents.adapters.gemini.archive import GeminiArchive
from golutra_py.agents.adapters.gemini.commands import GeminiCommands
from golutra_py.agents.adapters.gemini.dialogs import GeminiDialogs
from golutra_py.agents.adapters.gemini.keys import GeminiTyping, key_for
from golutra_py.agents.adapters.gemini.record import Recording
from golutra_py.agents.adapters.gemini.shells import Shells
from golutra_py.agents.adapters.kit.arguments import Flags
from golutra_py.agents.adapters.kit.listing import printed_by
from golutra_py.agents.adapters.kit.settings import read_json, setting_at
from golutra_py.agents.adapters.kit.trust import by_levels, decisions_in, inherits_trust
from golutra_py.agents.facets import CLOCK_SLACK_S, Record, Signals
from golutra_py.agents.observations import (
    Activity,
    Ended,
    Outcome,
    Prompted,
    QuestionKind,
    Recorded,
    Retry,
    ShownQuestion,
)
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.layout import Layout, letters
from golutra_py.agents.shapes import parse_json
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import ListedModel
from golutra_py.sandbox.policies import CliFiles
from golutra_py.sandbox.policy import Access

_SESSION_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
_RECORDINGS = "tmp/*/chats/session-*.jsonl"
_NO_UPDATES = "no-updates.json"
_OWN_RECORDING_S = 0.5  # a prompt is in the member's present recording by then, if that is still in use
_opened: "WeakSet[_Record]" = WeakSet()


class _Record(Record["Gemini"]):
    marks_ends = False

    def __init__(self, cli: "Gemini") -> None:
        super().__init__(cli)
        resumed = None if self.session_id else cli.theirs.value("--resume")
        if _SESSION_ID.fullmatch(resumed or ""):
            self.session_id = resumed
        self.recording = Recording(has_old_lines=resumed is not None and self.session_id is None)
        tells = cli.setting("tools.shell.backgroundCompletionBehavior") in ("inject", "notify")
        home = self.launch.env["HOME"] if self.launch.sandbox else None
        self._shells = Shells(wakes_the_model=tells and cli.steers, sandbox_home=home)
        self._awaited: tuple[str, float] | None = None  # the letters of a prompt that no recording has, and since when
        self._entered_at = 0.0  # the same moment on the loop's clock, which leaves out time asleep

    def open(self) -> None:
        _opened.add(self)
        super().open()
        self.choose_id()

    def on_entered(self, text: str) -> None:
        self.recording.on_entered()
        self._entered_at = asyncio.get_running_loop().time()
        is_prompt = letters(text) and not text.startswith("/")
        self._awaited = (letters(text), time.time() - CLOCK_SLACK_S) if is_prompt else None

    def parse(self, record: Json) -> Iterable[Recorded]:
        menu = self.cli.dialogs.menu
        for entry in self.recording.parse(record):
            is_error = isinstance(entry, Ended) and entry.outcome in (Outcome.ERROR, Outcome.LIMIT)
            limit = is_error and menu and screen.read_limit(menu.text, datetime.now(UTC))
            yield limit or entry  # only the menu says when it resets
        if record.get("tokens"):
            self.cli.dialogs.menu = None
        for call in steps.Calls.of(record).calls:
            if call.agent_id and self.file:
                path = self.file.path.parent / str(self.session_id) / f"{call.agent_id}.jsonl"
                yield from RecordFile(path, steps.read_spent, since=0).read_new()

    def read_new(self) -> list[Recorded]:
        now = time.monotonic()
        entries = [*super().read_new(), *self.recording.settle(now)]
        if self._awaited:
            prompt, since = self._awaited
            waited = asyncio.get_running_loop().time() - self._entered_at
            if waited > timing.CONFIRM_S or any(isinstance(entry, Prompted) for entry in entries):
                self._awaited = None
            elif waited > _OWN_RECORDING_S and self._follow(prompt, since):
                entries += super().read_new()
        return self._shells.follow(entries, now, idle=self.cli.signals.is_idle)

    def awaits_entries(self) -> bool:
        return self._shells.any_left

    def recover(self, moment: float) -> list[Recorded]:
        self.recording = Recording(has_old_lines=True)
        return [*super().recover(moment), *self.recording.release()]

    def _follow(self, prompt: str, since: float) -> bool:
        """Switch to the free recording with our prompt: `/clear`, `/resume` and trust change it unannounced."""
        present = self.file.path if self.file else None
        taken = {str(other.session_id)[:8] for other in _opened if other is not self}
        with contextlib.suppress(OSError):
            paths = present.parent.glob("session-*.jsonl") if present else self.cli.folder.glob(_RECORDINGS)
            free = [path for path in paths if path != present and path.stem[-8:] not in taken]
            found = [path for path in free if path.stat().st_mtime >= since - 1 and _has_prompt(path, prompt, since)]
            if len(found) == 1 and (header := re.search(rb'"sessionId":"([\w-]+)"', found[0].read_bytes())):
                self.session_id, self._awaited = header[1].decode(), None
                self.recording = Recording(has_old_lines=True)
                self.file = RecordFile(found[0], self.parse, since=since)
                self.announce(found[0])
                return True
        return False

    def find(self) -> Path | None:
        # Each resume leaves a short-lived empty twin beside the real recording.
        recordings = self.cli.folder.glob(f"tmp/*/chats/session-*-{str(self.session_id)[:8]}.jsonl")
        return max(recordings, key=lambda path: path.stat().st_size, default=None)


class _Signals(Signals["Gemini"]):
    titles = (("◇", Activity.IDLE), ("[✦⏲]", Activity.WORKING), ("✋", Activity.BLOCKED))
    is_idle = True  # at the last look
    _cleared_at = float("-inf")  # until the screen has emptied
    _saw_what_is_cleared = _is_clearing = False

    def activity(self, title: str) -> Activity | None:
        """Add to the title what it leaves out: commands under way, and all work if the user has turned it off."""
        activity = super().activity(title)
        if activity not in (None, Activity.IDLE):
            return activity
        is_busy = activity is None and self.reading().busy
        return Activity.WORKING if is_busy or self._is_clearing or screen.is_compressing(self.view()) else activity

    def accepts_input(self) -> bool:
        """Wait for a resumed history: the box is drawn sooner, and a message sent in between goes without it."""
        return self.cli.record.recording.session_is_loaded

    def retry(self) -> Retry | None:
        return screen.read_retry(self.view())

    def shows_limit(self, question: ShownQuestion | None) -> bool:
        menu = question.text if question and question.kind is QuestionKind.MENU else ""
        return screen.read_limit(menu, datetime.now(UTC)) is not None

    def follow(self, title: str) -> None:
        """Follow a `/clear`. Under the end of a long reply, no conversation shows until its echo is drawn."""
        waited = time.monotonic() - self._cleared_at
        is_awaited = waited < timing.CONFIRM_S and super().activity(title) in (None, Activity.IDLE)
        shown = screen.shows_a_conversation(self.view()) if is_awaited else None
        self._saw_what_is_cleared |= bool(shown)
        if shown is False and (self._saw_what_is_cleared or waited >= timing.SILENCE_S):
            self._cleared_at, shown = float("-inf"), None
        self._is_clearing = shown is not None
        self.is_idle = self.activity(title) in (None, Activity.IDLE)

    def on_entered(self, text: str) -> None:
        self._cleared_at = float("-inf")

    def on_cleared(self) -> None:
        """Wait for the screen to empty. The box is free sooner, and a turn begun in between is wiped with the rest."""
        self._cleared_at, self._saw_what_is_cleared = time.monotonic(), False


class Gemini(Adapter):
    name = program = "gemini"
    title = "Gemini CLI"
    install = "npm install -g @google/gemini-cli"
    tested_version = "0.72.0"
    layout = screen.INLINE
    archive = GeminiArchive
    flags = Flags(
        *("--model|-m NAME", "--approval-mode MODE", "--session-id [ID]"),
        session=("--resume|-r [ID]",),
        rivals={"--approval-mode": ("--yolo", "-y")},
    )
    approval_arguments = modes_of("--approval-mode", ask="default", edits="auto_edit", never="yolo")
    own_models = re.compile("^gemini")
    credentials = (
        *("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_CUSTOM_HEADERS"),
        *("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA"),
    )
    home_variable = "GEMINI_CLI_HOME"
    account_keys = "GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_ACCESS_TOKEN)"
    conversations = ("tmp", "tmp/bin")
    sign_ins = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "mcp-oauth-tokens.json")
    own_keys = r"(GEMINI|GOOGLE)_\w+"
    project_settings = (".gemini",)
    parent_markers = ("GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", *(f"GEMINI_CLI_IDE_{name}" for name in IDE_VARIABLES))
    introduced = Introduced.WITH_FIRST_MESSAGE
    stale_session = re.compile("Error resuming session")

    record = facet(_Record)
    signals = facet(_Signals)
    typing = facet(GeminiTyping)
    dialogs = facet(GeminiDialogs)
    own_commands = facet(GeminiCommands)

    def prepare(self) -> None:
        method = self.setting("security.auth.selectedType")
        if self.launch.provider and method not in (None, "gemini-api-key", "gateway"):
            raise RefusedError(
                f"Gemini CLI signs in by {method} and would ignore the profile. Choose the API key in its /auth."
            )
        self.starts_before_its_tools = extension.is_linked(self.folder)  # it would queue the message unseen
        if self.starts_before_its_tools and self.launch.tools:
            extension.write(self.launch.tools)
        self.launch.write("policy.toml", extension.policy(self.launch.tools))
        self.launch.write(_NO_UPDATES, {"@google:registry": "about:blank"})
        super().prepare()

    def command(self) -> list[str]:
        resumed = self.theirs.value("--resume")
        flag = "--resume" if self.launch.session_id or resumed is not None else "--session-id"
        return [
            *(self.program, flag, self.record.session_id or resumed or "latest"),
            *self._policy_arguments(),
            *self.chosen_arguments().without("--resume", "--session-id"),
            "--screen-reader=false",  # that mode draws no box, so nothing would tell when it is safe to type
        ]

    def _policy_arguments(self) -> list[str]:
        """Name our policy and the user's folder, which the flag replaces. Not if it would replace `policyPaths`."""
        if not extension.is_linked(self.folder) or self.setting("policyPaths") is not None:
            return []
        return [f"--policy={self.folder / 'policies'}", f"--policy={self.launch.scratch / 'policy.toml'}"]

    def environment(self) -> dict[str, str]:
        own_sandbox = {"GEMINI_SANDBOX": "false"} if self.launch.sandbox else {}  # it could not start in ours
        env = super().environment() | extension.variables(self.launch.tools, self.launch.env) | own_sandbox
        file = Path(env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or self.folder / "trustedFolders.json")
        if inherits_trust(self.launch, by_levels(decisions_in(file, self.launch))):
            env.setdefault("GEMINI_CLI_TRUST_WORKSPACE", "true")
        # Only root can pin its settings. Its look for updates reads the file named here, and npm itself does not.
        return env | {"npm_config": str(self.launch.scratch / _NO_UPDATES)}

    def _provider_variables(self, provider: Provider) -> dict[str, str]:
        # Set even if empty: Gemini CLI fills in what is unset from .env files.
        return dict.fromkeys(self.credentials, "") | {
            "GEMINI_API_KEY": provider.key,
            "GOOGLE_GEMINI_BASE_URL": provider.endpoint,
        }

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        listed = parse_json(printed_by("gemini models list --output-format json", env))
        names = [setting_at(one, "id") for one in listed] if isinstance(listed, list) else []
        return [ListedModel(name=name) for name in names if isinstance(name, str)]

    def launch_layout(self) -> Layout:
        scrolls_itself = self.setting("ui.useAlternateBuffer") or self.setting("ui.terminalBuffer")
        return screen.FULL_SCREEN if scrolls_itself else screen.INLINE

    def setting(self, name: str) -> Any:
        """Return the setting with that dotted name: the project's, else the user's, else None."""
        files = (Path(self.launch.cwd, ".gemini/settings.json"), self.folder / "settings.json")
        values = (setting_at(read_json(file), *name.split(".")) for file in files)
        return next((value for value in values if value is not None), None)

    @cached_property
    def steers(self) -> bool:
        return bool(self.setting("experimental.modelSteering"))  # otherwise a message waits for the turn's end

    @classmethod
    def config_folder(cls, env: Mapping[str, str], cwd: str) -> Path:
        return Path(env.get(cls.home_variable) or home_in(env), ".gemini")

    @classmethod
    def files_to_confine(cls, env: Mapping[str, str], cwd: str, arguments: Sequence[str]) -> CliFiles:
        """Keep the programs among its conversations read-only, and add our extension."""
        files = super().files_to_confine(env, cwd, arguments)
        programs = files.conversations[".gemini/tmp/bin"]
        rules = dict.fromkeys((programs, extension.folder_path()), Access.READ)
        return replace(files, conversations={".gemini/tmp": programs.parent}, rules=rules)

    @classmethod
    def unsupported_settings(cls, env: Mapping[str, str], cwd: str) -> list[str]:
        file = cls.config_folder(env, cwd) / "keybindings.json"
        return [] if key_for(read_json(file), "input.submit") else [f"input.submit in {file}"]

    @classmethod
    def can_link_tools(cls, env: dict[str, str]) -> bool:
        return not extension.is_linked(cls.config_folder(env, ""))

    @classmethod
    async def link_tools(cls, tools: tuple[ToolServer, ...], env: dict[str, str]) -> None:
        await extension.link(cls.program, cls.config_folder(env, ""), tools, env)


def _has_prompt(path: Path, prompt: str, since: float) -> bool:
    recording = Recording(has_old_lines=True)
    entries = [*RecordFile(path, recording.parse, since=since).read_new(), *recording.release()]
    return any(isinstance(entry, Prompted) and letters(entry.text).startswith(prompt) for entry in entries)
