"""Requests about forges and pull requests. None is open to members."""

from golutra_py.protocol import pull_requests, tasks
from golutra_py.protocol.pull_requests import Description, ForgeAccount, ForgeComment, IssueSummary
from golutra_py.protocol.tasks import Task
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.server.handlers.tasks import task_to_run


@handles
async def add_forge(engine: Engine, request: pull_requests.AddForge) -> str:
    return await engine.routes.accounts.add(request.account, request.token.strip(), request.env)


@handles
def list_forges(engine: Engine, request: pull_requests.ListForges) -> list[ForgeAccount]:
    return engine.store.forges.all()


@handles
async def remove_forge(engine: Engine, request: pull_requests.RemoveForge) -> None:
    await engine.routes.accounts.remove(request.url)


@handles
async def list_issues(engine: Engine, request: pull_requests.ListIssues) -> list[IssueSummary]:
    engine.workplaces.offer(engine.store.workspaces.get(request.workspace_id).id, request.env)
    return await (await engine.routes.of(request.workspace_id, None)).forge.open_issues()


@handles
async def draft_pull_request(engine: Engine, request: pull_requests.DraftPullRequest) -> Description:
    place = await engine.workplaces.of(request.member_id, request.env)
    engine.workplaces.offer(place.member.workspace_id, request.env)
    return await engine.board.pull_requests.draft(place)


@handles
async def open_pull_request(engine: Engine, request: tasks.OpenPullRequest) -> Task:
    return engine.store.tasks.describe(await engine.board.pull_requests.open(request))


@handles
async def refresh_pull_request(engine: Engine, request: tasks.RefreshPullRequest) -> Task:
    await engine.board.polling.look_now(task_to_run(engine, request.task_id, request.env).id)
    return engine.store.tasks.describe(request.task_id)


@handles
def list_forge_comments(engine: Engine, request: pull_requests.ListForgeComments) -> list[ForgeComment]:
    return engine.store.pull_requests.comments(engine.store.tasks.get(request.task_id).id)


@handles
def decide_comments(engine: Engine, request: tasks.DecideComments) -> Task:
    engine.board.pull_requests.decide(
        task_to_run(engine, request.task_id, request.env), request.keys, send=request.send
    )
    return engine.store.tasks.describe(request.task_id)


@handles
async def get_strangers_code(engine: Engine, request: pull_requests.GetStrangersCode) -> str:
    return await engine.board.sources.strangers_code(task_to_run(engine, request.task_id, request.env))


@handles
def confirm_task(engine: Engine, request: tasks.ConfirmTask) -> Task:
    engine.board.pull_requests.confirm(task_to_run(engine, request.task_id, request.env))
    return engine.store.tasks.describe(request.task_id)
