"""Reads a CLI's settings, as JSON that may have comments and last commas, and merges ours into them."""

import json
import re
from pathlib import Path
from typing import Any, Literal

from golutra_py.agents.record_file import Json
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.user_files import read_text

_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")


def _parse(text: str) -> Any:
    return json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text.removeprefix("\ufeff"))).strip() or "{}")


def read_json(path: Path) -> Any:
    """Return a file's content; None if it is missing or broken, which the CLI itself reports."""
    try:
        return _parse(path.read_text("utf-8", errors="replace"))
    except (OSError, ValueError):
        return None


def object_in(text: str, source: str) -> Json:
    """Return settings that we pass on in the user's place. Raises `RefusedError`, naming the source."""
    try:
        settings = _parse(text)
    except ValueError as error:
        raise RefusedError(f"{source} is not valid JSON: {error}.") from None
    if not isinstance(settings, dict):
        raise RefusedError(f"{source} is not a JSON object.")
    return settings


def object_named(value: str, flag: str, cwd: str) -> Json:
    """Return the settings in a flag's value, which is JSON or the name of a file."""
    if value.lstrip().startswith("{"):
        return object_in(value, f"The value of {flag}")
    return object_in(read_text(Path(cwd, value)), f"The {flag} file {value}")


def merged(under: Any, over: Any, lists: Literal["join", "replace", "keep"] = "join") -> Any:
    """Return both settings in one. Objects are merged, and otherwise `over` wins; `lists` says what a list does."""
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: merged(under.get(key), value, lists) for key, value in over.items()}
    if isinstance(under, list) and lists == "keep":
        return under
    return under + over if isinstance(under, list) and isinstance(over, list) and lists == "join" else over


def setting_at(settings: Any, *path: str) -> Any:
    """Return the setting under that path, or None."""
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def table_at(settings: Any, *path: str) -> Json:
    """Return the table under that path, or an empty one."""
    return table if isinstance(table := setting_at(settings, *path), dict) else {}
