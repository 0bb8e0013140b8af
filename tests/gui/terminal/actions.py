"""What a user does to a terminal view, and sees in it."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.terminal.cells import CellEdge
from golutra_py.protocol.lines import Line

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def press(keys):
    """Shortcuts have their say. (QTest on a QWindow would spin the loop inside this task and lose wake-ups.)"""
    combination = QKeySequence(keys)[0]
    QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())


def point(view, row, column):
    area = view.viewport.area_of(CellEdge(view.viewport.top + row, column))
    return QPoint(area.left() + 1, area.center().y())


def click(view, row, column, times=1, held=NO_KEYS):
    for _ in range(times):
        QTest.mouseClick(view, LEFT, held, point(view, row, column))


def drag(view, start, end, held=NO_KEYS):
    QTest.mousePress(view, LEFT, held, point(view, *start))
    QTest.mouseMove(view, point(view, *end))
    QTest.mouseRelease(view, LEFT, held, point(view, *end))


def turn_wheel(view, notches, held=NO_KEYS):
    at, phase = QPointF(point(view, 0, 0)), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, at, QPoint(), QPoint(0, round(120 * notches)), Qt.MouseButton.NoButton, held, phase, False)
    QApplication.sendEvent(view, event)


def in_view(view):
    return [view.link.lines.get(view.viewport.top + row, Line()).text for row in range(view.viewport.fitting_rows)]


def numbered(count):
    return b"".join(b"line %d\r\n" % number for number in range(count))
