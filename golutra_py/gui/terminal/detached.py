"""One terminal in a window of its own."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.terminal.find_bar import FindBar
from golutra_py.gui.terminal.pane import TerminalPane
from golutra_py.gui.terminal.viewport import PADDING_X
from golutra_py.gui.widgets.basics import STRETCH, button, column, label, row

START_SIZE = (880, 600)


class DetachedWindow(QWidget):
    """Shows one terminal in a window of its own.

    Signals, each with the terminal's key: `return_requested` and `closed`.
    """

    return_requested = Signal(str)
    closed = Signal(str)

    def __init__(self, pane: TerminalPane) -> None:
        super().__init__()
        self.pane = pane
        self._title = label(role="field")
        find = IconButton("search", self.tr("Find"))
        self.return_button = button(
            self.tr("Move back to the panel"), lambda: self.return_requested.emit(pane.key), "quiet"
        )
        header, body = QWidget(), QWidget()
        set_role(header, "header")
        header.setLayout(row(self._title, STRETCH, find, self.return_button, spacing=6, margins=(PADDING_X, 4, 6, 5)))
        body.setLayout(column(pane))
        self.setLayout(layout := column(header, body, spacing=0))
        layout.setStretchFactor(body, 1)
        self.find_bar = FindBar(body, lambda: [pane])

        find.clicked.connect(self.find_bar.open)
        pane.view.updated.connect(self.find_bar.on_output)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.resize(*START_SIZE)
        self.show_title()
        pane.set_caption(shown=False, active=True)
        pane.show()

    def show_title(self) -> None:
        self._title.setText(self.pane.title)
        self.setWindowTitle(self.tr("{0} · Terminal").format(self.pane.title))

    def bring_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        self.pane.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit(self.pane.key)
