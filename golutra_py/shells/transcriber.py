"""Turns stretches of a terminal's output into the lines that a person would see."""

from collections.abc import Callable
from math import inf

from golutra_py.protocol.lines import Style
from golutra_py.protocol.tools import MAX_RESULT_CHARS
from golutra_py.terminal.commands import Commands
from golutra_py.terminal.parser import Parser
from golutra_py.terminal.passages import Passage
from golutra_py.terminal.row import Row
from golutra_py.terminal.screen import Screen
from golutra_py.terminal.scrollback import TextRow

Sink = Callable[[list[str]], None]

# A noncharacter stands in for a tab, which the screen would turn into blanks: a Makefile must stay a Makefile.
_TAB = "\ufdd0"
_RESET, _CLEAR = "c", "2J"
_LOSSES = {_CLEAR, "?47h", "?1047h", "?1049h"}


class _TextScreen(Screen):
    """Has no colours and no scrollback. Rows that scroll off wait in `gone`; lines never drawn go to `on_lines`."""

    def __init__(self, columns: int, lines: int, on_lines: Callable[[list[str]], None]) -> None:
        super().__init__(columns, lines, scrollback=0)
        self.gone: list[TextRow] = []
        self._on_lines = on_lines

    def shown(self) -> list[TextRow]:
        return [(row.text().replace(_TAB, "\t"), row.wrapped) for row in self.buffer]

    def set_style(self, parameters: str) -> None:
        pass

    def horizontal_tab(self) -> None:
        self.draw(_TAB)

    def jump(self, passage: Passage) -> None:
        """Lets go at once of the lines that cannot be on the screen."""
        for part in passage.split(self.lines - 1, self.columns):
            super().jump(part)

    def _archive(self, row: Row) -> None:
        self.gone.append(("".join(row.chars).replace(_TAB, "\t"), row.wrapped))

    def _archive_passage(self, passage: Passage, style: Style) -> None:
        self._on_lines(passage.lines)


class _Commands(Commands):
    """Calls `before_loss(sequence)` before a sequence that takes rows away."""

    def __init__(
        self,
        screen: Screen,
        on_answer: Callable[[str], None],
        on_osc: Callable[[int, str], None],
        before_loss: Callable[[str], None],
    ) -> None:
        super().__init__(screen, on_answer, on_osc)
        self._before_loss = before_loss

    def escape(self, sequence: str) -> None:
        if sequence == _RESET:
            self._before_loss(sequence)
        super().escape(sequence)

    def csi(self, sequence: str) -> None:
        if sequence in _LOSSES and not self._screen.alternate:
            self._before_loss(sequence)
        super().csi(sequence)


class Transcriber:
    """Draws all output on a screen of its own, which is wiped at the start of each stretch.

    So prompts and earlier output never mix in, whatever the program or a person does to the real screen.
    A row goes to the sink once nothing can redraw it: when it scrolls off, or the stretch ends.
    """

    def __init__(
        self,
        real: Screen,
        on_answer: Callable[[str], None],
        on_osc: Callable[[int, str], None],
        on_clear: Callable[[], None],
    ) -> None:
        """`on_answer` hears of each query that the real terminal answers, in order with `on_osc`."""
        self._real = real
        self._on_clear = on_clear
        self._screen = screen = _TextScreen(real.columns, real.lines, self._on_lines)
        self._parser = Parser(screen, _Commands(screen, on_answer, on_osc, self._before_loss))
        self._sink: Sink | None = None
        self._rows_above: float = 0  # so many of the next rows are not output if they are blank
        self._unfinished = ""  # the start of a wrapped line
        self._skip = 0

    @property
    def full_screen(self) -> bool:
        return self._screen.alternate

    @property
    def column(self) -> int:
        return self._screen.cursor.x

    def feed(self, data: bytes) -> None:
        self._screen.resize(self._real.lines, self._real.columns)
        self._parser.feed(data)
        self._collect()

    def start(self, sink: Sink, *, trim: bool = False, skip: int = 0) -> None:
        """Begin a stretch, whose lines go to the sink.

        `trim` leaves out blanks before the first word, `skip` that many lines.
        """
        self.stop()
        screen = self._screen
        x, y = screen.cursor.x, screen.cursor.y
        screen.reset()
        screen.gone.clear()
        screen.cursor.x, screen.cursor.y = x, y  # where the real terminal has it
        self._sink, self._skip = sink, skip
        self._rows_above = inf if trim else y

    def stop(self, *, before_cursor: bool = False) -> None:
        """End the stretch. `before_cursor` leaves out the line that the cursor is on, such as a prompt."""
        if self._sink:
            self._screen.catch_up()
            self._collect()
            lines, finished = self.pending()
            if lines and not self.full_screen:
                self._sink(lines[:finished] if before_cursor else lines)
        self._sink, self._unfinished = None, ""

    def pending(self) -> tuple[list[str], int]:
        """The lines that are still on the screen, and how many of them lie above the cursor."""
        if not self._sink:
            return [], 0
        screen = self._screen
        shown = screen.shown()  # first, since a look at the screen may scroll rows off
        rows = shown if screen.alternate else screen.gone + shown
        above = 0 if screen.alternate else len(screen.gone) + screen.cursor.y
        while len(rows) > above and not rows[-1][0]:
            rows.pop()
        if screen.alternate:
            return [text for text, _ in rows], 0
        rows, blank = self._from_origin(rows)
        above = max(above - blank, 0)
        finished, unfinished = _join(rows[:above], self._unfinished)
        rest, unfinished = _join(rows[above:], unfinished)
        lines = finished + rest + [unfinished] * bool(unfinished)
        return lines[self._skip :], max(len(finished) - self._skip, 0)

    def _collect(self) -> None:
        gone, self._screen.gone = self._screen.gone, []
        if gone and self._sink:
            rows, blank = self._from_origin(gone)
            self._rows_above = 0 if rows else self._rows_above - blank
            lines, self._unfinished = _join(rows, self._unfinished)
            self._sink(lines[self._skip :])
            self._skip = max(self._skip - len(lines), 0)

    def _on_lines(self, lines: list[str]) -> None:
        self._collect()
        if self._rows_above or self._unfinished or self._skip or max(map(len, lines), default=0) > MAX_RESULT_CHARS:
            self._screen.gone += [(line, False) for line in lines]
        elif self._sink:
            self._sink([line.rstrip(" ") for line in lines])

    def _from_origin(self, rows: list[TextRow]) -> tuple[list[TextRow], int]:
        """The rows from where the output starts, and how many stood before them."""
        blank = 0
        while blank < min(len(rows), self._rows_above) and not rows[blank][0].strip(" "):
            blank += 1
        rows = rows[blank:]
        if rows and self._rows_above == inf:
            rows[0] = rows[0][0].lstrip(" "), rows[0][1]
        return rows, blank

    def _before_loss(self, sequence: str) -> None:
        self._collect()
        if self._sink:
            self.start(self._sink, trim=self._rows_above == inf)
            if sequence in (_CLEAR, _RESET):
                self._on_clear()


def _join(rows: list[TextRow], line: str) -> tuple[list[str], str]:
    """Whole lines, and the start of the next. A line is broken where it would no longer fit in a result."""
    lines = []
    for text, wrapped in rows:
        line += text
        while len(line) > MAX_RESULT_CHARS:
            lines.append(line[:MAX_RESULT_CHARS])
            line = line[MAX_RESULT_CHARS:]
        if not wrapped:
            lines.append(line.rstrip(" "))
            line = ""
    return lines, line
