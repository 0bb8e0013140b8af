"""A CLI's own store of conversations, which is only ever read."""

from collections.abc import Mapping
from dataclasses import dataclass

from golutra_py.agents.reports import Reply


@dataclass(frozen=True)
class Archived:
    """A conversation in a CLI's store."""

    id: str
    title: str
    updated_at: float


@dataclass(frozen=True)
class ArchivedTurn:
    """A person's request in such a conversation, with its reply."""

    request: str
    reply: Reply
    at: float


class UnreadableError(Exception):
    """A conversation is missing, damaged or too large. The message says which, on one line."""

    def __init__(self, message: str, *, is_too_large: bool = False) -> None:
        super().__init__(message)
        self.is_too_large = is_too_large


class Archive:
    """The conversations that a CLI has had in one folder. Its methods block. This one has none."""

    def __init__(self, env: Mapping[str, str], cwd: str) -> None:
        self.env = env
        self.cwd = cwd

    def recent(self, most: int) -> list[Archived]:
        """Return this folder's conversations, newest first."""
        return []

    def read(self, conversation_id: str) -> list[ArchivedTurn]:
        """Return a conversation's turns, oldest first, or raise `UnreadableError`."""
        raise UnreadableError("The conversation was not found.")
