"""Commands about the task board."""

from collections.abc import Callable
from typing import Any

import click

from golutra_py.cli.invocation import UNSAVED, Invocation, shared_options, with_invocation
from golutra_py.cli.messages import print_history
from golutra_py.protocol import tasks
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.models import MemberSpec, fold_name
from golutra_py.protocol.phrases import Phrase, english
from golutra_py.protocol.tasks import Attempt, Task, TaskSpec, TaskState

_TASK_FIELDS = {
    "id",
    "title",
    "body",
    "state",
    "members",
    "after",
    "check",
    "merge",
    "held",
    "note",
    "target",
    "needs_you",
}
_ATTEMPT_FIELDS = {"member", "state", "passed", "files", "added", "removed", "seconds", "tokens", "aside_branch"}
_ATTEMPT_FIELDS |= {
    "branch",
    "earlier_branch",
    "flags",
    "clashes",
    "rivals_tests",
    "commit_message",
    "output",
    "last_words",
}
_task_id: Callable[[Any], Any] = click.argument("task_id", metavar="ID", type=click.IntRange(1, 2**62))


def _public(task: Task) -> dict[str, Any]:
    attempts = [
        attempt.model_dump(mode="json", include=_ATTEMPT_FIELDS)
        | {"rank": tasks.rank_of(attempt, task.attempts), "cost": attempt.usage and attempt.usage.cost}
        for attempt in task.attempts
    ]
    reason = english(task.reason or task.waits_for)
    return task.model_dump(mode="json", include=_TASK_FIELDS) | {"reason": reason, "attempts": attempts}


def _line(task: Task) -> str:
    members = f"  ({', '.join(task.members)})" if task.members else ""
    clash = next((clash.warning for attempt in task.attempts for clash in attempt.clashes), None)
    reason = f"  {why.sentence()}" if (why := task.reason or task.waits_for or clash) else ""
    return f"{task.id:>4}  {task.state:<9}  {task.title}{members}{reason}"


def _attempt_lines(attempt: Attempt) -> list[str]:
    facts = [attempt.state.replace("_", " ")]
    facts += [] if attempt.passed is None else ["check passed" if attempt.passed else "check failed"]
    facts += (
        []
        if attempt.files is None
        else [f"{attempt.files} file{'s' * (attempt.files != 1)}, +{attempt.added} -{attempt.removed}"]
    )
    facts += [" ".join([flag.kind.replace("_", " "), *flag.paths]) for flag in attempt.flags]
    facts += [f"{'passes' if one.passed else 'fails'} {one.member}'s tests" for one in attempt.rivals_tests]
    facts += [f"`task take-in` adds its earlier work on {attempt.earlier_branch}"] * ("take_in" in attempt.actions)
    facts += [f"kept on {attempt.aside_branch}"] if attempt.aside_branch else []
    return [
        f"{attempt.member}: {'; '.join(facts)}",
        attempt.last_words,
        (attempt.output or "") if attempt.passed is not True else "",
    ]


async def _find(invocation: Invocation, task_id: TaskId) -> Task:
    task = await invocation.client.call(tasks.GetTask(task_id=task_id))
    if task.workspace_id != (await invocation.team()).workspace.id:
        raise NotFoundError(Phrase.NO_SUCH_TASK.code(id=task_id))
    return task


@click.group()
@shared_options
def task() -> None:
    """Add, list and accept tasks."""


@task.command()
@click.argument("title")
@click.option("--body", default="", metavar="TEXT", help="What to do, in Markdown.")
@click.option("--for", "names", multiple=True, metavar="NAME", help="Its member. With several, each tries it.")
@click.option("--with", "clis", multiple=True, metavar="CLI", help="A new agent on this CLI tries it.")
@click.option("--like", "likes", multiple=True, metavar="NAME", help="A new agent like this member tries it.")
@click.option("--after", multiple=True, type=click.IntRange(1), metavar="ID", help="A task that must be done first.")
@click.option("--check", metavar="COMMAND", help="What must pass. By default it is the workspace's check.")
@click.option("--merge", is_flag=True, help="Merge as soon as the check passes, without review.")
@click.option("--base", metavar="BRANCH", help="The branch that it starts from and is for. By default, yours.")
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
    base: str | None,
) -> None:
    """Put a task on the board."""
    team = await invocation.team()
    member_ids = [team.member_named(name).id for name in names]
    check = check and check.replace("\r\n", "\n")
    agents = [MemberSpec(name="", cli=await invocation.cli_name(cli)) for cli in clis]
    agents += [team.member_named(name).spec for name in likes]
    spec = TaskSpec(
        title=title, body=body, member_ids=member_ids, agents=agents, after=list(after), check=check, merge=merge
    )
    workspace_id = team.workspace.id or (await invocation.saved_team()).workspace.id
    added = await invocation.client.call(tasks.AddTask(workspace_id=workspace_id, spec=spec, target=base))
    invocation.print(_public(added), _line(added))


