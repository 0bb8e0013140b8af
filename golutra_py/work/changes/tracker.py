"""Gives each member's folder its store of snapshots, and runs the work on them that nobody waits for."""

import asyncio
import contextlib
import logging
from collections.abc import Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from golutra_py.protocol.events import FolderChanged
from golutra_py.protocol.locations import data_dir
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs.object_store import ObjectStore, delete_unused
from golutra_py.vcs.snapshots import Snapshots
from golutra_py.work.reservations import Reservations, share_files
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)

Result = TypeVar("Result")
_CLOSING_S = 2.0
_SWEEP_EVERY_S = 24 * 3600


@dataclass
class Folder:
    """A member's folder, with its snapshots."""

    objects: ObjectStore
    snapshots: Snapshots
    finishing: set[asyncio.Task[None]] = field(default_factory=set)  # of the turns there that have just ended

    async def wait_for_changes(self) -> None:
        if self.finishing:
            await asyncio.wait(self.finishing)


class ChangeTracker:
    """The stores of snapshots of all members' folders."""

    def __init__(self, store: Store, workplaces: Workplaces, reservations: Reservations) -> None:
        self.reservations = reservations
        self._store = store
        self.workplaces = workplaces
        self._home = data_dir() / "snapshots"
        self._folders: dict[tuple[str, str], Folder] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self.run_apart(self._sweep())

    def folder(self, member: StoredMember) -> Folder:
        """Return the member's folder. Its store is not named by its path, so it outlives a move of the project."""
        name = f"worktree-{Path(member.worktree).name}" if member.worktree else f"workspace-{member.workspace_id}"
        if (name, member.folder) not in self._folders:
            objects = ObjectStore(self._home / name, member.folder)
            self._folders[name, member.folder] = Folder(objects, Snapshots(objects))
        return self._folders[name, member.folder]

    async def open(self, member: StoredMember) -> Folder:
        """Return the member's folder, ready for git."""
        folder = self.folder(member)
        folder.objects.env = folder.objects.env or (await self.workplaces.of(member.id)).env
        await folder.objects.open()
        return folder

    def announce(self, folder: str) -> None:
        """Tell clients that the files of every member there may have changed."""
        for member in self._store.members.all():
            if share_files(member.folder, folder):
                self._store.publish(FolderChanged(workspace_id=member.workspace_id, member_id=member.id))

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

    async def _sweep(self) -> None:
        while True:
            if self._home.exists():
                with contextlib.suppress(OSError):
                    await asyncio.to_thread(delete_unused, self._home)
            await asyncio.sleep(_SWEEP_EVERY_S)
