"""A task's pull request: its checks, its reviews and its comments. What others wrote is shown as plain text."""

import asyncio
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QContextMenuEvent, QDesktopServices
from PySide6.QtWidgets import QMenu

from golutra_py.gui.board.reading import Reading
from golutra_py.gui.language.pull_requests import check_words, pull_request_status, review_words
from golutra_py.gui.language.wording import translate, worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Canvas, Control
from golutra_py.gui.transcript.text import BODY, SMALL, Span
from golutra_py.gui.widgets.basics import pop_up
from golutra_py.protocol.pull_requests import CommentState, ForgeComment, ListForgeComments, PullRequest
from golutra_py.protocol.tasks import DecideComments, RefreshPullRequest, Task, TaskState

_UNDECIDED = (CommentState.WAITING, CommentState.QUIET)


class PullRequestPane(Reading):
    def __init__(self, mirror: Mirror) -> None:
        super().__init__(translate("PullRequestPane", "Pull request"), margin=16)
        self._mirror = mirror
        self.link_clicked.connect(lambda address: QDesktopServices.openUrl(QUrl(address)))  # only web pages have links
        self._task: Task | None = None
        self._loading: asyncio.Task[None] | None = None
        self.comments: list[ForgeComment] = []

    def show_task(self, task: Task) -> None:
        """Show a task's pull request. A new comment comes with a new model of the task, though that may be equal."""
        if task is self._task:
            return
        if self._task is None or task.id != self._task.id:
            self.comments = []
        self._task = task
        self.show_source(task.pull_request.url if task.pull_request else "")
        if self._loading:
            self._loading.cancel()
        self._loading = self._mirror.spawn(self._load(task))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Offer the buttons that are in view, which the keyboard cannot reach otherwise."""
        menu, top = QMenu(self), self.verticalScrollBar().value()
        for control in self.canvas.controls_between(top, top + self.height()):
            menu.addAction(control.label.replace("&", "&&"), control.run)
        pop_up(menu, event.globalPos())

    async def _load(self, task: Task) -> None:
        self.comments = await self._mirror.call(ListForgeComments(task_id=task.id))
        self._lay_out()

    def _write(self, canvas: Canvas) -> None:
        if (task := self._task) is None or (pull := task.pull_request) is None:
            return
        is_followed = task.state not in (TaskState.DONE, TaskState.CANCELLED)
        status = pull_request_status(pull)
        canvas.write((Span(status.text, bold=True), Span(f"  {pull.commit[:7]}", color="text_muted")), BODY)
        if pull.trouble:
            canvas.write(worded(pull.trouble), SMALL._replace(color="warning"))
        canvas.y += 8
        look = Control(self.tr("Look for news"), partial(self._mirror.request, RefreshPullRequest(task_id=task.id)))
        canvas.buttons(
            [Control(self.tr("Open in the browser"), partial(self.link_clicked.emit, pull.url)), *[look] * is_followed]
        )
        self._write_verdicts(canvas, pull)
        if self.comments:
            self._write_heading(canvas, self.tr("Comments"))
        if is_followed and len(undecided := [each.key for each in self.comments if each.state in _UNDECIDED]) > 1:
            canvas.buttons(self._choices(task, undecided, self.tr("Send all"), self.tr("Dismiss all")))
            canvas.y += 10
        for comment in sorted(self.comments, key=lambda each: each.state is not CommentState.WAITING):
            self._write_comment(canvas, comment)
            if comment.state in _UNDECIDED and is_followed:
                canvas.y += 4
                canvas.buttons(self._choices(task, [comment.key], self.tr("Send to the agent"), self.tr("Dismiss")))
            canvas.y += 14

    def _write_verdicts(self, canvas: Canvas, pull: PullRequest) -> None:
        if pull.runs:
            self._write_heading(canvas, self.tr("Checks"))
        for run in pull.runs:
            words, summary = check_words(run.state), run.summary.partition("\n")[0]
            facts = Span(f"  {run.commit[:7]}  {summary}", color="text_muted")
            canvas.write((Span(f"{words.text}  ", color=words.color), Span(run.name, link=run.url or ""), facts), BODY)
        if pull.reviews:
            self._write_heading(canvas, self.tr("Reviews"))
        for review in pull.reviews:
            words, commit = review_words(review), (review.commit or "")[:7]
            is_old = review.commit not in (None, pull.commit)
            about = self.tr("{commit}, an earlier commit").format(commit=commit) if is_old else commit
            said = Span(f"{words.text}  ", color="text_muted" if is_old else words.color)
            canvas.write((said, Span(review.author), Span(f"  {about}", color="text_muted")), BODY)

    def _write_heading(self, canvas: Canvas, text: str) -> None:
        canvas.y += 18
        canvas.write((Span(text, bold=True),), SMALL)
        canvas.y += 6

    def _write_comment(self, canvas: Canvas, comment: ForgeComment) -> None:
        waits = (
            self.tr("A bot's, and the budget is spent")
            if comment.is_from_bot
            else self.tr("Not known to have write access")
        )
        state = {
            CommentState.DUE: Span(self.tr("Goes to the agent next"), color="accent"),
            CommentState.WAITING: Span(waits, color="warning"),
            CommentState.QUIET: Span(self.tr("Not sent")),
            CommentState.SENT: Span(self.tr("Sent")),
            CommentState.DISMISSED: Span(self.tr("Dismissed")),
        }[comment.state]
        about = "".join(f"{each} · " for each in (comment.spot, (comment.commit or "")[:7]) if each)
        canvas.write((Span(f"{comment.author}  ", bold=True, color="text"), Span(about), state), SMALL)
        canvas.y += 2
        for line in comment.text.splitlines():
            canvas.write(line or " ", BODY)

    def _choices(self, task: Task, keys: list[str], send: str, dismiss: str) -> list[Control]:
        return [
            Control(text, partial(self._mirror.request, DecideComments(task_id=task.id, keys=keys, send=text == send)))
            for text in (send, dismiss)
        ]
