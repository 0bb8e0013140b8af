"""pyte's screen on rows that are cheap to write and to move: drawing, erasing, scrolling and the cursor."""

import re
from bisect import bisect_right

import pyte
from pyte import modes
from pyte.screens import Margins

from golutra_py.protocol.lines import Style
from golutra_py.terminal import widths
from golutra_py.terminal.row import STUB, Row
from golutra_py.terminal.styles import PLAIN, apply_sgr, background

REVERSE_WRAP = 45 << 5  # pyte keeps private modes shifted

_NOT_NARROW = re.compile(f"[^{widths.NARROW}]")


class Grid(pyte.Screen):
    """The cells of a screen, and its cursor.

    `cursor.x` equals `columns` while a wrap is pending, as in pyte. `style` takes the place of `cursor.attrs`.
    """

    buffer: list[Row]  # type: ignore[assignment]
    style: Style
    translation: dict[int, str] | None  # the character set in use, unless it is ASCII

    def reset(self) -> None:
        super().reset()
        self.style = PLAIN
        self.translation = None
        self._drawn_to = 0  # the column where the last text ended
        self.buffer = self._blank_rows(self.lines)

    @property
    def region(self) -> Margins:
        return self.margins or Margins(0, self.lines - 1)

    def _scrolled_off(self, row: Row) -> None:
        """A row left through the top of the screen."""

    def _blank_row(self) -> Row:
        row = Row()
        if self.style.bg is not None:
            row.erase(0, self.columns, background(self.style.bg))
        return row

    def _blank_rows(self, count: int) -> list[Row]:
        return [self._blank_row() for _ in range(count)]

    def _leave_pending_wrap(self) -> int:
        self.cursor.x = min(self.cursor.x, self.columns - 1)
        return self.cursor.x

    # Drawing

    def set_style(self, parameters: str) -> None:
        self.style = apply_sgr(self.style, parameters)

    def select_graphic_rendition(self, *attrs: int) -> None:
        self.set_style(";".join(map(str, attrs)))

    def draw(self, data: str) -> None:
        if self.translation:
            data = data.translate(self.translation)
        start = 0
        if not data.isascii():
            for other in _NOT_NARROW.finditer(data):
                if not widths.is_narrow(other[0]):
                    self._draw_narrow(data[start : other.start()])
                    self._draw_other(other[0])
                    start = other.end()
        cursor = self.cursor
        end = cursor.x + len(data)
        if not start and data and end <= self.columns and modes.IRM not in self.mode:
            self.buffer[cursor.y].write(cursor.x, data, self.style)
            cursor.x = self._drawn_to = end
        else:
            self._draw_narrow(data[start:])

    def _draw_other(self, char: str) -> None:
        if not self._join(char):
            cells = widths.width(char)
            if cells == 1:
                self._draw_narrow(char)
            elif cells == 2:
                self._draw_wide(char, self.style)

    def _draw_narrow(self, text: str) -> None:
        cursor = self.cursor
        start = 0
        while start < len(text):
            if cursor.x == self.columns:
                if modes.DECAWM in self.mode:
                    self._wrap()
                else:
                    cursor.x, start = self.columns - 1, len(text) - 1
            piece = text[start : start + self.columns - cursor.x]
            if modes.IRM in self.mode:
                self.insert_characters(len(piece))
            self.buffer[cursor.y].write(cursor.x, piece, self.style)
            cursor.x = self._drawn_to = cursor.x + len(piece)
            start += len(piece)

    def _draw_wide(self, cluster: str, style: Style) -> None:
        cursor = self.cursor
        if cursor.x + 2 > self.columns:
            if modes.DECAWM not in self.mode:
                return
            self._wrap()
        if modes.IRM in self.mode:
            self.insert_characters(2)
        self.buffer[cursor.y].write_cluster(cursor.x, cluster, 2, style)
        cursor.x = self._drawn_to = cursor.x + 2

    def _wrap(self) -> None:
        row = self.buffer[self.cursor.y]
        row.truncate(self.cursor.x)
        row.pad(self.cursor.x)
        row.set_wrapped(True)
        self.cursor.x = 0
        self.index()

    def _cell_before_cursor(self) -> int | None:
        chars = self.buffer[self.cursor.y].chars
        x = self.cursor.x - 1
        if not 0 <= x < len(chars):
            return None
        return x - 1 if chars[x] == STUB else x

    def _join(self, char: str) -> bool:
        """Add the character to the cell before the cursor, if that is where it belongs."""
        row = self.buffer[self.cursor.y]
        x = self._cell_before_cursor()
        if x is None or not widths.joins(row.chars[x], char):
            return False
        cluster, style = row.chars[x], row.styles[x]
        cells = 2 if row.chars[x + 1 : x + 2] == [STUB] else 1
        if len(cluster) >= widths.MAX_CLUSTER:
            return True
        if cells == 1 and widths.widens(cluster, char) and (x + 2 <= self.columns or modes.DECAWM in self.mode):
            self.cursor.x = x
            if modes.IRM in self.mode:
                self.delete_characters(1)
            self._draw_wide(cluster + char, style)
        else:
            row.write_cluster(x, cluster + char, cells, style)
        return True

    def repeat(self, count: int) -> None:
        """REP, which counts only right after text. Programs repeat within a row; more than two rows are cut."""
        x = self._cell_before_cursor()
        if x is not None and self.cursor.x == self._drawn_to:
            cluster = self.buffer[self.cursor.y].chars[x]
            self.draw(cluster * min(count or 1, 2 * self.columns))

    def alignment_display(self) -> None:
        self.margins = None
        self.cursor_position()
        self.buffer = [Row() for _ in range(self.lines)]
        for row in self.buffer:
            row.write(0, "E" * self.columns, PLAIN)

    # Scrolling

    def index(self) -> None:
        self._drawn_to = 0
        cursor = self.cursor
        if cursor.x == self.columns:
            cursor.x -= 1
        top, bottom = self.margins or (0, self.lines - 1)
        if cursor.y == bottom:
            row = self.buffer.pop(top)
            self.buffer.insert(bottom, self._blank_row())
            if top == 0:
                self._scrolled_off(row)
        elif cursor.y < self.lines - 1:
            cursor.y += 1

    def next_line(self) -> None:
        self.cursor.x = 0
        self.index()

    def reverse_index(self) -> None:
        self._leave_pending_wrap()
        if self.cursor.y == self.region.top:
            self.scroll_down(1)
        else:
            self.cursor_up()

    def scroll_up(self, count: int) -> None:
        top = self.region.top
        for row in self._pull_up(top, count):
            if top == 0:
                self._scrolled_off(row)

    def scroll_down(self, count: int) -> None:
        self._push_down(self.region.top, count)

    def insert_lines(self, count: int | None = None) -> None:
        if self._in_region():
            self._push_down(self.cursor.y, count)
            self.cursor.x = 0

    def delete_lines(self, count: int | None = None) -> None:
        if self._in_region():
            self._pull_up(self.cursor.y, count)
            self._unwrap_above(self.cursor.y)
            self.cursor.x = 0

    def _in_region(self) -> bool:
        return self.region.top <= self.cursor.y <= self.region.bottom

    def _pull_up(self, top: int, count: int | None) -> list[Row]:
        end = self.region.bottom + 1
        count = min(count or 1, end - top)
        removed = self.buffer[top : top + count]
        self.buffer[top:end] = self.buffer[top + count : end] + self._blank_rows(count)
        return removed

    def _push_down(self, top: int, count: int | None) -> None:
        end = self.region.bottom + 1
        count = min(count or 1, end - top)
        self.buffer[top:end] = self._blank_rows(count) + self.buffer[top : end - count]
        self._unwrap_above(top)
        self._unwrap_above(end)

    def _unwrap_above(self, y: int) -> None:
        """Row `y` no longer continues the row above it."""
        if y:
            self.buffer[y - 1].set_wrapped(False)

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        region = Margins((top or 1) - 1, min(bottom or self.lines, self.lines) - 1)
        if region.top < region.bottom:
            self.margins = None if region == (0, self.lines - 1) else region
            self.cursor_position()

    # Editing

    def insert_characters(self, count: int | None = None) -> None:
        self._shift_right([self.buffer[self.cursor.y]], self._leave_pending_wrap(), count)

    def delete_characters(self, count: int | None = None) -> None:
        self._shift_left([self.buffer[self.cursor.y]], self._leave_pending_wrap(), count)

    def insert_columns(self, count: int) -> None:
        self._shift_right(self._region_rows(), self._leave_pending_wrap(), count)

    def delete_columns(self, count: int) -> None:
        self._shift_left(self._region_rows(), self._leave_pending_wrap(), count)

    def scroll_right(self, count: int) -> None:
        self._shift_right(self._region_rows(), 0, count)

    def scroll_left(self, count: int) -> None:
        self._shift_left(self._region_rows(), 0, count)

    def _region_rows(self) -> list[Row]:
        return self.buffer[self.region.top : self.region.bottom + 1] if self._in_region() else []

    def _shift_right(self, rows: list[Row], x: int, count: int | None) -> None:
        for row in rows:
            row.insert(x, min(count or 1, self.columns - x), background(self.style.bg), self.columns)

    def _shift_left(self, rows: list[Row], x: int, count: int | None) -> None:
        for row in rows:
            row.delete(x, min(count or 1, self.columns - x), background(self.style.bg), self.columns)

    def erase_characters(self, count: int | None = None) -> None:
        x = self._leave_pending_wrap()
        self._erase(x, x + (count or 1))

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        if how == 0:
            self._erase(self.cursor.x, self.columns)
        elif how == 1:
            self._erase(0, self.cursor.x + 1)
        elif how == 2:
            self._erase(0, self.columns)

    def erase_in_display(self, how: int = 0, *args: object, **kwargs: object) -> None:
        y = self.cursor.y
        if how == 0:
            self.buffer[y + 1 :] = self._blank_rows(self.lines - y - 1)
            self.buffer[y].set_wrapped(False)
        elif how == 1:
            self.buffer[:y] = self._blank_rows(y)
        elif how == 2:
            self.buffer = self._blank_rows(self.lines)
        self.erase_in_line(how)

    def _erase(self, start: int, end: int) -> None:
        end = min(end, self.columns)
        if start < end:
            row = self.buffer[self.cursor.y]
            row.erase(start, end, background(self.style.bg))
            if end == self.columns:
                row.set_wrapped(False)
                if start == 0:
                    self._unwrap_above(self.cursor.y)

    # The cursor. Margins stop it only when it starts between them.

    def cursor_up(self, count: int | None = None) -> None:
        self._leave_pending_wrap()
        top = self.region.top
        self.cursor.y = max(self.cursor.y - (count or 1), top if self.cursor.y >= top else 0)

    def cursor_down(self, count: int | None = None) -> None:
        self._leave_pending_wrap()
        bottom = self.region.bottom
        self.cursor.y = min(self.cursor.y + (count or 1), bottom if self.cursor.y <= bottom else self.lines - 1)

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        self.cursor.x = min(column or 1, self.columns) - 1
        self.cursor_to_line(line)

    def cursor_to_line(self, line: int | None = None) -> None:
        self._leave_pending_wrap()
        top, bottom = self.region if modes.DECOM in self.mode else (0, self.lines - 1)
        self.cursor.y = min(top + (line or 1) - 1, bottom)

    def cursor_to_later_line(self, count: int) -> None:
        self._leave_pending_wrap()
        self.cursor.y += count or 1
        self.ensure_vbounds()

    def carriage_return(self) -> None:
        self.cursor.x = self._drawn_to = 0

    def backspace(self) -> None:
        cursor = self.cursor
        if REVERSE_WRAP not in self.mode or modes.DECAWM not in self.mode:
            self.cursor_back()
        elif cursor.x:
            cursor.x -= 1
        else:
            cursor.x, cursor.y = self.columns - 1, (cursor.y - 1) % self.lines

    def horizontal_tab(self) -> None:
        """The tab character."""
        self.tab()

    def tab(self, count: int = 1) -> None:
        if self.cursor.x < self.columns:
            stops = sorted(self.tabstops)
            index = bisect_right(stops, self.cursor.x) + max(count, 1) - 1
            self.cursor.x = min(stops[index], self.columns - 1) if index < len(stops) else self.columns - 1

    def tab_back(self, count: int) -> None:
        x = self._leave_pending_wrap()
        stops = sorted(stop for stop in self.tabstops if stop < x)
        self.cursor.x = stops[-max(count, 1)] if max(count, 1) <= len(stops) else 0
