"""Gives each member's folder its store of snapshots, and runs the work on them that nobody waits for."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import FolderChanged
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.locations import data_dir
from golutra_py.sandbox.policy import Access
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.terminal.signal import Signal
from golutra_py.vcs.object_store import ObjectStore
from golutra_py.vcs.snapshots import Snapshots
from golutra_py.work.changes.activity import Activity, Doings
from golutra_py.work.reservations import Reservations, share_files
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)

Result = TypeVar("Result")
_CLOSING_S = 2.0
_SAMPLE_EVERY_S = 1.0
_SAMPLE_WORKTREE_EVERY_S = 5.0  # people seldom edit there
_SAMPLING_SHARE = 0.05  # of the time
_SAMPLED_BYTES = 64 * 2**20


@dataclass
class Folder:
    """A member's folder, with its snapshots."""

    objects: ObjectStore
    snapshots: Snapshots
    finishing: set[asyncio.Task[None]] = field(default_factory=set)  # of the turns there that have just ended
    sampling: asyncio.Task[None] | None = None

    async def wait_for_changes(self) -> None:
        if self.finishing:
            await asyncio.wait(self.finishing)


def store_name(member: StoredMember) -> str:
    return f"worktree-{Path(member.worktree).name}" if member.worktree else f"workspace-{member.workspace_id}"


class ChangeTracker:
    """The stores of snapshots of all members' folders."""

    def __init__(self, store: Store, workplaces: Workplaces, reservations: Reservations) -> None:
        self.reservations = reservations
        self.changed: Signal[MemberId] = Signal()  # the files in that member's folder may have
        self._store = store
        self.workplaces = workplaces
        self.home = data_dir() / "snapshots"
        self.activities: dict[MemberId, Activity] = {}  # of the turns under way
        self._folders: dict[tuple[str, str], Folder] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def folder(self, member: StoredMember) -> Folder:
        """Return the member's folder. Its store is not named by its path, so it outlives a move of the project."""
        name = store_name(member)
        if (name, member.folder) not in self._folders:
            objects = ObjectStore(self.home / name, member.folder)
            self._folders[name, member.folder] = Folder(objects, Snapshots(objects))
        return self._folders[name, member.folder]

    async def open(self, member: StoredMember) -> Folder:
        """Return the member's folder, ready for git."""
        folder = self.folder(member)
        sandboxes, team = self.workplaces.sandboxes, self._store.members.of_workspace(member.workspace_id)
        if confined := next((one for one in team if one.folder == member.folder and sandboxes.confines(one)), None):
            place = await self.workplaces.of(confined.id)
            readable = [Path(member.worktree)] if member.worktree else []
            folder.objects.env = place.env
            folder.objects.sandbox = place.sandbox and place.sandbox.granting(Access.READ, *readable)
        else:
            if not folder.objects.env:
                is_former = self._store.members.find(member.id) is None
                place_now = self.workplaces.of_user(member.workspace_id) if is_former else self.workplaces.of(member.id)
                folder.objects.env = (await place_now).env
            folder.objects.sandbox = None
        await folder.objects.open()
        return folder

    def turn_began(self, member: StoredMember, began_at: float) -> Activity:
        """Note a turn. While any runs in a folder, its snapshots go on, so that each edit of a file shows apart."""
        activity = Activity(Doings(member.folder, began_at), in_worktree=bool(member.worktree))
        self.turn_ended(member.id)
        for other in self.activities.values():
            if share_files(other.doings.folder, member.folder):
                other.teammates.append(activity.doings)
                activity.teammates.append(other.doings)
        self.activities[member.id], folder = activity, self.folder(member)
        if folder.sampling is None or folder.sampling.done():
            every_s = _SAMPLE_WORKTREE_EVERY_S if member.worktree else _SAMPLE_EVERY_S
            folder.sampling = self.run_apart(self._sample(folder, every_s))
        return activity

    def turn_ended(self, member_id: MemberId) -> None:
        if activity := self.activities.pop(member_id, None):
            activity.doings.ended_at = time.time()

    async def _sample(self, folder: Folder, every_s: float) -> None:
        most = folder.snapshots.bytes_read + _SAMPLED_BYTES
        await asyncio.sleep(every_s)
        while folder.snapshots.bytes_read < most and any(
            one.doings.folder == folder.objects.folder for one in self.activities.values()
        ):
            started = time.monotonic()
            with contextlib.suppress(RefusedError, OSError):  # the turn's last snapshot will say what is wrong
                await folder.snapshots.take()
            await asyncio.sleep(max(every_s, (time.monotonic() - started) / _SAMPLING_SHARE))

    def announce(self, folder: str) -> None:
        """Tell clients that the files of every member there may have changed."""
        for member in self._store.members.all():
            if share_files(member.folder, folder):
                self._store.publish(FolderChanged(workspace_id=member.workspace_id, member_id=member.id))
                self.changed.emit(member.id)

    def run_apart(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        """Run this until it ends or the engine does."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._forget)
        return task

    async def close(self) -> None:
        """Give the turns that have just ended some time to get their records, then end all work."""
        if finishing := {task for folder in self._folders.values() for task in folder.finishing}:
            await asyncio.wait(finishing, timeout=_CLOSING_S)
        for task in self._tasks:
            task.cancel()
        closing = [folder.snapshots.close() for folder in self._folders.values()]
        await asyncio.gather(*self._tasks, *closing, return_exceptions=True)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._tasks.remove(task)
        if not task.cancelled() and task.exception():
            log.error("Work on a folder's changes failed", exc_info=task.exception())
