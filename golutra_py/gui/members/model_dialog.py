"""Changes a member's model and approval mode while it keeps its memory."""

from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.members.approval import approval_title, approval_warning
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import label, show_text
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.protocol.models import Member
from golutra_py.protocol.requests import UpdateMember


class ModelDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget, member: Member) -> None:
        title = translate("ModelDialog", "Model and approvals of {name}").format(name=member.name)
        intro = translate(
            "ModelDialog",
            "It restarts as soon as it is idle, and keeps its memory. A turn under way keeps the old settings.",
        )
        super().__init__(mirror, parent, title, intro)
        self._member = member
        self.model = QLineEdit(member.spec.model, placeholderText=self.tr("The CLI's own choice"))
        self.model.selectAll()
        known = [approval for cli in mirror.clis if cli.name == member.cli for approval in cli.approvals]
        offered = dict.fromkeys([*known, member.spec.approval])
        self.approval = Select([(approval_title(each), each) for each in offered], member.spec.approval)
        self.approval.setEnabled(len(offered) > 1)
        self.warning = label(role="warning", wrap=True)
        self.build(
            field(self.tr("Model"), self.model),
            field(self.tr("Approvals"), self.approval),
            self.warning,
            action=self.tr("Apply"),
            work=self._apply,
        )
        self.approval.currentIndexChanged.connect(self._show_warning)
        self._show_warning()

    def _show_warning(self) -> None:
        show_text(self.warning, approval_warning(self.approval.value))

    async def _apply(self) -> None:
        member = self._mirror.members.get(self._member.id, self._member)
        spec = member.spec.model_copy(update={"model": self.model.text().strip(), "approval": self.approval.value})
        if spec != member.spec:
            await self._mirror.call(UpdateMember(member_id=member.id, spec=spec, restart=True))
