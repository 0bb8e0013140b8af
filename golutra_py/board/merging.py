"""The last step of an attempt: its work goes to the task's target."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from golutra_py.board.commit_messages import ask_for_message
from golutra_py.board.steps import Step, Write
from golutra_py.board.watch import checked_tree
from golutra_py.protocol.merging import MergeResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import AttemptState
from golutra_py.storage.attempts import AttemptFields
from golutra_py.vcs.commits import recent_subjects
from golutra_py.work import wording
from golutra_py.work.checked_commits import Order
from golutra_py.work.work import Work
from golutra_py.work.workplace import MemberWorkplace


async def merge(step: Step) -> Write:
    attempt, place = step.attempt, await step.place()
    if not place.member.worktree:
        return await _accept_in_place(step, place)
    await step.workshop.jobs.wait_for(attempt.member_id)
    message = attempt.commit_message or await message_from_title(step.task.spec.title, place)
    order = Order(step.check, message, tree=await checked_tree(attempt, place), is_unasked=not attempt.asked)
    result = await with_accepted_message(step, place, order, step.workshop.merges.merge)
    if result.outcome == "changed" and (commit := await _merged_before_a_kill(step, place)):
        result = MergeResult(outcome="done", commit=commit)
    if result.outcome in ("done", "nothing"):
        return step.moved(AttemptState.ACCEPTED, None, **await merged_commits(result, place))
    return await after_a_stop(step, place, result)


async def with_accepted_message(
    step: Step, place: MemberWorkplace, order: Order, commit: Callable[[MemberWorkplace, Order], Awaitable[MergeResult]]
) -> MergeResult:
    """Carry an order out. If a hook refuses its message, the agent writes another."""
    result = await commit(place, order)
    if result.outcome == "message_refused" and result.reason:
        better = await ask_for_message(step.workshop, place, result.reason.worded_detail())
        for other in dict.fromkeys([better, wording.conventional(order.message)]):
            if result.outcome == "message_refused" and other not in ("", order.message) and not step.task.held:
                result = await commit(place, replace(order, message=other))
    return result


async def _merged_before_a_kill(step: Step, place: MemberWorkplace) -> str | None:
    """Return the commit that the worktree stands at, if that has the attempt's work and nothing has come since."""
    old, new, work = step.attempt.old_commit, step.attempt.new_commit, await Work.read(step.store, place)
    if not (old and new and not step.attempt.has_flag("empty") and await work.is_empty(await work.contents())):
        return None
    tree, conflicts = await work.own.replay(old, await work.own.tree_of(new), work.base)
    return work.base if not conflicts and tree == await work.own.tree_of(work.base) else None


async def after_a_stop(step: Step, place: MemberWorkplace, result: MergeResult) -> Write:
    """Return what follows when the work could not be merged or pushed."""
    fields: AttemptFields = {}
    if result.check and result.outcome in ("check_failed", "cannot_check", "flagged"):
        passed = None if result.outcome == "cannot_check" else result.outcome == "flagged"
        fields = {"passed": passed, "output": result.check.output, "flags": result.flags}
    match result.outcome:
        case "changed":
            return step.moved(AttemptState.CHECKING, None, asked=False)
        case "conflicts":
            conflicts = (await step.workshop.worktrees.update(place, into=result.branch)).conflicts
            return step.sent_back(
                wording.request_to_resolve(conflicts, result.branch or ""), Phrase.TASK_CONFLICTS.code()
            )
        case "check_failed" | "commit_refused":
            return step.sent_back(wording.request_to_fix(result, step.check), result.reason, **fields)
        case "cannot_check":
            return step.moved(AttemptState.UNCHECKED, result.reason, **fields)
    reason = result.reason or Phrase.CANCELLED.code()
    detail = reason.detail or "\n".join(result.files)
    return step.moved(AttemptState.PASSED, reason.model_copy(update={"detail": detail}), **fields)


async def _accept_in_place(step: Step, place: MemberWorkplace) -> Write:
    """End a task whose work is in the user's folder already. If that has changed since, it must still pass."""
    attempt, examinations = step.attempt, step.workshop.examinations
    if (
        step.check
        and attempt.tree
        and not attempt.has_flag("empty")
        and attempt.tree != await examinations.present_tree(place)
    ):
        found = await examinations.of_users_folder(
            place, step.check, attempt.paths, step.task.start_commit, again=False
        )
        if found is None:
            return step.moved(AttemptState.PASSED, Phrase.CHECK_ENDED.code())
        if found.judgement.outcome != "passed":
            return step.moved(AttemptState.CHECKING, None, asked=False)
    return step.moved(AttemptState.ACCEPTED)


async def message_from_title(title: str, place: MemberWorkplace) -> str:
    """Return the commit message of a task whose agent has written none."""
    return wording.in_style(title, await recent_subjects(await place.own_checkout(), "HEAD"))


async def merged_commits(result: MergeResult, place: MemberWorkplace) -> AttemptFields:
    """Return the commits that show the work from now on: git prunes those of the check, which are on no branch."""
    if result.commit is None:
        return {}
    return {"old_commit": await (await place.own_checkout()).resolve(f"{result.commit}^"), "new_commit": result.commit}
