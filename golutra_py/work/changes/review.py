"""Finds the changes that a scope means, and keeps the user's marks on them."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, replace

from golutra_py.protocol.changes import ChangedFile, ChangeSet, Scope
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn
from golutra_py.vcs.attribution import ignored_among, starting_tree
from golutra_py.vcs.diffs import Comparison, Difference, compare_trees, differing_files
from golutra_py.vcs.object_store import GENERATION_S
from golutra_py.vcs.repository import head_commit
from golutra_py.vcs.snapshots import Snapshot
from golutra_py.vcs.unmerged import compare_with_commit
from golutra_py.work.changes.authors import TurnStart, turn_start
from golutra_py.work.changes.tracker import ChangeTracker, Folder
from golutra_py.work.work import Work

_SNAPSHOT_LIMIT_S = 5.0


@dataclass(frozen=True)
class Shown:
    """The changes of a scope."""

    comparison: Comparison
    snapshot: Snapshot | None  # of the new side
    start: TurnStart | None = None  # if they are a turn's


def version_of(file: ChangedFile) -> str:
    return f"{file.old_id} {file.old_mode} {file.new_id} {file.new_mode}"


class Review:
    """Shows the changes of a scope, and keeps the user's marks on them."""

    def __init__(self, store: Store, tracker: ChangeTracker) -> None:
        self._store = store
        self._tracker = tracker

    def turn_of(self, message_id: MessageId | None) -> Turn:
        turn = self._store.turns.with_reply(self._store.messages.get(message_id).id)
        if turn is None:
            raise NotFoundError(f"Message {message_id} is not a member's reply. Give the id of a reply.")
        return turn

    def member_of(self, scope: Scope) -> StoredMember:
        if scope.kind == "attempt":
            return self._store.members.get_or_former(scope.member_id or self._attempt_of(scope).member_id)
        member_id = self.turn_of(scope.message_id).member_id if scope.kind == "turn" else scope.member_id
        return self._store.members.get(member_id)

    async def changes(self, scope: Scope, *, with_patch: bool = False) -> ChangeSet:
        member, shown = self.member_of(scope), await self.show(scope, with_patch=with_patch)
        describe = shown.start.describe if shown.start else Difference.described
        files = await asyncio.to_thread(lambda: [describe(one) for one in shown.comparison.differences])
        viewed = self._store.viewed.versions(member.id, _name_of(scope))
        for file in files:
            file.viewed = viewed.get(file.path) == version_of(file)
        snapshot = shown.snapshot.model_dump_json() if shown.snapshot else ""
        return ChangeSet(member_id=member.id, files=files, snapshot=snapshot, patch=shown.comparison.patch)

    def mark_viewed(self, scope: Scope, file: ChangedFile, *, viewed: bool) -> None:
        if viewed:
            self._store.viewed.mark(self.member_of(scope).id, _name_of(scope), file.path, version_of(file))
        else:
            self._store.viewed.unmark(self.member_of(scope).id, _name_of(scope), file.path)

    def mark_reviewed(self, member_id: MemberId, snapshot: str) -> None:
        member = self._store.members.get(member_id)
        if not snapshot:
            raise RefusedError(Phrase.SNAPSHOT_SLOW.code())
        self._store.members.update(member_id, reviewed=Snapshot.model_validate_json(snapshot).model_dump_json())
        self._tracker.announce(member.folder)

    async def show(self, scope: Scope, *, with_patch: bool = False) -> Shown:
        member = self.member_of(scope)
        folder = await self._tracker.open(member)
        if scope.kind == "turn":
            return await self._turn(folder, scope, with_patch)
        if scope.kind == "attempt":
            return await _attempts_work(folder, self._attempt_of(scope), with_patch)
        if scope.kind == "since_review" and member.reviewed:
            reviewed = Snapshot.model_validate_json(member.reviewed)
            if await folder.objects.first_kept([reviewed.tree]):
                return await self._with_outside(member, folder, await _since(folder, reviewed, with_patch))
        if folder.objects.repository is None:
            return await self._since_first_turn(folder, member, with_patch)
        snapshot = None
        with contextlib.suppress(RefusedError, TimeoutError):  # only "mark as reviewed" needs it
            async with asyncio.timeout(_SNAPSHOT_LIMIT_S):
                snapshot = await folder.snapshots.take()
        return Shown(await self._unmerged(member, folder, with_patch), snapshot)

    async def _unmerged(self, member: StoredMember, folder: Folder, with_patch: bool) -> Comparison:
        objects = folder.objects
        if member.worktree:
            work = await Work.read(self._store, await self._tracker.workplaces.of(member.id))
            return await compare_with_commit(objects, work.base, work.belongings, with_patch=with_patch)
        head = await head_commit(objects.env, objects.folder) or objects.id_of(b"", b"tree")
        return await compare_with_commit(objects, head, None, with_patch=with_patch)

    async def _with_outside(self, member: StoredMember, folder: Folder, shown: Shown) -> Shown:
        """Add a worktree's work outside the workspace's folder, which no snapshot holds but a merge takes."""
        if not (member.worktree and member.subfolder):
            return shown
        outside = [
            one for one in (await self._unmerged(member, folder, False)).differences if one.path.startswith("../")
        ]
        return replace(shown, comparison=replace(shown.comparison, differences=outside + shown.comparison.differences))

    def _attempt_of(self, scope: Scope) -> StoredAttempt:
        attempt = self._store.attempts.find(scope.attempt_id)
        if attempt is None:
            raise NotFoundError(f"There is no attempt {scope.attempt_id}.")
        return attempt

    async def _turn(self, folder: Folder, scope: Scope, with_patch: bool) -> Shown:
        turn = self.turn_of(scope.message_id)
        if turn.outcome is None and turn.snapshot_before and (activity := self._tracker.activities.get(turn.member_id)):
            before, after = Snapshot.model_validate_json(turn.snapshot_before), await folder.snapshots.take()
            start = await turn_start(folder.snapshots, before, after, activity, time.time())
        else:
            if turn.snapshot_after is None:
                await folder.wait_for_changes()
            start, after = snapshots_of(self.turn_of(scope.message_id))
        return Shown(await compare_trees(folder.objects, start.tree, after.tree, with_patch=with_patch), after, start)

    async def _since_first_turn(self, folder: Folder, member: StoredMember, with_patch: bool) -> Shown:
        """Show a folder that is no repository against the oldest snapshot of the member's that is still kept."""
        pairs = self._store.turns.snapshot_pairs(member.id, time.time() - 3 * GENERATION_S)
        trees = [Snapshot.model_validate_json(before).tree for before, _ in pairs]
        first = await folder.objects.first_kept(trees)
        return await _since(folder, Snapshot(tree=first) if first else await folder.snapshots.take(), with_patch)


