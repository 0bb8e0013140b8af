"""One function for each request in `protocol`. Importing this package registers them."""

from golutra_py.server.handlers import (
    changes,
    files,
    general,
    members,
    merging,
    messages,
    running,
    sandbox,
    schedules,
    sessions,
    skills,
    tasks,
    teams,
    trials,
    usage,
    workspaces,
)

__all__ = [
    "changes",
    "files",
    "general",
    "members",
    "merging",
    "messages",
    "running",
    "sandbox",
    "schedules",
    "sessions",
    "skills",
    "tasks",
    "teams",
    "trials",
    "usage",
    "workspaces",
]
