"""The field that names whose account a member takes at a usage limit."""

from PySide6.QtWidgets import QWidget

from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.protocol.models import MemberSpec


class FallbackField(QWidget):
    """It is hidden while there is no other agent to name."""

    def __init__(self, mirror: Mirror, spec: MemberSpec) -> None:
        super().__init__()
        others = {
            each.name: " · ".join(filter(None, [each.name, mirror.cli_title(each.cli), each.spec.profile]))
            for each in mirror.members.values()
            if each.is_agent and each.task_id is None and each.name != spec.name
        }
        if spec.fallback:
            others.setdefault(spec.fallback, spec.fallback)
        options = [(self.tr("Nobody: it waits"), ""), *((text, name) for name, text in others.items())]
        self.select = Select(options, spec.fallback)
        self.select.setToolTip(self.tr("It takes that member's CLI and provider by itself, and gets no more rights."))
        self.setLayout(column(field(self.tr("At a usage limit, go on as"), self.select)))
        if not others:
            self.hide()
