"""Codex CLI: OSC 7501 for state, the rollout for text."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import KEY_VARIABLE, TOOL_VARIABLES, Adapter
from golutra_py.agents.adapters.providers import presets_for
from golutra_py.agents.observations import Activity, Ended, Outcome, Prompted, Recorded, Said, UsedTool
from golutra_py.agents.record_file import Json, summarize, text_of
from golutra_py.agents.screen.layout import Layout
from golutra_py.protocol.lines import Line
from golutra_py.protocol.phrases import Phrase

_HOOK_TIMEOUT_S = 30
_FLAGS_FILE = r"C:\<session-flags>\config.toml" if sys.platform == "win32" else "/<session-flags>/config.toml"
_HOOK_KEY = f"{_FLAGS_FILE}:session_start:0:0"


def _is_tool(rows: Sequence[Line]) -> bool:
    """Tell a tool call by its bullet: bold or coloured, or faint like a reply's before a bold verb and a └ row."""
    glyph = rows[0].style_at(0)
    return not glyph.faint or (rows[0].style_at(2).bold and any(row.text.startswith("  └ ") for row in rows[1:2]))


def _toml(value: str | Sequence[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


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
    layout = Layout(
        prompt=re.compile(r"› "),
        reply=re.compile(r"• (?!.*esc to interrupt\))"),
        box=re.compile(r"› "),
        shows_cursor=True,
        # Not in the footer's first row, which repeats the first message as a title.
        busy=re.compile(r"(?m)^[•◦] .*esc to interrupt\)|esc to interrupt.*\s*\Z"),
        status_rows=4,
        is_tool=_is_tool,
        trailer=re.compile(r"  (?:Worked for .* • \d|Tip: )"),
        error=re.compile("■ "),
        interrupted=re.compile("■ Conversation interrupted"),
        dialog_top=re.compile(r"  (?:Would you like to |Allow the \S+ MCP server)"),
        dialogs=(
            (re.compile(r"^(?:Would you like to |Allow the \S+ MCP server)"), Phrase.PERMISSION),
            (re.compile(r"Trust this folder|Do you trust"), Phrase.TRUST),
            (re.compile(r"Sign in with ChatGPT"), Phrase.SIGN_IN),
            (re.compile(r"Update available"), Phrase.UPDATE),
        ),
    )

    def command(self) -> list[str]:
        # Without --no-daemon, turns run in a shared process that has another member's environment and outlives us.
        # Attachments need no flag: its sandbox can read every folder.
        settings = (*self._start_hook(), *self._tool_settings(), *self._provider_settings())
        resume = "fork" if self.launch.switches_model else "resume"  # `resume` refuses another provider
        return [
            self.program,
            *([resume, self.session_id] if self.session_id else []),
            *("--no-daemon", "--no-alt-screen"),
            *(word for setting in settings for word in ("-c", setting)),
            *self.chosen_arguments(),
        ]

    def _start_hook(self) -> list[str]:
        """Return the settings of the hook that names the rollout and prints the introduction, marked as reviewed."""
        hook = {"async": False, "command": self.hook_command(), "timeout": _HOOK_TIMEOUT_S, "type": "command"}
        identity = json.dumps(
            {"event_name": "session_start", "hooks": [hook]}, separators=(",", ":"), sort_keys=True, ensure_ascii=False
        )
        digest = hashlib.sha256(identity.encode()).hexdigest()
        handler = f'{{type="command",command={_toml(self.hook_command())},timeout={_HOOK_TIMEOUT_S}}}'
        return [
            f"hooks.SessionStart=[{{hooks=[{handler}]}}]",
            f'hooks.state={{{_toml(_HOOK_KEY)}={{trusted_hash="sha256:{digest}"}}}}',
        ]

    def _tool_settings(self) -> Iterable[str]:
        for server in self.launch.tools:
            program, *arguments = server.command
            mode = "approve" if server.preapproved else "prompt"
            yield (
                f"mcp_servers.{server.name}={{command={_toml(program)},args={_toml(arguments)},"
                f'env_vars={_toml(TOOL_VARIABLES)},startup_timeout_sec=60,default_tools_approval_mode="{mode}"}}'
            )

    def _provider_settings(self) -> Iterable[str]:
        """Yield the provider's settings: Codex takes an endpoint only from these or its own config.toml."""
        if provider := self.launch.provider:
            endpoint = _toml(provider.endpoint or "https://api.openai.com/v1")
            yield f'model_providers.golutra={{name="golutra-py",base_url={endpoint},env_key="{KEY_VARIABLE}"}}'
            yield 'model_provider="golutra"'

    def prepare(self) -> None:
        super().prepare()
        self.write_private("introduction.txt", self.launch.introduction)

    def find_record(self) -> Path | None:
        root = Path(self.launch.env.get("CODEX_HOME") or self.home() / ".codex")
        return next(root.glob(f"sessions/*/*/*/rollout-*-{self.session_id}.jsonl"), None) if self.session_id else None

    def escape(self, text: str) -> str:
        return f" {text} "

    def clear_keys(self, text: str) -> bytes:
        return b"\x03"

    def parse(self, record: Json) -> Iterable[Recorded]:
        payload = record["payload"]
        match record["type"], payload.get("type"):
            case "event_msg", "item_completed" if payload["item"]["type"] == "UserMessage":
                yield Prompted(text_of(payload["item"]["content"]))
            case "event_msg", "item_completed" if payload["item"]["type"] == "AgentMessage":
                yield Said(str(payload["item"]["id"]), text_of(payload["item"]["content"]))
            case "response_item", "function_call":
                arguments = json.loads(payload["arguments"])
                yield UsedTool(str(payload["call_id"]), text_of(payload["name"]), summarize(arguments))
            case "response_item", "custom_tool_call":
                yield UsedTool(str(payload["call_id"]), text_of(payload["name"]), summarize(payload["input"]))
            case "event_msg", "turn_aborted":
                yield Ended(Outcome.INTERRUPTED)
            case "event_msg", "task_complete":
                error = payload.get("error")
                yield Ended(Outcome.ERROR, text_of(error["message"])) if error else Ended(Outcome.DONE)
