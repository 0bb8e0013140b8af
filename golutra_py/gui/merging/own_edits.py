"""The dialog that commits the user's own edits, which are in the way of a merge."""

from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.merging.form import FileList
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.merging import CommitFiles, MergePlan, message_naming


class OwnEditsDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget, member_id: MemberId, plan: MergePlan) -> None:
        intro = translate(
            "OwnEditsDialog", "These files are committed to {branch}. Your other changes stay as they are."
        )
        title = translate("OwnEditsDialog", "Commit your own changes")
        super().__init__(mirror, parent, title, intro.format(branch=plan.target))
        self._member_id, self._paths = member_id, plan.to_commit
        files = FileList()
        files.show_files(plan.to_commit)
        files.setFixedHeight(96)
        self.message = QLineEdit(message_naming(plan.to_commit))
        self.message.selectAll()
        self.build(
            files,
            field(self.tr("Commit message"), self.message),
            action=self.tr("Commit"),
            work=self._commit,
            width=440,
        )
        self.message.setFocus()

    async def _commit(self) -> None:
        request = CommitFiles(member_id=self._member_id, files=self._paths, message=self.message.text())
        if (result := await self._mirror.call(request)).outcome not in ("done", "nothing") and result.reason:
            raise RefusedError(result.reason)
