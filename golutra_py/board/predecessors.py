"""Finds work of earlier tasks that a worktree cannot have yet: it is uncommitted, not pushed, or only on a forge."""

from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import AttemptState
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.storage.store import Store
from golutra_py.storage.tasks import StoredTask
from golutra_py.vcs import targets
from golutra_py.vcs.diffs import path_from, printable
from golutra_py.work.committing import uncommitted_by_name
from golutra_py.work.workplace import MemberWorkplace

_NAMED_FILES = 20


async def uncommitted_work(
    store: Store, place: MemberWorkplace, task_ids: list[TaskId], needed_by: StoredTask
) -> Code | None:
    """Say which of these tasks, or of those before them, has work that the user must still commit or push."""
    target, remote = needed_by.target, needed_by.remote
    tasks = [store.tasks.get(one) for one in task_ids]
    for task in tasks:
        tasks += [store.tasks.get(one) for one in task.spec.after if one not in {known.id for known in tasks}]
        for attempt in store.attempts.of_round(task.id, task.round):
            is_in_place = attempt.state is AttemptState.ACCEPTED and attempt.paths
            if is_in_place and (names := await _lacking(place, attempt, f"refs/heads/{target}" if target else "HEAD")):
                return Phrase.AWAITS_COMMIT.code("\n".join(names[:_NAMED_FILES]), id=task.id)
            if remote and target and await _is_unpushed(store, place, attempt, remote, target):
                return Phrase.AWAITS_PUSH.code(id=task.id, remote=remote)
    return None


async def _is_unpushed(store: Store, place: MemberWorkplace, attempt: StoredAttempt, remote: str, branch: str) -> bool:
    """Say whether an attempt's work is on the user's branch, and on the remote's copy in no form."""
    row, old, new = store.pull_requests.find(attempt.task_id), attempt.old_commit, attempt.new_commit
    if attempt.state is not AttemptState.ACCEPTED or (row and row.is_merged):
        return False
    own, theirs = await place.own_checkout(), targets.ref_of(targets.on_remote(remote, branch))
    if attempt.paths:  # what the user has committed since stands for it
        old, new = await own.merge_base(theirs, targets.ref_of(branch)), await own.resolve(targets.ref_of(branch))
        names = await own.changed_between(old, new) if old and new else []
        if {printable(path_from(place.member.subfolder, path)) for path in names}.isdisjoint(attempt.paths):
            return False
    if not (old and new and await own.resolve(theirs) and await own.contains(new, within=targets.ref_of(branch))):
        return False
    if await own.contains(new, within=theirs):
        return False
    tree, conflicts = await own.replay(old, await own.tree_of(new), theirs)
    return not conflicts and tree != await own.tree_of(theirs)


async def _lacking(place: MemberWorkplace, attempt: StoredAttempt, target: str) -> list[str]:
    """Return the attempt's files that are uncommitted, or all if none has reached the target, as after a stash."""
    own = await place.own_checkout()
    uncommitted = await uncommitted_by_name(place, own)
    if not (attempt.old_commit and await own.resolve(f"{attempt.old_commit}^{{commit}}") and await own.resolve(target)):
        return [name for name in attempt.paths if name in uncommitted]
    arrived = {
        printable(path_from(place.member.subfolder, path))
        for path in await own.changed_between(attempt.old_commit, target)
    }
    lacking = [name for name in attempt.paths if name not in arrived]
    return lacking if lacking == attempt.paths else [name for name in lacking if name in uncommitted]


async def lacks_merged_work(store: Store, place: MemberWorkplace, task: StoredTask) -> bool:
    """Say whether a task before this one was merged on a forge, and the user's branch does not have that yet."""
    for earlier in map(store.tasks.get, task.spec.after):
        row = store.pull_requests.find(earlier.id)
        if row and row.is_merged and earlier.target == task.target:
            own = await place.own_checkout()
            if not await own.contains(row.merge_commit or row.taken or "", within=f"refs/heads/{task.target}"):
                return True
    return False
