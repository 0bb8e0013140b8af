"""Claude Code's own commands."""

from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.kit.command_files import commands_in
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    "/add-dir": "Let it work in another folder too",
    "/branch": "Go on in a copy of the conversation",
    "/clear": "Begin a new conversation",
    "/compact": "Condense the conversation to make room",
    "/config": "Open its settings",
    "/context": "Show what fills its context",
    "/cost": "Show what this conversation has cost",
    "/effort": "Set how hard the model thinks",
    "/export": "Save the conversation to a file",
    "/help": "Show its keys and commands",
    "/hooks": "Show its hooks",
    "/init": "Write a CLAUDE.md for the project",
    "/login": "Sign in",
    "/mcp": "Manage its MCP servers",
    "/memory": "Edit what it remembers",
    "/model": "Choose its model",
    "/permissions": "Edit what it may do unasked",
    "/plan": "Have it plan before it changes anything",
    "/rename": "Name the conversation",
    "/resume": "Go back to another conversation",
    "/rewind": "Go back to an earlier turn",
    "/security-review": "Check the branch's changes for security faults",
    "/stats": "Show its use over time",
    "/status": "Show its version, model and account",
    "/tasks": "Show its background work",
    "/usage": "Show its cost and the subscription's limits",
}


class ClaudeCommands(OwnCommands[Adapter]):
    panels = ("/context", "/cost", "/help", "/stats", "/status", "/usage")

    def described(self) -> dict[str, str]:
        return _BUILT_IN | commands_in(Path(self.launch.cwd, ".claude"), self.cli.folder)
