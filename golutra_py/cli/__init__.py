"""The command line."""

COMMANDS = (
    *("serve", "stop", "doctor", "install", "mcp"),
    *("changes", "undo", "redo", "comment", "update", "merge", "workspace"),
    *("member", "screen", "keys", "send", "history", "retry", "cancel", "approval"),
    *("channel", "team", "profile", "usage", "task", "schedule", "skill"),
)
"""Known without importing them, to tell a command from a folder to open."""
