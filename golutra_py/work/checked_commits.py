"""What a merge and a push share: the work that was shown is checked, and committed as the user would."""

import contextlib
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import Flag, MergeResult, message_naming
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs import commits, hooks, worktrees
from golutra_py.vcs.contents import require_shared_submodules
from golutra_py.work import wording
from golutra_py.work.checks import Candidate, Checks, Judgement
from golutra_py.work.command_terminal import OUTPUT_CHARS
from golutra_py.work.hook_leave import require_nothing_denied_to_hook
from golutra_py.work.jobs import Jobs
from golutra_py.work.set_up import SetUpError
from golutra_py.work.work import UNFINISHED, Trial, Work
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces

NOTHING = MergeResult(outcome="nothing", reason=Phrase.NOTHING_TO_MERGE.code())
CANCELLED = MergeResult(outcome="cancelled", reason=Phrase.CANCELLED.code())


@dataclass(frozen=True)
class Order:
    """How work is to be merged or pushed."""

    check: str  # empty for none
    message: str = ""  # empty for the suggestion
    squash: bool = True
    into: str | None = None  # in place of its target
    tree: str | None = None  # of the work that was shown; None takes it as it is
    is_unasked: bool = False  # no person has looked at it, so a flag stops it
    excused: Sequence[Flag] = ()  # unless it is one of these


class StoppedError(Exception):
    """Ends a merge or a push with a result that the user or the member can put right."""

    def __init__(self, result: MergeResult) -> None:
        self.result = result


class CheckedCommits:
    """Checks and commits a candidate, or raises `StoppedError`."""

    def __init__(self, workplaces: Workplaces, checks: Checks, jobs: Jobs) -> None:
        self._workplaces = workplaces
        self._checks = checks
        self._jobs = jobs

    async def judge(self, candidate: Candidate, order: Order) -> Judgement:
        if not order.check:
            return Judgement("passed", None)
        with self._jobs.stage(candidate.place.member.id, "checking"):
            judgement = await self._checks.judge(candidate, order.check, wary=order.is_unasked)
        stopped = partial(MergeResult, reason=judgement.reason, check=judgement.result, flags=judgement.flags)
        if judgement.outcome != "passed":
            raise StoppedError(stopped(outcome="check_failed" if judgement.outcome == "failed" else "cannot_check"))
        if order.is_unasked and any(flag not in order.excused for flag in judgement.flags):
            raise StoppedError(stopped(outcome="flagged"))
        return judgement

    async def commit(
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
            raise StoppedError(refused_commit(error).model_copy(update={"check": judgement.result})) from error
        except SetUpError as error:
            reason = Phrase.CANNOT_CHECK.code()
            raise StoppedError(MergeResult(outcome="cannot_check", reason=reason, check=error.result)) from error
        if (tree := await own.tree_of(commit)) != candidate.tree:
            judgement = await self.judge(replace(candidate, tree=tree), order)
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


async def trial_of_what_was_shown(work: Work, order: Order) -> Trial:
    await work.committer()  # refuses now, not after the check, if git does not know the user
    trial = await work.try_out(order.into)
    if order.tree not in (None, trial.contents.tree):
        raise StoppedError(MergeResult(outcome="changed", reason=Phrase.WORK_CHANGED.code(name=work.member.name)))
    return trial


def require_mergeable(work: Work, trial: Trial, conflicts: list[str]) -> None:
    if conflicts:
        phrase = Phrase.UNRESOLVED if trial.unresolved else Phrase.CONFLICTS
        reason = phrase.code(name=work.member.name, branch=trial.branch)
        raise StoppedError(
            MergeResult(outcome="conflicts", reason=reason, branch=trial.branch, files=work.shown(conflicts))
        )
    if not (trial.files or trial.conflicts):
        raise StoppedError(NOTHING)


async def message_for(work: Work, trial: Trial, order: Order) -> str:
    written = order.message.strip() or await written_message(work, trial.contents.tree)
    return written or await suggested_message(work, work.shown(trial.files))


async def written_message(work: Work, tree: str) -> str:
    """Return what the agent wrote for this very work, or else what its own commits say."""
    if work.row.message and work.row.message_tree == tree:
        return work.row.message
    messages = await commits.messages_of(work.worktree, "HEAD", *(f"^{base}" for base in work.bases))
    return wording.joined_messages([message for message in reversed(messages) if message != UNFINISHED])


async def suggested_message(work: Work, files: list[str]) -> str:
    return wording.in_style(message_naming(files), await commits.recent_subjects(work.own, work.base))
