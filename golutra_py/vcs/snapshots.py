"""Takes snapshots of a folder: git trees of its exact bytes, in an object store outside the project."""

import asyncio
import contextlib
import math
import os
import time
import unicodedata
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import folded
from golutra_py.vcs import index_updates, line_ends
from golutra_py.vcs.checkout import parents_of
from golutra_py.vcs.diffs import Difference, parse_differences, split_names
from golutra_py.vcs.git import run_git
from golutra_py.vcs.index_updates import IndexUpdate, examine, is_too_much, spare_ignored, too_much
from golutra_py.vcs.object_store import SUBMODULE, ObjectStore
from golutra_py.vcs.repository import read_reflog
from golutra_py.vcs.timeline import Timeline
from golutra_py.vcs.traits import Traits, folder_rights
from golutra_py.vcs.unseen import Unseen, exclude_options, find_unseen, heaviest_folder, ignored_now

_COSTLY_S = 2
_PAUSE_AFTER_COSTLY_FAILURE_S = 300
_MEASURE_EVERY_S = 10
_WALKED_FILES = 200_000  # of a folder that is no repository
_EXACT_NAMES = ("-c", "core.ignoreCase=false")  # or a file would keep the spelling that it first had
_OBJECT_ID = "^[0-9a-f]{40,64}$"


class Snapshot(BaseModel, frozen=True):
    """A folder at one time."""

    tree: str = Field(pattern=_OBJECT_ID)
    head_move: str = ""  # the newest line of the repository's reflog
    is_merging: bool = False  # its files are those of a merge that is not committed yet
    traits: str | None = Field(default=None, pattern=_OBJECT_ID)  # the object that holds its `Traits`


async def traits_of(store: ObjectStore, snapshot: Snapshot) -> Traits:
    return Traits.from_json((await store.read([snapshot.traits]))[snapshot.traits]) if snapshot.traits else Traits()


