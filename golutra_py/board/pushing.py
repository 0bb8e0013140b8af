"""The step that takes an attempt's work to its pull request. Any part of it can be repeated after a kill."""

import contextlib
import time
from functools import partial
from typing import NamedTuple

from golutra_py.board import descriptions
from golutra_py.board.merging import after_a_stop, message_from_title, with_accepted_message
from golutra_py.board.polling import note_proposal
from golutra_py.board.retargeting import follow_base
from golutra_py.board.steps import Step, Write, nothing
from golutra_py.board.task_agents import branch_name
from golutra_py.board.watch import checked_tree
from golutra_py.forges.api import ForgeError
from golutra_py.forges.forge import Proposal
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergeResult
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import AttemptState
from golutra_py.storage.attempts import AttemptFields
from golutra_py.storage.pull_requests import StoredPullRequest
from golutra_py.vcs import targets
from golutra_py.vcs.worktrees import BRANCH_PREFIX
from golutra_py.work import wording
from golutra_py.work.checked_commits import Order, announce
from golutra_py.work.pushes import Destination
from golutra_py.work.routes import Route
from golutra_py.work.work import Aside, Work
from golutra_py.work.workplace import MemberWorkplace

_FOLLOW_UP = "Follow up on the review and the checks"
_NAMED_FILES = 20


class Arrival(NamedTuple):
    """What came of looking at a pull request's branch."""

    obstacle: Code | None = None  # the user must decide
    conflicts: tuple[str, ...] = ()  # that others' commits have left in the worktree


async def push(step: Step) -> Write:
    task, place, table = step.task, await step.place(), step.store.pull_requests
    if task.target is None:
        raise RefusedError(Phrase.NO_TARGET.code(name=place.member.name))
    route = await step.route()
    row, head = await _row_and_head(step, route)
    if row.shown and not row.is_open:
        return step.moved(AttemptState.PROPOSED)
    target = await step.fetch_base(route)
    await follow_base(step, place)
    arrival = await take_in_commits(step, route, place, head)
    if arrival.obstacle:
        return step.moved(AttemptState.PROPOSED, arrival.obstacle)
    if arrival.conflicts:
        return step.sent_back(
            wording.request_to_resolve([*arrival.conflicts], row.branch), Phrase.TASK_CONFLICTS.code()
        )
    row = table.get(task.id)
    description = "" if row.shown or step.attempt.has_flag("empty") else await _description(step, place, target)
    result = await _commit(step, route, place, row, target, head)
    if result.commit is None:
        return await _not_pushed(step, route, place, target, result)
    if result.commit != head and not await _send(step, route, row, head, result.commit):
        return nothing
    table.update(task.id, taken=result.commit, sending=None, pushed_at=time.time(), stopped_at=None, unanswered=[])
    if row.shown is None:
        await _open(step, route, place, row, description)
    fields = await _figures(step, route, target, result.commit)

    def propose() -> None:
        step.workshop.transitions.stop_rivals(step.attempt)
        step.moved(AttemptState.PROPOSED, None, **fields)()

    return propose


async def _not_pushed(step: Step, route: Route, place: MemberWorkplace, target: str, result: MergeResult) -> Write:
    """Return what follows when there is no commit. An agent would fill a gap with the user's unpushed work."""
    work, row = await Work.read(step.store, place), step.store.pull_requests.get(step.task.id)
    began_there = targets.is_on_remote(work.target)
    if result.outcome == "nothing" and row.shown is None and (began_there or step.attempt.has_flag("empty")):
        return step.moved(AttemptState.ACCEPTED)
    if result.outcome in ("conflicts", "check_failed") and not began_there:
        tip = await targets.tip_of(work.own, target)
        lacking = work.shown(await work.own.changed_between(tip, (await work.own.merge_trees(tip, work.base))[0]))
        if files := [name for name in lacking if name in result.files or result.outcome == "check_failed"]:
            reason = Phrase.NEEDS_YOUR_COMMITS.code("\n".join(files[:_NAMED_FILES]), remote=route.remote)
            return step.moved(AttemptState.PASSED, reason)
    return await after_a_stop(step, place, result)


async def _send(step: Step, route: Route, row: StoredPullRequest, head: str | None, commit: str) -> bool:
    """Push a commit. Return False if the branch has left `head` meanwhile: a check can take minutes."""
    if await route.last_commit(row.source, row.branch) != head:
        return False
    step.store.pull_requests.update(row.id, sending=commit)
    try:
        await route.push(row.source, row.branch, commit)
    except ForgeError as error:
        if error.passes or await route.last_commit(row.source, row.branch) == head:
            raise
        return False
    return True


async def _row_and_head(step: Step, route: Route) -> tuple[StoredPullRequest, str | None]:
    """Return the task's pull request as it stands now, and its branch's last commit. A new one gets a branch."""
    task, table = step.task, step.store.pull_requests
    if row := table.find(task.id):
        if found := await (route.forge.proposal(row.shown.number) if row.shown else _opened_earlier(route, row)):
            note_proposal(step.store, task.id, found)
        if found is None or found.state == "open":
            head = await route.fetch(row.source, row.branch)
            if found or head in (None, row.sending, row.taken):  # or someone has taken the name meanwhile
                return table.get(task.id), head
        elif not (found.state == "closed" and row.is_closed and step.attempt.asked):  # or the user wants another
            return table.get(task.id), None
    branch = await route.free_branch(BRANCH_PREFIX + branch_name(task))
    return table.add(
        task.id, route.forge.repository, route.source, branch, taken=task.source.commit if task.source else None
    ), None


