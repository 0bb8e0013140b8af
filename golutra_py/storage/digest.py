"""The table of merges, and the queries over all workspaces for what has happened since a moment."""

import time
from typing import NamedTuple

from golutra_py.protocol.ids import MemberId, TaskId, TurnId, WorkspaceId
from golutra_py.storage.database import Database
from golutra_py.storage.members import StoredMember


class Merged(NamedTuple):
    workspace_id: WorkspaceId
    member_id: MemberId
    member: str
    branch: str
    commit: str
    at: float


class Spending(NamedTuple):
    workspace_id: WorkspaceId
    known_cost: float
    is_whole: bool
    is_estimate: bool


class DigestQueries:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add_merge(self, member: StoredMember, branch: str, commit: str) -> None:
        whose = {"workspace_id": member.workspace_id, "member_id": member.id, "member": member.name}
        self._db.insert("merges", **whose, branch=branch, commit_id=commit, at=time.time())

    def merges(self, since: float, most: int) -> list[Merged]:
        return [
            Merged(*row)
            for row in self._db.all("SELECT * FROM merges WHERE at >= ? ORDER BY at DESC LIMIT ?", since, most)
        ]

    def tasks_that_became(self, state: str, since: float, most: int) -> list[tuple[TaskId, float]]:
        sql = "SELECT id, changed_at FROM tasks WHERE state = ? AND changed_at >= ? ORDER BY changed_at DESC LIMIT ?"
        return [(row[0], row[1]) for row in self._db.all(sql, state, since, most)]

    def failed_turns(self, since: float, most: int) -> list[TurnId]:
        """Return the last turn of each message that failed and has not been sent again since."""
        sql = """
            SELECT max(turns.id) FROM turns INDEXED BY turns_failed JOIN deliveries ON deliveries.id = delivery_id
            WHERE outcome IN ('failed', 'uncertain') AND ended_at >= ? AND state IN ('failed', 'uncertain')
            GROUP BY delivery_id ORDER BY 1 DESC LIMIT ?
        """
        return [row[0] for row in self._db.all(sql, since, most)]

    async def spending(self, since: float) -> list[Spending]:
        sql = """
            SELECT workspace_id, round(total(cost), 8), count(cost) = count(*), max(cost_is_estimate) FROM (
                SELECT workspace_id, cost, cost_is_estimate FROM members CROSS JOIN usage ON member_id = members.id
                WHERE at >= ?1 UNION ALL SELECT workspace_id, cost, cost_is_estimate FROM former_usage WHERE at >= ?1
            ) GROUP BY workspace_id
        """
        return [Spending(*row) for row in await self._db.all_in_thread(sql, since)]
