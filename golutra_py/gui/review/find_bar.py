"""Find, in the lines of every file of a diff. It floats, so opening it moves nothing."""

import asyncio
import re
import time
from collections import deque

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.review.layout import HEADER_HEIGHT
from golutra_py.gui.review.matches import DiffTexts, Hit, Matches
from golutra_py.gui.review.section import Section
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.review.viewport import Viewport
from golutra_py.gui.widgets.basics import label, row
from golutra_py.protocol.changes import Side

_PAUSE_S = 0.12  # before the view moves, so that it does not jump at each letter
_PROGRESS_S = 0.05
_WIDTH, _MARGIN = 380, 6


class FindBar(QWidget):
    """Selects each match in turn, so that it can be copied or commented on. A capital letter makes case matter."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport.widget)
        self._viewport = viewport
        self._document = viewport.document
        self._texts = DiffTexts(self._document)
        self._matches: Matches | None = None
        self._counting: asyncio.Task[None] | None = None
        self._moving: asyncio.Task[None] | None = None
        self._steps: deque[int] = deque()  # that wait for a file to be read; 0 goes to the nearest match
        self.field = QLineEdit(placeholderText=self.tr("Find"), maxLength=500)
        self.field.setAccessibleName(self.tr("Find in the changes"))
        self.field.textChanged.connect(self._restart)
        self.count = label(role="caption")
        buttons = []
        for icon, text, run in (
            ("chevron-up", self.tr("Previous match (Shift+Enter)"), lambda: self.step(-1)),
            ("chevron-down", self.tr("Next match (Enter)"), lambda: self.step(1)),
            ("close", self.tr("Close find (Esc)"), self.dismiss),
        ):
            buttons.append(IconButton(icon, text))
            buttons[-1].clicked.connect(run)
        self.setLayout(row(self.field, 6, self.count, 4, *buttons, spacing=2, margins=(6, 6, 6, 6)))
        set_role(self, "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        viewport.widget.installEventFilter(self)
        viewport.document.changed.connect(self._count_again)
        self.hide()

    def open(self) -> None:
        self._place()
        self.show()
        self.field.setFocus()
        self.field.selectAll()
        self._restart()

    def dismiss(self) -> None:
        self._viewport.widget.setFocus()
        self.hide()
        self._texts = DiffTexts(self._document)  # frees their memory
        self._restart()

    def step(self, direction: int) -> None:
        if self._matches:
            self._steps.append(direction)
            if self._moving is None or self._moving.done():
                self._moving = self._document.mirror.spawn(self._take_steps(self._matches))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            event.ignore()

    def _place(self) -> None:
        right = self._viewport.row_width - _MARGIN
        width = min(_WIDTH, right - _MARGIN)
        self.setGeometry(right - width, HEADER_HEIGHT + _MARGIN, width, self.sizeHint().height())

    def _restart(self) -> None:
        query = self.field.text().partition("\n")[0] if self.isVisible() else ""
        pattern = re.compile(re.escape(query), re.IGNORECASE * (query == query.lower())) if query else None
        self._viewport.pattern = pattern
        self._viewport.widget.update()
        self._matches = Matches(self._document, self._texts, pattern) if pattern else None
        if self._moving:
            self._moving.cancel()
        self._moving = None
        self._steps.clear()
        self.count.setText(self.tr("Searching…") if pattern else "")
        self._count_again()
        self.step(0)

    def _count_again(self) -> None:
        if self._counting:
            self._counting.cancel()
        self._counting = self._document.mirror.spawn(self._count(self._matches)) if self._matches else None

    async def _count(self, matches: Matches) -> None:
        shown_at = time.monotonic()
        for section in self._document.sections:
            await matches.count(section)
            if time.monotonic() > shown_at + _PROGRESS_S:
                self._show_count(matches)
                shown_at = time.monotonic()
        self._show_count(matches)

    async def _take_steps(self, matches: Matches) -> None:
        if self._steps[0] == 0:
            await asyncio.sleep(_PAUSE_S)
            if len(self._steps) > 1:  # Enter came before the first match was selected, and means that one
                self._steps.popleft()
        while self._steps:
            await self._move(matches, self._steps.popleft())
            self._show_count(matches)

    async def _move(self, matches: Matches, direction: int) -> None:
        if (position := self._position(matches)) is None:
            return
        (file_index, number, is_on_hit), sections = position, self._document.sections
        number += direction if is_on_hit else min(direction, 0)
        if 0 <= number < len(hits := matches.in_rows(sections[file_index])):
            self._select(sections[file_index], hits[number])
            return
        start = file_index + (direction >= 0 and sections[file_index].is_read)
        around = sections[start:] + sections[:start]
        for section in reversed(around) if direction < 0 else around:
            if await matches.count(section):
                await self._document.read(section)
                if (shown := self._document.section_of(section.file.path)) and (hits := matches.in_rows(shown)):
                    self._select(shown, hits[len(hits) - 1 if direction < 0 else 0])
                    return

    def _position(self, matches: Matches) -> tuple[int, int, bool] | None:
        """Return the cursor's file, the number there of the first match from it on, and whether that is selected."""
        selection, place = self._viewport.selection, self._viewport.cursor_place
        if place is None:
            return None
        here = Hit(place.row_index, False, 0, 0)
        if selection and selection.columns and selection.cursor == place:
            here = Hit(place.row_index, selection.side == "new", *selection.columns)
        return place.file_index, *matches.in_rows(place.section).locate(here)

    def _select(self, section: Section, hit: Hit) -> None:
        viewport = self._viewport
        if section.folded:
            self._document.set_folded(section, False)
        place = viewport.scroller.place_at(self._document.indexes[section.file.path], hit.row_index)
        side: Side = "new" if hit.on_the_right else "old"
        viewport.reveal(place, margin=viewport.widget.height() // 4)
        viewport.select(Selection(place, place, side, (hit.start, hit.end)))

    def _show_count(self, matches: Matches) -> None:
        file_index, number, is_on_hit = self._position(matches) or (0, 0, False)
        counts = matches.counted()
        unfinished = "…" * (None in counts)
        if total := sum(filter(None, counts)):
            ordinal = sum(filter(None, counts[:file_index])) + number + 1 if is_on_hit else "–"
            self.count.setText(self.tr("{0} of {1}").format(ordinal, total) + unfinished)
        else:
            self.count.setText(self.tr("Searching…") if unfinished else self.tr("No matches"))
