"""Claude Code's own commands."""

from pathlib import Path

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.kit.commands import commands_in, usual
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    **usual("/add-dir", "/branch", "/clear", "/compact", "/context", "/effort", "/export", "/help", "/login"),
    **usual("/mcp", "/memory", "/model", "/permissions", "/plan", "/resume", "/rewind", "/status", "/tasks"),
    "/config": "Open its settings",
    "/cost": "Show what this conversation has cost",
    "/hooks": "Show its hooks",
    "/init": "Write a CLAUDE.md for the project",
    "/rename": "Name the conversation",
    "/security-review": "Check the branch's changes for security faults",
    "/stats": "Show its use over time",
    "/usage": "Show its cost and the subscription's limits",
}


class ClaudeCommands(OwnCommands[Adapter]):
    panels = ("/context", "/cost", "/help", "/stats", "/status", "/usage")

    def described(self) -> dict[str, str]:
        return _BUILT_IN | commands_in(Path(self.launch.cwd, ".claude"), self.cli.folder)
