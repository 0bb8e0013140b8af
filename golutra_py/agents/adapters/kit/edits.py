"""Short paths, and the unified diff of an edit that a CLI proposes or has made."""

import difflib
from contextlib import suppress
from pathlib import Path

_SMALL_BYTES = 200_000  # comparing with a larger file would stall the engine


def short_path(path: str, folder: str) -> str:
    """Return the path from the member's folder, if the file is in there."""
    return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else path


def unified_diff(path: str, old: str, new: str) -> str:
    """Return the change from one text to another, for a CLI that records only the two."""
    return "\n".join(difflib.unified_diff(old.splitlines(), new.splitlines(), path, path, lineterm=""))


def with_heading(path: str, hunks: str, moved_to: str = "") -> str:
    return f"--- {path}\n+++ {moved_to or path}\n{hunks}"


def renamed_diff(path: str, diff: str) -> str:
    """Return a CLI's own diff of one file under this path, or nothing if it has no hunk."""
    hunks = diff.partition("\n@@")[2].rstrip("\n")
    return with_heading(path, f"@@{hunks}") if hunks else ""


def proposed_diff(path: str, folder: str, old: str | None, new: str, *, everywhere: bool = False) -> str:
    """Return what replacing `old`, or with None the whole text, would change in the file as that is now."""
    before = read_small_file(Path(folder, path))
    if old and old in before:
        return unified_diff(path, before, before.replace(old, new, -1 if everywhere else 1))
    return unified_diff(path, before if old is None else old, new)


def read_small_file(path: Path) -> str:
    """Return the file's text, or nothing if it is missing or large."""
    with suppress(OSError, ValueError):  # a path with a NUL in it
        if path.is_file() and path.stat().st_size <= _SMALL_BYTES:
            return path.read_text("utf-8-sig", errors="replace")
    return ""
