"""A line to type in, with a list of suggestions that the user may ignore."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.widgets.basics import STRETCH, column, label, show_text
from golutra_py.gui.widgets.choices import Choice, ChoiceList


class Suggestions(QWidget):
    """The list, whose owner also places `line`. Down marks an entry; Enter runs it, or else goes to the dialog."""

    def __init__(self, line_name: str, list_name: str, height: int) -> None:
        super().__init__()
        self.line = QLineEdit(maxLength=4000)
        self.line.setAccessibleName(line_name)
        self.list = ChoiceList(height)
        self.list.setAccessibleName(list_name)
        self.list.picked.connect(lambda choice: choice.run())
        self.state = label(role="muted", wrap=True)
        self.state.setContentsMargins(9, 6, 9, 6)
        set_role(self, "well")
        self.setLayout(column(self.state, self.list, STRETCH, spacing=0, margins=(4, 4, 4, 4)))
        self.setFixedHeight(height + 8)
        self.line.installEventFilter(self)

    def show_choices(self, choices: list[Choice], state: str) -> None:
        show_text(self.state, state)
        self.list.show_choices(choices)
        self.list.setCurrentRow(-1)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        return (self.list.currentRow() >= 0 or event.key() == Qt.Key.Key_Down) and self.list.take_key(event)
