"""Finds out, before anyone presses Accept, where work that waits in review conflicts with its target or other tasks."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from golutra_py.board.workshop import Workshop
from golutra_py.protocol import events
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.tasks import AT_REST, Clash
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.vcs import branches
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.diffs import printable

log = logging.getLogger(__name__)

_NAMED_FILES = 20


class _Change(NamedTuple):
    """Work, as the difference between two commits."""

    old: str
    new: str


class _Merger:
    """Merges in memory. It asks git nothing that the one before it has found out."""

    def __init__(self, own: Checkout, before: "_Merger | None") -> None:
        self._own = own
        self._earlier: dict[tuple[_Change, str], tuple[str, list[str]]] = before._known if before else {}
        self._known: dict[tuple[_Change, str], tuple[str, list[str]]] = {}
        self._earlier_paths: dict[_Change, list[str]] = before._paths if before else {}
        self._paths: dict[_Change, list[str]] = {}

    async def paths(self, change: _Change) -> list[str]:
        self._paths[change] = self._earlier_paths.get(change) or await self._own.changed_between(*change)
        return self._paths[change]

    async def replay(self, change: _Change, onto: str) -> tuple[str, list[str]]:
        """Return the tree with the change on it, and the paths that conflict."""
        if (key := (change, onto)) not in self._known:
            self._known[key] = self._earlier.get(key) or await self._own.replay(
                change.old, await self._own.tree_of(change.new), onto
            )
        return self._known[key]


class Clashes:
    """Keeps the `clashes` of the attempts that are at rest."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._store = workshop.store
        self._mergers: dict[WorkspaceId, _Merger] = {}
        self._due: set[WorkspaceId] = set()
        self._wakeup = asyncio.Event()
        self._looking = asyncio.Lock()
        self.job = asyncio.create_task(self._run())

    async def look(self, workspace_id: WorkspaceId) -> None:
        async with self._looking:
            with contextlib.suppress(RefusedError, OSError):  # what git cannot tell now, the merge will say
                await self._look(workspace_id)

    async def _look(self, workspace_id: WorkspaceId) -> None:
        by_target: dict[str, list[tuple[StoredAttempt, _Change]]] = defaultdict(list)
        for attempt in self._store.attempts.in_states(AT_REST):
            task = self._store.tasks.get(attempt.task_id)
            if (
                task.workspace_id == workspace_id
                and task.target
                and not task.remote
                and attempt.old_commit
                and attempt.new_commit
            ):
                by_target[task.target].append((attempt, _Change(attempt.old_commit, attempt.new_commit)))
        if by_target:
            user = await self._workshop.workplaces.of_user(workspace_id)
            own, tips = await Checkout.at(user.folder, user.env), await branches.tips(user.folder, user.env)
            merger = self._mergers[workspace_id] = _Merger(own, self._mergers.get(workspace_id))
            for target in by_target.keys() & tips.keys():
                await self._compare(merger, tips[target], by_target[target])

    async def _compare(self, merger: _Merger, tip: str, waiting: list[tuple[StoredAttempt, _Change]]) -> None:
        """Try each change on the tip, and then on what each other one that touches its files would make of that."""
        landed = {change: await merger.replay(change, tip) for _, change in waiting}
        paths = {change: set(await merger.paths(change)) for _, change in waiting}
        for attempt, change in waiting:
            found: dict[TaskId | None, list[str]] = {None: landed[change][1]}
            for other, theirs in waiting:
                tree, conflicts = landed[theirs]
                is_known = found[None] or conflicts or found.get(other.task_id)
                if other.task_id != attempt.task_id and paths[change] & paths[theirs] and not is_known:
                    found[other.task_id] = (await merger.replay(change, tree))[1]
            self._note(attempt, found)

    def _note(self, attempt: StoredAttempt, found: dict[TaskId | None, list[str]]) -> None:
        clashes = [
            Clash(task_id=task_id, paths=[*map(printable, paths[:_NAMED_FILES])])
            for task_id, paths in found.items()
            if paths
        ]
        if clashes != attempt.clashes and self._store.attempts.find(attempt.id) == attempt:
            with self._store.transaction():
                self._store.attempts.update(attempt.id, clashes=clashes)
                self._store.tasks.announce(attempt.task_id)

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.TaskChanged) and event.task.attempts:
            self._due.add(event.task.workspace_id)
            self._wakeup.set()

    async def _run(self) -> None:
        stop_listening = self._workshop.announced.connect(self._on_event)
        try:
            while await self._wakeup.wait():
                self._wakeup.clear()
                try:
                    while self._due:
                        await self._store.save(partial(self.look, self._due.pop()))
                except Exception:
                    log.exception("The search for clashes ran into a fault")
        finally:
            stop_listening()
