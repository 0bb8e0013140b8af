"""Copilot CLI's own commands."""

from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.copilot.screen import conversation_rows
from golutra_py.agents.adapters.kit.command_files import commands_in
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    "/add-dir": "Let it work in another folder too",
    "/agent": "Choose one of its agents",
    "/autopilot": "Let it go on by itself until the task is done",
    "/clear": "Begin a new conversation",
    "/compact": "Condense the conversation to make room",
    "/context": "Show what fills its context",
    "/diff": "Show the changes in its folder",
    "/env": "Show the instructions, servers and skills that it has loaded",
    "/fork": "Go on in a copy of the conversation",
    "/help": "Show its keys and commands",
    "/init": "Write instructions for the project",
    "/login": "Sign in",
    "/mcp": "Manage its MCP servers",
    "/model": "Choose its model",
    "/permissions": "Choose what it may do unasked",
    "/plan": "Have it plan before it changes anything",
    "/resume": "Go back to another conversation",
    "/review": "Review changes",
    "/rewind": "Go back to an earlier turn",
    "/settings": "Open its settings",
    "/skills": "Manage its skills",
    "/tasks": "Show its background work",
    "/usage": "Show this conversation's tokens",
}


class CopilotCommands(OwnCommands[Adapter]):
    def described(self) -> dict[str, str]:
        return _BUILT_IN | commands_in(self.cli.folder, Path(self.launch.cwd, ".github"))

    def output_rows(self, name: str, rows: list[str]) -> list[str]:
        return conversation_rows(rows)
