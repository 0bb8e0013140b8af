"""The step that takes in a pull request's news: commits, a conflict, failed checks, comments, or its merge."""

import contextlib
from functools import partial
from typing import NamedTuple

from golutra_py.board import forge_wording, news
from golutra_py.board.pushing import take_in_commits
from golutra_py.board.retargeting import follow_base
from golutra_py.board.steps import Step, Write
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import CommentsChanged
from golutra_py.protocol.merging import Flag
from golutra_py.protocol.pull_requests import CommentState, ForgeComment
from golutra_py.protocol.tasks import AttemptState
from golutra_py.storage.comments import Anchor
from golutra_py.storage.pull_requests import StoredPullRequest
from golutra_py.vcs import targets
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.commits import recent_subjects
from golutra_py.vcs.diffs import path_from
from golutra_py.work import wording
from golutra_py.work.changes.comments import anchor_at, quoted_lines
from golutra_py.work.workplace import MemberWorkplace

_MOST_LOGS = 5
_BATCH_BYTES = 120_000  # of comments in one message; further ones go in the next


class _Placed(NamedTuple):
    comment: ForgeComment
    anchor: Anchor | None  # None unless it is about a line that its commit has
    worded: str


async def follow(step: Step) -> Write:
    task, place, table = step.task, await step.place(), step.store.pull_requests
    if (before := table.get(task.id)).is_merged:
        return await _finish(step, place, before)
    route = await step.route()
    target = await step.fetch_base(route)
    head = await route.fetch(before.source, before.branch)
    await follow_base(step, place)
    if await _was_edited(step, place, [before.taken, head]):
        return partial(_await_the_user, step)
    arrival = await take_in_commits(step, route, place, head)
    if arrival.obstacle:
        return step.moved(AttemptState.PROPOSED, arrival.obstacle)
    row, parts = table.get(task.id), []
    if arrival.conflicts:
        parts.append(wording.request_to_resolve([*arrival.conflicts], row.branch))
    elif before.base_commit and (conflicts := await _conflicts_with(step, place, target, row.taken or "")):
        parts.append(wording.request_to_resolve(conflicts, target))
    failed = [] if arrival.conflicts else news.checks_to_fix(row)
    for number, check in enumerate(failed[: 4 * _MOST_LOGS]):
        parts.append(forge_wording.failure(check, await route.forge.log(check) if number < _MOST_LOGS else ""))
    batch = await _batch(route.own, target, table.comments(task.id, CommentState.DUE))
    parts += [one.worded for one in batch]
    commit_request = wording.commit_style(await recent_subjects(route.own, targets.ref_of(target)))
    tree = await step.workshop.examinations.present_tree(place)
    is_changed = (tree, row.taken) != (step.attempt.tree, step.attempt.new_commit)

    def go_on() -> None:
        table.update(task.id, looked_at=before.position)
        if failed:
            table.update(task.id, fixes=row.fixes + 1, failed_commit=row.taken, fixing=[one.name for one in failed])
        if parts:
            _mark_sent(step, place, batch)
            step.tell(forge_wording.news(task, parts, commit_request))
            step.workshop.transitions.back_to_work(step.attempt, sent_back=0, passed=None, flags=[])
        else:
            step.moved(AttemptState.CHECKING if is_changed else AttemptState.PROPOSED)()

    return go_on


async def _was_edited(step: Step, place: MemberWorkplace, commits: list[str | None]) -> bool:
    """Say whether someone else has changed the worktree. A step that was cut off may have left it at those commits."""
    async with step.workshop.worktrees.reserved(place) as work:
        known = [step.attempt.tree, *[await work.own.resolve(f"{commit}^{{tree}}") for commit in commits if commit]]
        return not work.worktree.is_merging and (await work.contents()).tree not in known


def _await_the_user(step: Step) -> None:
    """Keep an edit out of the next push, as `Watch` does with one that it notices first."""
    turn = step.store.turns.last_of(step.attempt.member_id)
    if turn and turn.id != step.attempt.turn_id and not step.store.schedules.has_sent(turn.chain_id):
        step.workshop.transitions.check_again(step.attempt, asked=False)
    else:
        step.moved(AttemptState.PROPOSED, None, flags=[*step.attempt.flags, Flag(kind="stale")])()


async def _conflicts_with(step: Step, place: MemberWorkplace, target: str, pushed: str) -> list[str]:
    """Bring the target into the worktree if the branch conflicts with it, and return the files left to resolve."""
    async with step.workshop.worktrees.reserved(place) as work:
        trial = await work.try_out(target)
        if trial.conflicts or (await work.own.merge_trees(pushed, trial.tip))[1]:
            await work.update(trial)
        return work.shown(trial.conflicts)


async def _batch(own: Checkout, target: str, due: list[ForgeComment]) -> list[_Placed]:
    batch, room, files = [], _BATCH_BYTES, dict[tuple[str, str, bool], list[str]]()
    for comment in due:
        anchor = None
        if comment.commit and comment.commit.isalnum() and comment.path and comment.line:
            if (file := (comment.commit, comment.path, comment.on_old_side)) not in files:
                side = (
                    await own.merge_base(targets.ref_of(target), comment.commit)
                    if comment.on_old_side
                    else comment.commit
                )
                files[file] = quoted_lines(await own.content(f"{side}:{comment.path}")) if side else []
            anchor = (
                anchor_at(files[file], comment.line, comment.line) if 0 < comment.line <= len(files[file]) else None
            )
        worded = forge_wording.comment(comment, anchor.lines[0] if anchor else "")
        if (room := room - len(worded.encode())) < 0:
            break
        batch.append(_Placed(comment, anchor, worded))
    return batch


def _mark_sent(step: Step, place: MemberWorkplace, batch: list[_Placed]) -> None:
    """Note that the comments have gone to the agent, and put those about lines on its diff."""
    store, member = step.store, place.member
    row, keys = store.pull_requests.get(step.attempt.task_id), [one.comment.key for one in batch]
    store.pull_requests.move_comments(row.id, keys, CommentState.SENT)
    store.pull_requests.update(row.id, unanswered=[*row.unanswered, *keys])
    for comment, anchor, _ in batch:
        if anchor and comment.path:
            path, text = path_from(member.subfolder, comment.path), comment.text[: forge_wording.COMMENT_CHARS]
            stored = store.comments.add(
                member.id, path, "old" if comment.on_old_side else "new", anchor, text, comment.author
            )
            store.comments.mark_sent(stored.id)
    store.publish(CommentsChanged(workspace_id=member.workspace_id, member_id=member.id))


async def _finish(step: Step, place: MemberWorkplace, row: StoredPullRequest) -> Write:
    """Take the merged work out of the worktree. What the merge did not have goes on a branch that stays."""
    with contextlib.suppress(RefusedError):  # a task that builds on it fetches for itself
        await (await step.route()).fetch_base(step.task.target or "")
        await follow_base(step, place)
    async with step.workshop.worktrees.reserved(place) as work:
        last = row.shown.commit if row.shown else ""
        if row.taken and await work.own.contains(last, within=row.taken):  # a push of ours may have come too late
            work.store(bases=[last])
        elif row.taken and row.stopped_at is None:  # others have added to it
            work.store(bases=[row.taken])
        aside = await work.start_over(work.target, await targets.tip_of(work.own, work.target))
    step.store.comments.resolve_sent(place.member.id)
    return step.moved(AttemptState.ACCEPTED, None, aside_branch=aside.branch if aside else None)
