"""The bar above the composer for a member that waits at a usage limit."""

from functools import partial

from golutra_py.gui.language.wording import sentence_and_detail
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol.models import Member


class LimitBar(NoticeBar):
    def __init__(self, members: MemberCommands) -> None:
        super().__init__("attention")
        self._members = members

    def show_members(self, held: list[Member]) -> None:
        """Show the first of them, and offer it another account."""
        if not held:
            self.hide()
            return
        member = held[0]
        text = self.tr("{name} waits at a usage limit.").format(name=member.name)
        self.show_notice(
            f"{text} {sentence_and_detail(member.detail)[0]}".strip(),
            self.tr("Continue with…"),
            partial(self._members.continue_with, member.id),
        )
