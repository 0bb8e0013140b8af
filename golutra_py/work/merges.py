"""Merges a member's work: exactly the tree that was shown and has passed its check."""

import asyncio
import contextlib
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergePlan, MergeResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.store import Store
from golutra_py.vcs import branches, commits, hooks, remotes, targets, worktrees
from golutra_py.work import confining
from golutra_py.work.checked_commits import (
    CANCELLED,
    CheckedCommits,
    Order,
    StoppedError,
    announce,
    candidate_of,
    message_for,
    require_mergeable,
    suggested_message,
    trial_of_what_was_shown,
    written_message,
)
from golutra_py.work.checks import Judgement
from golutra_py.work.hook_leave import sandbox_for_hooks, without_leave
from golutra_py.work.jobs import Jobs
from golutra_py.work.sandboxes import NeedsLeaveError
from golutra_py.work.work import Trial, Work
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces
from golutra_py.work.worktrees import Worktrees

REBASE_POLL_S = 0.5
_TRIES = 5
_OUR_BRANCHES = (worktrees.BRANCH_PREFIX, worktrees.ASIDE_PREFIX, commits.COMMITTING_PREFIX)


class Merges:
    """Merges. What the user or a member can put right is a result; all else raises `RefusedError`."""

    def __init__(
        self, store: Store, workplaces: Workplaces, worktrees: Worktrees, commits: CheckedCommits, jobs: Jobs
    ) -> None:
        self._store = store
        self._workplaces = workplaces
        self._worktrees = worktrees
        self._commits = commits
        self._jobs = jobs
        self.turns: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)  # one commit at a time in a repository

    async def plan(self, place: MemberWorkplace) -> MergePlan:
        """Say what a merge would take. Nothing changes."""
        work = await Work.read(self._store, place)
        tree, target = (await work.contents()).tree, work.row.target and targets.local_branch(work.row.target)
        files = work.shown(await work.worktree.changed_between(work.base, tree))
        names = [
            name
            for name in await branches.tips(place.user.folder, place.user.env)
            if not name.startswith(_OUR_BRANCHES)
        ]
        written = await written_message(work, tree)
        blocking: list[str] = []
        with contextlib.suppress(RefusedError):  # git is busy there, which the merge will say
            blocking = await targets.files_in_the_way(work.own, target, work.base, tree) if target else []
        uncommitted = await work.own.uncommitted() if blocking and await work.own.branch() == target else []
        return MergePlan(
            in_the_way=work.shown(blocking),
            to_commit=[name for name in work.shown([*{*blocking} & {*uncommitted}]) if not name.startswith("../")],
            target=target if target in names else None,
            branches=names,
            tree=tree,
            files=files,
            own_files=files,
            message=written or await suggested_message(work, files),
            needs_message=bool(files and not written and place.member.spec.is_agent),
            check=self._store.workspaces.commands(place.member.workspace_id).check,
            remote=await remotes.remote_for(work.own, target or ""),
        )

    async def merge(self, place: MemberWorkplace, order: Order) -> MergeResult:
        """Merge the member's work, committed or not, if the check passes on the result.

        After a kill, calling it again merges the work if that had not happened, and otherwise finds `nothing`.
        """
        return await self._jobs.run(place.member, partial(self._merge, place, order)) or CANCELLED

    async def _merge(self, place: MemberWorkplace, order: Order) -> MergeResult:
        if (row := self._store.work.find(place.member.id)) and row.target and targets.is_on_remote(row.target):
            order = replace(order, into=order.into or targets.local_branch(row.target))
        for _ in range(_TRIES):
            await self._wait_for_rebase(place, order.into)
            async with self._worktrees.reserved(place) as work, self.turns[work.own.common_dir]:
                try:
                    if result := await self._try_once(place, work, order):
                        return result
                except StoppedError as stopped:
                    return stopped.result
                except NeedsLeaveError as error:
                    return without_leave(error)
        raise RefusedError(Phrase.BRANCH_KEEPS_MOVING.code())

    async def _wait_for_rebase(self, place: MemberWorkplace, into: str | None) -> None:
        work = await Work.read(self._store, place)
        branch = into or work.target
        try:
            while targets.is_being_rebased(work.own, branch):
                self._workplaces.show(place.member.id, waits_for_you=Phrase.WAITS_FOR_REBASE.code(branch=branch))
                await asyncio.sleep(REBASE_POLL_S)
        finally:
            self._workplaces.show(place.member.id, waits_for_you=None)

    async def _try_once(self, place: MemberWorkplace, work: Work, order: Order) -> MergeResult | None:
        """Return None if the branch has moved meanwhile, so that the check no longer counts."""
        own, trial = work.own, await trial_of_what_was_shown(work, order)
        await _require_pulled(work, trial)
        require_mergeable(work, trial, trial.conflicts)
        if targets.is_being_rebased(own, trial.branch):
            return None
        await _require_room(work, trial, trial.tree)
        candidate = await candidate_of(place, work, trial)
        judgement = await self._commits.judge(candidate, order)
        if await _has_moved(work, trial):
            return None
        parents, message = [trial.tip], await message_for(work, trial, order)
        if not order.squash:
            last, is_copied = await work.own_commits(trial)
            if await own.tree_of(last) != (tree := trial.tree if is_copied else trial.contents.tree):
                last = await (await work.committer()).commit_tree(tree, message, last)
            parents.append(last)
        commit, judgement = await self._commits.commit(candidate, order, judgement, message, parents)
        if await _has_moved(work, trial):
            return None
        await _require_room(work, trial, commit, judgement)
        sandbox = await sandbox_for_hooks(self._workplaces, place, own, "post-merge")
        with self._jobs.stage(place.member.id, "merging"):
            if not await work.land(trial, commit, with_hooks=sandbox is None):
                return None
            if sandbox and (checkout := await targets.checkout_of(own, trial.branch)):
                with contextlib.suppress(RefusedError):  # the work is merged all the same
                    await hooks.run_after(await confining.for_hooks(checkout, sandbox), checkout, "post-merge", "0")
        announce(self._store, place.member, Phrase.MERGED, branch=trial.branch, commit=commit[:7])
        return MergeResult(outcome="done", commit=commit, branch=trial.branch, check=judgement.result)


async def _require_pulled(work: Work, trial: Trial) -> None:
    """Refuse work that was made on the remote's copy of the branch, if it could need what only that has."""
    if work.row.target and targets.is_on_remote(work.row.target) and targets.local_branch(work.target) == trial.branch:
        start = await work.own.merge_base(work.base, targets.ref_of(work.target))
        if start and not await work.own.contains(start, within=trial.tip):
            raise RefusedError(Phrase.PULL_FIRST.code(branch=trial.branch))


async def _require_room(work: Work, trial: Trial, new: str, judgement: Judgement | None = None) -> None:
    if blocking := await targets.files_in_the_way(work.own, trial.branch, trial.tip, new):
        reason, check = Phrase.IN_THE_WAY.code(), judgement.result if judgement else None
        raise StoppedError(MergeResult(outcome="in_the_way", reason=reason, files=work.shown(blocking), check=check))


async def _has_moved(work: Work, trial: Trial) -> bool:
    return targets.is_being_rebased(work.own, trial.branch) or await targets.tip_of(work.own, trial.branch) != trial.tip
