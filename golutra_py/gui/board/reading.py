"""A scrolling piece of Markdown."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.markdown import write_markdown
from golutra_py.gui.widgets.basics import copy_text, smooth_painter

_WIDEST = 820


class Reading(QAbstractScrollArea):
    """Shows Markdown. The copy key copies all of it. Signals: link_clicked(target)."""

    link_clicked = Signal(str)

    def __init__(self, name: str, margin: int) -> None:
        super().__init__()
        self.source = ""
        self.canvas = Canvas(0, 0)
        self._margin = margin
        self.setAccessibleName(name)
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.verticalScrollBar().setSingleStep(24)
        theme().changed.connect(self._lay_out)

    def show_source(self, source: str) -> None:
        if source != self.source:
            self.verticalScrollBar().setValue(0)
        self.source = source
        self.setAccessibleDescription(source)
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = self.verticalScrollBar().value()
        with smooth_painter(self.viewport()) as painter:
            painter.translate(0, -top)
            self.canvas.paint(painter, top, top + self.height(), {})
            for control in self.canvas.controls_between(top, top + self.height()):
                control.paint(painter, hovered=False, done=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position() + QPointF(0, self.verticalScrollBar().value())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if control := self.canvas.control_at(point):
            control.run()
        elif (text := self.canvas.text_at(point)) and (link := text.paragraph.link_at(point - text.origin)):
            self.link_clicked.emit(link)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_text(self.source)
        else:
            super().keyPressEvent(event)

    def _write(self, canvas: Canvas) -> None:
        write_markdown(canvas, self.source)

    def _lay_out(self) -> None:
        canvas = self.canvas = Canvas(self._margin, min(self.viewport().width() - self._margin, _WIDEST))
        canvas.y = self._margin
        self._write(canvas)
        self.verticalScrollBar().setRange(0, max(0, int(canvas.y) + self._margin - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()
