"""What the user chooses before a merge or a commit: the files, the message and whether to squash."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, set_role, theme
from golutra_py.gui.merging.attempt import MergeAttempt
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, row
from golutra_py.gui.widgets.fields import CheckBox, field
from golutra_py.protocol.merging import MergePlan


class FileList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        set_role(self, "files")
        self.setAccessibleName(self.tr("Files"))
        self.setFont(theme().mono_font(CAPTION_PX))
        self.setUniformItemSizes(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_files(self, paths: list[str], ticked: set[str] | None = None) -> None:
        """List the paths. With `ticked`, each has a box."""
        self.clear()
        for path in paths:
            item = QListWidgetItem(path)
            if ticked is not None:
                item.setCheckState(Qt.CheckState.Checked if path in ticked else Qt.CheckState.Unchecked)
            self.addItem(item)

    def ticked(self) -> list[str]:
        items = (self.item(index) for index in range(self.count()))
        return [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]


class MergeForm(QWidget):
    """Keeps what the user enters in the attempt. Signals: check_requested, when they want to change the check."""

    check_requested = Signal()

    def __init__(self, attempt: MergeAttempt, *, has_worktree: bool) -> None:
        super().__init__()
        self._attempt = attempt
        self._has_worktree = has_worktree
        self.files = FileList()
        self.message = QPlainTextEdit(tabChangesFocus=True)
        self.message.setFixedHeight(92)
        self.squash = CheckBox(self.tr("Squash into one commit"), attempt.squash)
        self.check = ElidedLabel("muted")
        self.check_button = button("", self.check_requested.emit, "link")
        layout = column(self.files, field(self.tr("Commit message"), self.message), spacing=12)
        if has_worktree:
            layout.addLayout(column(self.squash, row(self.check, self.check_button, STRETCH, spacing=4), spacing=2))
        self.setLayout(layout)
        self.message.textChanged.connect(self._keep_choices)
        self.squash.toggled.connect(self._keep_choices)

    def show_plan(self, plan: MergePlan) -> None:
        self.files.show_files(plan.files, None if self._has_worktree else set(plan.own_files))
        self.message.setPlainText(self._attempt.message or plan.message)
        if plan.check:
            self.check.set_text(self.tr("Must pass first: {command}").format(command=plan.check))
        else:
            self.check.set_text(self.tr("No check runs before the merge."))
        self.check_button.setText(self.tr("Change…") if plan.check else self.tr("Set one…"))

    def _keep_choices(self) -> None:
        self._attempt.squash = self.squash.isChecked()
        if self.message.document().isUndoAvailable():  # a suggestion that was left alone is made anew next time
            self._attempt.message = self.message.toPlainText()
