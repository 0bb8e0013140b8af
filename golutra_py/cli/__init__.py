"""The command line."""

_COMMANDS_BY_MODULE = {
    "questions": ["approval"],
    "attention": ["needs-you", "digest", "alert"],
    "changes": ["changes", "undo", "redo", "comment"],
    "doctor": ["doctor"],
    "engine": ["serve", "mcp", "stop", "install"],
    "forges": ["forge"],
    "hand_overs": ["resend", "bring-back", "fork", "resumable"],
    "members": ["member", "screen", "keys"],
    "merging": ["update", "merge"],
    "messages": ["send", "history", "retry", "cancel"],
    "phone": ["phone"],
    "profiles": ["profile", "models"],
    "running": ["run"],
    "schedules": ["schedule"],
    "skills": ["skill"],
    "tasks": ["task"],
    "teams": ["channel", "team"],
    "usage": ["usage"],
    "workspaces": ["workspace"],
}
COMMANDS = {name: module for module, names in _COMMANDS_BY_MODULE.items() for name in names}
"""The module of each command, where a function has its name, with `_` for `-`. Only the one that is run is imported."""
