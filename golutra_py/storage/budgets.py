"""The table of budgets. Each keeps its own sum, which outlives a removed member and costs nothing to read."""

import json
from typing import NamedTuple

from pydantic import BaseModel, Json

from golutra_py.protocol.budgets import Budget, Ceiling
from golutra_py.protocol.ids import MessageId, TaskId, WorkspaceId
from golutra_py.protocol.tasks import OPEN
from golutra_py.storage.database import Database
from golutra_py.storage.members import StoredMember


class Charge(NamedTuple):
    """What calls of a model add to a budget. A correction of an earlier call may take some away."""

    dollars: float
    tokens: int
    unpriced: int


class StoredBudget(BaseModel, frozen=True):
    """A ceiling, and what has been spent since it was set or last allowed again."""

    id: int
    task_id: TaskId | None
    ceiling: Json[Ceiling]
    dollars: float
    tokens: int
    unpriced: int

    @property
    def spent(self) -> float:
        return round(self.dollars, 8) if self.ceiling.unit == "dollars" else self.tokens

    def described(self) -> Budget:
        return Budget(ceiling=self.ceiling, spent=self.spent)


class BudgetTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def find(self, workspace_id: WorkspaceId, task_id: TaskId | None) -> StoredBudget | None:
        return next(iter(self._where("workspace_id = ? AND task_id IS ?", workspace_id, task_id)), None)

    def set(self, workspace_id: WorkspaceId, task_id: TaskId | None, ceiling: Ceiling | None) -> None:
        if ceiling is None:
            self._db.all("DELETE FROM budgets WHERE workspace_id = ? AND task_id IS ?", workspace_id, task_id)
        elif known := self.find(workspace_id, task_id):
            self._db.update("budgets", known.id, ceiling=ceiling)
        else:
            self._db.insert("budgets", workspace_id=workspace_id, task_id=task_id, ceiling=ceiling)

    def over(self, member: StoredMember, chain_id: MessageId | None) -> list[StoredBudget]:
        """Return those that pay for the member's turn in that chain: of its workspace, its task and those above."""
        condition = """
            (workspace_id = ?1 AND task_id IS NULL) OR task_id IN (
                WITH RECURSIVE served (id) AS (
                    SELECT ?2 UNION SELECT task_id FROM attempts WHERE message_id = ?3
                    OR (member_id = ?4 AND state IN (SELECT value FROM json_each(?5)))
                    UNION SELECT parent_id FROM tasks JOIN served USING (id)
                ) SELECT id FROM served
            )
        """
        return self._where(condition, member.workspace_id, member.task_id, chain_id, member.id, [*OPEN])

    def charge(self, budgets: list[StoredBudget], charge: Charge) -> None:
        sql = """
            UPDATE budgets SET dollars = max(0, dollars + ?), tokens = max(0, tokens + ?),
            unpriced = max(0, unpriced + ?) WHERE id IN (SELECT value FROM json_each(?))
        """
        if budgets:
            self._db.all(sql, *charge, json.dumps([one.id for one in budgets]))

    def count_afresh(self, budget: StoredBudget) -> None:
        self._db.update("budgets", budget.id, dollars=0, tokens=0, unpriced=0)

    def _where(self, condition: str, *parameters: object) -> list[StoredBudget]:
        rows = self._db.all(f"SELECT * FROM budgets WHERE {condition} ORDER BY id", *parameters)
        return [StoredBudget.model_validate(dict(row)) for row in rows]
