"""Reads JSON with comments and last commas, as several CLIs allow in their settings."""

import json
import re
from pathlib import Path
from typing import Any

_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")


def parse(text: str) -> Any:
    return json.loads(_LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", text.removeprefix("\ufeff"))))


def read(path: Path) -> Any:
    """Return a file's content; None if it is missing or broken, which the CLI itself reports."""
    try:
        return parse(path.read_text("utf-8", errors="replace"))
    except (OSError, ValueError):
        return None
