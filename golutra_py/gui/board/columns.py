"""The columns side by side, with the choice of a card and the dragging of one."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.board.card import CARD_HEIGHT, paint_card
from golutra_py.gui.board.column import CARD_GAP, ROW_HEIGHT, STRIP_WIDTH, CardList, Column
from golutra_py.gui.board.lanes import LANE_OF, Lane, why_not
from golutra_py.gui.board.tasks import Tasks
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import row
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.tasks import Task

_NARROWEST = 150
_GAP, _MARGIN = 6, 12
_UNFOLDED_FIRST = (Lane.REVIEW, Lane.TODO, Lane.DOING, Lane.DONE)
_SCROLL_EDGE, _SCROLL_STEP = 28, 18


class _Overlay(QWidget):
    """Shows the card that is being dragged, and the line where it would land."""

    def __init__(self, mirror: Mirror, tasks: Tasks, parent: QWidget) -> None:
        super().__init__(parent)
        self._mirror, self._tasks = mirror, tasks
        self.task: Task | None = None
        self.pointer, self.line = QPoint(), QRect()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.task:
            with QPainter(self) as painter:
                painter.fillRect(self.line, theme().colors.accent)
                painter.setOpacity(0.9)
                area = QRectF(min(self.pointer.x() - 40, self.width() - 180), self.pointer.y() + 8, 180, CARD_HEIGHT)
                paint_card(painter, area, self.task, self._tasks.by_id, self._mirror.members, "accent")


class Columns(QWidget):
    """Folds the columns for which there is no room, and Cancelled until it is asked for.

    Signals:
        current_changed, opened(Task), menu_requested(global position).
        moved(Task, Lane, the id of the task that it is to come before, or None).
    """

    current_changed = Signal()
    opened = Signal(object)
    menu_requested = Signal(QPoint)
    moved = Signal(object, object, object)

    def __init__(self, mirror: Mirror, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self.current_id: TaskId | None = None
        self._asked_for = Lane.TODO
        self.by_lane = {lane: Column(lane, mirror, tasks) for lane in Lane}
        self.setLayout(row(*self.by_lane.values(), spacing=_GAP, margins=(_MARGIN, 0, _MARGIN, _MARGIN), even=True))
        self._overlay = _Overlay(mirror, tasks, self)
        self._edge_scroll = QTimer(self, interval=30)
        self._edge_scroll.timeout.connect(self._scroll_at_edge)
        for lane, each in self.by_lane.items():
            each.unfold_requested.connect(partial(self._unfold, lane))
            each.cards.chosen.connect(self._on_chosen)
            each.cards.opened.connect(self.opened)
            each.cards.stepped.connect(partial(self._step, lane))
            each.cards.dragged.connect(self._on_dragged)
            each.cards.dropped.connect(self._on_dropped)
            each.cards.drag_cancelled.connect(self._end_drag)
            each.cards.customContextMenuRequested.connect(partial(self._on_menu, each.cards))
        tasks.changed.connect(self._show_tasks)
        mirror.team_changed.connect(self._repaint_cards)

    def take_focus(self) -> None:
        """Put the keyboard on the current card, or else on the first that is in view."""
        in_view = (each.cards.tasks[0] for each in self.by_lane.values() if each.cards.tasks and not each.folded)
        if task := self._tasks.by_id.get(self.current_id or TaskId(0)) or next(in_view, None):
            self._select(task, with_focus=True)
        else:
            self.by_lane[self._asked_for].cards.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold()

    def _show_tasks(self) -> None:
        had_focus = any(each.cards.hasFocus() for each in self.by_lane.values())
        shown = (task for each in self.by_lane.values() for task in each.cards.tasks)
        old_position = next((task.position for task in shown if task.id == self.current_id), None)
        sorted_out: dict[Lane, list[Task]] = {lane: [] for lane in Lane}
        for task in sorted(self._tasks.by_id.values(), key=lambda each: each.position):
            sorted_out[LANE_OF[task.state]].append(task)
        for lane, tasks in sorted_out.items():
            self.by_lane[lane].cards.show_tasks(tasks[::-1] if lane in (Lane.DONE, Lane.CANCELLED) else tasks)
            self.by_lane[lane].update()
        current = self._tasks.by_id.get(self.current_id or TaskId(0))
        if current and not self.by_lane[LANE_OF[current.state]].folded:
            self._select(current, with_focus=had_focus, reveal=current.position != old_position)
        else:
            self.current_id = None
            for each in self.by_lane.values():
                each.cards.clearSelection()

    def _repaint_cards(self) -> None:
        for each in self.by_lane.values():
            each.cards.viewport().update()

    def _select(self, task: Task, *, with_focus: bool, reveal: bool = True) -> None:
        for lane, each in self.by_lane.items():
            if (at := next((at for at, one in enumerate(each.cards.tasks) if one.id == task.id), None)) is not None:
                self._unfold(lane)
                each.cards.select_row(at, reveal=reveal)
                if with_focus:
                    each.cards.setFocus()

    def _on_chosen(self, task: Task) -> None:
        self.current_id = task.id
        for lane, each in self.by_lane.items():
            if lane is not LANE_OF[task.state]:
                each.cards.clearSelection()
        self.current_changed.emit()

    def _step(self, start: Lane, direction: int) -> None:
        order = list(Lane)[::direction]
        at = max(0, self.by_lane[start].cards.currentIndex().row())
        for lane in order[order.index(start) + 1 :]:
            if tasks := self.by_lane[lane].cards.tasks:
                self._select(tasks[min(at, len(tasks) - 1)], with_focus=True)
                return

    def _unfold(self, lane: Lane) -> None:
        if self.by_lane[lane].folded:
            self._asked_for = lane
            self._fold()

    def _fold(self) -> None:
        spare = self.width() - 2 * _MARGIN + _GAP - len(Lane) * (STRIP_WIDTH + _GAP)
        unfolded = list(dict.fromkeys([self._asked_for, *_UNFOLDED_FIRST]))[
            : max(1, spare // (_NARROWEST - STRIP_WIDTH))
        ]
        for lane, each in self.by_lane.items():
            each.set_folded(lane not in unfolded)

    def _on_menu(self, cards: CardList, point: QPoint) -> None:
        if cards.selectedIndexes():
            self.menu_requested.emit(cards.viewport().mapToGlobal(point))

    def _column_at(self, position: QPoint) -> Column | None:
        point = self.mapFromGlobal(position)
        reach = _GAP // 2
        return next(
            (each for each in self.by_lane.values() if each.geometry().adjusted(-reach, 0, reach, 0).contains(point)),
            None,
        )

    def _gap_at(self, position: QPoint) -> int:
        """Return the row of To do before which a card would land."""
        todo = self.by_lane[Lane.TODO]
        y = todo.cards.viewport().mapFromGlobal(position).y() + todo.cards.verticalScrollBar().value()
        count = len(todo.cards.tasks)
        return count if todo.folded else max(0, min(count, round(y / ROW_HEIGHT)))

    def _on_dragged(self, task: Task, position: QPoint) -> None:
        target, overlay = self._column_at(position), self._overlay
        is_refused = target is None or bool(why_not(task, target.lane))
        for lane, each in self.by_lane.items():
            is_marked = each is target and lane is not LANE_OF[task.state]
            each.set_outline(("danger" if is_refused else "accent") if is_marked else "")
        overlay.task, overlay.pointer, overlay.line = task, self.mapFromGlobal(position), QRect()
        if target and target.lane is Lane.TODO and not (is_refused or target.folded):
            y = self._gap_at(position) * ROW_HEIGHT - target.cards.verticalScrollBar().value() - CARD_GAP // 2 - 1
            overlay.line = QRect(
                target.cards.mapTo(self, QPoint(5, y)), target.cards.mapTo(self, QPoint(target.width() - 8, y + 1))
            )
        overlay.setGeometry(self.rect())
        overlay.show()
        overlay.update()
        if not self._edge_scroll.isActive():
            self._edge_scroll.start()

    def _scroll_at_edge(self) -> None:
        overlay, cards = self._overlay, self.by_lane[Lane.TODO].cards
        y = cards.mapFrom(self, overlay.pointer).y()
        direction = (y > cards.height() - _SCROLL_EDGE) - (y < _SCROLL_EDGE)
        if overlay.task and direction and not overlay.line.isNull():
            cards.verticalScrollBar().setValue(cards.verticalScrollBar().value() + direction * _SCROLL_STEP)
            self._on_dragged(overlay.task, self.mapToGlobal(overlay.pointer))

    def _on_dropped(self, task: Task, position: QPoint) -> None:
        self._end_drag()
        if target := self._column_at(position):
            later = self.by_lane[Lane.TODO].cards.tasks[self._gap_at(position) :]
            before_id = next((each.id for each in later if each.id != task.id), None)
            self.moved.emit(self._tasks.by_id.get(task.id, task), target.lane, before_id)

    def _end_drag(self) -> None:
        self._edge_scroll.stop()
        self._overlay.hide()
        for each in self.by_lane.values():
            each.set_outline("")
