"""How one CLI draws its conversation, as data. Patterns are matched from a row's first column."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from golutra_py.agents.observations import QuestionKind, ScreenReading, View
from golutra_py.protocol.lines import Line, Run

SCROLLED_AWAY = "…"
"""Stands for the echo of a prompt that has left a screen without scrollback."""


def _never(_rows: Sequence[Line]) -> bool:
    return False


@dataclass(frozen=True, kw_only=True, eq=False)  # hashed by identity, as a key of the extractor's cache
class Layout:
    prompt: re.Pattern[str]  # the start of an echoed prompt, up to its text
    reply: re.Pattern[str] | None  # the start of a reply, up to its text; None if replies follow the prompt bare
    box: re.Pattern[str]  # the start of the input box, up to its text
    frame: re.Pattern[str] | None = None  # the row that must stand above and below the box
    shows_cursor: bool = False  # only in the box, which tells it from a menu with the same glyph
    placeholder: re.Pattern[str] | None = None  # text in an empty box, unless it is faint
    busy: re.Pattern[str] | None = None  # searched in the rows around the box, never in a reply
    status_rows: int = 0  # how far above the box the busy line can be
    indent: int = 2  # a reply's later rows start here, so text further left is never part of one
    right_margin: int = 0  # columns that the CLI leaves free when it wraps
    is_tool: Callable[[Sequence[Line]], bool] = _never  # tells a tool call from a reply with the same glyph
    trailer: re.Pattern[str] | None = None  # indented rows after a reply that are not part of it
    error: re.Pattern[str] | None = None
    interrupted: re.Pattern[str] | None = None
    blocked: re.Pattern[str] | None = None  # a prompt that was not taken: its first row, or all with a `reason`
    dialog_top: re.Pattern[str] | None = None
    dialogs: tuple[
        tuple[re.Pattern[str], QuestionKind], ...
    ] = ()  # searched when there is no box; the first hit counts
    footer_warnings: tuple[tuple[re.Pattern[str], QuestionKind], ...] = ()  # the box is there but must not be used
    full_screen: bool = False  # it scrolls its conversation itself, so rows move and there is no scrollback
    # For a CLI whose screens patterns alone cannot describe:
    reader: Callable[[View], ScreenReading] | None = None  # takes the place of the screen reader
    restate: "Callable[[list[Line]], tuple[Layout, list[Line]]] | None" = None  # row for row, for the extractor


def plain_line(text: str) -> Line:
    return Line((Run(text, len(text)),))


def is_note(rows: Sequence[Line], pattern: re.Pattern[str] | None) -> bool:
    """Say whether the CLI added these rows: they match, and start or end faint or coloured, unlike a reply."""
    if pattern is None or not pattern.match(" ".join([rows[0].text.rstrip(), *(row.text.strip() for row in rows[1:])])):
        return False
    runs = [run for row in rows for run in row.runs if letters(run.text)]
    return any(run.style.faint or run.style.fg is not None for run in (*runs[:1], *runs[-1:]))


def letters(text: str) -> str:
    """Return what is left of a text after any CLI has wrapped, trimmed or styled it."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", text))


def indentation(text: str) -> int:
    return len(text) - len(text.lstrip())
