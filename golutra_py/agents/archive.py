"""A CLI's own store of conversations, which is only ever read."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from golutra_py.agents.reports import Reply

if TYPE_CHECKING:
    from golutra_py.agents.adapter import Adapter

MAX_BYTES = 100_000_000
"""The largest record that is read."""

_TITLE_CHARS = 100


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

    @classmethod
    def not_found(cls) -> Self:
        return cls("The conversation was not found.")

    @classmethod
    def damaged(cls, how: str) -> Self:
        return cls(f"The conversation is damaged: {how}.")

    @classmethod
    def too_large(cls) -> Self:
        return cls(f"The conversation is too large: its record is over {MAX_BYTES // 10**6} MB.", is_too_large=True)


class Archive:
    """The conversations that a CLI has had in one folder. Its methods block. This one has none."""

    cli: ClassVar[type["Adapter"]]  # the one that names it

    def __init__(self, env: Mapping[str, str], cwd: str) -> None:
        self.env = env
        self.cwd = os.path.realpath(cwd)  # as the CLI saw it

    @cached_property
    def folder(self) -> Path:
        return self.cli.config_folder(self.env, self.cwd)

    def recent(self, most: int) -> list[Archived]:
        """Return this folder's conversations, newest first."""
        return []

    def read(self, conversation_id: str) -> list[ArchivedTurn]:
        """Return a conversation's turns, oldest first, or raise `UnreadableError`."""
        raise UnreadableError.not_found()


def as_title(text: str) -> str:
    """Return the first words of a text, on one line and without control characters."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text.lstrip()[: 10 * _TITLE_CHARS]).split())
    return line if len(line) <= _TITLE_CHARS else f"{line[: _TITLE_CHARS - 1].rstrip()}…"
