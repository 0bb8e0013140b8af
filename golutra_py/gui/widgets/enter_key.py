"""Lets Enter press the button that has the focus. In Qt, it would do nothing, or press a dialog's main button."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QRadioButton, QWidget

TICKS = "ticks"
"""The property of a button that stands for a check box. On one of those, Enter sends the form."""


class EnterKey(QObject):
    """Watches only the focused button, since a filter on the application would see every event."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        is_plain = event.modifiers() in (Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.KeypadModifier)
        if not (is_plain and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            return False
        if (
            isinstance(watched, QAbstractButton) and not event.isAutoRepeat()
        ):  # a held key is left from an earlier press
            watched.click()
        return True

    def _follow(self, _: QWidget | None, focused: QWidget | None) -> None:
        if isinstance(focused, QAbstractButton) and not (
            isinstance(focused, QCheckBox | QRadioButton) or focused.property(TICKS)
        ):
            focused.installEventFilter(self)
