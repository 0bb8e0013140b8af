"""The dialog that shows a new worktree's set-up while it runs, and its output after a failure."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import sentence_and_detail, translate
from golutra_py.gui.merging.output import FinishedOutput, LiveOutput
from golutra_py.gui.merging.run import is_setting_up, set_up_failure
from golutra_py.gui.merging.sandbox_bars import SandboxBars
from golutra_py.gui.merging.workspace_commands import WorkspaceCommandsDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import button, column, label
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.models import Member
from golutra_py.protocol.requests import ControlMember


class SetUpDialog(FormDialog):
    """Shows the set-up command of a worktree at work, or how it failed. It closes by itself once the member runs."""

    def __init__(self, mirror: Mirror, parent: QWidget, member: Member) -> None:
        super().__init__(
            mirror, parent, translate("SetUpDialog", "Setting up {name}'s worktree").format(name=member.name)
        )
        self._member_id = member.id
        self.summary = label(wrap=True)
        self._heading.addWidget(self.summary)
        self.terminal, self.output = LiveOutput(mirror, member.id), FinishedOutput()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.terminal)
        self._pages.addWidget(self.output)
        self._pages.setFixedHeight(260)
        start = ControlMember(member_id=member.id, action="start")
        self.retry_button = button(self.tr("Try again"), lambda: self.run(lambda: mirror.call(start)), "primary")
        self._change_button = button(
            self.tr("Change the command…"), lambda: WorkspaceCommandsDialog(mirror, self, member.workspace_id).open()
        )
        self.sandbox = SandboxBars(mirror, in_dialog=True)
        self.sandbox.cleared.connect(self.retry_button.click)
        self.build(
            column(self._pages, self.sandbox, spacing=6), extra=(self.retry_button, self._change_button), width=572
        )
        mirror.member_changed.connect(self._show_member)
        self._show_member(member)

    def _show_member(self, member: Member) -> None:
        if member.id != self._member_id:
            return
        if member.running:
            self.accept()
        failure = set_up_failure(member)
        sentence, output = sentence_and_detail(failure)
        self.summary.setText(sentence or self.tr("{name} starts when this has ended.").format(name=member.name))
        set_role(self.summary, "error" if failure else "muted")
        self.output.show_output(output)
        self._pages.setCurrentWidget(self.output if failure else self.terminal)
        self.retry_button.setVisible(not is_setting_up(member))
        self._change_button.setVisible(not is_setting_up(member))
