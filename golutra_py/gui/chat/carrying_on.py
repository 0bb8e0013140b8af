"""The commands that carry the open conversation on: from an earlier point, in a fork, or on another account."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.budgets import budgeted_task
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.transcript.view import TranscriptView
from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.protocol.models import Delivery, Member, Message

Run = Callable[[], None]


class CarryingOn(QObject):
    """Adds these commands to a transcript's messages, and offers each for the last message that it fits."""

    def __init__(self, mirror: Mirror, members: MemberCommands, transcript: TranscriptView, parent: QWidget) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._members = members
        self._transcript = transcript
        self._parent = parent
        transcript.message_actions += [self._resend_action, self._fork_action]
        transcript.notice_actions += [self._show_action, self._bring_back_action]
        transcript.delivery_actions += [self._continue_action, self._budget_action]

    def offers(self) -> dict[str, Run]:
        """Return what can be done now, by the name of its action."""
        own, reply = self._last(_is_own), self._last(self._can_fork)
        line = self._last(lambda each: each.folded > 0)
        offers = {
            "resend": own and partial(self._resend, own),
            "fork": reply and partial(self._members.fork, reply),
            "show_folded": line and partial(self._show_folded, line),
            "bring_back": line and partial(self._bring_back, line),
            "continue_with": self._way_past_a_limit(),
        }
        return {name: run for name, run in offers.items() if run}

    def edit_last_prompt(self) -> bool:
        """Offer the user's last message for editing if an agent got it, and return whether one did."""
        if (own := self._last(_is_own)) and any(self._agent(each.member_id) for each in own.deliveries):
            self._resend(own)
            return True
        return False

    def _last(self, fits: Callable[[Message], bool]) -> Message | None:
        history = self._transcript.history
        return None if history.has_newer else next(filter(fits, reversed(history.messages)), None)

    def _agent(self, member_id: MemberId | None) -> Member | None:
        member = self._mirror.members.get(member_id or MemberId(0))
        return member if member and member.is_agent else None

    def _can_fork(self, message: Message) -> bool:
        return message.author_kind == "member" and not message.streaming and bool(self._agent(message.member_id))

    def _way_past_a_limit(self) -> Run | None:
        conversation = self._mirror.conversations.get(self._transcript.history.conversation_id or ConversationId(0))
        if held := self._mirror.at_limit_in(conversation):
            return partial(self._members.continue_with, held[0].id)
        message = self._last(lambda each: any(delivery.at_limit for delivery in each.deliveries))
        delivery = message and next(each for each in message.deliveries if each.at_limit)
        return partial(self._members.continue_with, delivery.member_id, delivery.id) if delivery else None

    def _resend_action(self, message: Message) -> Control | None:
        if not _is_own(message):
            return None
        return Control(self.tr("Edit and resend…"), partial(self._resend, message), "edit")

    def _fork_action(self, message: Message) -> Control | None:
        if not self._can_fork(message):
            return None
        return Control(self.tr("Fork from here…"), partial(self._members.fork, message), "branch")

    def _show_action(self, line: Message) -> Control | None:
        return Control(self.tr("Show"), partial(self._show_folded, line), "unfold", "quiet") if line.folded else None

    def _bring_back_action(self, line: Message) -> Control | None:
        if not line.folded:
            return None
        return Control(self.tr("Bring back"), partial(self._bring_back, line), "undo", "quiet")

    def _continue_action(self, delivery: Delivery) -> Control | None:
        if not delivery.at_limit:
            return None
        return Control(self.tr("Continue with…"), partial(self._members.continue_with, delivery.member_id, delivery.id))

    def _budget_action(self, delivery: Delivery) -> Control | None:
        if not delivery.over_budget:
            return None
        return Control(self.tr("Change the budget…"), partial(self._change_budget, delivery))

    def _change_budget(self, delivery: Delivery) -> None:
        from golutra_py.gui.usage.budget import BudgetDialog

        BudgetDialog(self._mirror, self._parent.window(), budgeted_task(delivery.reason)).open()

    def _resend(self, message: Message) -> None:
        from golutra_py.gui.chat.rewind.dialogs import ResendDialog

        dialog = ResendDialog(self._mirror, self._parent.window(), message)
        dialog.accepted.connect(self._transcript.jump_to_latest)
        dialog.open()

    def _bring_back(self, line: Message) -> None:
        from golutra_py.gui.chat.rewind.dialogs import BringBackDialog

        dialog = BringBackDialog(self._mirror, self._parent.window(), line)
        dialog.accepted.connect(self._transcript.jump_to_latest)
        dialog.open()

    def _show_folded(self, line: Message) -> None:
        from golutra_py.gui.chat.rewind.folded import FoldedDialog

        dialog = FoldedDialog(self._mirror, self._parent.window(), line)
        dialog.transcript.file_requested.connect(self._transcript.file_requested)
        dialog.open()


def _is_own(message: Message) -> bool:
    return message.author_kind == "user"
