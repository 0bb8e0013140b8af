"""Dims a window while something stands in front of it."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QWidget

from golutra_py.gui.appearance.theme import theme


class Scrim(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setGeometry(window.rect())
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self.window().rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(0, 0, 0, 120 if theme().is_dark else 56))


def dim_behind(dialog: QDialog, parent: QWidget) -> None:
    scrim = Scrim(parent.window())
    scrim.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    scrim.show()
    dialog.finished.connect(scrim.deleteLater)
