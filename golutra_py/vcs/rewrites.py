"""Carries the change between two trees over to a folder as it is now: three-way, and all or nothing."""

import asyncio
import contextlib
import os
import shutil
import stat
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import replace
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.diffs import Difference, differing_files, printable
from golutra_py.vcs.object_store import EXECUTABLE, FILE, FILE_BYTES, LINK, Entry, ObjectStore
from golutra_py.vcs.snapshots import STAGING_FOLDER


class FileState(NamedTuple):
    mode: str
    content: bytes  # of a symbolic link, its target


UNREADABLE = FileState("", b"")
"""What stands for a file that is too large, or is no plain file. It is never replaced."""


@dataclass
class Rewrite:
    """The files to change, each as it is and as it will be. None is no file."""

    before: dict[str, FileState | None] = field(default_factory=dict)
    after: dict[str, FileState | None] = field(default_factory=dict)
    conflicts: set[str] = field(default_factory=set)
    not_kept: set[str] = field(default_factory=set)  # left as they are

    def change(self, path: str, before: FileState | None, after: FileState | None) -> None:
        if before != after:
            self.before[path], self.after[path] = before, after


def read_file(folder: str, path: str) -> FileState | None:
    """Return what is at that very path: a folder, or a file behind a symbolic link, counts as nothing."""
    file = Path(folder, path)
    if any(Path(folder, parent).is_symlink() for parent in PurePosixPath(path).parents[:-1]):
        return None
    try:
        status = file.lstat()
        if stat.S_ISLNK(status.st_mode):
            return FileState(LINK, os.readlink(os.fsencode(file)))  # noqa: PTH115 - a Path would tidy the target
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode) or status.st_size > FILE_BYTES:
            return UNREADABLE
        return FileState(EXECUTABLE if status.st_mode & stat.S_IXUSR and os.name != "nt" else FILE, file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except PermissionError:
        return UNREADABLE


async def merge_contents(store: ObjectStore, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Return `ours` with the change from `base` to `theirs`; None if they conflict."""
    if ours == base:
        return theirs
    if theirs in (base, ours):
        return ours
    with store.scratch() as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, content in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(content)
        merged = await store.run("merge-file", "--stdout", *map(str, files))
    return None if merged.exit_code else merged.output


async def plan_rewrite(store: ObjectStore, source: str, target: str, *, renames: bool = True) -> Rewrite:
    """Work out what the folder becomes with the change from the tree `source` to `target`. Nothing is written."""
    rewrite, differences = Rewrite(), await differing_files(store, source, target, renames=renames)
    rewrite.not_kept = {path for one in differences if not one.is_kept for path in (one.old_path, one.path)}
    differences = [one for one in differences if one.is_kept]
    contents = await store.read(side.id for one in differences for side in (one.old, one.new) if side)
    paths = {path for one in differences for path in (one.old_path, one.path)}
    now = await asyncio.to_thread(lambda: {path: read_file(store.folder, path) for path in paths})
    for one in differences:
        old, new = (side and FileState(side.mode, contents[side.id]) for side in (one.old, one.new))
        await _plan_file(store, rewrite, one, now, old, new)
    rewrite.conflicts |= await asyncio.to_thread(blocked_paths, store.folder, rewrite)
    return rewrite


async def _plan_file(
    store: ObjectStore,
    rewrite: Rewrite,
    difference: Difference,
    now: dict[str, FileState | None],
    old: FileState | None,
    new: FileState | None,
) -> None:
    source, target = difference.old_path, difference.path
    current, is_renamed = now[source], source != target
    if is_renamed and now[target] is not None and not _differ_only_in_case(store.folder, source, target):
        if now[target] == new and current in (None, old):  # it has been moved already
            rewrite.change(source, current, None)
        else:
            rewrite.conflicts.add(target)
        return
    result = new
    if current not in (old, new):
        result = await merge_states(store, current, old, new)
        if result is None:
            rewrite.conflicts.add(source)
            return
    if is_renamed:
        rewrite.change(source, current, None)
    rewrite.change(target, None if is_renamed else current, result)


def _differ_only_in_case(folder: str, one: str, other: str) -> bool:
    """Say whether two paths are one file, on a file system that ignores letter case."""
    with contextlib.suppress(OSError):
        return one.casefold() == other.casefold() and Path(folder, one).samefile(Path(folder, other))
    return False


async def merge_states(
    store: ObjectStore, current: FileState | None, old: FileState | None, new: FileState | None
) -> FileState | None:
    """Return the file with the change from `old` to `new`; None unless all are plain files that do not conflict."""
    if not (current and old and new and {current.mode, old.mode, new.mode} <= {FILE, EXECUTABLE}):
        return None
    content = await merge_contents(store, current.content, old.content, new.content)
    return None if content is None else FileState(new.mode if current.mode == old.mode else current.mode, content)


def blocked_paths(folder: str, rewrite: Rewrite) -> set[str]:
    """Return the new files whose place is taken: by a folder that keeps files, or by a file where a folder must be."""
    going = {Path(folder, path) for path, state in rewrite.after.items() if state is None}

    def stays(file: Path) -> bool:
        return (file.is_symlink() or (file.exists() and not file.is_dir())) and file not in going

    def is_blocked(path: str) -> bool:
        parents, file = [Path(folder, parent) for parent in PurePosixPath(path).parents[:-1]], Path(folder, path)
        if going.intersection(parents):
            return False
        return any(map(stays, parents)) or (file.is_dir() and any(map(stays, file.rglob("*"))))

    return {path for path, state in rewrite.after.items() if state and not rewrite.before[path] and is_blocked(path)}


async def keep_rewrite(store: ObjectStore, rewrite: Rewrite) -> tuple[str, str]:
    """Store both sides, and return them as trees. With these, a rewrite can be finished or taken back."""
    sides = (rewrite.before, rewrite.after)
    await store.keep([state.content for side in sides for state in side.values() if state])

    def entries(side: dict[str, FileState | None]) -> dict[str, Entry | None]:
        return {path: Entry(state.mode, store.id_of(state.content)) for path, state in side.items() if state}

    before, after = [await store.make_tree(await asyncio.to_thread(entries, side)) for side in sides]
    return before, after


def write_rewrite(folder: str, rewrite: Rewrite) -> None:
    """Change the files, or raise `RefusedError` with none changed. After an `OSError`, some may be.

    All new content is first written beside the project, so a full disk shows before the first file is touched.
    """
    staging, done = Path(folder, STAGING_FOLDER), []
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staged = _stage(staging / "new", folder, rewrite.after, flush=True)
        saved = _stage(staging / "old", folder, rewrite.before, flush=False)  # only to go back after an error
        if changed := [path for path, state in rewrite.before.items() if state and read_file(folder, path) != state]:
            raise RefusedError(Phrase.CHANGED_SINCE_SHOWN.code(file=printable(changed[0])))
        for path in sorted(rewrite.after, key=lambda path: path in staged):  # first what goes, to make room
            if rewrite.before[path] is None and read_file(folder, path) is not None:
                raise FileExistsError(f"{path} has just been made")
            _put(folder, path, staged.get(path))
            done.append(path)
    except OSError as error:
        for path in reversed(done):
            _put(folder, path, saved.get(path))
        raise RefusedError(Phrase.FILES_UNWRITABLE.code(printable(str(error)))) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _stage(staging: Path, folder: str, states: dict[str, FileState | None], *, flush: bool) -> dict[str, Path]:
    staging.mkdir(0o700, parents=True)
    staged = {}
    for number, (path, state) in enumerate(states.items()):
        if state is None:
            continue
        file = staged[path] = staging / str(number)
        if state.mode == LINK:
            file.symlink_to(os.fsdecode(state.content))
            continue
        with file.open("wb") as stream:
            stream.write(state.content)
            if flush:
                stream.flush()
                os.fsync(stream.fileno())
        present = Path(folder, path)
        rights = stat.S_IMODE((present if present.is_file() and not present.is_symlink() else file).stat().st_mode)
        if (state.mode == EXECUTABLE) != bool(rights & stat.S_IXUSR):
            rights = rights | (rights & 0o444) >> 2 if state.mode == EXECUTABLE else rights & ~0o111
        file.chmod(rights)
    return staged


def _put(folder: str, path: str, staged: Path | None) -> None:
    """Move a staged file to its place in one step, or with None delete what is there and the folders left empty."""
    file = Path(folder, path)
    if staged is None:
        file.unlink()
        with contextlib.suppress(OSError):
            for parent in PurePosixPath(path).parents[:-1]:
                Path(folder, parent).rmdir()
        return
    if file.is_dir() and not file.is_symlink():
        for empty in sorted([file, *file.rglob("*")], reverse=True):
            empty.rmdir()
    file.parent.mkdir(parents=True, exist_ok=True)
    replace(staged, file)
