"""Gemini CLI's own commands, and those that the user and the project keep in TOML files."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from golutra_py.protocol.records import CliCommand

_BUILT_IN = {
    "about": "Show the version and the way of signing in",
    "agents": "List or configure sub-agents",
    "auth": "Sign in or out",
    "clear": "Begin a new conversation",
    "compress": "Condense the conversation",
    "directory": "Show or add folders that it may work in",
    "extensions": "List or manage extensions",
    "help": "Show its commands and keys",
    "hooks": "Show or switch hooks",
    "init": "Write a GEMINI.md for this project",
    "mcp": "Show MCP servers and their tools",
    "memory": "Show or reload its instructions",
    "model": "Choose a model",
    "permissions": "Change the trust in this folder",
    "plan": "Plan before changing anything",
    "policies": "Show the rules for approval",
    "resume": "Go to an earlier conversation",
    "rewind": "Go back to an earlier turn",
    "settings": "Change its settings",
    "skills": "List or switch skills",
    "stats": "Show the tokens and time used",
    "theme": "Choose a theme",
    "tools": "List its tools",
}


def list_commands(folders: Iterable[Path]) -> list[CliCommand]:
    """Return all commands. A later folder's replace an earlier one's, and `git/commit.toml` is `/git:commit`."""
    described = dict(_BUILT_IN)
    for folder in folders:
        for path in folder.rglob("*.toml"):
            try:
                command = tomllib.loads(path.read_text("utf-8-sig"))
            except (OSError, ValueError):
                continue  # the CLI leaves it out too
            if "prompt" in command:
                name = ":".join(path.relative_to(folder).with_suffix("").parts)
                described[name] = str(command.get("description", ""))
    return [CliCommand(name=f"/{name}", description=words) for name, words in sorted(described.items())]
