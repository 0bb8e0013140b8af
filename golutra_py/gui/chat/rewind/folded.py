"""The dialog that shows the messages under a fold's line."""

from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.view import TranscriptView
from golutra_py.gui.widgets.basics import label, show_text
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.hand_overs import ListFolded
from golutra_py.protocol.models import Message

_FRAME_WIDTH, _FRAME_HEIGHT = 120, 220  # of the title, the note and the button, with a margin to the window
_WIDEST, _LOWEST, _HIGHEST = 760, 160, 560


class FoldedDialog(FormDialog):
    """The messages can only be read."""

    def __init__(self, mirror: Mirror, parent: QWidget, line: Message) -> None:
        super().__init__(mirror, parent, translate("FoldedDialog", "Folded messages"))
        self._line = line
        self.transcript = TranscriptView(mirror, [])
        self._most_height = min(_HIGHEST, parent.height() - _FRAME_HEIGHT)
        self.transcript.setFixedHeight(_LOWEST)
        self.note = label(self.tr("Loading…"), "caption")
        self.build(self.transcript, self.note, width=min(_WIDEST, parent.width() - _FRAME_WIDTH))
        self.transcript.setFocus()
        self.run(self._load)

    async def _load(self) -> None:
        try:
            messages = await self._mirror.call(ListFolded(message_id=self._line.id))
        finally:
            self.note.hide()
        self.transcript.show_only(messages, self._most_height)
        self.move(self.x(), self.y() - (self.transcript.height() - _LOWEST) // 2)  # to stay in the middle
        if len(messages) < self._line.folded:
            note = self.tr("These are the first {count} of {all}.")
            show_text(self.note, note.format(count=len(messages), all=self._line.folded))