class Snapshots:
    """Takes one folder's snapshots. An index lasts from one to the next, so that only changed files are read."""

    def __init__(self, store: ObjectStore) -> None:
        self.store = store
        self.timeline = Timeline(store)
        self._lock = asyncio.Lock()  # held while one is taken
        self.bytes_read = 0
        self._taking: asyncio.Task[Snapshot] | None = None
        self._started_at = 0.0
        self._paused_until = 0.0
        self._measured_at = -math.inf
        self._renews = False
        self._last: dict[Path, Snapshot] = {}  # of each index, as it was last written
        self._traits = Traits()  # as that has them
        self._project_index: object = None  # its size and time when `_forced` was read
        self._forced: set[str] = set()  # the files that the project tracks although they are ignored

    async def take(self) -> Snapshot:
        """Return the folder as it is now. If the caller gives up, the work goes on, so that the next one is quick."""
        earlier = self._taking
        if earlier and not earlier.done():
            await asyncio.wait([earlier])
        if self._taking is None or (self._taking is earlier and time.monotonic() >= self._paused_until):
            self._started_at = time.monotonic()
            self._taking = asyncio.create_task(self._take())
            self._taking.add_done_callback(self._pause_if_costly)
        return await asyncio.shield(self._taking)

    async def keep_bounded(self) -> None:
        """Begin a new generation of the store if it is due. Call it after a turn: the next snapshot reads all files."""
        if self._last and time.monotonic() - self._measured_at >= _MEASURE_EVERY_S:
            self._measured_at = time.monotonic()
            with contextlib.suppress(RefusedError, OSError):  # the next turn's snapshot will say what is wrong
                self._renews = await self.store.is_old_or_large()
                if self._renews:
                    await self.take()

    async def forget_all_but(self, trees: list[str], wanted: set[str]) -> None:
        """Delete all content but that of these trees and the last snapshot, and these objects."""
        async with self._lock:
            if last := self._last.get(self._index):
                await self.store.forget_contents([*trees, last.tree], wanted | {last.traits or ""})

    async def close(self) -> None:
        if self._taking:
            self._taking.cancel()
            await asyncio.wait([self._taking])

    def _pause_if_costly(self, task: asyncio.Task[Snapshot]) -> None:
        if not task.cancelled() and task.exception() and time.monotonic() - self._started_at > _COSTLY_S:
            self._paused_until = time.monotonic() + _PAUSE_AFTER_COSTLY_FAILURE_S

    async def _take(self) -> Snapshot:
        store = self.store
        async with self._lock:
            await store.open()
            if self._renews:
                self._renews = False
                await store.renew()
            moves = asyncio.create_task(read_reflog(store.env, store.folder)) if store.repository else None
            try:
                snapshot = await self._write_or_start_afresh()
            finally:
                reflog = await moves if moves else []
        is_merging = store.repository is not None and (store.repository.git_dir / "MERGE_HEAD").exists()
        return snapshot.model_copy(update={"head_move": reflog[0] if reflog else "", "is_merging": is_merging})

    async def _write_or_start_afresh(self) -> Snapshot:
        """Try a second time with an empty index: the first may be damaged, or name borrowed objects that are gone."""
        try:
            return await self._write()
        except RefusedError as error:
            if error.code:
                raise
        self._index.unlink(missing_ok=True)
        return await self._write()

    @property
    def _prefix(self) -> str:
        return self.store.repository.prefix if self.store.repository else ""

    @property
    def _index(self) -> Path:
        return self.store.directory / f"index-{self.store.id_of(os.fsencode(self._prefix))[:8]}"

    @property
    def _traits_note(self) -> Path:
        """The file that names the traits which go with the index."""
        return self._index.with_name(self._index.name.replace("index", "traits"))

    async def _git(self, *arguments: str, stdin: bytes | None = None) -> bytes:
        """Run git with the repository's root as the work tree. It borrows only what the store can hold on to."""
        store, repository = self.store, self.store.repository
        variables = {"GIT_INDEX_FILE": str(self._index), **store.borrowed_objects(for_snapshot=True)}
        if repository:
            variables["GIT_WORK_TREE"] = str(repository.root)
        return await store.git(*_EXACT_NAMES, *arguments, stdin=stdin, **variables)

    async def _write(self) -> Snapshot:
        started_at, last = time.time(), await self._prepare()
        changed, unseen, folders = await asyncio.gather(
            self._git("diff-files", "--raw", "-z", "--relative", "--ignore-submodules=dirty"),
            self._unseen(is_first=not self._index.exists()),
            asyncio.to_thread(folder_rights, self.store.folder, list(self._traits.folders)),
            return_exceptions=True,
        )
        if isinstance(changed, BaseException):
            raise changed
        if isinstance(unseen, BaseException):
            raise unseen
        if isinstance(folders, BaseException):
            raise folders
        update = await self._examine(parse_differences(changed), unseen)
        changed_at = await asyncio.to_thread(_times_of, self.store.folder, update)
        tree, traits = await asyncio.gather(
            self._write_tree(update, last), self._write_traits(update, unseen, folders, last)
        )
        self.timeline.note(tree, started_at, changed_at)
        self._last[self._index] = Snapshot(tree=tree, traits=traits)
        return self._last[self._index]

    async def _prepare(self) -> Snapshot | None:
        """Get the index ready, and return its last snapshot if that is known. Until the next is whole, it is not."""
        directory, repository, note = self.store.directory, self.store.repository, self._traits_note
        os.utime(directory)  # it is in use
        self._index.with_suffix(".lock").unlink(missing_ok=True)  # left by a crash: no other process writes here
        source, copy = repository and repository.common_dir / "info" / "exclude", directory / "info" / "exclude"
        patterns = source.read_bytes() if source and source.is_file() else b""
        if not copy.exists() or copy.read_bytes() != patterns:
            copy.write_bytes(patterns)
        if (last := self._last.pop(self._index, None)) and self._index.exists():
            return last
        self._last.clear()
        self._traits, self._project_index = Traits(), None
        if self._index.exists() and note.exists() and await self.store.first_kept([known := note.read_text()]):
            self._traits = Traits.from_json((await self.store.read([known]))[known])
        else:
            self._index.unlink(missing_ok=True)
        return None

    async def _write_tree(self, update: IndexUpdate, last: Snapshot | None) -> str:
        if last and not (update.entries or update.sizes):
            return last.tree
        self.bytes_read += sum(update.sizes.values())
        if shares := self.store.repository is not None and not self._index.exists():
            await asyncio.to_thread(line_ends.borrow_from_others, self.store)
        await index_updates.apply(self.store, update, self._git, self._prefix)
        if shares:
            await line_ends.offer_to_others(self.store, await self._git("ls-files", "--stage", "-z"))
        tree = (await self._git("write-tree")).decode().strip()
        await asyncio.to_thread(self.store.hold_borrowed)
        if self._prefix:
            found = await self.store.run("rev-parse", "-q", "--verify", f"{tree}:{self._prefix}")
            return found.output.decode().strip() or self.store.id_of(b"", b"tree")
        return tree

    async def _write_traits(
        self, update: IndexUpdate, unseen: Unseen, folders: dict[str, int], last: Snapshot | None
    ) -> str:
        """Store the traits. Those of a deleted file stay, so that a revert can bring it back as it was."""
        news = [self._traits.note_file(path, status) for path, status in update.statuses.items()]
        new_folders = {
            *unseen.folders,
            *(parent for path in unseen.files for parent in parents_of(path)),
        } - folders.keys()
        if new_folders:
            folders |= await asyncio.to_thread(folder_rights, self.store.folder, list(new_folders))
        if last and last.traits and not any(news) and folders == self._traits.folders:
            return last.traits
        self._traits = replace(self._traits, folders=folders)
        traits = (await self._git("hash-object", "-w", "--stdin", stdin=self._traits.as_json())).decode().strip()
        self._traits_note.write_text(traits)
        return traits

    async def _unseen(self, *, is_first: bool) -> Unseen:
        """Return what the index lacks, with the files that the project tracks although they are ignored."""
        store, listed = self.store, ["./"]
        if not is_first:
            listed = split_names(await self._git("ls-files", "--others", "--directory", *exclude_options(store), "-z"))
        unseen = await find_unseen(store, listed, math.inf if store.repository else _WALKED_FILES)
        if len(unseen.files) > _WALKED_FILES and not store.repository:
            raise too_much()
        if repository := store.repository:
            with contextlib.suppress(FileNotFoundError):
                status = (repository.git_dir / "index").stat()
                if self._project_index != (version := (status.st_size, status.st_mtime_ns)):
                    self._forced = set(await self._tracked("--ignored", "--exclude-standard"))
                    unseen.files += self._forced.difference(unseen.files)
                    self._project_index = version
        return unseen

    async def _tracked(self, *options: str) -> list[str]:
        store = self.store
        if store.repository is None:
            return []
        return split_names((await run_git(store.env, store.folder, "ls-files", "--cached", "-z", *options)).output)

    async def _examine(self, changed: list[Difference], unseen: Unseen) -> IndexUpdate:
        gone = [one.path for one in changed if one.old and one.old.mode != SUBMODULE and not one.new]
        if turned := await asyncio.to_thread(folder_rights, self.store.folder, gone):  # into folders, which git hides
            inner = await find_unseen(self.store, [f"{path}/" for path in turned], math.inf)
            unseen.files += inner.files
            unseen.folders += inner.folders
        update = await asyncio.to_thread(examine, self.store, changed, unseen.files)
        for path in await self._respelt(unseen.files):
            update.entries[path] = None
            update.sizes.pop(path, None)
        sizes = update.sizes.values()
        if len(sizes) > index_updates.IGNORED_FILES or max(sizes, default=0) > index_updates.IGNORED_FILE_BYTES:
            untracked = update.sizes.keys() - await self._tracked()
            spare_ignored(self.store, update, await ignored_now(self.store, list(untracked & update.statuses.keys())))
        if is_too_much([update.sizes[path] for path in unseen.files if path in update.sizes]):
            self._leave_out_folders(update, unseen, set(await self._tracked()))
        return update

    async def _respelt(self, new_files: list[str]) -> list[str]:
        """Return the index's files that are now among these in another letter case. Git still finds the old names."""
        folder, cased = self.store.folder, next((path for path in new_files if path != path.swapcase()), None)
        if not (cased and os.path.lexists(f"{folder}/{cased.swapcase()}") and self._index.exists()):
            return []  # this disk tells them apart
        new, known = set(map(folded, new_files)), split_names(await self._git("ls-files", "-z"))
        alike = [path for path in known if folded(path) in new]
        return await asyncio.to_thread(lambda: [path for path in alike if not _is_spelt_so(folder, path)])

    def _leave_out_folders(self, update: IndexUpdate, unseen: Unseen, tracked: set[str]) -> None:
        """Put placeholders in place of the largest new folders, such as a `node_modules`, until the rest fits."""
        candidates = set(unseen.folders) - {parent for path in tracked for parent in parents_of(path)}
        new = {path: update.sizes[path] for path in unseen.files if path in update.sizes and path not in tracked}
        while is_too_much(list(new.values())):
            shares = {
                path: 1 / index_updates.UNTRACKED_FILES + size / index_updates.UNTRACKED_BYTES
                for path, size in new.items()
            }
            if (folder := heaviest_folder(shares, candidates)) is None:
                raise too_much()
            for table in (new, update.sizes, update.entries, update.statuses):
                for path in [path for path in table if path.startswith(f"{folder}/")]:
                    del table[path]
            update.entries[folder] = self.store.folder_placeholder()


def _times_of(folder: str, update: IndexUpdate) -> dict[str, float]:
    """Return when each file last changed or, for one that is gone, the nearest folder that is still there."""
    times = {path: max(status.st_ctime, status.st_mtime) for path, status in update.statuses.items()}
    for path in update.entries.keys() - times.keys():
        for parent in [*parents_of(path), "."]:
            with contextlib.suppress(OSError):
                times[path] = Path(folder, parent).stat().st_mtime
                break
    return times


def _is_spelt_so(folder: str, path: str) -> bool:
    places = (Path(folder, one) for one in (path, *parents_of(path)))
    with contextlib.suppress(OSError):
        return all(unicodedata.normalize("NFC", one.name) in _names_in(one.parent) for one in places)
    return False


def _names_in(folder: Path) -> set[str]:
    return {unicodedata.normalize("NFC", one.name) for one in folder.iterdir()}  # as git on macOS lists them
