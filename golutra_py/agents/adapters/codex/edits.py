"""Turns Codex's two forms of an edit into unified diffs: the patch that a model writes, and the recorded change."""

import re
from dataclasses import dataclass
from pathlib import Path

from golutra_py.agents.record_file import Json, text_of, unified_diff

# As the whole text, or as all that a shell command does. Codex then applies it without a shell.
_PATCH = re.compile(
    r"(?s)\s*(?:apply_?patch <<\s*['\"]?(?P<mark>\w+)['\"]?\n)?"
    r"\*\*\* Begin Patch\n(?P<body>.*)\n\*\*\* End Patch\s*(?(mark)(?P=mark))\s*"
)
_FILE = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: (.*)\n?(?:\*\*\* Move to: (.*)\n?)?")
_NO_FILE = "/dev/null"


@dataclass(frozen=True)
class Edit:
    paths: tuple[str, ...]  # sorted; from the member's folder, if they are in there
    diff: str


def edit_of_patch(text: str, folder: str) -> Edit | None:
    """Return what a patch would do, or None if the text is no patch. Its hunks have no line numbers."""
    if not (patch := _PATCH.fullmatch(text_of(text))):
        return None
    parts, diffs = _FILE.split(patch["body"])[1:], []
    for action, name, moved_to, lines in zip(*(parts[at::4] for at in range(4)), strict=True):
        path = short_path(name.strip(), folder)
        old = _NO_FILE if action == "Add" else path
        new = _NO_FILE if action == "Delete" else short_path((moved_to or name).strip(), folder)
        hunks = lines.replace("*** End of File", "").rstrip("\n")
        hunks = hunks if hunks.startswith("@@") or not hunks else f"@@\n{hunks}"
        diffs.append((path, f"--- {old}\n+++ {new}\n{hunks}"))
    return _joined(diffs)


def edit_of_changes(changes: Json, folder: str) -> Edit:
    diffs = []
    for name, change in changes.items():
        path = short_path(name, folder)
        if change["type"] == "update":
            new = short_path(change.get("move_path") or name, folder)
            diffs.append((path, f"--- {path}\n+++ {new}\n{text_of(change['unified_diff'])}"))
        else:
            old, new = ("", change["content"]) if change["type"] == "add" else (change["content"], "")
            diffs.append((path, unified_diff(path, old, new)))
    return _joined(diffs)


def short_path(name: str, folder: str) -> str:
    path = Path(folder, text_of(name))
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else str(path)


def _joined(diffs: list[tuple[str, str]]) -> Edit:
    diffs = sorted(diffs)
    return Edit(tuple(path for path, _ in diffs), "\n".join(diff.rstrip("\n") for _, diff in diffs))
