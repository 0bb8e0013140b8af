"""How the rows of the overview are worded and painted."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import CAPTION_PX, UI_PX, theme
from golutra_py.gui.language.wording import duration_label, gist, member_status_label, sentence_and_detail
from golutra_py.gui.state.machines import Listed
from golutra_py.gui.widgets.avatar import paint_member, status_color
from golutra_py.gui.widgets.basics import fill_rounded, write_elided
from golutra_py.gui.widgets.marks import location_label, marks_label, paint_workspace
from golutra_py.protocol.models import Status
from golutra_py.protocol.overview import MemberActivity

ROW_ROLE = Qt.ItemDataRole.UserRole
Index = QModelIndex | QPersistentModelIndex
_NAME_WIDTH, _MEMORY_WIDTH, _GAP = 128, 64, 16
_RIGHT = Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True)
class Row:
    """A member or, without an `activity`, the heading of its workspace."""

    listed: Listed
    activity: MemberActivity | None = None
    cli: str = ""  # its title
    share: float = 0  # of the memory of the largest member

    @property
    def key(self) -> tuple[object, ...]:
        return self.listed.place, self.activity and self.activity.member.id

    @property
    def height(self) -> int:
        return 48 if self.activity else 40

    def words(self) -> list[str]:
        """Return all that the row says, for a screen reader and the tooltip."""
        if (activity := self.activity) is None:
            return list(filter(None, [self.listed.name, location_label(self.listed), marks_label(self.listed)]))
        facts = [member_status_label(activity.member), _since(activity), _doing(activity), _task(activity)]
        return list(filter(None, [activity.member.name, *facts, memory_label(activity.memory)]))


def memory_label(size: int | None) -> str:
    if not size:
        return ""
    return f"{size / 1e9:.1f} GB" if size >= 999.5e6 else f"{max(1, round(size / 1e6))} MB"


def _since(activity: MemberActivity) -> str:
    return "" if activity.seconds is None else duration_label(activity.seconds)


def _doing(activity: MemberActivity) -> str:
    member = activity.member
    asked = member.question.text[:200] if member.question else ""
    detail = sentence_and_detail(member.detail)[0]
    return gist(f"{detail} {asked}".strip() or activity.doing)


def _task(activity: MemberActivity) -> str:
    return f"#{activity.task_id} {activity.task_title}" if activity.task_id else ""


class RowDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, index.data(ROW_ROLE).height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row: Row = index.data(ROW_ROLE)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if row.activity:
            _paint_member(painter, option, row, row.activity)
        else:
            _paint_heading(painter, QRectF(option.rect), row.listed)
        painter.restore()


def _paint_heading(painter: QPainter, area: QRectF, listed: Listed) -> None:
    colors, caption = theme().colors, theme().ui_font(CAPTION_PX)
    painter.fillRect(QRectF(area.x(), area.bottom() - 3, area.width(), 1), colors.border)
    line = QRectF(area.x(), area.y() + 11, area.width() - 10, 20)
    tile = QRectF(line.x(), line.y(), 20, 20)
    paint_workspace(painter, tile, listed, colors.background, solid=True, marked=False)
    line.setLeft(tile.right() + 8)
    line.setRight(
        line.right() - write_elided(painter, line, marks_label(listed), caption, colors.text_muted, _RIGHT) - _GAP
    )
    font = theme().ui_font(UI_PX, QFont.Weight.DemiBold)
    line.setLeft(line.left() + write_elided(painter, line, listed.name, font, colors.text_strong) + 10)
    write_elided(painter, line, location_label(listed), caption, colors.text_muted)


def _paint_member(painter: QPainter, option: QStyleOptionViewItem, row: Row, activity: MemberActivity) -> None:
    colors, state, flags, member = theme().colors, option.state, QStyle.StateFlag, activity.member
    area = QRectF(option.rect).adjusted(0, 1, 0, -1)
    is_chosen = bool(state & flags.State_Selected and state & flags.State_HasFocus)
    surface = colors.selected if is_chosen else colors.hover if state & flags.State_MouseOver else colors.background
    fill_rounded(painter, area, surface, 7)
    paint_member(painter, QRectF(area.x() + 10, area.y() + 8, 28, 28), member, surface)

    strong, caption = theme().ui_font(UI_PX, QFont.Weight.Medium), theme().ui_font(CAPTION_PX)
    name = QRectF(area.x() + 52, area.y() + 6, _NAME_WIDTH - _GAP, 18)
    write_elided(painter, name, member.name, strong, colors.text_strong)
    write_elided(painter, name.translated(0, 17), row.cli, caption, colors.text_muted)
    memory = QRectF(area.right() - 10 - _MEMORY_WIDTH, name.y(), _MEMORY_WIDTH, 18)
    _paint_memory(painter, memory, activity.memory, row.share)

    line = QRectF(name.right() + _GAP, name.y(), memory.x() - name.right() - 2 * _GAP, 18)
    if doing := _doing(activity):
        write_elided(painter, line.translated(0, 17), doing, caption, colors.text_muted)
    else:
        line.translate(0, 8)
    ink = status_color(member.status) if member.status in (Status.WORKING, Status.NEEDS_YOU) else colors.text_muted
    line.setLeft(line.left() + write_elided(painter, line, member_status_label(member), strong, ink) + 8)
    line.setLeft(
        line.left() + write_elided(painter, line, _since(activity), theme().ui_font(), colors.text_muted) + _GAP
    )
    if task := _task(activity):
        line.setLeft(max(line.left(), name.right() + _GAP + 156))
        paint_icon(painter, "board", QRectF(line.x(), line.y(), 14, 18), colors.text_muted, 14)
        write_elided(painter, line.adjusted(20, 0, 0, 0), task, theme().ui_font(), colors.text)


def _paint_memory(painter: QPainter, area: QRectF, size: int | None, share: float) -> None:
    if not size:
        return
    colors, track = theme().colors, QRectF(area.x(), area.bottom() + 6, area.width(), 4)
    write_elided(painter, area, memory_label(size), theme().ui_font(CAPTION_PX), colors.text, _RIGHT)
    fill_rounded(painter, track, colors.border, 2)
    track.setLeft(track.right() - max(4, track.width() * share))
    painter.setBrush(colors.border_strong)
    painter.drawRoundedRect(track, 2, 2)
