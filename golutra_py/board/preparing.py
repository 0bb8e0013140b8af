"""The first step of an attempt: its member's worktree gets the task's start, and the member gets the task."""

import time

from golutra_py.board import descriptions, wording
from golutra_py.board.predecessors import lacks_merged_work, uncommitted_work
from golutra_py.board.steps import Step, Write, nothing
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import AttemptState
from golutra_py.storage.attempts import AttemptFields
from golutra_py.vcs import targets
from golutra_py.vcs.commits import recent_subjects
from golutra_py.work import wording as work_wording
from golutra_py.work.work import Aside, Work
from golutra_py.work.workplace import MemberWorkplace


async def fetch(step: Step) -> Write:
    """Get the remote's commits, if the task starts from those. It does where only they have an earlier task's work."""
    task, place = step.task, await step.place()
    if task.target and (task.remote or task.spec.pr or await lacks_merged_work(step.store, place, task)):
        if not place.member.worktree:
            raise RefusedError(Phrase.PULL_FIRST.code(branch=task.target))

        async def job() -> None:
            route = await step.route()
            if row := step.store.pull_requests.find(task.id):
                await route.fetch(row.source, row.branch)
            await step.fetch_base(route)

        await step.patiently(job)
    return nothing


async def prepare(step: Step) -> Write:
    store, member_id = step.store, step.attempt.member_id
    await step.workshop.until(lambda: step.is_overtaken or _member_is_free(step))
    if step.is_overtaken:
        return nothing
    task, place, last_turn = step.task, await step.place(), store.turns.last_of(member_id)
    left = store.attempts.left_in_worktree(member_id)
    goes_on, remarks = bool(left) and all(one.task_id == task.id for one in left), []
    fields: AttemptFields = {}
    if place.member.worktree:
        if missing := await uncommitted_work(store, place, task.spec.after, task):
            return lambda: step.workshop.transitions.await_commit(step.attempt, missing)
        async with step.workshop.worktrees.reserved(place) as work:
            target = await _target(step, work)
            goes_on = goes_on and work.row.target == target
            if not goes_on:
                await _start_over(step, work, target)
            elif len(task.spec.member_ids) == 1:
                await work.update(trial := await work.try_out())
                remarks += [work_wording.request_to_resolve(work.shown(trial.conflicts), target)] * bool(
                    trial.conflicts
                )
            remarks.append(
                f"End your last answer with {work_wording.commit_style(await recent_subjects(work.own, work.base))}"
            )
            if task.spec.pr and not ((row := store.pull_requests.find(task.id)) and row.shown):
                remarks.append(f"After that, give {await descriptions.request(work.own, targets.ref_of(target))}")
            fields["branch"] = await work.worktree.branch()
    elif task.target:
        await _require_target_checked_out(step, place, task.target)
    remarks = wording.earlier_work(in_folder=goes_on, branch=store.attempts.last_aside_branch(task.id)) + remarks

    def deliver() -> None:
        if _member_is_free(step) and store.turns.last_of(member_id) == last_turn:  # or other work may be in the folder
            for earlier in left:
                store.attempts.update(earlier.id, leftover=None)
            store.pull_requests.send_unanswered_again(task.id)
            message_id = step.workshop.router.from_app(place.member, wording.assignment(task, step.check, remarks))
            step.moved(AttemptState.WORKING, None, **fields | {"message_id": message_id, "started_at": time.time()})()

    return deliver


async def set_aside(step: Step) -> Write:
    """Take the work of an attempt whose rival was accepted out of its worktree."""
    async with step.workshop.worktrees.reserved(await step.place()) as work:
        note_aside(step, await work.start_over(work.target, await targets.tip_of(work.own, work.target)))
    return nothing


def _member_is_free(step: Step) -> bool:
    """Say whether the member can begin. What it was asked before must be over, or it would join the task."""
    store, member = step.store, step.store.members.get(step.attempt.member_id)
    has_other_work = store.turns.open_for(member.id) or store.deliveries.next_for(member.id)
    return not (member.dnd or has_other_work or step.workshop.workplaces.standing(member.id).is_setting_up)


async def _target(step: Step, work: Work) -> str:
    """Return the task's target. One that was added while the user was on no branch gets theirs of now."""
    if step.task.target is None and (branch := await targets.present_branch(work.own)) and step.task.target is None:
        step.store.tasks.update(step.attempt.task_id, target=branch)
    if target := step.task.target:
        return targets.on_remote(step.task.remote, target)
    raise RefusedError(Phrase.DETACHED_HEAD.code(folder=work.own.root))


async def _require_target_checked_out(step: Step, place: MemberWorkplace, target: str) -> None:
    own = await place.own_checkout()
    if await targets.present_branch(own) != target:
        raise RefusedError(Phrase.TASK_ON_OTHER_BRANCH.code(branch=target, name=place.member.name))
    step.store.tasks.update(step.attempt.task_id, start_commit=step.task.start_commit or await own.resolve("HEAD"))


async def _start_over(step: Step, work: Work, target: str) -> None:
    """Put the worktree at the commit that all of the task's members start from. The first to ask decides which."""
    row, source = step.store.pull_requests.find(step.attempt.task_id), step.task.source
    if commit := (row and row.taken) or (source and source.commit):
        note_aside(step, await work.go_on_from(target, commit))
        return
    tip = await targets.tip_of(work.own, target)
    if step.task.start_commit is None or len(step.task.spec.member_ids) == 1:
        step.store.tasks.update(step.attempt.task_id, start_commit=tip)
    note_aside(step, await work.start_over(target, step.task.start_commit or tip))


def note_aside(step: Step, aside: Aside | None) -> None:
    """Note a branch on the attempts whose work it keeps. If it is none's, this attempt may take it in."""
    attempts = step.store.attempts
    with step.store.transaction():
        left = attempts.left_in_worktree(step.attempt.member_id)
        for earlier in left:
            attempts.update(earlier.id, leftover=None, aside_branch=aside.branch if aside else None)
            step.store.tasks.announce(earlier.task_id)
        if aside and not left:
            attempts.update(step.attempt.id, earlier_branch=aside.branch, earlier_base=aside.base)
