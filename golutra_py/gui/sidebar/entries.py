"""How the rows of the sidebar are painted."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import CAPTION_PX, UI_PX, theme
from golutra_py.gui.language.wording import member_status_label, status_label
from golutra_py.gui.widgets.avatar import paint_icon_tile, paint_member, paint_status, status_color
from golutra_py.gui.widgets.basics import fill_rounded, write_elided
from golutra_py.protocol.models import Conversation, Member, Status
from golutra_py.protocol.sessions import ShellSession

ENTRY_ROLE = Qt.ItemDataRole.UserRole
_MARK_WIDTH = 19
Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Entry:
    """A member, a channel, a shell session or, with none of these, a heading."""

    title: str
    conversation: Conversation | None = None
    member: Member | None = None
    session: ShellSession | None = None
    caption: str = ""
    command: str = ""  # what a heading's plus sign does
    is_reached: bool = True  # its machine answers

    @property
    def is_heading(self) -> bool:
        return self.conversation is None and self.session is None

    @property
    def status_label(self) -> str:
        if self.member is None:
            return ""
        return member_status_label(self.member) if self.is_reached else status_label(None)

    @property
    def size_label(self) -> str:
        """The size of a task agent's work, if it has any."""
        size = self.member.size if self.member and self.member.task_id else None
        return f"+{size.added} −{size.removed}" if size and size.files else ""

    @property
    def unread(self) -> int:
        return self.conversation.unread if self.conversation else 0


def avatar_area(row: QRect) -> QRectF:
    return QRectF(row.x() + 16, row.y() + 9, 28, 28)


def menu_area(row: QRect) -> QRectF:
    return QRectF(row.right() - 36, row.center().y() - 11, 26, 24)


def plus_area(heading: QRect) -> QRectF:
    return QRectF(heading.right() - 36, heading.y() + 10, 26, 24)


class EntryDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        entry: Entry = index.data(ENTRY_ROLE)
        return QSize(0, 46 if entry.member or entry.session else 34 if entry.is_heading else 30)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry: Entry = index.data(ENTRY_ROLE)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if entry.is_heading:
            font, ink = theme().ui_font(CAPTION_PX, QFont.Weight.Medium), theme().colors.text_muted
            write_elided(painter, QRectF(option.rect).adjusted(16, 10, -16, 0), entry.title, font, ink)
            if entry.command:
                paint_icon(painter, "plus", plus_area(option.rect), ink, 14)
        else:
            self._paint_row(painter, option, entry)
        painter.restore()

    def _paint_row(self, painter: QPainter, option: QStyleOptionViewItem, entry: Entry) -> None:
        colors, state, flags = theme().colors, option.state, QStyle.StateFlag
        selected, hovered = bool(state & flags.State_Selected), bool(state & flags.State_MouseOver)
        muted = entry.conversation is not None and entry.conversation.muted
        surface = colors.selected if selected else colors.hover if hovered else colors.sidebar
        area = QRectF(option.rect).adjusted(8, 1, -8, -1)
        painter.setPen(colors.accent if state & flags.State_HasFocus else surface)
        painter.setBrush(surface)
        painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        if hovered or muted:
            paint_icon(painter, "more" if hovered else "bell-off", menu_area(option.rect), colors.text_muted, 14)
            area.setRight(menu_area(option.rect).left())
        elif entry.unread:
            area.setRight(_paint_badge(painter, area, entry.unread))
        font = theme().ui_font(UI_PX, QFont.Weight.DemiBold if entry.unread else QFont.Weight.Medium)
        ink = colors.text_strong if selected or entry.unread else colors.text_muted if muted else colors.text
        if entry.member:
            paint_member(painter, avatar_area(option.rect), entry.member, surface, is_reached=entry.is_reached)
            status = entry.member.status if entry.is_reached else None
        elif session := entry.session:
            paint_icon_tile(painter, avatar_area(option.rect), "terminal")
            status = (
                Status.OFFLINE if not session.alive else Status.ONLINE if session.running is None else Status.WORKING
            )
            status = status if entry.is_reached else None
            paint_status(painter, avatar_area(option.rect).bottomRight() - QPointF(2, 2), status, surface)
        else:
            paint_icon(painter, "hash", QRectF(area.x() + 7, area.y(), 16, area.height()), colors.text_muted)
            write_elided(painter, area.adjusted(29, 0, -4, 0), entry.title.removeprefix("#"), font, ink)
            return
        line = QRectF(area.x() + 49, area.y() + 6, area.width() - 53, 17)
        mark_width = _MARK_WIDTH if entry.member and entry.member.sandbox else 0
        written = write_elided(painter, line.adjusted(0, 0, -mark_width, 0), entry.title, font, ink)
        if mark_width:
            mark = QRectF(line.x() + written, line.y(), mark_width, line.height())
            paint_icon(painter, "shield", mark, colors.text_muted, 11)
        ink = status_color(status) if status in (Status.WORKING, Status.NEEDS_YOU) else colors.text_muted
        caption = entry.caption if status is Status.ONLINE or entry.session else entry.status_label
        caption = " · ".join(filter(None, [caption, entry.size_label]))
        write_elided(painter, line.translated(0, 16), caption, theme().ui_font(CAPTION_PX), ink)


def _paint_badge(painter: QPainter, row: QRectF, count: int) -> float:
    text = str(count) if count < 100 else "99+"
    painter.setFont(theme().ui_font(CAPTION_PX - 1, QFont.Weight.DemiBold))
    width = max(18, painter.fontMetrics().horizontalAdvance(text) + 10)
    badge = QRectF(row.right() - 8 - width, row.center().y() - 9, width, 18)
    fill_rounded(painter, badge, theme().colors.accent_fill, 9)
    painter.setPen(theme().colors.on_accent)
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
    return badge.left()
