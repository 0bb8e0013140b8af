"""The screen that the rest of the engine reads: a grid with scrollback, modes and an alternate screen."""

from functools import cached_property, lru_cache
from typing import NamedTuple

from pyte import charsets, modes

from golutra_py.protocol.lines import Line, Style
from golutra_py.terminal import layout, passages
from golutra_py.terminal.grid import REVERSE_WRAP, Grid
from golutra_py.terminal.passages import Passage
from golutra_py.terminal.reflow import reflow_with_cursor
from golutra_py.terminal.row import Row
from golutra_py.terminal.scrollback import Scrollback
from golutra_py.terminal.styles import PLAIN

_CHARSETS = {
    "0": {code: charsets.VT100_MAP[code] for code in range(0x5F, 0x7F)},
    "A": {ord("#"): "£"},
}
_MOUSE_MODES = (9, 1000, 1002, 1003)
_ALTERNATE_MODES = (47, 1047, 1049)
_FLAG_MODES = {1, 5, 6, 7, 12, 25, REVERSE_WRAP >> 5, 66, 1004, 1006, 1007, 2004, 2026}
_ANSI_MODES = {modes.IRM, modes.LNM}


class _SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    style: Style = PLAIN
    origin: bool = False
    charsets: str = "BBBB"
    charset: int = 0


class _PrivateMode:
    """A DEC private mode, read as a bool."""

    def __init__(self, number: int) -> None:
        self._key = number << 5

    def __get__(self, screen: Grid, owner: type) -> bool:
        return self._key in screen.mode


