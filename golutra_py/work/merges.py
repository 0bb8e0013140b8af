"""Merges and pushes a member's work: exactly the tree that was shown and has passed its check."""

import asyncio
import contextlib
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergePlan, MergeResult, message_naming
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.system import Sandbox
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.terminal.programs import which
from golutra_py.vcs import branches, commits, hooks, moves, pull_requests, targets, worktrees
from golutra_py.vcs.contents import require_shared_submodules
from golutra_py.vcs.git import with_project_last
from golutra_py.work import confining, wording
from golutra_py.work.checks import Candidate, Checks, Judgement
from golutra_py.work.command_terminal import OUTPUT_CHARS
from golutra_py.work.hook_leave import require_nothing_denied_to_hook, sandbox_for_hooks, without_leave
from golutra_py.work.jobs import Jobs
from golutra_py.work.sandboxes import NeedsLeaveError
from golutra_py.work.set_up import SetUpError
from golutra_py.work.work import UNFINISHED, Trial, Work
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces
from golutra_py.work.worktrees import Worktrees

NOTHING = MergeResult(outcome="nothing", reason=Phrase.NOTHING_TO_MERGE.code())
REBASE_POLL_S = 0.5
_CANCELLED = MergeResult(outcome="cancelled", reason=Phrase.CANCELLED.code())
_TRIES = 5
_OUR_BRANCHES = (worktrees.BRANCH_PREFIX, worktrees.ASIDE_PREFIX, commits.COMMITTING_PREFIX)


@dataclass(frozen=True)
class Order:
    """How work is to be merged or pushed."""

    check: str  # empty for none
    message: str = ""  # empty for the suggestion
    squash: bool = True
    into: str | None = None  # in place of its target
    tree: str | None = None  # of the work that was shown; None takes it as it is
    is_unasked: bool = False  # no person has looked at it, so a flag stops it


class _StoppedError(Exception):
    """Ends a merge or a push with a result that the user or the member can put right."""

    def __init__(self, result: MergeResult) -> None:
        self.result = result


