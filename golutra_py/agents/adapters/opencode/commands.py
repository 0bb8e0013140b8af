"""The commands of OpenCode's terminal interface. Its API lists only the others, which stand for a prompt."""

BUILT_IN = {
    "agents": "Choose an agent",
    "compact": "Condense the conversation",
    "connect": "Add a provider",
    "debug": "Show details of this installation",
    "diff": "Look through the changes",
    "export": "Write the conversation to a file",
    "fork": "Go on in a copy of the conversation",
    "help": "Show help",
    "mcps": "Turn MCP servers on or off",
    "models": "Choose a model",
    "new": "Begin a new conversation",
    "redo": "Bring back what was undone",
    "rename": "Rename the conversation",
    "sessions": "Go to another conversation",
    "skills": "Choose a skill",
    "status": "Show MCP servers, formatters and plugins",
    "themes": "Choose a theme",
    "undo": "Take back the last turn",
}
