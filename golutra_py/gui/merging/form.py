"""What the user chooses before a merge or a commit: the branch, the files, the message and whether to squash."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from golutra_py.gui.appearance.theme import CAPTION_PX, set_role, theme
from golutra_py.gui.merging.run import MergeRun
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, label, row, show_text
from golutra_py.gui.widgets.fields import CheckBox, Select, paint_box
from golutra_py.protocol.merging import MergePlan, message_naming
from golutra_py.protocol.models import Member

_NAMED_FILES = 3


class FileList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        set_role(self, "files")
        self.setAccessibleName(self.tr("Files"))
        self.setFont(theme().mono_font(CAPTION_PX))
        self.setItemDelegate(_BoxDelegate(self))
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
    """Keeps what the user enters in the run.

    Signals: edited; check_requested, to change the check; commit_requested, for their own files that are in the way.
    """

    edited = Signal()
    check_requested = Signal()
    commit_requested = Signal()

    def __init__(self, run: MergeRun, member: Member) -> None:
        super().__init__()
        self._run = run
        self._name = member.name
        self._is_agent = member.is_agent
        self._has_worktree = member.spec.worktree
        self._plan: MergePlan | None = None
        self.branch = Select()
        self.branch.setAccessibleName(self.tr("Into the branch"))
        self.files = FileList()
        self.message = QPlainTextEdit(tabChangesFocus=True)
        self.message.setAccessibleName(self.tr("Commit message"))
        self.message.setFixedHeight(92)
        self.message_note = ElidedLabel("caption")
        self.write_button = button(self.tr("Have {name} write it").format(name=member.name), self._ask, "link")
        self.squash = CheckBox(self.tr("Squash into one commit"), run.squash)
        self.check = ElidedLabel("muted")
        self.check_button = button("", self.check_requested.emit, "link")
        self.in_the_way = label(role="warning", wrap=True)
        self.commit_button = button(self.tr("Commit them…"), self.commit_requested.emit)
        self.write_button.hide()
        heading = row(label(self.message.accessibleName(), "field"), self.message_note, STRETCH, self.write_button)
        heading.addStrut(24)  # as high with the button as without
        layout = column(self.files, column(heading, self.message, spacing=3), spacing=10)
        if self._has_worktree:
            layout.insertLayout(0, row(label(self.branch.accessibleName(), "field"), self.branch, grows=self.branch))
            layout.addLayout(column(self.squash, row(self.check, self.check_button, STRETCH, spacing=4), spacing=2))
        layout.insertLayout(0, row(self.in_the_way, self.commit_button, grows=self.in_the_way))
        self.setLayout(layout)
        self.files.itemChanged.connect(self._name_ticked_files)
        self.branch.activated.connect(self._keep_branch)
        run.changed.connect(self._show_writing)
        self.message.textChanged.connect(self._keep_message)
        self.squash.toggled.connect(self._keep_squash)

    def show_plan(self, plan: MergePlan) -> None:
        self._plan = plan
        self.files.show_files(plan.files, None if self._has_worktree else set(plan.own_files))
        unchosen = [] if plan.target else [(self.tr("Choose a branch…"), None)]
        chosen = self._run.into if self._run.into in plan.branches else plan.target
        self.branch.set_options([*unchosen, *((name, name) for name in plan.branches)], chosen)
        self._show_what_is_in_the_way()
        self._suggest(plan.message)
        self._show_writing()
        if plan.check:
            self.check.set_text(self.tr("Must pass first: {command}").format(command=plan.check))
        else:
            self.check.set_text(self.tr("No check runs before the merge."))
        self.check_button.setText(self.tr("Change…") if plan.check else self.tr("Set one…"))

    def _show_what_is_in_the_way(self) -> None:
        plan = self._plan if self._plan and self.branch.value == self._plan.target else None
        files = plan.in_the_way if plan else []
        names = ", ".join(files[:_NAMED_FILES] + ["…"] * (len(files) > _NAMED_FILES))
        words = self.tr("Your own uncommitted changes to {files} will stop this merge.").format(files=names)
        show_text(self.in_the_way, words if files else "")
        self.commit_button.setVisible(bool(plan and plan.to_commit))

    def _ask(self) -> None:
        if self._plan:
            self._run.ask_for_message(self._plan.tree)

    def _show_writing(self) -> None:
        """Show that the member writes the message, or what came of that."""
        run, plan = self._run, self._plan
        if plan is None or not self._has_worktree:
            return
        was_asked = run.written_for == plan.tree
        waiting = self.tr("{name} is writing a message. You can type your own instead.")
        self.message.setPlaceholderText(waiting.format(name=self._name) if run.is_writing else "")
        self.write_button.setVisible(self._is_agent and not run.is_writing)
        gave_none = was_asked and not (run.is_writing or run.written)
        self.message_note.set_text(self.tr("{name} gave none.").format(name=self._name) if gave_none else "")
        self._suggest("" if run.is_writing else (was_asked and run.written) or plan.message)

    def _name_ticked_files(self) -> None:
        self._suggest(message_naming(self.files.ticked()))
        self.edited.emit()

    def _suggest(self, message: str) -> None:
        """Show a suggestion, unless the user has written a message. One that is left alone is not kept."""
        if (text := self._run.message or message) != self.message.toPlainText():  # or the cursor would jump
            with QSignalBlocker(self.message):
                self.message.setPlainText(text)

    def _keep_branch(self) -> None:
        self._run.into = self.branch.value
        self._show_what_is_in_the_way()
        self.edited.emit()

    def _keep_message(self) -> None:
        self._run.message = self.message.toPlainText()
        self.edited.emit()

    def _keep_squash(self, squash: bool) -> None:
        self._run.squash = squash


class _BoxDelegate(QStyledItemDelegate):
    """Paints an item's box as `CheckBox` does, over the style's own, which cannot be seen on a dark ground."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if (state := index.data(Qt.ItemDataRole.CheckStateRole)) is not None:
            self.initStyleOption(option, index)
            place = option.widget.style().subElementRect(
                QStyle.SubElement.SE_ItemViewItemCheckIndicator, option, option.widget
            )
            box = QRectF(0, 0, 15, 15)
            box.moveCenter(QRectF(place).center())
            painter.save()
            paint_box(painter, box, checked=Qt.CheckState(state) is Qt.CheckState.Checked)
            painter.restore()
