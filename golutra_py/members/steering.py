"""Lets two messages share one turn, when the user does not want the second to wait."""

from golutra_py.chat.handoffs import Handoffs
from golutra_py.protocol.ids import DeliveryId, MemberId
from golutra_py.protocol.models import DeliveryState
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.store import Store


class SteeringWriter:
    """Stores messages that go into a turn under way. One that `joins` another ends as that one does."""

    def __init__(self, member_id: MemberId, store: Store, handoffs: Handoffs) -> None:
        self._member_id = member_id
        self._store = store
        self._handoffs = handoffs

    def sending(self, delivery: StoredDelivery, joins: DeliveryId) -> None:
        """Mark a message that is about to be typed into the turn of another delivery."""
        with self._store.transaction():
            self._store.deliveries.move(delivery, DeliveryState.SENDING, joins=joins)

    def steered(self, *, arrived: bool) -> None:
        with self._store.transaction():
            for delivery in self._store.deliveries.in_state(self._member_id, DeliveryState.SENDING):
                if delivery.joins and arrived:
                    self._store.deliveries.move(delivery, DeliveryState.DELIVERED, Phrase.JOINED.code())
                elif delivery.joins:
                    self._handoffs.fail(
                        delivery, DeliveryState.UNCERTAIN, Phrase.UNCONFIRMED.code(), circumstance=Circumstance.LOST
                    )

    def turn_ended(self, delivery: StoredDelivery) -> None:
        """Give up on a message that was still on its way into that delivery's turn."""
        if self._store.deliveries.joined_to(delivery.id):
            self.steered(arrived=False)

    def carry_over(self, interrupted: StoredDelivery) -> bool:
        """Let a delivery end with the urgent one that its turn was interrupted for. False if that was withdrawn."""
        urgent = self._store.deliveries.next_urgent(self._member_id)
        if urgent:
            self._store.deliveries.move(interrupted, DeliveryState.DELIVERED, Phrase.JOINED.code(), joins=urgent.id)
        return urgent is not None
