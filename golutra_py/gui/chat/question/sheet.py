"""Shows the whole of what a member asks: plain text, a diff or Markdown."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QMenu, QSizePolicy

from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.diff import read_diff, write_diff
from golutra_py.gui.transcript.selection import Selection, Spot
from golutra_py.gui.transcript.text import SMALL_CODE
from golutra_py.gui.widgets.basics import copy_text, pop_up, smooth_painter

_PADDING_X, _PADDING_Y = 10, 7
_BAR_WIDTH = 10
_LOWEST = 38
_SHARE_OF_WINDOW = 0.42  # it scrolls once it takes this much of the height


class Content(NamedTuple):
    text: str = ""
    diff: str = ""
    is_markdown: bool = False


class Sheet(QAbstractScrollArea):
    """Is as high as its content while there is room, and then scrolls. Signals: link_clicked(target)."""

    link_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.content = Content()
        self.canvas = Canvas(0, 0)
        self._selection: Selection | None = None
        set_role(self, "sheet")
        self.setAccessibleName(self.tr("What it asks"))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(SMALL_CODE.line_height)
        theme().changed.connect(self._on_theme_changed)

    def show_content(self, content: Content) -> None:
        self.content = content
        self.setAccessibleDescription(self.source())
        self.setVisible(bool(self.source()))
        self._lay_out()
        self.verticalScrollBar().setValue(0)

    def source(self) -> str:
        return f"{self.content.text}\n{self.content.diff}".strip()

    def sizeHint(self) -> QSize:
        return QSize(200, max(self._lowest(), min(self._whole(), round(self.window().height() * _SHARE_OF_WINDOW))))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self._lowest())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.canvas.right != self._right():
            self._lay_out()
        self._fit_bar()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = self.verticalScrollBar().value()
        with smooth_painter(self.viewport()) as painter:
            painter.setClipRect(event.rect())
            painter.translate(0, -top)
            selected = self._selection.ranges(0, self.canvas) if self._selection else {}
            self.canvas.paint(painter, top, top + self.height(), selected)
            for control in self.canvas.controls_between(top, top + self.height()):
                control.paint(painter, hovered=False, done=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            spot = Spot.nearest(self._point(event), 0, self.canvas)
            self._select(Selection(spot, spot))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._selection and event.buttons() & Qt.MouseButton.LeftButton:
            self._select(self._selection._replace(end=Spot.nearest(self._point(event), 0, self.canvas)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._selected_text():
            return
        point = self._point(event)
        if control := self.canvas.control_at(point):
            control.run()
        elif (text := self.canvas.text_at(point)) and (link := text.paragraph.link_at(point - text.origin)):
            self.link_clicked.emit(link)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.addAction(self.tr("Copy"), self._copy)
        pop_up(menu, event.globalPos())

    def _copy(self) -> None:
        copy_text(self._selected_text() or self.source())

    def _selected_text(self) -> str:
        return "".join(self._selection.pieces(0, self.canvas)[1:]) if self._selection else ""

    def _select(self, selection: Selection | None) -> None:
        self._selection = selection
        self.viewport().update()

    def _point(self, event: QMouseEvent) -> QPointF:
        return event.position() + QPointF(0, self.verticalScrollBar().value())

    def _whole(self) -> int:
        return round(self.canvas.y) + 2 * self.frameWidth()

    def _lowest(self) -> int:
        return min(_LOWEST, self._whole())

    def _right(self) -> int:
        """Return where lines end. The scroll bar's room is always kept, so that its coming breaks no line anew."""
        return self.width() - _PADDING_X - _BAR_WIDTH

    def _lay_out(self) -> None:
        text, diff, is_markdown = self.content
        canvas = self.canvas = Canvas(_PADDING_X, self._right())
        canvas.y = _PADDING_Y
        if is_markdown:
            from golutra_py.gui.transcript.markdown import write_markdown  # its libraries would delay the first paint

            write_markdown(canvas, text)
        else:
            for line in text.strip("\n").splitlines():
                canvas.write(line, SMALL_CODE)
        if diff:
            canvas.y += 6 if text.strip() else 0
            write_diff(canvas, list(read_diff(diff)))
        canvas.y += _PADDING_Y
        self._select(None)
        self._fit_bar()
        self.updateGeometry()

    def _fit_bar(self) -> None:
        bar = self.verticalScrollBar()
        bar.setPageStep(self.viewport().height())
        bar.setRange(0, max(0, round(self.canvas.y) - self.viewport().height()))

    def _on_theme_changed(self) -> None:
        self._lay_out()
