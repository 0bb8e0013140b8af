"""Takes members back to a point of the chat, with their memory and their files: for a resend, or to reverse one.

The files are planned first, and a conflict ends it there. Then the rewind is stored, the files are written, and one
transaction folds the messages, makes the hand-overs due and queues the new message. The next engine finishes a
stored rewind that a kill has cut off.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack

from golutra_py.chat.router import Router, valid_text
from golutra_py.members import branches
from golutra_py.members.branches import Dropped, dropped_at
from golutra_py.members.folding import Folding
from golutra_py.members.live import LiveMember
from golutra_py.members.loop import Parts
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.hand_overs import BringBack, PlanRewind, Resend, RewindPlan
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.folds import Rewind
from golutra_py.storage.members import StoredMember
from golutra_py.storage.turns import Turn
from golutra_py.vcs.diffs import printable
from golutra_py.vcs.rewrites import keep_rewrite, write_rewrites
from golutra_py.work.changes.rewind_plans import plan_rewind
from golutra_py.work.changes.undo_plans import UndoPlan

log = logging.getLogger(__name__)

_Plans = list[tuple[StoredMember, UndoPlan]]  # one for each folder, with a member that works there


class Rewinds:
    """Resends messages and brings folded ones back."""

    def __init__(self, parts: Parts, router: Router, live: Callable[[MemberId], LiveMember]) -> None:
        """Finish what a killed engine began. Build this after `Undo`, which writes the files, and before the loops."""
        self._parts = parts
        self._store = parts.store
        self._router = router
        self._live = live
        self._reservations = parts.changes.reservations
        for rewind_id, rewind in self._store.folds.unfinished().items():
            parts.changes.run_apart(self._recover(rewind_id, rewind))

    async def preview(self, request: PlanRewind) -> RewindPlan:
        for member in dropped_at(self._store, request.message_id).members:
            await self._parts.changes.folder(member).wait_for_changes()
        dropped = dropped_at(self._store, request.message_id)
        plans = [plan for _, plan in await self._plan(dropped, *self._turns_with_files(dropped, request.keep_files))]
        kept = branches.note_on_kept([path for plan in plans for path in plan.kept])
        return RewindPlan(
            members=[one.name for one in dropped.members],
            turns=len(dropped.turns),
            files=sorted(printable(path) for plan in plans for path in plan.rewrite.after),
            conflicts=sorted(printable(path) for plan in plans for path in plan.rewrite.conflicts),
            lasting=[*branches.lasting(self._store, dropped), *filter(None, [kept])],
            interrupts=[one.name for one in dropped.members if self._store.turns.open_for(one.id)],
        )

    async def resend(self, request: Resend) -> MessageId:
        if known := self._store.messages.id_with_key(request.key):
            return known
        if self._store.folds.find(request.message_id):
            raise RefusedError(Phrase.NOT_YOUR_MESSAGE.code())
        await self._rewind(request.message_id, valid_text(request.text), request.key, keep_files=request.keep_files)
        return self._store.messages.get(self._store.messages.id_with_key(request.key)).id

    async def bring_back(self, request: BringBack) -> None:
        if self._store.folds.find(self._store.messages.get(request.message_id).id) is None:
            raise RefusedError(Phrase.NOT_A_FOLD.code())
        await self._rewind(request.message_id, None, None, keep_files=request.keep_files)

    async def _rewind(self, message_id: MessageId, text: str | None, key: str | None, *, keep_files: bool) -> None:
        newest_id = self._store.messages.newest_id()
        _require_no_conflict((await self.preview(PlanRewind(message_id=message_id, keep_files=keep_files))).conflicts)
        async with AsyncExitStack() as claims:
            held: set[MemberId] = set()
            while new := {one.id for one in dropped_at(self._store, message_id).members} - held:
                held |= new  # a queued message may have got its turn meanwhile
                for member_id in filter(self._store.turns.open_for, new):
                    self._live(member_id).interrupt()
                await claims.enter_async_context(self._reservations.reserve_members(*new))
            dropped = dropped_at(self._store, message_id)
            undone, redone = self._turns_with_files(dropped, keep_files)
            if undone or redone:
                await claims.enter_async_context(self._reservations.reserve(*(one.folder for one in dropped.members)))
                undone, redone = self._turns_with_files(dropped := dropped_at(self._store, message_id), keep_files)
            plans = await self._plan(dropped, undone, redone)
            _require_no_conflict([printable(path) for _, plan in plans for path in plan.rewrite.conflicts])
            rewind = Rewind(
                message_id=message_id,
                text=text,
                key=key,
                newest_id=newest_id,
                # Changes that were gone already, as on another branch, must not come back with the fold.
                undone=[one.id for one in undone if any(plan.rewrite.after for _, plan in plans)],
                redone=[one.id for one in redone],
                kept=[path for _, plan in plans for path in plan.kept],
            )
            await self._carry_out(rewind, plans)

    def _turns_with_files(self, dropped: Dropped, keep_files: bool) -> tuple[list[Turn], list[Turn]]:
        """Return the turns whose changes go, and those whose changes come back."""
        if keep_files:
            return [], []
        changing = (turn for turn in dropped.turns if branches.has_changes(self._store, turn))
        returning = filter(None, map(self._store.turns.find, dropped.fold.undone if dropped.fold else []))
        return (
            [turn for turn in changing if not branches.merged_into(self._store, turn)],
            [turn for turn in returning if self._store.members.find(turn.member_id)],
        )

    async def _plan(self, dropped: Dropped, undone: list[Turn], redone: list[Turn]) -> _Plans:
        by_folder = defaultdict(list)
        for member in dropped.members:
            by_folder[member.folder].append(member)
        plans = []
        for members in by_folder.values():
            ids = {one.id for one in members}
            going, coming = ([turn for turn in turns if turn.member_id in ids] for turns in (undone, redone))
            if going or coming:
                objects = (await self._parts.changes.open(members[0])).objects
                plans.append((members[0], await plan_rewind(objects, going, coming)))
        return plans

    async def _carry_out(self, rewind: Rewind, plans: _Plans) -> None:
        store, rewrites = self._store, {member.folder: plan.rewrite for member, plan in plans}
        trees = [await keep_rewrite(self._parts.changes.folder(one).objects, plan.rewrite) for one, plan in plans]
        with store.trial():
            self._finish(rewind)  # whatever would refuse it does so before a file is touched
        with store.transaction():
            rewind_id = store.folds.begin(rewind)
            rows = [
                store.rewrites.add(member.id, "rewind", None, pair, sorted(map(printable, plan.rewrite.after)))
                for (member, plan), pair in zip(plans, trees, strict=True)
            ]

        def forget_rows() -> None:
            store.folds.end(rewind_id)
            for row in rows:
                store.rewrites.delete(row.id)

        def finish() -> None:
            with store.transaction():
                forget_rows()
                self._finish(rewind)

        try:
            if rewrites:
                await asyncio.to_thread(write_rewrites, rewrites)
            await store.save(finish)
        except RefusedError:
            with store.transaction():
                forget_rows()
            raise

    async def _recover(self, rewind_id: int, rewind: Rewind) -> None:
        def finish() -> None:
            with self._store.transaction():
                self._finish(rewind)
                self._store.folds.end(rewind_id)

        try:
            members = dropped_at(self._store, rewind.message_id).members
            async with self._reservations.reserve(*(one.folder for one in members)):
                await self._store.save(finish)
        except RefusedError as error:
            log.warning("A rewind that was cut off could not be finished: %s", error)
            self._store.folds.end(rewind_id)

    def _finish(self, rewind: Rewind) -> None:
        Folding(self._parts, self._router, rewind).store()


def _require_no_conflict(paths: list[str]) -> None:
    if paths:
        raise RefusedError(Phrase.REWIND_CONFLICTS.code("\n".join(sorted(paths))))
