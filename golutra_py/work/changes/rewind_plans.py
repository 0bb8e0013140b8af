"""Plans the files of a rewind: the changes of several turns go, and those of others may come back."""

from collections.abc import Sequence
from itertools import chain

from golutra_py.storage.turns import Turn
from golutra_py.vcs.diffs import differing_files, printable
from golutra_py.vcs.object_store import ObjectStore
from golutra_py.vcs.rewrites import Rewrite, plan_rewrite, with_traits
from golutra_py.vcs.snapshots import Snapshot, traits_of
from golutra_py.work.changes.review import snapshots_of
from golutra_py.work.changes.undo_plans import UndoPlan, names_of, require_no_loss


async def plan_rewind(store: ObjectStore, undone: Sequence[Turn], redone: Sequence[Turn]) -> UndoPlan:
    """Plan to take back what is surely of the turns in `undone`, and to make that of `redone` again, as one rewrite."""
    rewrite, kept = Rewrite(), set[str]()
    passed: list[Snapshot] = []
    backwards = ((turn, True) for turn in sorted(undone, key=lambda turn: turn.ended_at or 0, reverse=True))
    forwards = ((turn, False) for turn in sorted(redone, key=lambda turn: turn.ended_at or 0))
    for turn, goes in chain(backwards, forwards):
        start, after = snapshots_of(turn)
        source, target = (after, start) if goes else (start, after)
        shown = await differing_files(store, source.tree, target.tree, renames=True)
        sure = [one for one in shown if names_of(one).isdisjoint(start.unsure)]
        if goes:
            require_no_loss(shown, sure)
            kept |= start.unsure
        await plan_rewrite(store, source.tree, target.tree, only=set(sure).__contains__, onto=rewrite)
        passed += [source, target]
    if passed:
        await with_traits(store.folder, rewrite, await traits_of(store, passed[0]), await traits_of(store, passed[-1]))
    return UndoPlan(rewrite, sorted({*kept, *map(printable, rewrite.not_kept)}))
