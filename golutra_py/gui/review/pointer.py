"""What the mouse does in a diff."""

import re
from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.review.code_layout import SIGN_WIDTH
from golutra_py.gui.review.layout import HEADER_HEIGHT
from golutra_py.gui.review.rows import CodeRow
from golutra_py.gui.review.scroller import Placed
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.review.surface import DiffSurface, tinted
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Control, PlacedText
from golutra_py.gui.transcript.text import SMALL_CODE, utf16_length
from golutra_py.gui.widgets.basics import plain_tooltip
from golutra_py.protocol.changes import Side

_DRAG_SCROLL_MS = 30


class PointerSurface(DiffSurface):
    """Adds hovering, clicking and selecting. A drag in the text selects characters, and one in the gutter lines."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__(mirror)
        self._point: QPointF | None = None
        self._hovered: tuple[Placed | None, Control | None] = None, None  # as of this painting
        self._comments_on_release = False
        self._dragging = QTimer(self, interval=_DRAG_SCROLL_MS)
        self._dragging.timeout.connect(self._scroll_under_drag)
        self.setMouseTracking(True)

    def row_at(self, y: float) -> Placed | None:
        return next((each for each in self.rows_in_view() if each.top <= y < each.top + each.height), None)

    def controls_of(self, placed: Placed, x: float) -> list[Control]:
        """Return the row's controls. A line of code has some only under the pointer, on the side that `x` is in."""
        row = placed.place.row
        if not isinstance(row, CodeRow):
            return placed.canvas.controls
        controls = []
        comment, text = self.commands.get("comment"), self._text_at(placed, self._side_at(x))
        if comment and comment.isEnabled() and text:
            area = QRectF(text.origin.x() - SIGN_WIDTH + 1, 0, SMALL_CODE.line_height, SMALL_CODE.line_height)
            controls.append(Control(comment.toolTip(), comment.trigger, "plus", "area", area=area))
        if (revert := self.commands.get("revert_hunk")) and row.lines[0].kind != "context":
            area = QRectF(self.row_width - 30, 0, 26, SMALL_CODE.line_height)
            controls.append(Control(revert.toolTip(), revert.trigger, "undo", "icon", area=area))
        return controls

    def select_at(self, point: QPointF) -> None:
        """Put the cursor on the row at this point, unless that row is selected."""
        if (placed := self.row_at(point.y())) and not (self.selection and self.selection.holds(placed.place)):
            self.select(Selection(placed.place, placed.place, self._side_at(point.x())))

    def paintEvent(self, event: QPaintEvent) -> None:
        point = self._point
        self._hovered = (self.row_at(point.y()), self._control_at(point)) if point else (None, None)
        super().paintEvent(event)

    def paint_row(self, painter: QPainter, placed: Placed) -> None:
        super().paint_row(painter, placed)
        colors, point = theme().colors, self._point
        hovered_row, hovered = self._hovered
        if hovered and hovered_row and hovered.icon == "undo" and _in_one_hunk(hovered_row, placed):
            painter.fillRect(QRectF(self.row_width - 3, 0, 3, placed.canvas.y), colors.danger)
        is_hovered = point is not None and placed is hovered_row
        for control in self.controls_of(placed, point.x()) if point and is_hovered else placed.canvas.controls:
            under_pointer = is_hovered and hovered is not None and control.area == hovered.area
            control.paint(painter, hovered=under_pointer, done=False)
            if control.icon == "plus":
                _fill(painter, control.area, colors.accent_fill)
                paint_icon(painter, "plus", control.area, colors.on_accent, 14)
            elif under_pointer and control.look == "area":
                _fill(painter, control.area, tinted(colors.text, 18))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            control = self._control_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tooltip(control.label if control else ""), self)
            return True
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._point = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self._point = event.position()
        if event.button() != Qt.MouseButton.LeftButton or (placed := self.row_at(point.y())) is None:
            return
        place, side, control = placed.place, self._side_at(point.x()), self._control_at(point)
        self._comments_on_release = control is not None and control.icon == "plus"
        if self._comments_on_release:
            self.select_at(point)
        elif control:
            self.select(Selection(place, place, side))
            control.run()
            return
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.selection:
            self.select(replace(self.selection, columns=None))
            self._extend_to(point)
        else:
            text = self._text_at(placed, side)
            column = self._column_at(placed, side, point) if text and point.x() >= text.origin.x() else None
            self.select(Selection(place, place, side, None if column is None else (column, column)))
        self._dragging.start()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._point = event.position()
        if self._dragging.isActive():
            self._extend_to(point)
        placed, shape = self.row_at(point.y()), Qt.CursorShape
        text = self._text_at(placed, self._side_at(point.x())) if placed else None
        over_text = text is not None and point.x() >= text.origin.x()
        self.setCursor(
            shape.PointingHandCursor
            if self._control_at(point)
            else shape.IBeamCursor
            if over_text
            else shape.ArrowCursor
        )
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging.stop()
        selection = self.selection
        if selection and selection.columns and not selection.text():  # a plain click stands for the line
            self.select(replace(selection, columns=None))
        if self._comments_on_release:
            self._comments_on_release = False
            self.commands["comment"].trigger()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        placed, side = self.row_at(point.y()), self._side_at(point.x())
        if placed is None or self._control_at(point) or (placed_text := self._text_at(placed, side)) is None:
            self.mousePressEvent(event)
            return
        text, column = placed_text.paragraph.text, self._column_at(placed, side, point)
        for word in re.finditer(r"\w+", text):
            start, end = (utf16_length(text[:position]) for position in word.span())
            if start <= column <= end:
                self.select(Selection(placed.place, placed.place, side, (start, end)))

    def _side_at(self, x: float) -> Side:
        return "old" if self.document.side_by_side and x < self.row_width // 2 else "new"

    def _text_at(self, placed: Placed, side: Side) -> PlacedText | None:
        row = placed.place.row
        return placed.canvas.texts[self.text_index(row, side)] if isinstance(row, CodeRow) and row.cell(side) else None

    def _column_at(self, placed: Placed, side: Side, point: QPointF) -> int:
        text = self._text_at(placed, side)
        return text.paragraph.position_at(point - text.origin - QPoint(0, placed.top)) if text else 0

    def _control_at(self, point: QPointF) -> Control | None:
        if (placed := self.row_at(point.y())) is None:
            return None
        inside = point - QPoint(0, placed.top)
        return next((each for each in self.controls_of(placed, point.x()) if each.area.contains(inside)), None)

    def _extend_to(self, point: QPointF) -> None:
        if (selection := self.selection) is None:
            return
        own = [each for each in self.scroller.placed if each.place.section is selection.anchor.section]
        if own:
            placed = next((each for each in own if point.y() < each.top + each.height), own[-1])
            columns = selection.columns and (selection.columns[0], self._column_at(placed, selection.side, point))
            self.select(replace(selection, cursor=placed.place, columns=columns))

    def _scroll_under_drag(self) -> None:
        if point := self._point:
            beyond = point.y() - min(max(point.y(), HEADER_HEIGHT), self.height())
            if beyond and self.selection and self.selection.anchor.row_index:
                self.scroll_by(round(beyond))
                self._extend_to(point)


def _fill(painter: QPainter, area: QRectF, color: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawRoundedRect(area, 5, 5)


def _in_one_hunk(one: Placed, other: Placed) -> bool:
    first, second = one.place.row, other.place.row
    same_file = one.place.section is other.place.section
    return same_file and isinstance(first, CodeRow) and isinstance(second, CodeRow) and first.hunk == second.hunk
