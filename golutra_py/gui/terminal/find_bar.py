"""Find, in one terminal or in all that are open. It floats, so opening it resizes no terminal."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import regex
from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.state.threads import in_thread
from golutra_py.gui.terminal.painter import Mark
from golutra_py.gui.terminal.pane import TerminalPane
from golutra_py.gui.terminal.search import MAX_MATCHES, Match, compile_pattern, find_matches
from golutra_py.gui.widgets.basics import label, row
from golutra_py.protocol.errors import RefusedError

TYPING_PAUSE_MS = 120
OUTPUT_PAUSE_MS = 400
WIDTH = 470
MARGIN = 8


class _Hit(NamedTuple):
    pane: TerminalPane
    epoch: int
    match: Match


class FindBar(QWidget):
    """Searches terminals. `panes` gives the terminals that can be searched, the current one last.

    Signal: `pane_wanted` with the pane that holds the current match.
    """

    pane_wanted = Signal(TerminalPane)

    def __init__(self, host: QWidget, panes: Callable[[], list[TerminalPane]]) -> None:
        super().__init__(host)
        self._host, self._panes = host, panes
        self._hits: list[_Hit] = []
        self._current: _Hit | None = None
        self._search: asyncio.Task[None] | None = None
        self._given_up = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start_search)

        self.field = QLineEdit(placeholderText=self.tr("Find"), maxLength=500)
        self.field.setAccessibleName(self.tr("Find in terminal"))
        self.field.textChanged.connect(self.restart)
        self.count = label(role="caption")
        self.case_button = IconButton("match-case", self.tr("Match case"))
        self.regex_button = IconButton("regex", self.tr("Regular expression"))
        self.everywhere_button = IconButton("layers", self.tr("Search all open terminals"))
        older = IconButton("chevron-up", self.tr("Older match (Enter)"))
        newer = IconButton("chevron-down", self.tr("Newer match (Shift+Enter)"))
        close = IconButton("close", self.tr("Close find (Esc)"))
        older.clicked.connect(lambda: self.step(-1))
        newer.clicked.connect(lambda: self.step(1))
        close.clicked.connect(self.dismiss)

        options = self.case_button, self.regex_button, self.everywhere_button
        for option in options:
            option.setCheckable(True)
            option.toggled.connect(self.restart)
        self.setLayout(
            row(self.field, 4, self.count, 4, *options, older, newer, close, spacing=2, margins=(6, 6, 6, 6))
        )
        set_role(self, "card")
        host.installEventFilter(self)
        self.hide()

    def open(self) -> None:
        self._place()
        self.show()
        self.raise_()
        self.field.setFocus()
        self.field.selectAll()
        self.restart()

    def dismiss(self) -> None:
        if panes := self._panes():
            panes[-1].setFocus()
        self.hide()
        self.restart()

    def restart(self) -> None:
        """Searches afresh, from the newest match."""
        if self._search:
            self._search.cancel()
        self._timer.stop()
        self._current, self._given_up, self._search = None, False, None
        self._show_hits([])
        self.count.clear()
        if self.isVisible() and self.field.text():
            self._timer.start(TYPING_PAUSE_MS)

    def on_output(self) -> None:
        """Keeps the results in step with a terminal that changes."""
        if self.isVisible() and self.field.text() and not self._given_up and not self._timer.isActive():
            self._timer.start(OUTPUT_PAUSE_MS)

    def on_pane_changed(self) -> None:
        if not self.everywhere_button.isChecked():
            self.restart()

    def step(self, direction: int) -> None:
        if self._current:
            self._current = self._hits[(self._hits.index(self._current) + direction) % len(self._hits)]
            self._show_hits(self._hits)
            self._reveal(self._current)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() == Qt.Key.Key_Escape
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else -1)
        else:
            event.ignore()

    def _place(self) -> None:
        width = min(WIDTH, self._host.width() - 2 * MARGIN)
        self.setGeometry(self._host.width() - width - MARGIN, MARGIN, width, self.sizeHint().height())

    def _start_search(self) -> None:
        if self._search and not self._search.done():
            self.on_output()
        elif panes := self._panes():
            scope = sorted(panes, key=lambda pane: pane.key) if self.everywhere_button.isChecked() else panes[-1:]
            self._search = panes[-1].view.start_task(self._run_search(scope, panes[-1]))

    async def _run_search(self, scope: list[TerminalPane], active: TerminalPane) -> None:
        hits: list[_Hit] = []
        try:
            pattern = compile_pattern(
                self.field.text(), is_regex=self.regex_button.isChecked(), match_case=self.case_button.isChecked()
            )
            for pane in scope:
                with suppress(RefusedError):  # the pane itself says that it is not connected
                    text = await pane.view.link.read_text()
                    hits += [_Hit(pane, text.epoch, each) for each in await in_thread(find_matches, pattern, text)]
        except (regex.error, OverflowError, TimeoutError) as error:
            self._current, self._given_up = None, True
            self._show_hits([])
            invalid = isinstance(error, regex.error)
            self.count.setText(self.tr("Invalid pattern") if invalid else self.tr("Pattern too slow"))
            return
        before, self._current = self._current, self._carry_over(hits, active)
        self._show_hits(hits)
        if self._current and (before is None or before.epoch != self._current.epoch):
            self._reveal(self._current)

    def _carry_over(self, hits: list[_Hit], active: TerminalPane) -> _Hit | None:
        """The current match; if its lines were renumbered, the one as far from the end of the same terminal."""
        if self._current in hits:
            return self._current
        pane, newer = active, 0
        if self._current:
            pane = self._current.pane
            newer = sum(hit.pane is pane for hit in self._hits[self._hits.index(self._current) + 1 :])
        own = [hit for hit in hits if hit.pane is pane] or hits
        return own[max(0, len(own) - 1 - newer)] if own else None

    def _show_hits(self, hits: list[_Hit]) -> None:
        self._hits = hits
        for pane in self._panes():
            marks, epoch = defaultdict(list), 0
            for hit in hits:
                if hit.pane is pane:
                    epoch = hit.epoch
                    for line, start, end in hit.match:
                        marks[line].append(Mark(start, end, hit == self._current))
            pane.view.set_marks(epoch, marks)
        if self._current:
            total = f"{len(hits)}+" if len(hits) >= MAX_MATCHES else len(hits)
            self.count.setText(self.tr("{0} of {1}").format(hits.index(self._current) + 1, total))
        else:
            self.count.setText(self.tr("No matches"))

    def _reveal(self, hit: _Hit) -> None:
        self.pane_wanted.emit(hit.pane)
        hit.pane.view.viewport.reveal(hit.epoch, hit.match[0].line)
