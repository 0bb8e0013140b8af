"""Shows source code with line numbers, syntax colours and one marked line."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTextCharFormat, QTextCursor, QTextFormat, QTextLayout
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.transcript.text import Span, token_color, utf16_length

_GAP = 12


class SourceView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self._gutter = _Gutter(self)
        self._uncolored: dict[int, tuple[Span, ...]] = {}  # by line, counted from 0
        set_role(self, "source")
        self.setFont(theme().mono_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(4 * self.fontMetrics().horizontalAdvance(" "))
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.updateRequest.connect(self._on_update_requested)

    @property
    def line(self) -> int:
        """The line of the cursor, counted from 1."""
        return self.textCursor().blockNumber() + 1

    def show_text(self, text: str, line: int | None) -> None:
        self._uncolored = {}
        self.setPlainText(text)
        self.setViewportMargins(self.fontMetrics().horizontalAdvance(str(self.blockCount())) + 2 * _GAP, 0, 0, 0)
        self._place_gutter()
        if line and line <= self.blockCount():
            self.setTextCursor(QTextCursor(self.document().findBlockByNumber(line - 1)))
            mark = QTextEdit.ExtraSelection()
            mark.cursor = self.textCursor()
            mark.format.setBackground(theme().colors.selected)
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            self.setExtraSelections([mark])
            self.centerCursor()

    def set_colors(self, lines: list[tuple[Span, ...]]) -> None:
        """Take the colours of every line. Each gets its own when it comes into view."""
        self._uncolored = dict(enumerate(lines))
        self._on_update_requested()

    def lines_in_view(self) -> range:
        first = self.firstVisibleBlock().blockNumber()
        return range(first, min(first + self.height() // self.fontMetrics().height() + 2, self.blockCount()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def _place_gutter(self) -> None:
        area = self.viewport().geometry()
        self._gutter.setGeometry(0, area.top(), area.left(), area.height())

    def _on_update_requested(self) -> None:
        self._gutter.update()
        for number in self.lines_in_view():
            if spans := self._uncolored.pop(number, None):
                self.document().findBlockByNumber(number).layout().setFormats(_formats(spans))
                self.viewport().update()


def _formats(spans: tuple[Span, ...]) -> list[QTextLayout.FormatRange]:
    formats, position = [], 0
    for span in spans:
        colored, style = QTextLayout.FormatRange(), QTextCharFormat()
        style.setForeground(token_color(span.color or "text"))
        colored.start, colored.length, colored.format = position, utf16_length(span.text), style
        formats.append(colored)
        position += colored.length
    return formats


class _Gutter(QWidget):
    def __init__(self, view: SourceView) -> None:
        super().__init__(view)
        self._view = view

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self._view
        with QPainter(self) as painter:
            painter.setFont(view.font())
            painter.setPen(theme().colors.text_muted)
            for number in view.lines_in_view():
                block = view.document().findBlockByNumber(number)
                top = round(view.blockBoundingGeometry(block).translated(view.contentOffset()).top())
                area = QRect(0, top, self.width() - _GAP, view.fontMetrics().height())
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, str(number + 1))
