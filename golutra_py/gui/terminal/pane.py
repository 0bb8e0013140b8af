"""One terminal with what surrounds it: its name, a scrollbar, and a bar for what the user should know."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QWidget

from golutra_py.client.connection import Client
from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import CAPTION_PX, set_role, theme
from golutra_py.gui.terminal.view import TerminalView
from golutra_py.gui.terminal.viewport import PADDING_X
from golutra_py.gui.widgets.basics import button, column, label, row

CAPTION_HEIGHT = 26
NOTICE_MS = 6000
STARTABLE_PREFIX = "member-"


class TerminalPane(QWidget):
    """A terminal's view with its caption, its scroll bar and its status.

    Signal: `start_requested` with the key.
    """

    start_requested = Signal(str)

    def __init__(self, client: Client, key: str, title: str, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.key = key
        self.view = TerminalView(client, key, self)
        self.scrollbar = QScrollBar(self)
        self.scrollbar.setAccessibleName(self.tr("Scrollback"))
        policy = self.scrollbar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.scrollbar.setSizePolicy(policy)
        self.latest_button = IconButton("arrow-down", self.tr("Back to the latest output"), self)
        self.latest_button.filled = True
        self.latest_button.hide()
        self._captioned = self._active = False
        self._notice = ""
        self._notice_timer = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._build_status_bar()

        layout = column(row(self.view, self.scrollbar, spacing=0), self.status_bar, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setMinimumSize(120, 80)
        self.setFocusProxy(self.view)
        self.set_title(title)

        self.view.refreshed.connect(self._on_refreshed)
        self.view.updated.connect(self._show_status)
        self.view.refused.connect(self._on_refused)
        self.scrollbar.valueChanged.connect(self._on_scrollbar_moved)
        self.latest_button.clicked.connect(self.view.viewport.follow)
        self._notice_timer.timeout.connect(self._show_status)

    def set_title(self, title: str) -> None:
        self.title = title
        self.view.setAccessibleName(self.tr("Terminal of {0}").format(title))
        self.update()

    def set_caption(self, *, shown: bool, active: bool) -> None:
        """Panes that share the panel say whose they are."""
        self._captioned, self._active = shown, active
        self.setContentsMargins(0, CAPTION_HEIGHT if shown else 0, 0, 0)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_latest_button()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme().colors
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colors.sunken)
            if self._captioned and event.rect().top() < CAPTION_HEIGHT:
                painter.fillRect(0, 0, self.width(), CAPTION_HEIGHT, colors.selected if self._active else colors.hover)
                font = theme().ui_font(CAPTION_PX)
                font.setBold(self._active)
                painter.setFont(font)
                painter.setPen(colors.text_strong if self._active else colors.text_muted)
                room = self.width() - 2 * PADDING_X
                text = painter.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, room)
                painter.drawText(PADDING_X, 0, room, CAPTION_HEIGHT, Qt.AlignmentFlag.AlignVCenter, text)

    def _build_status_bar(self) -> None:
        self.status_bar = QWidget(self)
        set_role(self.status_bar, "header")
        self.status_label = label(wrap=True)
        self.status_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.start_button = button(self.tr("Start"), self._on_start_clicked, "primary")
        layout = row(self.status_label, self.start_button, margins=(PADDING_X, 7, PADDING_X, 7))
        layout.setStretchFactor(self.status_label, 1)
        self.status_bar.setLayout(layout)
        self.status_bar.hide()

    def _status(self) -> str:
        link = self.view.link
        if self._notice_timer.isActive():
            return self._notice
        if link.status == "lost":
            return self.tr("Not connected to the engine. Keys are not sent.")
        if link.status == "refused":
            return self.tr("This terminal no longer exists.")
        if link.state.alive:
            return ""
        if link.state.exit_code is None:
            return self.tr("Not running.")
        if link.state.exit_code < 0:
            return self.tr("Ended by signal {0}.").format(-link.state.exit_code)
        return self.tr("Exited with code {0}.").format(link.state.exit_code)

    def _show_status(self) -> None:
        link, text = self.view.link, self._status()
        self.status_label.setText(text)
        startable = self.key.startswith(STARTABLE_PREFIX) and link.status == "connected" and not link.state.alive
        self.start_button.setVisible(startable)
        self.status_bar.setVisible(bool(text))

    def _place_latest_button(self) -> None:
        corner = self.view.geometry().bottomRight()
        self.latest_button.move(corner.x() - 34, corner.y() - 38)

    def _on_refreshed(self) -> None:
        # Counted from the oldest line, because absolute numbers outgrow a scrollbar's 32 bits.
        (first, last), top = self.view.viewport.scroll_range, self.view.viewport.top
        with QSignalBlocker(self.scrollbar):
            self.scrollbar.setRange(0, last - first)
            self.scrollbar.setPageStep(self.view.viewport.fitting_rows)
            self.scrollbar.setValue(top - first)
        self.scrollbar.setVisible(last > first)
        self._place_latest_button()
        self.latest_button.setVisible(top < last)

    def _on_scrollbar_moved(self, value: int) -> None:
        self.view.viewport.scroll_to(self.view.viewport.scroll_range[0] + value)

    def _on_refused(self, text: str) -> None:
        self._notice = text
        self._notice_timer.start()
        self._show_status()

    def _on_start_clicked(self) -> None:
        self.view.setFocus()
        self.start_requested.emit(self.key)
