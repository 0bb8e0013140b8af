"""A box over the window in which the user types and picks: the switcher, search and the like."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, column, label, row
from golutra_py.gui.widgets.choices import Choice, ChoiceList
from golutra_py.gui.widgets.scrim import Scrim

Source = Callable[[str], Awaitable[list[Choice]]]
LONGEST_QUERY = 500


class Picker(Scrim):
    """Shows a query box and its choices. It is part of the window, since input methods fail in some pop-ups."""

    def __init__(self, mirror: Mirror, window: QWidget) -> None:
        self.query = QLineEdit(maxLength=LONGEST_QUERY)  # the event filter asks for it at once
        super().__init__(window)
        self._mirror = mirror
        self._window = window
        self._source: Source | None = None
        self._nothing = ""
        self._asking: asyncio.Task[None] | None = None
        self._enter_waits = False
        self._had_focus: QWidget | None = None
        set_role(self.query, "query")
        self.results = ChoiceList(most_height=356)
        self.empty = label(role="muted", wrap=True)
        self.empty.setContentsMargins(9, 8, 9, 8)
        self._card = QWidget()
        set_role(self._card, "popup")
        self._card.setFixedWidth(600)
        self._card.setLayout(column(self.query, column(self.results, self.empty, margins=(6, 6, 6, 6)), spacing=0))
        self.setLayout(column(row(STRETCH, self._card, STRETCH), STRETCH, margins=(0, 72, 0, 0)))
        self.query.textChanged.connect(self._ask)
        self.query.installEventFilter(self)
        self.results.picked.connect(self._on_picked)
        self.hide()

    def open(self, prompt: str, source: Source, nothing: str, query: str = "") -> None:
        if self.isHidden():
            self._had_focus = QApplication.focusWidget()
        self._source, self._nothing, self._enter_waits = source, nothing, False
        self.query.setPlaceholderText(prompt)
        self.query.setAccessibleName(prompt)
        self.results.setAccessibleName(prompt)
        self.results.show_choices([])
        self.empty.hide()
        self.show()
        self.raise_()
        self.query.setFocus()
        self.query.setText(query)
        self._ask()

    def refresh(self, source: Source) -> None:
        """Ask this source again, if it is on show and the user has not moved through its choices."""
        if source is self._source and self.isVisible() and self.results.currentRow() <= 0:
            self._ask()

    def dismiss(self) -> None:
        if self._asking:
            self._asking.cancel()
        if self._had_focus in QApplication.allWidgets() and self._had_focus and self.query.hasFocus():
            self._had_focus.setFocus()
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is not self.query:
            return super().eventFilter(watched, event)
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._on_key(event)
        if event.type() == QEvent.Type.FocusOut and self._window.focusWidget() is not watched:
            self.hide()
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._card.geometry().contains(event.position().toPoint()):
            self.dismiss()

    def _on_key(self, event: QKeyEvent) -> bool:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._asking and not self._asking.done():
            self._enter_waits = True  # the list still answers an earlier query
        elif event.key() not in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            return self.results.take_key(event)
        return True

    def _ask(self) -> None:
        if self._asking:
            self._asking.cancel()
        self._asking = self._mirror.spawn(self._answer(self.query.text()))

    async def _answer(self, query: str) -> None:
        assert self._source
        choices = await self._source(query)
        self.results.show_choices(choices)
        self.results.setVisible(bool(choices))
        self.empty.setText(self.tr("Nothing matches.") if query.strip() else self._nothing)
        self.empty.setVisible(not choices)
        waited, self._enter_waits, self._asking = self._enter_waits, False, None
        if waited and choices:
            self._on_picked(choices[0])

    def _on_picked(self, choice: Choice) -> None:
        self.dismiss()
        choice.run()