def snapshots_of(turn: Turn) -> tuple[TurnStart, Snapshot]:
    """Return the snapshots before and after an ended turn, or refuse with the reason why it has none."""
    if turn.changes_notice or not (turn.snapshot_before and turn.snapshot_after):
        raise RefusedError(turn.changes_notice or Phrase.NO_RECORD.code())
    return TurnStart.model_validate_json(turn.snapshot_before), Snapshot.model_validate_json(turn.snapshot_after)


async def _attempts_work(folder: Folder, attempt: StoredAttempt, with_patch: bool) -> Shown:
    old, new = attempt.old_commit, attempt.new_commit
    if not (old and new):
        raise RefusedError(f"Attempt {attempt.id} has no record of changes: it was not checked in a worktree.")
    if not (await folder.objects.first_kept([old]) and await folder.objects.first_kept([new])):
        raise RefusedError(Phrase.ATTEMPT_PRUNED.code())
    comparison = await compare_trees(folder.objects, old, new, with_patch=with_patch)
    return Shown(comparison.seen_from(folder.objects.repository.prefix if folder.objects.repository else ""), None)


async def _since(folder: Folder, before: Snapshot, with_patch: bool) -> Shown:
    """Show the work since a snapshot. Ignored files are no work, and an agent may read this."""
    objects, now = folder.objects, await folder.snapshots.take()
    start = await starting_tree(objects, before, now)
    entries = {one.path: one.new for one in await differing_files(objects, start, now.tree)}
    if ignored := await ignored_among(objects, [before.tree, now.tree], list(entries)):
        start = await objects.make_tree({path: entries[path] for path in ignored}, start)
    return Shown(await compare_trees(objects, start, now.tree, with_patch=with_patch), now)


def _name_of(scope: Scope) -> str:
    names = {"turn": f"turn {scope.message_id}", "attempt": f"attempt {scope.attempt_id}"}
    return names.get(scope.kind, scope.kind)
