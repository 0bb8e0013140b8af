"""The table of usage: one row for each call of a model. It outlives a cleared chat and a removed member."""

import json
import time
from itertools import pairwise
from typing import Any

from golutra_py.protocol.ids import MemberId, MessageId, TurnId, WorkspaceId
from golutra_py.protocol.models import DayUsage, MemberUsage, Usage, UsageSum
from golutra_py.storage.database import Database

# A sum has a cost only if each of its calls has one. Its known cost is that of those that do.
_SUMS = """
    sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens, sum(cached_tokens) AS cached_tokens,
    CASE WHEN count(cost) = count(*) THEN round(sum(cost), 8) END AS cost, max(cost_is_estimate) AS cost_is_estimate,
    round(total(cost), 8) AS known_cost
"""
_IN_THE_DAY = "at >= json_extract(day.value, '$[0]') AND at < json_extract(day.value, '$[1]')"


class UsageTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, member_id: MemberId, turn_id: TurnId | None, key: str, model: str | None, call: Usage
    ) -> TurnId | None:
        """Store a call and return its turn. One that is known gets the new figures, and keeps its turn and time."""
        sql = """
            INSERT INTO usage VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (member_id, key)
            DO UPDATE SET
                model = ?5, input_tokens = ?6, output_tokens = ?7, cached_tokens = ?8, cost = ?9, cost_is_estimate = ?10
        """
        tokens = call.input_tokens, call.output_tokens, call.cached_tokens
        self._db.all(sql, member_id, key, turn_id, time.time(), model, *tokens, call.cost, call.cost_is_estimate)
        stored = self._db.one("SELECT turn_id FROM usage WHERE member_id = ? AND key = ?", member_id, key)
        charged: TurnId | None = stored["turn_id"]
        return charged

    def find(self, member_id: MemberId, key: str) -> Usage | None:
        row = self._db.one("SELECT * FROM usage WHERE member_id = ? AND key = ?", member_id, key)
        return Usage.model_validate(dict(row)) if row else None

    def keep_of_removed(self, member_id: MemberId, name: str, workspace_id: WorkspaceId) -> None:
        """Keep for the workspace the calls of a member that is about to be deleted."""
        sql = """
            INSERT INTO former_usage
            SELECT ?, member_id, ?, at, model, input_tokens, output_tokens, cached_tokens, cost, cost_is_estimate
            FROM usage WHERE member_id = ?
        """
        self._db.all(sql, workspace_id, name, member_id)

    def of_attempt(self, member_id: MemberId, chain_id: MessageId | None, since: float) -> UsageSum | None:
        """Return the sums of a member's turns since then, and of its helpers' in the chain; None without a call."""
        sql = f"""
            SELECT {_SUMS} FROM usage WHERE turn_id IN (
                SELECT id FROM turns WHERE member_id = ? AND started_at >= ?
                UNION SELECT turns.id FROM deliveries JOIN turns ON delivery_id = deliveries.id
                WHERE deliveries.chain_id = ?
            )
        """
        row = self._db.one(sql, member_id, since, chain_id)
        return None if row["input_tokens"] is None else UsageSum.model_validate(dict(row))

    def of_turn(self, turn_id: TurnId) -> Usage | None:
        """Return a turn's sums; None if it has no call."""
        row = self._db.one(f"SELECT {_SUMS} FROM usage WHERE turn_id = ?", turn_id)
        return None if row["input_tokens"] is None else Usage.model_validate(dict(row))

    async def by_member(self, workspace_id: WorkspaceId) -> dict[MemberId, UsageSum]:
        """Return the sums of each member that has made a call, by its id."""
        sql = f"""
            SELECT {_SUMS}, member_id FROM members JOIN usage ON member_id = members.id
            WHERE workspace_id = ? GROUP BY member_id
        """
        return {row[-1]: UsageSum(**_sums_in(row)) for row in await self._db.all_in_thread(sql, workspace_id)}

    async def of_removed(self, workspace_id: WorkspaceId) -> list[MemberUsage]:
        """Return the sums of each removed member, under a name that no member can have."""
        sql = f"SELECT {_SUMS}, member FROM former_usage WHERE workspace_id = ? GROUP BY member_id ORDER BY member_id"
        gauges: dict[str, Any] = {"model": None, "context_used": None, "context_size": None, "limits": []}
        rows = await self._db.all_in_thread(sql, workspace_id)
        return [MemberUsage(member=f"{row[-1]} (removed)", **gauges, **_sums_in(row)) for row in rows]

    async def by_day(self, workspace_id: WorkspaceId, midnights: list[float]) -> list[DayUsage]:
        """Return each member's sums from one midnight to the next, for the days on which it made a call."""
        sql = f"""
            SELECT {_SUMS}, member_id, day.key FROM members CROSS JOIN json_each(?1) AS day
            CROSS JOIN usage ON member_id = members.id AND {_IN_THE_DAY}
            WHERE workspace_id = ?2 GROUP BY day.key, member_id
            UNION ALL
            SELECT {_SUMS}, member_id, day.key FROM json_each(?1) AS day
            CROSS JOIN former_usage ON workspace_id = ?2 AND {_IN_THE_DAY} GROUP BY day.key, member_id
        """
        rows = await self._db.all_in_thread(sql, json.dumps(list(pairwise(midnights))), workspace_id)
        return [DayUsage(**_sums_in(row), member_id=row[-2], day=row[-1]) for row in rows]


def _sums_in(row: tuple[Any, ...]) -> dict[str, Any]:
    names = "input_tokens", "output_tokens", "cached_tokens", "cost", "cost_is_estimate", "known_cost"
    return dict(zip(names, row, strict=False))
