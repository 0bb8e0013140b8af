"""The usage page's figures: a row for each member, and one for each window of a subscription."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPaintEvent, QPixmap
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.usage.figures import Totals, cost_label, model_label
from golutra_py.gui.usage.limits import has_reset, is_nearly_used, limit_state, limit_title
from golutra_py.gui.widgets.avatar import paint_avatar
from golutra_py.gui.widgets.basics import ElidedLabel, boxed, fill_rounded, row, smooth_painter
from golutra_py.protocol.models import Member, UsageLimit

_FIGURE_WIDTHS = (104, 104, 84, 120)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def row_name(member: Member | None) -> str:
    return member.name if member else translate("UsageByMember", "Removed")


class UsageByMember(QTreeWidget):
    """Is as high as its rows. The avatars have the colours of the chart."""

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAllColumnsShowFocus(True)
        set_role(self, "figures")
        self.setAccessibleName(self.tr("Usage by member"))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        figures = self.tr("Input"), self.tr("Of it cached"), self.tr("Output"), self.tr("Cost")
        self.setHeaderLabels([self.tr("Member"), self.tr("Model"), *figures])
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(0, 100)
        for column, width in enumerate(_FIGURE_WIDTHS, 2):
            header.resizeSection(column, width)
            self.headerItem().setTextAlignment(column, _RIGHT)

    def show_totals(self, rows: list[tuple[Member | None, Totals]]) -> None:
        """Rewrite the rows in place, so that the keyboard keeps its place. None stands for the removed members."""
        while self.topLevelItemCount() > len(rows):
            self.takeTopLevelItem(len(rows))
        for at, (member, totals) in enumerate(rows):
            item = self.topLevelItem(at) or QTreeWidgetItem(self)
            counts = [f"{count:,}" for count in (totals.input_tokens, totals.cached_tokens, totals.output_tokens)]
            model = model_label(member.model or "") if member else ""
            for column, text in enumerate([row_name(member), model, *counts, cost_label(totals)]):
                item.setText(column, text)
                item.setTextAlignment(column, _RIGHT if column > 1 else Qt.AlignmentFlag.AlignVCenter)
            item.setIcon(0, self._avatar(member) if member else QIcon())
        self.ensurePolished()
        self.setFixedHeight(self.header().sizeHint().height() + len(rows) * self.sizeHintForRow(0) + 2)
        self.setVisible(bool(rows))

    def _avatar(self, member: Member) -> QIcon:
        ratio = self.devicePixelRatioF()
        picture = QPixmap(round(16 * ratio), round(16 * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(Qt.GlobalColor.transparent)
        with smooth_painter(picture) as painter:
            paint_avatar(painter, QRectF(0, 0, 16, 16), member.name, member.id, member.spec.avatar)
        return QIcon(picture)


class _Meter(QWidget):
    def __init__(self, limit: UsageLimit) -> None:
        super().__init__()
        self._limit = limit
        self.setFixedSize(150, 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, warns, track = theme().colors, is_nearly_used(self._limit), QRectF(0, 6, self.width() - 22, 6)
        share = 0 if has_reset(self._limit) else min(max(self._limit.used_percent / 100, 0), 1)
        with smooth_painter(self) as painter:
            fill_rounded(painter, track, colors.selected, 3)
            painter.setBrush(colors.warning if warns else colors.accent)
            painter.drawRoundedRect(QRectF(track.x(), track.y(), track.width() * share, track.height()), 3, 3)
            if warns:
                paint_icon(painter, "alert", QRectF(self.width() - 16, 1, 16, 16), colors.warning, 14)


def limit_row(account: str, limit: UsageLimit) -> QWidget:
    title, state = ElidedLabel(), ElidedLabel("warning" if is_nearly_used(limit) else "muted")
    title.set_text(f"{account} · {limit_title(limit)}")
    state.set_text(limit_state(limit))
    layout = row(title, _Meter(limit), state, spacing=6)
    layout.setStretch(0, 1)
    layout.setStretch(2, 1)
    return boxed(layout)
