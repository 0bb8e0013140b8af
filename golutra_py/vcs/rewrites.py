"""Carries the change between two trees over to a folder as it is now: three-way, and all or nothing."""

import asyncio
import contextlib
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import flush_drive, replace
from golutra_py.protocol.locations import folded
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.checkout import parents_of
from golutra_py.vcs.diffs import Difference, differing_files, printable
from golutra_py.vcs.object_store import EXECUTABLE, FILE, FILE_BYTES, LINK, Entry, ObjectStore, delete_folder
from golutra_py.vcs.traits import Traits, folder_rights
from golutra_py.vcs.unseen import STAGING_FOLDER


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
    traits_before: Traits = field(default_factory=Traits)  # of those files, and of the folders around them
    traits_after: Traits = field(default_factory=Traits)

    def change(self, path: str, before: FileState | None, after: FileState | None) -> None:
        before = self.before.pop(path, before)
        self.after.pop(path, None)
        if before != after:
            self.before[path], self.after[path] = before, after


def read_file(folder: str, path: str) -> FileState | None:
    """Return what is at that very path: a folder, or a file behind a symbolic link, counts as nothing."""
    file = Path(folder, path)
    if any(Path(folder, parent).is_symlink() for parent in parents_of(path)):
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


async def plan_rewrite(
    store: ObjectStore,
    source: str,
    target: str,
    *,
    renames: bool = True,
    only: Callable[[Difference], bool] = lambda _: True,
    onto: Rewrite | None = None,
) -> Rewrite:
    """Work out what the folder becomes with the change from the tree `source` to `target`. Nothing is written.

    With `onto`, the change comes after that rewrite and is added to it.
    """
    rewrite, differences = onto or Rewrite(), await differing_files(store, source, target, renames=renames)
    differences = [one for one in differences if one.path != STAGING_FOLDER and only(one)]
    rewrite.not_kept |= {path for one in differences if not one.is_kept for path in (one.old_path, one.path)}
    differences = [one for one in differences if one.is_kept]
    contents = await store.read(side.id for one in differences for side in (one.old, one.new) if side)
    paths = {path for one in differences for path in (one.old_path, one.path)}
    now = await asyncio.to_thread(lambda: {path: read_file(store.folder, path) for path in paths}) | rewrite.after
    for one in differences:
        old, new = (side and FileState(side.mode, contents[side.id]) for side in (one.old, one.new))
        await _plan_file(store, rewrite, one, now, old, new)
    return rewrite


async def plan_reversal(store: ObjectStore, kept: list[tuple[str, str]], *, renames: bool = True) -> Rewrite:
    """Plan the way from the first to the second tree of each of these pairs from `keep_rewrite`, in their order."""
    rewrite, source, target = Rewrite(), Traits(), Traits()
    for pair in kept:
        await plan_rewrite(store, *pair, renames=renames, onto=rewrite)
        for tree, traits in zip(pair, (source, target), strict=True):
            if text := (await store.run("cat-file", "blob", f"{tree}:{STAGING_FOLDER}")).output:
                traits.update(Traits.from_json(text))
    return await with_traits(store.folder, rewrite, source, target)


async def with_traits(folder: str, rewrite: Rewrite, source: Traits, target: Traits) -> Rewrite:
    """Complete a plan: what is in its way, and how permissions, folders and links go from `source` to `target`."""
    await asyncio.to_thread(_plan_traits, folder, rewrite, source, target)
    rewrite.conflicts |= await asyncio.to_thread(blocked_paths, folder, rewrite)
    return rewrite


def _plan_traits(folder: str, rewrite: Rewrite, source: Traits, target: Traits) -> None:
    before, after = rewrite.traits_before, rewrite.traits_after
    for path, state in rewrite.before.items():
        if state and state is not UNREADABLE:
            before.note_file(path, Path(folder, path).lstat())
        is_as_left = state is None or before.rights.get(path) == source.rights.get(path)
        was_only_between = None if state else source.rights.get(path)
        if rights := (target if is_as_left else before).rights.get(path) or was_only_between:
            after.rights[path] = rights
        if inode := target.inodes.get(path):
            after.inodes |= {name: inode for name, other in target.inodes.items() if other == inode}
    around = {parent for path in rewrite.after for parent in parents_of(path)}

    def with_inner(traits: Traits, other: Traits) -> list[str]:
        """Return those folders, and all that are in the ones that only this side has."""
        own = around - other.folders.keys()
        return [path for path in traits.folders if path in around or not own.isdisjoint(parents_of(path))]

    before.folders = folder_rights(folder, list({*around, *with_inner(source, target)}))
    after.folders = {path: target.folders[path] for path in with_inner(target, source)}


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
        parents, file = [Path(folder, parent) for parent in parents_of(path)], Path(folder, path)
        if going.intersection(parents):
            return False
        return any(map(stays, parents)) or (file.is_dir() and any(map(stays, file.rglob("*"))))

    return {path for path, state in rewrite.after.items() if state and not rewrite.before[path] and is_blocked(path)}


