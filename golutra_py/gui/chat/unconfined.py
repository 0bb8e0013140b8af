"""The line of a member's header that says why it is not confined although it should be."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.language.wording import sentence_and_detail
from golutra_py.gui.widgets.basics import label, plain_tooltip, row
from golutra_py.protocol.models import Member

_ICON_LEFT, _ICON_WIDTH = 18, 28  # under the avatar


class UnconfinedBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        set_role(self, "header")
        self.label = label(role="caution", wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row(self.label, margins=(_ICON_LEFT + _ICON_WIDTH + 6, 7, 12, 8)))
        self.hide()

    def show_member(self, member: Member | None) -> None:
        reason, detail = sentence_and_detail(member.no_sandbox if member else None)
        self.label.setText(self.tr("Not confined: it has your own rights. {reason}").format(reason=reason))
        self.label.setToolTip(plain_tooltip(detail))
        self.setVisible(bool(reason))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, "alert", QRectF(_ICON_LEFT, 0, _ICON_WIDTH, self.height()), theme().colors.warning, 14)
