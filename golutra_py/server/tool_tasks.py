"""Handlers of the team tools for the task board."""

from golutra_py.protocol import task_tools
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.phrases import english
from golutra_py.protocol.task_tools import ListedTask
from golutra_py.protocol.tasks import Task, TaskSpec, TaskState
from golutra_py.protocol.tools import MAX_RESULT_CHARS, Arguments
from golutra_py.server.engine import Engine
from golutra_py.server.tool_routes import serves
from golutra_py.server.tool_team import own_team
from golutra_py.shells.agent import Agent

_OTHERS_BODY_CHARS = 500


def _listed(task: Task, reader_id: MemberId) -> ListedTask:
    is_short = reader_id in task.member_ids or len(task.body) <= _OTHERS_BODY_CHARS
    body = task.body if is_short else f"{task.body[:_OTHERS_BODY_CHARS]} […]"
    words = {"title": "(not confirmed by the user yet)", "body": ""} if task.unconfirmed else {"body": body}
    return ListedTask.model_validate(task.model_dump() | words | {"reason": english(task.reason or task.waits_for)})


@serves(task_tools.LIST_TASKS)
async def list_tasks(engine: Engine, arguments: Arguments, agent: Agent) -> task_tools.TaskList:
    member_id, team = own_team(engine, agent)
    tasks = engine.store.tasks.describe_all(team.workspace.id)

    def importance(task: Task) -> tuple[bool, bool]:
        is_its_present_one = member_id in task.member_ids and task.state is TaskState.DOING
        return not is_its_present_one, task.state in (TaskState.DONE, TaskState.CANCELLED)

    shown: list[ListedTask] = []
    room = MAX_RESULT_CHARS
    for task in sorted(tasks, key=importance):
        listed = _listed(task, member_id)
        room -= len(listed.model_dump_json())
        if shown and room < 0:
            break
        shown.append(listed)
    return task_tools.TaskList(tasks=sorted(shown, key=lambda one: one.id), left_out=len(tasks) - len(shown))


@serves(task_tools.ADD_TASK)
async def add_task(engine: Engine, arguments: task_tools.NewTask, agent: Agent) -> ListedTask:
    member_id, team = own_team(engine, agent)
    member_ids = [team.member_named(arguments.member.removeprefix("@")).id] if arguments.member else []
    if member_ids and arguments.new_agent:
        raise RefusedError("Give either `member` or `new_agent`.")
    agents = [engine.store.members.get(member_id).spec] * arguments.new_agent
    spec = TaskSpec(
        title=arguments.title, body=arguments.body, member_ids=member_ids, agents=agents, after=arguments.after
    )
    spec = await engine.board.agents.validated(team.workspace.id, spec, None)
    branch = await engine.board.users_branch(team.workspace.id, None)
    task = engine.board.planning.add_for_agent(engine.store.members.get(member_id), spec, branch)
    return _listed(engine.store.tasks.describe(task.id), member_id)


@serves(task_tools.CLAIM_TASK)
async def claim_task(engine: Engine, arguments: task_tools.ClaimTask, agent: Agent) -> ListedTask:
    member = engine.store.members.get(own_team(engine, agent)[0])
    engine.board.planning.claim(engine.store.tasks.get(arguments.id, member.workspace_id), member)
    return _listed(engine.store.tasks.describe(arguments.id), member.id)


@serves(task_tools.UPDATE_TASK)
async def update_task(engine: Engine, arguments: task_tools.UpdateTask, agent: Agent) -> ListedTask:
    member = engine.store.members.get(own_team(engine, agent)[0])
    task = engine.store.tasks.get(arguments.id, member.workspace_id)
    engine.board.report(task, member, arguments.note.strip(), blocked=arguments.blocked)
    return _listed(engine.store.tasks.describe(task.id), member.id)
