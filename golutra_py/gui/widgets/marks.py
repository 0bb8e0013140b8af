"""What is going on in a workspace, in words and as marks on its tile."""

import re
import zlib

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.machines import Listed
from golutra_py.gui.widgets.avatar import avatar_color, paint_status
from golutra_py.gui.widgets.basics import short_path
from golutra_py.protocol.models import Status


def location_label(listed: Listed) -> str:
    host, path = listed.place
    return f"{host}:{path}" if host else short_path(path)


def trouble_label(listed: Listed) -> str:
    """Return why a far workspace's counts are not known, or nothing."""
    if listed.place.host is None:
        return ""
    return {
        LinkState.CONNECTING: translate("Marks", "Connecting…"),
        LinkState.LOST: translate("Marks", "Connecting…"),
        LinkState.STOPPED: translate("Marks", "Engine stopped"),
        LinkState.FAILED: translate("Marks", "Engine not started"),
        LinkState.UNREACHABLE: translate("Marks", "Unreachable"),
        LinkState.SIGN_IN: translate("Marks", "Sign-in needed"),
        LinkState.NOT_INSTALLED: translate("Marks", "Not installed"),
        LinkState.MISMATCH: translate("Marks", "Upgrade needed"),
    }.get(listed.state, "")


def marks_label(listed: Listed) -> str:
    """Return the counts that are not zero, as in "1 waiting for you · 3 unread"."""
    if listed.counts is None:
        return trouble_label(listed)
    counted = (
        (translate("Marks", "{count} waiting for you"), listed.counts.needs_you),
        (translate("Marks", "{count} working"), listed.counts.working),
        (translate("Marks", "{count} unread"), listed.counts.unread),
    )
    return " · ".join(text.format(count=count) for text, count in counted if count)


def initials(name: str) -> str:
    """Return two letters that stand for a folder's name, or one character if it is Chinese, say."""
    words = re.findall(r"[^\W_]+", name) or [name.strip() or "?"]
    letters: str = (words[0][0] + words[1][0]).upper() if len(words) > 1 else words[0][:2].capitalize()
    return letters[:2] if letters.isascii() else letters[0]


def paint_workspace(
    painter: QPainter, area: QRectF, listed: Listed, surface: QColor, *, solid: bool, marked: bool = True
) -> None:
    """Paint a workspace's tile: in its full colour if `solid`, and as a mere outline while nothing is known of it."""
    colors, workspace, radius = theme().colors, listed.workspace, area.height() * 0.28
    color = QColor(avatar_color(zlib.crc32((listed.place.host or "").encode()) + (workspace.id if workspace else 0)))
    if trouble_label(listed) or listed.is_gone:
        painter.setPen(QPen(colors.border_strong, 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
        painter.setPen(colors.text_muted)
    else:
        color.setAlphaF(1 if solid else 0.34 if theme().is_dark else 0.18)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawRoundedRect(area, radius, radius)
        painter.setPen(colors.on_accent if solid else colors.text)
    painter.setFont(theme().ui_font(max(9, round(area.height() * 0.37)), QFont.Weight.DemiBold))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, initials(listed.name))
    if marked:
        _paint_marks(painter, area, listed, surface)


def paint_small_workspace(painter: QPainter, center: QPointF, listed: Listed, surface: QColor) -> None:
    """Paint the tile and its marks at the size of a list's icons."""
    painter.save()
    painter.translate(center)
    painter.scale(0.7, 0.7)
    paint_workspace(painter, QRectF(-17, -17, 34, 34), listed, surface, solid=True)
    painter.restore()


def _paint_marks(painter: QPainter, area: QRectF, listed: Listed, surface: QColor) -> None:
    corner, counts = area.bottomRight() - QPointF(2, 2), listed.counts
    if counts:
        if counts.unread:
            _paint_unread(painter, area.topRight() + QPointF(-2, 2), counts.unread, surface)
        if counts.needs_you:
            paint_status(painter, corner, Status.NEEDS_YOU, surface)
        if counts.working:
            paint_status(painter, corner - QPointF(18 if counts.needs_you else 2, 0), Status.WORKING, surface)
    elif listed.state is LinkState.SIGN_IN:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(surface)
        painter.drawEllipse(corner, 8, 8)
        paint_icon(painter, "padlock", QRectF(corner, corner), theme().colors.warning, 12)
    elif listed.place.host:
        known = {LinkState.CONNECTING: Status.STARTING, LinkState.STOPPED: Status.OFFLINE}
        paint_status(painter, corner, known.get(listed.state), surface)


def _paint_unread(painter: QPainter, center: QPointF, count: int, surface: QColor) -> None:
    text = str(count) if count < 100 else "99+"
    painter.setFont(theme().ui_font(10, QFont.Weight.DemiBold))
    badge = QRectF(0, 0, max(18, painter.fontMetrics().horizontalAdvance(text) + 10), 18)
    badge.moveTopRight(center + QPointF(9, -9))
    painter.setPen(QPen(surface, 2))
    painter.setBrush(theme().colors.accent_fill)
    painter.drawRoundedRect(badge.adjusted(0.5, 0.5, -0.5, -0.5), 8.5, 8.5)
    painter.setPen(theme().colors.on_accent)
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
