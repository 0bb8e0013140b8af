"""The table of deliveries: each member's queue, and what became of each message in it."""

from enum import StrEnum, auto
from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.records import DeliveryState
from golutra_py.storage.database import Database
from golutra_py.storage.members import StoredMember
from golutra_py.storage.messages import MessageTable

_VISIBLE = "EXISTS (SELECT 1 FROM visible_messages WHERE visible_messages.id = message_id)"


class Circumstance(StrEnum):
    """What the engine must know of a delivery besides its state. Its `reason` is only for people to read."""

    PAUSED = auto()  # skipped, until the user continues its chain
    IN_BACKGROUND = auto()  # delivered, and agents work for it
    REFUSED = auto()  # cancelled, because a request for permission was refused
    LOST = auto()  # ended without anyone knowing how its work went, as after a kill of the engine


class StoredDelivery(BaseModel, frozen=True):
    """One message on its way to one member. `chat/handoffs.py` explains the fields from `asker_id` on."""

    id: int
    message_id: int
    member_id: int
    member: str
    state: DeliveryState
    reason: Json[Code] | None
    circumstance: Circumstance | None
    limit_resets_at: float | None  # of the usage limit that ended its turn
    forced: bool  # goes past do-not-disturb
    resume_at: float | None  # when a usage limit resets; the member is then told to go on with this message
    urgent: bool  # goes into the turn under way, and before the rest of the queue
    joins: int | None  # the delivery whose turn it shares, and so ends with
    chain_id: int
    asker_id: int | None
    debt_id: int | None
    returns: Json[list[int]]
    answer_id: int | None
    failure: Json[Code] | None
    returned: bool

    @property
    def is_paused(self) -> bool:
        """Whether it waits for the user to continue its chain."""
        return self.circumstance is Circumstance.PAUSED


class DeliveryFields(TypedDict, total=False):
    """The columns of a delivery besides its state and reason."""

    circumstance: Circumstance | None
    limit_resets_at: float | None
    forced: bool
    resume_at: float | None
    urgent: bool
    joins: int | None
    chain_id: int
    asker_id: int
    debt_id: int | None
    returns: list[int]
    answer_id: int | None
    failure: Code | None
    returned: bool


class DeliveryTable:
    """The deliveries of a cleared message are gone with it."""

    def __init__(self, database: Database, messages: MessageTable) -> None:
        self._db = database
        self._messages = messages

    def add(
        self,
        message_id: int,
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

    def explain_wait(self, member_id: int, reason: Code) -> None:
        """Give that reason to each queued delivery that has another."""
        for delivery in self._where("member_id = ? AND state = 'queued' AND reason IS NOT ?", member_id, reason):
            self.move(delivery, DeliveryState.QUEUED, reason)

    def update_debt(self, delivery_id: int, **fields: Unpack[DeliveryFields]) -> None:
        """Change the columns about hand-offs, which clients do not see."""
        self._db.update("deliveries", delivery_id, **fields)

    def find(self, delivery_id: int | None) -> StoredDelivery | None:
        return next(iter(self._where("id = ?", delivery_id)), None)

    def get(self, delivery_id: int) -> StoredDelivery:
        if delivery := self.find(delivery_id):
            return delivery
        raise NotFoundError("There is no such delivery.")

    def in_state(self, member_id: int, state: DeliveryState, limit: int = -1) -> list[StoredDelivery]:
        return self._where("member_id = ? AND state = ? ORDER BY id LIMIT ?", member_id, state, limit)

    def next_for(self, member_id: int) -> StoredDelivery | None:
        return self.next_urgent(member_id) or next(iter(self.in_state(member_id, DeliveryState.QUEUED, 1)), None)

    def next_urgent(self, member_id: int) -> StoredDelivery | None:
        return next(iter(self._where("member_id = ? AND urgent AND state = 'queued' ORDER BY id", member_id)), None)

    def joined_to(self, delivery_id: int) -> list[StoredDelivery]:
        """Return the deliveries that are waiting to end with that one."""
        return self._where("joins = ? AND state IN ('sending', 'delivered') ORDER BY id", delivery_id)

    def queue_length(self, member_id: int) -> int:
        sql = f"SELECT count(*) FROM deliveries WHERE member_id = ? AND state = 'queued' AND {_VISIBLE}"
        return int(self._db.one(sql, member_id)[0])

    def of_chain(self, chain_id: int) -> list[StoredDelivery]:
        return self._where("chain_id = ? ORDER BY id", chain_id)

    def owed_by(self, member_id: int) -> list[StoredDelivery]:
        """Return the asks of teammates that the member has neither answered nor failed."""
        return self._where(
            "member_id = ? AND asker_id IS NOT NULL AND answer_id IS NULL AND failure IS NULL", member_id
        )

    def unreturned_asks(self, message_id: int, asker_id: int) -> list[StoredDelivery]:
        return self._where("message_id = ? AND asker_id = ? AND NOT returned ORDER BY id", message_id, asker_id)

    def _where(self, condition: str, *parameters: object) -> list[StoredDelivery]:
        rows = self._db.all(f"SELECT * FROM deliveries WHERE {_VISIBLE} AND {condition}", *parameters)
        return [StoredDelivery.model_validate(dict(row)) for row in rows]
