"""One function for each request in `protocol.requests`. Importing this package registers them."""

from golutra_py.server.handlers import changes, general, members, merging, messages, sessions, workspaces

__all__ = ["changes", "general", "members", "merging", "messages", "sessions", "workspaces"]
