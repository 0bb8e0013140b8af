"""One workspace in the rail, with its marks."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.state.machines import Listed
from golutra_py.gui.widgets.basics import fill_rounded, plain_tooltip, smooth_painter
from golutra_py.gui.widgets.marks import location_label, marks_label, paint_workspace

RAIL_WIDTH = 60
_SIDE, _HEIGHT = 36, 48


class Tile(QAbstractButton):
    def __init__(self, listed: Listed) -> None:
        super().__init__()
        self.listed = listed
        self.is_current = False
        self.setFixedSize(RAIL_WIDTH - 1, _HEIGHT)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def show_workspace(self, listed: Listed, *, is_current: bool, keys: str) -> None:
        tip = "\n".join(filter(None, [f"{listed.name}    {keys}".strip(), location_label(listed), marks_label(listed)]))
        if (listed, is_current, plain_tooltip(tip)) != (self.listed, self.is_current, self.toolTip()):
            self.listed, self.is_current = listed, is_current
            self.setAccessibleName(" · ".join(filter(None, [listed.name, listed.place.host])))
            self.setAccessibleDescription(marks_label(listed))
            self.setToolTip(plain_tooltip(tip))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme().colors
        area = QRectF((RAIL_WIDTH - _SIDE) / 2, (_HEIGHT - _SIDE) / 2, _SIDE, _SIDE)
        with smooth_painter(self) as painter:
            if self.hasFocus():
                painter.setPen(colors.accent)
                painter.drawRoundedRect(area.adjusted(-2.5, -2.5, 2.5, 2.5), 12, 12)
            if self.is_current or self.underMouse():
                bar = QRectF(0, 0, 8, 22 if self.is_current else 10)
                bar.moveCenter(QPointF(-0.5, area.center().y()))
                fill_rounded(painter, bar, colors.text_strong if self.is_current else colors.text_muted, 3)
            paint_workspace(painter, area, self.listed, colors.sidebar, solid=self.is_current)
