"""Lines seen as a grid of cells: places, words, links and restyled ranges."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from PySide6.QtCore import QUrl

from golutra_py.protocol.lines import Line, Run, Style

Lines = Mapping[int, Line]

# A word or a link is followed over at most this many wrapped rows each way.
WRAP_REACH = 40

_WORD = re.compile(r"""[^\s()\[\]{}<>'"`,;|\u2500-\u259f，。；：、！？（）「」“”]+|\s+|.""")
_URL = re.compile(r"""https?://[^\s<>"'`|\u2500-\u259f\u3000-\u303f\uff00-\uffef“”…]+""", re.IGNORECASE)


class CellEdge(NamedTuple):
    """The left edge of a cell."""

    line: int
    column: int


class CellRange(NamedTuple):
    start: CellEdge
    end: CellEdge  # the first cell that is not in it

    def columns_on(self, line: int, width: int) -> tuple[int, int]:
        """Empty if the span does not touch that line."""
        if not self.start.line <= line <= self.end.line:
            return 0, 0
        return self.start.column if line == self.start.line else 0, self.end.column if line == self.end.line else width


class Hyperlink(NamedTuple):
    url: str
    span: CellRange


def is_one_character(run: Run) -> bool:
    """Whether the run is a single wide or joined character. A flag or ❤️ has two code points in two cells."""
    if len(run.text) != run.cells:
        return True
    if run.cells != 2 or run.text.isascii():
        return False
    second = run.text[1]
    return (
        unicodedata.category(second) in ("Mn", "Mc", "Me", "Cf")
        or "\U0001f1e6" <= second <= "\U0001f1ff"  # regional indicators
        or "\U0001f3fb" <= second <= "\U0001f3ff"  # skin tones
    )


def text_line(text: str, style: Style) -> Line:
    """Text that is not in the terminal yet, such as a composition, laid out in cells."""
    runs: list[Run] = []
    for character in text:
        if runs and unicodedata.category(character) in ("Mn", "Me", "Cf"):
            runs[-1] = runs[-1]._replace(text=runs[-1].text + character)
        else:
            runs.append(Run(character, 2 if unicodedata.east_asian_width(character) in "WF" else 1, style))
    return Line(tuple(runs))


def width_of(line: Line) -> int:
    return sum(run.cells for run in line.runs)


def column_at(line: Line, offset: int) -> int:
    """The column of the character at an offset into the line's text."""
    column = 0
    for run in line.runs:
        if offset < len(run.text):
            return column + ((run.cells if offset else 0) if is_one_character(run) else offset)
        column, offset = column + run.cells, offset - len(run.text)
    return column + offset


def offset_at(line: Line, column: int, *, round_up: bool = False) -> int:
    """The offset into the line's text of the character in a column; `round_up` steps past a half-covered one."""
    offset = 0
    for run in line.runs:
        if column < run.cells:
            return offset + ((len(run.text) if column and round_up else 0) if is_one_character(run) else column)
        offset, column = offset + len(run.text), column - run.cells
    return offset + column


def restyle(line: Line, start: int, end: int, change: Callable[[Style], Style]) -> Line:
    """Changes the style of every character that touches these columns, blanks past the end included."""
    if start >= end:
        return line
    missing = end - width_of(line)
    runs, column = [], 0
    for run in (*line.runs, Run(" " * missing, missing)) if missing > 0 else line.runs:
        low, high = max(start - column, 0), min(end - column, run.cells)
        column += run.cells
        if low >= high:
            runs.append(run)
        elif is_one_character(run):
            runs.append(run._replace(style=change(run.style)))
        else:
            parts = ((run.text[:low], run.style), (run.text[low:high], change(run.style)), (run.text[high:], run.style))
            runs += [Run(text, len(text), style) for text, style in parts if text]
    return Line(tuple(runs), line.wrapped)


def join_rows(rows: Iterable[tuple[str, bool]]) -> str:
    """Rows as the program wrote them: wrapped ones rejoined, the others without their padding."""
    return "".join(text if wrapped else text.rstrip(" ") + "\n" for text, wrapped in rows).removesuffix("\n")


def whole_line_at(lines: Lines, place: CellEdge, width: int, reach: int = 10_000) -> CellRange:
    first = last = place.line
    while place.line - first < reach and lines.get(first - 1, Line()).wrapped:
        first -= 1
    while last - place.line < reach and lines.get(last, Line()).wrapped:
        last += 1
    return CellRange(CellEdge(first, 0), CellEdge(last, width))


def word_at(lines: Lines, place: CellEdge) -> CellRange:
    """Paths, addresses and options count as one word."""
    paragraph = _Paragraph(lines, place)
    word = paragraph.match_under(_WORD)
    return paragraph.span(*word.span()) if word else CellRange(place, CellEdge(place.line, place.column + 1))


def link_at(lines: Lines, place: CellEdge) -> Hyperlink | None:
    """The http(s) address that the program attached to this cell (OSC 8), or that is written across it."""
    line = lines.get(place.line, Line())
    if target := line.style_at(place.column).link:
        start = end = place.column
        while start > 0 and line.style_at(start - 1).link == target:
            start -= 1
        while line.style_at(end).link == target:
            end += 1
        return _web_link(target, CellRange(CellEdge(place.line, start), CellEdge(place.line, end)))
    paragraph = _Paragraph(lines, place)
    if not (found := paragraph.match_under(_URL)):
        return None
    url = found[0]
    while url[-1] in ".,;:!?*" or any(
        url[-1] == shut and url.count(shut) > url.count(open_) for open_, shut in ("()", "[]", "{}")
    ):
        url = url[:-1]
    span = paragraph.span(found.start(), found.start() + len(url))
    return _web_link(url, span) if place < span.end else None


def _web_link(url: str, span: CellRange) -> Hyperlink | None:
    parsed = QUrl(url)
    return Hyperlink(url, span) if parsed.isValid() and parsed.scheme() in ("http", "https") and parsed.host() else None


class _Paragraph:
    """The text of the wrapped rows around a place."""

    def __init__(self, lines: Lines, place: CellEdge) -> None:
        start, end = whole_line_at(lines, place, 0, WRAP_REACH)
        self._rows = {number: lines.get(number, Line()) for number in range(start.line, end.line + 1)}
        self._text = "".join(line.text for line in self._rows.values())
        before = sum(len(line.text) for number, line in self._rows.items() if number < place.line)
        self._offset = before + offset_at(self._rows[place.line], place.column)

    def match_under(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return next((each for each in pattern.finditer(self._text) if each.start() <= self._offset < each.end()), None)

    def span(self, start: int, end: int) -> CellRange:
        places = []
        for number, line in self._rows.items():
            length = len(line.text)
            if 0 <= start < length:
                places.append(CellEdge(number, column_at(line, start)))
            if 0 < end <= length:
                places.append(CellEdge(number, column_at(line, end)))
            start, end = start - length, end - length
        return CellRange(*places)
