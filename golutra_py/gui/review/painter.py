"""Paints the rows of a diff that are in view."""

import math
import re
from functools import lru_cache

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.review.code_layout import columns
from golutra_py.gui.review.pointer import Pointer
from golutra_py.gui.review.rows import CodeRow, CommentRow
from golutra_py.gui.review.scroller import Placed
from golutra_py.gui.review.viewport import Viewport
from golutra_py.gui.transcript.canvas import Canvas, Control, PlacedText
from golutra_py.gui.transcript.text import utf16_length
from golutra_py.protocol.changes import Side


class DiffPainter:
    """Paints each row with the selection, the matches of a search, and the controls under the pointer."""

    def __init__(self, viewport: Viewport, pointer: Pointer) -> None:
        self._viewport = viewport
        self._pointer = pointer
        self._picture = lru_cache(maxsize=120)(self._paint_picture)

    def paint(self) -> None:
        viewport, pointer, point = self._viewport, self._pointer, self._pointer.point
        hovered = (pointer.row_at(point.y()), pointer.control_at(point)) if point else (None, None)
        with QPainter(viewport.widget) as painter:
            _begin(painter, viewport.widget.rect())
            for placed in [*viewport.scroller.placed, *filter(None, [viewport.sticky])]:
                if not (isinstance(placed.place.row, CommentRow) and viewport.has_inset(placed.place)):
                    painter.translate(0, placed.top)
                    self._paint_row(painter, placed)
                    self._paint_controls(painter, placed, *hovered)
                    painter.translate(0, -placed.top)

    def _paint_row(self, painter: QPainter, placed: Placed) -> None:
        place, canvas, accent = placed.place, placed.canvas, theme().colors.accent
        selected, pattern = self._viewport.selection, self._viewport.pattern
        selection = selected if selected and selected.holds(place) else None
        in_use = self._viewport.widget.hasFocus() or self._viewport.inset is not None
        is_marked = selection is not None and (in_use or selection.anchor != selection.cursor)
        if not isinstance(place.row, CodeRow):
            canvas.paint(painter, 0, canvas.y, {})
            if is_marked:
                painter.fillRect(QRectF(0, 0, 3, canvas.y), accent)
            return
        if selection is None and pattern is None:
            painter.drawPixmap(0, 0, self._picture(canvas, self._viewport.widget.devicePixelRatioF()))
            return
        for drawing in canvas.behind:
            drawing.paint(painter)
        characters: dict[int, tuple[int, int]] = {}
        if selection:
            side = selection.side_in(place.row)
            area = self._cell_area(placed, place.row, side)
            if selection.columns and (line := place.row.cell(side)):
                characters[place.row.text_index(side)] = selection.characters(place.row_index, line)
            elif is_marked:
                painter.fillRect(area, _tinted(accent, 30))
            if is_marked:
                painter.fillRect(QRectF(area.left(), 0, 3, area.height()), accent)
        for index, text in enumerate(canvas.texts):
            if pattern:
                _mark_matches(painter, text, pattern)
            text.paragraph.paint(painter, text.origin, characters.get(index))

    def _paint_controls(
        self, painter: QPainter, placed: Placed, hovered_row: Placed | None, hovered: Control | None
    ) -> None:
        colors, point = theme().colors, self._pointer.point
        if hovered and hovered_row and hovered.icon == "undo" and _in_one_hunk(hovered_row, placed):
            painter.fillRect(QRectF(self._viewport.row_width - 3, 0, 3, placed.canvas.y), colors.danger)
        is_hovered = point is not None and placed is hovered_row
        for control in self._pointer.controls_of(placed, point.x()) if point and is_hovered else placed.canvas.controls:
            under_pointer = is_hovered and hovered is not None and control.area == hovered.area
            control.paint(painter, hovered=under_pointer, done=False)
            if control.icon == "plus":
                _fill(painter, control.area, colors.accent_fill)
                paint_icon(painter, "plus", control.area, colors.on_accent, 14)
            elif under_pointer and control.look == "area":
                _fill(painter, control.area, _tinted(colors.text, 18))

    def _cell_area(self, placed: Placed, row: CodeRow, side: Side) -> QRectF:
        cell = columns(placed.place.section, self._viewport.row_width, len(row.cells))[0 if side == "old" else -1]
        return QRectF(cell.left, 0, cell.right - cell.left, placed.canvas.y)

    def _paint_picture(self, canvas: Canvas, scale: float) -> QPixmap:
        """Paint a row once, so that scrolling only copies it."""
        picture = QPixmap(math.ceil(self._viewport.row_width * scale), math.ceil(canvas.y * scale))
        picture.setDevicePixelRatio(scale)
        with QPainter(picture) as painter:
            _begin(painter, picture.rect())
            canvas.paint(painter, 0, canvas.y, {})
        return picture


def _begin(painter: QPainter, area: QRect) -> None:
    painter.fillRect(area, theme().colors.background)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(area)


def _tinted(color: QColor, alpha: int) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), alpha)


def _mark_matches(painter: QPainter, placed: PlacedText, pattern: re.Pattern[str]) -> None:
    text, colors = placed.paragraph.text, theme().colors
    painter.setPen(colors.warning)
    painter.setBrush(_tinted(colors.warning_outline, 120))
    for match in pattern.finditer(text):
        start, end = (utf16_length(text[:position]) for position in match.span())
        for area in placed.paragraph.areas(start, end):
            painter.drawRoundedRect(area.translated(placed.origin).adjusted(-1, 0.5, 1, -0.5), 3, 3)


def _fill(painter: QPainter, area: QRectF, color: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawRoundedRect(area, 5, 5)


def _in_one_hunk(one: Placed, other: Placed) -> bool:
    first, second = one.place.row, other.place.row
    same_file = one.place.section is other.place.section
    return same_file and isinstance(first, CodeRow) and isinstance(second, CodeRow) and first.hunk == second.hunk
