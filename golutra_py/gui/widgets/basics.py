"""Small building blocks. None of them reads its text as markup."""

import html
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPaintDevice, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QLabel, QLayout, QMenu, QPushButton, QSizePolicy, QWidget

from golutra_py.gui.appearance.theme import set_role

Margins = tuple[int, int, int, int]
Item = QWidget | QLayout | int | None  # an int is a gap in pixels
STRETCH = None
_LEFT = Qt.AlignmentFlag.AlignLeft


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setWordWrap(wrap)
    set_role(result, role)
    return result


def button(text: str, on_click: Callable[[], object], role: str = "") -> QPushButton:
    result = QPushButton(literal(text))
    result.setAutoDefault(False)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: on_click())
    set_role(result, role)
    return result


def show_text(target: QLabel, text: str) -> None:
    """Set a label's text, and hide the label while it has none."""
    target.setText(text)
    target.setVisible(bool(text))


def literal(text: str) -> str:
    """Escape text for a button or a menu, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def plain_tooltip(text: str) -> str:
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def short_path(path: str) -> str:
    return str("~" / Path(path).relative_to(Path.home())) if Path(path).is_relative_to(Path.home()) else path


def copy_text(text: str) -> None:
    QApplication.clipboard().setText(text)


def pop_up(menu: QMenu, position: QPoint) -> None:
    """Shows a menu once, without a nested event loop, which asyncio cannot share."""
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(position)


def row(
    *items: Item, spacing: int = 8, margins: Margins = (0, 0, 0, 0), grows: Item = None, even: bool = False
) -> QBoxLayout:
    """Lay the items out side by side. Spare room goes to `grows` or, with `even`, all get the same width."""
    box = _box(QBoxLayout.Direction.LeftToRight, items, spacing, margins, grows)
    for index in range(box.count() if even else 0):
        box.setStretch(index, 1)
    return box


def column(*items: Item, spacing: int = 8, margins: Margins = (0, 0, 0, 0), grows: Item = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margins, grows)


def boxed(layout: QLayout, role: str = "", *, height: int | None = None) -> QWidget:
    """Return a widget that holds the layout."""
    box = QWidget()
    box.setLayout(layout)
    if role:
        set_role(box, role)
    if height is not None:
        box.setFixedHeight(height)
    return box


def centered(content: QLayout, width: int) -> QBoxLayout:
    """Return a layout with `content` in the middle of a page, no wider than `width`."""
    holder = boxed(content)
    holder.setMaximumWidth(width)
    line = row(STRETCH, holder, STRETCH, spacing=0)
    line.setStretchFactor(holder, 100)
    return column(STRETCH, line, STRETCH, spacing=0, margins=(24, 0, 24, 0))


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], spacing: int, margins: Margins, grows: Item
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QWidget):
            box.addWidget(item, int(item is grows))
        else:
            box.addLayout(item, int(item is grows))
    return box


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def smooth_painter(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


def fill_rounded(painter: QPainter, area: QRectF, color: QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawRoundedRect(area, radius, radius)


def write_elided(
    painter: QPainter, area: QRectF, text: str, font: QFont, color: QColor, side: Qt.AlignmentFlag = _LEFT
) -> int:
    """Write as much of the text as fits, and return its width."""
    painter.setFont(font)
    painter.setPen(color)
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, shown)
    return painter.fontMetrics().horizontalAdvance(shown)


class ElidedLabel(QLabel):
    """One line that gives way when space is short. The tooltip has all of it."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        set_role(self, role)

    def set_text(self, text: str) -> None:
        self.setText(" ".join(text.split()))
        self.setToolTip(plain_tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)
