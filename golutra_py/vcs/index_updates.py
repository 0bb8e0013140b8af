"""Sorts the files that differ from an index by what git must do with them."""

import asyncio
import os
import stat
from collections import Counter
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass, field
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.checkout import joined_paths
from golutra_py.vcs.diffs import Difference
from golutra_py.vcs.object_store import FILE_BYTES, SUBMODULE, Entry, ObjectStore

UNTRACKED_FILES = 20_000  # that one snapshot may add, of those that no repository tracks
UNTRACKED_BYTES = 200 * 2**20
IGNORED_FILE_BYTES = 2**20
IGNORED_FILES = 1000  # of which one snapshot keeps the content, those of the rarest kinds first


@dataclass
class IndexUpdate:
    """What an index needs to match the folder."""

    sizes: dict[str, int] = field(default_factory=dict)  # of the files for git to read
    entries: dict[str, Entry | None] = field(default_factory=dict)  # placeholders, and None for what is gone
    statuses: dict[str, os.stat_result] = field(default_factory=dict)  # of the files among all these


def examine(
    store: ObjectStore, changed: list[Difference], new_paths: list[str], root: Path | None = None
) -> IndexUpdate:
    """Look at each of the files. Paths are from `root`, or else the store's folder. This blocks."""
    update = IndexUpdate(entries={one.path: None for one in changed if one.new is None})
    known = {one.path: one.old for one in changed if one.new}
    for path in [*known, *new_paths]:
        try:
            status, old = os.lstat(file := f"{root or store.folder}/{path}"), known.get(path)
        except (FileNotFoundError, NotADirectoryError):
            update.entries[path] = None
            continue
        if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
            if old and not old.is_kept and old == store.placeholder(status):
                continue
            update.statuses[path] = status
            if stat.S_ISREG(status.st_mode) and (status.st_size > FILE_BYTES or not os.access(file, os.R_OK)):
                update.entries[path] = store.placeholder(status)
            else:
                update.sizes[path] = status.st_size
        elif not (stat.S_ISDIR(status.st_mode) and old and old.mode == SUBMODULE):
            update.entries[path] = None
        elif old.is_kept:
            update.sizes[path] = 0
        elif old != store.folder_placeholder():
            update.entries[path] = None
    return update


def spare_ignored(store: ObjectStore, update: IndexUpdate, ignored: Container[str]) -> None:
    """Keep only placeholders of the ignored files that are large, or too many."""
    kinds = {path: path.rpartition(".")[2] for path in update.sizes if path in ignored}
    counts = Counter(kinds.values())
    for place, path in enumerate(sorted(kinds, key=lambda path: counts[kinds[path]])):
        if place >= IGNORED_FILES or update.sizes[path] > IGNORED_FILE_BYTES:
            del update.sizes[path]
            update.entries[path] = store.placeholder(update.statuses[path])


def _spare_locked(store: ObjectStore, update: IndexUpdate, root: Path | None) -> bool:
    """Keep only placeholders of the files that cannot be read, and say if there are any. This reads all, and blocks.

    On Windows, only trying shows that another program holds a file.
    """
    count = len(update.sizes)
    for path, status in update.statuses.items():
        if path in update.sizes and stat.S_ISREG(status.st_mode):
            try:
                Path(root or store.folder, path).read_bytes()
            except PermissionError:
                del update.sizes[path]
                update.entries[path] = store.placeholder(status)
            except OSError:  # git notices one that has gone
                continue
    return len(update.sizes) < count


async def apply(
    store: ObjectStore, update: IndexUpdate, git: Callable[..., Awaitable[bytes]], prefix: str, root: Path | None = None
) -> None:
    """Bring an index up to date. `git` runs on that index in the folder `root`, whose place in the tree is `prefix`."""
    if update.entries:
        from_root = {prefix + path: entry for path, entry in update.entries.items()}
        await git("update-index", "-z", "--index-info", stdin=store.index_info(from_root))
    if update.sizes:
        try:
            await git(
                "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=joined_paths(update.sizes)
            )
        except RefusedError as error:
            if error.code or not await asyncio.to_thread(_spare_locked, store, update, root):
                raise
            await apply(store, update, git, prefix, root)


def is_too_much(sizes: list[int]) -> bool:
    return len(sizes) > UNTRACKED_FILES or sum(sizes) > UNTRACKED_BYTES


def too_much() -> RefusedError:
    return RefusedError(Phrase.FOLDER_TOO_LARGE.code(files=f"{UNTRACKED_FILES:,}", size=UNTRACKED_BYTES // 2**20))
