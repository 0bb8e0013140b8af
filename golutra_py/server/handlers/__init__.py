"""One function for each request in `protocol.requests`. Importing this package registers them."""

from golutra_py.server.handlers import files, general, members, messages, sessions, usage, workspaces

__all__ = ["files", "general", "members", "messages", "sessions", "usage", "workspaces"]
