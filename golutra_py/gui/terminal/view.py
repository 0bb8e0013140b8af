"""The widget that shows one terminal and takes keys, the input method, the clipboard and focus for it."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QClipboard,
    QContextMenuEvent,
    QDesktopServices,
    QFocusEvent,
    QHideEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.terminal.cells import CellEdge, CellRange, join_rows, offset_at
from golutra_py.gui.terminal.keyboard import TerminalCommand, command_for, encode_key, shortcuts
from golutra_py.gui.terminal.painter import Mark, ScreenPainter
from golutra_py.gui.terminal.palette import current_palette
from golutra_py.gui.terminal.pointer import Pointer
from golutra_py.gui.terminal.viewport import Viewport
from golutra_py.gui.widgets.basics import copy_text, pop_up
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.frames import MAX_PASTE_CHARACTERS
from golutra_py.protocol.lines import Line

# A smaller view shows part of the screen: agent CLIs cut their dialogs short below this size.
MINIMUM_ROWS, MINIMUM_COLUMNS = 12, 40
RESIZE_SETTLE_MS = 80


class TerminalView(QWidget):
    """Shows a terminal, and takes keys for it. It owns the link to the engine.

    Signals:
        updated: the engine sent a change. refreshed: after that, and after each scroll.
        commanded(a TerminalCommand that is for the panel), focused, refused(a text to show).
    """

    updated = Signal()
    refreshed = Signal()
    commanded = Signal(TerminalCommand)
    focused = Signal()
    refused = Signal(str)

    def __init__(self, client: Client, key: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.link = TerminalLink(client, key, self._on_link_changed)
        self.viewport = Viewport(self, self.link)
        self.viewport.changed.connect(self.refresh)
        self._painter = ScreenPainter(self.viewport)
        self._pointer = Pointer(self.viewport)
        self._pointer.selected.connect(self._on_selected)
        self._pointer.zoomed.connect(self._on_zoomed)
        self._seen = self.link.state
        self._told_focus = False
        self._fetching: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._resize_timer = QTimer(self, singleShot=True, interval=RESIZE_SETTLE_MS)
        self._resize_timer.timeout.connect(self._claim_size)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setInputMethodHints(Qt.InputMethodHint.ImhNoAutoUppercase | Qt.InputMethodHint.ImhMultiLine)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        leave = shortcuts(TerminalCommand.LEAVE)[0]
        self.setAccessibleDescription(
            self.tr("Keys go to the program. {0} leaves the terminal.").format(
                leave.toString(leave.SequenceFormat.NativeText)
            )
        )
        theme().changed.connect(self._on_theme_changed)
        self._on_theme_changed()
        self.start_task(self.link.run())
        self.destroyed.connect(partial(_cancel, self._tasks))

    def start_task(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run work in the background. It ends with the view at the latest."""
        task = asyncio.get_event_loop().create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(_raise_failure)
        return task

    def disconnect_terminal(self) -> None:
        _cancel(self._tasks)

    def set_terminal_font(self, family: str, pixels: int) -> None:
        self.viewport.font = (family, pixels)
        self._on_geometry_changed()

    def set_marks(self, epoch: int, marks: Mapping[int, Sequence[Mark]]) -> None:
        self._painter.marks = (epoch, marks)
        self.refresh()

    def refresh(self) -> None:
        """Work out the lines in view, and repaint those that changed."""
        if not self.isVisible():
            return
        top = self.viewport.top
        numbers = range(top, min(top + self.viewport.fitting_rows, self.link.state.end_line))
        if not self._fetch_around(numbers):  # the old picture stays for a moment, which is calmer than blank rows
            self._painter.show_lines(numbers)
            self.refreshed.emit()

    def run_command(self, command: TerminalCommand) -> None:
        page, state = max(1, self.viewport.fitting_rows - 1), self.link.state
        distances = {
            TerminalCommand.LINE_UP: -1,
            TerminalCommand.LINE_DOWN: 1,
            TerminalCommand.PAGE_UP: -page,
            TerminalCommand.PAGE_DOWN: page,
        }
        match command:
            case TerminalCommand.COPY:
                self.copy()
            case TerminalCommand.PASTE:
                self.paste(QApplication.clipboard().text())
            case TerminalCommand.SELECT_ALL:
                self.viewport.selection = CellRange(
                    CellEdge(self.viewport.scroll_range[0], 0), CellEdge(state.end_line - 1, state.columns)
                )
                self.refresh()
            case TerminalCommand.TOP:
                self.viewport.scroll_to(state.first_line)
            case TerminalCommand.BOTTOM:
                self.viewport.follow()
            case _ if command in distances:
                self.viewport.scroll_to(self.viewport.top + distances[command])
            case _:
                self.commanded.emit(command)

    def copy(self, mode: QClipboard.Mode = QClipboard.Mode.Clipboard) -> None:
        if self.viewport.selection:
            self.start_task(self._copy(self.viewport.selection, mode))

    def paste(self, text: str) -> None:
        if len(text) > MAX_PASTE_CHARACTERS:
            self.refused.emit(
                self.tr("Nothing was pasted: the limit is {0:,} characters.").format(MAX_PASTE_CHARACTERS)
            )
        elif text:
            self.link.paste(text)
            self._on_typed()

    async def text_of(self, span: CellRange) -> str:
        start, end = span
        lines, epoch = self.link.lines, self.link.state.epoch
        numbers = range(max(start.line, self.link.state.first_line), end.line + 1)
        if all(number in lines for number in numbers):
            rows = {number: (lines[number].text, lines[number].wrapped) for number in numbers}
            first, last = lines.get(start.line, Line()), lines.get(end.line, Line())
        else:
            first, last = await self._line(start.line), await self._line(end.line)
            text = await self.link.read_text(numbers.start, numbers.stop)
            rows = dict(enumerate(text.rows, text.start)) if text.epoch == epoch else {}
        if end.line in rows:
            rows[end.line] = (last.text[: offset_at(last, end.column, round_up=True)], False)
        if start.line in rows:
            rows[start.line] = (rows[start.line][0][offset_at(first, start.column) :], rows[start.line][1])
        copied = join_rows(rows.values())
        return copied.rstrip("\n") if end.line == self.link.state.end_line - 1 else copied

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            modes = self.link.state.modes
            if event.type() == QEvent.Type.ShortcutOverride and (command_for(event, modes) or encode_key(event, modes)):
                event.accept()
                return True
        elif event.type() == QEvent.Type.Leave:
            self._pointer.hover(None)
        elif event.type() == QEvent.Type.DevicePixelRatioChange:
            self._on_geometry_changed()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.link.show(True)
        self._on_geometry_changed()

    def hideEvent(self, event: QHideEvent) -> None:
        self.link.show(False)
        self.viewport.is_behind = True
        self._resize_timer.stop()
        self._painter.forget_pictures()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._on_geometry_changed()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painter.paint(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return False  # Tab and Shift+Tab are the program's

    def keyPressEvent(self, event: QKeyEvent) -> None:
        state = self.link.state
        if command := command_for(event, state.modes):
            self.run_command(command)
        elif not state.alive and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
            super().focusNextPrevChild(event.key() == Qt.Key.Key_Tab)
        elif data := encode_key(event, state.modes):
            self.link.type(data)
            self._on_typed()
        else:
            event.ignore()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._painter.composition = event.preeditString()
        carets = (each.start for each in event.attributes() if each.type == QInputMethodEvent.AttributeType.Cursor)
        self._painter.composition_caret = next(carets, len(self._painter.composition))
        if event.commitString():
            self.link.type(event.commitString().encode())
        if event.commitString() or self._painter.composition:
            self._on_typed()
        self._painter.wake_cursor()

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> object:
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self.viewport.area_of(self.viewport.cursor_place)
        return super().inputMethodQuery(query)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._resize_timer.start()
        self._on_focus_changed()
        self.focused.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._painter.composition = ""
        self._on_focus_changed()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.MiddleButton and not self._pointer.belongs_to_program(event.modifiers()):
            self.paste(QApplication.clipboard().text(QClipboard.Mode.Selection))
        else:
            self._pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer.release(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._pointer.wheel(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse and self._pointer.belongs_to_program(event.modifiers()):
            return
        menu = QMenu(self)
        if link := self._pointer.link_under(event.pos().toPointF()):
            menu.addAction(self.tr("Open link"), partial(QDesktopServices.openUrl, QUrl(link.url)))
            menu.addAction(self.tr("Copy link address"), partial(copy_text, link.url))
            menu.addSeparator()
        for command, label in (
            (TerminalCommand.COPY, self.tr("Copy")),
            (TerminalCommand.PASTE, self.tr("Paste")),
            (TerminalCommand.SELECT_ALL, self.tr("Select all")),
            (TerminalCommand.FIND, self.tr("Find…")),
            (TerminalCommand.LEAVE, self.tr("Leave the terminal")),
        ):
            action = menu.addAction(label, partial(self.run_command, command))
            action.setShortcut(shortcuts(command)[0])
            action.setShortcutVisibleInContextMenu(True)
            action.setEnabled(command != TerminalCommand.COPY or self.viewport.selection is not None)
        pop_up(menu, event.globalPos())

    async def _line(self, number: int) -> Line:
        if number not in self.link.lines:
            await self.link.fetch(number, number + 1)
        return self.link.lines.get(number, Line())

    async def _copy(self, span: CellRange, mode: QClipboard.Mode) -> None:
        try:
            if text := await self.text_of(span):
                QApplication.clipboard().setText(text, mode)
        except RefusedError:
            self.refused.emit(self.tr("Nothing was copied: the connection to the terminal was lost."))

    def _on_typed(self) -> None:
        self.viewport.selection = None
        self.viewport.follow()
        self._painter.wake_cursor()

    def _on_selected(self) -> None:
        if QApplication.clipboard().supportsSelection():
            self.copy(QClipboard.Mode.Selection)

    def _on_zoomed(self, steps: int) -> None:
        self.commanded.emit(TerminalCommand.ZOOM_IN if steps > 0 else TerminalCommand.ZOOM_OUT)

    def _on_focus_changed(self) -> None:
        self._report_focus()
        self._painter.wake_cursor()

    def _report_focus(self) -> None:
        if not self.link.state.modes.focus_reporting:
            self._told_focus = False
        elif self.hasFocus() != self._told_focus:
            self._told_focus = self.hasFocus()
            self.link.report(b"\x1b[I" if self._told_focus else b"\x1b[O")

    def _claim_size(self) -> None:
        """Gives the terminal this view's size. Of several views, the one that was last resized or focused wins."""
        rows, columns = self.viewport.fitting_rows, self.viewport.fitting_columns
        if self.isVisible() and rows > 1 and columns > 1:
            self.link.resize(max(rows, MINIMUM_ROWS), max(columns, MINIMUM_COLUMNS))

    def _fetch_around(self, numbers: range) -> bool:
        """Asks for the scrollback near the view. True if lines that are in view are on their way."""
        state, lines = self.link.state, self.link.lines
        if self.link.status != "connected" or numbers.start >= state.top_line:
            return False
        start = max(numbers.start - len(numbers), state.first_line)
        end = min(numbers.stop + len(numbers), state.top_line)
        missing = [number for number in range(start, end) if number not in lines]
        if missing and self._fetching is None:
            self._fetching = self.start_task(self._fetch(missing[0], missing[-1] + 1))
        return any(number in numbers for number in missing)

    async def _fetch(self, start: int, end: int) -> None:
        with suppress(RefusedError):
            await self.link.fetch(start, end)
        self._fetching = None
        self.refresh()

    def _on_geometry_changed(self) -> None:
        if self.isVisible():
            self._resize_timer.start()
            self.refresh()

    def _on_theme_changed(self) -> None:
        self.link.set_colors(*current_palette()[:2])
        self.refresh()

    def _on_link_changed(self) -> None:
        before, self._seen = self._seen, self.link.state
        self.viewport.is_behind &= self._seen is before or not self.isVisible()
        if self._seen.epoch != before.epoch:
            self.viewport.selection = self.viewport.hovered = None
        if self._seen.bells > before.bells and before.rows and self.isVisible():
            self._painter.ring_bell()
        self.refresh()
        self.updated.emit()
        self._report_focus()
        if self.hasFocus():
            QApplication.inputMethod().update(Qt.InputMethodQuery.ImCursorRectangle)


def _raise_failure(task: asyncio.Task[None]) -> None:
    """Hand a task's error to the loop now, not when the task is collected."""
    if not task.cancelled():
        task.result()


def _cancel(tasks: set[asyncio.Task[None]], *_: object) -> None:
    for task in tasks:
        if not task.get_loop().is_closed():
            task.cancel()
