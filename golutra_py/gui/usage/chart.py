"""A bar for each day, with a part for each member."""

import math
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.widgets.avatar import avatar_color
from golutra_py.gui.widgets.basics import fill_rounded, smooth_painter
from golutra_py.protocol.ids import MemberId

_SCALE_WIDTH, _DATES_HEIGHT, _DATE_WIDTH = 56, 24, 64
_WIDEST_BAR, _LOWEST_BAR = 36, 2


class Bar(NamedTuple):
    title: str
    parts: dict[MemberId, float]  # by member id, from the bottom
    is_whole: bool  # if not, a plus stands above it


def scale_marks(highest: float) -> list[float]:
    """Return up to five round values, from nought to `highest` or just beyond."""
    if highest <= 0:
        return [0]
    magnitude = 10 ** math.floor(math.log10(highest / 4))
    step = next(magnitude * factor for factor in (1, 2, 5, 10, 20) if magnitude * factor * 4 >= highest)
    return [step * count for count in range(math.ceil(highest / step) + 1)]


class Chart(QWidget):
    """The pointer or the arrow keys pick a day. Signals: day_changed."""

    day_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []
        self.day: int | None = None  # the bar that is picked
        self._mark_label: Callable[[float], str] = str
        self._notice = ""
        self.setMinimumHeight(164)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(self.tr("Usage by day. The left and right arrow keys pick a day."))

    def show_bars(self, bars: list[Bar], mark_label: Callable[[float], str], notice: str) -> None:
        """Draw these bars. `notice` stands in the middle, when there is nothing to draw."""
        self.day = self.day if len(bars) == len(self.bars) else None
        self.bars, self._mark_label, self._notice = bars, mark_label, notice
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        count = len(self.bars)
        at = count if self.day is None else self.day  # the whole period comes after its last day
        moves: dict[int, int] = {
            Qt.Key.Key_Left: max(0, at - 1),
            Qt.Key.Key_Right: at + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: count,
        }
        if event.key() in moves:
            self._pick(moves[event.key()])
        else:
            super().keyPressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        plot = self._plot()
        self._pick(math.floor((event.position().x() - plot.left()) / plot.width() * len(self.bars)))

    def leaveEvent(self, event: QEvent) -> None:
        self._pick(-1)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme().colors
        marks = scale_marks(max((sum(bar.parts.values()) for bar in self.bars), default=0))
        with smooth_painter(self) as painter:
            painter.setFont(theme().ui_font(CAPTION_PX))
            if self.day is not None:
                fill_rounded(painter, self._slot(self.day).adjusted(0, -14, 0, 0), colors.selected, 3)
            self._paint_scale(painter, marks)
            for day in range(len(self.bars)):
                self._paint_bar(painter, day, marks[-1] or 1)
            self._paint_dates(painter)
            painter.drawText(self._plot(), Qt.AlignmentFlag.AlignCenter, self._notice)
            if self.hasFocus():
                painter.setPen(colors.accent)
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _pick(self, day: int) -> None:
        picked = day if 0 <= day < len(self.bars) else None
        if picked != self.day:
            self.day = picked
            self.update()
            self.day_changed.emit()

    def _plot(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_SCALE_WIDTH, 18, -6, -_DATES_HEIGHT)

    def _slot(self, day: int) -> QRectF:
        plot = self._plot()
        width = plot.width() / len(self.bars)
        return QRectF(plot.left() + day * width, plot.top(), width, plot.height())

    def _paint_scale(self, painter: QPainter, marks: list[float]) -> None:
        colors, plot = theme().colors, self._plot()
        for mark in marks:
            y = round(plot.bottom() - plot.height() * mark / (marks[-1] or 1)) + 0.5
            painter.setPen(colors.border if mark else colors.outline)
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            painter.setPen(colors.text_muted)
            alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(0, y - 9, _SCALE_WIDTH - 8, 18), alignment, self._mark_label(mark))

    def _paint_bar(self, painter: QPainter, day: int, top_mark: float) -> None:
        bar, slot = self.bars[day], self._slot(day)
        total, width = sum(bar.parts.values()), min(_WIDEST_BAR, slot.width() * 0.68)
        height = max(_LOWEST_BAR, slot.height() * total / top_mark) if total else 0
        area = QRectF(slot.center().x() - width / 2, slot.bottom() - height, width, height)
        outline = QPainterPath()
        outline.addRoundedRect(area.adjusted(0, 0, 0, 6), 3, 3)  # only its top is round
        bottom = area.bottom()
        for member_id, value in bar.parts.items():
            if value:
                size = height * value / total
                gap = 1 if size > 3 and bottom < area.bottom() else 0
                part = QPainterPath()
                part.addRect(QRectF(area.left(), bottom - size, width, size - gap))
                painter.fillPath(outline.intersected(part), avatar_color(member_id))
                bottom -= size
        if not bar.is_whole:
            painter.setPen(theme().colors.text_muted)
            painter.drawText(QRectF(area.center().x() - 8, area.top() - 16, 16, 16), Qt.AlignmentFlag.AlignCenter, "+")

    def _paint_dates(self, painter: QPainter) -> None:
        """Paint the last day's date, and as many before it as have room."""
        painter.setPen(theme().colors.text_muted)
        every = max(1, math.ceil(len(self.bars) * _DATE_WIDTH / self._plot().width()))
        for day in range(len(self.bars) - 1, -1, -every):
            slot, title = self._slot(day), self.bars[day].title
            width = painter.fontMetrics().horizontalAdvance(title) + 2
            left = min(slot.center().x() - width / 2, self.width() - width - 3)
            painter.drawText(QRectF(left, slot.bottom(), width, _DATES_HEIGHT), Qt.AlignmentFlag.AlignCenter, title)
