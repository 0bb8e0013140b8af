"""Which rows of a diff are in view, and which are selected. Only those in view are read, laid out and coloured."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QObject, QRect, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QAction, QRegion
from PySide6.QtWidgets import QScrollBar, QWidget

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.review.document import DiffDocument
from golutra_py.gui.review.layout import CARD_MARGIN, HEADER_HEIGHT, WIDEST_CARD, lay_out, spoken
from golutra_py.gui.review.rows import CodeRow, CommentRow, FileEnd, Row
from golutra_py.gui.review.scroller import Placed, RowPosition, Scroller
from golutra_py.gui.review.section import Section
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.text import SMALL_CODE
from golutra_py.protocol.changes import Side

BAR_WIDTH = 10
_BAR_UNITS = 20  # of the scroll bar, for one line
_READ_AHEAD = 2  # files on each side of the view
_REST_MS = 120
_INSET_MARGIN = 6


class Viewport(QObject):
    """The rows that a widget shows of a diff, with a cursor, a header that sticks to the top, and room for one inset.

    Signals: current_file_changed(path), of the file that the reader is at.
    """

    current_file_changed = Signal(str)

    def __init__(self, widget: QWidget, document: DiffDocument, commands: Mapping[str, QAction]) -> None:
        super().__init__(widget)
        self.widget = widget
        self.document = document
        self.commands = commands
        self.scroller = Scroller(self.document, lambda place: self._canvas(place.section, place.row), self._height_of)
        self.selection: Selection | None = None
        self.pattern: re.Pattern[str] | None = None  # its matches are marked
        self.sticky: Placed | None = None
        self._canvas = lru_cache(maxsize=400)(self._lay_out)
        self.inset: QWidget | None = None
        self._inset_at: RowPosition | None = None
        self._current_path = ""
        self._colouring: asyncio.Task[None] | None = None
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._on_rest)
        self.bar = QScrollBar(self.widget)
        self.bar.setSingleStep(_BAR_UNITS)
        self.bar.valueChanged.connect(self._on_bar_moved)
        self.bar.sliderReleased.connect(self.refresh)
        self.document.changed.connect(self._on_document_changed)
        self.document.recoloured.connect(self._lay_out_afresh)
        theme().changed.connect(self._lay_out_afresh)

    @property
    def row_width(self) -> int:
        return self.widget.width() - BAR_WIDTH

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
        self.widget.update()
        if QAccessible.isActive():
            cursor = selection.cursor
            QAccessible.updateAccessibility(
                QAccessibleAnnouncementEvent(self.widget, spoken(cursor.section, cursor.row))
            )

    def scroll_by(self, pixels: int) -> None:
        self.scroller.offset += pixels
        self.refresh()

    def scroll_to(self, place: RowPosition, y: int) -> None:
        """Put the row that far below the top of the view."""
        self.scroller.move_to(place, -y)
        self.refresh()

    def reveal(self, place: RowPosition, margin: int = SMALL_CODE.line_height) -> None:
        """Scroll as little as brings the row into view."""
        lowest = max(HEADER_HEIGHT, self.widget.height() - self._height_of(place) - margin)
        highest = min(lowest, HEADER_HEIGHT + margin) if place.row_index else 0
        top = next((each.top for each in self.scroller.placed if each.place.row is place.row), None)
        if top is None:
            top = highest if self.scroller.top and place[:2] < self.scroller.top[:2] else lowest
        self.scroll_to(place, min(max(top, highest), lowest))

    def set_inset(self, widget: QWidget | None, place: RowPosition | None = None) -> None:
        """Show a widget below a row of code or in place of a draft, or take it away."""
        self.inset, self._inset_at = widget, place
        if widget:
            widget.setParent(self.widget)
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
        scroller.place(self.widget.height())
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
        self.widget.update()

    def fit_widget(self, *, width_changed: bool) -> None:
        self.bar.setGeometry(self.row_width, 0, BAR_WIDTH, self.widget.height())
        if width_changed:
            self._canvas.cache_clear()
        self.refresh()

    def has_inset(self, place: RowPosition) -> bool:
        return self._inset_at is not None and place.row is self._inset_at.row

    def _lay_out(self, section: Section, row: Row) -> Canvas:
        return lay_out(section, row, self.row_width, self.commands)

    def _lay_out_afresh(self) -> None:
        self._canvas.cache_clear()
        self.refresh()

    def _height_of(self, place: RowPosition) -> int:
        height = round(self._canvas(place.section, place.row).y)
        if self.inset and self.has_inset(place):
            return height * (not isinstance(place.row, CommentRow)) + self.inset.sizeHint().height() + 2 * _INSET_MARGIN
        return height

    def _place_inset(self) -> None:
        if not self.inset:
            return
        height = self.inset.sizeHint().height()
        bottom = next((each.top + each.height for each in self.scroller.placed if self.has_inset(each.place)), 0)
        # Out of view it is moved away and not hidden, so that it keeps the focus.
        area = QRect(CARD_MARGIN, bottom - _INSET_MARGIN - height, 0, height)
        area.setWidth(min(WIDEST_CARD, self.row_width - 2 * CARD_MARGIN))
        self.inset.setGeometry(area)
        self.inset.setMask(QRegion(0, HEADER_HEIGHT - area.top(), area.width(), self.widget.height()))

    def _show_position(self) -> None:
        scroller, bar = self.scroller, self.bar
        top = scroller.position_of(scroller.placed[0], 0) if scroller.placed else 0
        bottom = scroller.position_of(scroller.placed[-1], self.widget.height()) if scroller.placed else 0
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
        held = next((each for each in scroller.placed if self._has_view(each.place)), None)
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

    def _has_view(self, place: RowPosition) -> bool:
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
