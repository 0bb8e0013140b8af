"""Ties a member's background work to the message that caused it, so that its report lands there.

A delivery stays `delivered` while agents work for it. A shell holds nothing, since it may be a server that never ends.
"""

import time

from golutra_py.chat.handoffs import Handoffs
from golutra_py.members.endings import Stop, cut_off
from golutra_py.protocol.ids import DeliveryId, MemberId
from golutra_py.protocol.models import BackgroundJob, DeliveryState, Message
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.background import StoredJob
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn


class BackgroundWriter:
    """Stores one member's background jobs, and the turns that report on them."""

    def __init__(self, member_id: MemberId, store: Store, handoffs: Handoffs) -> None:
        self._member_id = member_id
        self._store = store
        self._handoffs = handoffs

    def running(self) -> list[BackgroundJob]:
        return [row.job for row in self._rows() if row.ended_in is None]

    def has_agents_for(self, delivery_id: DeliveryId | None) -> bool:
        return any(row.delivery_id == delivery_id and row.job.kind == "agent" for row in self._rows())

    def started(self, job: BackgroundJob) -> None:
        turn = self._store.turns.open_for(self._member_id) or self._store.turns.last_of(self._member_id)
        self._store.background.add(self._member_id, job, turn.id if turn else None)

    def add_turn(self, job_id: str) -> Turn:
        """Add the turn in which the agent reports on that work. It answers the message that the work was for."""
        turns, row = self._store.turns, self._row(job_id)
        parent = turns.find(row.turn_id) if row else None
        chain_id = parent.chain_id if parent else self._handoffs.last_chain(self._member_id)
        origin = (parent.delivery_id, parent.id) if parent else (None, None)
        turn = turns.find(turns.add(self._member_id, Cause.BACKGROUND, chain_id, time.time(), *origin))
        assert turn is not None
        if row:
            self._store.background.mark_ended(row.id, turn.id)
        return turn

    def ended(self, job_id: str, *, wakes: bool) -> None:
        """Note the end of work that begins no turn of its own. If it `wakes` the model, the open turn reports on it."""
        turn = self._store.turns.open_for(self._member_id)
        if row := self._row(job_id):
            with self._store.transaction():
                if turn and (wakes or turn.delivery_id == row.delivery_id):
                    self._store.background.mark_ended(row.id, turn.id)
                else:
                    self._store.background.delete(row.id)
                    self._give_up(row, DeliveryState.CANCELLED, Phrase.BACKGROUND_LOST.code())

    def reported_in(self, turn: Turn, answer: Message | None) -> None:
        """Forget the work that ended in this turn. Other messages that waited for some of it get the same answer."""
        ended = [row for row in self._rows() if row.ended_in == turn.id]
        for row in ended:
            self._store.background.delete(row.id)
        for row in {row.delivery_id: row for row in ended if row.delivery_id != turn.delivery_id}.values():
            delivery = self._store.deliveries.find(row.delivery_id)
            if answer is None:
                self._give_up(row, DeliveryState.FAILED, Phrase.BACKGROUND_LOST.code())
            elif delivery:
                self._tell(delivery, Phrase.BACKGROUND_ABSORBED)
                self._handoffs.settle(delivery, answer, further=True, more_to_come=self.has_agents_for(delivery.id))

    def goes_on(self) -> None:
        """Say, where it was asked for, that a stop has not ended the work."""
        deliveries = (self._store.deliveries.find(one) for one in {row.delivery_id for row in self._rows()})
        with self._store.transaction():
            for delivery in deliveries:
                self._tell(delivery, Phrase.BACKGROUND_GOES_ON)

    def lost(self, reason: Code, stop: Stop | None) -> None:
        """Forget all work, which has ended with the program, and fail the messages that waited for it."""
        if rows := self._rows():
            with self._store.transaction():
                for row in rows:
                    self._store.background.delete(row.id)
                    self._give_up(
                        row, cut_off(stop).state if stop else DeliveryState.FAILED, Phrase.BACKGROUND_LOST.code(reason)
                    )

    def _give_up(self, row: StoredJob, state: DeliveryState, reason: Code) -> None:
        delivery = self._store.deliveries.find(row.delivery_id)
        if delivery and delivery.circumstance is Circumstance.IN_BACKGROUND and not self.has_agents_for(delivery.id):
            self._handoffs.fail(delivery, state, reason, circumstance=Circumstance.LOST)

    def _tell(self, delivery: StoredDelivery | None, phrase: Phrase) -> None:
        store = self._store
        cause = store.messages.find(delivery.message_id) if delivery else None
        conversation_id = cause.conversation_id if cause else store.conversations.direct_chat_id(self._member_id)
        notice = phrase.code(name=store.members.get(self._member_id).name)
        store.messages.add_notice(conversation_id, notice, self._member_id)

    def _rows(self) -> list[StoredJob]:
        return self._store.background.of_member(self._member_id)

    def _row(self, job_id: str) -> StoredJob | None:
        return next((row for row in self._rows() if row.job.id == job_id), None)