async def keep_rewrite(store: ObjectStore, rewrite: Rewrite) -> tuple[str, str]:
    """Store both sides, and return them as trees. With these, a rewrite can be finished or taken back."""
    pairs = (rewrite.before, rewrite.traits_before), (rewrite.after, rewrite.traits_after)
    sides = [states | {STAGING_FOLDER: FileState(FILE, traits.as_json())} for states, traits in pairs]  # no file's name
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
        delete_folder(staging)
        staged = _stage(staging / "new", rewrite.after, rewrite.traits_after, flush=True)
        saved = _stage(staging / "old", rewrite.before, rewrite.traits_before, flush=False)  # to go back after an error
        if changed := [path for path, state in rewrite.before.items() if state and read_file(folder, path) != state]:
            raise RefusedError(Phrase.CHANGED_SINCE_SHOWN.code(file=printable(changed[0])))
        for path in sorted(rewrite.after, key=lambda path: path in staged):  # first what goes, to make room
            if rewrite.before[path] is None and read_file(folder, path) is not None:
                raise FileExistsError(f"{path} has just been made")
            with _unprotected(Path(folder, path)):
                _put(folder, path, staged.get(path), rewrite.traits_after)
            done.append(path)
    except OSError as error:
        for path in reversed(done):
            with _unprotected(Path(folder, path)):
                _put(folder, path, saved.get(path), rewrite.traits_before)
        raise RefusedError(Phrase.FILES_UNWRITABLE.code(printable(str(error)))) from error
    finally:
        delete_folder(staging)
    _respell_folders(folder, rewrite)
    _settle_folders(folder, rewrite.traits_before.folders, rewrite.traits_after.folders)


def write_rewrites(by_folder: dict[str, Rewrite]) -> None:
    """Change the files of several folders, or raise `RefusedError` with none changed."""
    with contextlib.ExitStack() as way_back:
        for folder, one in by_folder.items():
            write_rewrite(folder, one)
            back = Rewrite(one.after, one.before, traits_before=one.traits_after, traits_after=one.traits_before)
            way_back.callback(write_rewrite, folder, back)
        way_back.pop_all()


def _stage(staging: Path, states: dict[str, FileState | None], traits: Traits, *, flush: bool) -> dict[str, Path]:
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
        rights = traits.rights.get(path) or stat.S_IMODE(file.stat().st_mode)
        if (state.mode == EXECUTABLE) != bool(rights & stat.S_IXUSR):
            rights = rights | (rights & 0o444) >> 2 if state.mode == EXECUTABLE else rights & ~0o111
        file.chmod(rights)
    if flush:
        flush_drive(staging)
    return staged


@contextlib.contextmanager
def _unprotected(file: Path) -> Iterator[None]:
    """Let a read-only file be deleted or replaced, which Windows refuses. If that fails, it stays read-only."""
    is_protected = os.name == "nt" and not file.is_symlink() and file.is_file() and not os.access(file, os.W_OK)
    if is_protected:
        file.chmod(0o666)
    try:
        yield
    except OSError:
        if is_protected:
            file.chmod(0o444)
        raise


def _put(folder: str, path: str, staged: Path | None, traits: Traits) -> None:
    """Move a staged file to its place in one step, or with None delete what is there."""
    file = Path(folder, path)
    if staged is None:
        return file.unlink()
    if file.is_dir() and not file.is_symlink():
        for empty in sorted([file, *file.rglob("*")], reverse=True):
            empty.rmdir()
    for parent in reversed(parents_of(path)):
        Path(folder, parent).mkdir(traits.folders.get(parent, 0o777) | stat.S_IRWXU, exist_ok=True)
    inode = None if staged.is_symlink() else traits.inodes.get(path)
    if inode and not file.is_symlink() and file.exists() and file.stat().st_ino == inode:
        shutil.copy(staged, file)  # in place, since its other names were changed with it
        return None
    for twin in (name for name, other in traits.inodes.items() if other == inode and name != path):
        if (state := read_file(folder, twin)) and state == read_file(str(staged.parent), staged.name):
            staged.unlink()
            os.link(Path(folder, twin), staged)
            break
    return replace(staged, file)


def _respell_folders(folder: str, rewrite: Rewrite) -> None:
    """Rename the folders of which only the letter case is to change, on a disk that takes both names for one."""
    gone = {folded(path): path for path, state in rewrite.after.items() if state is None}
    moved = [(gone[folded(path)], path) for path, state in rewrite.after.items() if state and folded(path) in gone]
    for old, new in sorted({pair for paths in moved for pair in zip(*map(parents_of, paths), strict=True)}):
        if old != new and _differ_only_in_case(folder, old, new):
            with contextlib.suppress(OSError):
                Path(folder, old).rename(Path(folder, new))


def _settle_folders(folder: str, before: dict[str, int], after: dict[str, int]) -> None:
    """Remove the folders that are to go if they are empty, and give those that come back their permissions."""
    for path in sorted(before.keys() - after.keys(), reverse=True):
        with contextlib.suppress(OSError):
            Path(folder, path).rmdir()
    for path in sorted(after.keys() - before.keys()):
        with contextlib.suppress(OSError):
            if not any(Path(folder, one).is_symlink() for one in (path, *parents_of(path))):
                Path(folder, path).mkdir(exist_ok=True)
                Path(folder, path).chmod(after[path])
