"""How the commands about tasks find one and print it."""

from collections.abc import Callable
from typing import Any

import click

from golutra_py.cli.invocation import Invocation
from golutra_py.protocol import tasks
from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Code, Phrase, english
from golutra_py.protocol.tasks import Attempt, Task

_TASK_FIELDS = {
    "id",
    "title",
    "body",
    "state",
    "members",
    "after",
    "check",
    "merge",
    "pr",
    "unconfirmed",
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
_PULL_REQUEST_FIELDS = {"url", "number", "state", "checks", "commit", "runs", "reviews"}
takes_task_id: Callable[[Any], Any] = click.argument("task_id", metavar="ID", type=click.IntRange(1, 2**62))


def public(task: Task) -> dict[str, Any]:
    attempts = [
        attempt.model_dump(mode="json", include=_ATTEMPT_FIELDS)
        | {"rank": tasks.rank_of(attempt, task.attempts), "cost": attempt.usage and attempt.usage.cost}
        for attempt in task.attempts
    ]
    reason = english(task.reason or _why_it_waits(task))
    more: dict[str, object] = {
        "reason": reason,
        "attempts": attempts,
        "source": task.source and task.source.url,
        "pull_request": None,
    }
    if pull := task.pull_request:
        more["pull_request"] = pull.model_dump(mode="json", include=_PULL_REQUEST_FIELDS) | {
            "trouble": english(pull.trouble)
        }
    return task.model_dump(mode="json", include=_TASK_FIELDS) | more


def line_of(task: Task) -> str:
    members = f"  ({', '.join(task.members)})" if task.members else ""
    clash = next((clash.warning for attempt in task.attempts for clash in attempt.clashes), None)
    reason = f"  {why.sentence()}" if (why := task.reason or _why_it_waits(task) or clash) else ""
    address = f"  {task.pull_request.url}" if task.pull_request else ""
    return f"{task.id:>4}  {task.state:<9}  {task.title}{members}{address}{reason}"


def _why_it_waits(task: Task) -> Code | None:
    """Return what holds a task up that ends without the user."""
    return task.waits_for or next(filter(None, (attempt.trouble for attempt in task.attempts)), None)


def pull_request_lines(task: Task) -> list[str]:
    if (pull := task.pull_request) is None:
        return []
    return [
        f"Pull request {pull.number}: {pull.state}, at {pull.commit[:7]}",
        *(f"  {run.name}: {run.state} on {run.commit[:7]}" for run in pull.runs),
        *(f"  {one.author}: {one.verdict.replace('_', ' ')} on {(one.commit or '?')[:7]}" for one in pull.reviews),
        english(pull.trouble),
    ]


def attempt_lines(attempt: Attempt) -> list[str]:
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


async def find_task(invocation: Invocation, task_id: TaskId) -> Task:
    task = await invocation.client.call(tasks.GetTask(task_id=task_id))
    if task.workspace_id != (await invocation.team()).workspace.id:
        raise NotFoundError(Phrase.NO_SUCH_TASK.code(id=task_id))
    return task
