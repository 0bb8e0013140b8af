"""A terminal that takes input: keys, the input method, the mouse, the clipboard and focus."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import (
    QClipboard,
    QContextMenuEvent,
    QDesktopServices,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from golutra_py.client.connection import Client
from golutra_py.gui.terminal.canvas import TerminalCanvas
from golutra_py.gui.terminal.cells import CellEdge, CellRange, join_rows, offset_at
from golutra_py.gui.terminal.keyboard import TerminalCommand, command_for, encode_key, shortcuts
from golutra_py.gui.terminal.pointer import Pointer
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.frames import MAX_PASTE_CHARACTERS
from golutra_py.protocol.lines import Line


class TerminalView(TerminalCanvas):
    """Shows a terminal, and takes keys for it.

    Signals: commanded(a TerminalCommand that is for the panel), focused, refused(a text to show).
    """

    commanded = Signal(TerminalCommand)
    focused = Signal()
    refused = Signal(str)

    def __init__(self, client: Client, key: str, parent: QWidget | None = None) -> None:
        super().__init__(client, key, parent)
        self._told_focus = False
        self._pointer = Pointer(self)
        self._pointer.selected.connect(self._on_selected)
        self._pointer.zoomed.connect(self._on_zoomed)
        self.updated.connect(self._on_updated)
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

    def run_command(self, command: TerminalCommand) -> None:
        page, state = max(1, self.fitting_rows - 1), self.link.state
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
                self.selection = CellRange(
                    CellEdge(self.scroll_range[0], 0), CellEdge(state.end_line - 1, state.columns)
                )
                self.refresh()
            case TerminalCommand.TOP:
                self.scroll_to(state.first_line)
            case TerminalCommand.BOTTOM:
                self.follow()
            case _ if command in distances:
                self.scroll_to(self.top + distances[command])
            case _:
                self.commanded.emit(command)

    def copy(self, mode: QClipboard.Mode = QClipboard.Mode.Clipboard) -> None:
        if self.selection:
            self.start_task(self._copy(self.selection, mode))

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
        return super().event(event)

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
        self.composition = event.preeditString()
        carets = (each.start for each in event.attributes() if each.type == QInputMethodEvent.AttributeType.Cursor)
        self.composition_caret = next(carets, len(self.composition))
        if event.commitString():
            self.link.type(event.commitString().encode())
        if event.commitString() or self.composition:
            self._on_typed()
        self.wake_cursor()

    def inputMethodQuery(self, query: Qt.InputMethodQuery) -> object:
        if query == Qt.InputMethodQuery.ImCursorRectangle:
            return self.area_of(self.cursor_place)
        return super().inputMethodQuery(query)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._resize_timer.start()
        self._on_focus_changed()
        self.focused.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.composition = ""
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
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if link := self._pointer.link_under(event.pos().toPointF()):
            menu.addAction(self.tr("Open link"), partial(QDesktopServices.openUrl, QUrl(link.url)))
            menu.addAction(self.tr("Copy link address"), partial(QApplication.clipboard().setText, link.url))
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
            action.setEnabled(command != TerminalCommand.COPY or self.selection is not None)
        menu.popup(event.globalPos())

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
        self.selection = self._held = None
        self.wake_cursor()

    def _on_selected(self) -> None:
        if QApplication.clipboard().supportsSelection():
            self.copy(QClipboard.Mode.Selection)

    def _on_zoomed(self, steps: int) -> None:
        self.commanded.emit(TerminalCommand.ZOOM_IN if steps > 0 else TerminalCommand.ZOOM_OUT)

    def _on_updated(self) -> None:
        self._report_focus()
        if self.hasFocus():
            QApplication.inputMethod().update(Qt.InputMethodQuery.ImCursorRectangle)

    def _on_focus_changed(self) -> None:
        self._report_focus()
        self.wake_cursor()

    def _report_focus(self) -> None:
        if not self.link.state.modes.focus_reporting:
            self._told_focus = False
        elif self.hasFocus() != self._told_focus:
            self._told_focus = self.hasFocus()
            self.link.report(b"\x1b[I" if self._told_focus else b"\x1b[O")
