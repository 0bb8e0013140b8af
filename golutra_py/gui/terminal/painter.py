"""Paints the lines of a terminal that are in view, with their marks and the cursor."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.terminal.cells import column_at, restyle, text_line, width_of
from golutra_py.gui.terminal.palette import Palette, current_palette, cursor_colors
from golutra_py.gui.terminal.row_painter import RowPainter
from golutra_py.gui.terminal.viewport import Viewport
from golutra_py.protocol.lines import Line, Style

BELL_MS = 150

_BLINKING_CURSORS, _UNDERLINE_CURSORS, _BAR_CURSORS = (1, 3, 5), (3, 4), (5, 6)


class Mark(NamedTuple):
    """A find result on one line, as offsets into its text."""

    start: int
    end: int
    current: bool


class ScreenPainter:
    """Keeps a picture of each row in view, and has the widget repaint only those that changed."""

    def __init__(self, viewport: Viewport) -> None:
        self._viewport = viewport
        self._widget = viewport.widget
        self._link = viewport.link
        self.composition = ""  # what the input method has not yet committed
        self.composition_caret = 0
        self.marks: tuple[int, Mapping[int, Sequence[Mark]]] = (0, {})  # an epoch, and the marks by line
        self._rows: list[Line] = []
        self._images: dict[Line, QImage] = {}
        self._look: tuple[RowPainter, Palette] | None = None
        self._caret = QRect()
        self._blinked_off = False
        self._blink_timer = QTimer(viewport, singleShot=True, interval=QApplication.cursorFlashTime() // 2)
        self._blink_timer.timeout.connect(self._on_blink)
        self._bell_timer = QTimer(viewport, singleShot=True, interval=BELL_MS)
        self._bell_timer.timeout.connect(self._widget.update)

    def show_lines(self, numbers: range) -> None:
        state, top = self._link.state, numbers.start
        look = (self._viewport.cell, self._palette)
        rows, caret = [self._decorated(number) for number in numbers], self._caret_area(top)
        if look != self._look or len(rows) != len(self._rows) or state.columns > self._viewport.fitting_columns:
            self._widget.update()
        else:
            for row, (old, new) in enumerate(zip(self._rows, rows, strict=True)):
                if old != new:
                    self._widget.update(self._viewport.to_widget(self._viewport.device_area(row, 0, state.columns + 1)))
        if caret != self._caret:
            self._widget.update(self._viewport.to_widget(self._caret))
            self._widget.update(self._viewport.to_widget(caret))
        self._images = {row: self._images[row] for row in rows if row in self._images} if look == self._look else {}
        self._rows, self._caret, self._look = rows, caret, look
        self._keep_blinking()

    def forget_pictures(self) -> None:
        self._images = {}

    def ring_bell(self) -> None:
        self._bell_timer.start()
        self._widget.update()

    def wake_cursor(self) -> None:
        self._blinked_off = False
        self._blink_timer.stop()
        self._viewport.changed.emit()
        self._widget.update(self._viewport.to_widget(self._caret))

    def paint(self, event: QPaintEvent) -> None:
        cell, palette = self._look or (self._viewport.cell, current_palette())
        with QPainter(self._widget) as painter:
            painter.fillRect(event.rect(), QColor(palette.background))
            if self._bell_timer.isActive():
                painter.fillRect(0, 0, self._widget.width(), 2, theme().colors.warning)
            scale = self._widget.devicePixelRatioF()
            painter.scale(1 / scale, 1 / scale)
            origin = self._viewport.device_area(0, 0, 1)
            first = int(event.rect().top() * scale - origin.y()) // cell.height
            last = int((event.rect().bottom() + 1) * scale - origin.y()) // cell.height
            for row, line in enumerate(self._rows):
                if line.runs and first <= row <= last:
                    if line not in self._images:
                        self._images[line] = cell.paint(line, palette)
                    painter.drawImage(origin.x(), origin.y() + row * cell.height, self._images[line])
            self._paint_caret(painter, cell, palette)

    @property
    def _palette(self) -> Palette:
        return current_palette().reversed() if self._link.state.modes.reverse_video else current_palette()

    def _cursor_colors(self) -> tuple[QColor, QColor]:
        line, column = self._viewport.cursor_place
        return cursor_colors(self._link.lines.get(line, Line()).style_at(column), self._palette)

    def _decorated(self, number: int) -> Line:
        line, state, colors = self._link.lines.get(number, Line()), self._link.state, theme().colors
        if self._blinked_off:
            runs = (
                run._replace(style=run.style._replace(hidden=True)) if run.style.blink else run for run in line.runs
            )
            line = Line(tuple(runs))
        if self._viewport.hovered:
            line = restyle(
                line, *self._viewport.hovered.columns_on(number, state.columns), lambda old: old._replace(underline=1)
            )
        for mark in self.marks[1].get(number, ()) if self.marks[0] == state.epoch else ():
            paint = _on(colors.warning, colors.sunken) if mark.current else _on(colors.selection, colors.text_strong)
            line = restyle(line, column_at(line, mark.start), column_at(line, mark.end), paint)
        if self._viewport.selection:
            line = restyle(line, *self._viewport.selection.columns_on(number, state.columns), _on(colors.selection))
        if number == state.top_line + state.cursor.y and self._cursor_shape() == "block":
            line = restyle(line, state.cursor.x, state.cursor.x + 1, _on(*self._cursor_colors()))
        return line

    def _cursor_shape(self) -> str | None:
        state = self._link.state
        if self.composition:
            return "composition"
        if state.cursor.hidden or not state.alive or (self._blinked_off and state.cursor.style in _BLINKING_CURSORS):
            return None
        if not self._widget.hasFocus():
            return "outline"
        if state.cursor.style in _UNDERLINE_CURSORS:
            return "underline"
        return "bar" if state.cursor.style in _BAR_CURSORS else "block"

    def _caret_area(self, top: int) -> QRect:
        """Where something is painted over the rows, in device pixels."""
        line, column = self._viewport.cursor_place
        if self._cursor_shape() in (None, "block") or not 0 <= line - top < self._viewport.fitting_rows:
            return QRect()
        if not self.composition:
            return self._viewport.device_area(line - top, column, 1)
        cells = width_of(text_line(self.composition, Style())) + 1
        return self._viewport.device_area(line - top, max(0, min(column, self._link.state.columns - cells)), cells)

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

    def _keep_blinking(self) -> None:
        """Start or stop the timer for blinking.

        Only the focused view runs a timer, and only while something in it blinks.
        """
        state = self._link.state
        blinking = (
            self._widget.hasFocus()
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
        self._viewport.changed.emit()


def _on(background: QColor, foreground: QColor | None = None) -> Callable[[Style], Style]:
    def change(style: Style) -> Style:
        ink = foreground.name() if foreground else None if style.inverse else style.fg
        return style._replace(fg=ink, bg=background.name(), inverse=False, faint=False)

    return change
