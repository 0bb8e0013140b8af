"""The dialog that sends a member all the drafts as one message."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.language.wording import translate
from golutra_py.gui.review.follower import Follower
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, column, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field, scrolling
from golutra_py.protocol.changes import Comment, DeleteComment, SendComments
from golutra_py.protocol.models import Member

_ENTRY_HEIGHT, _MOST_IN_VIEW = 46, 4


class SendDialog(FormDialog):
    """Lists every draft, since some may be on files that the open scope lacks."""

    def __init__(
        self, mirror: Mirror, parent: QWidget, follower: Follower, member: Member, comments: list[Comment]
    ) -> None:
        super().__init__(
            mirror, parent, translate("SendDialog", "Send your comments to {name}").format(name=member.name)
        )
        self._follower = follower
        self._member = member
        self._entries = {comment.id: self._entry(comment) for comment in comments}
        height = _ENTRY_HEIGHT * min(len(comments), _MOST_IN_VIEW)
        drafts = scrolling(column(*self._entries.values(), STRETCH, spacing=0), height)
        self.words = QLineEdit(placeholderText=self.tr("Optional"))
        self.build(
            drafts, field(self.tr("Add a message"), self.words), action=self.tr("Send"), work=self._send, width=460
        )
        self.words.setFocus(Qt.FocusReason.OtherFocusReason)

    def _entry(self, comment: Comment) -> QWidget:
        lines = str(comment.line) if comment.line == comment.end_line else f"{comment.line}–{comment.end_line}"
        where, text = ElidedLabel("caption"), ElidedLabel()
        where.set_text(" · ".join(filter(None, (f"{comment.path}:{lines}", comment.author))))
        text.set_text(comment.text)
        delete = IconButton("trash", self.tr("Delete the comment"))
        delete.clicked.connect(lambda: self.run(partial(self._delete, comment.id)))
        entry = QWidget()
        entry.setFixedHeight(_ENTRY_HEIGHT)
        layout = row(column(where, text, STRETCH, spacing=2), delete)
        layout.setStretch(0, 1)
        entry.setLayout(layout)
        return entry

    async def _delete(self, comment_id: int) -> None:
        await self._mirror.call(DeleteComment(comment_id=comment_id))
        self._entries.pop(comment_id).hide()
        if not self._entries:
            self.reject()

    async def _send(self) -> None:
        await self._mirror.call(SendComments(member_id=self._member.id, text=self.words.text()))
        await self._follower.mark_reviewed()
