"""The transcript's answers to pointer and keyboard."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QClipboard,
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from golutra_py.gui.language.wording import worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.transcript.item import MessageAction
from golutra_py.gui.transcript.links import can_open, file_reference, open_web_link
from golutra_py.gui.transcript.scroller import Placed
from golutra_py.gui.transcript.selection import Selection, Spot
from golutra_py.gui.transcript.view import TranscriptView
from golutra_py.gui.widgets.basics import copy_text, literal, plain_tooltip, pop_up
from golutra_py.protocol.records import Message

COPIED_MS = 1200
_MOST_LINKS_IN_MENU = 8
_MOST_CONTROLS_IN_MENU = 20  # of more, only those in view are offered
_SPOKEN_CHARACTERS = 2000


class InteractiveTranscript(TranscriptView):
    """Adds the pointer and the keyboard to the view.

    Drag selects. Up and Down move from message to message, and Enter opens a menu of all that one offers.
    """

    def __init__(self, mirror: Mirror, message_actions: list[MessageAction]) -> None:
        super().__init__(mirror, message_actions)
        self._pressed: tuple[str, QPointF] | None = None  # the label or link under a press, and where
        self._dragged_to: QPointF | None = None
        self._edge_scroll = QTimer(self, interval=30)
        self._edge_scroll.timeout.connect(self._extend_selection)
        self._copied_timer = QTimer(self, singleShot=True, interval=COPIED_MS)
        self._copied_timer.timeout.connect(self._on_copied_timeout)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def selected_text(self) -> str:
        return self.selection.text(self.history, self.rows) if self.selection else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position()
        control, link = self._target_at(point)
        self.current = None
        self._pressed = control.label if control else link, point
        if not control:
            spot = self._spot_at(point)
            extends = self.selection if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else None
            self.selection = Selection(extends.origin if extends else spot, spot) if spot else None
            self._dragged_to = point
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        placed, spot = self._row_at(event.position()), self._spot_at(event.position())
        if self._target_at(event.position())[0]:
            self.mousePressEvent(event)
        elif placed and spot and placed.canvas.texts:
            self.selection = Selection.of_word(spot, placed.canvas)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._dragged_to is not None:
            self._dragged_to = point
            self._extend_selection()
            return
        placed, (control, link) = self._row_at(point), self._target_at(point)
        shape = Qt.CursorShape.ArrowCursor
        if control or can_open(link):
            shape = Qt.CursorShape.PointingHandCursor
        elif placed and placed.canvas.text_at(point - QPointF(0, placed.top)):
            shape = Qt.CursorShape.IBeamCursor
        self.setCursor(shape)
        self._hover(placed.message.id if placed else None, control)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed, self._dragged_to = self._pressed, None, None
        self._edge_scroll.stop()
        if QApplication.clipboard().supportsSelection() and (text := self.selected_text()):
            QApplication.clipboard().setText(text, QClipboard.Mode.Selection)
        if not pressed or (event.position() - pressed[1]).manhattanLength() > QApplication.startDragDistance():
            return
        # Compared by label: streaming may have replaced the control, or moved another under the pointer.
        control, link = self._target_at(event.position())
        if control and control.label == pressed[0]:
            self._activate(control)
        elif link and link == pressed[0] and (placed := self._row_at(event.position())):
            self._open_link(link, placed.message)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None, None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._step(0)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.current = None
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self._current_row()
        if event.matches(QKeySequence.StandardKey.Copy):
            if text := self.selected_text() or (
                current.message.text or worded(current.message.notice) if current else ""
            ):
                copy_text(text)
        elif event.matches(QKeySequence.StandardKey.SelectAll) and current:
            self.selection = Selection.of_message(current.message.id, current.canvas)
            self.update()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(-1 if key == Qt.Key.Key_Up else 1)
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.scroll_pages(-1 if key == Qt.Key.Key_PageUp else 1)
        elif key == Qt.Key.Key_Home:
            self._go(0, 0)
        elif key == Qt.Key.Key_End:
            self.jump_to_latest()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and current:
            self._show_menu_for(current)
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        point = QPointF(event.pos())
        if event.reason() == QContextMenuEvent.Reason.Keyboard and (current := self._current_row()):
            self._show_menu_for(current)
        elif placed := self._row_at(point):
            link = self._target_at(point)[1]
            pop_up(self._menu(placed, [link] if link else []), event.globalPos())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            control, link = self._target_at(QPointF(event.pos()))
            tip = control.label if control and control.look in ("icon", "area") else link
            QToolTip.showText(event.globalPos(), plain_tooltip(tip), self)
            return True
        return super().event(event)

    def _show_menu_for(self, placed: Placed) -> None:
        texts = sorted(placed.canvas.texts, key=lambda text: text.bottom < -placed.top)  # from the top of the view
        links = dict.fromkeys(link for text in texts for _, _, link in text.paragraph.links)
        corner = QPoint(int(placed.canvas.left), int(max(0, placed.top + placed.canvas.content_top)) + 24)
        pop_up(self._menu(placed, list(links)[:_MOST_LINKS_IN_MENU]), self.mapToGlobal(corner))

    def _menu(self, placed: Placed, links: list[str]) -> QMenu:
        menu = QMenu(self)
        if text := self.selected_text():
            menu.addAction(self.tr("Copy"), lambda: copy_text(text))
        offered = [control for action in self.message_actions if (control := action(placed.message))]
        own = placed.canvas.controls
        if len(own) > _MOST_CONTROLS_IN_MENU:
            own = placed.canvas.controls_between(-placed.top, self.height() - placed.top)
        for group in (offered, own, [each for link in links for each in self._link_controls(link, placed.message)]):
            menu.addSeparator()
            for control in group:
                menu.addAction(literal(control.label), control.run)
        return menu

    def _open_link(self, link: str, message: Message) -> None:
        if reference := file_reference(link):
            self.open_file(reference, message.member_id)
        else:
            open_web_link(link)

    def _link_controls(self, link: str, message: Message) -> list[Control]:
        shown = self.fontMetrics().elidedText(link, Qt.TextElideMode.ElideRight, 320)
        opening = Control(self.tr("Open {address}").format(address=shown), lambda: self._open_link(link, message))
        copying = Control(self.tr("Copy {address}").format(address=shown), lambda: copy_text(link))
        return [opening, copying] if can_open(link) else [copying]

    def _activate(self, control: Control) -> None:
        control.run()
        if control.copies:
            self._just_copied = control
            self._copied_timer.start()
            self.update()

    def _on_copied_timeout(self) -> None:
        self._just_copied = None
        self.update()

    def _hover(self, message_id: int | None, control: Control | None) -> None:
        if (message_id, control) != (self._hovered_message, self._hovered_control):
            self._hovered_message, self._hovered_control = message_id, control
            self.update()

    def _step(self, direction: int) -> None:
        if not self.scroller.placed:
            return
        current = self._current_row()
        index = current.index_ + direction if current else self.scroller.placed[-1].index_
        message = self.history.messages[max(0, min(index, len(self.rows) - 1))]
        self.current = message.id
        shown = self._current_row()
        if shown is None or shown.top < 0 or shown.top + shown.canvas.y > self.height():
            spare = max(0, self.height() - self.rows[self.history.index(message.id)].y - 10)
            self.scroller.move_to(message.id, 0 if direction < 0 else -spare)
        self.refresh()
        spoken = f"{message.author}: {(message.text or worded(message.notice))[:_SPOKEN_CHARACTERS]}"
        self.setAccessibleDescription(spoken)
        if QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, spoken))

    def _extend_selection(self) -> None:
        point = self._dragged_to
        if point is None or self.selection is None:
            return
        self.scroller.hold()
        if beyond := min(point.y(), 0) + max(point.y() - self.height(), 0):
            self.scroll_by(beyond / 2)
            self._edge_scroll.start()
        else:
            self._edge_scroll.stop()
        if spot := self._spot_at(point):
            self.selection = self.selection._replace(end=spot)
        self.update()

    def _current_row(self) -> Placed | None:
        return next((each for each in self.scroller.placed if each.message.id == self.current), None)

    def _row_at(self, point: QPointF) -> Placed | None:
        return next((each for each in self.scroller.placed if 0 <= point.y() - each.top < each.canvas.y), None)

    def _target_at(self, point: QPointF) -> tuple[Control | None, str]:
        if (placed := self._row_at(point)) is None:
            return None, ""
        point = point - QPointF(0, placed.top)
        text = placed.canvas.text_at(point)
        link = text.paragraph.link_at(point - text.origin) if text else ""
        return None if link else placed.canvas.control_at(point), link

    def _spot_at(self, point: QPointF) -> Spot | None:
        rows = self.scroller.placed
        if not rows:
            return None
        placed = self._row_at(point) or (rows[0] if point.y() < rows[0].top else rows[-1])
        return Spot.nearest(point - QPointF(0, placed.top), placed.message.id, placed.canvas)
