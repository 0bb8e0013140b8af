"""Writes one member's turns into the chat: one reply a turn, under the message that caused it."""

import time

from golutra_py.agents.reports import Reply
from golutra_py.chat.handoffs import Handoffs
from golutra_py.members.background import BackgroundWriter
from golutra_py.members.endings import TurnEnded
from golutra_py.members.hand_overs import HandOvers
from golutra_py.members.steering import SteeringWriter
from golutra_py.members.waiting import note_waits
from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.protocol.models import DeliveryState, Message
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.deliveries import AT_ONCE, StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn

_RECORD_LAG_S = 5  # a turn that we did not start began at most this long before we saw it


class TurnWriter:
    """Stores a member's turns and replies.

    Each method is one transaction and keeps nothing in memory, so it can be called again after a full disk.
    """

    def __init__(
        self, member_id: MemberId, store: Store, handoffs: Handoffs, hand_overs: HandOvers, settings: SettingsFile
    ) -> None:
        self._member_id = member_id
        self._store = store
        self._handoffs = handoffs
        self._hand_overs = hand_overs
        self._settings = settings
        self.steering = SteeringWriter(member_id, store, handoffs)
        self.background = BackgroundWriter(member_id, store, handoffs)

    def open_turn(self) -> Turn | None:
        return self._store.turns.open_for(self._member_id)

    def conversation_id(self, turn: Turn | None) -> ConversationId:
        """Return where the turn's reply goes: to its message's conversation, or else to the direct chat."""
        return self._place_under(self._cause_of(turn) if turn else None)

    def sending(self, delivery: StoredDelivery) -> None:
        """Open a turn for a delivery. It is on the disk before the first key, so no crash leads to typing it again."""
        with self._store.transaction():
            self._store.deliveries.move(delivery, DeliveryState.SENDING)
            self._store.turns.add(self._member_id, Cause.DELIVERY, delivery.chain_id, time.time(), delivery.id)

    def began(self, prompt: str, job_id: str = "") -> None:
        """Open a turn that we did not start: a person typed `prompt` in the terminal, or background work woke it."""
        store = self._store
        with store.transaction():
            if prompt:
                message_id = store.messages.add(self._place_under(None), self._settings.user_name(), "user", prompt)
                member = store.members.get(self._member_id)
                delivery = store.deliveries.add(message_id, member, DeliveryState.DELIVERED, chain_id=message_id)
                store.members.update(self._member_id, waits=[])
                started_at = time.time() - _RECORD_LAG_S
                store.turns.add(self._member_id, Cause.TERMINAL, message_id, started_at, delivery.id)
            else:
                self.background.add_turn(job_id)
            self.accepted()

    def reported_back(self, job_id: str, ending: TurnEnded) -> None:
        """Store a whole turn about background work, which took place while the open one waited."""
        with self._store.transaction():
            self._end(self.background.add_turn(job_id), ending)

    def interjected(self, words: str) -> None:
        """Show what a person typed into the open turn."""
        with self._store.transaction():
            self._store.messages.add(self._place_under(None), self._settings.user_name(), "user", words)

    def arrived_late(self) -> None:
        """Reopen the last turn, whose message was given up as uncertain and has now shown up in the CLI's record."""
        last = self._store.turns.last_of(self._member_id)
        with self._store.transaction():
            if last and last.outcome is DeliveryState.UNCERTAIN and last.reply_id is None:
                self._store.turns.reopen(last.id)
                self.accepted()
            else:
                self.began("")

    def accepted(self) -> None:
        """Note that the CLI has the prompt, and add the empty reply that will stream."""
        if (turn := self.open_turn()) and turn.reply_id is None:
            with self._store.transaction():
                self._add_reply(turn)

    def _add_reply(self, turn: Turn) -> Turn:
        cause = self._cause_of(turn)
        reply_id = self._store.messages.add(
            *(self._place_under(cause), self._store.members.get(self._member_id).name, "member", ""),
            member_id=self._member_id,
            streaming=True,
            reply_to=cause.id if cause else None,
        )
        self._store.turns.update(turn.id, reply_id=reply_id)
        if turn.cause is not Cause.BACKGROUND and (delivery := self._store.deliveries.find(turn.delivery_id)):
            self._store.deliveries.move(delivery, DeliveryState.DELIVERED)
        return turn.model_copy(update={"reply_id": reply_id})

    def waiting(self, reason: Code | None) -> None:
        """Say under the open turn's reply why it makes no progress, or with None that it does again."""
        if (turn := self.open_turn()) and turn.reply_id:
            with self._store.transaction(flush=False):
                self._store.messages.explain_reply(turn.reply_id, reason)
                delivery = self._store.deliveries.find(turn.delivery_id)
                if delivery and turn.cause is not Cause.BACKGROUND:
                    self._store.deliveries.move(delivery, DeliveryState.DELIVERED, reason)

    def progress(self, reply: Reply, stored: Reply) -> None:
        """Store what `reply` has over the last one that was `stored`."""
        if (turn := self.open_turn()) and turn.reply_id:
            with self._store.transaction(flush=False):
                self._store.messages.grow_reply(turn.reply_id, reply.text, reply.steps, stored.steps, reply.text_at)

    def notice(self, notice: Code) -> None:
        """Add a quiet line about the member to its direct chat."""
        with self._store.transaction():
            self._store.messages.add_notice(self._place_under(None), notice, self._member_id)

    def noted(self, phrase: Phrase) -> None:
        """Add a quiet line about a change that the CLI made to its conversation, where the open turn is."""
        notice = phrase.code(name=self._store.members.get(self._member_id).name)
        with self._store.transaction():
            self._store.messages.add_notice(self.conversation_id(self.open_turn()), notice, self._member_id)

    def ended(self, ending: TurnEnded) -> None:
        """Store the reply, the delivery's end and the hand-offs that follow, all at once: a crash loses none."""
        if turn := self.open_turn():
            with self._store.transaction():
                self._end(turn, ending)

    def _end(self, turn: Turn, ending: TurnEnded) -> None:
        store = self._store
        if turn.reply_id is None and ending.reply and (ending.reply.text or ending.reply.steps):
            turn = self._add_reply(turn)
        store.turns.update(turn.id, usage=store.usage.of_turn(turn.id), waited=ending.waited)
        reply, delivery = self._finish_reply(turn, ending), store.deliveries.find(turn.delivery_id)
        store.turns.end(turn.id, ending.state)
        if ending.circumstance is Circumstance.REFUSED:  # also in the terminal, where no card has told us
            self._handoffs.note_refusal(self._member_id, turn.chain_id)
        if delivery:
            self.steering.turn_ended(delivery)
        self.background.reported_in(turn, reply if ending.state is DeliveryState.ANSWERED else None)
        if ending.state is DeliveryState.ANSWERED:
            store.deliveries.end_wait_for_sign_in(self._member_id)  # a person has got an answer in its terminal
            more_to_come = self.background.has_agents_for(turn.delivery_id)
            self._handoffs.answer(store.members.get(self._member_id), turn, reply, more_to_come=more_to_come)
        elif delivery and ending.steered and self.steering.carry_over(delivery):
            pass
        elif delivery and ending.notice and delivery.state in (DeliveryState.SENDING, DeliveryState.DELIVERED):
            is_signed_out = ending.circumstance is Circumstance.SIGNED_OUT
            if is_signed_out and turn.cause is Cause.DELIVERY:
                self._hold_for_sign_in(delivery, ending.notice, has_begun=bool(reply and reply.steps))
            elif not (ending.circumstance is Circumstance.AT_LIMIT and self._hand_overs.goes_on_after_limit(delivery)):
                self._handoffs.fail(
                    delivery,
                    ending.state,
                    ending.notice,
                    circumstance=None if is_signed_out else ending.circumstance,
                    limit_resets_at=ending.limit_resets_at,
                )
        note_waits(store, turn)
        if not (reply or delivery):
            store.turns.delete(turn.id)  # its conversation was cleared meanwhile

    def _hold_for_sign_in(self, delivery: StoredDelivery, reason: Code, *, has_begun: bool) -> None:
        """Put the message back. If work on it has begun, the member will be told to go on, and not be asked twice."""
        resume_at = AT_ONCE if has_begun else delivery.resume_at
        self._store.deliveries.move(
            delivery, DeliveryState.QUEUED, reason, circumstance=Circumstance.SIGNED_OUT, resume_at=resume_at
        )

    def _finish_reply(self, turn: Turn, ending: TurnEnded) -> Message | None:
        messages = self._store.messages
        if (message := messages.find(turn.reply_id)) is None:
            return None
        reply = ending.reply or Reply(message.text, tuple(message.steps), message.text_at)
        for post in messages.posted_in(turn.id):
            # A reply that only repeats what the member posted by tool is not shown twice.
            if post.conversation_id == message.conversation_id and post.text.split() == reply.text.split():
                self._store.turns.update(turn.id, reply_id=post.id)
                messages.replace_reply(message.id, post.id)
                message = post
                break
        messages.finish_reply(message.id, reply.text, reply.steps, ending.notice, reply.text_at)
        return messages.find(message.id)

    def _cause_of(self, turn: Turn) -> Message | None:
        """Return the message that the turn answers; None also if that has been cleared meanwhile."""
        delivery = self._store.deliveries.find(turn.delivery_id)
        return self._store.messages.find(delivery.message_id) if delivery else None

    def _place_under(self, cause: Message | None) -> ConversationId:
        return cause.conversation_id if cause else self._store.conversations.direct_chat_id(self._member_id)
