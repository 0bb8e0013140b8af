"""One editable row of the screen."""

from itertools import groupby

from pyte.graphics import FG_ANSI, FG_BG_256
from pyte.screens import Char

from golutra_py.protocol.lines import Color, Line, Run, Style
from golutra_py.terminal.styles import PLAIN
from golutra_py.terminal.widths import joins

STUB = ""  # the right half of a wide character


class Row:
    """Cells as two parallel lists, so that a run of text is one slice assignment.

    The lists end at the last cell written. `simple` holds while every cell is one narrow code point.
    """

    __slots__ = ("_line", "chars", "simple", "styles", "wrapped")

    def __init__(self) -> None:
        self.chars: list[str] = []
        self.styles: list[Style] = []
        self.simple = True
        self.wrapped = False
        self._line: Line | None = None

    @classmethod
    def from_line(cls, line: Line) -> "Row":
        row = cls()
        for text, cells, style in line.runs:
            if is_cluster(text, cells):
                row.write_cluster(len(row.chars), text, cells, style)
            else:
                row.write(len(row.chars), text, style)
        row.wrapped = line.wrapped
        return row

    def __getitem__(self, x: int) -> Char:
        """The cell as pyte describes it, for `screen.buffer[y][x]`."""
        char, style = (self.chars[x], self.styles[x]) if x < len(self.chars) else (" ", PLAIN)
        flags = style.bold, style.italic, bool(style.underline), style.strike, style.inverse, style.blink
        return Char(char, _pyte_color(style.fg), _pyte_color(style.bg), *flags)

    def write(self, x: int, text: str, style: Style) -> None:
        """Put one narrow character in each cell from `x` on."""
        self._line = None
        chars = self.chars
        if x == len(chars):
            chars += text
            self.styles += [style] * len(text)
            return
        end = x + len(text)
        if x > len(chars):
            self.styles += [PLAIN] * (x - len(chars))
            chars += " " * (x - len(chars))
        elif not self.simple:
            self._cut(x)
            self._cut(end)
        chars[x:end] = text
        self.styles[x:end] = [style] * len(text)

    def write_cluster(self, x: int, text: str, cells: int, style: Style) -> None:
        """Put a wide or joined character at `x`."""
        self.write(x, " " * cells, style)
        self.chars[x : x + cells] = (text, STUB)[:cells]
        self.simple = False

    def erase(self, start: int, end: int, style: Style) -> None:
        if style is PLAIN and end >= len(self.chars):
            self.truncate(start)
        else:
            self.write(start, " " * (end - start), style)

    def insert(self, x: int, count: int, style: Style, columns: int) -> None:
        self.pad(x)
        self._cut(x)
        self.chars[x:x] = " " * count
        self.styles[x:x] = [style] * count
        self.truncate(columns)

    def delete(self, x: int, count: int, style: Style, columns: int) -> None:
        self._cut(x)
        self._cut(x + count)
        del self.chars[x : x + count], self.styles[x : x + count]
        self._line = None
        if style is not PLAIN or self.wrapped:
            self.write(columns - count, " " * count, style)

    def truncate(self, length: int) -> None:
        self._cut(length)
        del self.chars[length:], self.styles[length:]
        self._line = None

    def pad(self, length: int) -> None:
        missing = length - len(self.chars)
        if missing > 0:
            self.write(len(self.chars), " " * missing, PLAIN)

    def set_wrapped(self, wrapped: bool) -> None:
        if wrapped != self.wrapped:
            self.wrapped = wrapped
            self._line = None

    def _cut(self, x: int) -> None:
        """Blank the wide character, if any, that an edit at `x` would halve."""
        if x < len(self.chars) and self.chars[x] == STUB:
            self.chars[x - 1] = self.chars[x] = " "

    def text(self) -> str:
        text = "".join(self.chars)
        return text if self.wrapped else text.rstrip(" ")

    def line(self) -> Line:
        """The same object until the row changes."""
        if self._line is None:
            self._line = Line(self._runs(), self.wrapped)
        return self._line

    def _runs(self) -> tuple[Run, ...]:
        runs: list[Run] = []
        start = 0
        joined = "".join(self.chars)
        for style, group in groupby(self.styles):
            end = start + len(list(group))
            if self.simple:
                runs.append(Run(joined[start:end], end - start, style))
            else:
                runs += _split_clusters(self.chars[start:end], style)
            start = end
        if runs and not self.wrapped and runs[-1].text[-1] == " " and runs[-1].style == PLAIN:
            text = runs.pop().text.rstrip(" ")
            if text:
                runs.append(Run(text, len(text), PLAIN))
        return tuple(runs)


def _split_clusters(chars: list[str], style: Style) -> list[Run]:
    runs = []
    start = 0
    for x in [x for x, char in enumerate(chars) if len(char) != 1]:
        if x < start:
            continue
        first = x - 1 if chars[x] == STUB else x
        cells = 2 if chars[first + 1 : first + 2] == [STUB] else 1
        if first > start:
            runs.append(Run("".join(chars[start:first]), first - start, style))
        runs.append(Run(chars[first], cells, style))
        start = first + cells
    if start < len(chars):
        runs.append(Run("".join(chars[start:]), len(chars) - start, style))
    return runs


def is_cluster(text: str, cells: int) -> bool:
    """Whether a run is one wide or joined character. Two code points in two cells can be either kind of run."""
    return len(text) != cells or (cells == 2 and joins(text[0], text[1]))


def _pyte_color(color: Color) -> str:
    if color is None:
        return "default"
    if isinstance(color, str):
        return color.removeprefix("#")
    return FG_ANSI[30 + color] if color < 8 else FG_BG_256[color]
