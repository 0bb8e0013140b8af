"""The dialog that shows what a confined member can use, and what is hidden from it."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import printable, translate
from golutra_py.gui.merging.sandbox_dialog import SandboxDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import button, label
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field
from golutra_py.protocol.models import Member
from golutra_py.protocol.sandbox import GetReach

_FRAME_HEIGHT, _TALLEST_LIST = 330, 120


class ReachDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget, member: Member) -> None:
        title = translate("ReachDialog", "{name} works in a sandbox").format(name=member.name)
        super().__init__(mirror, parent, title)
        self._member_id = member.id
        height = min(_TALLEST_LIST, (parent.window().height() - _FRAME_HEIGHT) // 3)
        self.writes, self.reads, self.hidden = _path_list(height), _path_list(height), _path_list(height)
        network = self.tr("The network stays open, so it can send anything that it can read.")
        self._heading.addWidget(label(network, "muted", wrap=True))
        allow = button(self.tr("Allow more…"), lambda: SandboxDialog(mirror, self, member.workspace_id).open())
        self.build(
            field(self.tr("It can write"), self.writes),
            field(self.tr("It can only read"), self.reads),
            field(self.tr("All else is hidden, such as"), self.hidden),
            extra=(allow,),
            width=560,
        )
        mirror.sandbox_changed.connect(self._reload)
        self._reload()

    def _reload(self) -> None:
        self.run(self._load)

    async def _load(self) -> None:
        reach = await self._mirror.call(GetReach(member_id=self._member_id))
        for box, paths in ((self.writes, reach.writes), (self.reads, reach.reads), (self.hidden, reach.hidden)):
            box.setPlainText("\n".join(map(printable, paths)))


def _path_list(height: int) -> QPlainTextEdit:
    box = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    box.setFont(theme().mono_font(CAPTION_PX))
    box.setFixedHeight(height)
    return box
