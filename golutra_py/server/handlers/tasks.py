"""Requests about the task board. None is open to members, who have the team tools."""

from golutra_py.protocol import tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import Task
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.storage.tasks import StoredTask
from golutra_py.work.workplace import ClientEnv


def task_to_run(engine: Engine, task_id: TaskId, client: ClientEnv) -> StoredTask:
    task = engine.store.tasks.get(task_id)
    engine.workplaces.offer(task.workspace_id, client)
    return task


@handles
async def add_task(engine: Engine, request: tasks.AddTask) -> Task:
    spec = await engine.board.agents.validated(request.workspace_id, request.spec, request.env)
    engine.workplaces.offer(engine.store.workspaces.get(request.workspace_id).id, request.env)
    if spec.pr or request.issue or request.branch:
        task = await engine.board.sources.add(request, spec)
    else:
        target = await engine.board.users_branch(request.workspace_id, request.env, request.target)
        task = engine.board.planning.add(request.workspace_id, spec, request.key, target=target)
    if request.budget:
        engine.store.budgets.set(task.workspace_id, task.id, request.budget)
    return engine.store.tasks.describe(task.id)


@handles
async def edit_task(engine: Engine, request: tasks.EditTask) -> Task:
    workspace_id = engine.store.tasks.get(request.task_id).workspace_id
    spec = await engine.board.agents.validated(workspace_id, request.spec, request.env)
    engine.board.planning.edit(task_to_run(engine, request.task_id, request.env), spec)
    return engine.store.tasks.describe(request.task_id)


@handles
def move_task(engine: Engine, request: tasks.MoveTask) -> Task:
    engine.board.planning.move(engine.store.tasks.get(request.task_id), request.before_id)
    return engine.store.tasks.describe(request.task_id)


@handles
async def list_tasks(engine: Engine, request: tasks.ListTasks) -> bytes:
    for member in engine.store.members.of_workspace(request.workspace_id):
        await engine.board.watch.look(member.id)
    await engine.board.clashes.look(request.workspace_id)
    return await engine.store.tasks.all_as_json(request.workspace_id)


@handles
async def get_task(engine: Engine, request: tasks.GetTask) -> Task:
    for attempt in engine.store.tasks.describe(request.task_id).attempts:
        await engine.board.watch.look(attempt.member_id)
    await engine.board.clashes.look(engine.store.tasks.get(request.task_id).workspace_id)
    return engine.board.story(request.task_id)


def _is_stale(attempt: tasks.Attempt) -> bool:
    return any(flag.kind == "stale" for flag in attempt.flags)


@handles
async def accept_task(engine: Engine, request: tasks.AcceptTask) -> Task:
    attempts = (await get_task(engine, tasks.GetTask(task_id=request.task_id))).attempts if request.shown_commit else []
    shown = (one for one in attempts if request.member_id in (None, one.member_id) and not _is_stale(one))
    if request.shown_commit and all(one.new_commit != request.shown_commit for one in shown):
        raise RefusedError(Phrase.WORK_HAS_CHANGED.code())
    await engine.board.accept(task_to_run(engine, request.task_id, request.env), request.member_id, request.message)
    return engine.store.tasks.describe(request.task_id)


@handles
async def check_task(engine: Engine, request: tasks.CheckTask) -> Task:
    await engine.board.check(task_to_run(engine, request.task_id, request.env))
    return engine.store.tasks.describe(request.task_id)


@handles
def answer_task(engine: Engine, request: tasks.AnswerTask) -> Task:
    with engine.store.transaction():
        task = task_to_run(engine, request.task_id, request.env)
        engine.board.transitions.answer(task, request.member_id, request.text)
    return engine.store.tasks.describe(request.task_id)


@handles
async def take_in_earlier_work(engine: Engine, request: tasks.TakeInEarlierWork) -> Task:
    await engine.board.take_in(task_to_run(engine, request.task_id, request.env), request.member_id)
    return engine.store.tasks.describe(request.task_id)


@handles
async def retry_task(engine: Engine, request: tasks.RetryTask) -> Task:
    await engine.board.retry(task_to_run(engine, request.task_id, request.env))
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


@handles
def get_parallel(engine: Engine, request: tasks.GetParallel) -> int:
    return engine.store.workspaces.parallel(request.workspace_id)


@handles
def set_parallel(engine: Engine, request: tasks.SetParallel) -> None:
    engine.board.set_parallel(request.workspace_id, request.count)
