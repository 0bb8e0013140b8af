"""Which part of a terminal is in view, and where each of its cells lies."""

from PySide6.QtCore import QObject, QPointF, QRect, QRectF, Signal
from PySide6.QtWidgets import QWidget

from golutra_py.client.terminal_link import TerminalLink
from golutra_py.gui.appearance.theme import UI_PX, theme
from golutra_py.gui.terminal.cells import CellEdge, CellRange
from golutra_py.gui.terminal.row_painter import RowPainter, row_painter
from golutra_py.protocol.lines import Line

PADDING_X, PADDING_Y = 10, 6
ROWS_UNDER_FIND_BAR = 3


class Viewport(QObject):
    """The lines that a widget shows of a terminal, and what the user has selected or points at among them.

    Signals: changed, which whoever sets `selection` or `hovered` also emits.
    """

    changed = Signal()

    def __init__(self, widget: QWidget, link: TerminalLink) -> None:
        super().__init__(widget)
        self.widget = widget
        self.link = link
        self.font = (theme().mono_family, UI_PX)
        self.selection: CellRange | None = None
        self.hovered: CellRange | None = None
        self.is_behind = True  # no frame has come since the widget was last hidden
        self._held: tuple[int, int] | None = None  # epoch and top line while the user has scrolled back

    @property
    def cell(self) -> RowPainter:
        family, pixels = self.font
        return row_painter(family, round(pixels * self.widget.devicePixelRatioF()))

    @property
    def fitting_rows(self) -> int:
        return max(1, int((self.widget.height() - 2 * PADDING_Y) * self.widget.devicePixelRatioF() / self.cell.height))

    @property
    def fitting_columns(self) -> int:
        return max(1, int((self.widget.width() - PADDING_X) * self.widget.devicePixelRatioF() / self.cell.width))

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

    @property
    def cursor_place(self) -> CellEdge:
        state = self.link.state
        return CellEdge(state.top_line + state.cursor.y, state.cursor.x)

    def scroll_to(self, line: int) -> None:
        self._held = (self.link.state.epoch, line) if line < self.scroll_range[1] else None
        self.changed.emit()

    def follow(self) -> None:
        self.scroll_to(self.link.state.end_line)

    def reveal(self, epoch: int, line: int) -> None:
        """Scroll a line into view. Also for a line that this view has not heard of yet, because it was hidden."""
        in_sight = self.top + ROWS_UNDER_FIND_BAR <= line < self.top + self.fitting_rows
        if self.is_behind or epoch != self.link.state.epoch or not in_sight:
            self._held = (epoch, line - self.fitting_rows // 2)
        self.changed.emit()

    def place_at(self, point: QPointF, *, nearest_edge: bool = False) -> CellEdge:
        scale, state = self.widget.devicePixelRatioF(), self.link.state
        column = (point.x() - PADDING_X) * scale / self.cell.width + (0.5 if nearest_edge else 0) + self._left
        row = (point.y() - PADDING_Y) * scale / self.cell.height
        line = self.top + min(max(int(row), 0), self.fitting_rows - 1)
        return CellEdge(
            max(0, min(line, state.end_line - 1)), max(0, min(int(column), state.columns - (not nearest_edge)))
        )

    def area_of(self, place: CellEdge, cells: int = 1) -> QRect:
        return self.to_widget(self.device_area(place.line - self.top, place.column, cells))

    def device_area(self, row: int, column: int, cells: int) -> QRect:
        cell, scale = self.cell, self.widget.devicePixelRatioF()
        x = round(PADDING_X * scale) + (column - self._left) * cell.width
        y = round(PADDING_Y * scale) + row * cell.height
        return QRect(x, y, cells * cell.width, cell.height)

    def to_widget(self, area: QRect) -> QRect:
        scale = self.widget.devicePixelRatioF()
        return QRectF(area.x() / scale, area.y() / scale, area.width() / scale, area.height() / scale).toAlignedRect()

    @property
    def _left(self) -> int:
        """In a view narrower than the terminal, the first column shown."""
        cursor = self.link.state.cursor
        return 0 if cursor.hidden else max(0, cursor.x + 1 - self.fitting_columns)
