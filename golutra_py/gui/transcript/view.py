"""The widget that shows a conversation."""

import sys
import time

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, Signal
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
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QScrollBar, QToolTip, QWidget

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.wording import worded
from golutra_py.gui.state.history import History
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.transcript.item import DeliveryOffer, MessageAction
from golutra_py.gui.transcript.links import FileReference, file_reference, is_web_link
from golutra_py.gui.transcript.menu import message_menu
from golutra_py.gui.transcript.pointer import Pointer
from golutra_py.gui.transcript.rows import Rows
from golutra_py.gui.transcript.scroller import BOTTOM_PADDING, Placed, Scroller
from golutra_py.gui.transcript.selection import Selection
from golutra_py.gui.transcript.text import forget_theme
from golutra_py.gui.widgets.basics import button, copy_text, plain_tooltip, pop_up
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId
from golutra_py.protocol.models import Conversation, Message
from golutra_py.protocol.requests import MarkRead, Request

WHEEL_NOTCH_PX = 72
LOAD_WITHIN = 25  # messages from either end of those loaded
LONGEST_PAUSE_MS = 1000
_SPOKEN_CHARACTERS = 2000
_FILL_A_VIEW = 30  # messages
_BAR_STEPS = 10_000  # for each message


class TranscriptView(QWidget):
    """Shows a conversation, loads more of it as the user scrolls, and marks what was seen as read.

    Up and Down move from message to message, and Enter opens a menu of all that one offers.

    Signals:
        terminal_requested(member id), file_requested(FileReference, the Message that names it or None)
        changes_requested(Message), undo_requested(Message), undo_more_requested(Message): of a reply's turn
    """

    terminal_requested = Signal(int)
    changes_requested = Signal(object)
    undo_requested = Signal(object)
    undo_more_requested = Signal(object)
    file_requested = Signal(object, object)

    def __init__(self, mirror: Mirror, message_actions: list[MessageAction]) -> None:
        super().__init__()
        self._mirror = mirror
        self.history = History(mirror)
        self.rows = Rows(mirror, self.history, self)
        self.scroller = Scroller(self.history, self.rows)
        self.message_actions: list[MessageAction] = [self._copy_action, *message_actions]
        self.notice_actions: list[MessageAction] = []
        self.delivery_actions: list[DeliveryOffer] = []
        self.pointer = Pointer(self, self.scroller)
        self.pointer.scrolled.connect(self.refresh)
        self.pointer.link_clicked.connect(self._open_link)
        self.current: MessageId | None = None  # the message that the keyboard is on, or that was jumped to
        self._destination: tuple[MessageId | None, float] | None = None  # where to go once the history has loaded
        self._hit_to_show: MessageId | None = None  # a message's id
        self._unread_after: int | None = None
        self._marked_read = 0
        self._layout_ms = 0

        self._bar = QScrollBar(Qt.Orientation.Vertical, self)
        self._bar.valueChanged.connect(self._on_bar_moved)
        self._bar.sliderReleased.connect(self.refresh)
        self.latest_button = button(self.tr("Jump to latest"), self.jump_to_latest)
        self.latest_button.setParent(self)
        self.latest_button.hide()
        self._clock = QTimer(self, singleShot=True, interval=1000)
        self._clock.timeout.connect(self.update)
        self._pending_refresh = QTimer(self, singleShot=True)
        self._pending_refresh.timeout.connect(self.refresh)

        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(self.tr("Messages"))
        self.history.changed.connect(self._on_history_changed)
        self.history.reloaded.connect(self._on_history_reloaded)
        self.rows.thumbnails.loaded.connect(self._refresh_soon)
        mirror.team_changed.connect(self._refresh_soon)
        mirror.synced.connect(self._on_synced)
        mirror.link.changed.connect(self._refresh_soon)
        theme().changed.connect(self._on_theme_changed)

    def show_conversation(self, conversation: Conversation) -> None:
        """Opens at the first unread message, or else at the end."""
        self.pointer.selection = self.current = self.rows.first_unread = self._hit_to_show = None
        self.scroller.placed = []
        self._marked_read = conversation.read_up_to
        self._unread_after = conversation.read_up_to if conversation.unread else None
        self._load(conversation.id, MessageId(conversation.read_up_to + 1) if conversation.unread else None, -48)

    def show_closed(self, conversation_id: ConversationId) -> None:
        """Open at the end of a chat that can only be read."""
        self._marked_read = sys.maxsize
        self._load(conversation_id, None, 0)

    def show_only(self, messages: list[Message], most_height: int) -> None:
        """Open at the first of these messages, which can only be read, and take the height that they need."""
        self.history.hold_only(messages)
        height = BOTTOM_PADDING + sum(self.rows[index].y for index in range(min(len(messages), _FILL_A_VIEW)))
        self.setFixedHeight(min(round(height), most_height))
        self._go(MessageId(0), 0)

    def jump_to(self, message_id: MessageId, query: str = "") -> None:
        """Bring any message of the conversation into view, and mark it and the first word of the query in it."""
        self.current = message_id
        if words := tuple(query.casefold().split()):
            self.rows.seek(message_id, words)
            self._hit_to_show = message_id
        self._go(message_id, -self.height() // 4)

    def jump_to_latest(self) -> None:
        self._go(None, 0)

    def clear_unread_line(self) -> None:
        self._unread_after = self.rows.first_unread = None

    def selected_text(self) -> str:
        return self.pointer.selection.text(self.history, self.rows) if self.pointer.selection else ""

    def scroll_by(self, pixels: float) -> None:
        self.scroller.scroll_by(pixels)
        self.refresh()

    def scroll_pages(self, pages: int) -> None:
        self.scroll_by(pages * self.height() * 0.85)

    def open_terminal(self, member_id: MemberId) -> None:
        self.terminal_requested.emit(member_id)

    def open_file(self, reference: FileReference, message: Message | None) -> None:
        self.file_requested.emit(reference, message)

    def show_changes(self, reply: Message) -> None:
        self.changes_requested.emit(reply)

    def undo_turn(self, reply: Message) -> None:
        self.undo_requested.emit(reply)

    def undo_more(self, reply: Message) -> None:
        self.undo_more_requested.emit(reply)

    def request(self, request: Request[None]) -> None:
        self._mirror.request(request)

    def toggle(self, message_id: MessageId, part: str) -> None:
        self.scroller.hold()
        if self.scroller.anchor == message_id and part == "text":
            before = self.rows[self.history.index(message_id)].y
            self.rows.toggle(message_id, part)
            self.scroller.offset += min(0, self.rows[self.history.index(message_id)].y - before)
        else:
            self.rows.toggle(message_id, part)
        self.refresh()

    def refresh(self) -> None:
        self._pending_refresh.stop()
        if not self.isVisible():
            return
        self.rows.width = self.width()
        began = time.monotonic()
        self._show_hit()
        self.scroller.place(self.height())
        self._layout_ms = round(1000 * (time.monotonic() - began))
        self.latest_button.setVisible(self.scroller.anchor is not None and bool(self.scroller.placed))
        if not self._bar.isSliderDown():
            self._update_bar()
            if self.scroller.placed and self._mirror.link.state is LinkState.UP:
                self._load_more()
                self._mark_read()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme().colors.background)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(event.rect())
            for placed in self.scroller.placed:
                painter.translate(0, placed.top)
                self._paint_row(painter, placed)
                painter.translate(0, -placed.top)
        if any(placed.canvas.ticking for placed in self.scroller.placed) and not self._clock.isActive():
            self._clock.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._bar.setGeometry(self.width() - 10, 0, 10, self.height())
        size = self.latest_button.sizeHint()
        self.latest_button.setGeometry(
            (self.width() - size.width()) // 2, self.height() - size.height() - 8, size.width(), size.height()
        )
        self.refresh()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_by(-(event.pixelDelta().y() or event.angleDelta().y() / 120 * WHEEL_NOTCH_PX))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.WindowActivate):
            self._refresh_soon()
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            control, link = self.pointer.target_at(QPointF(event.pos()))
            tip = control.label if control and control.look in ("icon", "area") else link
            QToolTip.showText(event.globalPos(), plain_tooltip(tip), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.current = None
        self.pointer.press(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.pointer.double_click(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if QApplication.clipboard().supportsSelection() and (text := self.selected_text()):
            QApplication.clipboard().setText(text, QClipboard.Mode.Selection)
        self.pointer.release(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer.hover(None, None)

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
            self.pointer.selection = Selection.of_message(current.message.id, current.canvas)
            self.update()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(-1 if key == Qt.Key.Key_Up else 1)
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.scroll_pages(-1 if key == Qt.Key.Key_PageUp else 1)
        elif key == Qt.Key.Key_Home:
            self._go(MessageId(0), 0)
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
        elif placed := self.pointer.row_at(point):
            link = self.pointer.target_at(point)[1]
            pop_up(self._menu(placed, [link] if link else []), event.globalPos())

    def _show_menu_for(self, placed: Placed) -> None:
        texts = sorted(placed.canvas.texts, key=lambda text: text.bottom < -placed.top)  # from the top of the view
        links = dict.fromkeys(link for text in texts for _, _, link in text.paragraph.links)
        corner = QPoint(int(placed.canvas.left), int(max(0, placed.top + placed.canvas.content_top)) + 24)
        pop_up(self._menu(placed, list(links)), self.mapToGlobal(corner))

    def _menu(self, placed: Placed, links: list[str]) -> QMenu:
        text, actions = self.selected_text(), self.message_actions
        return message_menu(self, placed, selected_text=text, actions=actions, links=links, open_link=self._open_link)

    def _open_link(self, link: str, message: Message) -> None:
        if reference := file_reference(link):
            self.open_file(reference, message)
        elif is_web_link(link):
            self._mirror.open_in_browser(link)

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

    def _current_row(self) -> Placed | None:
        return next((each for each in self.scroller.placed if each.message.id == self.current), None)

    def _show_hit(self) -> None:
        """Once the message that a search found has loaded, select the word and scroll to it if it lies far down."""
        message_id = self._hit_to_show
        if message_id is None or self._destination or not self.history.holds(message_id):
            return
        self._hit_to_show = None
        canvas = self.rows[self.history.index(message_id)]
        self.pointer.selection = Selection.of_first(self.rows.sought[message_id], message_id, canvas)
        if self.pointer.selection and (top := canvas.texts[self.pointer.selection.origin.text].top) > self.height() / 2:
            self.scroller.move_to(message_id, top - self.height() // 3)

    def _refresh_soon(self) -> None:
        """A burst of events is laid out once, and a long streaming reply leaves most of the time for typing."""
        if not self._pending_refresh.isActive():
            self._pending_refresh.start(min(2 * self._layout_ms, LONGEST_PAUSE_MS))

    def _paint_row(self, painter: QPainter, placed: Placed) -> None:
        canvas, message_id = placed.canvas, placed.message.id
        top, bottom = -placed.top, self.height() - placed.top
        canvas.paint(
            painter, top, bottom, self.pointer.selection.ranges(message_id, canvas) if self.pointer.selection else {}
        )
        hover_controls = canvas.hover_controls if message_id == self.pointer.hovered_message else []
        for control in canvas.controls_between(top, bottom) + hover_controls:
            control.paint(
                painter, hovered=control is self.pointer.hovered_control, done=control is self.pointer.just_copied
            )
        if message_id == self.current:
            painter.setPen(theme().colors.accent)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            outline = QRectF(8.5, canvas.content_top - 0.5, self.width() - 21, canvas.y - canvas.content_top)
            painter.drawRoundedRect(outline, 8, 8)

    def _copy_action(self, message: Message) -> Control | None:
        if not message.text:
            return None
        return Control(self.tr("Copy as Markdown"), lambda: copy_text(message.text), "copy", copies=True)

    def _go(self, message_id: MessageId | None, offset: float) -> None:
        history = self.history
        at_hand = not history.has_newer if message_id is None else history.holds(message_id)
        if (at_hand or history.is_apart) and history.loaded and self._destination is None:
            self.scroller.move_to(message_id, offset)
            self.refresh()
        elif history.conversation_id is not None:
            self._load(history.conversation_id, message_id, offset)

    def _load(self, conversation_id: ConversationId, around: MessageId | None, offset: float) -> None:
        self._destination = around, offset
        self.history.open(conversation_id, around)

    def _load_more(self) -> None:
        if self.scroller.placed[0].index_ < LOAD_WITHIN:
            self.history.load_older()
        if self.scroller.placed[-1].index_ >= len(self.rows) - LOAD_WITHIN:
            self.history.load_newer()

    def _mark_read(self) -> None:
        # A reply that is still streaming stays unread, so that its end is noticed from another conversation.
        seen = max((each.message.id for each in self.scroller.placed if not each.message.streaming), default=0)
        if seen <= self._marked_read or self.history.conversation_id is None:
            return
        if self.isActiveWindow():
            self._marked_read = seen
            self.request(MarkRead(conversation_id=self.history.conversation_id, up_to=seen))
        elif self._unread_after is None:
            self._unread_after = self._marked_read
            self._on_history_changed()

    def _update_bar(self) -> None:
        position, furthest = self.scroller.extent(self.height())
        self._bar.blockSignals(True)
        self._bar.setRange(0, round(furthest * _BAR_STEPS))
        self._bar.setPageStep(round((len(self.rows) - furthest) * _BAR_STEPS))
        self._bar.setValue(round(position * _BAR_STEPS))
        self._bar.blockSignals(False)
        self._bar.setVisible(furthest > 0)

    def _on_bar_moved(self, value: int) -> None:
        index, part = divmod(value, _BAR_STEPS)
        if index < len(self.rows):
            past_the_end = self.height() if value == self._bar.maximum() else 0
            self.scroller.move_to(
                self.history.messages[index].id, self.rows[index].y * part / _BAR_STEPS + past_the_end
            )
            self.refresh()

    def _on_history_changed(self) -> None:
        if self._unread_after is not None and self.rows.first_unread is None:
            unread = self.history.messages[self.history.index(self._unread_after + 1) :]
            self.rows.first_unread = next(
                (each.id for each in unread if each.author_kind != "user" and not each.is_from_app), None
            )
        self.rows.prune()
        if not self.history.messages:
            self.scroller.placed = []
        self._refresh_soon()

    def _on_history_reloaded(self) -> None:
        if self._destination:
            self.scroller.move_to(*self._destination)
            self._destination = None
        self._on_history_changed()
        self.refresh()

    def _on_synced(self) -> None:
        conversation_id = self.history.conversation_id
        if conversation_id is not None and conversation_id in self._mirror.conversations:
            self._marked_read = self._mirror.conversations[conversation_id].read_up_to
            self._load(conversation_id, *(self._destination or (self.scroller.anchor, self.scroller.offset)))

    def _on_theme_changed(self) -> None:
        forget_theme()
        self.rows.clear()
        self.refresh()
