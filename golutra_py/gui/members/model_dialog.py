"""Changes a member's model, effort, approval mode and sandbox while it keeps its memory."""

from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.members.approval import ApprovalControls
from golutra_py.gui.members.model_controls import ModelControls
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field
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
        self.model = ModelControls(mirror, member.spec, self)
        known = [approval for cli in mirror.clis if cli.name == member.cli for approval in cli.approvals]
        self.approval = ApprovalControls(mirror, member.spec, self)
        self.build(
            self.model.row,
            self.model.box.note,
            field(self.tr("Approvals"), self.approval.mode),
            self.approval.warning,
            self.approval.confine,
            action=self.tr("Apply"),
            work=self._apply,
            width=420,
        )
        self.approval.offer(known, member.spec.approval)
        self.model.offer(member.cli, member.spec.profile)
        self.model.box.ask()

    async def _apply(self) -> None:
        member = self._mirror.members.get(self._member.id, self._member)
        spec = member.spec.model_copy(update={**self.model.values, **self.approval.values})
        if spec != member.spec:
            await self._mirror.call(UpdateMember(member_id=member.id, spec=spec, restart=True))
