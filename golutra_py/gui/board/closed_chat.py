"""The dialog that shows the chat of a task agent that has gone."""

from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.view import TranscriptView
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.ids import ConversationId

_FRAME_WIDTH, _FRAME_HEIGHT = 120, 190  # of the title and the button, with a margin to the window
_WIDEST = 760


class ClosedChat(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget, chat_id: ConversationId, name: str) -> None:
        super().__init__(mirror, parent, translate("ClosedChat", "The chat with {name}").format(name=name))
        self.transcript = TranscriptView(mirror, [])
        self.transcript.setFixedHeight(parent.height() - _FRAME_HEIGHT)
        self.build(self.transcript, width=min(_WIDEST, parent.width() - _FRAME_WIDTH))
        self.transcript.show_closed(chat_id)
        self.transcript.setFocus()
