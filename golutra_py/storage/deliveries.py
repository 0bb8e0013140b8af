"""The table of deliveries: each member's queue, and what became of each message in it."""

from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.hand_overs import Account
from golutra_py.protocol.ids import DeliveryId, MemberId, MessageId
from golutra_py.protocol.models import DeliveryState
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.database import Database
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.members import StoredMember
from golutra_py.storage.messages import MessageTable

AT_ONCE = 1.0
"""The `resume_at` of a message whose turn was cut off, and that goes on after a sign-in or on another account."""

_VISIBLE = "EXISTS (SELECT 1 FROM visible_messages WHERE visible_messages.id = message_id)"


class StoredDelivery(BaseModel, frozen=True):
    """One message on its way to one member. `chat/handoffs.py` explains the fields from `asker_id` on."""

    id: DeliveryId
    message_id: MessageId
    member_id: MemberId
    member: str
    state: DeliveryState
    reason: Json[Code] | None
    circumstance: Circumstance | None
    limit_resets_at: float | None  # of the usage limit that ended its turn
    forced: bool  # goes past do-not-disturb
    resume_at: float | None  # when a usage limit resets; the member is then told to go on with this message
    urgent: bool  # goes into the turn under way, and before the rest of the queue
    joins: DeliveryId | None  # the delivery whose turn it shares, and so ends with
    tried: Json[list[Account]]  # at whose usage limits it has been
    chain_id: MessageId
    asker_id: MemberId | None
    debt_id: DeliveryId | None
    returns: Json[list[DeliveryId]]
    answer_id: MessageId | None
    failure: Json[Code] | None
    returned: bool

    @property
    def is_paused(self) -> bool:
        """Whether it waits for the user to continue its chain."""
        return self.circumstance is Circumstance.PAUSED

    @property
    def is_at_limit(self) -> bool:
        return self.circumstance is Circumstance.AT_LIMIT


class DeliveryFields(TypedDict, total=False):
    """The columns of a delivery besides its state and reason."""

    circumstance: Circumstance | None
    limit_resets_at: float | None
    forced: bool
    resume_at: float | None
    urgent: bool
    joins: DeliveryId | None
    tried: list[Account]
    chain_id: MessageId
    asker_id: MemberId
    debt_id: DeliveryId | None
    returns: list[DeliveryId]
    answer_id: MessageId | None
    failure: Code | None
    returned: bool


