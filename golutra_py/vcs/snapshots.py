"""Takes snapshots of a folder: git trees of its exact bytes, in an object store outside the project."""

import asyncio
import contextlib
import math
import os
import re
import stat
import time
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, Field

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.diffs import Difference, parse_differences, split_names
from golutra_py.vcs.git import run_git
from golutra_py.vcs.object_store import FILE, FILE_BYTES, SUBMODULE, Entry, ObjectStore
from golutra_py.vcs.repository import read_reflog

UNTRACKED_FILES = 20_000  # that one snapshot may add, of those that no repository tracks
UNTRACKED_BYTES = 200 * 2**20
STAGING_FOLDER = ".golutra-py-staging"  # where an undo prepares its files
_COSTLY_S = 2
_PAUSE_AFTER_COSTLY_FAILURE_S = 300
_MEASURE_EVERY_S = 10


class Snapshot(BaseModel, frozen=True):
    tree: str = Field(pattern="^[0-9a-f]{40,64}$")
    head_move: str = ""  # the newest line of the repository's reflog


@dataclass
class IndexUpdate:
    """What an index needs to match the folder."""

    sizes: dict[str, int] = field(default_factory=dict)  # of the files for git to read
    entries: dict[str, Entry | None] = field(default_factory=dict)  # placeholders, and None for what is gone


def examine(
    store: ObjectStore, changed: list[Difference], new_paths: list[str], root: Path | None = None
) -> IndexUpdate:
    """Sort the files that differ from an index by what must be done. Paths are from `root`, or else the folder."""
    update = IndexUpdate(entries={one.path: None for one in changed if one.new is None})
    known = {one.path: one.old for one in changed if one.new}
    for path in [*known, *new_paths]:
        try:
            status = (file := Path(root or store.folder, path)).lstat()
        except (FileNotFoundError, NotADirectoryError):
            update.entries[path] = None
            continue
        if stat.S_ISREG(status.st_mode) and (status.st_size > FILE_BYTES or not os.access(file, os.R_OK)):
            if known.get(path) != (placeholder := store.placeholder(status)):
                update.entries[path] = placeholder
        elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            update.sizes[path] = status.st_size
        elif stat.S_ISDIR(status.st_mode) and (old := known.get(path)) and old.mode == SUBMODULE and old.is_kept:
            update.sizes[path] = 0
        else:
            update.entries[path] = None
    return update


def is_too_much(sizes: list[int]) -> bool:
    return len(sizes) > UNTRACKED_FILES or sum(sizes) > UNTRACKED_BYTES


