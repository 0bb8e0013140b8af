"""Shows the open conversation's messages that wait for the link to their machine."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLabel, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.state.drafts import Drafts
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.outbox import Outgoing
from golutra_py.gui.widgets.basics import ElidedLabel, button, clear_layout, column, row
from golutra_py.protocol.ids import ConversationId

_MOST_ROWS, _MOST_CHARACTERS = 3, 300
_SLOW_MS = 1000  # a message that goes out sooner is never shown here


class WaitingMessages(QWidget):
    def __init__(self, mirror: Mirror, drafts: Drafts) -> None:
        super().__init__()
        self._mirror = mirror
        self._drafts = drafts
        self._conversation_id = ConversationId(0)
        set_role(self, "well")
        self.heading = ElidedLabel("caption")
        self._rows = column(spacing=0)
        self.setLayout(column(self.heading, self._rows, spacing=2, margins=(13, 8, 8, 6)))
        self._slow = QTimer(self, singleShot=True, interval=_SLOW_MS)
        self._slow.timeout.connect(self._show_messages)
        drafts.outbox.changed.connect(self._refresh)
        mirror.link.changed.connect(self._refresh)
        self.hide()

    @property
    def messages(self) -> list[Outgoing]:
        return self._drafts.outbox.waiting_in(self._conversation_id)

    def show_conversation(self, conversation_id: ConversationId) -> None:
        self._conversation_id = conversation_id
        self._refresh()

    def take_back_last(self) -> None:
        if self.messages:
            self._drafts.take_back(self.messages[-1])

    def _refresh(self) -> None:
        if not self.messages or not self.isHidden() or self._mirror.link.state is not LinkState.UP:
            self._slow.stop()
            self._show_messages()
        elif not self._slow.isActive():
            self._slow.start()

    def _show_messages(self) -> None:
        messages, host = self.messages, self._mirror.host
        if self._mirror.link.state is LinkState.UP:
            heading = self.tr("Sending…")
        elif host:
            heading = self.tr("Waiting to be sent when {host} can be reached").format(host=host)
        else:
            heading = self.tr("Waiting to be sent when the engine runs")
        if len(messages) > _MOST_ROWS:
            heading += " · " + self.tr("{count} messages").format(count=len(messages))
        self.heading.set_text(heading)
        self.setAccessibleName(heading)
        clear_layout(self._rows)
        for message in messages[-_MOST_ROWS:]:
            self._rows.addWidget(self._entry(message))
        self.setVisible(bool(messages))

    def _entry(self, message: Outgoing) -> QWidget:
        mark, text, entry = QLabel(), ElidedLabel(), QWidget()
        mark.setPixmap(icon("clock").pixmap(14))
        text.set_text(message.text[:_MOST_CHARACTERS])
        take_back = button(self.tr("Take back"), lambda: self._drafts.take_back(message), "link")
        take_back.setAccessibleDescription(text.text())
        if message is self._drafts.outbox.under_way:
            take_back.hide()
        entry.setLayout(row(mark, text, take_back, grows=text))
        return entry
