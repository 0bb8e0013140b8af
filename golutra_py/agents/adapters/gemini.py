"""Gemini CLI: the window title for state, the chat recording for text."""

import asyncio
import contextlib
import re
import shutil
import time
import uuid
from collections.abc import Iterable
from pathlib import Path
from types import MappingProxyType
from weakref import WeakSet

from golutra_py.agents import timing
from golutra_py.agents.adapter import CLOCK_SLACK_S, Adapter, Introduced, Provider, ToolServer, escape_mentions
from golutra_py.agents.adapters import gemini_extension
from golutra_py.agents.adapters.gemini_extension import gemini_folder
from golutra_py.agents.observations import Activity, Ended, Outcome, Prompted, Recorded, Said, UsedTool
from golutra_py.agents.record_file import Json, RecordFile, summarize, text_of
from golutra_py.agents.screen.layout import Layout, letters
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase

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
    layout = Layout(
        prompt=re.compile(" > "),
        reply=re.compile("✦ "),
        box=re.compile(r" [>*] "),
        placeholder=re.compile("Type your message"),
        busy=re.compile("esc to cancel"),
        status_rows=5,
        trailer=re.compile(r"  [✓✗⊷] {2}\S"),
        error=re.compile("✕ "),
        interrupted=re.compile(r"ℹ\s+Request cancelled"),
        dialog_top=re.compile(" ?╭"),
        dialogs=(
            (re.compile(r"Allow execution of|Apply this change\?|Do you want to proceed"), Phrase.PERMISSION),
            (re.compile(r"Do you trust"), Phrase.TRUST),
            (re.compile(r"How would you like to authenticate|Enter Gemini API Key"), Phrase.SIGN_IN),
        ),
    )

    _session_is_loaded = False
    _awaited: tuple[str, float] | None = None  # the letters of a prompt that no recording has yet, and since when
    _entered_at = 0.0  # the same moment on the loop's clock, which leaves out time asleep

    def command(self) -> list[str]:
        flag = "--resume" if self.session_id else "--session-id"
        self.session_id = self.session_id or str(uuid.uuid4())
        return [
            *(self.program, flag, self.session_id),
            *self._policy_arguments(),
            *self.chosen_arguments(),
        ]

    def _policy_arguments(self) -> list[str]:
        """Name our policy and the user's folder, which the flag replaces. Not if it would replace `policyPaths`."""
        if self.can_link_tools(self.launch.env) or '"policyPaths"' in self._settings_text():
            return []
        ours = self.write_private("policy.toml", gemini_extension.policy(self.launch.tools))
        return [f"--policy={self._root() / 'policies'}", f"--policy={ours}"]

    def _settings_text(self) -> str:
        """Return the project's settings, which win, and then the user's, as text: they may have comments."""
        text = ""
        for folder in (Path(self.launch.cwd, ".gemini"), self._root()):
            with contextlib.suppress(OSError):
                text += (folder / "settings.json").read_text("utf-8", errors="replace")
        return text

    def prepare(self) -> None:
        method = re.search(r'"selectedType"\s*:\s*"([^"]*)"', self._settings_text())
        if self.launch.provider and method and method[1] not in ("gemini-api-key", "gateway"):
            raise RefusedError(
                f"Gemini CLI signs in by {method[1]} and would ignore the profile. Choose the API key in its /auth."
            )
        self.starts_before_its_tools = gemini_extension.is_linked(self.launch.env)  # it would queue the message unseen
        _launched.add(self)
        super().prepare()

    def environment(self) -> dict[str, str]:
        return super().environment() | gemini_extension.variables(self.launch.tools, self.launch.env)

    def provider_variables(self, provider: Provider) -> dict[str, str]:
        # Set even if empty: Gemini CLI fills in what is unset from .env files.
        return dict.fromkeys(self.credentials, "") | {
            "GEMINI_API_KEY": provider.key,
            "GOOGLE_GEMINI_BASE_URL": provider.endpoint,
        }

    @classmethod
    def can_link_tools(cls, env: dict[str, str]) -> bool:
        return not gemini_extension.is_linked(env)

    @classmethod
    async def link_tools(cls, tools: tuple[ToolServer, ...], env: dict[str, str]) -> None:
        await gemini_extension.link(cls.program, tools, env)

    def on_entered(self, text: str) -> None:
        self._entered_at = asyncio.get_running_loop().time()
        self._awaited = (
            None if text.startswith("/") or not letters(text) else (letters(text), time.time() - CLOCK_SLACK_S)
        )

    def read_record(self) -> list[Recorded]:
        entries = super().read_record()
        if self._awaited:
            prompt, since = self._awaited
            waited = asyncio.get_running_loop().time() - self._entered_at
            if waited > timing.CONFIRM_S or any(isinstance(entry, Prompted) for entry in entries):
                self._awaited = None
            elif waited > _OWN_RECORDING_S and self._follow(prompt, since):
                return self.read_record()
        return entries

    def _follow(self, prompt: str, since: float) -> bool:
        """Switch to the free recording with our prompt: `/clear`, `/resume` and trust change it unannounced."""
        if self._record is None:
            return False
        taken = {str(other.session_id)[:8] for other in _launched if other is not self}
        found = []
        with contextlib.suppress(OSError):
            for path in self._record.path.parent.glob("session-*.jsonl"):
                if path.stem[-8:] not in taken and path.stat().st_mtime >= since - 1:
                    entries = RecordFile(path, self.parse, since=since).read_new()
                    if any(isinstance(entry, Prompted) and letters(entry.text).startswith(prompt) for entry in entries):
                        found.append(path)
            if len(found) == 1 and (header := re.search(rb'"sessionId":"([\w-]+)"', found[0].read_bytes())):
                self.session_id, self._awaited = header[1].decode(), None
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
        return self._session_is_loaded

    def _root(self) -> Path:
        return gemini_folder(self.launch.env)

    def escape(self, text: str) -> str:
        """Escape mentions: Gemini CLI would replace `@bob` with the file name most alike, and attach that file."""
        return escape_mentions("\n".join([text, *self._copy_attachments(text)])) + " "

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

    def parse(self, record: Json) -> Iterable[Recorded]:
        self._session_is_loaded |= "sessionId" in record or "sessionId" in record.get("$set", ())
        kind = record.get("type")
        text = text_of(record["content"]) if kind else ""
        if kind == "user" and text and not text.startswith(("<session_context>", "/")):
            yield Prompted(text)
        elif kind == "gemini":
            yield Said(str(record["id"]), text)
            for call in record.get("toolCalls", ()):
                yield UsedTool(str(call["id"]), text_of(call["name"]), summarize(call["args"]))
        elif kind == "error":
            yield Ended(Outcome.ERROR, text)
        elif kind == "info" and text.startswith("Request cancelled"):
            yield Ended(Outcome.INTERRUPTED)
