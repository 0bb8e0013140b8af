"""Gemini CLI's own commands, and those that the user and the project keep in TOML files."""

import tomllib
from contextlib import suppress
from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.gemini.screen import without_status
from golutra_py.agents.adapters.kit.commands import usual
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    **usual("/clear", "/rewind", "/tools"),
    "/about": "Show the version and the way of signing in",
    "/agents": "List or configure sub-agents",
    "/auth": "Sign in or out",
    "/compress": "Condense the conversation",
    "/directory": "Show or add folders that it may work in",
    "/extensions": "List or manage extensions",
    "/help": "Show its commands and keys",
    "/hooks": "Show or switch hooks",
    "/init": "Write a GEMINI.md for this project",
    "/mcp": "Show MCP servers and their tools",
    "/memory": "Show or reload its instructions",
    "/model": "Choose a model",
    "/permissions": "Change the trust in this folder",
    "/plan": "Plan before changing anything",
    "/policies": "Show the rules for approval",
    "/resume": "Go to an earlier conversation",
    "/settings": "Change its settings",
    "/skills": "List or switch skills",
    "/stats": "Show the tokens and time used",
    "/theme": "Choose a theme",
}


class GeminiCommands(OwnCommands[Adapter]):
    panels = ("/hooks",)

    def described(self) -> dict[str, str]:
        """Return all commands. The project's replace the user's, and `git/commit.toml` is `/git:commit`."""
        described = dict(_BUILT_IN)
        for folder in (self.cli.folder / "commands", Path(self.launch.cwd, ".gemini", "commands")):
            for path in folder.rglob("*.toml"):
                with suppress(OSError, ValueError):  # the CLI leaves it out too
                    if "prompt" in (command := tomllib.loads(path.read_text("utf-8-sig"))):
                        name = ":".join(path.relative_to(folder).with_suffix("").parts)
                        described[f"/{name}"] = str(command.get("description", ""))
        return described

    def text(self, command: str) -> str:
        """Leave the first line, which closes the completions: Enter would take one, say `/plan copy` for `/plan`."""
        return command + "\n"

    def output_rows(self, name: str, rows: list[str]) -> list[str]:
        return [] if name in self.clears else without_status(rows)
