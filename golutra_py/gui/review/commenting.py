"""Writing, editing and resolving comments in a diff."""

import asyncio
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.chat.editor import Editor
from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.review.layout import lines_label
from golutra_py.gui.review.rows import CommentRow
from golutra_py.gui.review.scroller import RowPosition
from golutra_py.gui.review.selection import LineRange, Selection
from golutra_py.gui.review.view import DiffView
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, button, column, label, row
from golutra_py.protocol.changes import MAX_COMMENT_CHARS, AddComment, DeleteComment, EditComment
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.requests import Request


class CommentBox(QWidget):
    """The box in which one comment is written. Signals: submitted, cancelled, grew."""

    submitted = Signal()
    cancelled = Signal()
    grew = Signal()

    def __init__(self, about: LineRange, text: str) -> None:
        super().__init__()
        set_role(self, "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.editor = Editor(self._take_escape)
        self.editor.setFont(theme().ui_font())
        self.editor.setAccessibleName(self.tr("Comment"))
        self.editor.setPlaceholderText(self.tr("What should change?"))
        self.editor.set_text(text)
        self.editor.submitted.connect(self.submitted)
        self.error = label(role="error")
        self.save_button = button(self.tr("Save draft"), self.submitted.emit, "primary")
        cancel = button(self.tr("Cancel"), self.cancelled.emit, "quiet")
        buttons = row(5, label(lines_label(*about), "caption"), self.error, STRETCH, cancel, self.save_button)
        self.setLayout(column(self.editor, buttons, spacing=4, margins=(7, 6, 8, 8)))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.grew.emit()
        return super().event(event)

    def _take_escape(self, event: QKeyEvent) -> bool:
        if is_escape := event.key() == Qt.Key.Key_Escape:
            self.cancelled.emit()
        return is_escape


class Commenting(QObject):
    """Gives a diff view its commands for comments. One box is open at a time, and leaving it saves its text."""

    def __init__(self, mirror: Mirror, view: DiffView) -> None:
        super().__init__(view)
        self._mirror = mirror
        self._view = view
        self.box: CommentBox | None = None
        self._request_for: Callable[[str], Request[Any]] | None = None
        self._subject: object = None  # what the open box is about
        self._set_aside: dict[object, str] = {}  # by subject: a text that was cancelled, refused or deleted
        view.add_command("comment", view.on_cursor(self._open))
        view.add_command("delete_comment", view.on_cursor(self._delete))

    def save(self) -> asyncio.Task[None] | None:
        """Close the open box, and return the task that stores its text."""
        if self.box is None or self._request_for is None:
            return None
        text = self.box.editor.text().strip()
        if len(text) > MAX_COMMENT_CHARS:
            self.box.error.setText(self.tr("This comment is too long."))
            return None
        self._close()
        is_edit = isinstance(self._subject, int)
        return self._mirror.spawn(self._store(self._request_for(text), self._subject)) if text or is_edit else None

    async def _store(self, request: Request[Any], subject: object) -> None:
        try:
            await self._mirror.call(request)
        except RefusedError as error:
            kept = self.tr("Your text comes back when you comment on the same lines.")
            self._mirror.failed.emit(f"{worded_error(error)}\n{kept}")
        else:
            self._set_aside.pop(subject, None)

    def _open(self, place: RowPosition) -> None:
        selected = self._view.viewport.selection
        selection = selected if selected and selected.holds(place) else Selection(place, place)
        self.save()
        if self.box:
            self.box.editor.setFocus()
        elif isinstance(place.row, CommentRow) and selection.anchor == place:
            comment = place.row.comment
            about = LineRange(comment.side, comment.line, comment.end_line)
            if not comment.can_be_edited:
                self._begin(about, place)
                return
            self._request_for = lambda text: (
                EditComment(comment_id=comment.id, text=text) if text else DeleteComment(comment_id=comment.id)
            )
            self._show_box(comment.id, about, comment.text, place)
        elif lines := selection.line_range():
            last_index = selection.lines()[-1][0]
            self._begin(lines, place._replace(row_index=last_index, row=place.section.rows[last_index]))

    def _begin(self, lines: LineRange, place: RowPosition) -> None:
        """Open the box for a new comment, under that row."""
        path = place.section.file.path
        # The engine finds these lines in the version that was shown, and follows them from there.
        request = AddComment(
            member_id=self._view.document.member_id,
            path=path,
            side=lines.side,
            line=lines.first,
            end_line=lines.last,
            text="",
            content_id=place.section.content_id(lines.side),
        )
        self._request_for = lambda text: request.model_copy(update={"text": text})
        self._show_box((path, lines), lines, "", place)

    def _show_box(self, subject: object, about: LineRange, text: str, place: RowPosition) -> None:
        self._subject = subject
        box = self.box = CommentBox(about, self._set_aside.get(subject, text))
        box.submitted.connect(self.save)
        box.cancelled.connect(self._close)
        box.grew.connect(self._view.viewport.reveal_inset, Qt.ConnectionType.QueuedConnection)
        self._view.viewport.set_inset(box, place)
        box.editor.setFocus()

    def _close(self) -> None:
        if box := self.box:
            self._set_aside[self._subject] = box.editor.text()
            self.box = None
            if box.isAncestorOf(box.window().focusWidget()):
                self._view.setFocus()
            self._view.viewport.set_inset(None)
            box.hide()
            box.deleteLater()

    def _delete(self, place: RowPosition) -> None:
        if isinstance(place.row, CommentRow):
            comment = place.row.comment
            if comment.can_be_edited:
                self._set_aside[comment.path, LineRange(comment.side, comment.line, comment.end_line)] = comment.text
            self._mirror.request(DeleteComment(comment_id=comment.id))
