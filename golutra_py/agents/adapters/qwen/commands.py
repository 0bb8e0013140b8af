"""Qwen Code's own commands."""

from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.kit.commands import commands_in, usual
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    **usual("/branch", "/clear", "/context", "/effort", "/export", "/help", "/mcp", "/memory", "/model"),
    **usual("/permissions", "/plan", "/resume", "/review", "/rewind", "/settings", "/status", "/tasks", "/tools"),
    "/approval-mode": "Choose what it may do unasked",
    "/auth": "Sign in",
    "/compress": "Condense the conversation to make room",
    "/directory": "Let it work in another folder too",
    "/init": "Write a QWEN.md for the project",
    "/remember": "Have it remember something",
    "/stats": "Show this conversation's tokens and calls",
}


class QwenCommands(OwnCommands[Adapter]):
    panels = ("/about", "/context", "/help", "/stats", "/status", "/usage")
    clears = ("/clear", "/new", "/reset")

    def described(self) -> dict[str, str]:
        return _BUILT_IN | commands_in(self.cli.folder, Path(self.launch.cwd, ".qwen"))

    def text(self, command: str) -> str:
        """Return what to type. After a name and a space, Enter would take the first of its sub-commands."""
        return super().text(command) if " " in command.strip() else command.strip()
