"""Takes apart the user's arguments to Claude Code, where one of ours would replace them or clash with them."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from golutra_py.agents.record_file import Json
from golutra_py.protocol.errors import RefusedError

_NEED_A_VALUE = ("--settings", "--append-system-prompt", "--append-system-prompt-file", "--session-id")
_MAY_HAVE_A_VALUE = ("--resume", "-r", "--from-pr")


@dataclass
class UserArguments:
    settings: Json = field(default_factory=dict)
    instructions: list[str] = field(default_factory=list)
    session_id: str | None = None
    resume: list[str] = field(default_factory=list)  # those that choose an earlier conversation
    rest: list[str] = field(default_factory=list)  # Claude Code itself joins repeated --mcp-config and --allowedTools


def split_arguments(arguments: list[str], cwd: Path) -> UserArguments:
    user, words = UserArguments(), list(arguments)
    while words and words[0] != "--":
        word = words.pop(0)
        flag, joined, value = word.partition("=")
        if not joined and flag in _NEED_A_VALUE:
            if not words:
                raise RefusedError(f"The argument {flag} needs a value.")
            value = words.pop(0)
        elif not joined and flag in _MAY_HAVE_A_VALUE and words and not words[0].startswith("-"):
            value = words.pop(0)
        match flag:
            case "--settings":
                user.settings = merged(user.settings, _settings(value, cwd))
            case "--append-system-prompt":
                user.instructions.append(value)
            case "--append-system-prompt-file":
                user.instructions.append(_read(flag, cwd / value))
            case "--session-id":
                user.session_id = value
            case "--resume" | "-r" | "--from-pr" | "--continue" | "-c" | "--fork-session":
                user.resume += [flag, value] if value else [flag]
            case "--ax-screen-reader":
                pass  # it draws no input box
            case _:
                user.rest.append(word)
    user.rest += words
    return user


def merged(first: Any, second: Any) -> Any:
    """Return both settings in one: objects are merged, lists are joined, and otherwise the second wins."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: merged(first.get(key), value) for key, value in second.items()}
    return first + second if isinstance(first, list) and isinstance(second, list) else second


def _settings(value: str, cwd: Path) -> Json:
    is_inline = value.lstrip().startswith("{")
    source = "The value of --settings" if is_inline else f"The --settings file {value}"
    try:
        settings = json.loads(value if is_inline else _read("--settings", cwd / value).strip() or "{}")
    except ValueError as error:
        raise RefusedError(f"{source} is not valid JSON: {error}.") from None
    if not isinstance(settings, dict):
        raise RefusedError(f"{source} is not a JSON object.")
    return settings


def _read(flag: str, file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise RefusedError(f"Cannot read the {flag} file {file}: {error.strerror}.") from None
