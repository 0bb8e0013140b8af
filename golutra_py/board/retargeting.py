"""Keeps a worktree's target at the base of its pull request, which others can change on the forge."""

from golutra_py.board.polling import note_proposal
from golutra_py.board.steps import Step
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import targets
from golutra_py.work.workplace import MemberWorkplace


async def follow_base(step: Step, place: MemberWorkplace) -> None:
    """Make the work all that the branch adds to its new base, as the forge does. Else a fix would undo commits."""
    task, stored = step.task, step.store.work.find(place.member.id)
    row = step.store.pull_requests.find(task.id)
    if not (row and row.shown and row.taken and stored and task.target):
        return
    target = targets.on_remote(task.remote, task.target)
    if not await (await place.own_checkout()).resolve(targets.ref_of(target)):  # the user's fetch has pruned it
        route = await step.route()
        note_proposal(step.store, task.id, await route.forge.proposal(row.shown.number))
        target = await step.fetch_base(route)
    elif stored.target != target:
        await step.fetch_base(await step.route())
    if stored.target != target:
        async with step.workshop.worktrees.reserved(place) as work:
            if not (base := await work.own.merge_base(targets.ref_of(target), row.taken)):
                raise RefusedError(Phrase.UNRELATED_HISTORY.code())
            work.store(bases=[base], target=target, arriving=None)
