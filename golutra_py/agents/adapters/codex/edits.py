"""Turns Codex's two forms of an edit into unified diffs: the patch that a model writes, and the recorded change."""

import re
from dataclasses import dataclass
from pathlib import Path

from golutra_py.agents.adapters.kit.edits import short_path, unified_diff, with_heading
from golutra_py.agents.shapes import Shape, at

# As the whole text, or as all that a shell command does. Codex then applies it without a shell.
_PATCH = re.compile(
    r"(?s)\s*(?:apply_?patch <<\s*['\"]?(?P<mark>\w+)['\"]?\n)?"
    r"\*\*\* Begin Patch\n(?P<body>.*)\n\*\*\* End Patch\s*(?(mark)(?P=mark))\s*"
)
_FILE = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: (.*)\n?(?:\*\*\* Move to: (.*)\n?)?")
_NO_FILE = "/dev/null"


class Change(Shape):
    type: str
    text: str = at("unified_diff", "content")
    move_path: str = ""


@dataclass(frozen=True)
class Edit:
    paths: tuple[str, ...]  # sorted; from the member's folder, if they are in there
    diff: str


def edit_of_patch(text: str, folder: str) -> Edit | None:
    """Return what a patch would do, or None if the text is no patch. Its hunks have no line numbers."""
    if not (patch := _PATCH.fullmatch(text)):
        return None
    parts, diffs = _FILE.split(patch["body"])[1:], []
    for action, name, moved_to, lines in zip(*(parts[start::4] for start in range(4)), strict=True):
        path = _short(name.strip(), folder)
        old = _NO_FILE if action == "Add" else path
        new = _NO_FILE if action == "Delete" else _short((moved_to or name).strip(), folder)
        hunks = lines.replace("*** End of File", "").rstrip("\n")
        hunks = hunks if hunks.startswith("@@") or not hunks else f"@@\n{hunks}"
        diffs.append((path, with_heading(old, hunks, new)))
    return _joined(diffs)


def edit_of_changes(changes: dict[str, Change], folder: str) -> Edit:
    diffs = []
    for name, change in changes.items():
        path = _short(name, folder)
        if change.type == "update":
            diffs.append((path, with_heading(path, change.text, _short(change.move_path or name, folder))))
        else:
            old, new = ("", change.text) if change.type == "add" else (change.text, "")
            diffs.append((path, unified_diff(path, old, new)))
    return _joined(diffs)


def _short(name: str, folder: str) -> str:
    return short_path(str(Path(folder, name)), folder)


def _joined(diffs: list[tuple[str, str]]) -> Edit:
    diffs = sorted(diffs)
    return Edit(tuple(path for path, _ in diffs), "\n".join(diff.rstrip("\n") for _, diff in diffs))
