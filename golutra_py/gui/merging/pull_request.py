"""The dialog in which the user reads and edits a pull request before it is opened."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from golutra_py.gui.language.wording import translate, worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import label, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field
from golutra_py.protocol.ids import MemberId, TaskId
from golutra_py.protocol.pull_requests import DraftPullRequest
from golutra_py.protocol.tasks import MAX_TITLE_CHARS, OpenPullRequest, Task

_FRAME_HEIGHT = 400  # of all but the description, with a margin to the window
_BASE_WIDTH = 150


class PullRequestDialog(FormDialog):
    """For a task's attempt, or else for the work in the member's worktree that was shown as `tree`."""

    def __init__(
        self,
        mirror: Mirror,
        parent: QWidget,
        member_id: MemberId,
        task_id: TaskId | None = None,
        tree: str | None = None,
    ) -> None:
        super().__init__(mirror, parent, translate("PullRequestDialog", "Open a pull request"))
        self._request = OpenPullRequest(task_id=task_id, member_id=member_id, tree=tree)
        self.status = label(self.tr("The agent is writing the description…"), "muted", wrap=True)
        self.title = QLineEdit(maxLength=MAX_TITLE_CHARS)
        self.base = QLineEdit()
        self.base.setFixedWidth(_BASE_WIDTH)
        self.body = QPlainTextEdit(tabChangesFocus=True)
        self.body.setFixedHeight(max(80, min(260, parent.height() - _FRAME_HEIGHT)))
        self.footer = label(role="caption", wrap=True)
        first = row(field(self.tr("Title"), self.title), field(self.tr("Into the branch"), self.base))
        first.setStretch(0, 1)
        body = field(self.tr("Description"), self.body)
        self.build(self.status, first, body, self.footer, action=self.tr("Push and open"), work=self._open, width=560)
        for each in (self.title, self.base):
            each.textChanged.connect(self._refresh)
        self._refresh()
        self.run(partial(self._load, member_id))

    def _refresh(self) -> None:
        self.action_button.setEnabled(bool(self.title.text().strip() and self.base.text().strip()))

    async def _load(self, member_id: MemberId) -> None:
        try:
            draft = await self._mirror.call(DraftPullRequest(member_id=member_id))
        finally:
            self.status.hide()
        self.title.setText(self.title.text() or draft.title)  # the user may have begun meanwhile
        self.title.setCursorPosition(0)
        self.base.setText(self.base.text() or draft.base)
        self.body.setPlainText(self.body.toPlainText() or draft.body)
        added = " ".join(line for line in draft.footer.splitlines() if line and not line.startswith("```"))
        self.footer.setText(self.tr("Added at the end: {text}").format(text=added))
        self._say(
            self.tr("The checked work goes to {repository}, on a branch of its own.").format(
                repository=draft.repository
            )
        )

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self.status.show()

    async def _open(self) -> None:
        words = {"title": self.title.text(), "body": self.body.toPlainText(), "base": self.base.text().strip()}
        request = OpenPullRequest.model_validate(self._request.model_dump(exclude={"env"}) | words)
        self._say(self.tr("It is checked and pushed. That goes on if you close this."))
        try:
            task = await self._mirror.call(request)
        finally:
            self.status.hide()
        tell_how_it_went(self._mirror, task)


def tell_how_it_went(mirror: Mirror, task: Task) -> None:
    """Say what has come of a push that the user asked for."""
    why = next(filter(None, (each.reason for each in task.attempts if each.is_open)), None)
    if task.pull_request and not why and not any(each.state in ("working", "checking") for each in task.attempts):
        text = translate("PullRequestDialog", "Task {id} is in pull request {number}.")
        visit = partial(QDesktopServices.openUrl, QUrl(task.pull_request.url))
        mirror.advised.emit(
            text.format(id=task.id, number=task.pull_request.number), translate("PullRequestDialog", "Open"), visit
        )
    else:
        reason = worded(why or task.reason) or translate("PullRequestDialog", "It has gone back to its member.")
        mirror.failed.emit(
            translate("PullRequestDialog", "Task {id} is not pushed yet. {reason}").format(id=task.id, reason=reason)
        )
