"""Finds work of earlier tasks that a worktree cannot have yet, since it lies uncommitted in the user's folder."""

from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import AttemptState
from golutra_py.storage.store import Store
from golutra_py.work.committing import uncommitted_by_name
from golutra_py.work.workplace import MemberWorkplace

_NAMED_FILES = 20


async def uncommitted_work(store: Store, place: MemberWorkplace, task_ids: list[TaskId]) -> Code | None:
    """Say which of these tasks, or of those before them, a member without a worktree did and nobody has committed."""
    tasks = [store.tasks.get(one) for one in task_ids]
    for task in tasks:
        tasks += [store.tasks.get(one) for one in task.spec.after if one not in {known.id for known in tasks}]
        for attempt in store.attempts.of_round(task.id, task.round):
            if attempt.state is AttemptState.ACCEPTED and attempt.paths:
                own = await place.own_checkout()
                uncommitted = await uncommitted_by_name(place, own)
                has_start = attempt.old_commit and await own.resolve(f"{attempt.old_commit}^{{commit}}")
                since = await own.changed_between(attempt.old_commit or "", "HEAD") if has_start else []
                if names := [name for name in attempt.paths if name in uncommitted and uncommitted[name] not in since]:
                    return Phrase.AWAITS_COMMIT.code("\n".join(names[:_NAMED_FILES]), id=task.id)
    return None
