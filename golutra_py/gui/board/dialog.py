"""The dialog that adds a task or edits one."""

import re
import uuid

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QSizePolicy, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.board.issues import ConfirmDialog, IssuePicker
from golutra_py.gui.board.new_agents import AgentPicker
from golutra_py.gui.board.tasks import Tasks
from golutra_py.gui.language.tasks import numbers_label
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.usage.budget import ceiling_edit
from golutra_py.gui.widgets.basics import ElidedLabel, button, column, label, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import CheckBox, Select, field, scrolling
from golutra_py.protocol.budgets import parse_ceiling
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, TaskId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import MAX_TITLE_CHARS, AddTask, EditTask, Task, TaskSpec

_FRAME_HEIGHT = 170  # of the title and the buttons, with a margin to the window
_MEMBERS_IN_A_ROW = 4
_NUMBERS = re.compile(r"[\s,，、#]*(?:\d{1,15}(?:[\s,，、#]+|$))*")


class TaskDialog(FormDialog):
    """Adds or edits a task. Signals: added(Task)."""

    added = Signal(object)

    def __init__(self, mirror: Mirror, tasks: Tasks, parent: QWidget, task: Task | None = None) -> None:
        heading = translate("TaskDialog", "Edit task {id}") if task else translate("TaskDialog", "New task")
        super().__init__(mirror, parent, heading.format(id=task and task.id))
        self._tasks, self._task = tasks, task
        self._key = uuid.uuid4().hex  # so that a second try after a lost answer adds no second task
        self.title = QLineEdit(maxLength=MAX_TITLE_CHARS)
        self.body = QPlainTextEdit(tabChangesFocus=True, placeholderText=self.tr("What is to be done, in Markdown"))
        self.body.setMinimumHeight(56)
        self.body.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)  # it takes what is left
        team = (each for each in mirror.members.values() if each.is_agent and each.task_id is None)
        self.members = {each.id: CheckBox(each.name) for each in team}
        self.agents = AgentPicker(mirror, task.agents if task else [])
        self.members_note = label(role="caption", wrap=True)
        self.after = QLineEdit(placeholderText=self.tr("Task numbers, such as 3, 5"))
        self.after_note = ElidedLabel("caption")
        kinds = (self.tr("The workspace's"), "workspace"), (self.tr("Its own"), "own"), (self.tr("No check"), "none")
        self.check_kind = Select(kinds)
        self.check = QPlainTextEdit(tabChangesFocus=True, placeholderText="make test")
        self.check.setAccessibleName(self.tr("Check command"))
        self.check.setFont(theme().mono_font(CAPTION_PX))
        self.check.setFixedHeight(52)
        self.target = QLineEdit(placeholderText=self.tr("The one that you are on"))
        self.merge = CheckBox(self.tr("Merge as soon as the check passes, without review"))
        self.pr = CheckBox(self.tr("Open a pull request as soon as the check passes, and follow it"))
        self.branch = QLineEdit(placeholderText=self.tr("None"))
        self.budget = ceiling_edit()
        self._budget_field = field(self.tr("Budget"), self.budget)
        self.issue = ""
        self.issue_button = button(self.tr("From an issue…"), self._pick_issue, "quiet")
        self.issue_note = ElidedLabel("caption")
        self.merge.clicked.connect(lambda: self.pr.setChecked(False))
        self.pr.clicked.connect(lambda: self.merge.setChecked(False))
        self._build_layout(parent)
        if task:
            self._fill(task)
        for box in self.members.values():
            box.toggled.connect(self._refresh)
            box.clicked.connect(self.agents.withdraw_default)
        self.agents.changed.connect(self._refresh)
        for signal in (self.title.textChanged, self.after.textChanged, self.check_kind.activated, tasks.changed):
            signal.connect(self._refresh)
        self._refresh()
        self.title.setFocus()

    def prefill(self, title: str, body: str, member_ids: list[MemberId]) -> None:
        self.title.setText(title)
        self.body.setPlainText(body)
        for member_id, box in self.members.items():
            box.setChecked(member_id in member_ids)
        if self._task is None and not any(box.isChecked() for box in self.members.values()):
            self.agents.choose_default()

    def _fill(self, task: Task) -> None:
        self.prefill(task.title, task.body, task.member_ids)
        self.after.setText(numbers_label(task.after))
        self.merge.setChecked(task.merge)
        self.pr.setChecked(task.pr)
        self.branch.setEnabled(False)
        self.issue_button.hide()
        self._budget_field.hide()  # the task's page changes it
        self.target.setText(task.target or "")
        self.target.setEnabled(False)  # it is fixed when the task is added
        if task.has_own_check:
            self.check_kind.choose("own" if task.check else "none")
            self.check.setPlainText(task.check or "")

    def _build_layout(self, parent: QWidget) -> None:
        boxes = QGridLayout()
        boxes.setSpacing(4)
        for at, box in enumerate(self.members.values()):
            boxes.addWidget(box, *divmod(at, _MEMBERS_IN_A_ROW))
            boxes.setColumnStretch(at % _MEMBERS_IN_A_ROW, 1)
        self.body.setAccessibleName(self.tr("Description"))
        description = column(label(self.body.accessibleName(), "field"), self.body, spacing=5, grows=self.body)
        content = column(
            field(self.tr("Title"), self.title),
            self.issue_note,
            description,
            column(label(self.tr("Members"), "field"), self.agents, boxes, self.members_note, spacing=4),
            row(
                field(self.tr("For the branch"), self.target),
                field(self.tr("Goes on from the branch"), self.branch),
                self._budget_field,
                even=True,
            ),
            row(field(self.tr("Comes after"), self.after), field(self.tr("Check"), self.check_kind), even=True),
            self.after_note,
            self.check,
            column(self.merge, self.pr, spacing=4),
            spacing=10,
            margins=(0, 0, 4, 0),
            grows=description,
        )
        form = scrolling(content, min(530, parent.height() - _FRAME_HEIGHT))
        action = self.tr("Save") if self._task else self.tr("Add task")
        self.build(form, action=action, work=self._save, extra=(self.issue_button,), width=580)

    def _pick_issue(self) -> None:
        if workspace := self._mirror.workspace:
            IssuePicker(self._mirror, self, workspace.id, self._take_issue).open()

    def _take_issue(self, reference: str, title: str) -> None:
        self.issue = reference
        self.issue_note.set_text(
            self.tr("The agent also gets the text and the comments of {issue}.").format(issue=reference)
        )
        self.title.setText(title)
        self.title.setPlaceholderText(self.tr("That of the issue"))
        self.target.setPlaceholderText(self.tr("The default branch"))
        self.branch.clear()
        self.branch.setEnabled(False)
        self.pr.setChecked(not self.merge.isChecked())
        self._refresh()

    def _member_ids(self) -> list[MemberId]:
        return [member_id for member_id, box in self.members.items() if box.isChecked()]

    def _earlier_ids(self) -> list[TaskId]:
        return [TaskId(int(number)) for number in re.findall(r"\d{1,15}", self.after.text())]

    def _refresh(self) -> None:
        notes = (
            self.tr("With no member, it waits until an agent claims it."),
            self.tr("Choose several to have each try it, and accept the best."),
            self.tr("Each tries it in its own worktree, and you accept the best."),
        )
        self.members_note.setText(notes[min(len(self._member_ids()) + len(self.agents.chosen), 2)])
        known = self._tasks.by_id
        self.after_note.set_text(
            " · ".join(f"#{each} {known[each].title}" for each in self._earlier_ids() if each in known)
        )
        self.after_note.setVisible(bool(self.after_note.text()))
        self.check.setVisible(self.check_kind.value == "own")
        self.issue_note.setVisible(bool(self.issue))
        self.action_button.setEnabled(bool(self.title.text().strip() or self.issue))

    async def _save(self) -> None:
        if not _NUMBERS.fullmatch(self.after.text()):
            raise RefusedError(self.tr("“Comes after” takes task numbers, such as 3, 5."))
        checks = {"workspace": None, "own": self.check.toPlainText().strip(), "none": ""}
        if self.check_kind.value == "own" and not checks["own"]:
            raise RefusedError(self.tr("Write the check's command, or choose No check."))
        spec = TaskSpec(
            title=self.title.text(),
            body=self.body.toPlainText(),
            member_ids=self._member_ids(),
            agents=self.agents.chosen,
            after=self._earlier_ids(),
            check=checks[self.check_kind.value],
            merge=self.merge.isChecked(),
            pr=self.pr.isChecked(),
        )
        if self._task:
            await self._mirror.call(EditTask(task_id=self._task.id, spec=spec))
        elif workspace := self._mirror.workspace:
            target, branch = _branch_in(self.target), _branch_in(self.branch)
            request = AddTask(
                workspace_id=workspace.id,
                spec=spec,
                target=target,
                issue=self.issue,
                branch=branch,
                budget=parse_ceiling(self.budget.text()),
                key=self._key,
            )
            self.added.emit(added := await self._mirror.call(request))
            if added.unconfirmed and (window := self.parentWidget()):
                self.accepted.connect(lambda: ConfirmDialog(self._mirror, window, added).open())


def _branch_in(edit: QLineEdit) -> str | None:
    if len((name := edit.text().strip()).split()) > 1:
        raise RefusedError(Phrase.NO_SUCH_BRANCH.code(branch=name))
    return name or None
