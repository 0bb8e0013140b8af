"""What the mouse does in a diff."""

import re
from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QMouseEvent

from golutra_py.gui.review.code_layout import SIGN_WIDTH
from golutra_py.gui.review.layout import HEADER_HEIGHT
from golutra_py.gui.review.rows import CodeRow
from golutra_py.gui.review.scroller import Placed
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.review.viewport import Viewport
from golutra_py.gui.transcript.canvas import Control, PlacedText
from golutra_py.gui.transcript.text import SMALL_CODE, utf16_length
from golutra_py.protocol.changes import Side

_DRAG_SCROLL_MS = 30


class Pointer:
    """Hovers, clicks and selects. A drag in the text selects characters, and one in the gutter lines."""

    def __init__(self, viewport: Viewport) -> None:
        self._viewport = viewport
        self.point: QPointF | None = None
        self._comments_on_release = False
        self._dragging = QTimer(viewport, interval=_DRAG_SCROLL_MS)
        self._dragging.timeout.connect(self._scroll_under_drag)

    def row_at(self, y: float) -> Placed | None:
        return next((each for each in self._viewport.rows_in_view() if each.top <= y < each.top + each.height), None)

    def controls_of(self, placed: Placed, x: float) -> list[Control]:
        """Return the row's controls. A line of code has some only under the pointer, on the side that `x` is in."""
        row = placed.place.row
        if not isinstance(row, CodeRow):
            return placed.canvas.controls
        controls = []
        comment, text = self._viewport.commands.get("comment"), self._text_at(placed, self._side_at(x))
        if comment and comment.isEnabled() and text:
            area = QRectF(text.origin.x() - SIGN_WIDTH + 1, 0, SMALL_CODE.line_height, SMALL_CODE.line_height)
            controls.append(Control(comment.toolTip(), comment.trigger, "plus", "area", area=area))
        if (revert := self._viewport.commands.get("revert_hunk")) and row.lines[0].kind != "context":
            area = QRectF(self._viewport.row_width - 30, 0, 26, SMALL_CODE.line_height)
            controls.append(Control(revert.toolTip(), revert.trigger, "undo", "icon", area=area))
        return controls

    def control_at(self, point: QPointF) -> Control | None:
        if (placed := self.row_at(point.y())) is None:
            return None
        inside = point - QPoint(0, placed.top)
        return next((each for each in self.controls_of(placed, point.x()) if each.area.contains(inside)), None)

    def select_at(self, point: QPointF) -> None:
        """Put the cursor on the row at this point, unless that row is selected."""
        if (placed := self.row_at(point.y())) and not (
            self._viewport.selection and self._viewport.selection.holds(placed.place)
        ):
            self._viewport.select(Selection(placed.place, placed.place, self._side_at(point.x())))

    def leave(self) -> None:
        self.point = None
        self._viewport.widget.update()

    def press(self, event: QMouseEvent) -> None:
        point = self.point = event.position()
        if event.button() != Qt.MouseButton.LeftButton or (placed := self.row_at(point.y())) is None:
            return
        place, side, control = placed.place, self._side_at(point.x()), self.control_at(point)
        self._comments_on_release = control is not None and control.icon == "plus"
        if self._comments_on_release:
            self.select_at(point)
        elif control:
            self._viewport.select(Selection(place, place, side))
            control.run()
            return
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self._viewport.selection:
            self._viewport.select(replace(self._viewport.selection, columns=None))
            self._extend_to(point)
        else:
            text = self._text_at(placed, side)
            column = self._column_at(placed, side, point) if text and point.x() >= text.origin.x() else None
            self._viewport.select(Selection(place, place, side, None if column is None else (column, column)))
        self._dragging.start()

    def move(self, event: QMouseEvent) -> None:
        point = self.point = event.position()
        if self._dragging.isActive():
            self._extend_to(point)
        placed, shape = self.row_at(point.y()), Qt.CursorShape
        text = self._text_at(placed, self._side_at(point.x())) if placed else None
        over_text = text is not None and point.x() >= text.origin.x()
        resting = shape.IBeamCursor if over_text else shape.ArrowCursor
        self._viewport.widget.setCursor(shape.PointingHandCursor if self.control_at(point) else resting)
        self._viewport.widget.update()

    def release(self) -> None:
        self._dragging.stop()
        selection = self._viewport.selection
        if selection and selection.columns and not selection.text():  # a plain click stands for the line
            self._viewport.select(replace(selection, columns=None))
        if self._comments_on_release:
            self._comments_on_release = False
            self._viewport.commands["comment"].trigger()

    def double_click(self, event: QMouseEvent) -> None:
        point = event.position()
        placed, side = self.row_at(point.y()), self._side_at(point.x())
        if placed is None or self.control_at(point) or (placed_text := self._text_at(placed, side)) is None:
            self.press(event)
            return
        text, column = placed_text.paragraph.text, self._column_at(placed, side, point)
        for word in re.finditer(r"\w+", text):
            start, end = (utf16_length(text[:position]) for position in word.span())
            if start <= column <= end:
                self._viewport.select(Selection(placed.place, placed.place, side, (start, end)))

    def _side_at(self, x: float) -> Side:
        return "old" if self._viewport.document.side_by_side and x < self._viewport.row_width // 2 else "new"

    def _text_at(self, placed: Placed, side: Side) -> PlacedText | None:
        row = placed.place.row
        return placed.canvas.texts[row.text_index(side)] if isinstance(row, CodeRow) and row.cell(side) else None

    def _column_at(self, placed: Placed, side: Side, point: QPointF) -> int:
        text = self._text_at(placed, side)
        return text.paragraph.position_at(point - text.origin - QPoint(0, placed.top)) if text else 0

    def _extend_to(self, point: QPointF) -> None:
        if (selection := self._viewport.selection) is None:
            return
        own = [each for each in self._viewport.scroller.placed if each.place.section is selection.anchor.section]
        if own:
            placed = next((each for each in own if point.y() < each.top + each.height), own[-1])
            columns = selection.columns and (selection.columns[0], self._column_at(placed, selection.side, point))
            self._viewport.select(replace(selection, cursor=placed.place, columns=columns))

    def _scroll_under_drag(self) -> None:
        if point := self.point:
            beyond = point.y() - min(max(point.y(), HEADER_HEIGHT), self._viewport.widget.height())
            if beyond and self._viewport.selection and self._viewport.selection.anchor.row_index:
                self._viewport.scroll_by(round(beyond))
                self._extend_to(point)
