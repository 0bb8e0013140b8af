"""Passages: whole lines of text and colours, which can scroll past without ever becoming cells.

Only the number of rows that a passage fills and the style that it leaves are needed at once.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from golutra_py.protocol.lines import Line, Style
from golutra_py.terminal.grid import Grid
from golutra_py.terminal.layout import COMMON_TEXT, count_rows, measurable_end, to_cells
from golutra_py.terminal.row import Row

COLOUR = r"\x1b\[[0-;]{0,64}+m"

# Compilers and grep follow each colour with an erase to the end of the line.
_PASSAGE = re.compile(rf"{COMMON_TEXT}(?:(?:{COLOUR}|\r\n|\x1b\[K){COMMON_TEXT})*")
_SEQUENCE = re.compile(r"\x1b\[[0-;]*+.")
_SGR = re.compile(r"\x1b\[([0-;]*)m")
_PIECE = re.compile(r"([^\x1b\r\t]*)(?:\x1b\[([0-;]*)m|(\r\n|\t|\x1b\[K))")


class Passage(NamedTuple):
    text: str  # as the program wrote it
    lines: list[str]  # without sequences and line ends
    rows: int

    def lines_that_fill(self, rows: int, columns: int) -> int | None:
        """How many of its last lines fill so many rows, whatever the width of a tab. None if all of them do not."""
        count = 0
        while rows > 0 and count < len(self.lines):
            count += 1
            line = self.lines[-count]
            rows -= 1 if "\t" in line or len(line) <= columns else count_rows(to_cells([line], columns), columns)
        return count if rows <= 0 else None

    def split(self, last_rows: int, columns: int) -> tuple["Passage", "Passage"]:
        """Cut off the last lines, which fill at least so many rows."""
        count = self.lines_that_fill(last_rows, columns)
        assert count is not None
        cut = len(self.lines) - count
        head = self.text.rsplit("\n", count + 1)[0] + "\n" if cut else ""
        tail = Passage(
            self.text[len(head) :], self.lines[cut:], count_rows(to_cells(self.lines[cut:], columns), columns)
        )
        return Passage(head, self.lines[:cut], self.rows - tail.rows), tail


@lru_cache(maxsize=4)
def find(text: str, start: int, columns: int) -> Passage:
    """The longest passage that begins at `start`. It is kept, since a shell's recorder asks right after its screen."""
    whole_lines = text[start : text.rfind("\n", start, measurable_end(_PASSAGE, text, start)) + 1]
    lines = plain_lines(whole_lines)
    return Passage(whole_lines, lines, count_rows(to_cells(lines, columns), columns))


def plain_lines(text: str) -> list[str]:
    """Each whole line without its sequences."""
    return (_SEQUENCE.sub("", text) if "\x1b" in text else text).split("\r\n")[:-1]


def style_changes(text: str) -> list[str]:
    """The parameters of the SGR sequences that decide which style the text leaves, in their order."""
    if "\x1b" not in text:
        return []
    last_reset = max(text.rfind("\x1b[0m"), 0)
    last_reset = max(text.rfind("\x1b[m", last_reset), last_reset)
    # A sequence sets the same fields each time, so only its last use counts.
    return list(dict.fromkeys(reversed(_SGR.findall(text, last_reset))))[::-1]


def apply_styles(text: str, grid: Grid) -> None:
    for parameters in style_changes(text):
        grid.set_style(parameters)


def draw(passage: str, grid: Grid) -> None:
    controls: dict[str, Callable[[], None]] = {
        "\r\n": grid.next_line,
        "\t": grid.horizontal_tab,
        "\x1b[K": grid.erase_in_line,
    }
    for text, sgr, control in _PIECE.findall(passage):
        if text:
            grid.draw(text)
        if control:
            controls[control]()
        else:
            grid.set_style(sgr)


class _OneRow(Grid):
    """Keeps what scrolls off it."""

    def __init__(self, columns: int, style: Style, earlier: str) -> None:
        """Start with the style that the `earlier` text makes of `style`."""
        super().__init__(columns, 1)
        self.recorded: list[Line] = []
        self.style = style
        apply_styles(earlier, self)
        self.buffer = [self._blank_row()]

    def _scrolled_off(self, row: Row) -> None:
        self.recorded.append(row.line())


def replay(passage: str, style: Style, columns: int, start: int, end: int) -> list[Line]:
    """Draw the rows from `start` up to `end` of those that the passage would have left in scrollback."""
    lines = [line + "\n" for line in passage.split("\n", end)[:-1]]  # each fills a row at least
    cells = to_cells(plain_lines("".join(lines)), columns)
    tops = [0, *accumulate(1 if len(line) <= columns else count_rows([line], columns) for line in cells)]
    first, last = bisect_right(tops, start) - 1, bisect_left(tops, end)
    grid = _OneRow(columns, style, "".join(lines[:first]))
    draw("".join(lines[first:last]), grid)
    return grid.recorded[start - tops[first] : end - tops[first]]
