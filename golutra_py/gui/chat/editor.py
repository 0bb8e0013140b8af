"""The text box of the composer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import QDropEvent, QImage, QInputMethodEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from golutra_py.gui.appearance.theme import BODY_PX, set_role, theme

_LOWEST, _HIGHEST = 32, 200  # one line of Chinese is taller than one of English


def attachments_in(data: QMimeData) -> list[Path | QImage]:
    """Spreadsheets and word processors offer a picture of copied text too; the text is what was meant."""
    files: list[Path | QImage] = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
    return files or ([QImage(data.imageData())] if data.hasImage() and (data.hasUrls() or not data.text()) else [])


class Editor(QTextEdit):
    """Plain text that grows with its content. `first_taker` may take a key before the editor does.

    Signals:
        submitted; typed: the user changed the text; focus_changed.
        page_requested(-1 or 1), to scroll the transcript.
        attached(list): files or an image were dropped or pasted.
    """

    submitted = Signal()
    typed = Signal()
    focus_changed = Signal()
    page_requested = Signal(int)
    attached = Signal(object)

    def __init__(self, first_taker: Callable[[QKeyEvent], bool]) -> None:
        self._first_taker = first_taker
        self._composing = False
        super().__init__()
        set_role(self, "bare")
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.setFont(theme().ui_font(BODY_PX))
        self.setFixedHeight(_LOWEST)
        self.document().setDocumentMargin(5)
        self.document().documentLayout().documentSizeChanged.connect(self._on_size_changed)

    def text(self) -> str:
        """Unlike `toPlainText`, this keeps no-break spaces."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def set_text(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def event(self, event: QEvent) -> bool:
        # Here, because Tab never gets as far as keyPressEvent.
        is_key = event.type() == QEvent.Type.KeyPress and not self._composing
        if is_key and isinstance(event, QKeyEvent) and self._first_taker(event):
            return True
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.focus_changed.emit()
        return super().event(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)
        if event.commitString():
            self.typed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown) and not self.verticalScrollBar().maximum():
            self.page_requested.emit(-1 if key == Qt.Key.Key_PageUp else 1)
        elif key not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
            if key == Qt.Key.Key_Backspace or (event.text() and event.text().isprintable()):
                self.typed.emit()
        elif self._composing:
            event.accept()  # this Enter belongs to the input method
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
            self.ensureCursorVisible()
        else:
            self.submitted.emit()

    def dropEvent(self, event: QDropEvent) -> None:
        super().dropEvent(event)
        if event.mimeData().hasUrls():
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the file

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasImage() or source.hasUrls() or super().canInsertFromMimeData(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if attachments := attachments_in(source):
            self.attached.emit(attachments)
        else:
            super().insertFromMimeData(source)

    def _on_size_changed(self) -> None:
        wanted = round(self.document().size().height())
        self.setFixedHeight(max(_LOWEST, min(wanted, _HIGHEST)))
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAsNeeded if wanted > _HIGHEST else policy.ScrollBarAlwaysOff)