async def _opened_earlier(route: Route, row: StoredPullRequest) -> Proposal | None:
    """Return the pull request of a request whose answer was lost."""
    found = await route.forge.proposals_from(row.source, row.branch) if row.pushed_at else []
    return next((one for one in found if one.state == "open" or one.commit == row.taken), None)


async def take_in_commits(step: Step, route: Route, place: MemberWorkplace, head: str | None) -> Arrival:
    """Bring into the work what others have pushed. What could surprise the user waits until they have been told."""
    task, table = step.task, step.store.pull_requests
    row = table.get(task.id)
    if head and head == row.sending:
        table.update(task.id, taken=head, sending=None, pushed_at=time.time())
    if row.taken is None or head in (row.taken, row.sending or row.taken) or not (head or row.shown):
        return Arrival()
    is_rewritten = head is not None and not await route.own.contains(row.taken, within=head)
    is_strangers = step.store.tasks.has_strangers_code(task.id) and not row.source.is_same(row.repository)
    if (head is None or is_rewritten or is_strangers) and not (step.attempt.asked and row.stopped_at == (head or "")):
        table.update(task.id, stopped_at=head or "")
        phrase = Phrase.STRANGERS_COMMITS if is_strangers else Phrase.BRANCH_REWRITTEN
        return Arrival((phrase if head else Phrase.BRANCH_DELETED).code(branch=row.branch))
    if head is None:
        return Arrival()
    async with step.workshop.worktrees.reserved(place) as work:
        if is_rewritten:
            if not await _go_on_from(work, targets.on_remote(route.remote, task.target or ""), row.taken, head):
                table.send_unanswered_again(task.id)
        elif conflicts := await work.bring_in(row.taken, head):
            return Arrival(conflicts=tuple(work.shown(conflicts)))
    table.update(task.id, taken=head, stopped_at=None)
    return Arrival()


async def _go_on_from(work: Work, target: str, taken: str, head: str) -> bool:
    """Continue from a rewritten branch, with the work since `taken`. Return False if that does not fit there."""
    aside = await work.go_on_from(target, head)
    with contextlib.suppress(RefusedError):
        if aside:
            await work.take_in(Aside(aside.branch, taken))
        return True
    return False


async def _description(step: Step, place: MemberWorkplace, target: str) -> str:
    attempt = step.store.attempts.find(step.attempt.id) or step.attempt
    if attempt.description:
        return attempt.description
    written = await descriptions.ask_for_description(step.workshop, place, targets.ref_of(target))
    step.store.attempts.update(
        attempt.id, description=(text := written or attempt.commit_message or step.task.spec.title)
    )
    return text


async def _commit(
    step: Step, route: Route, place: MemberWorkplace, row: StoredPullRequest, target: str, head: str | None
) -> MergeResult:
    attempt, workshop = step.attempt, step.workshop
    if attempt.asked:
        flags = [flag for flag in attempt.flags if flag not in row.excused and flag.kind != "stale"]
        step.store.pull_requests.update(row.id, excused=[*row.excused, *flags])
    await workshop.jobs.wait_for(attempt.member_id)
    message = attempt.commit_message or await message_from_title(
        _FOLLOW_UP if row.pushed_at else step.task.spec.title, place
    )
    tree = await checked_tree(attempt, place)
    order = Order(step.check, message, into=target, tree=tree, is_unasked=not attempt.asked, excused=row.excused)
    destination = Destination(route.remote, row.branch, row.taken, has_commit=head == row.taken)
    return await with_accepted_message(step, place, order, partial(workshop.pushes.commit_for, destination=destination))


async def _open(step: Step, route: Route, place: MemberWorkplace, row: StoredPullRequest, description: str) -> None:
    task, (title, body) = step.task, descriptions.title_and_body(description)
    body = f"{body}\n\n{descriptions.footer(task.source, step.check)}".strip()
    try:
        proposal = await route.forge.propose(row.source, row.branch, task.target or "", title or task.spec.title, body)
    except ForgeError as error:
        if error.passes:
            raise
        raise RefusedError(Phrase.NO_PULL_REQUEST.code(error.reason)) from error
    note_proposal(step.store, task.id, proposal)
    announce(step.store, place.member, Phrase.PULL_REQUEST_OPENED, proposal.url, number=str(proposal.number))


async def _figures(step: Step, route: Route, target: str, commit: str) -> AttemptFields:
    """Return what the attempt shows from now on: its worktree stands at the commit that was pushed."""
    turn = step.store.turns.last_of(step.attempt.member_id)
    base = await route.own.merge_base(targets.ref_of(target), commit)
    files = await route.own.differences(base, commit, "-M", "--numstat")
    return {
        "asked": False,
        "commit_message": None,
        "turn_id": turn.id if turn else None,
        "tree": await route.own.tree_of(commit),
        "old_commit": base,
        "new_commit": commit,
        "files": len(files),
        "added": sum(one.added for one in files),
        "removed": sum(one.removed for one in files),
    }
