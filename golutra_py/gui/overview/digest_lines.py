"""How the lines of Since you left are worded and painted."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import CAPTION_PX, UI_PX, theme
from golutra_py.gui.language.wording import gist, translate, when_label, worded
from golutra_py.gui.overview.rows import ROW_ROLE, Index
from golutra_py.gui.state.attention import Target
from golutra_py.gui.usage.figures import Totals, cost_label, dollars_label
from golutra_py.gui.widgets.basics import fill_rounded, write_elided
from golutra_py.protocol.attention import Digest, DigestItem
from golutra_py.protocol.places import Place

_MOST_CHARACTERS = 300
Digests = dict[str | None, Digest]  # by host


@dataclass(frozen=True)
class Line:
    """Something that has happened or, without a `link`, the heading of its section."""

    title: str
    text: str = ""
    note: str = ""
    icon: str = ""
    color: str = ""
    link: tuple[Place, Target] | None = None

    def words(self) -> list[str]:
        return list(filter(None, [self.title, self.text, self.note]))


def lines_of(digests: Digests) -> list[Line]:
    lines = []
    for name, title, icon, color in (
        ("waiting", translate("Digest", "Waiting for you"), "bell", "warning"),
        ("failed", translate("Digest", "Failed"), "alert", "danger"),
        ("done", translate("Digest", "Merged or done"), "check", "success"),
        ("unmerged", translate("Digest", "Not merged"), "branch", "text_muted"),
    ):
        items = [(host, item) for host, digest in digests.items() for item in getattr(digest, name)]
        items.sort(key=lambda each: each[1].at.timestamp() if each[1].at else 0, reverse=name != "waiting")
        if items:
            lines.append(Line(f"{title} · {len(items)}"))
            lines += [_line(host, item, icon, color, is_review=name == "unmerged") for host, item in items]
    return lines


def cost_summary(digests: Digests) -> str:
    """Return what all has cost, and each workspace's share if there are several."""
    costs = [(host, each) for host, digest in digests.items() for each in digest.costs]
    is_whole = all(each.cost is not None for each in digests.values())
    is_estimate = any(each.cost_is_estimate for each in digests.values())
    total = cost_label(Totals(0, 0, 0, sum(each.known_cost for _, each in costs), is_whole, is_estimate))
    shares = [f"{_where(host, each.workspace.name)} {dollars_label(each.known_cost)}" for host, each in costs]
    summary = translate("Digest", "Cost: {cost}").format(cost=total)
    return f"{summary} ({', '.join(shares)})" if len(shares) > 1 else summary


def _where(host: str | None, workspace: str) -> str:
    return " · ".join(filter(None, [workspace, host]))


def _line(host: str | None, item: DigestItem, icon: str, color: str, *, is_review: bool) -> Line:
    task, workspace = item.task, item.workspace
    title = " · ".join(filter(None, [f"#{task.id} {task.title}" if task else "", item.member]))
    note = " · ".join(filter(None, [_where(host, workspace.name), when_label(item.at) if item.at else ""]))
    target = Target(
        host, workspace.id, item.conversation_id, item.member_id, task.id if task else None, item.message_id, is_review
    )
    text = gist(worded(item.text)[:_MOST_CHARACTERS])
    return Line(title, text, note, icon, color, (Place(host, workspace.path), target))


class LineDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 46 if index.data(ROW_ROLE).link else 34)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line: Line = index.data(ROW_ROLE)
        colors, area = theme().colors, QRectF(option.rect).adjusted(0, 1, 0, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if line.link:
            _paint_line(painter, area, option.state, line)
        else:
            font = theme().ui_font(UI_PX, QFont.Weight.DemiBold)
            write_elided(painter, area.adjusted(0, 6, 0, -2), line.title, font, colors.text_strong)
            painter.fillRect(QRectF(area.x(), area.bottom() - 2, area.width(), 1), colors.border)
        painter.restore()


def _paint_line(painter: QPainter, area: QRectF, state: QStyle.StateFlag, line: Line) -> None:
    colors, flags, caption = theme().colors, QStyle.StateFlag, theme().ui_font(CAPTION_PX)
    is_chosen = bool(state & flags.State_Selected and state & flags.State_HasFocus)
    surface = colors.selected if is_chosen else colors.hover if state & flags.State_MouseOver else colors.background
    fill_rounded(painter, area, surface, 7)
    paint_icon(painter, line.icon, QRectF(area.x() + 10, area.y(), 16, area.height()), getattr(colors, line.color))
    first = QRectF(area.x() + 38, area.y() + 5, area.width() - 48, 18)
    write_elided(painter, first.translated(0, 17), line.text, caption, colors.text_muted)
    right_half = first.adjusted(first.width() / 2, 0, 0, 0)
    noted = write_elided(painter, right_half, line.note, caption, colors.text_muted, Qt.AlignmentFlag.AlignRight)
    font = theme().ui_font(UI_PX, QFont.Weight.Medium)
    write_elided(painter, first.adjusted(0, 0, -noted - 16, 0), line.title, font, colors.text_strong)
