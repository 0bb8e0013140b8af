"""The commands of `task` that are about its issue and its pull request."""

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.cli.task_output import find_task, line_of, public, takes_task_id
from golutra_py.protocol import pull_requests, tasks
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Phrase, english
from golutra_py.protocol.pull_requests import CommentState
from golutra_py.protocol.tasks import AttemptState, Task, TaskState, best_first


@click.command()
@takes_task_id
@click.argument("name", required=False)
@click.option("--title", default="", help="In place of the agent's.")
@click.option("--body", metavar="TEXT", help="In place of the agent's description.")
@click.option("--base", metavar="BRANCH", help="In place of the task's target.")
@click.option("--dry-run", is_flag=True, help="Print the title and the description, and push nothing.")
@with_invocation
async def pr(
    invocation: Invocation,
    task_id: TaskId,
    name: str | None,
    title: str,
    body: str | None,
    base: str | None,
    dry_run: bool,
) -> None:
    """Push a task's work and open its pull request, or go on with one that waits for you."""
    found, member_id = await find_task(invocation, task_id), (await invocation.member(name)).id if name else None
    if dry_run:
        chosen = (
            one.member_id
            for one in best_first(found.attempts)
            if "pr" in one.actions and member_id in (None, one.member_id)
        )
        if (member_id := next(chosen, None)) is None:
            raise RefusedError(Phrase.NO_SUCH_ATTEMPT.code(id=task_id))
        draft = await invocation.client.call(pull_requests.DraftPullRequest(member_id=member_id))
        invocation.print(draft.model_dump(), "\n\n".join(filter(None, (draft.title, draft.body, draft.footer))))
        return
    request = tasks.OpenPullRequest(task_id=task_id, member_id=member_id, title=title, body=body, base=base)
    try:
        is_up_to_date = found.has_open_pull_request and not any("pr" in one.actions for one in found.attempts)
        found = await invocation.client.call(tasks.RefreshPullRequest(task_id=task_id) if is_up_to_date else request)
    finally:
        invocation.print(public(found), line_of(found))
    if not is_up_to_date:
        require_pushed(found)


def require_pushed(task: Task) -> None:
    why = next(filter(None, (one.reason for one in task.attempts if one.is_open)), None)
    is_there = any(one.state in (AttemptState.PROPOSED, AttemptState.FOLLOWING) for one in task.attempts)
    if task.state is not TaskState.DONE and (why or not (is_there and task.has_open_pull_request)):
        raise RefusedError(english(why or task.reason) or "It could not be pushed as it is, and is worked on again.")


@click.command()
@takes_task_id
@with_invocation
async def confirm(invocation: Invocation, task_id: TaskId) -> None:
    """Let a task start that has a stranger's text or code. Read that first, with `task show`."""
    found = await invocation.client.call(tasks.ConfirmTask(task_id=(await find_task(invocation, task_id)).id))
    invocation.print(public(found), line_of(found))


@click.command()
@takes_task_id
@click.option("--send", multiple=True, metavar="KEY", help="Give this comment to the agent.")
@click.option("--dismiss", multiple=True, metavar="KEY", help="Drop this comment.")
@with_invocation
async def comments(invocation: Invocation, task_id: TaskId, send: tuple[str, ...], dismiss: tuple[str, ...]) -> None:
    """List the comments on a task's pull request, and decide on those that wait."""
    call, listing = invocation.client.call, pull_requests.ListForgeComments(task_id=task_id)
    await call(tasks.RefreshPullRequest(task_id=(await find_task(invocation, task_id)).id))
    if unknown := {*send, *dismiss} - {one.key for one in await call(listing)}:
        raise NotFoundError(f"There is no comment {min(unknown)!r}.")
    for keys, is_sent in ((dismiss, False), (send, True)):
        if keys:
            await call(tasks.DecideComments(task_id=task_id, keys=list(keys), send=is_sent))
    found = await call(listing)
    words = {CommentState.QUIET: "not sent"}
    paragraphs = (
        f"{one.key}  {words.get(one.state, one.state)}  {one.author}  {one.spot}".rstrip()
        + "".join(f"\n    {line}" for line in one.text.splitlines())
        for one in found
    )
    invocation.print([one.model_dump(mode="json") for one in found], "\n\n".join(paragraphs) or "No comments yet.")
