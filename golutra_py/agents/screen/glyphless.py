"""Reads a CLI that draws no glyphs: its box lies between two rules, and its echo is a shaded block."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import cache
from itertools import groupby

from golutra_py.agents.observations import Box, View
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout, indentation, plain_line
from golutra_py.protocol.lines import Line, Style


class Glyph(StrEnum):
    """What is put before the first row of an item, for the extractor."""

    ECHO = "> "
    REPLY = "● "
    TOOL = "$ "
    ERROR = "✕ "
    INTERRUPTED = "■ "
    NOTE = "· "  # of the CLI's own


def box_between(view: View, frame: re.Pattern[str], placeholder: re.Pattern[str] | None = None) -> Box | None:
    """Return the box that the rules above and below the cursor enclose."""
    texts = [line.text for line in view.lines]
    top = next((row for row in reversed(range(view.cursor_row)) if frame.match(texts[row])), None)
    end = next((row for row in range(view.cursor_row, len(texts)) if frame.match(texts[row])), None)
    if top is None or end is None or end == view.cursor_row:
        return None
    rows = [text.strip() for text in texts[top + 1 : end]]
    if len(rows) > 1 and not rows[0] and any(rows):
        return None  # a menu with a search field has the same rules, but a margin inside them
    is_empty = len(rows) == 1 and (not rows[0] or (placeholder and placeholder.match(rows[0])))
    return Box(top, None if is_empty else "\n".join(rows))


def first_style(row: Line) -> Style:
    return next((run.style for run in row.runs if run.text.strip()), Style())


def with_glyphs(
    rows: list[Line], glyph_of: Callable[[Line], Glyph | None] = lambda _: None
) -> tuple[Layout, list[Line]]:
    """Return the rows with a glyph before each item, and their layout. `glyph_of` knows the CLI's own paragraphs."""
    texts = [row.text for row in rows]
    shaded_first = [*(row.text for row in rows if _is_shaded(row)), *texts]
    padding = next((indentation(text) for text in shaded_first if text.strip()), 0)
    starts: dict[int, Glyph] = {}
    for is_shaded, group in groupby(enumerate(rows), lambda numbered: _is_shaded(numbered[1])):
        block = list(group)
        written = [(at, row) for at, row in block if row.text.strip()]
        if not is_shaded:
            starts |= _starts_of_plain_items(written, padding, glyph_of)
        elif written:
            at, row = written[0]
            starts[at] = Glyph.TOOL if first_style(row).bold else Glyph.ECHO
        else:  # as Markdown, "[ann]: hello" defines a link, and nothing is drawn
            at, _ = block[0]
            starts[at], texts[at] = Glyph.ECHO, SCROLLED_AWAY
    _forgive_retried_errors(starts)
    restated = (starts.get(at, "  ") + text[min(padding, indentation(text)) :] for at, text in enumerate(texts))
    return _layout(padding), [plain_line(text) for text in restated]


def _is_shaded(row: Line) -> bool:
    return row.style_at(0).bg is not None


def _starts_of_plain_items(
    written: list[tuple[int, Line]], padding: int, glyph_of: Callable[[Line], Glyph | None]
) -> dict[int, Glyph]:
    starts: dict[int, Glyph] = {}
    current, above = None, -2
    for at, row in written:
        if indentation(row.text) < padding:  # a dialog's rule, say, after which no reply follows
            return starts | {at: Glyph.NOTE}
        if at > above + 1:
            glyph = glyph_of(row) or (Glyph.NOTE if _is_thought(row) else Glyph.REPLY)
            if glyph is not Glyph.REPLY or current is not Glyph.REPLY:
                starts[at] = current = glyph
        above = at
    return starts


def _is_thought(row: Line) -> bool:
    style = first_style(row)
    return style.italic and style.fg is not None and not row.text.lstrip().startswith("│")  # as a quote does


def _forgive_retried_errors(starts: dict[int, Glyph]) -> None:
    """Make a note of each error after which the turn went on."""
    goes_on = False
    for at in sorted(starts, reverse=True):
        if starts[at] is Glyph.ERROR and goes_on:
            starts[at] = Glyph.NOTE
        elif starts[at] is not Glyph.NOTE:
            goes_on = starts[at] is not Glyph.ECHO


def _is_tool(item: Sequence[Line]) -> bool:
    return item[0].text.startswith(Glyph.TOOL)


@cache
def _layout(padding: int) -> Layout:
    return Layout(
        prompt=re.compile(Glyph.ECHO),
        reply=re.compile(f"{Glyph.REPLY}|{re.escape(Glyph.TOOL)}"),
        box=re.compile(""),
        right_margin=2 * padding - len(Glyph.REPLY),
        is_tool=_is_tool,
        error=re.compile(Glyph.ERROR),
        interrupted=re.compile(Glyph.INTERRUPTED),
    )
