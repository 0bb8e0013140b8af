"""Shows and changes the budget of the open workspace, or of one of its tasks."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.budgets import spent_label
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import ElidedLabel, button, label, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field
from golutra_py.protocol.budgets import Budget, GetBudget, SetBudget, parse_ceiling
from golutra_py.protocol.events import BudgetChanged, Event
from golutra_py.protocol.ids import TaskId

_RELOAD_MS = 1000


def ceiling_edit() -> QLineEdit:
    """Return a field for what `parse_ceiling` reads."""
    return QLineEdit(maxLength=40, placeholderText=translate("Budget", "$5 or 200k tokens"))


async def _read(mirror: Mirror, task_id: TaskId | None) -> Budget | None:
    workspace = mirror.workspace
    return await mirror.call(GetBudget(workspace_id=workspace.id, task_id=task_id)) if workspace else None


class BudgetDialog(FormDialog):
    """Sets, changes or removes a budget. Without a task, it is the workspace's."""

    def __init__(self, mirror: Mirror, parent: QWidget, task_id: TaskId | None = None) -> None:
        if task_id:
            title = translate("BudgetDialog", "Budget of task {id}").format(id=task_id)
            intro = translate("BudgetDialog", "Once the task has spent this much, it waits until you allow more.")
        else:
            title = translate("BudgetDialog", "Budget of the workspace")
            intro = translate(
                "BudgetDialog",
                "It counts from when it was set. Once it is spent, no new turn starts until you allow more.",
            )
        super().__init__(mirror, parent, title, intro)
        self._task_id = task_id
        self.spent = label(self.tr("Loading…"), wrap=True)
        self.ceiling = ceiling_edit()
        amount = field(self.tr("Dollars or tokens; empty for no budget"), self.ceiling)
        self.build(self.spent, amount, action=self.tr("Save"), work=self._save)
        self.action_button.setEnabled(False)  # an empty field would remove a budget that has not been read yet
        self.run(self._load)

    async def _load(self) -> None:
        budget = await _read(self._mirror, self._task_id)
        self.spent.setText(spent_label(budget) if budget else self.tr("There is no budget now."))
        if budget and not self.ceiling.isModified():
            self.ceiling.setText(budget.ceiling.worded())
            self.ceiling.selectAll()
        self.action_button.setEnabled(True)

    async def _save(self) -> None:
        if workspace := self._mirror.workspace:
            ceiling = parse_ceiling(self.ceiling.text())
            await self._mirror.call(SetBudget(workspace_id=workspace.id, task_id=self._task_id, ceiling=ceiling))


class BudgetLine(QWidget):
    """What is spent of a budget, with a link that changes it. It follows turns and changes while it is on show."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._task_id: TaskId | None = None
        self.spent = ElidedLabel("muted")
        self.button = button(self.tr("Set a budget…"), self.edit, "link")
        self.setLayout(row(self.spent, self.button, spacing=2))
        self._reloading = QTimer(self, singleShot=True, interval=_RELOAD_MS)
        self._reloading.timeout.connect(self._reload_if_shown)
        mirror.team_changed.connect(self._reload_soon)
        mirror.heard.connect(self._on_event)

    def show_budget(self, task_id: TaskId | None) -> None:
        """Show that task's budget, or else the workspace's."""
        self._task_id = task_id
        self._show(None)
        self._reload()

    def edit(self) -> None:
        BudgetDialog(self._mirror, self.window(), self._task_id).open()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, BudgetChanged):
            self._reload_if_shown()

    def _reload_soon(self) -> None:
        if not self._reloading.isActive():
            self._reloading.start()

    def _reload_if_shown(self) -> None:
        if self.isVisible():
            self._reload()

    def _reload(self) -> None:
        if self._mirror.link.state is LinkState.UP:  # a request would start an engine that was stopped
            self._mirror.spawn(self._load(self._task_id))

    async def _load(self, task_id: TaskId | None) -> None:
        budget = await _read(self._mirror, task_id)
        if isValid(self) and task_id == self._task_id:  # its dialog can close at any time
            self._show(budget)

    def _show(self, budget: Budget | None) -> None:
        self.spent.set_text(spent_label(budget) if budget else "")
        self.spent.setVisible(budget is not None)
        set_role(self.spent, "warning" if budget and budget.spent >= budget.ceiling.amount else "muted")
        self.button.setText(self.tr("Change the budget…") if budget else self.tr("Set a budget…"))
