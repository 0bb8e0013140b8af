"""The header's second line: an agent's model, its approval mode, and how full its context and subscription are."""

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import tokens_label
from golutra_py.gui.members.approval import approval_title
from golutra_py.gui.members.model_dialog import ModelDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.usage.figures import model_label
from golutra_py.gui.usage.limits import (
    WARN_FROM_PERCENT,
    account_of,
    is_nearly_used,
    limit_state,
    limit_title,
    limits_by_account,
)
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, plain_tooltip, row, smooth_painter
from golutra_py.protocol.models import Member

PADDING = 5
_RING_WIDTH, _HEIGHT, _NARROWEST = 15, 18, 40
_BEARABLE_CUT = 60  # pixels that the settings lose before a limit loses its name
_RESET_CHECK_MS = 30_000


class Gauge(QAbstractButton):
    """A few quiet words that can be pressed, after a ring that fills if they are about a share."""

    def __init__(self) -> None:
        super().__init__()
        self._words, self.warns = "", False
        self._is_brief = False
        self._percent: int | None = None
        self.setFont(theme().ui_font(CAPTION_PX))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    @property
    def words(self) -> str:
        return f"{self._percent}%" if self._is_brief and self._percent is not None else self._words

    def set_brief(self, is_brief: bool) -> None:
        """Have a share show only its percentage."""
        self._is_brief = is_brief
        self.updateGeometry()
        self.update()

    def show_reading(self, words: str, in_full: str, *, percent: int | None = None, warns: bool = False) -> None:
        self._words, self._percent, self.warns = words, percent, warns
        self.setAccessibleName(in_full)
        self.setToolTip(plain_tooltip(in_full))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._indent() + self.fontMetrics().horizontalAdvance(self.words) + PADDING + 1, _HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint() if self._percent is not None else self.sizeHint().boundedTo(QSize(_NARROWEST, _HEIGHT))

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, area = theme().colors, QRectF(self.rect())
        color = colors.warning if self.warns else colors.text_muted
        with smooth_painter(self) as painter:
            if self.underMouse() or self.hasFocus():
                painter.setPen(colors.accent if self.hasFocus() else colors.hover)
                painter.setBrush(colors.hover)
                painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            if self._percent is not None:
                ring = QRectF(PADDING + 1, area.center().y() - 4.5, 9, 9)
                painter.setPen(QPen(colors.outline, 2))
                painter.drawArc(ring, 0, 360 * 16)
                painter.setPen(QPen(color, 2, c=Qt.PenCapStyle.FlatCap))
                painter.drawArc(ring, 90 * 16, -round(min(self._percent, 100) * 3.6 * 16))
            line = area.adjusted(self._indent(), 0, 1 - PADDING, 0)
            painter.setPen(color)
            words = self.fontMetrics().elidedText(self.words, Qt.TextElideMode.ElideRight, int(line.width()))
            painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, words)

    def _indent(self) -> int:
        return PADDING + (0 if self._percent is None else _RING_WIDTH)


class GaugeBar(QWidget):
    """The settings open a dialog that changes them, and the shares open the usage page."""

    def __init__(self, mirror: Mirror, actions: Actions) -> None:
        super().__init__()
        self._mirror = mirror
        self._actions = actions
        self._agent: Member | None = None
        self.model, self.approval, self.context, self.limit = Gauge(), Gauge(), Gauge(), Gauge()
        self.setLayout(row(self.model, self.approval, self.context, self.limit, STRETCH, spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.model.clicked.connect(lambda: self.change_settings())
        self.approval.clicked.connect(lambda: self.change_settings(approval_first=True))
        for share in (self.context, self.limit):
            share.clicked.connect(lambda: actions["usage"].trigger())
        self._reset_check = QTimer(self, singleShot=True, interval=_RESET_CHECK_MS)  # no event tells of a reset
        self._reset_check.timeout.connect(self._show_limit)

    def show_agent(self, agent: Member | None) -> None:
        self._agent = agent
        self._actions["change_model"].setEnabled(agent is not None)
        self.setVisible(agent is not None)
        if agent:
            model, approval = agent.model or self.tr("Default model"), approval_title(agent.spec.approval)
            self.model.show_reading(model_label(model), self.tr("Model: {model}").format(model=model))
            self.approval.show_reading(
                self.tr("Default approvals") if agent.spec.approval == "default" else approval,
                self.tr("Approvals: {mode}").format(mode=approval),
                warns=agent.spec.approval == "never" and not agent.sandbox,
            )
            self._show_context(agent.context_used, agent.context_size)
            self._show_limit()

    def change_settings(self, *, approval_first: bool = False) -> None:
        if self._agent:
            dialog = ModelDialog(self._mirror, self.window(), self._agent)
            (dialog.approval.mode if approval_first else dialog.model.box).setFocus(Qt.FocusReason.TabFocusReason)
            dialog.open()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Shorten the shares if the line is too long. What is still too much is cut from the settings."""
        shown = [each for each in (self.model, self.approval, self.context, self.limit) if not each.isHidden()]
        self.context.set_brief(False)
        self.limit.set_brief(False)
        for share, cut in ((self.context, 0), (self.limit, _BEARABLE_CUT)):
            share.set_brief(sum(each.sizeHint().width() + 2 for each in shown) > self.width() + cut)

    def _show_context(self, used: int | None, size: int | None) -> None:
        self.context.setVisible(used is not None)
        if used is not None and size:
            percent = min(100, 100 * used // size)
            self.context.show_reading(
                self.tr("{percent}% of context").format(percent=percent),
                self.tr("Context: {used} of {size} tokens").format(used=f"{used:,}", size=f"{size:,}"),
                percent=percent,
                warns=percent >= WARN_FROM_PERCENT,
            )
        elif used is not None:
            self.context.show_reading(
                self.tr("{used} in context").format(used=tokens_label(used)),
                self.tr("Context: {used} tokens").format(used=f"{used:,}"),
            )

    def _show_limit(self) -> None:
        accounts = limits_by_account(self._mirror.members.values())
        limits = accounts.get(account_of(self._agent), []) if self._agent else []
        fullest = max(filter(is_nearly_used, limits), key=lambda limit: limit.used_percent, default=None)
        self.limit.setVisible(fullest is not None)
        if fullest:
            title, percent = limit_title(fullest), int(fullest.used_percent)
            in_full = f"{title}: {limit_state(fullest)}"
            self.limit.show_reading(f"{title} {percent}%", in_full, percent=percent, warns=True)
            self._reset_check.start()
        self._fit()
