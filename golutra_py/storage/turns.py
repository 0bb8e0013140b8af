"""The table of turns. A turn is one stretch of a member's work, from its cause to its reply."""

import json
import time
from enum import StrEnum, auto
from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.ids import DeliveryId, MemberId, MessageId, TurnId
from golutra_py.protocol.models import DeliveryState, Usage
from golutra_py.protocol.phrases import Code
from golutra_py.storage.database import Database

_REMEMBERED = """
    turns WHERE member_id = ?1 AND id > ?2 AND folded_under IS NULL AND outcome IS NOT NULL
    AND EXISTS (SELECT 1 FROM visible_messages WHERE id = reply_id)
    AND NOT EXISTS (SELECT 1 FROM messages WHERE id = chain_id AND is_command)
"""


class Cause(StrEnum):
    DELIVERY = auto()
    TERMINAL = auto()  # a person typed the prompt there
    BACKGROUND = auto()  # the agent woke by itself


class Turn(BaseModel, frozen=True):
    id: TurnId
    member_id: MemberId
    cause: Cause
    delivery_id: DeliveryId | None  # also for a prompt from the terminal; background work has its parent's
    parent_id: TurnId | None  # the turn that started the background work
    chain_id: MessageId
    reply_id: MessageId | None  # None until the CLI has taken the prompt
    started_at: float
    ended_at: float | None
    outcome: DeliveryState | None  # None while it runs
    snapshot_before: str | None = None
    snapshot_after: str | None = None
    changes_notice: Json[Code] | None = None  # why it has no record of changes
    undone: bool = False
    remembers_after: int = 0  # the last turn that its member had been made to forget


class TurnFields(TypedDict, total=False):
    """The columns of a turn that change. Snapshots and changes are JSON."""

    reply_id: MessageId
    outcome: DeliveryState | None
    ended_at: float | None
    waited: float
    usage: Usage | None
    watched_from: float
    watched_to: float | None
    snapshot_before: str
    snapshot_after: str
    changes: str | None
    changes_notice: Code | None
    undone: bool


