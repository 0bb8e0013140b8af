"""Shows one terminal: which lines are in view, how they look, and how many cells fit."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.gui.appearance.theme import UI_PX, theme
from golutra_py.gui.terminal.cells import CellEdge, CellRange, column_at, restyle, text_line, width_of
from golutra_py.gui.terminal.palette import Palette, current_palette, cursor_colors
from golutra_py.gui.terminal.row_painter import RowPainter, row_painter
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.lines import Line, Style

PADDING_X, PADDING_Y = 10, 6
# A smaller view shows part of the screen: agent CLIs cut their dialogs short below this size.
MINIMUM_ROWS, MINIMUM_COLUMNS = 12, 40
RESIZE_SETTLE_MS = 80
BELL_MS = 150
ROWS_UNDER_FIND_BAR = 3

_BLINKING_CURSORS, _UNDERLINE_CURSORS, _BAR_CURSORS = (1, 3, 5), (3, 4), (5, 6)


class Mark(NamedTuple):
    """A find result on one line, as offsets into its text."""

    start: int
    end: int
    current: bool


class TerminalCanvas(QWidget):
    """Owns the link to the engine. After changing `selection`, `hovered` or `composition`, call `refresh`.

    Signals: `updated` after each change from the engine, `refreshed` after that and after each scroll.
    """

    updated = Signal()
    refreshed = Signal()

    def __init__(self, client: Client, key: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.link = TerminalLink(client, key, self._on_link_changed)
        self.selection: CellRange | None = None
        self.hovered: CellRange | None = None
        self.composition = ""
        self.composition_caret = 0
        self._font = (theme().mono_family, UI_PX)
        self._seen = self.link.state
        self._held: tuple[int, int] | None = None  # epoch and top line while the user has scrolled back
        self._marks: tuple[int, Mapping[int, Sequence[Mark]]] = (0, {})
        self._rows: list[Line] = []
        self._images: dict[Line, QImage] = {}
        self._look: tuple[RowPainter, Palette] | None = None
        self._caret = QRect()
        self._behind = True  # no frame has come since the view was last hidden
        self._blinked_off = False
        self._fetching: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._resize_timer = self._timer(RESIZE_SETTLE_MS, self.claim_size)
        self._blink_timer = self._timer(QApplication.cursorFlashTime() // 2, self._on_blink)
        self._bell_timer = self._timer(BELL_MS, self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        theme().changed.connect(self._on_theme_changed)
        self._on_theme_changed()
        self.start_task(self.link.run())
        self.destroyed.connect(partial(_cancel, self._tasks))

    def start_task(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run work in the background. It ends with the view at the latest."""
        task = asyncio.get_event_loop().create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(_raise_failure)
        return task

    def disconnect_terminal(self) -> None:
        _cancel(self._tasks)

    def set_terminal_font(self, family: str, pixels: int) -> None:
        self._font = (family, pixels)
        self._on_geometry_changed()

    def set_marks(self, epoch: int, marks: Mapping[int, Sequence[Mark]]) -> None:
        self._marks = (epoch, marks)
        self.refresh()

    @property
    def cell(self) -> RowPainter:
        family, pixels = self._font
        return row_painter(family, round(pixels * self.devicePixelRatioF()))

    @property
    def fitting_rows(self) -> int:
        return max(1, int((self.height() - 2 * PADDING_Y) * self.devicePixelRatioF() / self.cell.height))

    @property
    def fitting_columns(self) -> int:
        return max(1, int((self.width() - PADDING_X) * self.devicePixelRatioF() / self.cell.width))

    @property
    def scroll_range(self) -> tuple[int, int]:
        """The first and last line that can be at the top. In a short view the last keeps the newest text in sight."""
        state = self.link.state
        spare = state.rows - self.fitting_rows
        while spare > 0:
            bottom = spare + self.fitting_rows - 1
            if bottom == state.cursor.y or self.link.lines.get(state.top_line + bottom, Line()).runs:
                break
            spare -= 1
        return state.top_line if state.modes.alternate else state.first_line, state.top_line + max(0, spare)

    @property
    def top(self) -> int:
        first, last = self.scroll_range
        if self._held and self._held[0] == self.link.state.epoch:
            return min(max(self._held[1], first), last)
        return last

    def scroll_to(self, line: int) -> None:
        self._held = (self.link.state.epoch, line) if line < self.scroll_range[1] else None
        self.refresh()

    def follow(self) -> None:
        self.scroll_to(self.link.state.end_line)

    def reveal(self, epoch: int, line: int) -> None:
        """Scroll a line into view. Also for a line that this view has not heard of yet, because it was hidden."""
        in_sight = self.top + ROWS_UNDER_FIND_BAR <= line < self.top + self.fitting_rows
        if self._behind or epoch != self.link.state.epoch or not in_sight:
            self._held = (epoch, line - self.fitting_rows // 2)
        self.refresh()

    def claim_size(self) -> None:
        """Gives the terminal this view's size. Of several views, the one that was last resized or focused wins."""
        if self.isVisible() and self.fitting_rows > 1 and self.fitting_columns > 1:
            self.link.resize(max(self.fitting_rows, MINIMUM_ROWS), max(self.fitting_columns, MINIMUM_COLUMNS))

    def place_at(self, point: QPointF, *, nearest_edge: bool = False) -> CellEdge:
        scale, state = self.devicePixelRatioF(), self.link.state
        column = (point.x() - PADDING_X) * scale / self.cell.width + (0.5 if nearest_edge else 0) + self._left
        row = (point.y() - PADDING_Y) * scale / self.cell.height
        line = self.top + min(max(int(row), 0), self.fitting_rows - 1)
        return CellEdge(
            max(0, min(line, state.end_line - 1)), max(0, min(int(column), state.columns - (not nearest_edge)))
        )

    def area_of(self, place: CellEdge, cells: int = 1) -> QRect:
        return self._to_widget(self._device_area(place.line - self.top, place.column, cells))

    @property
    def cursor_place(self) -> CellEdge:
        state = self.link.state
        return CellEdge(state.top_line + state.cursor.y, state.cursor.x)

    def refresh(self) -> None:
        """Works out the rows in view and repaints those that changed."""
        if not self.isVisible():
            return
        state, top = self.link.state, self.top
        numbers = range(top, min(top + self.fitting_rows, state.end_line))
        if self._fetch_around(numbers):
            return  # the old picture stays for a moment, which is calmer than blank rows
        look = (self.cell, self._palette)
        rows, caret = [self._decorated(number) for number in numbers], self._caret_area(top)
        if look != self._look or len(rows) != len(self._rows) or state.columns > self.fitting_columns:
            self.update()
        else:
            for row, (old, new) in enumerate(zip(self._rows, rows, strict=True)):
                if old != new:
                    self.update(self._to_widget(self._device_area(row, 0, state.columns + 1)))
        if caret != self._caret:
            self.update(self._to_widget(self._caret))
            self.update(self._to_widget(caret))
        self._images = {row: self._images[row] for row in rows if row in self._images} if look == self._look else {}
        self._rows, self._caret, self._look = rows, caret, look
        self._keep_blinking()
        self.refreshed.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._on_geometry_changed()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.link.show(True)
        self._on_geometry_changed()

    def hideEvent(self, event: QHideEvent) -> None:
        self.link.show(False)
        self._behind = True
        self._resize_timer.stop()
        self._images = {}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._on_geometry_changed()

    def paintEvent(self, event: QPaintEvent) -> None:
        cell, palette = self._look or (self.cell, current_palette())
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(palette.background))
            if self._bell_timer.isActive():
                painter.fillRect(0, 0, self.width(), 2, theme().colors.warning)
            scale = self.devicePixelRatioF()
            painter.scale(1 / scale, 1 / scale)
            origin = self._device_area(0, 0, 1)
            first = int(event.rect().top() * scale - origin.y()) // cell.height
            last = int((event.rect().bottom() + 1) * scale - origin.y()) // cell.height
            for row, line in enumerate(self._rows):
                if line.runs and first <= row <= last:
                    if line not in self._images:
                        self._images[line] = cell.paint(line, palette)
                    painter.drawImage(origin.x(), origin.y() + row * cell.height, self._images[line])
            self._paint_caret(painter, cell, palette)

    def wake_cursor(self) -> None:
        self._blinked_off = False
        self._blink_timer.stop()
        self.refresh()
        self.update(self._to_widget(self._caret))

    @property
    def _left(self) -> int:
        """In a view narrower than the terminal, the first column shown."""
        cursor = self.link.state.cursor
        return 0 if cursor.hidden else max(0, cursor.x + 1 - self.fitting_columns)

    @property
    def _palette(self) -> Palette:
        return current_palette().reversed() if self.link.state.modes.reverse_video else current_palette()

    def _cursor_colors(self) -> tuple[QColor, QColor]:
        line, column = self.cursor_place
        return cursor_colors(self.link.lines.get(line, Line()).style_at(column), self._palette)

    def _timer(self, milliseconds: int, slot: Callable[[], None]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(slot)
        return timer

    def _device_area(self, row: int, column: int, cells: int) -> QRect:
        cell, scale = self.cell, self.devicePixelRatioF()
        x, y = (
            round(PADDING_X * scale) + (column - self._left) * cell.width,
            round(PADDING_Y * scale) + row * cell.height,
        )
        return QRect(x, y, cells * cell.width, cell.height)

    def _to_widget(self, area: QRect) -> QRect:
        scale = self.devicePixelRatioF()
        return QRectF(area.x() / scale, area.y() / scale, area.width() / scale, area.height() / scale).toAlignedRect()

    def _decorated(self, number: int) -> Line:
        line, state, colors = self.link.lines.get(number, Line()), self.link.state, theme().colors
        if self._blinked_off:
            runs = (
                run._replace(style=run.style._replace(hidden=True)) if run.style.blink else run for run in line.runs
            )
            line = Line(tuple(runs))
        if self.hovered:
            line = restyle(line, *self.hovered.columns_on(number, state.columns), lambda old: old._replace(underline=1))
        for mark in self._marks[1].get(number, ()) if self._marks[0] == state.epoch else ():
            paint = _on(colors.warning, colors.sunken) if mark.current else _on(colors.selection, colors.text_strong)
            line = restyle(line, column_at(line, mark.start), column_at(line, mark.end), paint)
        if self.selection:
            line = restyle(line, *self.selection.columns_on(number, state.columns), _on(colors.selection))
        if number == state.top_line + state.cursor.y and self._cursor_shape() == "block":
            line = restyle(line, state.cursor.x, state.cursor.x + 1, _on(*self._cursor_colors()))
        return line

    def _cursor_shape(self) -> str | None:
        state = self.link.state
        if self.composition:
            return "composition"
        if state.cursor.hidden or not state.alive or (self._blinked_off and state.cursor.style in _BLINKING_CURSORS):
            return None
        if not self.hasFocus():
            return "outline"
        if state.cursor.style in _UNDERLINE_CURSORS:
            return "underline"
        return "bar" if state.cursor.style in _BAR_CURSORS else "block"

    def _caret_area(self, top: int) -> QRect:
        """Where something is painted over the rows, in device pixels."""
        line, column = self.cursor_place
        if self._cursor_shape() in (None, "block") or not 0 <= line - top < self.fitting_rows:
            return QRect()
        if not self.composition:
            return self._device_area(line - top, column, 1)
        cells = width_of(text_line(self.composition, Style())) + 1
        return self._device_area(line - top, max(0, min(column, self.link.state.columns - cells)), cells)

    def _paint_caret(self, painter: QPainter, cell: RowPainter, palette: Palette) -> None:
        if self._caret.isNull():
            return
        x, y, width, height = self._caret.x(), self._caret.y(), cell.width, cell.height
        color, thin, thick = self._cursor_colors()[0], cell.stroke, 2 * cell.stroke
        match self._cursor_shape():
            case "composition":
                line = text_line(self.composition, Style(underline=1))
                painter.drawImage(x, y, cell.paint(line, palette))
                painter.fillRect(
                    x + column_at(line, self.composition_caret) * width, y, thick, height, QColor(palette.foreground)
                )
            case "bar":
                painter.fillRect(x, y, thick, height, color)
            case "underline":
                painter.fillRect(x, y + height - thick, width, thick, color)
            case "outline":
                for offset in (0, 1):
                    painter.fillRect(x + offset * (width - thin), y, thin, height, theme().colors.text_muted)
                    painter.fillRect(x, y + offset * (height - thin), width, thin, theme().colors.text_muted)

    def _fetch_around(self, numbers: range) -> bool:
        """Asks for the scrollback near the view. True if lines that are in view are on their way."""
        state, lines = self.link.state, self.link.lines
        if self.link.status != "connected" or numbers.start >= state.top_line:
            return False
        start, end = (
            max(numbers.start - len(numbers), state.first_line),
            min(numbers.stop + len(numbers), state.top_line),
        )
        missing = [number for number in range(start, end) if number not in lines]
        if missing and self._fetching is None:
            self._fetching = self.start_task(self._fetch(missing[0], missing[-1] + 1))
        return any(number in numbers for number in missing)

    async def _fetch(self, start: int, end: int) -> None:
        with suppress(RefusedError):
            await self.link.fetch(start, end)
        self._fetching = None
        self.refresh()

    def _keep_blinking(self) -> None:
        """Start or stop the timer for blinking.

        Only the focused view runs a timer, and only while something in it blinks.
        """
        state = self.link.state
        blinking = (
            self.hasFocus()
            and self._blink_timer.interval() > 0
            and (
                self._blinked_off
                or (state.cursor.style in _BLINKING_CURSORS and self._cursor_shape() is not None)
                or any(run.style.blink for row in self._rows for run in row.runs)
            )
        )
        if not blinking:
            self._blink_timer.stop()
        elif not self._blink_timer.isActive():
            self._blink_timer.start()

    def _on_blink(self) -> None:
        self._blinked_off = not self._blinked_off
        self.refresh()

    def _on_geometry_changed(self) -> None:
        if self.isVisible():
            self._resize_timer.start()
            self.refresh()

    def _on_theme_changed(self) -> None:
        self.link.set_colors(*current_palette()[:2])
        self.refresh()

    def _on_link_changed(self) -> None:
        before, self._seen = self._seen, self.link.state
        self._behind &= self._seen is before or not self.isVisible()
        if self._seen.epoch != before.epoch:
            self.selection = self.hovered = None
        if self._seen.bells > before.bells and before.rows and self.isVisible():
            self._bell_timer.start()
            self.update()
        self.refresh()
        self.updated.emit()


def _on(background: QColor, foreground: QColor | None = None) -> Callable[[Style], Style]:
    def change(style: Style) -> Style:
        ink = foreground.name() if foreground else None if style.inverse else style.fg
        return style._replace(fg=ink, bg=background.name(), inverse=False, faint=False)

    return change


def _raise_failure(task: asyncio.Task[None]) -> None:
    """Hand a task's error to the loop now, not when the task is collected."""
    if not task.cancelled():
        task.result()


def _cancel(tasks: set[asyncio.Task[None]], *_: object) -> None:
    for task in tasks:
        if not task.get_loop().is_closed():
            task.cancel()
