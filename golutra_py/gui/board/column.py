"""One column of the board: a heading over a list of cards, or folded to a strip."""

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, set_role, theme
from golutra_py.gui.board.card import CARD_HEIGHT, describe_card, paint_card
from golutra_py.gui.board.lanes import Lane, lane_title
from golutra_py.gui.board.tasks import Tasks
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.text import token_color
from golutra_py.gui.widgets.basics import column, plain_tooltip, smooth_painter
from golutra_py.protocol.tasks import Task

Index = QModelIndex | QPersistentModelIndex
STRIP_WIDTH = 30
CARD_GAP = 6
ROW_HEIGHT = CARD_HEIGHT + CARD_GAP
_HEADING_HEIGHT = 32
_UNLIMITED = 2**24 - 1


class _Cards(QAbstractListModel):
    def __init__(self, mirror: Mirror, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent)
        self.mirror, self.tasks = mirror, tasks
        self.shown: list[Task] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.shown)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role not in (Qt.ItemDataRole.AccessibleTextRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = describe_card(self.shown[index.row()], self.tasks.by_id, self.mirror.members)
        return plain_tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _Delegate(QStyledItemDelegate):
    def __init__(self, cards: _Cards) -> None:
        super().__init__(cards)
        self._cards = cards

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cards, flags = self._cards, QStyle.StateFlag
        outline = "border_strong" if option.state & flags.State_MouseOver else "border"
        outline = "accent" if option.state & flags.State_Selected else outline
        area = QRectF(option.rect).adjusted(5, 0, -5, -CARD_GAP)
        painter.save()
        paint_card(painter, area, cards.shown[index.row()], cards.tasks.by_id, cards.mirror.members, outline)
        painter.restore()


class CardList(QListView):
    """Follows a drag by itself, since Qt's own runs a nested event loop, which asyncio cannot share.

    Signals:
        chosen(Task): the keyboard or the pointer came to it. opened(Task).
        stepped(direction): Left or Right was pressed.
        dragged(Task, global position), dropped(Task, global position), drag_cancelled.
    """

    chosen = Signal(object)
    opened = Signal(object)
    stepped = Signal(int)
    dragged = Signal(object, QPoint)
    dropped = Signal(object, QPoint)
    drag_cancelled = Signal()

    def __init__(self, mirror: Mirror, tasks: Tasks) -> None:
        super().__init__()
        self._cards = _Cards(mirror, tasks, self)
        self._pressed: tuple[Task, QPoint] | None = None
        self._is_dragging = False
        set_role(self, "bare")
        self.setModel(self._cards)
        self.setItemDelegate(_Delegate(self._cards))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalScrollBar().setSingleStep(24)
        self.selectionModel().selectionChanged.connect(self._on_selected)

    @property
    def tasks(self) -> list[Task]:
        return self._cards.shown

    def show_tasks(self, tasks: list[Task]) -> None:
        if [each.id for each in tasks] == [each.id for each in self.tasks]:
            self._cards.shown = tasks
            self.viewport().update()
            return
        offset = self.verticalScrollBar().value()
        self._cards.beginResetModel()
        self._cards.shown = tasks
        self._cards.endResetModel()
        if offset:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(offset)

    def task_at(self, point: QPoint) -> Task | None:
        index = self.indexAt(point)
        return self.tasks[index.row()] if index.isValid() else None

    def select_row(self, row: int, *, reveal: bool = True) -> None:
        self.setAutoScroll(reveal)
        self.setCurrentIndex(self._cards.index(row))
        self.setAutoScroll(True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        task = self.task_at(point := event.position().toPoint())
        self._pressed = (task, point) if task and event.button() == Qt.MouseButton.LeftButton else None
        if task:
            self.select_row(self.indexAt(point).row(), reveal=False)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed:
            distance = (event.position().toPoint() - self._pressed[1]).manhattanLength()
            self._is_dragging |= distance > QApplication.startDragDistance()
            if self._is_dragging:
                self.dragged.emit(self._pressed[0], event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, was_dragging, self._pressed, self._is_dragging = self._pressed, self._is_dragging, None, False
        if pressed and was_dragging:
            self.dropped.emit(pressed[0], event.globalPosition().toPoint())
        elif pressed:
            self.opened.emit(pressed[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key == Qt.Key.Key_Escape and self._is_dragging:
            self._pressed, self._is_dragging = None, False
            self.drag_cancelled.emit()
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped.emit(-1 if key == Qt.Key.Key_Left else 1)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.opened.emit(self.tasks[self.currentIndex().row()])
        elif event.text():
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _on_selected(self) -> None:
        if selected := self.selectedIndexes():
            self.chosen.emit(self.tasks[selected[0].row()])


class Column(QWidget):
    """Shows the tasks of one state as cards. Signals: unfold_requested."""

    unfold_requested = Signal()

    def __init__(self, lane: Lane, mirror: Mirror, tasks: Tasks) -> None:
        super().__init__()
        self.lane = lane
        self.folded = False
        self._outline = ""
        self.cards = CardList(mirror, tasks)
        self.cards.setAccessibleName(lane_title(lane))
        self.cards.setMinimumWidth(STRIP_WIDTH)
        self.setLayout(column(self.cards, margins=(1, _HEADING_HEIGHT, 1, 4)))

    def set_folded(self, folded: bool) -> None:
        self.folded = folded
        self.cards.setHidden(folded)
        self.setMinimumWidth(STRIP_WIDTH)
        self.setMaximumWidth(STRIP_WIDTH if folded else _UNLIMITED)
        self.setCursor(Qt.CursorShape.PointingHandCursor if folded else Qt.CursorShape.ArrowCursor)

    def set_outline(self, color: str) -> None:
        """Mark the column as the place where a dragged card would land. An empty `color` takes the mark away."""
        if color != self._outline:
            self._outline = color
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.folded:
            self.unfold_requested.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, title = theme().colors, lane_title(self.lane)
        with smooth_painter(self) as painter:
            painter.setPen(token_color(self._outline) if self._outline else colors.sidebar)
            painter.setBrush(colors.sidebar)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            line = QRectF(14, 0, self.width() - 14, _HEADING_HEIGHT)
            if self.folded and not title.isascii():  # Chinese is written downwards, not turned
                painter.setFont(theme().ui_font(CAPTION_PX, QFont.Weight.DemiBold))
                painter.setPen(colors.text)
                stacked = "\n".join([*title, str(len(self.cards.tasks))])
                painter.drawText(self.rect().adjusted(0, 8, 0, 0), Qt.AlignmentFlag.AlignHCenter, stacked)
                return
            if self.folded:
                painter.rotate(90)
                line = QRectF(12, -STRIP_WIDTH, self.height(), STRIP_WIDTH)
            painter.setFont(theme().ui_font(CAPTION_PX, QFont.Weight.DemiBold))
            painter.setPen(colors.text)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, title)
            line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(title) + 8)
            painter.setFont(theme().ui_font(CAPTION_PX))
            painter.setPen(colors.text_muted)
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, str(len(self.cards.tasks)))
