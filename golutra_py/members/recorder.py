"""Writes one member's turns into the chat: one reply a turn, under the message that caused it."""

import time

from golutra_py.agents.reports import Reply
from golutra_py.chat.handoffs import Handoffs
from golutra_py.members.endings import TurnEnded
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.records import DeliveryState, Message
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn

_RECORD_LAG_S = 5  # a turn that we did not start began at most this long before we saw it


class TurnRecorder:
    """Each method is one transaction and keeps nothing in memory, so it can be called again after a full disk."""

    def __init__(self, member_id: int, store: Store, handoffs: Handoffs) -> None:
        self._member_id = member_id
        self._store = store
        self._handoffs = handoffs

    def open_turn(self) -> Turn | None:
        return self._store.turns.open_for(self._member_id)

    def conversation_id(self, turn: Turn | None) -> int:
        """Return where the turn's reply goes: to its message's conversation, or else to the direct chat."""
        return self._place_under(self._cause_of(turn) if turn else None)

    def sending(self, delivery: StoredDelivery) -> None:
        """Open a turn for a delivery. It is on the disk before the first key, so no crash leads to typing it again."""
        with self._store.transaction():
            self._store.deliveries.move(delivery, DeliveryState.SENDING)
            self._store.turns.add(
                self._member_id, Cause.DELIVERY, delivery.chain_id, time.time(), delivery_id=delivery.id
            )

    def began(self, prompt: str, user_name: str) -> None:
        """Open a turn that we did not start: a person typed `prompt` in the terminal, or the agent woke by itself."""
        store, member_id, started_at = self._store, self._member_id, time.time() - _RECORD_LAG_S
        with store.transaction():
            if prompt:
                message_id = store.messages.add(self._place_under(None), user_name, "user", prompt)
                member = store.members.get(member_id)
                delivery = store.deliveries.add(message_id, member, DeliveryState.DELIVERED, chain_id=message_id)
                store.turns.add(member_id, Cause.TERMINAL, message_id, started_at, delivery_id=delivery.id)
            else:
                store.turns.add(member_id, Cause.BACKGROUND, self._handoffs.last_chain(member_id), started_at)
            self.accepted()

    def arrived_late(self) -> None:
        """Reopen the last turn, whose message was given up as uncertain and has now shown up in the CLI's record."""
        last = self._store.turns.last_of(self._member_id)
        with self._store.transaction():
            if last and last.outcome is DeliveryState.UNCERTAIN and last.reply_id is None:
                self._store.turns.reopen(last.id)
                self.accepted()
            else:
                self.began("", "")

    def accepted(self) -> None:
        """Note that the CLI has the prompt, and add the empty reply that will stream."""
        turn = self.open_turn()
        if turn is None or turn.reply_id:
            return
        cause = self._cause_of(turn)
        with self._store.transaction():
            reply_id = self._store.messages.add(
                *(self._place_under(cause), self._store.members.get(self._member_id).name, "member", ""),
                member_id=self._member_id,
                streaming=True,
                reply_to=cause.id if cause else None,
            )
            self._store.turns.update(turn.id, reply_id=reply_id)
            if delivery := self._store.deliveries.find(turn.delivery_id):
                self._store.deliveries.move(delivery, DeliveryState.DELIVERED)

    def progress(self, reply: Reply, stored: Reply) -> None:
        """Store what `reply` has over the last one that was `stored`."""
        if (turn := self.open_turn()) and turn.reply_id:
            with self._store.transaction(flush=False):
                self._store.messages.grow_reply(turn.reply_id, reply.text, reply.steps, stored.steps)

    def notice(self, notice: Code) -> None:
        """Add a quiet line about the member to its direct chat."""
        with self._store.transaction():
            self._store.messages.add_notice(self._place_under(None), notice, self._member_id)

    def ended(self, ending: TurnEnded) -> None:
        """Store the reply, the delivery's end and the hand-offs that follow, all at once: a crash loses none."""
        store = self._store
        with store.transaction():
            if ending.reply and (ending.reply.text or ending.reply.steps):
                self.accepted()
            if (turn := self.open_turn()) is None:
                return
            reply, delivery = self._finish_reply(turn, ending), store.deliveries.find(turn.delivery_id)
            if ending.state is DeliveryState.ANSWERED:
                self._handoffs.answer(store.members.get(self._member_id), turn, reply)
            elif delivery and ending.notice:
                self._handoffs.fail(delivery, ending.state, ending.notice)
            if reply or delivery:
                store.turns.end(turn.id, ending.state)
            else:
                store.turns.delete(turn.id)  # its conversation was cleared meanwhile

    def _finish_reply(self, turn: Turn, ending: TurnEnded) -> Message | None:
        messages = self._store.messages
        if (message := messages.find(turn.reply_id)) is None:
            return None
        reply = ending.reply or Reply(message.text, tuple(message.steps))
        for post in messages.posted_in(turn.id):
            # A reply that only repeats what the member posted by tool is not shown twice.
            if post.conversation_id == message.conversation_id and post.text.split() == reply.text.split():
                self._store.turns.update(turn.id, reply_id=post.id)
                messages.replace_reply(message.id, post.id)
                message = post
                break
        messages.finish_reply(message.id, reply.text, reply.steps, ending.notice)
        return messages.find(message.id)

    def _cause_of(self, turn: Turn) -> Message | None:
        """Return the message that the turn answers; None also if that has been cleared meanwhile."""
        delivery = self._store.deliveries.find(turn.delivery_id)
        return self._store.messages.find(delivery.message_id) if delivery else None

    def _place_under(self, cause: Message | None) -> int:
        return cause.conversation_id if cause else self._store.conversations.direct_chat_id(self._member_id)
