"""Copilot CLI's own commands."""

from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.copilot.screen import conversation_rows
from golutra_py.agents.adapters.kit.commands import commands_in, usual
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    **usual("/add-dir", "/clear", "/compact", "/context", "/fork", "/help", "/login", "/mcp", "/model", "/plan"),
    **usual("/resume", "/review", "/rewind", "/settings", "/tasks"),
    "/agent": "Choose one of its agents",
    "/autopilot": "Let it go on by itself until the task is done",
    "/diff": "Show the changes in its folder",
    "/env": "Show the instructions, servers and skills that it has loaded",
    "/init": "Write instructions for the project",
    "/permissions": "Choose what it may do unasked",
    "/skills": "Manage its skills",
    "/usage": "Show this conversation's tokens",
}


class CopilotCommands(OwnCommands[Adapter]):
    def described(self) -> dict[str, str]:
        return _BUILT_IN | commands_in(self.cli.folder, Path(self.launch.cwd, ".github"))

    def output_rows(self, name: str, rows: list[str]) -> list[str]:
        return conversation_rows(rows)
