"""Deletes from the snapshots what nothing needs any more, so that no secret outlives its file and its chat."""

import asyncio
import contextlib
import logging
import os
import time

from golutra_py.protocol.errors import RefusedError
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs.diffs import differing_files
from golutra_py.vcs.object_store import GENERATION_S, ObjectStore, delete_folder, delete_unused
from golutra_py.vcs.snapshots import Snapshot
from golutra_py.work.changes.authors import TurnStart
from golutra_py.work.changes.tracker import ChangeTracker, store_name

log = logging.getLogger(__name__)

_SWEEP_EVERY_S = 24 * 3600
_POLL_S = 0.5


class Forgetting:
    """Looks through the stores after a chat was erased, and once a day."""

    def __init__(self, store: Store, tracker: ChangeTracker) -> None:
        self._store = store
        self._tracker = tracker
        self._due = asyncio.Event()
        tracker.run_apart(self._run())

    def soon(self) -> None:
        self._due.set()

    async def _run(self) -> None:
        await self._delete_stores()
        while True:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_SWEEP_EVERY_S):
                    await self._due.wait()
            self._due.clear()
            while self._store.cleared.first():
                await asyncio.sleep(_POLL_S)
            await self._delete_stores()
            for name, members in self._members_by_store().items():
                try:
                    if any((self._tracker.home / name).glob("*")):
                        await self._forget_in(members)
                except (RefusedError, OSError) as error:
                    log.warning("Unneeded snapshots in %s could not be deleted: %s", name, error)

    def _members_by_store(self) -> dict[str, list[StoredMember]]:
        found: dict[str, list[StoredMember]] = {}
        for member in self._store.members.all():
            found.setdefault(store_name(member), []).append(member)
        return found

    async def _delete_stores(self) -> None:
        """Delete those that no member has, and the generations that are too old."""
        if self._tracker.home.exists():
            with contextlib.suppress(OSError):
                for folder in self._tracker.home.iterdir():
                    if folder.name not in self._members_by_store():
                        await asyncio.to_thread(delete_folder, folder)
                await asyncio.to_thread(delete_unused, self._tracker.home)

    async def _forget_in(self, members: list[StoredMember]) -> None:
        reservations, folder = self._tracker.reservations, await self._tracker.open(members[0])
        while reservations.working_in(members[0].folder):  # to reserve it now would keep other messages waiting
            await asyncio.sleep(_POLL_S)
        async with reservations.reserve(members[0].folder):
            last_used = folder.objects.directory.stat()
            await folder.snapshots.take()
            trees: list[str] = []
            wanted: set[str] = set()
            for member in self._members_by_store().get(store_name(members[0]), []):
                await self._add_needs(member, folder.objects, trees, wanted)
            await folder.snapshots.forget_all_but(trees, wanted)
            os.utime(folder.objects.directory, (last_used.st_atime, last_used.st_mtime))  # or it would never expire
        self._tracker.announce(members[0].folder)

    async def _add_needs(self, member: StoredMember, objects: ObjectStore, trees: list[str], wanted: set[str]) -> None:
        """Add the trees that the member needs whole, and the contents that its turns changed."""
        pairs = self._store.turns.snapshot_pairs(member.id, time.time() - 3 * GENERATION_S)
        starts = [TurnStart.model_validate_json(before) for before, _ in pairs]
        trees += [
            tree for one in self._store.rewrites.reversible(member.id) for tree in (one.tree_before, one.tree_after)
        ]
        if member.reviewed:
            trees.append((reviewed := Snapshot.model_validate_json(member.reviewed)).tree)
            wanted.add(reviewed.traits or "")
        if objects.repository is None and (first := await objects.first_kept([one.tree for one in starts])):
            trees.append(first)
        for start, (_, end) in zip(starts, pairs, strict=True):
            after = Snapshot.model_validate_json(end) if end else start
            wanted.update((start.traits or "", after.traits or ""))
            for tree in {start.tree, start.whole or start.tree} - {after.tree}:
                with contextlib.suppress(RefusedError):  # its generation is gone
                    differences = await differing_files(objects, tree, after.tree)
                    wanted.update(side.id for one in differences for side in (one.old, one.new) if side)
