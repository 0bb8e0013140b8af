"""Commands about the task board."""

import click

from golutra_py.cli import pull_requests
from golutra_py.cli.budgets import set_budget
from golutra_py.cli.invocation import UNSAVED, Invocation, shared_options, with_invocation
from golutra_py.cli.messages import print_history
from golutra_py.cli.task_output import attempt_lines, find_task, line_of, public, pull_request_lines, takes_task_id
from golutra_py.protocol import tasks
from golutra_py.protocol.budgets import parse_ceiling
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.models import MemberSpec, fold_name
from golutra_py.protocol.phrases import english
from golutra_py.protocol.pull_requests import GetStrangersCode
from golutra_py.protocol.tasks import TaskSpec, TaskState


@click.group()
@shared_options
def task() -> None:
    """Add, list and accept tasks."""


for command in (pull_requests.pr, pull_requests.confirm, pull_requests.comments):
    task.add_command(command)


@task.command()
@click.argument("title", default="")
@click.option("--body", default="", metavar="TEXT", help="What to do, in Markdown.")
@click.option("--for", "names", multiple=True, metavar="NAME", help="Its member. With several, each tries it.")
@click.option("--with", "clis", multiple=True, metavar="CLI", help="A new agent on this CLI tries it.")
@click.option("--like", "likes", multiple=True, metavar="NAME", help="A new agent like this member tries it.")
@click.option("--after", multiple=True, type=click.IntRange(1), metavar="ID", help="A task that must be done first.")
@click.option("--check", metavar="COMMAND", help="What must pass. By default it is the workspace's check.")
@click.option("--merge", is_flag=True, help="Merge as soon as the check passes, without review.")
@click.option("--pr", is_flag=True, help="Open a pull request as soon as the check passes, and follow it.")
@click.option(
    "--issue", default="", metavar="NUMBER|URL", help="Take the title and text of this issue or pull request."
)
@click.option("--branch", metavar="BRANCH", help="Go on from the commits of this branch.")
@click.option("--base", metavar="BRANCH", help="The branch that it starts from and is for. By default, yours.")
@click.option("--budget", default="", metavar="AMOUNT", help="Ask before more is spent: 5usd, or 2M in tokens.")
@with_invocation
async def add(
    invocation: Invocation,
    title: str,
    body: str,
    names: tuple[str, ...],
    clis: tuple[str, ...],
    likes: tuple[str, ...],
    after: tuple[TaskId, ...],
    check: str | None,
    merge: bool,
    pr: bool,
    issue: str,
    branch: str | None,
    base: str | None,
    budget: str,
) -> None:
    """Put a task on the board."""
    if issue and branch:
        raise click.UsageError("Give either --issue or --branch.")
    team, ceiling = await invocation.team(), parse_ceiling(budget)
    member_ids = [team.member_named(name).id for name in names]
    check = check and check.replace("\r\n", "\n")
    agents = [MemberSpec(name="", cli=await invocation.cli_name(cli)) for cli in clis]
    agents += [team.member_named(name).spec for name in likes]
    spec = TaskSpec(
        title=title, body=body, member_ids=member_ids, agents=agents, after=list(after), check=check, merge=merge, pr=pr
    )
    workspace_id = team.workspace.id or (await invocation.saved_team()).workspace.id
    added = await invocation.client.call(
        tasks.AddTask(workspace_id=workspace_id, spec=spec, target=base, issue=issue, branch=branch, budget=ceiling)
    )
    advice = f"\n`task show {added.id}` prints it, and `task confirm {added.id}` lets it start." * added.unconfirmed
    invocation.print(public(added), line_of(added) + advice)


@task.command("budget")
@takes_task_id
@click.argument("amount")
@with_invocation
async def set_task_budget(invocation: Invocation, task_id: TaskId, amount: str) -> None:
    """Set what a task and its parts may spend before you are asked: 5usd, 2M in tokens, or off."""
    await set_budget(invocation, (await find_task(invocation, task_id)).workspace_id, task_id, amount)


@task.command("list")
@with_invocation
async def list_tasks(invocation: Invocation) -> None:
    """List the workspace's tasks."""
    workspace_id = (await invocation.team()).workspace.id
    found = [] if workspace_id == UNSAVED else await invocation.client.call(tasks.ListTasks(workspace_id=workspace_id))
    invocation.print([*map(public, found)], "\n".join(map(line_of, found)) or "No tasks yet.")


