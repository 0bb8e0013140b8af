"""The table of turns. A turn is one stretch of a member's work, from its cause to its reply."""

import time
from enum import StrEnum, auto

from pydantic import BaseModel

from golutra_py.protocol.records import DeliveryState
from golutra_py.storage.database import Database


class Cause(StrEnum):
    DELIVERY = auto()
    TERMINAL = auto()  # a person typed the prompt there
    BACKGROUND = auto()  # the agent woke by itself


class Turn(BaseModel, frozen=True):
    id: int
    member_id: int
    cause: Cause
    delivery_id: (
        int | None
    )  # a prompt from the terminal gets a message and a delivery too; background work has its parent's
    parent_id: int | None  # the turn that started the background work
    chain_id: int
    reply_id: int | None  # None until the CLI has taken the prompt
    started_at: float
    ended_at: float | None
    outcome: DeliveryState | None  # None while it runs


class TurnTable:
    """A member has at most one open turn. An ended one is erased with its reply or its delivery."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, member_id: int, cause: Cause, chain_id: int, started_at: float, **columns: object) -> int:
        return self._db.insert(
            "turns", member_id=member_id, cause=cause, chain_id=chain_id, started_at=started_at, **columns
        )

    def find(self, turn_id: int | None) -> Turn | None:
        return self._one("turns WHERE id = ?", turn_id)

    def open_for(self, member_id: int) -> Turn | None:
        return self._one("turns INDEXED BY turns_open WHERE member_id = ? AND outcome IS NULL", member_id)

    def last_of(self, member_id: int) -> Turn | None:
        return self._one("turns WHERE member_id = ? ORDER BY id DESC LIMIT 1", member_id)

    def update(self, turn_id: int, **columns: object) -> None:
        self._db.update("turns", turn_id, **columns)

    def end(self, turn_id: int, outcome: DeliveryState) -> None:
        self.update(turn_id, outcome=outcome, ended_at=time.time())

    def reopen(self, turn_id: int) -> None:
        self.update(turn_id, outcome=None, ended_at=None)

    def delete(self, turn_id: int) -> None:
        self._db.all("DELETE FROM turns WHERE id = ?", turn_id)

    def _one(self, source: str, *parameters: object) -> Turn | None:
        row = self._db.one(f"SELECT * FROM {source}", *parameters)
        return Turn.model_validate(dict(row)) if row else None
