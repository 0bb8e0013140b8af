"""Codex's commands that make sense from a chat. It takes none from files: its skills are named with a `$`."""

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.facets import OwnCommands

_BUILT_IN = {
    "/clear": "Clear the terminal and begin a new conversation",
    "/compact": "Replace the conversation with a summary, to free context",
    "/diff": "Show the first page of the uncommitted changes",
    "/fork": "Go on in a copy of this conversation",
    "/goal": "Set or show the goal of a long task",
    "/hooks": "Show which hooks are installed",
    "/init": "Write an AGENTS.md for this project",
    "/mcp": "List the MCP servers",
    "/model": "Choose the model and how hard it thinks",
    "/new": "Begin a new conversation",
    "/permissions": "Choose what Codex may do without asking",
    "/plan": "Plan first, and change nothing until the plan is approved",
    "/ps": "List the commands that run in the background",
    "/pwd": "Show the working folder",
    "/recap": "Sum up the conversation so far",
    "/review": "Review the changes",
    "/status": "Show the model, the tokens used and the limits",
    "/stop": "End the commands that run in the background",
    "/warnings": "Show Codex's warnings",
}


class CodexCommands(OwnCommands[Adapter]):
    panels = ("/status", "/diff", "/hooks", "/warnings")

    def described(self) -> dict[str, str]:
        return _BUILT_IN
