"""One function for each request in `protocol.requests`. Importing this package registers them."""

from golutra_py.server.handlers import general, members, messages, sessions, usage, workspaces

__all__ = ["general", "members", "messages", "sessions", "usage", "workspaces"]
