"""What the user chooses before a merge or a commit: the files, the message and whether to squash."""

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
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, row
from golutra_py.gui.widgets.fields import CheckBox, field, paint_box
from golutra_py.protocol.merging import MergePlan, message_naming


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
    """Keeps what the user enters in the attempt. Signals: check_requested, when they want to change the check."""

    check_requested = Signal()

    def __init__(self, attempt: MergeRun, *, has_worktree: bool) -> None:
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
        self.files.itemChanged.connect(self._name_ticked_files)
        self.message.textChanged.connect(self._keep_message)
        self.squash.toggled.connect(self._keep_squash)

    def show_plan(self, plan: MergePlan) -> None:
        self.files.show_files(plan.files, None if self._has_worktree else set(plan.own_files))
        self._suggest(plan.message)
        if plan.check:
            self.check.set_text(self.tr("Must pass first: {command}").format(command=plan.check))
        else:
            self.check.set_text(self.tr("No check runs before the merge."))
        self.check_button.setText(self.tr("Change…") if plan.check else self.tr("Set one…"))

    def _name_ticked_files(self) -> None:
        self._suggest(message_naming(self.files.ticked()))

    def _suggest(self, message: str) -> None:
        """Show a suggestion, unless the user has written a message. One that is left alone is not kept."""
        with QSignalBlocker(self.message):
            self.message.setPlainText(self._attempt.message or message)

    def _keep_message(self) -> None:
        self._attempt.message = self.message.toPlainText()

    def _keep_squash(self, squash: bool) -> None:
        self._attempt.squash = squash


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
