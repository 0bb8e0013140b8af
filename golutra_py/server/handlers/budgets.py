"""Requests about budgets."""

from golutra_py.protocol import budgets
from golutra_py.protocol.events import BudgetChanged
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
def get_budget(engine: Engine, request: budgets.GetBudget) -> budgets.Budget | None:
    found = engine.store.budgets.find(request.workspace_id, request.task_id)
    return found.described() if found else None


@handles
async def set_budget(engine: Engine, request: budgets.SetBudget) -> budgets.Budget | None:
    workspace_id = engine.store.workspaces.get(request.workspace_id).id
    task_id = engine.store.tasks.get(request.task_id, workspace_id).id if request.task_id else None
    with engine.store.transaction():
        engine.store.budgets.set(workspace_id, task_id, request.ceiling)
        engine.store.publish(BudgetChanged(workspace_id=workspace_id))
    await engine.teams.catch_up(one.id for one in engine.teams.members(workspace_id))
    return get_budget(engine, budgets.GetBudget(workspace_id=workspace_id, task_id=task_id))
