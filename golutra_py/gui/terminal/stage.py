"""Arranges up to four panes."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.terminal.pane import TerminalPane

# Two terminals sit side by side in a stage this wide, and one above the other in a narrower one.
SIDE_BY_SIDE_WIDTH = 1000


class Stage(QWidget):
    """Parent of every pane in the panel. Those that are not on it are hidden, and so get no frames."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.panes: list[TerminalPane] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(1)
        self._side_by_side = False

    def arrange(self, panes: list[TerminalPane]) -> None:
        for pane in self.panes:
            self._grid.removeWidget(pane)
            if pane not in panes:
                pane.hide()
        self.panes = panes
        columns = 2 if len(panes) > 2 or (len(panes) == 2 and self._side_by_side) else 1
        for index, pane in enumerate(panes):
            row, column = divmod(index, columns)
            self._grid.addWidget(pane, row, column, 1, columns - column if pane is panes[-1] else 1)
            pane.show()
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, columns - 1)
        self._grid.setRowStretch(0, 1)
        self._grid.setRowStretch(1, int(len(panes) > columns))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(680, 420)

    def resizeEvent(self, event: object) -> None:
        side_by_side = self.width() >= SIDE_BY_SIDE_WIDTH or self.width() > 2 * self.height()
        if side_by_side != self._side_by_side:
            self._side_by_side = side_by_side
            self.arrange(self.panes)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme().colors
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colors.border if self.panes else colors.sunken)
            if not self.panes:
                painter.setPen(colors.text_muted)
                hint = self.tr("Click a member's avatar to open its terminal.")
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, hint)
