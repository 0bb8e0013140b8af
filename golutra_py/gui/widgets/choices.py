"""A list to pick from with the arrow keys while the focus stays in a text box."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QFont, QFontMetricsF, QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import CAPTION_PX, UI_PX, set_role, theme
from golutra_py.gui.state.machines import Listed
from golutra_py.gui.widgets.avatar import paint_avatar
from golutra_py.gui.widgets.basics import fill_rounded
from golutra_py.gui.widgets.marks import paint_small_workspace
from golutra_py.protocol.models import Member, fold_name


class Choice(NamedTuple):
    title: str
    run: Callable[[], object]
    sign: str | Member | Listed = ""  # an icon's name, whose avatar, or a workspace's tile
    note: str = ""  # at the right
    detail: str = ""  # a second line
    marked: tuple[str, ...] = ()  # words that stand out in it

    @property
    def height(self) -> int:
        return 50 if self.detail else 32


def matching(choices: Iterable[Choice], query: str) -> list[Choice]:
    """Return the choices whose title holds every word; first the ones that start with the query."""
    query = fold_name(query).strip()
    found = [each for each in choices if all(word in fold_name(each.title) for word in query.split())]
    return sorted(found, key=lambda each: not fold_name(each.title).removeprefix("#").startswith(query))


class ChoiceList(QListWidget):
    """Shows choices, and takes the keys that a text box passes on. Signals: picked(Choice)."""

    picked = Signal(object)

    def __init__(self, most_height: int) -> None:
        super().__init__()
        self.choices: list[Choice] = []
        self._most_height = most_height
        set_role(self, "bare")
        self.setItemDelegate(_Delegate(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.clicked.connect(self._pick)
        self.currentItemChanged.connect(self._announce)

    def show_choices(self, choices: list[Choice]) -> None:
        self.clear()
        self.choices = choices
        self.addItems([", ".join(filter(None, [each.title, each.note, each.detail])) for each in choices])
        self.setCurrentRow(0)
        self.setFixedHeight(min(sum(each.height for each in choices), self._most_height))

    def take_key(self, event: QKeyEvent) -> bool:
        if not self.choices:
            return False
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.setCurrentRow((self.currentRow() + (1 if event.key() == Qt.Key.Key_Down else -1)) % self.count())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick()
        else:
            return False
        return True

    def _pick(self) -> None:
        self.picked.emit(self.choices[self.currentRow()])

    def _announce(self, item: QListWidgetItem | None) -> None:
        if item and QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, item.text()))


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: ChoiceList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, self._view.choices[index.row()].height)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        choice, colors, area = self._view.choices[index.row()], theme().colors, QRectF(option.rect)

        def write(line: QRectF, text: str, font: QFont, elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
            painter.setFont(font)
            painter.drawText(
                line,
                Qt.AlignmentFlag.AlignVCenter,
                painter.fontMetrics().elidedText(text, elide, int(line.width()) + 1),
            )

        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            fill_rounded(painter, area, colors.selection if selected else colors.selected, 6)
        sign = QRectF(area.x() + 8, area.y() + 6, 20, 20)
        if isinstance(choice.sign, Member):
            paint_avatar(painter, sign, choice.sign.name, choice.sign.id, choice.sign.spec.avatar)
        elif isinstance(choice.sign, Listed):
            center = QPointF(sign.center().x(), area.center().y())
            paint_small_workspace(painter, center, choice.sign, colors.selection if selected else colors.raised)
        elif choice.sign:
            paint_icon(painter, choice.sign, sign, colors.text if selected else colors.text_muted)
        line = QRectF(area.x() + 38, area.y() + 6, area.width() - 48, 20)
        painter.setFont(theme().ui_font(CAPTION_PX))
        note_width = min(painter.fontMetrics().horizontalAdvance(choice.note), line.width() / 2)
        painter.setPen(colors.text if selected else colors.text_muted)
        write(line.adjusted(line.width() - note_width, 0, 0, 0), choice.note, painter.font())
        rest = line.translated(0, 19)
        pieces = re.split(f"(?i)({'|'.join(map(re.escape, choice.marked))})", choice.detail) if choice.marked else []
        for number, piece in enumerate(pieces or [choice.detail]):
            painter.setPen(colors.text_strong if number % 2 else colors.text if selected else colors.text_muted)
            write(rest, piece, theme().ui_font(UI_PX, QFont.Weight.DemiBold if number % 2 else QFont.Weight.Normal))
            rest.setLeft(rest.left() + QFontMetricsF(painter.font()).horizontalAdvance(piece))
            if rest.width() <= 0:
                break
        painter.setPen(colors.text_strong)
        font = theme().ui_font(UI_PX, QFont.Weight.Medium)
        write(line.adjusted(0, 0, -note_width - 10, 0), choice.title, font, Qt.TextElideMode.ElideMiddle)
        painter.restore()