class Merges:
    """Merges and pushes. What the user or a member can put right is a result; all else raises `RefusedError`."""

    def __init__(self, store: Store, workplaces: Workplaces, worktrees: Worktrees, checks: Checks, jobs: Jobs) -> None:
        self._store = store
        self._workplaces = workplaces
        self._worktrees = worktrees
        self._checks = checks
        self._jobs = jobs
        self.turns: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)  # one commit at a time in a repository

    async def plan(self, place: MemberWorkplace) -> MergePlan:
        """Say what a merge would take. Nothing changes."""
        work = await Work.read(self._store, place)
        tree, target = (await work.contents()).tree, work.row.target
        files = work.shown(await work.worktree.changed_between(work.base, tree))
        names = [
            name
            for name in await branches.tips(place.user.folder, place.user.env)
            if not name.startswith(_OUR_BRANCHES)
        ]
        written = await _written_message(work, tree)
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
            message=written or await _message_naming(work, files),
            needs_message=bool(files and not written and place.member.spec.is_agent),
            check=self._store.workspaces.commands(place.member.workspace_id).check,
            remote=await pull_requests.remote_for(work.own, target or ""),
        )

    async def merge(self, place: MemberWorkplace, order: Order) -> MergeResult:
        """Merge the member's work, committed or not, if the check passes on the result.

        After a kill, calling it again merges the work if that had not happened, and otherwise finds `nothing`.
        """
        return await self._jobs.run(place.member, partial(self._merge, place, order)) or _CANCELLED

    async def push(self, place: MemberWorkplace, order: Order) -> MergeResult:
        """Check and commit the work, push the member's branch and, if `gh` is installed, open a pull request."""
        return await self._jobs.run(place.member, partial(self._push, place, order)) or _CANCELLED

    async def _merge(self, place: MemberWorkplace, order: Order) -> MergeResult:
        for _ in range(_TRIES):
            await self._wait_for_rebase(place, order.into)
            async with self._worktrees.reserved(place) as work, self.turns[work.own.common_dir]:
                try:
                    if result := await self._try_once(place, work, order):
                        return result
                except _StoppedError as stopped:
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
        own, trial = work.own, await _trial_of_what_was_shown(work, order)
        _require_mergeable(work, trial, trial.conflicts)
        if targets.is_being_rebased(own, trial.branch):
            return None
        await _require_room(work, trial, trial.tree)
        candidate = await candidate_of(place, work, trial)
        judgement = await self._judge(candidate, order)
        if await _has_moved(work, trial):
            return None
        parents, message = [trial.tip], await _message(work, trial, order)
        if not order.squash:
            last, is_copied = await work.own_commits(trial)
            if await own.tree_of(last) != (tree := trial.tree if is_copied else trial.contents.tree):
                last = await (await work.committer()).commit_tree(tree, message, last)
            parents.append(last)
        commit, judgement = await self._commit(candidate, order, judgement, message, parents)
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

    async def _push(self, place: MemberWorkplace, order: Order) -> MergeResult:
        async with self._worktrees.reserved(place) as work:
            branch = await work.worktree.required_branch()
            if (remote := await pull_requests.remote_for(work.own, work.target)) is None:
                raise RefusedError(Phrase.NO_REMOTE.code())
            try:
                trial = await _trial_of_what_was_shown(work, order)
                message = await _message(work, trial, order)
                commit, judgement = await self._commit_to_own_branch(place, work, trial, order, message)
                if sandbox := await sandbox_for_hooks(self._workplaces, place, work.own, "pre-push"):
                    await self._run_push_hook(place, work, sandbox, remote, commit)
            except _StoppedError as stopped:
                return stopped.result
            except NeedsLeaveError as error:
                return without_leave(error)
            # With the user's sign-ins, so not where a confined process can write, unless their hook is to run there.
            user = replace(place.user, env=with_project_last(place.user.env, place.user.folder))
            is_bare = sandbox is not None or place.sandbox is not None
            run = partial(self._workplaces.commands(place.member.id).run_program, user if is_bare else place)
            with self._jobs.stage(place.member.id, "pushing"):
                address = await pull_requests.push(work.own, remote, branch, commit, run, with_hooks=sandbox is None)
                if which("gh", place.env):
                    address = await pull_requests.open_pull_request(branch, trial.branch, message, run)
        announce(self._store, place.member, Phrase.PUSHED, address or "", branch=branch, remote=remote)
        return MergeResult(outcome="done", commit=commit, branch=branch, check=judgement.result, address=address)

    async def _run_push_hook(
        self, place: MemberWorkplace, work: Work, sandbox: Sandbox, remote: str, commit: str
    ) -> None:
        sandbox = confining.in_worktree(sandbox, work.worktree, place.member.subfolder, worktrees.BRANCH_PREFIX)
        worktree, branch = replace(work.worktree, sandbox=sandbox), await work.worktree.branch()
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
        _require_mergeable(work, trial, trial.conflicts if is_copied else trial.unresolved)
        if is_copied and not (branch := await work.worktree.branch()).startswith(worktrees.BRANCH_PREFIX):
            raise RefusedError(Phrase.FOREIGN_BRANCH.code(folder=work.worktree.root, branch=branch))
        candidate = await candidate_of(place, work, trial)
        candidate = candidate if is_copied else replace(candidate, tree=trial.contents.tree, base=work.base)
        await moves.require_room(work.worktree, trial.contents, candidate.tree, work.belongings)
        judgement = await self._judge(candidate, order)
        if await work.own.tree_of(commit) != candidate.tree:
            commit, judgement = await self._commit(candidate, order, judgement, message, [commit])
        with self._jobs.stage(place.member.id, "merging"):
            await work.move(trial.contents, commit, commit, [trial.tip] if is_copied else work.bases, trial.branch)
        return commit, judgement

    async def _judge(self, candidate: Candidate, order: Order) -> Judgement:
        if not order.check:
            return Judgement("passed", None)
        with self._jobs.stage(candidate.place.member.id, "checking"):
            judgement = await self._checks.judge(candidate, order.check, wary=order.is_unasked)
        stopped = partial(MergeResult, reason=judgement.reason, check=judgement.result, flags=judgement.flags)
        if judgement.outcome != "passed":
            raise _StoppedError(stopped(outcome="check_failed" if judgement.outcome == "failed" else "cannot_check"))
        if judgement.flags and order.is_unasked:
            raise _StoppedError(stopped(outcome="flagged"))
        return judgement

    async def _commit(
        self, candidate: Candidate, order: Order, judgement: Judgement, message: str, parents: list[str]
    ) -> tuple[str, Judgement]:
        """Commit the candidate as the user would. If a hook changes it, what the hook made is checked too."""
        own, member = candidate.own, candidate.place.member
        if not await hooks.has_any(own, *hooks.OF_COMMIT):
            return await (await commits.as_the_user(own, own)).commit_tree(
                candidate.tree, f"{message}\n", *parents
            ), judgement
        try:
            with self._jobs.stage(member.id, "checking"):
                async with self._checks.checked_out(candidate) as checkout:
                    checkout, name = await commits.as_the_user(checkout, own), member.name.replace(".", "-")
                    commit = await commits.commit_through_hooks(checkout, name, message, *parents)
        except commits.CommitRefusedError as error:
            await require_nothing_denied_to_hook(self._workplaces, candidate.place, own, checkout.sandbox, str(error))
            raise _StoppedError(refused_commit(error).model_copy(update={"check": judgement.result})) from error
        except SetUpError as error:
            reason = Phrase.CANNOT_CHECK.code()
            raise _StoppedError(MergeResult(outcome="cannot_check", reason=reason, check=error.result)) from error
        if (tree := await own.tree_of(commit)) != candidate.tree:
            judgement = await self._judge(replace(candidate, tree=tree), order)
        return commit, judgement


