"""The commands of OpenCode's terminal interface. Its API lists only the others, which stand for a prompt."""

from typing import TYPE_CHECKING

from golutra_py.agents.adapters.opencode.screen import panel_rows
from golutra_py.agents.facets import OwnCommands

if TYPE_CHECKING:
    from golutra_py.agents.adapters.opencode.adapter import OpenCode  # noqa: F401

_BUILT_IN = {
    "/agents": "Choose an agent",
    "/compact": "Condense the conversation",
    "/connect": "Add a provider",
    "/debug": "Show details of this installation",
    "/diff": "Look through the changes",
    "/export": "Write the conversation to a file",
    "/fork": "Go on in a copy of the conversation",
    "/help": "Show help",
    "/mcps": "Turn MCP servers on or off",
    "/models": "Choose a model",
    "/new": "Begin a new conversation",
    "/redo": "Bring back what was undone",
    "/rename": "Rename the conversation",
    "/sessions": "Go to another conversation",
    "/skills": "Choose a skill",
    "/status": "Show MCP servers, formatters and plugins",
    "/themes": "Choose a theme",
    "/undo": "Take back the last turn",
}


class OpenCodeCommands(OwnCommands["OpenCode"]):
    panels = ("/status", "/help", "/debug")
    typed = ""  # the last text that was entered, if it is a command from the chat

    def described(self) -> dict[str, str]:
        listed = self.cli.channel.commands if self.cli.channel else {}
        return _BUILT_IN | {f"/{name}": description for name, description in listed.items()}

    def on_entered(self, text: str) -> None:
        self.typed = ""

    def on_typing(self, command: str) -> None:
        self.typed = self.cli.record.entered = command.strip()

    def text(self, command: str) -> str:
        """Add no space: it runs a command only from the list of completions, which a space would close."""
        return command.strip()

    def output_rows(self, name: str, rows: list[str]) -> list[str]:
        """Return only an open panel: no command prints into the conversation, which is redrawn all the same."""
        return panel_rows(self.view())
