"""What the mouse does in a transcript."""

from PySide6.QtCore import QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QWidget

from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.transcript.links import can_open
from golutra_py.gui.transcript.scroller import Placed, Scroller
from golutra_py.gui.transcript.selection import Selection, Spot
from golutra_py.protocol.ids import MessageId

COPIED_MS = 1200


class Pointer(QObject):
    """Hovers, clicks controls and links, and selects text by dragging.

    Signals: scrolled, when a drag past the edge has moved the scroller; link_clicked(link, Message).
    """

    scrolled = Signal()
    link_clicked = Signal(str, object)

    def __init__(self, widget: QWidget, scroller: Scroller) -> None:
        super().__init__(widget)
        self._widget = widget
        self._scroller = scroller
        self.selection: Selection | None = None
        self.hovered_message: int | None = None
        self.hovered_control: Control | None = None
        self.just_copied: Control | None = None
        self._pressed: tuple[str, QPointF] | None = None  # the label or link under a press, and where
        self._dragged_to: QPointF | None = None
        self._edge_scroll = QTimer(self, interval=30)
        self._edge_scroll.timeout.connect(self._extend_selection)
        self._copied_timer = QTimer(self, singleShot=True, interval=COPIED_MS)
        self._copied_timer.timeout.connect(self._on_copied_timeout)

    def press(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position()
        control, link = self.target_at(point)
        self._pressed = control.label if control else link, point
        if not control:
            spot = self._spot_at(point)
            extends = self.selection if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else None
            self.selection = Selection(extends.origin if extends else spot, spot) if spot else None
            self._dragged_to = point
        self._widget.update()

    def double_click(self, event: QMouseEvent) -> None:
        placed, spot = self.row_at(event.position()), self._spot_at(event.position())
        if self.target_at(event.position())[0]:
            self.press(event)
        elif placed and spot and placed.canvas.texts:
            self.selection = Selection.of_word(spot, placed.canvas)
            self._widget.update()

    def move(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._dragged_to is not None:
            self._dragged_to = point
            self._extend_selection()
            return
        placed, (control, link) = self.row_at(point), self.target_at(point)
        shape = Qt.CursorShape.ArrowCursor
        if control or can_open(link):
            shape = Qt.CursorShape.PointingHandCursor
        elif placed and placed.canvas.text_at(point - QPointF(0, placed.top)):
            shape = Qt.CursorShape.IBeamCursor
        self._widget.setCursor(shape)
        self.hover(placed.message.id if placed else None, control)

    def release(self, event: QMouseEvent) -> None:
        pressed, self._pressed, self._dragged_to = self._pressed, None, None
        self._edge_scroll.stop()
        if not pressed or (event.position() - pressed[1]).manhattanLength() > QApplication.startDragDistance():
            return
        # Compared by label: streaming may have replaced the control, or moved another under the pointer.
        control, link = self.target_at(event.position())
        if control and control.label == pressed[0]:
            self._activate(control)
        elif link and link == pressed[0] and (placed := self.row_at(event.position())):
            self.link_clicked.emit(link, placed.message)

    def hover(self, message_id: MessageId | None, control: Control | None) -> None:
        if (message_id, control) != (self.hovered_message, self.hovered_control):
            self.hovered_message, self.hovered_control = message_id, control
            self._widget.update()

    def row_at(self, point: QPointF) -> Placed | None:
        return next((each for each in self._scroller.placed if 0 <= point.y() - each.top < each.canvas.y), None)

    def target_at(self, point: QPointF) -> tuple[Control | None, str]:
        if (placed := self.row_at(point)) is None:
            return None, ""
        point = point - QPointF(0, placed.top)
        text = placed.canvas.text_at(point)
        link = text.paragraph.link_at(point - text.origin) if text else ""
        return None if link else placed.canvas.control_at(point), link

    def _spot_at(self, point: QPointF) -> Spot | None:
        rows = self._scroller.placed
        if not rows:
            return None
        placed = self.row_at(point) or (rows[0] if point.y() < rows[0].top else rows[-1])
        return Spot.nearest(point - QPointF(0, placed.top), placed.message.id, placed.canvas)

    def _activate(self, control: Control) -> None:
        control.run()
        if control.copies:
            self.just_copied = control
            self._copied_timer.start()
            self._widget.update()

    def _on_copied_timeout(self) -> None:
        self.just_copied = None
        self._widget.update()

    def _extend_selection(self) -> None:
        point = self._dragged_to
        if point is None or self.selection is None:
            return
        self._scroller.hold()
        if beyond := min(point.y(), 0) + max(point.y() - self._widget.height(), 0):
            self._scroller.scroll_by(beyond / 2)
            self.scrolled.emit()
            self._edge_scroll.start()
        else:
            self._edge_scroll.stop()
        if spot := self._spot_at(point):
            self.selection = self.selection._replace(end=spot)
        self._widget.update()
