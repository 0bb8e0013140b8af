"""Qwen Code: the window title for state, its event file for text, and its input file as the way in."""

import json
import re
import sys
import uuid
from collections.abc import Iterable
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import Adapter, Provider, escape_mentions
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.observations import Activity, Ended, Outcome, Prompted, Recorded, Said, UsedTool
from golutra_py.agents.record_file import Json, RecordFile, summarize, text_of
from golutra_py.agents.screen.layout import Layout
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase

_SYSTEM_FOLDER = {"darwin": "/Library/Application Support/QwenCode", "win32": r"C:\ProgramData\qwen-code"}.get(
    sys.platform, "/etc/qwen-code"
)
_API_ERROR = re.compile(r"\[API Error: .*\]\s*\Z", re.DOTALL)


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
    presets = presets_for(name, "chat_completions")
    credentials = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    layout = Layout(
        prompt=re.compile("  > "),
        reply=re.compile("  ◆\ufe0e? "),
        box=re.compile("[>*] "),
        frame=re.compile("─{8}"),
        placeholder=re.compile("Type your message"),
        busy=re.compile("esc to cancel|Enter to steer"),
        status_rows=3,
        indent=4,
        right_margin=2,
        error=re.compile("  ✕\ufe0e? "),
        interrupted=re.compile("  (?:●\ufe0e? Request cancelled|- \\S)"),
        dialog_top=re.compile(r"  \? | {0,2}[╭┌]"),
        dialogs=(
            (
                re.compile(r"Allow execution of|Apply this change\?|Do you want to proceed|Waiting for user conf"),
                Phrase.PERMISSION,
            ),
            (re.compile("Do you trust"), Phrase.TRUST),
            (re.compile("Connect a Provider"), Phrase.SIGN_IN),
        ),
    )

    _events: RecordFile | None = None

    def prepare(self) -> None:
        super().prepare()
        self.channel = _InputFile(self.write_private("input.jsonl", ""))
        self._seen: set[str] = set()
        self._events = RecordFile(self.write_private("events.jsonl", ""), self._parse_once, since=0)

    def command(self) -> list[str]:
        flag = "--resume" if self.session_id else "--session-id"
        self.session_id = self.session_id or str(uuid.uuid4())
        servers = {
            server.name: {
                "command": server.command[0],
                "args": server.command[1:],
                "alwaysLoadTools": True,
                "trust": server.preapproved,
            }
            for server in self.launch.tools
        }
        return [
            *(self.program, flag, self.session_id),
            *("--json-file", str(self.launch.scratch / "events.jsonl")),
            *("--input-file", str(self.launch.scratch / "input.jsonl")),
            *("--mcp-config", json.dumps({"mcpServers": servers})),
            *("--append-system-prompt", self.launch.introduction),
            *(("--auth-type", "openai") if self.launch.provider else ()),
            *([f"--include-directories={self.launch.attachments}"] if self.launch.attachments else []),
            *self.chosen_arguments(),
        ]

    def environment(self) -> dict[str, str]:
        """Point it at our settings, which take the place of the administrator's and so include those."""
        env = super().environment()
        theirs = Path(env.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or Path(_SYSTEM_FOLDER, "settings.json"))
        try:
            settings = json.loads(theirs.read_bytes()) if theirs.exists() else {}
            # Inline, for scrollback; and a suggestion in the box could not be told from a draft.
            ours = {"useTerminalBuffer": False, "enableFollowupSuggestions": False, "showStatusInTitle": True}
            settings["ui"] = ours | settings.get("ui", {})
        except (OSError, ValueError, TypeError, AttributeError) as error:
            raise RefusedError(f"{theirs} cannot be read as plain JSON: {error}") from error
        if self.launch.provider:
            settings["modelProviders"] = {"openai": []}  # an entry for the same model would beat the profile
        env.setdefault("QWEN_CODE_SYSTEM_DEFAULTS_PATH", str(theirs.with_name("system-defaults.json")))
        return env | {"QWEN_CODE_SYSTEM_SETTINGS_PATH": str(self.write_private("settings.json", json.dumps(settings)))}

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

    def find_record(self) -> Path | None:
        root = Path(self.launch.env.get("QWEN_HOME") or self.home() / ".qwen")
        return next(root.glob(f"projects/*/chats/{self.session_id}.jsonl"), None)

    def read_record(self) -> list[Recorded]:
        """Read the events, which come soonest. The chat recording has times, so it is announced for recovery."""
        entries = self._events.read_new() if self._events else []
        if (self._record is None or self._record.path.stem != self.session_id) and (path := self._find_and_announce()):
            self._record = RecordFile(path, self.parse, since=0)
        return entries

    def _parse_once(self, record: Json) -> Iterable[Recorded]:
        """Parse an event unless it was seen before: after restarting itself, Qwen Code writes the file anew."""
        entries = list(self.parse(record))
        if not entries or record["uuid"] in self._seen:
            return ()
        self._seen.add(record["uuid"])
        return entries

    def parse(self, record: Json) -> Iterable[Recorded]:
        """Parse an event, which has `content` blocks, or a line of the chat recording, which has `parts`."""
        if record.get("parent_tool_use_id") or record.get("isSidechain"):
            return
        if record.get("subtype") == "session_start" and self.channel:
            self.channel.is_open = True
        if record["type"] not in ("user", "assistant") or record.get("subtype"):
            return
        self.session_id = text_of(record.get("session_id")) or self.session_id
        message = record["message"]
        blocks = [block for block in message.get("content") or message.get("parts") or () if not block.get("thought")]
        text = text_of(blocks)
        if record["type"] == "user":
            if text and not text.startswith("/"):
                yield Prompted(text)
        elif _API_ERROR.match(text):
            yield Ended(Outcome.ERROR, text)
        else:
            if text:
                yield Said(str(record["uuid"]), text)
            for block in blocks:
                if call := block if block.get("type") == "tool_use" else block.get("functionCall"):
                    arguments = call.get("input") or call.get("args") or ""
                    yield UsedTool(str(call["id"]), text_of(call["name"]), summarize(arguments))
