"""What can be done to a member's work: merge or commit it, update it, and look at its set-up."""

from functools import partial

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QWidget

from golutra_py.gui.language.wording import sentence_and_detail
from golutra_py.gui.merging.run import MergeRun
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.merging import UpdateWorktree
from golutra_py.protocol.models import Member


class MergeCommands(QObject):
    """Opens the dialogs for merging, and keeps each member's attempt.

    Signals: changed, when an attempt has; handed_over(member id), when the member was asked to fix something.
    """

    changed = Signal()
    handed_over = Signal(int)

    def __init__(self, mirror: Mirror, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._window = window
        self._runs: dict[int, MergeRun] = {}
        self._on_show: dict[int, QDialog] = {}

    def run(self, member_id: MemberId) -> MergeRun:
        if member_id not in self._runs:
            run = self._runs[member_id] = MergeRun(self._mirror, member_id, self)
            run.changed.connect(self.changed)
            run.ended.connect(partial(self._on_ended, run))
        return self._runs[member_id]

    def merge(self, member: Member) -> None:
        """Open the dialog that merges the member's work or, if it has no worktree, commits it."""
        from golutra_py.gui.merging.dialog import MergeDialog  # its terminal would delay the first paint

        if member.id not in self._on_show:
            dialog = self._on_show[member.id] = MergeDialog(self._mirror, self._window, member, self.run(member.id))
            dialog.finished.connect(partial(self._on_closed, member.id))
            dialog.handed_over.connect(partial(self.handed_over.emit, member.id))
            dialog.open()

    def update(self, member: Member) -> None:
        self.run(member.id).start(UpdateWorktree(member_id=member.id))

    def show_set_up(self, member: Member) -> None:
        from golutra_py.gui.merging.set_up import SetUpDialog

        SetUpDialog(self._mirror, self._window, member).open()

    def edit_workspace_commands(self) -> None:
        from golutra_py.gui.merging.workspace_commands import WorkspaceCommandsDialog

        if self._mirror.workspace:
            WorkspaceCommandsDialog(self._mirror, self._window, self._mirror.workspace.id).open()

    def edit_sandbox(self) -> None:
        from golutra_py.gui.merging.sandbox_dialog import SandboxDialog

        if self._mirror.workspace:
            SandboxDialog(self._mirror, self._window, self._mirror.workspace.id).open()

    def _on_closed(self, member_id: MemberId, *_: object) -> None:
        del self._on_show[member_id]
        if self.run(member_id).under_way is None:  # its problem has been seen, and may soon be out of date
            self.run(member_id).forget_result()

    def _on_ended(self, run: MergeRun) -> None:
        result, dialog = run.result, self._on_show.get(run.member_id)
        if result and result.outcome == "done":
            if dialog:
                dialog.accept()
            if result.address:
                visit = partial(QDesktopServices.openUrl, QUrl(result.address))
                self._mirror.advised.emit(
                    self.tr("Pushed: {address}").format(address=result.address), self.tr("Open"), visit
                )
        elif dialog is None and run.error:
            self._mirror.failed.emit(run.error)
            run.forget_result()
        elif dialog is None and result and run.has_problem:
            sentence = sentence_and_detail(result.reason)[0]
            text = f"{sentence} {', '.join(result.files)}".strip()
            self._mirror.advised.emit(text, self.tr("Show"), partial(self._show_again, run.member_id))

    def _show_again(self, member_id: MemberId) -> None:
        if member := self._mirror.members.get(member_id):
            self.merge(member)
