"""Offers to put the remarks of a reviewer's reply on the diff that they are about."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.protocol.changes import PlaceRemarks
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Message
from golutra_py.protocol.remarks import names_a_spot


class Remarks(QObject):
    """Has the engine place a reply's remarks. Signals: placed(member id, a sentence that says what came of it)."""

    placed = Signal(int, str)

    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._parent = parent

    def action_for(self, message: Message) -> Control | None:
        others = dict(self._mirror.members)
        author = others.pop(message.member_id or MemberId(0), None)
        if message.author_kind != "member" or message.streaming or (author and not author.is_agent):
            return None
        if not (any(one.is_agent for one in others.values()) and names_a_spot(message.text)):
            return None
        return Control(
            self.tr("Put the findings on the diff"), lambda: self._mirror.spawn(self._place(message)), "diff"
        )

    def place_last(self, messages: Sequence[Message]) -> None:
        if action := next(filter(None, map(self.action_for, reversed(messages))), None):
            action.run()
        else:
            self._mirror.advised.emit(
                self.tr("No recent reply in this conversation names a file and a line."), "", None
            )

    async def _place(self, message: Message, member_id: MemberId | None = None) -> None:
        result = await self._mirror.call(PlaceRemarks(message_id=message.id, member_id=member_id))
        if len(result.member_ids) > 1:
            self._ask_whose(message, result.member_ids)
            return
        text = self.tr("Findings of {name} that are now comments: {count}.").format(
            name=message.author, count=result.placed
        )
        if result.left_out:
            text += " " + self.tr("Left out, since the file or line does not exist: {count}.").format(
                count=result.left_out
            )
        self.placed.emit(result.member_ids[0], text)

    def _ask_whose(self, message: Message, member_ids: list[MemberId]) -> None:
        members = filter(None, map(self._mirror.members.get, member_ids))
        whose = Select([(" · ".join(filter(None, (one.name, one.task_title))), one.id) for one in members])
        title, intro = self.tr("Put the findings on the diff"), self.tr("Several members have changed these files.")
        dialog = FormDialog(self._mirror, self._parent.window(), title, intro)
        dialog.build(
            field(self.tr("Whose work was reviewed"), whose),
            action=self.tr("Put them there"),
            work=lambda: self._place(message, whose.value),
        )
        dialog.open()
