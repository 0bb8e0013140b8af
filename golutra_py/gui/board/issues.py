"""The dialogs about what a task takes from a forge: choosing an issue, and confirming a stranger's text or code."""

import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, set_role, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.settings.forges import ForgesDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import button
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.pull_requests import GetStrangersCode, IssueSummary, ListIssues
from golutra_py.protocol.tasks import ConfirmTask, Task

_REFERENCE = re.compile(r"#?\d+|\S+/\d+\S*")
_FRAME_HEIGHT = 260  # of the title and the buttons, with a margin to the window


class IssuePicker(FormDialog):
    """Calls `chosen` with the number or address, and with the title if that is known."""

    def __init__(
        self, mirror: Mirror, parent: QWidget, workspace_id: WorkspaceId, chosen: Callable[[str, str], None]
    ) -> None:
        super().__init__(mirror, parent, translate("IssuePicker", "Start from an issue or a pull request"))
        self._workspace_id, self._chosen = workspace_id, chosen
        self._issues: list[IssueSummary] = []
        self.query = QLineEdit(placeholderText=self.tr("Words of a title, a number or an address"))
        self.query.setAccessibleName(self.query.placeholderText())
        self.results = QListWidget()
        set_role(self.results, "choices")
        self.results.setAccessibleName(self.tr("Open issues and pull requests"))
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.results.setFixedHeight(max(100, min(260, parent.height() - _FRAME_HEIGHT)))
        forges = button(self.tr("Forges…"), self._edit_forges, "quiet")
        self.build(self.query, self.results, action=self.tr("Choose"), work=self._choose, extra=(forges,), width=500)
        self.query.textChanged.connect(self._filter)
        self.results.itemDoubleClicked.connect(self.action_button.click)
        self._filter()
        self.run(self._load)

    async def _load(self) -> None:
        self._issues = await self._mirror.call(ListIssues(workspace_id=self._workspace_id))
        self._filter()

    def _edit_forges(self) -> None:
        dialog = ForgesDialog(self._mirror, self)
        dialog.finished.connect(lambda: self.run(self._load))
        dialog.open()

    def _filter(self) -> None:
        query = self.query.text().strip()
        self.results.clear()
        for issue in self._issues:
            kind = self.tr("pull request by {name}") if issue.is_pull_request else self.tr("by {name}")
            text = f"#{issue.number}  {' '.join(issue.title.split())}  ·  {kind.format(name=issue.author)}"
            is_number = query.removeprefix("#") == str(issue.number)
            if (
                is_number
                if _REFERENCE.fullmatch(query)
                else all(word in text.casefold() for word in query.casefold().split())
            ):
                item = QListWidgetItem(text, self.results)
                item.setData(Qt.ItemDataRole.UserRole, issue)
        self.results.setCurrentRow(0)
        self.action_button.setEnabled(bool(self.results.count() or _REFERENCE.fullmatch(query)))

    async def _choose(self) -> None:
        if self.results.count():
            issue: IssueSummary = self.results.currentItem().data(Qt.ItemDataRole.UserRole)
            self._chosen(f"#{issue.number}", issue.title)
        else:
            self._chosen(self.query.text().strip(), "")


class ConfirmDialog(FormDialog):
    """Shows all that the agent would get, as plain text, so that nothing in it is hidden."""

    def __init__(self, mirror: Mirror, parent: QWidget, task: Task) -> None:
        intro = translate(
            "ConfirmDialog",
            "{names} cannot write to the repository. An agent acts on what it reads, and runs the code.",
        )
        names = ", ".join(task.source.strangers if task.source else [])
        super().__init__(
            mirror, parent, translate("ConfirmDialog", "Start task {id}?").format(id=task.id), intro.format(names=names)
        )
        self._task = task
        self.text = QPlainTextEdit(f"{task.title}\n\n{task.body}", readOnly=True)
        self.text.setAccessibleName(self.tr("What the agent would get"))
        self.text.setFont(theme().mono_font(CAPTION_PX))
        self.text.setFixedHeight(max(100, min(420, parent.height() - _FRAME_HEIGHT)))
        confirm = ConfirmTask(task_id=task.id)
        self.build(
            self.text, action=self.tr("Start the task"), work=lambda: mirror.call(confirm), role="danger", width=640
        )
        self.action_button.setEnabled(False)
        self.run(self._load)

    async def _load(self) -> None:
        if patch := await self._mirror.call(GetStrangersCode(task_id=self._task.id)):
            self.text.setPlainText(f"{self.text.toPlainText()}\n\n{patch}")
        self.action_button.setEnabled(True)
