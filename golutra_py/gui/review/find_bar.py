"""Find, in the lines of every file of a diff. It floats, so opening it moves nothing."""

import re
from bisect import bisect_left
from typing import NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.review.code_layout import LONGEST_SHOWN
from golutra_py.gui.review.layout import HEADER_HEIGHT
from golutra_py.gui.review.rows import CodeRow, Row
from golutra_py.gui.review.section import Section
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.review.viewport import Viewport
from golutra_py.gui.transcript.text import utf16_length
from golutra_py.gui.widgets.basics import label, row
from golutra_py.protocol.changes import Side

_PAUSE_MS = 120
_WIDTH, _MARGIN = 380, 6


class _Hit(NamedTuple):
    row_index: int
    on_the_right: bool
    start: int
    end: int


class FindBar(QWidget):
    """Selects each match in turn, so that it can be copied or commented on. A capital letter makes case matter."""

    def __init__(self, viewport: Viewport) -> None:
        super().__init__(viewport.widget)
        self._viewport = viewport
        self._hits: list[tuple[int, _Hit]] = []  # with their files' indexes
        self._searched: WeakKeyDictionary[Section, tuple[list[Row], list[_Hit]]] = WeakKeyDictionary()
        self._wants_first = False
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._on_pause)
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
        viewport.document.changed.connect(self._search_soon)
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
        self._restart()

    def step(self, direction: int) -> None:
        if self._viewport.pattern:
            self._search(self._viewport.pattern)
        if self._hits:
            position, is_on_hit = self._position()
            self._select((position + (direction if is_on_hit else min(direction, 0))) % len(self._hits))
            self._show_count()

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
        query = self.field.text() if self.isVisible() else ""
        self._viewport.pattern = (
            re.compile(re.escape(query), re.IGNORECASE * (query == query.lower())) if query else None
        )
        self._viewport.document.set_reads_all(bool(query))
        self._viewport.widget.update()
        self._searched.clear()
        self._hits, self._wants_first = [], True
        self.count.clear()
        self._search_soon()

    def _search_soon(self) -> None:
        if self._viewport.pattern and not self._pause.isActive():
            self._pause.start()

    def _on_pause(self) -> None:
        if self._viewport.pattern:
            self._search(self._viewport.pattern)
            if self._hits and self._wants_first:
                self._select(self._position()[0] % len(self._hits))
            self._show_count()

    def _search(self, pattern: re.Pattern[str]) -> None:
        sections = enumerate(self._viewport.document.sections)
        self._hits = [(index, hit) for index, section in sections for hit in self._hits_in(section, pattern)]

    def _hits_in(self, section: Section, pattern: re.Pattern[str]) -> list[_Hit]:
        if not section.is_read:
            return []
        if section not in self._searched or self._searched[section][0] is not section.rows:
            hits = [
                _Hit(index, line.kind != "removed", *(utf16_length(line.text[:at]) for at in match.span()))
                for index, each in enumerate(section.rows)
                if isinstance(each, CodeRow)
                for line in dict.fromkeys(each.lines)
                for match in pattern.finditer(line.text, 0, LONGEST_SHOWN)
            ]
            self._searched[section] = section.rows, hits
        return self._searched[section][1]

    def _position(self) -> tuple[int, bool]:
        """Return the index of the first hit at or after the cursor, and whether it is what is selected."""
        selection, place = self._viewport.selection, self._viewport.cursor_place
        if place is None:
            return 0, False
        here = _Hit(place.row_index, False, 0, 0)
        if selection and selection.columns and selection.cursor == place:
            here = _Hit(place.row_index, selection.side == "new", *selection.columns)
        position = bisect_left(self._hits, (place.file_index, here._replace(end=0)))
        return position, self._hits[position : position + 1] == [(place.file_index, here)]

    def _select(self, position: int) -> None:
        viewport, (file_index, hit) = self._viewport, self._hits[position]
        self._wants_first = False
        if (section := viewport.document.sections[file_index]).folded:
            viewport.document.set_folded(section, False)
        place = viewport.scroller.place_at(file_index, hit.row_index)
        side: Side = "new" if hit.on_the_right else "old"
        viewport.reveal(place, margin=viewport.widget.height() // 4)
        viewport.select(Selection(place, place, side, (hit.start, hit.end)))

    def _show_count(self) -> None:
        position, is_on_hit = self._position()
        unfinished = "…" * any(not section.is_read for section in self._viewport.document.sections)
        if self._hits:
            text = self.tr("{0} of {1}").format(position + 1 if is_on_hit else "–", len(self._hits))
            self.count.setText(text + unfinished)
        else:
            self.count.setText(self.tr("Searching…") if unfinished else self.tr("No matches"))
