"""Paints a task's card."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen, QTextLayout, QTextOption

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import CAPTION_PX, UI_PX, theme
from golutra_py.gui.language.tasks import check_result, task_status
from golutra_py.gui.transcript.text import token_color
from golutra_py.gui.widgets.avatar import paint_avatar, paint_status
from golutra_py.protocol.ids import MemberId, TaskId
from golutra_py.protocol.models import Member
from golutra_py.protocol.tasks import Task, TaskState

CARD_HEIGHT = 96
_LINE = 17
_TEXT_LINES = 3  # that the title and the status share
_AVATAR = 20
_MOST_AVATARS = 3


def describe_card(task: Task, tasks: Mapping[TaskId, Task], members: Mapping[MemberId, Member]) -> str:
    """Return all that the card shows, uncut, for its tooltip and for screen readers."""
    facts = ", ".join(task.members), task_status(task, tasks, members).text, check_result(task.attempts).text
    return "\n".join(filter(None, [f"#{task.id} {task.title}", *facts]))


def paint_card(
    painter: QPainter,
    area: QRectF,
    task: Task,
    tasks: Mapping[TaskId, Task],
    members: Mapping[MemberId, Member],
    outline: str,
) -> None:
    colors = theme().colors
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(token_color(outline)))
    painter.setBrush(colors.raised)
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
    inner = area.adjusted(10, 9, -10, -8)
    painter.setPen(colors.text_muted if task.state is TaskState.CANCELLED else colors.text_strong)
    used = _write_lines(painter, inner, task.title, theme().ui_font(UI_PX, QFont.Weight.Medium), _TEXT_LINES - 1)
    status = task_status(task, tasks, members)
    painter.setPen(token_color(status.color))
    below_title = inner.adjusted(0, used * _LINE + 2, 0, 0)
    _write_lines(painter, below_title, status.text, theme().ui_font(CAPTION_PX), _TEXT_LINES - used)
    footer = QRectF(inner.x(), inner.bottom() - _AVATAR, inner.width(), _AVATAR)
    footer.setRight(_paint_avatars(painter, footer, task, members) - 2)
    _paint_facts(painter, footer, task)


def _write_lines(painter: QPainter, area: QRectF, text: str, font: QFont, most: int) -> int:
    """Write the text on at most that many lines, and return how many it took."""
    rest, metrics, count = " ".join(text.split()), QFontMetricsF(font), 0
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    painter.setFont(font)
    while rest and count < most:
        if count == most - 1:
            shown, rest = metrics.elidedText(rest, Qt.TextElideMode.ElideRight, area.width()), ""
        else:
            layout = QTextLayout(rest, font)
            layout.setTextOption(option)
            layout.beginLayout()
            line = layout.createLine()
            line.setLineWidth(area.width())
            units, cut = rest.encode("utf-16-le"), 2 * line.textLength()  # Qt counts in UTF-16
            layout.endLayout()
            shown, rest = units[:cut].decode("utf-16-le"), units[cut:].decode("utf-16-le")
        place = QRectF(area.x(), area.y() + count * _LINE, area.width() + 4, _LINE)
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
        count += 1
    return count


def _paint_avatars(painter: QPainter, footer: QRectF, task: Task, members: Mapping[MemberId, Member]) -> float:
    """Paint the task's members at the right, and return where they begin."""
    names = {each.member_id: each.member for each in task.attempts}
    working = {each.member_id for each in task.attempts if each.is_under_way}
    shown = task.member_ids[:_MOST_AVATARS]
    left = footer.right() - len(shown) * (_AVATAR + 2) + 2
    tiles = [QRectF(left + at * (_AVATAR + 2), footer.y(), _AVATAR, _AVATAR) for at in range(len(shown))]
    for tile, member_id in zip(tiles, shown, strict=True):
        if member_id == shown[-1] and len(task.member_ids) > _MOST_AVATARS:
            paint_avatar(painter, tile, "", None, f"+{len(task.member_ids) - _MOST_AVATARS + 1}")
        elif member := members.get(member_id):
            paint_avatar(painter, tile, member.name, member_id, member.spec.avatar)
        else:
            paint_avatar(painter, tile, names.get(member_id, "?"), member_id)
    for tile, member_id in zip(tiles, shown, strict=True):
        if member_id in working and member_id in members:
            painter.save()
            painter.translate(tile.bottomRight() - QPointF(3, 0))
            painter.scale(0.75, 0.75)
            paint_status(painter, QPointF(), members[member_id].status, theme().colors.raised)
            painter.restore()
    return left


def _paint_facts(painter: QPainter, footer: QRectF, task: Task) -> None:
    painter.setFont(theme().ui_font(CAPTION_PX))
    painter.setPen(theme().colors.text_muted)
    numbers = f"#{task.id} · PR {task.pull_request.number}" if task.pull_request else f"#{task.id}"
    painter.drawText(footer, Qt.AlignmentFlag.AlignVCenter, numbers)
    footer = footer.adjusted(painter.fontMetrics().horizontalAdvance(numbers) + 6, 0, 0, 0)
    check = check_result(task.attempts)
    if check.text:
        icon = {"success": "check", "warning": "alert"}.get(check.color, "close")
        paint_icon(painter, icon, QRectF(footer.x(), footer.y(), 14, footer.height()), token_color(check.color), 14)
        if painter.fontMetrics().horizontalAdvance(check.text) <= footer.width() - 16:
            painter.setPen(token_color(check.color))
            painter.drawText(footer.adjusted(16, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, check.text)