def too_much() -> RefusedError:
    return RefusedError(Phrase.FOLDER_TOO_LARGE.code(files=f"{UNTRACKED_FILES:,}", size=UNTRACKED_BYTES // 2**20))


def own_files(store: ObjectStore) -> list[str]:
    """Return the options that keep this app's own files out of `git ls-files`."""
    root, data = store.repository.root if store.repository else Path(store.folder), data_dir().resolve()
    inside = ["/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", data.relative_to(root).as_posix())] if root in data.parents else []
    return [f"--exclude={pattern}" for pattern in (STAGING_FOLDER, *inside)]


class Snapshots:
    """An index lasts from one snapshot to the next, so that only changed files are read."""

    def __init__(self, store: ObjectStore) -> None:
        self._store = store
        self._taking: asyncio.Task[Snapshot] | None = None
        self._started_at = 0.0
        self._paused_until = 0.0
        self._measured_at = -math.inf
        self._renews = False
        self._trees: dict[Path, str] = {}  # of each index, as it was last written
        self._project_index: object = None  # its size and time when the tracked files that are ignored were read
        self._skips_nested = False

    @property
    def busy_for_s(self) -> float:
        return time.monotonic() - self._started_at if self._taking and not self._taking.done() else 0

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
        if self._trees and time.monotonic() - self._measured_at >= _MEASURE_EVERY_S:
            self._measured_at = time.monotonic()
            with contextlib.suppress(RefusedError, OSError):  # the next turn's snapshot will say what is wrong
                self._renews = await self._store.is_old_or_large()
                if self._renews:
                    await self.take()

    async def close(self) -> None:
        if self._taking:
            self._taking.cancel()
            await asyncio.wait([self._taking])

    def _pause_if_costly(self, task: asyncio.Task[Snapshot]) -> None:
        if not task.cancelled() and task.exception() and time.monotonic() - self._started_at > _COSTLY_S:
            self._paused_until = time.monotonic() + _PAUSE_AFTER_COSTLY_FAILURE_S

    async def _take(self) -> Snapshot:
        store = self._store
        await store.open()
        if self._renews:
            self._renews = False
            await store.renew()
        moves = asyncio.create_task(read_reflog(store.env, store.folder)) if store.repository else None
        try:
            tree = await self._write_tree_or_start_afresh()
        finally:
            reflog = await moves if moves else []
        return Snapshot(tree=tree, head_move=reflog[0] if reflog else "")

    async def _write_tree_or_start_afresh(self) -> str:
        """Try a second time with an empty index: the first may be damaged, or name borrowed objects that are gone."""
        try:
            return await self._write_tree()
        except RefusedError as error:
            if error.code:
                raise
        self._index.unlink(missing_ok=True)
        return await self._write_tree()

    @property
    def _prefix(self) -> str:
        return self._store.repository.prefix if self._store.repository else ""

    @property
    def _index(self) -> Path:
        return self._store.directory / f"index-{self._store.id_of(os.fsencode(self._prefix))[:8]}"

    async def _git(self, *arguments: str, stdin: bytes | None = None) -> bytes:
        """Run git with the repository's root as the work tree, so that the ignore files above the folder count."""
        store, repository = self._store, self._store.repository
        variables = {"GIT_INDEX_FILE": str(self._index), **store.borrowed_objects(older=False)}
        if repository:
            variables["GIT_WORK_TREE"] = str(repository.root)
        return await store.git(*ignore_settings(store), *arguments, stdin=stdin, **variables)

    async def _write_tree(self) -> str:
        self._prepare()
        last_tree = self._trees.pop(self._index, None)
        if last_tree is None:
            self._project_index = None
        changed, new_paths = await asyncio.gather(
            self._git("diff-files", "--raw", "-z", "--relative"), self._new_paths(), return_exceptions=True
        )
        if isinstance(changed, BaseException):
            raise changed
        if isinstance(new_paths, BaseException):
            raise new_paths
        update = await self._examine(parse_differences(changed), new_paths)
        if update.entries:
            await self._set_entries(update.entries)
        if update.sizes:
            names = os.fsencode("".join(f"{path}\0" for path in update.sizes))
            await self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
        if last_tree is None or update.entries or update.sizes:
            last_tree = (await self._git("write-tree")).decode().strip()
            if self._prefix:
                found = await self._store.run("rev-parse", "-q", "--verify", f"{last_tree}:{self._prefix}")
                last_tree = found.output.decode().strip() or self._store.id_of(b"", b"tree")
        self._trees[self._index] = last_tree
        return last_tree

    def _prepare(self) -> None:
        directory, repository = self._store.directory, self._store.repository
        os.utime(directory)  # it is in use
        self._index.with_suffix(".lock").unlink(missing_ok=True)  # left by a crash: no other process writes here
        if not self._index.exists():
            self._trees.clear()
        source, copy = repository and repository.common_dir / "info" / "exclude", directory / "info" / "exclude"
        patterns = source.read_bytes() if source and source.is_file() else b""
        if not copy.exists() or copy.read_bytes() != patterns:
            copy.write_bytes(patterns)

    async def _set_entries(self, entries: dict[str, Entry | None]) -> None:
        from_root = {self._prefix + path: entry for path, entry in entries.items()}
        await self._git("update-index", "-z", "--index-info", stdin=self._store.index_info(from_root))

    async def _untracked(self, *folders: str) -> list[str]:
        options = ("--others", "--exclude-standard", *own_files(self._store), "-z", "--")
        return split_names(await self._git("ls-files", *options, *(f":(literal){one}" for one in folders)))

    async def _new_paths(self) -> list[str]:
        """Return the files that the index lacks, with those that the project tracks although they are ignored."""
        paths = await self._untracked()
        if repository := self._store.repository:
            with contextlib.suppress(FileNotFoundError):
                status = (repository.git_dir / "index").stat()
                if self._project_index != (version := (status.st_size, status.st_mtime_ns)):
                    paths += await self._tracked("--ignored", "--exclude-standard")
                    self._project_index = version
        return paths

    async def _tracked(self, *options: str) -> list[str]:
        store = self._store
        if store.repository is None:
            return []
        return split_names((await run_git(store.env, store.folder, "ls-files", "--cached", "-z", *options)).output)

    async def _examine(self, changed: list[Difference], new_paths: list[str]) -> IndexUpdate:
        nested = [path for path in new_paths if path.endswith("/")]
        files = [path for path in new_paths if not path.endswith("/")]
        if len(files) > UNTRACKED_FILES and not self._store.repository:
            raise too_much()
        update = await asyncio.to_thread(examine, self._store, changed, files)
        if is_too_much([update.sizes.get(path, 0) for path in files]):
            untracked = set(files).difference(await self._tracked())
            if is_too_much([update.sizes.get(path, 0) for path in untracked]):
                raise too_much()
        if nested and not self._skips_nested:
            inner = await asyncio.to_thread(examine, self._store, [], await self._files_in_repositories(nested))
            self._skips_nested = is_too_much(list(inner.sizes.values()))
            if not self._skips_nested:
                update.sizes |= inner.sizes
                update.entries |= inner.entries
        return update

    async def _files_in_repositories(self, folders: list[str]) -> list[str]:
        """List the files of nested repositories. Git looks into one only while the index has an entry there."""
        decoys = [folder + STAGING_FOLDER for folder in folders]
        await self._set_entries(dict.fromkeys(decoys, Entry(FILE, self._store.id_of(b""))))
        paths = await self._untracked(*folders)
        deeper = [path for path in paths if path.endswith("/") and path not in folders]
        files = [path for path in paths if not path.endswith("/")]
        files += await self._files_in_repositories(deeper) if deeper else []
        await self._set_entries(dict.fromkeys(decoys))
        return files


def ignore_settings(store: ObjectStore) -> tuple[str, ...]:
    """Return the options that give the store the user's own list of ignored names."""
    excludes_file = store.repository and store.repository.excludes_file
    return ("-c", f"core.excludesFile={excludes_file}") if excludes_file else ()
