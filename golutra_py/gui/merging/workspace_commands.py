"""The dialog in which the user sets the workspace's set-up, check and run commands."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.merging.sandbox_dialog import SandboxDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, label, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.merging import GetWorkspaceCommands, SetWorkspaceCommands, SuggestCommands, WorkspaceCommands
from golutra_py.protocol.tasks import MAX_PARALLEL, GetParallel, SetParallel


class Suggestion(QWidget):
    """Offers a command for a box, while the box holds something else."""

    def __init__(self, box: QPlainTextEdit) -> None:
        super().__init__()
        self._box = box
        self._command = ""
        self.label = ElidedLabel("muted")
        self.use_button = button(self.tr("Use it"), lambda: box.setPlainText(self._command), "link")
        self.setLayout(row(self.label, self.use_button, STRETCH, spacing=4))
        self.hide()
        box.textChanged.connect(self._refresh)

    def offer(self, command: str) -> None:
        self._command = command
        self.label.set_text(self.tr("Suggested: {command}").format(command=command))
        self.use_button.setAccessibleDescription(command)
        self._refresh()

    def _refresh(self) -> None:
        self.setVisible(self._command not in ("", self._box.toPlainText().strip()))


class WorkspaceCommandsDialog(FormDialog):
    def __init__(
        self, mirror: Mirror, parent: QWidget, workspace_id: WorkspaceId, *, for_running: bool = False
    ) -> None:
        title = translate("WorkspaceCommandsDialog", "Workspace commands")
        super().__init__(
            mirror,
            parent,
            title,
            translate("WorkspaceCommandsDialog", "Your shell runs them, as in a terminal opened in that folder."),
        )
        self._workspace_id, self._for_running = workspace_id, for_running
        self.check, self.setup = _command_box(self.tr("No check")), _command_box(self.tr("No set-up"))
        self.check_suggestion, self.setup_suggestion = Suggestion(self.check), Suggestion(self.setup)
        self.run_box = _command_box(self.tr("No run command"))
        self.run_suggestion = Suggestion(self.run_box)
        run_help = self.tr("It starts your app in a member's folder. It should listen on the port in PORT.")
        check_help = self.tr(
            "It runs on a clean checkout of the result, before every merge and push. If it fails, nothing is merged."
        )
        setup_help = self.tr(
            "It prepares each new worktree, and the clean checkout for the check. To copy ignored files such as .env "
            "there, name them in a file .worktreeinclude."
        )
        self.parallel = Select((str(count), count) for count in range(1, MAX_PARALLEL + 1))
        self.parallel.setAccessibleName(self.tr("Task agents that work at once"))
        self.sandbox_button = button(self.tr("Sandbox…"), lambda: SandboxDialog(mirror, self, workspace_id).open())
        self.build(
            column(
                field(self.tr("Check command"), self.check),
                self.check_suggestion,
                label(check_help, "caption", wrap=True),
                spacing=5,
            ),
            column(
                field(self.tr("Set-up command"), self.setup),
                self.setup_suggestion,
                label(setup_help, "caption", wrap=True),
                spacing=5,
            ),
            column(
                field(self.tr("Run command"), self.run_box),
                self.run_suggestion,
                label(run_help, "caption", wrap=True),
                spacing=5,
            ),
            row(label(self.parallel.accessibleName(), "field"), STRETCH, self.parallel),
            action=self.tr("Save"),
            work=self._save,
            extra=(self.sandbox_button,),
            width=620,
        )
        self.action_button.setEnabled(False)  # or saving would take away commands that have not been shown yet
        self.run(self._load)

    async def _load(self) -> None:
        commands = await self._mirror.call(GetWorkspaceCommands(workspace_id=self._workspace_id))
        suggested = await self._mirror.call(SuggestCommands(workspace_id=self._workspace_id))
        self.parallel.choose(await self._mirror.call(GetParallel(workspace_id=self._workspace_id)))
        for box, command in ((self.check, commands.check), (self.setup, commands.setup), (self.run_box, commands.run)):
            box.setPlainText(command)
            box.setReadOnly(False)
        self.action_button.setEnabled(True)
        (self.run_box if self._for_running else self.check).setFocus()
        self.run_suggestion.offer(suggested.run)
        self.check_suggestion.offer(suggested.check)
        self.setup_suggestion.offer(suggested.setup)

    async def _save(self) -> None:
        setup, check, run = (box.toPlainText().strip() for box in (self.setup, self.check, self.run_box))
        commands = WorkspaceCommands(setup=setup, check=check, run=run)
        await self._mirror.call(SetWorkspaceCommands(workspace_id=self._workspace_id, commands=commands))
        await self._mirror.call(SetParallel(workspace_id=self._workspace_id, count=self.parallel.value))


def _command_box(when_empty: str) -> QPlainTextEdit:
    box = QPlainTextEdit(tabChangesFocus=True, readOnly=True, placeholderText=when_empty)
    box.setFont(theme().mono_font(CAPTION_PX))
    box.setFixedHeight(40)
    return box
