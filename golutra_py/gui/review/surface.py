"""Paints and scrolls a diff. Only what is in view is read, laid out and coloured."""

import asyncio
import math
import re
from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QAction,
    QColor,
    QPainter,
    QPaintEvent,
    QPixmap,
    QRegion,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QScrollBar, QWidget

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.review.code_layout import columns
from golutra_py.gui.review.document import DiffDocument
from golutra_py.gui.review.layout import CARD_MARGIN, HEADER_HEIGHT, WIDEST_CARD, lay_out, spoken
from golutra_py.gui.review.rows import CodeRow, Draft, FileEnd, Row
from golutra_py.gui.review.scroller import Placed, RowPosition, Scroller
from golutra_py.gui.review.section import Section
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Canvas, PlacedText
from golutra_py.gui.transcript.text import SMALL_CODE, utf16_length
from golutra_py.protocol.changes import Side

BAR_WIDTH = 10
_BAR_UNITS = 20  # of the scroll bar, for one line
_READ_AHEAD = 2  # files on each side of the view
_REST_MS = 120
_INSET_MARGIN = 6


def tinted(color: QColor, alpha: int) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), alpha)


class DiffSurface(QWidget):
    """Shows `document`, with a cursor, a header that sticks to the top, and room for one widget among the rows.

    Signals: current_file_changed(path), of the file that the reader is at.
    """

    current_file_changed = Signal(str)

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self.document = DiffDocument(mirror, self)
        self.commands: dict[str, QAction] = {}
        self.scroller = Scroller(self.document, lambda place: self._canvas(place.section, place.row), self._height_of)
        self.selection: Selection | None = None
        self.pattern: re.Pattern[str] | None = None  # its matches are marked
        self.sticky: Placed | None = None
        self._canvas = lru_cache(maxsize=400)(self._lay_out)
        self._picture = lru_cache(maxsize=120)(self._paint_picture)
        self._inset: QWidget | None = None
        self._inset_at: RowPosition | None = None
        self._current_path = ""
        self._colouring: asyncio.Task[None] | None = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._on_rest)
        self.bar = QScrollBar(self)
        self.bar.setSingleStep(_BAR_UNITS)
        self.bar.valueChanged.connect(self._on_bar_moved)
        self.bar.sliderReleased.connect(self.refresh)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(self.tr("Changes"))
        self.document.changed.connect(self._on_document_changed)
        self.document.recoloured.connect(self._lay_out_afresh)
        theme().changed.connect(self._lay_out_afresh)

    @property
    def row_width(self) -> int:
        return self.width() - BAR_WIDTH

    @property
    def cursor_place(self) -> RowPosition | None:
        """Return the cursor's row if it is in view, and otherwise the first row that is."""
        if self.selection and any(each.place.row is self.selection.cursor.row for each in self.rows_in_view()):
            return self.selection.cursor
        return next((each.place for each in self.scroller.placed if each.top >= 0), self.scroller.top)

    def rows_in_view(self) -> list[Placed]:
        """Return the rows on show, the front one first."""
        return [self.sticky, *self.scroller.placed] if self.sticky else self.scroller.placed

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self._tell_current_file()
        self.update()
        if QAccessible.isActive():
            cursor = selection.cursor
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, spoken(cursor.section, cursor.row)))

    def scroll_by(self, pixels: int) -> None:
        self.scroller.offset += pixels
        self.refresh()

    def scroll_to(self, place: RowPosition, y: int) -> None:
        """Put the row that far below the top of the view."""
        self.scroller.move_to(place, -y)
        self.refresh()

    def reveal(self, place: RowPosition, margin: int = SMALL_CODE.line_height) -> None:
        """Scroll as little as brings the row into view."""
        lowest = max(HEADER_HEIGHT, self.height() - self._height_of(place) - margin)
        highest = min(lowest, HEADER_HEIGHT + margin) if place.row_index else 0
        top = next((each.top for each in self.scroller.placed if each.place.row is place.row), None)
        if top is None:
            top = highest if self.scroller.top and place[:2] < self.scroller.top[:2] else lowest
        self.scroll_to(place, min(max(top, highest), lowest))

    def set_inset(self, widget: QWidget | None, place: RowPosition | None = None) -> None:
        """Show a widget below a row of code or in place of a draft, or take it away."""
        self._inset, self._inset_at = widget, place
        if widget:
            widget.setParent(self)
            widget.lower()
            widget.show()
        self.refresh()
        self.reveal_inset()

    def reveal_inset(self) -> None:
        if self._inset_at:
            self.reveal(self._inset_at, margin=0)

    def refresh(self) -> None:
        """Work out what is in view, and have it read and painted."""
        scroller, sections = self.scroller, self.document.sections
        scroller.place(self.height())
        self.sticky = None
        if placed := scroller.placed:
            first, last = placed[0].place.file_index, placed[-1].place.file_index
            wanted = [each for each in sections[first : last + 1] if not each.folded]
            if all(each.is_read for each in wanted):
                near = sections[last + 1 : last + 1 + _READ_AHEAD] + sections[max(0, first - _READ_AHEAD) : first]
                wanted += [each for each in near if not each.folded]
            self.document.watch(wanted)
            header = scroller.place_at(first)
            next_top = next((each.top for each in placed if each.place.file_index > first), HEADER_HEIGHT)
            top = min(0, next_top - HEADER_HEIGHT)
            self.sticky = Placed(header, self._canvas(header.section, header.row), top, HEADER_HEIGHT)
            self._rest.start()
        self._show_position()
        self._place_inset()
        self._tell_current_file()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.bar.setGeometry(self.row_width, 0, BAR_WIDTH, self.height())
        if event.size().width() != event.oldSize().width():
            self._canvas.cache_clear()
        self.refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        lines = event.angleDelta().y() / 120 * QApplication.wheelScrollLines()
        self.scroll_by(-(event.pixelDelta().y() or round(lines * SMALL_CODE.line_height)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().colors.background)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(self.rect())
            for placed in [*self.scroller.placed, *filter(None, [self.sticky])]:
                if not (isinstance(placed.place.row, Draft) and self._has_inset(placed.place)):
                    painter.translate(0, placed.top)
                    self.paint_row(painter, placed)
                    painter.translate(0, -placed.top)

    def paint_row(self, painter: QPainter, placed: Placed) -> None:
        place, canvas, accent = placed.place, placed.canvas, theme().colors.accent
        selection = self.selection if self.selection and self.selection.holds(place) else None
        in_use = self.hasFocus() or self._inset is not None
        is_marked = selection is not None and (in_use or selection.anchor != selection.cursor)
        if not isinstance(place.row, CodeRow):
            canvas.paint(painter, 0, canvas.y, {})
            if is_marked:
                painter.fillRect(QRectF(0, 0, 3, canvas.y), accent)
            return
        if selection is None and self.pattern is None:
            painter.drawPixmap(0, 0, self._picture(canvas, self.devicePixelRatioF()))
            return
        for drawing in canvas.behind:
            drawing.paint(painter)
        characters: dict[int, tuple[int, int]] = {}
        if selection:
            side = selection.side_in(place.row)
            area = self._cell_area(placed, place.row, side)
            if selection.columns and (line := place.row.cell(side)):
                characters[self.text_index(place.row, side)] = selection.characters(place.row_index, line)
            elif is_marked:
                painter.fillRect(area, tinted(accent, 30))
            if is_marked:
                painter.fillRect(QRectF(area.left(), 0, 3, area.height()), accent)
        for index, text in enumerate(canvas.texts):
            if self.pattern:
                _mark_matches(painter, text, self.pattern)
            text.paragraph.paint(painter, text.origin, characters.get(index))

    @staticmethod
    def text_index(row: CodeRow, side: Side) -> int:
        return 0 if side == "old" else len(row.lines) - 1

    def _cell_area(self, placed: Placed, row: CodeRow, side: Side) -> QRectF:
        cell = columns(placed.place.section, self.row_width, len(row.cells))[0 if side == "old" else -1]
        return QRectF(cell.left, 0, cell.right - cell.left, placed.canvas.y)

    def _lay_out(self, section: Section, row: Row) -> Canvas:
        return lay_out(section, row, self.row_width, self.commands)

    def _paint_picture(self, canvas: Canvas, scale: float) -> QPixmap:
        """Paint a row once, so that scrolling only copies it."""
        picture = QPixmap(math.ceil(self.row_width * scale), math.ceil(canvas.y * scale))
        picture.setDevicePixelRatio(scale)
        picture.fill(theme().colors.background)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(picture.rect())
            canvas.paint(painter, 0, canvas.y, {})
        return picture

    def _lay_out_afresh(self) -> None:
        self._canvas.cache_clear()
        self.refresh()

    def _has_inset(self, place: RowPosition) -> bool:
        return self._inset_at is not None and place.row is self._inset_at.row

    def _height_of(self, place: RowPosition) -> int:
        height = round(self._canvas(place.section, place.row).y)
        if self._inset and self._has_inset(place):
            return height * (not isinstance(place.row, Draft)) + self._inset.sizeHint().height() + 2 * _INSET_MARGIN
        return height

    def _place_inset(self) -> None:
        if not self._inset:
            return
        height = self._inset.sizeHint().height()
        bottom = next((each.top + each.height for each in self.scroller.placed if self._has_inset(each.place)), 0)
        # Out of view it is moved away and not hidden, so that it keeps the focus.
        area = QRect(CARD_MARGIN, bottom - _INSET_MARGIN - height, 0, height)
        area.setWidth(min(WIDEST_CARD, self.row_width - 2 * CARD_MARGIN))
        self._inset.setGeometry(area)
        self._inset.setMask(QRegion(0, HEADER_HEIGHT - area.top(), area.width(), self.height()))

    def _show_position(self) -> None:
        scroller, bar = self.scroller, self.bar
        top = scroller.position_of(scroller.placed[0], 0) if scroller.placed else 0
        bottom = scroller.position_of(scroller.placed[-1], self.height()) if scroller.placed else 0
        if not bar.isSliderDown():
            bar.blockSignals(True)
            bar.setPageStep(round((bottom - top) * _BAR_UNITS))
            bar.setMaximum(round((top + (0 if scroller.at_end else scroller.total - bottom)) * _BAR_UNITS))
            bar.setValue(round(top * _BAR_UNITS))
            bar.blockSignals(False)
            bar.setVisible(bar.maximum() > 0)

    def _on_bar_moved(self, value: int) -> None:
        self.scroller.move_to_position(self.scroller.total if value == self.bar.maximum() else value / _BAR_UNITS)
        self.refresh()

    def _tell_current_file(self) -> None:
        if (place := self.cursor_place) and place.section.file.path != self._current_path:
            self._current_path = place.section.file.path
            self.current_file_changed.emit(self._current_path)

    def _on_document_changed(self) -> None:
        scroller = self.scroller
        # The row that is being read stays where it is, even if rows came or went above it.
        held = next((each for each in scroller.placed if self._holds_view(each.place)), None)
        scroller.follow_document()
        if held and (place := scroller.found_again(held.place)) and isinstance(place.row, CodeRow | FileEnd):
            scroller.move_to(place, -held.top)
        self._inset_at = scroller.found_again(self._inset_at)
        if self.selection and (cursor := scroller.found_again(self.selection.cursor)):
            anchor = scroller.found_again(self.selection.anchor) or cursor
            self.selection = replace(self.selection, anchor=anchor, cursor=cursor)
        else:
            self.selection = None
        self.refresh()

    def _holds_view(self, place: RowPosition) -> bool:
        is_cursor = self.selection is not None and place.row is self.selection.cursor.row
        return is_cursor and isinstance(place.row, CodeRow | FileEnd)

    def _on_rest(self) -> None:
        last_lines: dict[tuple[Section, Side], int] = {}
        for place in (each.place for each in self.scroller.placed):
            for line in place.row.lines if isinstance(place.row, CodeRow) else ():
                last_lines[place.section, line.side] = line.number(line.side) or 0
        if self._colouring:
            self._colouring.cancel()
        self._colouring = self.document.mirror.spawn(self._colour(last_lines))

    async def _colour(self, last_lines: dict[tuple[Section, Side], int]) -> None:
        for (section, side), last_line in last_lines.items():
            await self.document.colour(section, side, last_line)


def _mark_matches(painter: QPainter, placed: PlacedText, pattern: re.Pattern[str]) -> None:
    text, colors = placed.paragraph.text, theme().colors
    painter.setPen(colors.warning)
    painter.setBrush(tinted(colors.warning_outline, 120))
    for match in pattern.finditer(text):
        start, end = (utf16_length(text[:position]) for position in match.span())
        for area in placed.paragraph.areas(start, end):
            painter.drawRoundedRect(area.translated(placed.origin).adjusted(-1, 0.5, 1, -0.5), 3, 3)
