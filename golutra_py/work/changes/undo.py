"""Undoes and redoes turns, and reverts and edits files. Each is a rewrite, which is kept so that it can be reversed."""

import asyncio
import logging
from collections.abc import Iterable

from golutra_py.protocol.changes import EditLines, RevertChange, Scope, UndoResult, UndoTurn
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.ids import MemberId, TurnId
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.rewrites import RewriteKind, StoredRewrite
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn
from golutra_py.vcs.diffs import printable
from golutra_py.vcs.line_edits import plan_edit
from golutra_py.vcs.reverts import plan_revert
from golutra_py.vcs.rewrites import Rewrite, keep_rewrite, plan_reversal, with_traits, write_rewrite
from golutra_py.vcs.snapshots import traits_of
from golutra_py.vcs.traits import Traits
from golutra_py.work.changes.review import Review, snapshots_of, version_of
from golutra_py.work.changes.tracker import ChangeTracker
from golutra_py.work.changes.undo_plans import UndoPlan, plan_undo

log = logging.getLogger(__name__)


class Undo:
    """Undoes, redoes and reverts, while no turn runs in the folder."""

    def __init__(self, store: Store, tracker: ChangeTracker, review: Review) -> None:
        """Finish what a killed engine left half written. Build this before the members' loops, so that they wait."""
        self._store = store
        self._tracker = tracker
        self._reservations = tracker.reservations
        self._review = review
        for member_id in {row.member_id for row in store.rewrites.unfinished()}:
            tracker.run_apart(self._recover(store.members.get(member_id)))

    async def preview(self, request: UndoTurn) -> UndoResult:
        member = self._store.members.get(self._review.turn_of(request.message_id).member_id)
        await self._tracker.folder(member).wait_for_changes()
        turn, working = self._review.turn_of(request.message_id), self._reservations.working_in(member.folder)
        plan = UndoPlan(Rewrite()) if turn.outcome is None else await self._plan(member, turn, request)
        return self._result(plan, turn).model_copy(update={"waits_for": self._names(working)})

    async def undo(self, request: UndoTurn) -> UndoResult:
        turn = self._review.turn_of(request.message_id)
        member = self._store.members.get(turn.member_id)
        if turn.changes_notice:
            raise RefusedError(turn.changes_notice)
        async with self._reservations.reserve(member.folder):
            await self._finish_unfinished(member)
            turn = self._review.turn_of(request.message_id)
            plan = await self._plan(member, turn, request)
            if plan.takes_something and not plan.rewrite.conflicts:
                await self._carry_out(member, plan.rewrite, "redo" if request.redo else "undo", turn.id)
        return self._result(plan, turn)

    def _result(self, plan: UndoPlan, turn: Turn) -> UndoResult:
        work = self._store.work.find(turn.member_id)
        is_merged = (
            work and work.merged_at and turn.ended_at and turn.ended_at < work.merged_at and plan.takes_something
        )
        return _result(plan.rewrite).model_copy(
            update={"kept": plan.kept, "merged_into": work.merged_into if work and is_merged else None}
        )

    async def revert(self, request: RevertChange) -> int:
        member, shown = await self._member_at_rest(request.scope), (request.file.path, version_of(request.file))
        async with self._reservations.reserve(member.folder):
            await self._finish_unfinished(member)
            found = await self._review.show(request.scope)
            comparison = found.comparison
            last = self._store.rewrites.last_revert_of(member.id, request.file.path)
            objects, last_tree = self._tracker.folder(member).objects, last.tree_after if last else None
            for change in comparison.differences:
                if (printable(change.path), version_of(change.described())) == shown:
                    rewrite = await plan_revert(objects, comparison, change, request.hunk, last_tree)
                    sides = found.snapshot, found.start or found.snapshot
                    traits = [await traits_of(objects, one) if one else Traits() for one in sides]
                    return await self._carry_out(member, await with_traits(member.folder, rewrite, *traits), "revert")
        raise RefusedError(Phrase.CHANGED_SINCE_SHOWN.code(file=request.file.path))

    async def edit(self, request: EditLines) -> int:
        member = await self._member_at_rest(request.scope)
        async with self._reservations.reserve(member.folder):
            await self._finish_unfinished(member)
            found = await self._review.show(request.scope)
            for change in found.comparison.differences:
                if printable(change.path) == request.path:
                    rewrite = await asyncio.to_thread(plan_edit, member.folder, change.path, request)
                    objects = self._tracker.folder(member).objects
                    traits = await traits_of(objects, found.snapshot) if found.snapshot else Traits()
                    rewrite = await with_traits(member.folder, rewrite, traits, traits)
                    return await self._carry_out(member, rewrite, "edit")
        raise RefusedError(Phrase.CHANGED_SINCE_SHOWN.code(file=request.path))

    async def restore(self, revert_id: int) -> UndoResult:
        revert = self._store.rewrites.find(revert_id)
        if revert is None or revert.kind not in ("revert", "edit"):
            raise NotFoundError("There is no such revert.")
        member = self._store.members.get(revert.member_id)
        async with self._reservations.reserve(member.folder):
            await self._finish_unfinished(member)
            objects = (await self._tracker.open(member)).objects
            rewrite = await plan_reversal(objects, [(revert.tree_after, revert.tree_before)])
            if rewrite.after and not rewrite.conflicts:
                await self._carry_out(member, rewrite, "restore")
        return _result(rewrite)

    async def _member_at_rest(self, scope: Scope) -> StoredMember:
        """Return the member whose files the scope shows, or refuse if they cannot be changed now."""
        if scope.kind == "attempt":
            raise RefusedError("An attempt's changes can only be read.")
        member = self._review.member_of(scope)
        await self._tracker.folder(member).wait_for_changes()
        if working := self._names(self._reservations.working_in(member.folder)):
            raise RefusedError(Phrase.FOLDER_IN_USE.code(names=", ".join(working)))
        return member

    async def _plan(self, member: StoredMember, turn: Turn, request: UndoTurn) -> UndoPlan:
        start, after = snapshots_of(turn)
        if request.redo and not turn.undone:
            raise RefusedError(Phrase.NOT_UNDONE.code())
        objects, undos = (
            (await self._tracker.open(member)).objects,
            self._store.rewrites.undos_in_force(member.id, turn.id),
        )
        if request.redo:  # it reverses what the undo really wrote, so every byte comes back
            return UndoPlan(
                await plan_reversal(objects, [(one.tree_after, one.tree_before) for one in reversed(undos)])
            )
        taken = {path for one in undos for path in one.paths} if turn.undone else None
        return await plan_undo(objects, start, after, request, taken)

    async def _carry_out(
        self, member: StoredMember, rewrite: Rewrite, kind: RewriteKind, turn_id: TurnId | None = None
    ) -> int:
        trees = await keep_rewrite(self._tracker.folder(member).objects, rewrite)
        with self._store.transaction():
            row = self._store.rewrites.add(member.id, kind, turn_id, trees, _printable(rewrite.after))
        try:
            await asyncio.to_thread(write_rewrite, member.folder, rewrite)
        except RefusedError:
            self._store.rewrites.delete(row.id)
            raise
        self._mark_done(member, row)
        return row.id

    def _mark_done(self, member: StoredMember, row: StoredRewrite) -> None:
        with self._store.transaction():
            self._store.rewrites.mark_done(row.id)
            if turn := self._store.turns.find(row.turn_id):
                self._store.turns.update(turn.id, undone=row.kind == "undo")
                self._store.messages.announce(turn.reply_id)
            self._tracker.announce(member.folder)

    async def _recover(self, member: StoredMember) -> None:
        async with self._reservations.reserve(member.folder):
            await self._finish_unfinished(member)

    async def _finish_unfinished(self, member: StoredMember) -> None:
        """Write the rest of a rewrite that was cut off. A file that has since been edited in conflict is left."""
        for row in self._store.rewrites.unfinished():
            if row.member_id != member.id:
                continue
            try:
                objects = (await self._tracker.open(member)).objects
                rest = await plan_reversal(objects, [(row.tree_before, row.tree_after)], renames=False)
                for path in rest.conflicts & rest.after.keys():
                    del rest.before[path], rest.after[path]
                await asyncio.to_thread(write_rewrite, member.folder, rest)
                left = _printable(rest.conflicts)
            except (RefusedError, OSError):
                log.exception("Rewrite %d could not be finished", row.id)
                left = row.paths
            with self._store.transaction():
                self._mark_done(member, row)
                if left:
                    chat_id = self._store.conversations.direct_chat_id(member.id)
                    self._store.messages.add_notice(chat_id, Phrase.UNDO_CUT_OFF.code("\n".join(left)), member.id)

    def _names(self, member_ids: set[MemberId]) -> list[str]:
        return sorted(member.name for member in map(self._store.members.find, member_ids) if member)


def _printable(paths: Iterable[str]) -> list[str]:
    return sorted(map(printable, paths))


def _result(rewrite: Rewrite) -> UndoResult:
    return UndoResult(
        files=[] if rewrite.conflicts else _printable(rewrite.after),
        conflicts=_printable(rewrite.conflicts),
        too_large=_printable(rewrite.not_kept),
    )
