"""A task's attempts side by side, the best first."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, UI_PX, set_role, theme
from golutra_py.gui.language.remark import Remark
from golutra_py.gui.language.tasks import check_result, standing
from golutra_py.gui.language.wording import duration_label, tokens_label, worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.text import token_color
from golutra_py.gui.usage.figures import add_up, cost_label
from golutra_py.gui.widgets.avatar import paint_avatar
from golutra_py.gui.widgets.basics import button, clear_layout, column, plain_tooltip, row, smooth_painter
from golutra_py.gui.widgets.fields import scrolling
from golutra_py.protocol.tasks import Attempt, AttemptState, Task, best_first, rank_of

_ROW_HEIGHT, _GAP = 42, 2
_MOST_ROWS_IN_VIEW = 4
_ACCEPT_WIDTH = 84
_SHARES = (0.24, 0.18, 0.09, 0.13, 0.11, 0.13, 0.12)  # of a row's width, for its member and each figure
_UNKNOWN = "–"


def _cells(width: float, height: float) -> list[QRectF]:
    return [
        QRectF(8 + (width - 8) * sum(_SHARES[:at]), 0, (width - 8) * share - 4, height)
        for at, share in enumerate(_SHARES)
    ]


def _write(painter: QPainter, area: QRectF, remark: Remark, font: QFont) -> None:
    painter.setFont(font)
    painter.setPen(token_color(remark.color))
    shown = painter.fontMetrics().elidedText(remark.text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)


class _Headings(QWidget):
    def __init__(self, titles: list[str]) -> None:
        super().__init__()
        self._titles = titles
        self.setFixedHeight(20)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for title, area in zip(self._titles, _cells(self.width(), self.height()), strict=True):
                _write(painter, area, Remark(title), theme().ui_font(CAPTION_PX))


class AttemptRow(QAbstractButton):
    def __init__(self, mirror: Mirror, attempt: Attempt) -> None:
        super().__init__()
        self._mirror = mirror
        self.attempt = attempt
        self.status = Remark("")
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFixedHeight(_ROW_HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    @property
    def figures(self) -> list[Remark]:
        attempt, check = self.attempt, check_result([self.attempt])
        texts = (
            _UNKNOWN if attempt.files is None else str(attempt.files),
            _UNKNOWN if attempt.added is None else f"+{attempt.added} −{attempt.removed}",
            _UNKNOWN if attempt.seconds is None else duration_label(attempt.seconds),
            _UNKNOWN if attempt.tokens is None else tokens_label(attempt.tokens),
            cost_label(totals) if attempt.usage and (totals := add_up([attempt.usage])).known_cost else _UNKNOWN,
        )
        return [check if check.text else Remark(_UNKNOWN, "text"), *(Remark(text, "text") for text in texts)]

    @property
    def rivals_tests(self) -> Remark:
        """How many of its rivals' tests it passes. The text is empty if none have run on it."""
        results = [each.passed for each in self.attempt.rivals_tests]
        text = self.tr("Rivals' tests: {count}/{total}").format(count=sum(results), total=len(results))
        return Remark(text if results else "", "text_muted" if all(results) else "warning")

    def paintEvent(self, event: QPaintEvent) -> None:
        attempt, colors, members = self.attempt, theme().colors, self._mirror.members
        first, *others = _cells(self.width(), self.height())
        with smooth_painter(self) as painter:
            fill = colors.selected if self.isChecked() else colors.hover if self.underMouse() else colors.background
            painter.setPen(colors.accent if self.hasFocus() else fill)
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
            sign = members[attempt.member_id].spec.avatar if attempt.member_id in members else ""
            paint_avatar(painter, QRectF(first.x(), 8, 26, 26), attempt.member, attempt.member_id, sign)
            name = QRectF(first.x() + 34, 4, first.width() - 34, 18)
            _write(painter, name, Remark(attempt.member, "text_strong"), theme().ui_font(UI_PX, QFont.Weight.Medium))
            _write(painter, name.translated(0, 16), self.status, theme().ui_font(CAPTION_PX))
            if self.rivals_tests.text:
                others[0] = QRectF(others[0].x(), name.y(), others[0].width(), name.height())
                _write(painter, others[0].translated(0, 16), self.rivals_tests, theme().ui_font(CAPTION_PX))
            for figure, area in zip(self.figures, others, strict=True):
                _write(painter, area, figure, theme().ui_font(CAPTION_PX))


