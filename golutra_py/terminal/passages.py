"""Passages: whole lines of text and colours, which can scroll past without ever becoming cells.

Only the number of rows that a passage fills and the style that it leaves are needed at once.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from golutra_py.protocol.lines import Line, Style
from golutra_py.terminal.grid import Grid
from golutra_py.terminal.row import Row
from golutra_py.terminal.widths import NARROW, WIDE, may_join, width

TAB_WIDTH = 8
RIGHT_HALF = "\0"
TEXT = r"[ -~\t\xa0-\U0010ffff]*+"
COLOUR = r"\x1b\[[0-;]{0,64}+m"

# Compilers and grep follow each colour with an erase to the end of the line.
_PASSAGE = re.compile(rf"{TEXT}(?:{COLOUR}{TEXT}|\r\n{TEXT}|\x1b\[K{TEXT})*")
_SEQUENCE = re.compile(r"\x1b\[[0-;]*+.")
_SGR = re.compile(r"\x1b\[([0-;]*)m")
_PIECE = re.compile(r"([^\x1b\r\t]*)(?:\x1b\[([0-;]*)m|(\r\n|\t|\x1b\[K))")
_UNCOMMON = re.compile(rf"[^\0- {NARROW}{WIDE}]")
_NOT_NARROW = re.compile(rf"[^\0- {NARROW}](?:(?<=[{WIDE}])([{WIDE}]+))?")
_ASCII = bytes(range(128))


class Passage(NamedTuple):
    text: str  # as the program wrote it
    lines: list[str]  # without sequences and line ends
    rows: int

    def split(self, last: int, columns: int) -> tuple["Passage", "Passage"]:
        """All but the last so many lines, and those."""
        head = self.text.rsplit("\n", last + 1)[0] + "\n" if len(self.lines) > last else ""
        cut = len(self.lines) - last
        rows = count_rows(to_cells(self.lines[cut:], columns), columns)
        return Passage(head, self.lines[:cut], self.rows - rows), Passage(
            self.text[len(head) :], self.lines[cut:], rows
        )


@lru_cache(maxsize=8)
def find(text: str, start: int, columns: int) -> Passage:
    """The longest passage that begins at `start`. It is kept, since a shell's recorder asks right after its screen."""
    match = _PASSAGE.match(mask_joining(text), start)
    assert match
    whole_lines = text[start : text.rfind("\n", start, match.end()) + 1]
    lines = plain_lines(whole_lines)
    return Passage(whole_lines, lines, count_rows(to_cells(lines, columns), columns))


@lru_cache(maxsize=2)
def mask_joining(text: str) -> str:
    """The text with a control in place of each character whose width depends on its neighbours."""
    if text.isascii():
        return text
    beyond_ascii = text.encode().translate(None, _ASCII).decode()
    if not any(map(may_join, _UNCOMMON.findall(beyond_ascii))):
        return text
    return _UNCOMMON.sub(lambda char: "\0" if may_join(char[0]) else char[0], text)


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

    def __init__(self, columns: int, style: Style) -> None:
        super().__init__(columns, 1)
        self.recorded: list[Line] = []
        self.style = style
        self.buffer = [self._blank_row()]

    def _scrolled_off(self, row: Row) -> None:
        self.recorded.append(row.line())


def replay(passage: str, style: Style, columns: int) -> list[Line]:
    """The rows that the passage would have left in scrollback, had it been drawn."""
    grid = _OneRow(columns, style)
    draw(passage, grid)
    return grid.recorded


# Lines as cells: one character for each cell, with `RIGHT_HALF` after a wide one.


def to_cells(lines: list[str], columns: int) -> list[str]:
    """A line that fits in a row even if all its characters are wide is left as it is."""
    fits = columns // 2
    return [
        line if (line.isascii() or len(line) <= fits) and "\t" not in line else _expand_tabs(widen(line), columns)
        for line in lines
    ]


def count_rows(cells: list[str], columns: int) -> int:
    further_rows = [
        len(_break(line, columns)) - 1 if RIGHT_HALF in line else (len(line) - 1) // columns
        for line in cells
        if len(line) > columns
    ]
    return len(cells) + sum(further_rows)


def text_rows(cells: list[str], columns: int) -> list[tuple[str, bool]]:
    """The text of each row, and whether it is wrapped."""
    rows = []
    for line in cells:
        *wrapped, last = _break(line, columns)
        rows += [(text.replace(RIGHT_HALF, ""), True) for text in wrapped]
        rows.append((last.replace(RIGHT_HALF, "").rstrip(" "), False))
    return rows


def widen(text: str) -> str:
    """The text with `RIGHT_HALF` after each wide character."""
    return text if text.isascii() else _NOT_NARROW.sub(_add_right_halves, text)


def _add_right_halves(run: re.Match[str]) -> str:
    return RIGHT_HALF.join(run[0]) + RIGHT_HALF if run[1] or width(run[0]) == 2 else run[0]


def _expand_tabs(line: str, columns: int) -> str:
    if "\t" not in line:
        return line
    expanded = line.expandtabs(TAB_WIDTH)
    if len(expanded) - len(line.rpartition("\t")[2]) < columns:
        return expanded
    # A tab stops at the last column, and the stops start over on each row.
    *before_tabs, rest = line.split("\t")
    rows = [""]
    for text in before_tabs:
        rows[-1:] = _break(rows[-1] + text, columns)
        rows[-1] = rows[-1].ljust(min((len(rows[-1]) // TAB_WIDTH + 1) * TAB_WIDTH, columns - 1))
    return "".join(rows) + rest


def _break(cells: str, columns: int) -> list[str]:
    """The rows of one line. A wide character that does not fit moves to the next row whole."""
    return [cells] if len(cells) <= columns else _row_pattern(columns).findall(cells)


@lru_cache(maxsize=64)
def _row_pattern(columns: int) -> re.Pattern[str]:
    return re.compile(rf".{{1,{columns}}}(?!{RIGHT_HALF})", re.S)
