"""A strip that says what is the matter and offers the one thing to do about it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.widgets.basics import button, label, plain_tooltip, row

_MOST_LINES, _MOST_CHARACTERS = 4, 320


class NoticeBar(QWidget):
    def __init__(self, role: str, *, closable: bool = False) -> None:
        super().__init__()
        self._run: Callable[[], object] | None = None
        set_role(self, role)
        self.label = label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumSize(1, 28)
        self.button = button("", self._on_clicked)
        layout = row(self.label, self.button, spacing=12, margins=(14, 6, 8, 6), grows=self.label)
        if closable:
            closer = IconButton("close", self.tr("Dismiss"))
            closer.clicked.connect(self.hide)
            self.button.clicked.connect(self.hide)
            layout.addWidget(closer)
        self.setLayout(layout)
        self.hide()

    def show_notice(self, text: str, action: str = "", run: Callable[[], object] | None = None) -> None:
        shown = "\n".join(text[:_MOST_CHARACTERS].split("\n")[:_MOST_LINES])
        self.label.setText(text if shown == text else f"{shown}…")
        self.label.setToolTip("" if shown == text else plain_tooltip(text))
        self.setAccessibleName(text)
        self.button.setText(action)
        self.button.setVisible(run is not None)
        self._run = run
        self.show()

    def _on_clicked(self) -> None:
        if self._run:
            self._run()
