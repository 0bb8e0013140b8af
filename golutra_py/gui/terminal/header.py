"""The panel's top bar: a tab for each terminal, and the panel's buttons."""

from functools import partial

from PySide6.QtCore import QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QTabBar, QWidget

from golutra_py.gui.appearance.icons import IconButton, paint_icon
from golutra_py.gui.appearance.theme import HEADER_HEIGHT, set_role, theme
from golutra_py.gui.widgets.basics import literal, row

LAYOUTS = {"single": 1, "split": 2, "grid": 4}  # how many terminals each shows


class _TabCloser(IconButton):
    """Smaller than the panel's own buttons."""

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme().colors
        with QPainter(self) as painter:
            if self.underMouse() or self.hasFocus():
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(colors.accent if self.hasFocus() else colors.selected)
                painter.setBrush(colors.selected)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
            paint_icon(painter, "close", QRectF(self.rect()), colors.text_muted, 12)


class PanelHeader(QWidget):
    """Shows the panel's tabs and buttons.

    Signals: `tab_chosen` and `tab_closed` with a key, `layout_chosen` with a name from `LAYOUTS`.
    """

    tab_chosen = Signal(str)
    tab_closed = Signal(str)
    layout_chosen = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.tabs = QTabBar()
        self.tabs.setAccessibleName(self.tr("Open terminals"))
        self.tabs.setFixedHeight(HEADER_HEIGHT)  # one that is shown while empty would keep a height of nought
        self.tabs.setMovable(True)
        self.tabs.setExpanding(False)
        self.tabs.setDrawBase(False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setStyleSheet(
            "QTabBar { background: transparent; }"
            f"QTabBar::tab {{ height: {HEADER_HEIGHT - 2}px; padding: 0 2px 0 12px; }}"
        )
        self.tabs.currentChanged.connect(self._on_current_changed)
        labels = {
            "single": self.tr("One terminal"),
            "split": self.tr("Two terminals"),
            "grid": self.tr("Four terminals"),
        }
        self.layout_buttons = {name: IconButton(name, labels[name]) for name in LAYOUTS}
        self.find_button = IconButton("search", self.tr("Find"))
        self.detach_button = IconButton("detach", self.tr("Move to its own window"))
        self.hide_button = IconButton("close", self.tr("Hide terminals"))

        for name, button in self.layout_buttons.items():
            button.setCheckable(True)
            button.clicked.connect(partial(self._on_layout_clicked, name))
        buttons = self.find_button, *self.layout_buttons.values(), self.detach_button, self.hide_button
        self.setLayout(layout := row(self.tabs, *buttons, spacing=2, margins=(0, 0, 8, 0)))
        layout.setStretchFactor(self.tabs, 1)
        set_role(self, "header")
        self.setFixedHeight(HEADER_HEIGHT)

    @property
    def tab_keys(self) -> list[str]:
        return [self.tabs.tabData(index) for index in range(self.tabs.count())]

    def add_tab(self, key: str, title: str) -> None:
        with QSignalBlocker(self.tabs):
            index = self.tabs.addTab("")
            self.tabs.setTabData(index, key)
        close = _TabCloser("close", self.tr("Close tab (the program keeps running)"), size=20)
        close.clicked.connect(lambda: self.tab_closed.emit(key))
        self.tabs.setTabButton(index, QTabBar.ButtonPosition.RightSide, close)
        self.set_title(key, title)

    def remove_tab(self, key: str) -> None:
        with QSignalBlocker(self.tabs):
            self.tabs.removeTab(self.tab_keys.index(key))

    def set_title(self, key: str, title: str) -> None:
        self.tabs.setTabText(self.tab_keys.index(key), literal(title))

    def show_state(self, current: str | None, layout: str) -> None:
        if current is not None:
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentIndex(self.tab_keys.index(current))
        for name, button in self.layout_buttons.items():
            button.setChecked(name == layout)
            button.setVisible(self.tabs.count() > 1)
        self.find_button.setEnabled(current is not None)
        self.detach_button.setEnabled(current is not None)

    def _on_current_changed(self, index: int) -> None:
        self.tab_chosen.emit(self.tabs.tabData(index))

    def _on_layout_clicked(self, name: str, *_: object) -> None:
        self.layout_chosen.emit(name)
