"""The board's page: the overview or one task, and what can be done to a task."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from golutra_py.gui.board.dialog import TaskDialog
from golutra_py.gui.board.issues import ConfirmDialog
from golutra_py.gui.board.lanes import LANE_OF, Lane, why_not
from golutra_py.gui.board.overview import BoardOverview
from golutra_py.gui.board.tasks import Tasks, can_still_spend, member_at
from golutra_py.gui.language.wording import worded
from golutra_py.gui.members.apps import AppCommands
from golutra_py.gui.merging.pull_request import PullRequestDialog, tell_how_it_went
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.usage.budget import BudgetDialog
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import column, copy_text, pop_up
from golutra_py.gui.widgets.dialogs import confirm
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol.ids import MemberId, TaskId
from golutra_py.protocol.tasks import (
    AcceptTask,
    Attempt,
    CancelTask,
    CheckTask,
    MoveTask,
    OpenPullRequest,
    RetryTask,
    Task,
    TaskState,
    best_first,
)

if TYPE_CHECKING:
    from golutra_py.gui.board.details import Details

_LOOK_MS = 3000  # nothing announces an edit that the user makes in a member's folder


class BoardPage(QWidget):
    """Shows the board, or one task of it.

    Signals:
    close_requested, commands_changed, review_requested(Scope), closed_chat_requested(its id, the agent's name).
    conversation_requested(conversation id, message id).
    """

    close_requested = Signal()
    commands_changed = Signal()
    review_requested = Signal(object)
    closed_chat_requested = Signal(int, str)
    conversation_requested = Signal(int, int)

    def __init__(self, mirror: Mirror, tasks: Tasks, actions: Actions, apps: AppCommands) -> None:
        super().__init__()
        self._mirror, self._tasks, self._actions, self._apps = mirror, tasks, actions, apps
        self._wanted_id = TaskId(0)  # a task to open as soon as it is known
        self.overview = BoardOverview(mirror, tasks, actions)
        self.details: Details | None = None  # made when first needed
        self.notice = NoticeBar("banner", closable=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.overview)
        self.setLayout(column(self._pages, self.notice, spacing=0, grows=self._pages))
        columns = self.overview.columns
        columns.opened.connect(self._show_details)
        columns.moved.connect(self._move)
        columns.menu_requested.connect(self._show_menu)
        columns.current_changed.connect(self.commands_changed)
        tasks.changed.connect(self._on_tasks_changed)
        looking = QTimer(self, interval=_LOOK_MS)
        looking.timeout.connect(self._look_if_active)
        looking.start()

    @property
    def shown_details(self) -> "Details | None":
        return self.details if self._pages.currentWidget() is self.details else None

    def open_task(self, task_id: TaskId) -> None:
        self._wanted_id = task_id
        self._on_tasks_changed()

    def show_overview(self) -> None:
        self._pages.setCurrentWidget(self.overview)
        self.take_focus()
        self.commands_changed.emit()

    def take_focus(self) -> None:
        (self.shown_details or self.overview).take_focus()

    def commands(self) -> dict[str, Callable[[], object]]:
        """Return what can now be done to the task that is open or chosen, by the name of its action."""
        details = self.shown_details
        task = details.task if details else self._tasks.by_id.get(self.overview.columns.current_id or TaskId(0))
        if task is None:
            return {}
        in_order = details is None and LANE_OF[task.state] is Lane.TODO
        attempt = details.attempts.current if details else next(iter(best_first(task.attempts)), None)
        member = member_at(self._mirror, task, attempt)
        folder = member.folder if member else ""
        offers: dict[str, tuple[object, Callable[[], object]]] = {
            "task_open": (details is None, partial(self._show_details, task)),
            "task_conversation": (any(each.message_id for each in task.attempts), partial(self._show_chat, task)),
            "task_editor": (folder, partial(self._mirror.open_in_editor, folder)),
            "task_path": (folder, partial(copy_text, folder)),
            "task_edit": (
                "edit" in task.actions,
                lambda: TaskDialog(self._mirror, self._tasks, self.window(), task).open(),
            ),
            "task_budget": (can_still_spend(task), partial(self._edit_budget, task)),
            "task_accept": ("accept" in task.actions, partial(self._accept_or_compare, task)),
            "task_pr": (attempt and "pr" in attempt.actions, partial(self._propose, task, attempt)),
            "task_confirm": (task.unconfirmed and task.held, partial(self._confirm, task)),
            "task_check": (
                "check" in task.actions and task.check,
                lambda: self._mirror.request(CheckTask(task_id=task.id)),
            ),
            "task_retry": (
                "retry" in task.actions and not task.unconfirmed,
                lambda: self._mirror.request(RetryTask(task_id=task.id)),
            ),
            "task_earlier": (in_order, partial(self._shift, task, -1)),
            "task_later": (in_order, partial(self._shift, task, 1)),
            "task_cancel": ("cancel" in task.actions, partial(self._cancel, task)),
        }
        of_findings = details.findings.commands() if details else {}
        return {name: run for name, (applies, run) in offers.items() if applies} | of_findings

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down and self.overview.quick_add.hasFocus():
            self.overview.columns.take_focus()
        elif event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self.shown_details:
            self.show_overview()
        else:
            self.close_requested.emit()

    def _look_if_active(self) -> None:
        if self.isVisible() and self.isActiveWindow():
            self._tasks.look_for_edits()

    def _on_tasks_changed(self) -> None:
        if wanted := self._tasks.by_id.get(self._wanted_id):
            self._show_details(wanted)
        elif self.shown_details and self.shown_details.task is None:  # another workspace was opened
            self.show_overview()
        self.commands_changed.emit()

    def _show_details(self, task: Task) -> None:
        if self.details is None:
            from golutra_py.gui.board.details import Details  # its diff and terminal would delay the board

            self.details = Details(self._mirror, self._tasks, self._actions, self._apps)
            self.details.back_requested.connect(self.show_overview)
            self.details.attempts.chosen.connect(self.commands_changed)
            self.details.menu_requested.connect(self._show_menu)
            self.details.review_requested.connect(self.review_requested)
            self.details.attempts.accept_requested.connect(self._accept_shown)
            self.details.findings.commands_changed.connect(self.commands_changed)
            self.details.findings.accept_requested.connect(self._accept_shown)
            self.details.changes.view.document.files_changed.connect(self._tasks.look_for_edits)
            self._pages.addWidget(self.details)
        self._wanted_id = TaskId(0)
        self.notice.hide()
        self.details.show_task(task)
        self._pages.setCurrentWidget(self.details)
        self.details.take_focus()
        self.commands_changed.emit()

    def _edit_budget(self, task: Task) -> None:
        if self.shown_details:
            self.shown_details.budget.edit()
        else:
            BudgetDialog(self._mirror, self.window(), task.id).open()

    def _show_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.addActions([self._actions[name] for name in self.commands()])
        pop_up(menu, position)

    def _show_chat(self, task: Task) -> None:
        attempt = self.shown_details.attempts.current if self.shown_details else best_first(task.attempts)[0]
        if attempt and attempt.message_id and (chat := self._mirror.chat_with(attempt.member_id)):
            self.conversation_requested.emit(chat.id, attempt.message_id)
        elif attempt and attempt.chat_id:
            self.closed_chat_requested.emit(attempt.chat_id, attempt.member)
        else:
            self.notice.show_notice(self.tr("This attempt has no conversation, or its member was removed."))

    def _move(self, task: Task, lane: Lane, before_id: TaskId | None) -> None:
        self.notice.hide()
        if refusal := why_not(task, lane):
            self.notice.show_notice(refusal)
        elif lane is Lane.DONE:
            self._accept_or_compare(task)
        elif lane is Lane.CANCELLED:
            self._cancel(task)
        else:
            self._mirror.spawn(self._put_in_order(task, before_id))

    async def _put_in_order(self, task: Task, before_id: TaskId | None) -> None:
        await self._mirror.call(MoveTask(task_id=task.id, before_id=before_id))  # first, since a retry may start it
        if LANE_OF[task.state] is not Lane.TODO:
            await self._mirror.call(RetryTask(task_id=task.id))

    def _shift(self, task: Task, direction: int) -> None:
        order = [each.id for each in self.overview.columns.by_lane[Lane.TODO].cards.tasks]
        if task.id in order and 0 <= (place := order.index(task.id) + direction) < len(order):
            order.remove(task.id)
            self._mirror.request(MoveTask(task_id=task.id, before_id=order[place] if place < len(order) else None))

    def _accept_or_compare(self, task: Task) -> None:
        """Accept the attempt on show or the only one. Among several, the user has to see them first."""
        if self.shown_details and (attempt := self.shown_details.attempts.current):
            self._accept_shown(attempt.member_id)
        elif len(task.attempts) > 1:
            self._show_details(task)
        else:
            self._mirror.spawn(self._accept(task.id, None))

    def _accept_shown(self, member_id: MemberId, message: str = "") -> None:
        if self.details and (task := self.details.task):
            self.details.take_focus()  # or it would pass to the next Accept when this one goes
            self._mirror.spawn(self._accept(task.id, member_id, message))

    async def _accept(self, task_id: TaskId, member_id: MemberId | None, message: str = "") -> None:
        self.notice.hide()
        task = await self._mirror.call(AcceptTask(task_id=task_id, member_id=member_id, message=message))
        if task.accept_pushes and task.state is not TaskState.DONE:
            tell_how_it_went(self._mirror, task)
        elif task.state is not TaskState.DONE:
            why = worded(task.reason) or self.tr("It is checked again, or has gone back to its member.")
            self.notice.show_notice(self.tr("Task {id} was not merged. {reason}").format(id=task.id, reason=why))

    def _propose(self, task: Task, attempt: Attempt | None) -> None:
        async def go_on(member_id: MemberId) -> None:
            tell_how_it_went(
                self._mirror, await self._mirror.call(OpenPullRequest(task_id=task.id, member_id=member_id))
            )

        if attempt and task.has_open_pull_request:
            self._mirror.spawn(go_on(attempt.member_id))
        elif attempt:
            PullRequestDialog(self._mirror, self.window(), attempt.member_id, task.id).open()

    def _confirm(self, task: Task) -> None:
        ConfirmDialog(self._mirror, self.window(), task).open()

    def _cancel(self, task: Task) -> None:
        request = CancelTask(task_id=task.id)
        if not any(each.is_open for each in task.attempts):
            self._mirror.request(request)
            return
        question = self.tr("Cancel task {id}?").format(id=task.id)
        consequence = self.tr("Those who work on it are interrupted. Their work is kept, and Retry takes it up again.")
        confirm(
            self._mirror,
            self.window(),
            question,
            consequence,
            self.tr("Cancel the task"),
            lambda: self._mirror.call(request),
        )
