"""The dialog in which the user sets the workspace's set-up and check commands."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column, label
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.merging import GetWorkspaceCommands, SetWorkspaceCommands, WorkspaceCommands


class WorkspaceCommandsDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget, workspace_id: WorkspaceId) -> None:
        title = translate("WorkspaceCommandsDialog", "Check and set-up commands")
        super().__init__(
            mirror,
            parent,
            title,
            translate("WorkspaceCommandsDialog", "Your shell runs them in the member's worktree."),
        )
        self._workspace_id = workspace_id
        self.check, self.setup = _command_box("npm test"), _command_box("npm install")
        check_help = self.tr("It runs on the merged result before every merge. If it fails, nothing is merged.")
        setup_help = self.tr(
            "It runs once in each new worktree, before the member starts. To copy ignored files such as .env there, "
            "name them in a file .worktreeinclude."
        )
        self.build(
            column(field(self.tr("Check command"), self.check), label(check_help, "caption", wrap=True), spacing=5),
            column(field(self.tr("Set-up command"), self.setup), label(setup_help, "caption", wrap=True), spacing=5),
            action=self.tr("Save"),
            work=self._save,
            width=460,
        )
        self.action_button.setEnabled(False)  # or saving would take away commands that have not been shown yet
        self.run(self._load)

    async def _load(self) -> None:
        commands = await self._mirror.call(GetWorkspaceCommands(workspace_id=self._workspace_id))
        for box, command in ((self.check, commands.check), (self.setup, commands.setup)):
            box.setPlainText(command)
            box.setReadOnly(False)
        self.action_button.setEnabled(True)
        self.check.setFocus()

    async def _save(self) -> None:
        commands = WorkspaceCommands(setup=self.setup.toPlainText().strip(), check=self.check.toPlainText().strip())
        await self._mirror.call(SetWorkspaceCommands(workspace_id=self._workspace_id, commands=commands))


def _command_box(example: str) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True, readOnly=True, placeholderText=example)
    box.setFont(theme().mono_font(CAPTION_PX))
    box.setFixedHeight(56)
    return box