class Screen(Grid):
    """Lines have absolute numbers: scrollback from `first_line`, then the screen's rows from `top_line`.

    A line keeps its number until `epoch` changes, which a reflow, a reset or a switch of screens does.
    """

    application_cursor = _PrivateMode(1)
    reverse_video = _PrivateMode(5)
    application_keypad = _PrivateMode(66)
    focus_reporting = _PrivateMode(1004)
    mouse_sgr = _PrivateMode(1006)
    alternate_scroll = _PrivateMode(1007)
    bracketed_paste = _PrivateMode(2004)
    synchronized = _PrivateMode(2026)

    def __init__(self, columns: int, lines: int, scrollback: int = 10_000) -> None:
        self.scrollback = Scrollback(scrollback)
        self.epoch = 0
        self.bells = 0
        self.default_colors = ("#e5e5e5", "#000000")
        self._undrawn: tuple[Passage, Style] | None = None  # the latest output, and the style before it
        self._placeholders = 0  # rows at the top that stand for nothing
        super().__init__(columns, lines)

    def reset(self) -> None:
        self.catch_up()
        super().reset()
        self.scrollback.clear()
        self.epoch += 1
        self.mouse_tracking = 0
        self.modify_other_keys = False
        self.cursor_style = 0
        self._primary: list[Row] | None = None  # set aside while the alternate screen shows
        self._saved = {False: _SavedCursor(), True: _SavedCursor()}  # by `alternate`
        self._charsets = "BBBB"
        self._titles: list[str] = []

    def soft_reset(self) -> None:
        self.reset_mode(modes.IRM)
        self.mode -= {mode << 5 for mode in (1, 6, 45, 66)}
        self.set_mode(7, 25, private=True)
        self.margins = None
        self.style = PLAIN
        self._saved[self.alternate] = _SavedCursor()
        self._charsets = "BBBB"
        self.use_charset(0)

    # Reading

    @cached_property
    def buffer(self) -> list[Row]:  # type: ignore[override]
        """An ordinary attribute, but for the time from `jump` to the first look at the rows."""
        self.catch_up()
        return self.buffer

    @property
    def first_line(self) -> int:
        self.catch_up()
        return self.scrollback.first

    @property
    def top_line(self) -> int:
        self.catch_up()
        return self.scrollback.end

    @property
    def alternate(self) -> bool:
        return self._primary is not None

    @property
    def display(self) -> list[str]:
        """The text of each row, padded with blanks to the full width as in pyte."""
        return ["".join(row.chars) + " " * (self.columns - len(row.chars)) for row in self.buffer]

    def visible(self) -> list[Line]:
        """A row that did not change gives the same object as before."""
        return [row.line() for row in self.buffer]

    def read(self, start: int, end: int) -> list[Line]:
        """Those of the lines from `start` up to `end` that exist."""
        self.catch_up()
        return self.scrollback.read(start, end) + [row.line() for row in self._rows(start, end)]

    def read_text(self, start: int, end: int) -> list[tuple[str, bool]]:
        """Like `read`, as (text, wrapped). A row that is not wrapped has no blanks at its end."""
        self.catch_up()
        return self.scrollback.read_text(start, end) + [(row.text(), row.wrapped) for row in self._rows(start, end)]

    def _rows(self, start: int, end: int) -> list[Row]:
        return self.buffer[max(start - self.top_line, 0) : max(end - self.top_line, 0)]

    # Scrollback

    def _scrolled_off(self, row: Row) -> None:
        if self._placeholders:
            self._placeholders -= 1
        elif self._primary is None:
            self._archive(row)

    def _archive(self, row: Row) -> None:
        self.scrollback.append(row.line())

    def _archive_passage(self, passage: Passage, style: Style) -> None:
        self.scrollback.append_passage(passage, style, self.columns)

    def erase_in_display(self, how: int = 0, *args: object, **kwargs: object) -> None:
        if how != 3:
            super().erase_in_display(how)
        elif not self.alternate:
            self.scrollback.clear()

    # Output that need not be drawn

    def can_skip_frames(self) -> bool:
        """Whether a frame that fits in its row, here or further down, changes nothing but its own cells."""
        if self._undrawn:
            return True
        if self.margins or self.translation or modes.IRM in self.mode:
            return False
        return not any(row.wrapped for row in self.buffer[max(self.cursor.y - 1, 0) :])

    def can_jump(self) -> bool:
        """Whether whole lines that are written from here on only fill new rows and scroll the main screen."""
        if self._undrawn:
            return True
        if self.cursor.x or self.cursor.y < self.lines - 1 or self.alternate or modes.DECAWM not in self.mode:
            return False
        row, blank = self.buffer[-1], self._blank_row()
        is_new = row.chars == blank.chars and row.styles == blank.styles
        return is_new and self.tabstops == _default_tab_stops(self.columns) and self.can_skip_frames()

    def jump(self, passage: Passage) -> None:
        """Scroll everything off, and keep in its place a passage that fills the screen, without drawing it.

        Only another jump may follow before `catch_up`. Reading the screen catches up by itself.
        """
        if self._undrawn:
            self._archive_passage(*self._undrawn)
        else:
            for row in self.buffer[:-1]:
                self._archive(row)
            del self.buffer
        self._undrawn = passage, self.style
        passages.apply_styles(passage.text, self)

    def catch_up(self) -> None:
        """Draw the last screenful of the passage that `jump` kept, and send the rest of it to scrollback."""
        if not self._undrawn:
            return
        (passage, style), self._undrawn = self._undrawn, None
        gone, shown = passage.split(self.lines - 1, self.columns)
        if gone.rows:
            self._archive_passage(gone, style)
        self.style = style
        passages.apply_styles(gone.text, self)
        self._placeholders = self.lines - 1
        self.buffer = [Row()] * self._placeholders + [self._blank_row()]
        passages.draw(shown.text, self)

    # Modes

    def set_mode(self, *numbers: int, **kwargs: bool) -> None:
        for number in numbers:
            self._switch_mode(number, kwargs.get("private", False), True)

    def reset_mode(self, *numbers: int, **kwargs: bool) -> None:
        for number in numbers:
            self._switch_mode(number, kwargs.get("private", False), False)

    def mode_state(self, number: int, private: bool) -> bool | None:
        """Say whether a mode is on. None for a mode that is not supported."""
        if private and number in _MOUSE_MODES:
            return self.mouse_tracking == number
        if private and number in _ALTERNATE_MODES:
            return self.alternate
        if number in (_FLAG_MODES if private else _ANSI_MODES):
            return (number << 5 if private else number) in self.mode
        return None

    def _switch_mode(self, number: int, private: bool, on: bool) -> None:
        if number in (_FLAG_MODES if private else _ANSI_MODES):
            (self.mode.add if on else self.mode.discard)(number << 5 if private else number)
        if not private:
            return
        if number == 6:
            self.cursor_position()
        elif number == 25:
            self.cursor.hidden = not on
        elif number in _MOUSE_MODES:
            self.mouse_tracking = number if on else 0
        elif number in (*_ALTERNATE_MODES, 1048):
            keeps_cursor = number >= 1048
            if keeps_cursor and on:
                self.save_cursor()
            if number != 1048:
                self._show_alternate(on)
            if keeps_cursor and not on:
                self.restore_cursor()

    def _show_alternate(self, on: bool) -> None:
        if on == self.alternate:
            return
        if self._primary is None:
            self._primary, self.buffer = self.buffer, self._blank_rows(self.lines)
        else:
            self.buffer = self._primary
            self._primary = None
        self.epoch += 1

    def save_cursor(self) -> None:
        self._saved[self.alternate] = _SavedCursor(
            self.cursor.x, self.cursor.y, self.style, modes.DECOM in self.mode, self._charsets, self.charset
        )

    def restore_cursor(self) -> None:
        saved = self._saved[self.alternate]
        self._switch_mode(6, True, saved.origin)
        self.cursor.x, self.cursor.y = min(saved.x, self.columns - 1), saved.y
        self.ensure_vbounds()
        self.style = saved.style._replace(link=self.style.link)
        self._charsets = saved.charsets
        self.use_charset(saved.charset)

    def define_charset(self, code: str, mode: str) -> None:
        slot = "()*+".index(mode)
        self._charsets = self._charsets[:slot] + code + self._charsets[slot + 1 :]
        self.use_charset(self.charset)

    def use_charset(self, slot: int) -> None:
        self.charset = slot
        self.translation = _CHARSETS.get(self._charsets[slot])

    def set_cursor_style(self, style: int) -> None:
        if style <= 6:
            self.cursor_style = style

    def bell(self, *args: object) -> None:
        self.bells += 1

    def push_title(self) -> None:
        self._titles = [*self._titles[-9:], self.title]

    def pop_title(self) -> None:
        if self._titles:
            self.title = self._titles.pop()

    # Size

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        """The main screen and its scrollback are reflowed. The alternate screen is cut: its program redraws it."""
        lines, columns = lines or self.lines, columns or self.columns
        if (lines, columns) == (self.lines, self.columns):
            return
        cursor, saved = self.cursor, self._saved[False]
        if self._primary is None:
            top_line = self.top_line
            self.buffer, cursor.x, cursor.y = self._refit(self.buffer, cursor.x, cursor.y, lines, columns)
            if columns == self.columns:
                self._saved[False] = saved._replace(y=max(saved.y + top_line - self.top_line, 0))
        else:
            self._primary, x, y = self._refit(self._primary, saved.x, min(saved.y, self.lines - 1), lines, columns)
            self._saved[False] = saved._replace(x=x, y=y)
            cut = max(cursor.y + 1 - lines, 0)
            self.buffer = (self.buffer[cut:] + [Row() for _ in range(lines)])[:lines]
            for row in self.buffer:
                row.truncate(columns)
            cursor.x, cursor.y = min(cursor.x, columns - 1), cursor.y - cut
        if columns != self.columns or self.alternate:
            self.epoch += 1
        self.tabstops = {stop for stop in self.tabstops if stop < columns}
        self.tabstops |= _default_tab_stops(columns) - _default_tab_stops(self.columns)
        self.lines, self.columns, self.margins = lines, columns, None

    def _refit(self, rows: list[Row], x: int, y: int, height: int, columns: int) -> tuple[list[Row], int, int]:
        history = self.scrollback
        lines = [row.line() for row in rows]
        while len(lines) > y + 1 and not lines[-1].runs:
            lines.pop()
        was_full = len(lines) == len(rows)
        if columns != self.columns:
            start: list[Line] = []  # of a line that is wrapped from scrollback onto the screen
            while any(wrapped for _, wrapped in history.read_text(history.end - 1, history.end)):
                start.append(history.pop())
            history.reflow(columns)
            lines, x, y = reflow_with_cursor(start[::-1] + lines, x, y + len(start), columns)
        while was_full and len(lines) < height and history.end > history.first:
            lines.insert(0, history.pop())
            y += 1
        excess = min(max(len(lines) - height, 0), y)
        for line in lines[:excess]:
            self._archive(Row.from_line(line))
        lines = (lines[excess:] + [Line()] * height)[:height]
        return [Row.from_line(line) for line in lines], x, y - excess


@lru_cache(maxsize=64)
def _default_tab_stops(columns: int) -> frozenset[int]:
    return frozenset(range(layout.TAB_WIDTH, columns, layout.TAB_WIDTH))