class AttemptList(QWidget):
    """Lists a task's attempts for comparison.

    Signals: chosen, when the user picks another attempt; accept_requested(member id).
    """

    chosen = Signal()
    accept_requested = Signal(int)

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self.rows: list[AttemptRow] = []
        self.accept_buttons: dict[int, QAbstractButton] = {}  # by attempt
        self._titles = [
            self.tr("Member"),
            self.tr("Check"),
            self.tr("Files"),
            self.tr("Lines"),
            self.tr("Time"),
            self.tr("Tokens"),
            self.tr("Cost"),
        ]
        self._lines = column(spacing=_GAP)
        self._scroll_area = scrolling(self._lines, _ROW_HEIGHT)
        headings = row(_Headings(self._titles), margins=(0, 0, _ACCEPT_WIDTH + 8, 0))
        self.setLayout(column(headings, self._scroll_area, spacing=2))

    @property
    def current(self) -> Attempt | None:
        return next((each.attempt for each in self.rows if each.isChecked()), None)

    def show_task(self, task: Task) -> None:
        ranked = best_first(task.attempts)
        if [each.id for each in ranked] != [each.attempt.id for each in self.rows]:
            self._make_rows(ranked)
        for line, attempt in zip(self.rows, ranked, strict=True):
            line.attempt, line.status = attempt, standing(attempt, task, self._mirror.members)
            figures = (f"{title} {figure.text}" for title, figure in zip(self._titles[1:], line.figures, strict=True))
            line.setAccessibleName(
                ", ".join(filter(None, [attempt.member, line.status.text, *figures, line.rivals_tests.text]))
            )
            line.setToolTip(plain_tooltip(worded(attempt.reason)))
            line.update()
            self.accept_buttons[attempt.id].setVisible(attempt.state is AttemptState.PASSED)
            self.accept_buttons[attempt.id].setEnabled("accept" in attempt.actions)
            self.accept_buttons[attempt.id].setText(self.tr("Push") if task.accept_pushes else self.tr("Accept"))
            is_clear_winner = [each for each in ranked if rank_of(each, ranked) == 1] == [attempt] and not attempt.flags
            set_role(self.accept_buttons[attempt.id], "primary" if is_clear_winner else "")
        self.setVisible(bool(ranked))

    def _make_rows(self, ranked: list[Attempt]) -> None:
        """Lay the rows out anew. The attempt that was on show stays so, however the ranks change."""
        shown_id = self.current.id if self.current else None
        had_focus = any(each.hasFocus() for each in self.rows)
        clear_layout(self._lines)
        self.rows, self.accept_buttons = [AttemptRow(self._mirror, each) for each in ranked], {}
        holder = QWidget()
        holder.setLayout(lines := column(spacing=_GAP))
        for line in self.rows:
            accept = button(self.tr("Accept"), partial(self.accept_requested.emit, line.attempt.member_id))
            accept.setAccessibleName(self.tr("Accept the work of {name}").format(name=line.attempt.member))
            accept.setFixedWidth(_ACCEPT_WIDTH)
            policy = accept.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            accept.setSizePolicy(policy)
            self.accept_buttons[line.attempt.id] = accept
            lines.addLayout(row(line, accept))
            line.clicked.connect(self.chosen)
        self._lines.addWidget(holder)
        self._scroll_area.setFixedHeight(min(len(ranked), _MOST_ROWS_IN_VIEW) * (_ROW_HEIGHT + _GAP))
        if shown := next((each for each in self.rows if each.attempt.id == shown_id), self.rows[0] if ranked else None):
            shown.setChecked(True)
            if had_focus:
                shown.setFocus()