class DeliveryTable:
    """The deliveries of a cleared message are gone with it."""

    def __init__(self, database: Database, messages: MessageTable) -> None:
        self._db = database
        self._messages = messages

    def add(
        self,
        message_id: MessageId,
        member: StoredMember,
        state: DeliveryState,
        reason: Code | None = None,
        **fields: Unpack[DeliveryFields],
    ) -> StoredDelivery:
        delivery_id = self._db.insert(
            "deliveries",
            message_id=message_id,
            member_id=member.id,
            member=member.name,
            state=state,
            reason=reason,
            **fields,
        )
        self._messages.announce(message_id)
        return self.get(delivery_id)

    def move(
        self,
        delivery: StoredDelivery,
        state: DeliveryState,
        reason: Code | None = None,
        **fields: Unpack[DeliveryFields],
    ) -> None:
        of_the_old_state: DeliveryFields = {"circumstance": None, "limit_resets_at": None}
        self._db.update("deliveries", delivery.id, state=state, reason=reason, **(of_the_old_state | fields))
        self._messages.announce(delivery.message_id)

    def explain_wait(self, member_id: MemberId, reason: Code, circumstance: Circumstance | None) -> None:
        """Say of each queued delivery why it waits."""
        condition = "member_id = ? AND state = 'queued' AND (reason IS NOT ? OR circumstance IS NOT ?)"
        for delivery in self._where(condition, member_id, reason, circumstance):
            self.move(delivery, DeliveryState.QUEUED, reason, circumstance=circumstance)

    def wait_for_sign_in(self, member_id: MemberId) -> Code | None:
        """Return the reason why the member's queue waits, if that is a refused sign-in."""
        condition = "member_id = ? AND state = 'queued' AND circumstance = ? LIMIT 1"
        held = self._where(condition, member_id, Circumstance.SIGNED_OUT)
        return held[0].reason if held else None

    def end_wait_for_sign_in(self, member_id: MemberId) -> None:
        if self.wait_for_sign_in(member_id):
            self.explain_wait(member_id, Phrase.STARTING.code(), None)

    def update_unseen(self, delivery_id: DeliveryId, **fields: Unpack[DeliveryFields]) -> None:
        """Change columns that clients do not see, such as those about hand-offs."""
        self._db.update("deliveries", delivery_id, **fields)

    def find(self, delivery_id: DeliveryId | None) -> StoredDelivery | None:
        return next(iter(self._where("id = ?", delivery_id)), None)

    def get(self, delivery_id: DeliveryId) -> StoredDelivery:
        if delivery := self.find(delivery_id):
            return delivery
        raise NotFoundError("There is no such delivery.")

    def in_state(self, member_id: MemberId, state: DeliveryState, limit: int = -1) -> list[StoredDelivery]:
        return self._where("member_id = ? AND state = ? ORDER BY id LIMIT ?", member_id, state, limit)

    def next_for(self, member_id: MemberId) -> StoredDelivery | None:
        return self.next_urgent(member_id) or next(iter(self.in_state(member_id, DeliveryState.QUEUED, 1)), None)

    def next_urgent(self, member_id: MemberId) -> StoredDelivery | None:
        return next(iter(self._where("member_id = ? AND urgent AND state = 'queued' ORDER BY id", member_id)), None)

    def joined_to(self, delivery_id: DeliveryId) -> list[StoredDelivery]:
        """Return the deliveries that are waiting to end with that one."""
        return self._where("joins = ? AND state IN ('sending', 'delivered') ORDER BY id", delivery_id)

    def sharing_turn_of(self, delivery_id: DeliveryId) -> list[StoredDelivery]:
        return self._where("joins = ? ORDER BY id", delivery_id)

    def of_messages(self, message_ids: list[MessageId]) -> list[StoredDelivery]:
        return self._where("message_id IN (SELECT value FROM json_each(?)) ORDER BY id", message_ids)

    def queue_length(self, member_id: MemberId) -> int:
        sql = f"SELECT count(*) FROM deliveries WHERE member_id = ? AND state = 'queued' AND {_VISIBLE}"
        return int(self._db.one(sql, member_id)[0])

    def of_chain(self, chain_id: MessageId | None) -> list[StoredDelivery]:
        return self._where("chain_id = ? ORDER BY id", chain_id)

    def failed_at_limit(self, member_id: MemberId) -> list[StoredDelivery]:
        return self._where("member_id = ? AND state = 'failed' AND limit_resets_at IS NOT NULL", member_id)

    def paused_hand_offs(self) -> list[StoredDelivery]:
        """Return the asks and returns that wait for the user to continue their chain."""
        is_hand_off = "(asker_id IS NOT NULL OR returns != '[]') AND +member_id IN (SELECT id FROM members)"
        return sorted(self._where(f"circumstance = 'paused' AND {is_hand_off}"), key=lambda one: one.id)

    def owed_by(self, member_id: MemberId) -> list[StoredDelivery]:
        """Return the asks of teammates that the member has neither answered nor failed."""
        return self._where(
            "member_id = ? AND asker_id IS NOT NULL AND answer_id IS NULL AND failure IS NULL", member_id
        )

    def unreturned_asks(self, message_id: MessageId, asker_id: MemberId) -> list[StoredDelivery]:
        return self._where("message_id = ? AND asker_id = ? AND NOT returned ORDER BY id", message_id, asker_id)

    def _where(self, condition: str, *parameters: object) -> list[StoredDelivery]:
        rows = self._db.all(f"SELECT * FROM deliveries WHERE {_VISIBLE} AND {condition}", *parameters)
        return [StoredDelivery.model_validate(dict(row)) for row in rows]
