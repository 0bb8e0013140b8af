"""Avatars and status marks. Each status has its own shape, so colour is never the only sign."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.widgets.basics import fill_rounded, plain_tooltip, smooth_painter
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Member, Status


def avatar_color(member_id: int | None) -> QColor:
    choices = theme().colors.avatars
    return choices[(member_id or 0) % len(choices)]


def paint_avatar(painter: QPainter, area: QRectF, name: str, member_id: MemberId | None, sign: str = "") -> None:
    """Paint a coloured tile with the name's initial. `sign`, an emoji or a few letters, replaces the initial."""
    colors = theme().colors
    _paint_tile(painter, area, avatar_color(member_id))
    painter.setPen(colors.on_accent)
    painter.setFont(theme().ui_font(round(area.height() * 0.46), QFont.Weight.DemiBold))
    while len(sign) > 1 and painter.fontMetrics().horizontalAdvance(sign) > area.width() - 2:
        sign = sign[:-1]
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, sign or name[:1].upper())


def paint_icon_tile(painter: QPainter, area: QRectF, icon: str) -> None:
    """Paint an icon in an avatar's place, for the user and for channels."""
    _paint_tile(painter, area, theme().colors.selected)
    paint_icon(painter, icon, area, theme().colors.text, max(16, area.height() / 2))


def paint_member(painter: QPainter, area: QRectF, member: Member, surface: QColor, *, is_reached: bool = True) -> None:
    paint_avatar(painter, area, member.name, member.id, member.spec.avatar)
    paint_status(painter, area.bottomRight() - QPointF(2, 2), member.status if is_reached else None, surface)


def status_color(status: Status | None) -> QColor:
    colors = theme().colors
    known: dict[Status | None, QColor] = {
        Status.ONLINE: colors.success,
        Status.WORKING: colors.accent,
        Status.NEEDS_YOU: colors.warning,
        Status.DND: colors.danger,
    }
    return known.get(status, colors.text_muted)


def paint_status(painter: QPainter, center: QPointF, status: Status | None, surface: QColor) -> None:
    """Paint a status mark of about 10 pixels, cut out of what lies beneath with the colour of `surface`.

    None stands for a machine that does not answer.
    """
    color = status_color(status)
    painter.save()
    painter.translate(center)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(surface)
    half_width = 10 if status is Status.WORKING else 7
    painter.drawRoundedRect(QRectF(-half_width, -7, 2 * half_width, 14), 7, 7)
    painter.setBrush(color)
    if status is Status.WORKING:
        painter.drawRoundedRect(QRectF(-8, -4.5, 16, 9), 4.5, 4.5)
        painter.setBrush(surface)
        for x in (-4, 0, 4):
            painter.drawEllipse(QPointF(x, 0), 1.25, 1.25)
    elif status is Status.NEEDS_YOU:
        painter.drawPolygon([QPointF(0, -6), QPointF(6.5, 5.5), QPointF(-6.5, 5.5)])
        painter.fillRect(QRectF(-0.75, -2, 1.5, 3.5), surface)
        painter.fillRect(QRectF(-0.75, 2.5, 1.5, 1.5), surface)
    elif status in (Status.ONLINE, Status.DND):
        painter.drawEllipse(QPointF(), 4.75, 4.75)
        if status is Status.DND:
            painter.fillRect(QRectF(-3, -1, 6, 2), surface)
    elif status is None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(color, 1.5, c=Qt.PenCapStyle.RoundCap))
        painter.drawEllipse(QPointF(), 4, 4)
        painter.drawLine(QPointF(-4.5, 4.5), QPointF(4.5, -4.5))
    else:
        if status is Status.STARTING:
            painter.drawPie(QRectF(-4, -4, 8, 8), 90 * 16, 180 * 16)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(color, 1.5))
        painter.drawEllipse(QPointF(), 4, 4)
    painter.restore()


def _paint_tile(painter: QPainter, area: QRectF, color: QColor) -> None:
    fill_rounded(painter, area, color, area.height() * 0.28)


class AvatarButton(QAbstractButton):
    """A member's avatar with its status, or a channel's sign."""

    def __init__(self) -> None:
        super().__init__()
        self._member: Member | None = None
        self._with_status = True
        self._is_reached = True
        self._sign = "hash"
        self.setFixedSize(40, 40)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_member(
        self, member: Member | None, *, with_status: bool = True, is_reached: bool = True, sign: str = "hash"
    ) -> None:
        """Show the member or, without one, the icon `sign`."""
        self._sign = sign
        self._member, self._with_status, self._is_reached = member, with_status, is_reached
        purpose = self.tr("Open the terminal of {name}").format(name=member.name) if member else ""
        self.setAccessibleName(purpose or self.tr("Channel"))
        self.setToolTip(plain_tooltip(purpose))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setEnabled(member is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(4, 5, 28, 28)
        with smooth_painter(self) as painter:
            if self.hasFocus():
                painter.setPen(theme().colors.accent)
                painter.drawRoundedRect(area.adjusted(-2.5, -2.5, 2.5, 2.5), 10, 10)
            if self._member and self._with_status:
                paint_member(painter, area, self._member, theme().colors.background, is_reached=self._is_reached)
            elif member := self._member:
                paint_avatar(painter, area, member.name, member.id, member.spec.avatar)
            else:
                paint_icon_tile(painter, area, self._sign)
