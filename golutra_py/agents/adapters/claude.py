"""Claude Code: OSC 7501 for state, the transcript for text."""

import json
import re
import sys
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import KEY_VARIABLE, Adapter, Provider
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.observations import Activity, Ended, Outcome, Prompted, Recorded, Said, UsedTool
from golutra_py.agents.record_file import Json, summarize, text_of
from golutra_py.agents.screen.layout import Layout, is_note
from golutra_py.protocol.lines import Line
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.keys import bracketed_paste

# Under a PTY's input buffer, so that no paste marker is split: Claude Code then loses text.
_WRITE_BYTES, _LINE_CHARS = (1000, 120) if sys.platform == "darwin" else (3000, 240)
# A longer paste reaches the model inside <pasted_content> tags, which it is told not to take orders from.
_SMALL_PASTE = re.compile(rf"(?:[^\n]{{0,{_LINE_CHARS}}}\n){{1,2}}|[^\n]{{1,{2 * _LINE_CHARS}}}")
_NOT_A_PROMPT = re.compile(r"\s*<(?:command-|local-command-|bash-|task-notification|system-reminder)")
_MODEL_VARIABLES = (
    *(f"ANTHROPIC_DEFAULT_{size}_MODEL" for size in ("OPUS", "SONNET", "HAIKU")),
    *("ANTHROPIC_SMALL_FAST_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL"),
)
# The bullet of a running call blinks, so its row is an item of its own or the end of the remark above, by turns.
_FOLDED_CALLS = re.compile(r"[●⏺ ] (?:\S.*\(ctrl\+o to expand\)|Waiting for permission…)")


def _is_tool(rows: Sequence[Line]) -> bool:
    if is_note(rows[:1], _FOLDED_CALLS) or is_note(rows[:2], _FOLDED_CALLS):
        return True
    results = [row.text for row in rows if row.text.startswith("  ⎿") and "Interrupted" not in row.text]
    call = rows[0].style_at(2).bold and re.match(r". [\w:. -]+(?:\(|$)", rows[0].text) and "(" in rows[0].text
    return bool(results or (call and not rows[0].style_at(rows[0].text.index("(")).bold))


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
    presets = presets_for(name, "anthropic")
    credentials = (
        *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "ANTHROPIC_CUSTOM_HEADERS"),
        *("CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"),
    )
    layout = Layout(
        prompt=re.compile(r"❯\s"),
        reply=re.compile(r"[●⏺] "),
        box=re.compile(r"❯\s"),
        frame=re.compile("─{8}"),
        busy=re.compile("esc to interrupt"),
        is_tool=_is_tool,
        trailer=_FOLDED_CALLS,
        error=re.compile(r"∷ |[●⏺] (?=API Error)"),
        interrupted=re.compile(r"(?:\s+⎿|∷)\s+Interrupted"),
        dialog_top=re.compile("─{8}"),
        dialogs=(
            (re.compile(r"Do you want to (?!use this API key)|Would you like to proceed"), Phrase.PERMISSION),
            (re.compile(r"[Tt]rust this folder|Do you trust"), Phrase.TRUST),
            (re.compile(r"Select login method|use this API key|Paste code here"), Phrase.SIGN_IN),
        ),
        footer_warnings=((re.compile("Not logged in"), Phrase.SIGN_IN),),
    )

    def command(self) -> list[str]:
        session = ["--resume", self.session_id] if self.session_id else ["--session-id", self._new_session()]
        if self.launch.switches_model and not self.launch.model:
            session += ["--model", self.launch.env.get("ANTHROPIC_MODEL") or "default"]
        hook: Json = {"type": "command", "command": self.hook_command()}
        if sys.platform == "win32":  # its shell there may be Git Bash or PowerShell; with `args` it uses none
            hook["command"], *hook["args"] = self.hook_words()
        settings: Json = {"hooks": {"SessionStart": [{"hooks": [hook]}]}}
        if self.launch.provider:
            settings |= self._provider_settings(self.launch.provider)
        if self.launch.attachments:
            # Not --add-dir: that asks for trust at every start, and loads skills from the folder.
            folder = re.sub(r"^(\w):", lambda drive: "/" + drive[1].lower(), self.launch.attachments.as_posix())
            settings["permissions"] = {"allow": [f"Read(/{folder}/**)"]}
        return [
            self.program,
            *("--settings", str(self.write_private("settings.json", json.dumps(settings)))),
            *self._tool_arguments(),
            *("--append-system-prompt", self.launch.introduction),
            *session,
            *self.chosen_arguments(),
        ]

    def _provider_settings(self, provider: Provider) -> Json:
        """Return the settings for a provider: only they beat the `env` of the user's settings.

        The helper reads the key from the environment, which keeps it off the disk.
        """
        env = dict.fromkeys(self.credentials, "")
        if provider.endpoint:
            env["ANTHROPIC_BASE_URL"] = provider.endpoint
            env |= dict.fromkeys(_MODEL_VARIABLES, self.launch.model)  # it knows none of Anthropic's model names
        helper = f"echo %{KEY_VARIABLE}%" if sys.platform == "win32" else f"printenv {KEY_VARIABLE}"
        return {"env": env, "apiKeyHelper": helper}

    def _tool_arguments(self) -> list[str]:
        servers = {
            server.name: {"command": server.command[0], "args": server.command[1:], "alwaysLoad": True}
            for server in self.launch.tools
        }
        allowed = [f"mcp__{server.name}" for server in self.launch.tools if server.preapproved]
        return ["--mcp-config", json.dumps({"mcpServers": servers}), *(["--allowedTools", *allowed] if allowed else [])]

    def _new_session(self) -> str:
        self.session_id = str(uuid.uuid4())
        return self.session_id

    def environment(self) -> dict[str, str]:
        return super().environment() | {"CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1"}

    def find_record(self) -> Path | None:
        root = Path(self.launch.env.get("CLAUDE_CONFIG_DIR") or self.home() / ".claude")
        return next(root.glob(f"projects/*/{self.session_id}.jsonl"), None)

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

    def parse(self, record: Json) -> Iterable[Recorded]:
        if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
            return
        if record["type"] == "system" and record.get("subtype") == "turn_duration":
            yield Ended(Outcome.DONE)
        elif record["type"] == "user":
            content = record["message"]["content"]
            text = text_of(content)
            if text.startswith("[Request interrupted by user"):
                yield Ended(Outcome.INTERRUPTED)
            elif text and not _NOT_A_PROMPT.match(text):
                yield Prompted(text, verbatim=isinstance(content, str))
        elif record["type"] == "assistant":
            blocks = record["message"]["content"]
            if record.get("isApiErrorMessage"):
                yield Ended(Outcome.ERROR, text_of(blocks))
            elif record["message"].get("model") != "<synthetic>":
                for block in blocks:
                    if block["type"] == "text":
                        yield Said(str(record["uuid"]), text_of(block["text"]))
                    elif block["type"] == "tool_use":
                        yield UsedTool(str(block["id"]), text_of(block["name"]), summarize(block["input"]))
