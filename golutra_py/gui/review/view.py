"""A diff that can be read by mouse and keyboard. It works on its own, without the review panel."""

import ntpath
import posixpath
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip, QWidget

from golutra_py.gui.review.document import DiffDocument
from golutra_py.gui.review.find_bar import FindBar
from golutra_py.gui.review.keys import review_keys
from golutra_py.gui.review.layout import HEADER_HEIGHT, UNFOLD_STEP
from golutra_py.gui.review.painter import DiffPainter
from golutra_py.gui.review.pointer import Pointer
from golutra_py.gui.review.rows import CodeRow, CommentRow, FileEnd, FileHeader, Gap, Note
from golutra_py.gui.review.scroller import RowPosition
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.review.viewport import Viewport
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.text import SMALL_CODE
from golutra_py.gui.widgets.basics import copy_text, plain_tooltip, pop_up

_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_J: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_K: -1}
_PAGES = {Qt.Key.Key_PageDown: 1, Qt.Key.Key_Space: 1, Qt.Key.Key_PageUp: -1}
_MENU_GROUPS = ("copy", "next_change", "viewed", "revert_hunk", "side_by_side")  # each begins with a separator


class DiffView(QWidget):
    """Shows a diff, and has the commands and keys that move through it.

    Give it files with `await view.document.show(member_id, files)`, as `ListChanges` returns them.
    Comments, viewed marks and reverting appear once their commands are added with `add_command`.
    """

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self.document = DiffDocument(mirror, self)
        self.commands: dict[str, QAction] = {}
        self.viewport = Viewport(self, self.document, self.commands)
        self.pointer = Pointer(self.viewport)
        self._painter = DiffPainter(self.viewport, self.pointer)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAccessibleName(self.tr("Changes"))
        self._seeks_change = 0  # the direction, while the file that holds the change is being read
        self.find_bar = FindBar(self.viewport)
        self.add_command("copy", self._on_selection(lambda selection: copy_text(selection.text())))
        self.add_command("copy_path", self.on_cursor(lambda place: copy_text(place.section.file.path)))
        self.add_command("copy_place", self._on_file(lambda path, line: copy_text(f"{path}:{line}")))
        self.add_command("open_in_editor", self._on_file(mirror.open_in_editor))
        for name, direction in (("next", 1), ("previous", -1)):
            self.add_command(f"{name}_change", self.on_cursor(partial(self._go_to_change, direction)))
            self.add_command(f"{name}_file", self.on_cursor(partial(self._go_to_file, direction)))
        self.add_command("find", self.find_bar.open)
        self.add_command("fold", self.on_cursor(self._fold))
        self.add_command("side_by_side", lambda: self.document.set_side_by_side(not self.document.side_by_side))
        self.add_command("unfold_all", self.on_cursor(partial(self._unfold, slice(None))))
        for name, text, run in (
            ("unfold_down", self.tr("Show the next lines"), partial(self._unfold, slice(UNFOLD_STEP))),
            ("unfold_up", self.tr("Show the lines before"), partial(self._unfold, slice(-UNFOLD_STEP, None))),
            ("enter", "", self._enter),
        ):
            self.commands[name] = QAction(text, self)
            self.commands[name].triggered.connect(self.on_cursor(run))
        self.document.changed.connect(self._go_on_seeking)

    def add_command(self, name: str, run: Callable[[], object]) -> QAction:
        """Add one of the commands of `review_keys`."""
        text, keys = review_keys()[name]
        action = self.commands[name] = QAction(text, self)
        action.setShortcut(QKeySequence(keys))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setShortcutVisibleInContextMenu(True)
        action.setToolTip(f"{text} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        action.triggered.connect(lambda: run())
        self.addAction(action)
        return action

    def on_cursor(self, run: Callable[[RowPosition], object]) -> Callable[[], object]:
        """Return a command that does its work at the cursor's row, if the diff has any rows."""
        return lambda: (place := self.viewport.cursor_place) and run(place)

    def show_file(self, path: str) -> None:
        if (file_index := self.document.indexes.get(path)) is not None:
            self.go_to(self.viewport.scroller.place_at(file_index), 0)

    def go_to(self, place: RowPosition, y: int | None = None) -> None:
        """Put the cursor on a row, at `y` in the view or else wherever it is nearest."""
        if y is None:
            self.viewport.reveal(place)
        else:
            self.viewport.scroll_to(place, y)
        self.viewport.select(
            Selection(place, place, self.viewport.selection.side if self.viewport.selection else "new")
        )

    def show_menu(self, position: QPoint) -> None:
        place, menu = self.viewport.cursor_place, QMenu(self)
        row = place.row if place else None
        fitting = {
            "comment": isinstance(row, CodeRow | CommentRow),
            "delete_comment": isinstance(row, CommentRow),
            "copy": isinstance(row, CodeRow),
            "edit_lines": isinstance(row, CodeRow) and row.number("new") is not None,
            "revert_hunk": isinstance(row, CodeRow) and row.hunk is not None,
            "unfold_all": isinstance(row, Gap),
        }
        for name in review_keys():
            if name in _MENU_GROUPS:
                menu.addSeparator()
            if name in self.commands and fitting.get(name, True):
                menu.addAction(self.commands[name])
        pop_up(menu, position)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            control = self.pointer.control_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), plain_tooltip(control.label if control else ""), self)
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.viewport.fit_widget(width_changed=event.size().width() != event.oldSize().width())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painter.paint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        lines = event.angleDelta().y() / 120 * QApplication.wheelScrollLines()
        self.viewport.scroll_by(-(event.pixelDelta().y() or round(lines * SMALL_CODE.line_height)))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.leave()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.pointer.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.pointer.double_click(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.pointer.select_at(QPointF(event.pos()))
        self.show_menu(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, place = Qt.Key(event.key()), self.viewport.cursor_place
        if place is None or not self.hasFocus():
            event.ignore()
        elif key in _STEPS:
            self._step(place, _STEPS[key], extends=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif key in _PAGES:
            self.viewport.scroll_by(_PAGES[key] * (self.height() - HEADER_HEIGHT - SMALL_CODE.line_height))
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.go_to(
                self.viewport.scroller.place_at(0) if key == Qt.Key.Key_Home else self.viewport.scroller.last_place(), 0
            )
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.viewport.select(Selection(place, place, "old" if key == Qt.Key.Key_Left else "new"))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._enter(place)
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            first, last = (
                self.viewport.scroller.place_at(place.file_index, row) for row in (0, place.section.row_count)
            )
            self.viewport.select(Selection(last, place if place.section.folded else first))
        else:
            event.ignore()

    def _on_selection(self, run: Callable[[Selection], object]) -> Callable[[], object]:
        return lambda: self.viewport.selection and run(self.viewport.selection)

    def _on_file(self, run: Callable[[str, int], object]) -> Callable[[], object]:
        """Return a command for the full path of the cursor's file, and the line there that is nearest to the cursor."""

        def on_place(place: RowPosition) -> None:
            mirror, file = self.document.mirror, place.section.file
            member = mirror.members.get(self.document.member_id)
            if folder := member.folder if member else mirror.workspace and mirror.workspace.path:
                paths = posixpath if folder.startswith("/") else ntpath  # of the engine's machine
                run(paths.normpath(paths.join(folder, file.path)), place.section.new_line_near(place.row_index))

        return self.on_cursor(on_place)

    def _step(self, place: RowPosition, direction: int, *, extends: bool) -> None:
        rows = (each for each in self.viewport.scroller.walk(place, direction) if not isinstance(each.row, FileEnd))
        if (target := next(rows, None)) is None:
            return
        if not extends:
            self.go_to(target)
        elif target.section is place.section:
            selection = (
                self.viewport.selection
                if self.viewport.selection and self.viewport.selection.cursor == place
                else Selection(place, place)
            )
            self.viewport.reveal(target)
            self.viewport.select(replace(selection, cursor=target, columns=None))

    def _go_to_change(self, direction: int, start: RowPosition) -> None:
        self._seeks_change = 0
        for place in self.viewport.scroller.walk(start, direction):
            is_unread = isinstance(place.row, Note) and place.row.kind == "loading"
            if is_unread or _is_change(place):
                self.go_to(place, self.height() // 4)
                self._seeks_change = direction * is_unread
                return

    def _go_on_seeking(self) -> None:
        if (
            self._seeks_change
            and self.viewport.selection
            and (cursor := self.viewport.selection.cursor).section.is_read
        ):
            edge = 0 if self._seeks_change > 0 else cursor.section.row_count
            self._go_to_change(self._seeks_change, self.viewport.scroller.place_at(cursor.file_index, edge))

    def _go_to_file(self, direction: int, start: RowPosition) -> None:
        file_index = start.file_index + (0 if direction < 0 and start.row_index > 1 else direction)
        if 0 <= file_index < len(self.document.sections):
            self.go_to(self.viewport.scroller.place_at(file_index), 0)

    def _fold(self, place: RowPosition) -> None:
        self.document.set_folded(place.section, not place.section.folded)
        self.go_to(self.viewport.scroller.place_at(place.file_index))

    def _unfold(self, part: slice, place: RowPosition) -> None:
        if isinstance(place.row, Gap):
            self.document.mirror.spawn(self.document.unfold(place.section, place.row.old[part]))

    def _enter(self, place: RowPosition) -> None:
        match place.row:
            case FileHeader():
                self._fold(place)
            case Gap(old=old, at_start=at_start, at_end=at_end):
                lines = [*old[: UNFOLD_STEP * (not at_start)], *islice(reversed(old), UNFOLD_STEP * (not at_end))]
                self.document.mirror.spawn(self.document.unfold(place.section, lines))
            case Note(kind="failed"):
                self.document.read_again(place.section)
            case CodeRow() | CommentRow() if "comment" in self.commands:
                self.commands["comment"].trigger()


def _is_change(place: RowPosition) -> bool:
    """Return whether the row begins a run of changed lines, or stands for a change that has no lines."""
    if isinstance(place.row, CodeRow):
        return place.row.starts_change
    return place.row_index == 1 and not (place.section.diff and place.section.diff.hunks)