async def candidate_of(place: MemberWorkplace, work: Work, trial: Trial) -> Candidate:
    """Return the tree that would land, ready for its check."""
    await require_shared_submodules(work.worktree, trial.files)
    ignored = await worktrees.ignored_files(work.worktree)
    made = [
        path for path in ignored if path.removesuffix("/") not in work.belongings.ignored | work.belongings.included
    ]
    return Candidate(place, work.own, trial.tree, trial.tip, trial.files, made)


def refused_commit(error: commits.CommitRefusedError) -> MergeResult:
    output = str(error)[-OUTPUT_CHARS:]
    if isinstance(error, commits.MessageRefusedError):
        return MergeResult(outcome="message_refused", reason=Phrase.MESSAGE_REFUSED.code(output))
    return MergeResult(outcome="commit_refused", reason=Phrase.COMMIT_REFUSED.code(output))


def announce(store: Store, member: StoredMember, phrase: Phrase, detail: str = "", **arguments: str) -> None:
    with contextlib.suppress(sqlite3.OperationalError, RefusedError):  # it has happened all the same
        chat_id = store.conversations.direct_chat_id(member.id)
        store.messages.add_notice(chat_id, phrase.code(detail, name=member.name, **arguments), member.id)


async def _trial_of_what_was_shown(work: Work, order: Order) -> Trial:
    await work.committer()  # refuses now, not after the check, if git does not know the user
    trial = await work.try_out(order.into)
    if order.tree not in (None, trial.contents.tree):
        raise _StoppedError(MergeResult(outcome="changed", reason=Phrase.WORK_CHANGED.code(name=work.member.name)))
    return trial


def _require_mergeable(work: Work, trial: Trial, conflicts: list[str]) -> None:
    if conflicts:
        phrase = Phrase.UNRESOLVED if trial.unresolved else Phrase.CONFLICTS
        reason = phrase.code(name=work.member.name, branch=trial.branch)
        raise _StoppedError(
            MergeResult(outcome="conflicts", reason=reason, branch=trial.branch, files=work.shown(conflicts))
        )
    if not (trial.files or trial.conflicts):
        raise _StoppedError(NOTHING)


async def _require_room(work: Work, trial: Trial, new: str, judgement: Judgement | None = None) -> None:
    if blocking := await targets.files_in_the_way(work.own, trial.branch, trial.tip, new):
        reason, check = Phrase.IN_THE_WAY.code(), judgement.result if judgement else None
        raise _StoppedError(MergeResult(outcome="in_the_way", reason=reason, files=work.shown(blocking), check=check))


async def _has_moved(work: Work, trial: Trial) -> bool:
    return targets.is_being_rebased(work.own, trial.branch) or await targets.tip_of(work.own, trial.branch) != trial.tip


async def _message(work: Work, trial: Trial, order: Order) -> str:
    written = order.message.strip() or await _written_message(work, trial.contents.tree)
    return written or await _message_naming(work, work.shown(trial.files))


async def _written_message(work: Work, tree: str) -> str:
    """Return what the agent wrote for this very work, or else what its own commits say."""
    if work.row.message and work.row.message_tree == tree:
        return work.row.message
    messages = await commits.messages_of(work.worktree, "HEAD", *(f"^{base}" for base in work.bases))
    return wording.joined_messages([message for message in reversed(messages) if message != UNFINISHED])


async def _message_naming(work: Work, files: list[str]) -> str:
    return wording.in_style(message_naming(files), await commits.recent_subjects(work.own, work.base))
