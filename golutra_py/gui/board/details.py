"""One task's own page. With several attempts it is the view that compares them."""

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import HEADER_HEIGHT, set_role
from golutra_py.gui.board.attempts import AttemptList
from golutra_py.gui.board.description import Description
from golutra_py.gui.board.evidence import ChangesPane, CheckPane
from golutra_py.gui.board.findings import Findings
from golutra_py.gui.board.last_words import LastWords
from golutra_py.gui.board.pull_request import PullRequestPane
from golutra_py.gui.board.tasks import Tasks, can_still_spend, member_at
from golutra_py.gui.language.tasks import doubts_about, task_status
from golutra_py.gui.language.wording import worded
from golutra_py.gui.members.apps import AppButtons, AppCommands
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.links import FileReference, file_reference, is_web_link
from golutra_py.gui.usage.budget import BudgetLine
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, boxed, button, column, row
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.models import Member
from golutra_py.protocol.tasks import AttemptState, Task, TaskState

DESCRIPTION, CHANGES, CHECK, PULL_REQUEST = range(4)
_ROLES = {"warning": "warning", "danger": "error"}


class Details(QWidget):
    """Shows one task, with its attempts, check output and changes.

    Signals: back_requested, menu_requested(global position), review_requested(Scope).
    """

    back_requested = Signal()
    menu_requested = Signal(QPoint)
    review_requested = Signal(object)

    def __init__(self, mirror: Mirror, tasks: Tasks, actions: Actions, apps: AppCommands) -> None:
        super().__init__()
        self._mirror, self._tasks = mirror, tasks
        self._task_id = TaskId(0)
        back, more = (
            IconButton("chevron-left", self.tr("Back to the board (Esc)")),
            IconButton("more", self.tr("Task menu")),
        )
        back.clicked.connect(self.back_requested)
        self.title = ElidedLabel("title")
        self.target = ElidedLabel("muted")
        self.check_button = button(self.tr("Check again"), actions["task_check"].trigger)
        self.retry_button = button(self.tr("Retry"), actions["task_retry"].trigger)
        self.confirm_button = button(self.tr("Read and confirm…"), actions["task_confirm"].trigger, "primary")
        self.go_on_button = button(self.tr("Go on"), actions["task_pr"].trigger, "primary")
        self.edit_button = button(self.tr("Edit…"), actions["task_edit"].trigger)
        more.clicked.connect(lambda: self.menu_requested.emit(more.mapToGlobal(more.rect().bottomLeft())))
        header = boxed(
            row(
                back,
                self.title,
                self.target,
                STRETCH,
                self.confirm_button,
                self.go_on_button,
                self.check_button,
                self.retry_button,
                self.edit_button,
                more,
                spacing=6,
                margins=(8, 0, 8, 0),
            ),
            "header",
            height=HEADER_HEIGHT,
        )
        self.status = ElidedLabel("muted")
        self.budget = BudgetLine(mirror)
        self.attempts = AttemptList(mirror)
        self.last_words = LastWords(mirror)
        self.findings = Findings(mirror, actions)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        set_role(self.tabs, "bare")
        self.tabs.setAccessibleName(self.tr("What to show of the task"))
        for title in (self.tr("Description"), self.tr("Changes"), self.tr("Check output"), self.tr("Pull request")):
            self.tabs.addTab(title)
        self.review_button = button(self.tr("Comment…"), self._request_review, "link")
        self.review_button.setToolTip(self.tr("Open these changes in the review"))
        self.conversation_button = button(self.tr("Conversation"), actions["task_conversation"].trigger, "link")
        self.app_buttons = AppButtons(mirror, apps, shows_terminal=False)
        links = self.review_button, self.conversation_button
        tab_row = boxed(row(self.tabs, STRETCH, *links, spacing=4, margins=(4, 0, 10, 1)), "header")
        self.description, self.changes, self.check = Description(), ChangesPane(mirror), CheckPane(mirror)
        self.pull_request = PullRequestPane(mirror)
        self._panes = QStackedWidget()
        for pane in (self.description, self.changes, self.check, self.pull_request):
            self._panes.addWidget(pane)
        top = column(
            row(self.status, STRETCH, self.budget, self.app_buttons, margins=(8, 0, 0, 0)),
            self.attempts,
            self.last_words,
            self.findings,
            margins=(8, 10, 12, 4),
        )
        self.setLayout(column(header, top, tab_row, self._panes, spacing=0, grows=self._panes))
        self.last_words.file_requested.connect(self._show_file)
        for reading in (self.last_words, self.description):
            reading.link_clicked.connect(self._open_link)
        for signal in (self.tabs.currentChanged, self.attempts.chosen, tasks.changed, mirror.team_changed):
            signal.connect(self._refresh)

    @property
    def task(self) -> Task | None:
        return self._tasks.by_id.get(self._task_id)

    def show_task(self, task: Task) -> None:
        """Show the task, on the tab that holds what the user has to judge."""
        self._task_id = task.id
        self.budget.show_budget(task.id)
        has_passed = any(each.state is AttemptState.PASSED for each in task.attempts)
        tabs = {TaskState.REVIEW: CHANGES if has_passed else CHECK, TaskState.FAILED: CHECK}
        is_proposed = any(each.state is AttemptState.PROPOSED for each in task.attempts)
        self.tabs.setTabVisible(PULL_REQUEST, task.pull_request is not None)
        self.tabs.setCurrentIndex(PULL_REQUEST if is_proposed else tabs.get(task.state, DESCRIPTION))
        self._refresh()

    def take_focus(self) -> None:
        next((each for each in self.attempts.rows if each.isChecked()), self.tabs).setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.changes.show_attempt(None)
        self.check.stop()

    def _refresh(self) -> None:
        if (task := self.task) is None or not self.isVisible():
            return
        self.title.set_text(f"#{task.id} {task.title}")
        status = task_status(task, self._tasks.by_id, self._mirror.members)
        self.target.set_text(f"→ {task.target}" if task.target else "")
        self.check_button.setVisible("check" in task.actions and bool(task.check))
        set_role(self.status, _ROLES.get(status.color, "muted"))
        self.retry_button.setVisible("retry" in task.actions and not task.unconfirmed)
        self.confirm_button.setVisible(task.unconfirmed and task.held)
        self.go_on_button.setVisible(
            any(each.state is AttemptState.PROPOSED and "pr" in each.actions for each in task.attempts)
        )
        self.tabs.setTabVisible(PULL_REQUEST, task.pull_request is not None)
        self.budget.button.setVisible(can_still_spend(task))
        self.edit_button.setVisible("edit" in task.actions)
        self.attempts.show_task(task)
        attempt, tab = self.attempts.current, self.tabs.currentIndex()
        self.last_words.show_attempt(task, attempt)
        self.findings.show_attempt(task, attempt)
        self.app_buttons.show_member(member_at(self._mirror, task, attempt))
        if task.needs_you and attempt and worded(task.reason) in doubts_about(attempt):  # the findings say it in full
            self.status.set_text(self.tr("Failed") if task.state is TaskState.FAILED else self.tr("Needs you"))
        else:
            self.status.set_text(status.text)
        self.conversation_button.setVisible(bool(attempt and attempt.chat_id))
        self._panes.setCurrentIndex(tab)
        self.description.show_task(task)
        if tab == PULL_REQUEST:
            self.pull_request.show_task(task)
        self.changes.show_attempt(attempt if tab == CHANGES else None)
        scope = self.changes.follower.scope
        self.review_button.setVisible(scope is not None and scope.kind == "unmerged")
        if tab == CHECK:
            self.check.show_attempt(task, attempt)
        else:
            self.check.stop()

    def _member(self) -> Member | None:
        return member_at(self._mirror, self.task, self.attempts.current) if self.task else None

    def _open_link(self, target: str) -> None:
        if reference := file_reference(target):
            self._show_file(reference)
        elif is_web_link(target):
            self._mirror.open_in_browser(target, self._member())

    def _show_file(self, reference: FileReference) -> None:
        from golutra_py.gui.chat.viewer.dialog import FileViewer

        if workspace := self._mirror.workspace:
            member = self._member()
            FileViewer(self._mirror, self, workspace, reference, member.id if member else None, ()).open()

    def _request_review(self) -> None:
        self.review_requested.emit(self.changes.follower.scope)
