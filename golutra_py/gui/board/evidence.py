"""What an attempt has to show: its changes, and the output of its check."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.merging.output import FinishedOutput, LiveOutput
from golutra_py.gui.review.follower import Follower
from golutra_py.gui.review.view import DiffView
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import boxed, column, label
from golutra_py.protocol.changes import Scope
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import AttemptId, TaskId
from golutra_py.protocol.merging import Flag
from golutra_py.protocol.tasks import Attempt, AttemptState, GetTask, Task

_RUNS_THE_CHECK = (AttemptState.CHECKING, AttemptState.COMPARING, AttemptState.MERGING, AttemptState.PUSHING)


class _Pane(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(24)
        self.addWidget(self.message)

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.setCurrentWidget(self.message)


class ChangesPane(_Pane):
    """Follows the member's folder while the attempt is open, and afterwards shows the work that was recorded."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._attempt: Attempt | None = None
        self.view = DiffView(mirror)
        self.follower = Follower(mirror, self.view.document)
        self.addWidget(self.view)
        self.follower.changed.connect(self._show_state)

    def show_attempt(self, attempt: Attempt | None) -> None:
        before, self._attempt = self._attempt, attempt
        if (scope := self._scope_of(attempt) if attempt else None) != self.follower.scope:
            self.follower.follow(scope)
        elif scope and attempt != before:  # its work can change without a turn, as when earlier work is taken in
            self.follower.read()
        self._show_state()

    def _scope_of(self, attempt: Attempt) -> Scope | None:
        members = self._mirror.members
        if attempt.is_open and attempt.member_id in members:
            has_begun = attempt.state is not AttemptState.PREPARING  # until then the folder holds earlier work
            return Scope(kind="unmerged", member_id=attempt.member_id) if has_begun else None
        return Scope(kind="attempt", member_id=attempt.member_id, attempt_id=attempt.id) if attempt.new_commit else None

    def _show_state(self) -> None:
        follower, attempt = self.follower, self._attempt
        if follower.error:
            self.say(follower.error)
        elif self.view.document.sections:
            self.setCurrentWidget(self.view)
        elif follower.scope:
            self.say(self.tr("No file was changed.") if follower.loaded else self.tr("Loading…"))
        elif attempt is None or attempt.is_open:
            self.say(self.tr("The work has not begun."))
        elif attempt.aside_branch:
            self.say(self.tr("Its work is on the branch {branch}.").format(branch=attempt.aside_branch))
        else:
            self.say(
                self.tr("There is no record of its changes. They are recorded when work in a worktree is checked.")
            )


class CheckPane(_Pane):
    """Shows the terminal of a check that runs, or else the output of the last one."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._attempt: Attempt | None = None
        self._loading: asyncio.Task[None] | None = None
        self.live: LiveOutput | None = None
        self.output = FinishedOutput()
        self._box = column(self.output, margins=(12, 10, 12, 12))
        self._page = boxed(self._box)
        self.addWidget(self._page)

    def show_attempt(self, task: Task, attempt: Attempt | None) -> None:
        if attempt and attempt == self._attempt:
            return
        self.stop()
        self._attempt = attempt
        if attempt and task.check and attempt.state in _RUNS_THE_CHECK:
            self.live = LiveOutput(self._mirror, attempt.member_id)
            self._box.addWidget(self.live)
            self.output.hide()
            self.setCurrentWidget(self._page)
        elif attempt and Flag(kind="stale") in attempt.flags:
            self.say(self.tr("The check has not run on the work as it is now."))
        elif attempt and (attempt.passed is not None or attempt.state is AttemptState.UNCHECKED):
            self.say(self.tr("Loading…"))
            self._loading = self._mirror.spawn(self._load(task.id, attempt.id))
        else:
            self.say(self.tr("The check has not run.") if task.check else self.tr("This task has no check."))

    def stop(self) -> None:
        self._attempt = None
        if self._loading:
            self._loading.cancel()
        if self.live:
            self.live.hide()
            self.live.deleteLater()
            self.live = None

    async def _load(self, task_id: TaskId, attempt_id: AttemptId) -> None:
        try:
            task = await self._mirror.call(GetTask(task_id=task_id))
        except RefusedError as error:
            self._attempt = None  # so that it is tried again
            self.say(worded_error(error))
            return
        output = next((each.output for each in task.attempts if each.id == attempt_id), None)
        if output:
            self.output.show()
            self.output.show_output(output)
            self.setCurrentWidget(self._page)
        else:
            self.say(self.tr("The check has not run.") if output is None else self.tr("The check printed nothing."))