class TurnTable:
    """A member has at most one open turn. An ended one is erased with its reply or its delivery."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        member_id: MemberId,
        cause: Cause,
        chain_id: MessageId,
        at: float,
        delivery_id: DeliveryId | None,
        parent_id: TurnId | None = None,
    ) -> TurnId:
        origin = {"cause": cause, "chain_id": chain_id, "delivery_id": delivery_id, "parent_id": parent_id}
        forgotten = self._db.one("SELECT remembers_after FROM members WHERE id = ?", member_id)[0]
        return TurnId(self._db.insert("turns", member_id=member_id, started_at=at, remembers_after=forgotten, **origin))

    def find(self, turn_id: TurnId | None) -> Turn | None:
        return self._one("turns WHERE id = ?", turn_id)

    def open_for(self, member_id: MemberId) -> Turn | None:
        return self._one("turns INDEXED BY turns_open WHERE member_id = ? AND outcome IS NULL", member_id)

    def last_of(self, member_id: MemberId) -> Turn | None:
        return self._one("turns WHERE member_id = ? ORDER BY id DESC LIMIT 1", member_id)

    def with_reply(self, message_id: MessageId) -> Turn | None:
        return self._one("turns WHERE reply_id = ?", message_id)

    def first_for(self, delivery_id: DeliveryId | None) -> Turn | None:
        return self._one("turns WHERE delivery_id = ? AND folded_under IS NULL ORDER BY id LIMIT 1", delivery_id)

    def first_behind(self, member_id: MemberId, delivery_id: DeliveryId) -> Turn | None:
        """Return the member's first turn for a later delivery."""
        condition = "+member_id = ? AND delivery_id > ? AND folded_under IS NULL"
        return self._one(f"turns WHERE {condition} ORDER BY +id LIMIT 1", member_id, delivery_id)

    def paths_changed_up_to(self, turn: Turn) -> set[str]:
        sql = """
            SELECT DISTINCT json_extract(value, '$.path') FROM turns, json_each(changes)
            WHERE member_id = ? AND turns.id > ? AND turns.id <= ? AND NOT undone AND folded_under IS NULL
        """
        return {row[0] for row in self._db.all(sql, turn.member_id, turn.remembers_after, turn.id)}

    def after(self, member_id: MemberId, turn_id: int) -> list[Turn]:
        """Return the member's later turns that are not folded."""
        return self._all(
            "turns WHERE member_id = ? AND id > ? AND folded_under IS NULL ORDER BY id", member_id, turn_id
        )

    def remembered(self, member_id: MemberId, after: int, up_to: int, most: int) -> list[Turn]:
        """Return the member's turns in that range that a new conversation can be given, the latest first."""
        return self._all(f"{_REMEMBERED} AND id <= ?3 ORDER BY id DESC LIMIT ?4", member_id, after, up_to, most)

    def first_remembered(self, member_id: MemberId, after: int, chain_id: MessageId | None) -> Turn | None:
        """Return the first of those, or the first in that chain."""
        return self._one(f"{_REMEMBERED} AND chain_id = coalesce(?3, chain_id) ORDER BY id", member_id, after, chain_id)

    def count_remembered(self, member_id: MemberId, after: int, up_to: int) -> int:
        return int(self._db.one(f"SELECT count(*) FROM {_REMEMBERED} AND id <= ?3", member_id, after, up_to)[0])

    def awaiting_changes(self, member_id: MemberId) -> list[Turn]:
        """Return the turns whose record of changes was begun, and is neither complete nor given up."""
        condition = "member_id = ? AND watched_from IS NOT NULL AND changes IS NULL AND changes_notice IS NULL"
        return self._all(f"turns INDEXED BY turns_watched WHERE {condition}", member_id)

    def changed_paths(self, member_id: MemberId, chain_id: MessageId | None, since: float) -> list[str] | None:
        """Return what the member's turns since then and its helpers' in the chain changed; None if unknown."""
        sql = """
            SELECT changes, snapshot_before FROM turns
            WHERE member_id = ?1 AND started_at >= ?3 AND reply_id IS NOT NULL AND NOT undone
            UNION SELECT changes, snapshot_before FROM deliveries JOIN turns ON delivery_id = deliveries.id
            JOIN members ON members.id = turns.member_id
            WHERE deliveries.chain_id = ?2 AND worktree IS NULL AND reply_id IS NOT NULL AND NOT undone
        """
        paths: set[str] = set()
        for changes, start in self._db.all(sql, member_id, chain_id, since):
            if changes is None:
                return None
            paths |= {change["path"] for change in json.loads(changes)} - set(json.loads(start).get("ignored", ()))
        return sorted(paths)

    def replies_in_chain(self, member_id: MemberId, chain_id: MessageId) -> list[MessageId]:
        sql = """
            SELECT reply_id FROM (SELECT * FROM turns WHERE member_id = ? ORDER BY id DESC LIMIT 100)
            WHERE chain_id = ? AND reply_id IS NOT NULL
        """
        return [row[0] for row in self._db.all(sql, member_id, chain_id)]

    def last_with_changes(self, member_id: MemberId, most: int) -> list[Turn]:
        """Return the member's last turns that changed something and are not undone, the latest first."""
        condition = "member_id = ? AND changes != '[]' AND NOT undone AND folded_under IS NULL"
        return self._all(f"turns WHERE {condition} ORDER BY id DESC LIMIT ?", member_id, most)

    def snapshot_pairs(self, member_id: MemberId, since: float) -> list[tuple[str, str | None]]:
        sql = "SELECT snapshot_before, snapshot_after FROM turns WHERE member_id = ? AND watched_from > ? ORDER BY id"
        return [(row[0], row[1]) for row in self._db.all(sql, member_id, since) if row[0]]

    def update(self, turn_id: TurnId, **fields: Unpack[TurnFields]) -> None:
        self._db.update("turns", turn_id, **fields)

    def end(self, turn_id: TurnId, outcome: DeliveryState) -> None:
        self.update(turn_id, outcome=outcome, ended_at=time.time())

    def reopen(self, turn_id: TurnId) -> None:
        self.update(turn_id, outcome=None, ended_at=None)

    def delete(self, turn_id: TurnId) -> None:
        self._db.all("DELETE FROM turns WHERE id = ?", turn_id)

    def _one(self, source: str, *parameters: object) -> Turn | None:
        row = self._db.one(f"SELECT * FROM {source}", *parameters)
        return Turn.model_validate(dict(row)) if row else None

    def _all(self, source: str, *parameters: object) -> list[Turn]:
        return [Turn.model_validate(dict(row)) for row in self._db.all(f"SELECT * FROM {source}", *parameters)]
