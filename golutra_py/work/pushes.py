"""Checks and commits a member's work for a remote."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergeResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.system import Sandbox
from golutra_py.storage.store import Store
from golutra_py.vcs import hooks, moves, remotes, targets, worktrees
from golutra_py.vcs.git import with_project_last
from golutra_py.work import confining
from golutra_py.work.checked_commits import (
    CANCELLED,
    NOTHING,
    CheckedCommits,
    Order,
    StoppedError,
    announce,
    candidate_of,
    message_for,
    require_mergeable,
    trial_of_what_was_shown,
)
from golutra_py.work.checks import Judgement
from golutra_py.work.command_terminal import OUTPUT_CHARS
from golutra_py.work.hook_leave import require_nothing_denied_to_hook, sandbox_for_hooks, without_leave
from golutra_py.work.jobs import Jobs
from golutra_py.work.sandboxes import NeedsLeaveError
from golutra_py.work.work import Trial, Work
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces
from golutra_py.work.worktrees import Worktrees


class Destination(NamedTuple):
    """The branch of a pull request."""

    remote: str
    branch: str
    commit: str | None  # that the next one goes on top of
    has_commit: bool  # the remote's branch stands there


class Pushes:
    """What the user or a member can put right is a result; all else raises `RefusedError`."""

    def __init__(
        self, store: Store, workplaces: Workplaces, worktrees: Worktrees, commits: CheckedCommits, jobs: Jobs
    ) -> None:
        self._store = store
        self._workplaces = workplaces
        self._worktrees = worktrees
        self._commits = commits
        self._jobs = jobs

    async def push(self, place: MemberWorkplace, order: Order) -> MergeResult:
        """Check and commit the work, and push the member's branch."""
        return await self._jobs.run(place.member, partial(self._push, place, order)) or CANCELLED

    async def commit_for(self, place: MemberWorkplace, order: Order, destination: Destination) -> MergeResult:
        """Make the commit that a pull request's branch is to get: the target with the work, checked.

        It has no commit of the user's that the target lacks. The worktree goes on from it.
        """

        async def job() -> MergeResult:
            async with self._worktrees.reserved(place) as work:
                try:
                    return await self._commit_for(place, work, order, destination)
                except StoppedError as stopped:
                    return stopped.result
                except NeedsLeaveError as error:
                    return without_leave(error)

        return await self._jobs.run(place.member, job) or CANCELLED

    async def _commit_for(self, place: MemberWorkplace, work: Work, order: Order, to: Destination) -> MergeResult:
        own, trial = work.own, await trial_of_what_was_shown(work, order)
        is_unchanged = to.commit and to.has_commit and trial.contents.tree == await own.tree_of(to.commit)
        if to.commit and is_unchanged and await own.contains(work.base, within=to.commit):
            return NOTHING.model_copy(update={"commit": to.commit})
        require_mergeable(work, trial, trial.conflicts)
        await moves.require_room(work.worktree, trial.contents, trial.tree, work.belongings)
        candidate = await candidate_of(place, work, trial)
        judgement = await self._commits.judge(candidate, order)
        commit, *others = parents = await _parents(work, trial, to.commit)
        if others or await own.tree_of(commit) != trial.tree:
            message = await message_for(work, trial, order)
            commit, judgement = await self._commits.commit(candidate, order, judgement, message, parents)
        with self._jobs.stage(place.member.id, "merging"):
            await work.leave_others_branch()
            await work.move(trial.contents, commit, commit, [trial.tip], trial.branch)
        sandbox = await sandbox_for_hooks(self._workplaces, place, own, "pre-push")
        await self._run_push_hook(place, work, sandbox, to.remote, to.branch, commit)
        return MergeResult(outcome="done", commit=commit, branch=trial.branch, check=judgement.result)

    async def _push(self, place: MemberWorkplace, order: Order) -> MergeResult:
        async with self._worktrees.reserved(place) as work:
            branch = await work.worktree.required_branch()
            if (remote := await remotes.remote_for(work.own, targets.local_branch(work.target))) is None:
                raise RefusedError(Phrase.NO_REMOTE.code())
            try:
                trial = await trial_of_what_was_shown(work, order)
                message = await message_for(work, trial, order)
                commit, judgement = await self._commit_to_own_branch(place, work, trial, order, message)
                if sandbox := await sandbox_for_hooks(self._workplaces, place, work.own, "pre-push"):
                    await self._run_push_hook(place, work, sandbox, remote, branch, commit)
            except StoppedError as stopped:
                return stopped.result
            except NeedsLeaveError as error:
                return without_leave(error)
            # With the user's sign-ins, so not where a confined process can write, unless their hook is to run there.
            user = replace(place.user, env=with_project_last(place.user.env, place.user.folder))
            is_bare = sandbox is not None or place.sandbox is not None
            run = partial(self._workplaces.commands(place.member.id).run_program, user if is_bare else place)
            with self._jobs.stage(place.member.id, "pushing"):
                address = await remotes.push(work.own, remote, branch, commit, run, with_hooks=sandbox is None)
        announce(self._store, place.member, Phrase.PUSHED, address or "", branch=branch, remote=remote)
        return MergeResult(outcome="done", commit=commit, branch=branch, check=judgement.result, address=address)

    async def _run_push_hook(
        self, place: MemberWorkplace, work: Work, sandbox: Sandbox | None, remote: str, branch: str, commit: str
    ) -> None:
        sandbox = sandbox and confining.in_worktree(
            sandbox, work.worktree, place.member.subfolder, worktrees.BRANCH_PREFIX
        )
        worktree = replace(work.worktree, sandbox=sandbox or work.worktree.sandbox)
        with self._jobs.stage(place.member.id, "checking"):
            ran = await hooks.run_before_push(worktree, work.own, remote, branch, commit)
        if ran.exit_code:
            output = (ran.output.decode(errors="replace") + ran.errors)[-OUTPUT_CHARS:]
            await require_nothing_denied_to_hook(self._workplaces, place, work.own, sandbox, output)
            raise RefusedError(Phrase.PUSH_FAILED.code(output))

    async def _commit_to_own_branch(
        self, place: MemberWorkplace, work: Work, trial: Trial, order: Order, message: str
    ) -> tuple[str, Judgement]:
        """Make the member's branch hold all its work and nothing else, checked, and return its last commit."""
        commit, is_copied = await work.own_commits(trial)
        require_mergeable(work, trial, trial.conflicts if is_copied else trial.unresolved)
        if is_copied:
            await work.require_own_branch()
        candidate = await candidate_of(place, work, trial)
        candidate = candidate if is_copied else replace(candidate, tree=trial.contents.tree, base=work.base)
        await moves.require_room(work.worktree, trial.contents, candidate.tree, work.belongings)
        judgement = await self._commits.judge(candidate, order)
        if await work.own.tree_of(commit) != candidate.tree:
            commit, judgement = await self._commits.commit(candidate, order, judgement, message, [commit])
        with self._jobs.stage(place.member.id, "merging"):
            await work.move(trial.contents, commit, commit, [trial.tip] if is_copied else work.bases, trial.branch)
        return commit, judgement


async def _parents(work: Work, trial: Trial, last: str | None) -> list[str]:
    """Return what the next commit follows. Where it can be, the target comes in by a merge of its own."""
    if last is None or await work.own.contains(trial.tip, within=last):
        return [last or trial.tip]
    tree, conflicts = await work.own.merge_trees(last, trial.tip)
    if conflicts:
        return [last, trial.tip]
    title = f"Merge branch '{targets.local_branch(trial.branch)}'"
    return [await (await work.committer()).commit_tree(tree, title, last, trial.tip)]