@task.command("list")
@with_invocation
async def list_tasks(invocation: Invocation) -> None:
    """List the workspace's tasks."""
    workspace_id = (await invocation.team()).workspace.id
    found = [] if workspace_id == UNSAVED else await invocation.client.call(tasks.ListTasks(workspace_id=workspace_id))
    invocation.print([*map(_public, found)], "\n".join(map(_line, found)) or "No tasks yet.")


@task.command()
@_task_id
@with_invocation
async def show(invocation: Invocation, task_id: TaskId) -> None:
    """Print a task, its attempts, and the output of a check that failed."""
    found = await _find(invocation, task_id)
    parts = [_line(found).strip(), found.reason.worded_detail() if found.reason else "", found.body]
    parts += [f"After: {', '.join(map(str, found.after))}"] * bool(found.after)
    parts += [f"Check: {found.check}"] * bool(found.check) + [f"Note: {found.note}"] * bool(found.note)
    parts += [line for attempt in found.attempts for line in _attempt_lines(attempt)]
    invocation.print(_public(found), "\n".join(filter(None, parts)))


@task.command()
@_task_id
@click.argument("name", required=False)
@with_invocation
async def history(invocation: Invocation, task_id: TaskId, name: str | None) -> None:
    """Print the chat with a task's member, also once a task agent has gone. NAME chooses among several attempts."""
    attempts = tasks.best_first((await _find(invocation, task_id)).attempts)
    chosen = (one.chat_id for one in attempts if name is None or fold_name(name) == fold_name(one.member))
    if (chat_id := next(filter(None, chosen), None)) is None:
        raise NotFoundError(f"Task {task_id} has no such chat.")
    await print_history(invocation, chat_id, None)


@task.command()
@_task_id
@click.argument("name", required=False)
@click.option("-m", "--message", default="", help="The commit's message, in place of the agent's.")
@with_invocation
async def accept(invocation: Invocation, task_id: TaskId, name: str | None, message: str) -> None:
    """Merge a task that has passed its check. NAME chooses among several attempts."""
    found = await _find(invocation, task_id)
    member_id = (await invocation.member(name)).id if name else None
    try:
        found = await invocation.client.call(tasks.AcceptTask(task_id=task_id, member_id=member_id, message=message))
    finally:
        invocation.print(_public(found), _line(found))
    if found.state is not TaskState.DONE:
        raise RefusedError(
            english(found.reason) or "It could not be merged as it is, and is checked or worked on again."
        )


@task.command("check")
@_task_id
@with_invocation
async def check_task(invocation: Invocation, task_id: TaskId) -> None:
    """Run a task's check again, on its work as it is now."""
    found = await _find(invocation, task_id)
    try:
        found = await invocation.client.call(tasks.CheckTask(task_id=found.id))
    finally:
        lines = [_line(found), *(line for attempt in found.attempts for line in _attempt_lines(attempt))]
        invocation.print(_public(found), "\n".join(filter(None, lines)))
    if found.check and not any(attempt.passed for attempt in found.attempts):
        raise RefusedError(english(found.reason) or "Its check has not passed.")


@task.command()
@_task_id
@click.argument("text")
@click.option("--to", "name", metavar="NAME", help="Whose attempt, if there are several.")
@with_invocation
async def answer(invocation: Invocation, task_id: TaskId, text: str, name: str | None) -> None:
    """Answer the member of a task that waits for you. It then goes on with the task."""
    found, member_id = await _find(invocation, task_id), (await invocation.member(name)).id if name else None
    found = await invocation.client.call(tasks.AnswerTask(task_id=found.id, text=text, member_id=member_id))
    invocation.print(_public(found), _line(found))


@task.command("take-in")
@_task_id
@click.argument("name", required=False)
@with_invocation
async def take_in(invocation: Invocation, task_id: TaskId, name: str | None) -> None:
    """Add to a task the work that its member had made before it, and that was set aside."""
    found, member_id = await _find(invocation, task_id), (await invocation.member(name)).id if name else None
    found = await invocation.client.call(tasks.TakeInEarlierWork(task_id=found.id, member_id=member_id))
    invocation.print(_public(found), _line(found))


@task.command()
@_task_id
@with_invocation
async def retry(invocation: Invocation, task_id: TaskId) -> None:
    """Start a task again that has failed, or was cancelled, held or given back."""
    found = await invocation.client.call(tasks.RetryTask(task_id=(await _find(invocation, task_id)).id))
    invocation.print(_public(found), _line(found))


@task.command()
@_task_id
@with_invocation
async def cancel(invocation: Invocation, task_id: TaskId) -> None:
    """End a task. What was done for it is kept."""
    found = await invocation.client.call(tasks.CancelTask(task_id=(await _find(invocation, task_id)).id))
    invocation.print(_public(found), _line(found))


@task.command()
@with_invocation
async def resume(invocation: Invocation) -> None:
    """Let all held tasks go on: after Stop all, or when agents have used up their budget."""
    await invocation.client.call(tasks.ResumeBoard(workspace_id=(await invocation.team()).workspace.id))
    invocation.print({}, "")
