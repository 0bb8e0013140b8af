"""Decides which of a turn's changes an undo takes back."""

from dataclasses import dataclass, field

from golutra_py.protocol.changes import UndoTurn
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.diffs import Difference, differing_files, printable
from golutra_py.vcs.object_store import ObjectStore
from golutra_py.vcs.rewrites import Rewrite, plan_rewrite, with_traits
from golutra_py.vcs.snapshots import Snapshot, traits_of
from golutra_py.work.changes.authors import TurnStart

_NAMED_FILES = 20


@dataclass(frozen=True)
class UndoPlan:
    """What an undo or a redo would write."""

    rewrite: Rewrite
    kept: list[str] = field(default_factory=list)
    takes_something: bool = True  # also if the files are as it would leave them already


def names_of(one: Difference) -> set[str]:
    return {printable(one.old_path), printable(one.path)}


async def plan_undo(
    store: ObjectStore, start: TurnStart, after: Snapshot, request: UndoTurn, taken: set[str] | None
) -> UndoPlan:
    """Plan to take back the sure changes, and the unsure ones that are asked for.

    `taken` is what earlier undos of this turn wrote; None if it is not undone.
    """
    shown = await differing_files(store, after.tree, start.tree, renames=True)
    hidden = await differing_files(store, start.tree, start.whole) if start.whole else []
    known = {name for one in (*shown, *hidden) for name in names_of(one)}
    if unknown := [path for path in request.paths if path not in known]:
        raise RefusedError(Phrase.NOT_IN_TURN.code(file=unknown[0]))
    asked = {*request.paths, *(known - start.moved_in if request.everything else ())}
    unsure = [one for one in shown if names_of(one) & start.unsure and not names_of(one) & (taken or set())]
    chosen = [one for one in shown if taken is None and not names_of(one) & start.unsure]
    chosen += [one for one in unsure if names_of(one) & asked]
    more = [one for one in hidden if names_of(one) & asked]
    if taken is not None and not (chosen or more):
        raise RefusedError(Phrase.ALREADY_UNDONE.code())
    require_no_loss(shown, [one for one in chosen if names_of(one).isdisjoint(request.paths)])
    rewrite = await plan_rewrite(store, after.tree, start.tree, only=set(chosen).__contains__)
    if start.whole:
        await plan_rewrite(store, start.tree, start.whole, renames=False, only=set(more).__contains__, onto=rewrite)
    if rewrite.not_kept and not (rewrite.after or rewrite.conflicts):
        raise RefusedError(Phrase.CANNOT_REVERT.code(file=printable(min(rewrite.not_kept))))
    kept = {printable(one.old_path) for one in (*unsure, *hidden) if names_of(one).isdisjoint(asked)}
    await with_traits(store.folder, rewrite, await traits_of(store, after), await traits_of(store, start))
    return UndoPlan(rewrite, sorted(kept), takes_something=bool(chosen or more))


def require_no_loss(shown: list[Difference], unnamed: list[Difference]) -> None:
    """Refuse to delete a file of the turn's if another is beyond bringing back. The differences lead backwards."""
    still_there = {one.old for one in shown}
    replaced = [one for one in shown if one.old is None or one.old.is_kept]
    lost = [one.path for one in replaced if one.new and not one.new.is_kept and one.new not in still_there]
    if lost and (added := [printable(one.path) for one in unnamed if one.new is None and one.is_kept]):
        raise RefusedError(Phrase.UNDO_WOULD_LOSE.code("\n".join(added[:_NAMED_FILES]), file=printable(lost[0])))
