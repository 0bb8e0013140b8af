"""The step that takes in a pull request's news: commits, a conflict, failed checks, comments, or its merge."""

import contextlib
from typing import NamedTuple

from golutra_py.board import forge_wording, news
from golutra_py.board.pushing import take_in_commits
from golutra_py.board.steps import Step, Write
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import CommentsChanged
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
    target = await route.fetch_base(task.target or "")
    arrival = await take_in_commits(step, route, place, await route.fetch(before.source, before.branch))
    if arrival.obstacle:
        return step.moved(AttemptState.PROPOSED, arrival.obstacle)
    row, parts = table.get(task.id), []
    if arrival.conflicts:
        parts.append(wording.request_to_resolve([*arrival.conflicts], row.branch))
    elif before.shown and before.shown.has_conflicts and (conflicts := await _conflicts_with(step, place, target)):
        parts.append(wording.request_to_resolve(conflicts, target))
    failed = [] if arrival.conflicts else news.checks_to_fix(row)
    for number, check in enumerate(failed[: 4 * _MOST_LOGS]):
        parts.append(forge_wording.failure(check, await route.forge.log(check) if number < _MOST_LOGS else ""))
    batch = await _batch(route.own, target, table.comments(task.id, CommentState.DUE))
    parts += [one.worded for one in batch]
    commit_request = wording.commit_style(await recent_subjects(route.own, targets.ref_of(target)))
    is_changed = await step.workshop.examinations.present_tree(place) != step.attempt.tree

    def go_on() -> None:
        table.update(task.id, looked_at=before.position)
        if failed:
            table.update(task.id, fixes=row.fixes + 1, failed_commit=row.taken)
        if parts:
            _mark_sent(step, place, batch)
            step.tell(forge_wording.news(task, parts, commit_request))
            step.workshop.transitions.back_to_work(step.attempt, sent_back=0, passed=None, flags=[])
        else:
            step.moved(AttemptState.CHECKING if is_changed else AttemptState.PROPOSED)()

    return go_on


async def _conflicts_with(step: Step, place: MemberWorkplace, target: str) -> list[str]:
    """Bring the target into the worktree if the work conflicts with it, and return those files."""
    async with step.workshop.worktrees.reserved(place) as work:
        if (trial := await work.try_out(target)).conflicts:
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
    store.pull_requests.move_comments(step.attempt.task_id, (one.comment.key for one in batch), CommentState.SENT)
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
    async with step.workshop.worktrees.reserved(place) as work:
        last = row.shown.commit if row.shown else ""
        if row.taken and await work.own.contains(last, within=row.taken):  # a push of ours may have come too late
            work.store(bases=[last])
        elif row.taken and row.stopped_at is None:  # others have added to it
            work.store(bases=[row.taken])
        aside = await work.start_over(work.target, await targets.tip_of(work.own, work.target))
    step.store.comments.resolve_sent(place.member.id)
    return step.moved(AttemptState.ACCEPTED, None, aside_branch=aside.branch if aside else None)
