"""Describes the commands that several CLIs have, and those that a user or a project has given one in files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_HEAD_CHARS = 4000
_DESCRIPTION_CHARS = 200
_DESCRIPTION = re.compile(r"^description *[:=] *(?:[>|][-+]?\s+)?(.+)", re.MULTILINE)
_USUAL = {
    "/add-dir": "Let it work in another folder too",
    "/branch": "Go on in a copy of the conversation",
    "/clear": "Begin a new conversation",
    "/compact": "Condense the conversation to make room",
    "/context": "Show what fills its context",
    "/effort": "Set how hard the model thinks",
    "/export": "Save the conversation to a file",
    "/fork": "Go on in a copy of the conversation",
    "/help": "Show its keys and commands",
    "/login": "Sign in",
    "/mcp": "Manage its MCP servers",
    "/memory": "Edit what it remembers",
    "/model": "Choose its model",
    "/new": "Begin a new conversation",
    "/permissions": "Edit what it may do unasked",
    "/plan": "Have it plan before it changes anything",
    "/resume": "Go back to another conversation",
    "/review": "Review changes",
    "/rewind": "Go back to an earlier turn",
    "/settings": "Open its settings",
    "/status": "Show its version, model and account",
    "/tasks": "Show its background work",
    "/tools": "List its tools",
}


def usual(*names: str) -> dict[str, str]:
    return {name: _USUAL[name] for name in names}


def commands_in(*folders: Path) -> dict[str, str]:
    """Describe the commands in each folder's `commands` and `skills`. A later folder wins."""
    found = {}
    for folder in folders:
        for name, file in _files(folder):
            with suppress(OSError):
                found[f"/{name}"] = _description(file)
    return found


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for file in (folder / "commands").rglob("*"):
        if file.suffix in (".md", ".toml") and file.is_file():
            yield ":".join(file.relative_to(folder / "commands").with_suffix("").parts), file
    for file in folder.glob("skills/*/SKILL.md"):
        if file.is_file():
            yield file.parent.name, file


def _description(file: Path) -> str:
    """Return the description in the file's head, and otherwise its first line."""
    with file.open(encoding="utf-8-sig", errors="replace") as opened:
        head = opened.read(_HEAD_CHARS).strip()
    described = _DESCRIPTION.search(head)
    line = described[1] if described else head.partition("\n")[0]
    return line.strip("#-\"' \t")[:_DESCRIPTION_CHARS]
