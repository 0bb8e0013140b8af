"""The foot of a review: how far it has come, and the steps that end it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.review.follower import Follower
from golutra_py.gui.review.view import DiffView
from golutra_py.gui.transcript.changes import changes_label
from golutra_py.gui.widgets.basics import ElidedLabel, button, row


class ReviewFooter(QWidget):
    """Sums up the diff, and offers the next step.

    Its main button sends the drafts if there are any, and otherwise merges. Signals: merge_requested(Member).
    """

    merge_requested = Signal(object)

    def __init__(self, follower: Follower, view: DiffView) -> None:
        super().__init__()
        self._follower = follower
        self._document = view.document
        set_role(self, "footer")
        self.progress = ElidedLabel("muted")
        self.progress.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.reviewed_button = button(self.tr("Mark as reviewed"), view.commands["reviewed"].trigger, "quiet")
        self.send_button = button("", view.commands["send"].trigger, "primary")
        self.merge_button = button("", lambda: self.merge_requested.emit(follower.member))
        layout = row(self.progress, self.reviewed_button, self.merge_button, self.send_button, margins=(14, 9, 10, 8))
        layout.setStretchFactor(self.progress, 1)
        self.setLayout(layout)
        follower.changed.connect(self._show_state)
        view.document.files_changed.connect(self._show_state)

    def _show_state(self) -> None:
        files, member = self._document.files, self._follower.member
        count = sum(not comment.sent for comment in self._follower.comments)
        viewed = sum(file.viewed for file in files)
        facts = [changes_label(files), self.tr("{count} viewed").format(count=viewed)]
        self.progress.set_text(" · ".join(facts[: bool(files) + bool(viewed)]))
        several = self.tr("Send {count} comments…").format(count=count)
        self.send_button.setText(self.tr("Send 1 comment…") if count == 1 else several)
        self.send_button.setVisible(count > 0)
        self.reviewed_button.setVisible(bool(files) and not count)
        self.merge_button.setText(self.tr("Merge…") if member and member.spec.worktree else self.tr("Commit…"))
        set_role(self.merge_button, "" if count else "primary")
        self.setVisible(bool(files or count))