@task.command()
@takes_task_id
@with_invocation
async def show(invocation: Invocation, task_id: TaskId) -> None:
    """Print a task, its attempts, and the output of a check that failed."""
    found = await find_task(invocation, task_id)
    parts = [line_of(found).strip(), found.reason.worded_detail() if found.reason else "", found.body]
    parts += [f"After: {', '.join(map(str, found.after))}"] * bool(found.after)
    parts += [f"Check: {found.check}"] * bool(found.check) + [f"Note: {found.note}"] * bool(found.note)
    parts += [line for attempt in found.attempts for line in attempt_lines(attempt)]
    parts += pull_request_lines(found)
    parts += [await invocation.client.call(GetStrangersCode(task_id=task_id))] if found.unconfirmed else []
    invocation.print(public(found), "\n".join(filter(None, parts)))


@task.command()
@takes_task_id
@click.argument("name", required=False)
@with_invocation
async def history(invocation: Invocation, task_id: TaskId, name: str | None) -> None:
    """Print the chat with a task's member, also once a task agent has gone. NAME chooses among several attempts."""
    attempts = tasks.best_first((await find_task(invocation, task_id)).attempts)
    chosen = (one.chat_id for one in attempts if name is None or fold_name(name) == fold_name(one.member))
    if (chat_id := next(filter(None, chosen), None)) is None:
        raise NotFoundError(f"Task {task_id} has no such chat.")
    await print_history(invocation, chat_id, None)


@task.command()
@takes_task_id
@click.argument("name", required=False)
@click.option("-m", "--message", default="", help="The commit's message, in place of the agent's.")
@with_invocation
async def accept(invocation: Invocation, task_id: TaskId, name: str | None, message: str) -> None:
    """Merge a task that has passed its check, or push it if it ends as a pull request. NAME chooses an attempt."""
    found = await find_task(invocation, task_id)
    member_id = (await invocation.member(name)).id if name else None
    try:
        found = await invocation.client.call(tasks.AcceptTask(task_id=task_id, member_id=member_id, message=message))
    finally:
        invocation.print(public(found), line_of(found))
    if found.accept_pushes:
        pull_requests.require_pushed(found)
    elif found.state is not TaskState.DONE:
        raise RefusedError(
            english(found.reason) or "It could not be merged as it is, and is checked or worked on again."
        )


@task.command("check")
@takes_task_id
@with_invocation
async def check_task(invocation: Invocation, task_id: TaskId) -> None:
    """Run a task's check again, on its work as it is now."""
    found = await find_task(invocation, task_id)
    try:
        found = await invocation.client.call(tasks.CheckTask(task_id=found.id))
    finally:
        lines = [line_of(found), *(line for attempt in found.attempts for line in attempt_lines(attempt))]
        invocation.print(public(found), "\n".join(filter(None, lines)))
    if found.check and not any(attempt.passed for attempt in found.attempts):
        raise RefusedError(english(found.reason) or "Its check has not passed.")


@task.command()
@takes_task_id
@click.argument("text")
@click.option("--to", "name", metavar="NAME", help="Whose attempt, if there are several.")
@with_invocation
async def answer(invocation: Invocation, task_id: TaskId, text: str, name: str | None) -> None:
    """Answer the member of a task that waits for you. It then goes on with the task."""
    found, member_id = await find_task(invocation, task_id), (await invocation.member(name)).id if name else None
    found = await invocation.client.call(tasks.AnswerTask(task_id=found.id, text=text, member_id=member_id))
    invocation.print(public(found), line_of(found))


@task.command("take-in")
@takes_task_id
@click.argument("name", required=False)
@with_invocation
async def take_in(invocation: Invocation, task_id: TaskId, name: str | None) -> None:
    """Add to a task the work that its member had made before it, and that was set aside."""
    found, member_id = await find_task(invocation, task_id), (await invocation.member(name)).id if name else None
    found = await invocation.client.call(tasks.TakeInEarlierWork(task_id=found.id, member_id=member_id))
    invocation.print(public(found), line_of(found))


@task.command()
@takes_task_id
@with_invocation
async def retry(invocation: Invocation, task_id: TaskId) -> None:
    """Start a task again that has failed, or was cancelled, held or given back."""
    found = await invocation.client.call(tasks.RetryTask(task_id=(await find_task(invocation, task_id)).id))
    invocation.print(public(found), line_of(found))


@task.command()
@takes_task_id
@with_invocation
async def cancel(invocation: Invocation, task_id: TaskId) -> None:
    """End a task. What was done for it is kept."""
    found = await invocation.client.call(tasks.CancelTask(task_id=(await find_task(invocation, task_id)).id))
    invocation.print(public(found), line_of(found))


@task.command()
@with_invocation
async def resume(invocation: Invocation) -> None:
    """Let all held tasks go on: after Stop all, or when agents have used up their budget."""
    await invocation.client.call(tasks.ResumeBoard(workspace_id=(await invocation.team()).workspace.id))
    invocation.print({}, "")
