"""What the commands that set a budget share."""

from golutra_py.cli.invocation import Invocation
from golutra_py.protocol.budgets import SetBudget, parse_ceiling
from golutra_py.protocol.ids import TaskId, WorkspaceId


async def set_budget(invocation: Invocation, workspace_id: WorkspaceId, task_id: TaskId | None, amount: str) -> None:
    ceiling = parse_ceiling(amount)
    budget = await invocation.client.call(SetBudget(workspace_id=workspace_id, task_id=task_id, ceiling=ceiling))
    if budget is None:
        return invocation.print({"budget": None}, "")
    words = f"Spent so far: {budget.ceiling.worded(budget.spent)} of {budget.ceiling.worded()}."
    return invocation.print({"budget": budget.ceiling.model_dump() | {"spent": budget.spent}}, words)
