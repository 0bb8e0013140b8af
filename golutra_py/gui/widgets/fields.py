"""The controls of forms, in the window's own look."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QScrollArea, QStyledItemDelegate, QWidget

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.widgets.basics import boxed, column, label


def field(name: str, control: QWidget) -> QWidget:
    """Put a control under its name, which is also what a screen reader calls it."""
    control.setAccessibleName(name)
    return boxed(column(label(name, "field"), control, spacing=5))


def scrolling(content: QLayout, height: int) -> QScrollArea:
    page = boxed(content)
    area = QScrollArea(widgetResizable=True)
    area.setWidget(page)
    area.setFixedHeight(height)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it follows the focus among its controls
    set_role(area, "bare")
    return area


class Select(QComboBox):
    def __init__(self, options: Iterable[tuple[str, object]] = (), current: object = None) -> None:
        super().__init__()
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the stylesheet
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.set_options(options, current)

    def set_options(self, options: Iterable[tuple[str, object]], current: object = None) -> None:
        self.clear()
        for text, value in options:
            self.addItem(text, value)
        self.choose(current)

    def choose(self, value: object) -> None:
        self.setCurrentIndex(max(0, self.findData(value)))

    @property
    def value(self) -> Any:
        return self.currentData()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            area = QRectF(self.width() - 26, 0, 22, self.height())
            paint_icon(painter, "chevron-down", area, theme().colors.text_muted, 14)


def paint_box(painter: QPainter, box: QRectF, *, checked: bool, focused: bool = False) -> None:
    """Paint the box of a check box."""
    colors = theme().colors
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colors.accent, 2) if focused else QPen(colors.border_strong))
    painter.setBrush(colors.accent_fill if checked else colors.sunken)
    painter.drawRoundedRect(box, 4, 4)
    if checked:
        paint_icon(painter, "check", box, colors.on_accent, 12)


class CheckBox(QCheckBox):
    def __init__(self, text: str, checked: bool = False) -> None:
        super().__init__(text)
        self.setChecked(checked)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 28, 22)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, box = theme().colors, QRectF(1.5, self.height() / 2 - 7.5, 15, 15)
        with QPainter(self) as painter:
            paint_box(painter, box, checked=self.isChecked(), focused=self.hasFocus())
            painter.setPen(colors.text if self.isEnabled() else colors.text_muted)
            painter.drawText(self.rect().adjusted(26, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text())
