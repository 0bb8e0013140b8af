"""Requests about the task board. None is open to members, who have the team tools."""

from golutra_py.protocol import tasks
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.tasks import Task
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.storage.tasks import StoredTask
from golutra_py.work.workplace import ClientEnv


def _task_to_run(engine: Engine, task_id: TaskId, client: ClientEnv) -> StoredTask:
    task = engine.store.tasks.get(task_id)
    engine.workplaces.offer(task.workspace_id, client)
    return task


@handles
def add_task(engine: Engine, request: tasks.AddTask) -> Task:
    task = engine.board.planning.add(request.workspace_id, request.spec, request.key)
    engine.workplaces.offer(task.workspace_id, request.env)
    return engine.store.tasks.describe(task.id)


@handles
def edit_task(engine: Engine, request: tasks.EditTask) -> Task:
    engine.board.planning.edit(_task_to_run(engine, request.task_id, request.env), request.spec)
    return engine.store.tasks.describe(request.task_id)


@handles
def move_task(engine: Engine, request: tasks.MoveTask) -> Task:
    engine.board.planning.move(engine.store.tasks.get(request.task_id), request.before_id)
    return engine.store.tasks.describe(request.task_id)


@handles
async def list_tasks(engine: Engine, request: tasks.ListTasks) -> bytes:
    return await engine.store.tasks.all_as_json(request.workspace_id)


@handles
def get_task(engine: Engine, request: tasks.GetTask) -> Task:
    return engine.store.tasks.describe(request.task_id)


@handles
async def accept_task(engine: Engine, request: tasks.AcceptTask) -> Task:
    await engine.board.accept(_task_to_run(engine, request.task_id, request.env), request.member_id)
    return engine.store.tasks.describe(request.task_id)


@handles
def retry_task(engine: Engine, request: tasks.RetryTask) -> Task:
    with engine.store.transaction():
        engine.board.transitions.retry(_task_to_run(engine, request.task_id, request.env))
    return engine.store.tasks.describe(request.task_id)


@handles
def cancel_task(engine: Engine, request: tasks.CancelTask) -> Task:
    with engine.store.transaction():
        engine.board.transitions.cancel(engine.store.tasks.get(request.task_id))
    return engine.store.tasks.describe(request.task_id)


@handles
def resume_board(engine: Engine, request: tasks.ResumeBoard) -> None:
    engine.workplaces.offer(request.workspace_id, request.env)
    with engine.store.transaction():
        engine.board.transitions.resume_all(request.workspace_id)
