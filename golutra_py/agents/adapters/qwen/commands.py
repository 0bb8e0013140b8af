"""Qwen Code's own commands."""

from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.kit.command_files import commands_in
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    "/approval-mode": "Choose what it may do unasked",
    "/auth": "Sign in",
    "/branch": "Go on in a copy of the conversation",
    "/clear": "Begin a new conversation",
    "/compress": "Condense the conversation to make room",
    "/context": "Show what fills its context",
    "/directory": "Let it work in another folder too",
    "/effort": "Set how hard the model thinks",
    "/export": "Save the conversation to a file",
    "/help": "Show its keys and commands",
    "/init": "Write a QWEN.md for the project",
    "/mcp": "Manage its MCP servers",
    "/memory": "Edit what it remembers",
    "/model": "Choose its model",
    "/permissions": "Edit what it may do unasked",
    "/plan": "Have it plan before it changes anything",
    "/remember": "Have it remember something",
    "/resume": "Go back to another conversation",
    "/review": "Review changes",
    "/rewind": "Go back to an earlier turn",
    "/settings": "Open its settings",
    "/stats": "Show this conversation's tokens and calls",
    "/status": "Show its version, model and account",
    "/tasks": "Show its background work",
    "/tools": "List its tools",
}


class QwenCommands(OwnCommands[Adapter]):
    panels = ("/about", "/context", "/help", "/stats", "/status", "/usage")
    clears = ("/clear", "/new", "/reset")

    def described(self) -> dict[str, str]:
        return _BUILT_IN | commands_in(self.cli.folder, Path(self.launch.cwd, ".qwen"))

    def text(self, command: str) -> str:
        """Return what to type. After a name and a space, Enter would take the first of its sub-commands."""
        return super().text(command) if " " in command.strip() else command.strip()
