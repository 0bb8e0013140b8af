"""Qwen Code's arguments and settings for one launch, merged with the user's and the administrator's."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from golutra_py.agents.adapter import Launch
from golutra_py.agents.record_file import Json
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import MAX_WAIT_S

_SYSTEM_FOLDER = {"darwin": "/Library/Application Support/QwenCode", "win32": r"C:\ProgramData\qwen-code"}.get(
    sys.platform, "/etc/qwen-code"
)
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TOOL_TIMEOUT_MS = (MAX_WAIT_S + 60) * 1000
_RESERVED_FLAGS = ("--json-file", "--json-fd", "--input-file", "--screen-reader")
_PINNED_UI = {
    "useTerminalBuffer": False,  # inline, for scrollback
    "enableFollowupSuggestions": False,  # one in the box could not be told from a draft
    "showStatusInTitle": True,
    "hideWindowTitle": False,
    "enableWelcomeBack": False,  # these two open dialogs unasked
    "enableUserFeedback": False,
}


class Arguments:
    """The user's own arguments. Qwen Code makes a list of a flag that comes twice, and then fails or ignores it."""

    def __init__(self, words: list[str]) -> None:
        self.words = list(words)

    def has(self, *flags: str) -> bool:
        return any(word.partition("=")[0] in flags for word in self.words)

    def take(self, flag: str) -> list[str]:
        """Remove the flag wherever it stands, and return its values."""
        values, rest, words = [], [], iter(self.words)
        for word in words:
            name, equals, value = word.partition("=")
            if name == flag:
                values.append(value if equals else next(words, ""))
            else:
                rest.append(word)
        self.words = rest
        return values

    def refuse_reserved(self) -> None:
        if flag := next(filter(self.has, _RESERVED_FLAGS), None):
            raise RefusedError(f"Qwen Code cannot take messages with {flag}. Remove it from the member's arguments.")


def mcp_config(launch: Launch, theirs: list[str]) -> Json:
    """Return our servers and those of the user's `--mcp-config` values, each a file or JSON."""
    servers: Json = {}
    for value in theirs:
        config = _parse(value, "--mcp-config") if value.lstrip().startswith("{") else _read(Path(launch.cwd, value))
        servers |= config["mcpServers"] if isinstance(config.get("mcpServers"), dict) else config
    for server in launch.tools:
        servers[server.name] = {
            "command": server.command[0],
            "args": server.command[1:],
            "alwaysLoadTools": True,
            "trust": server.preapproved,
            "timeout": _TOOL_TIMEOUT_MS,
        }
    return {"mcpServers": servers}


def system_settings_path(env: Mapping[str, str]) -> Path:
    return Path(env.get("QWEN_CODE_SYSTEM_SETTINGS_PATH") or Path(_SYSTEM_FOLDER, "settings.json"))


def system_settings(theirs: Path, *, has_provider: bool, skills: Path | None) -> Json:
    """Return the administrator's settings with ours, since a launch has only one such file."""
    settings = _read(theirs) if theirs.exists() else {}
    try:
        ui = settings["ui"] = settings.get("ui", {}) | _PINNED_UI
        ui["accessibility"] = ui.get("accessibility", {}) | {"screenReader": False}  # that mode draws no box
    except TypeError as error:
        raise RefusedError(f"{theirs}: `ui` and `ui.accessibility` must be objects.") from error
    if skills:
        try:
            table = settings.setdefault("skills", {})
            table["directories"] = [*table.get("directories", []), str(skills)]
        except (AttributeError, TypeError) as error:
            raise RefusedError(f"{theirs}: `skills.directories` must be a list.") from error
    if has_provider:
        settings["modelProviders"] = {"openai": []}  # an entry for the same model would beat the profile
    return settings


def _read(path: Path) -> Json:
    try:
        return _parse(path.read_text("utf-8-sig"), str(path))
    except (OSError, UnicodeError) as error:
        raise RefusedError(f"{path} cannot be read: {error}") from error


def _parse(text: str, source: str) -> Json:
    """Return the object in JSON that may have comments."""
    try:
        parsed = json.loads(_STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text))
    except ValueError as error:
        raise RefusedError(f"{source} cannot be read as JSON: {error}") from error
    if not isinstance(parsed, dict):
        raise RefusedError(f"{source} must hold a JSON object.")
    return parsed
