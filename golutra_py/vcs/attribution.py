"""Takes out of the difference between two snapshots what nobody wrote in between."""

import contextlib
import os
import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from golutra_py.vcs.checkout import parents_of
from golutra_py.vcs.diffs import Difference, differing_files, parse_differences, split_names
from golutra_py.vcs.git import run_git
from golutra_py.vcs.object_store import EXECUTABLE, FILE, Entry, ObjectStore
from golutra_py.vcs.repository import read_reflog
from golutra_py.vcs.rewrites import merge_contents
from golutra_py.vcs.snapshots import Snapshot, traits_of
from golutra_py.vcs.unmerged import as_checked_out
from golutra_py.vcs.unseen import ignore_settings

_MAKES_A_COMMIT = re.compile(r"(commit( \((initial|amend)\))?|revert):")
_WRITES_FILES = re.compile(r"checkout|pull|merge|rebase|cherry-pick|am|commit \(")  # others may move only HEAD


class _Move(NamedTuple):
    """A move of HEAD to commits that were not made from the folder's files."""

    old: str
    new: str
    wrote_files: bool  # False if that is not known


async def starting_tree(store: ObjectStore, before: Snapshot, after: Snapshot) -> str:
    """Return the tree that `after` must be compared with to show only the work that was done in the folder.

    That is `before` with the commits that were brought in, and with the files that it could not see.
    """
    if before.tree == after.tree:
        return before.tree
    differences = {one.path: one for one in await differing_files(store, before.tree, after.tree)}
    start = {path: one.old for path, one in differences.items()}
    for move in await _foreign_moves(store, before, after):
        for brought in await _between_commits(store, move.old, move.new):
            if own := differences.get(brought.path):
                start[own.path] = await _with_change(store, start[own.path], brought, own.new, move, before)
    for path in await unseen_in(store, before, [path for path, entry in start.items() if entry is None]):
        start[path] = differences[path].new
    unlisted = [path for path, one in differences.items() if one.new is None and Path(store.folder, path).is_file()]
    start |= dict.fromkeys(await unseen_in(store, after, unlisted))  # not deleted: a fresh index does not have them
    corrections = {path: entry for path, entry in start.items() if entry != differences[path].old}
    return await store.make_tree(corrections, before.tree) if corrections else before.tree


async def ignored_among(store: ObjectStore, trees: list[str], paths: list[str]) -> set[str]:
    """Return those of the paths that any of these trees ignores, and that the project does not track."""
    found = {path for tree in trees for path in await _ignored_in(store, tree, paths)}
    if found and store.repository:
        found -= set(split_names((await run_git(store.env, store.folder, "ls-files", "--cached", "-z")).output))
    return found


async def unseen_in(store: ObjectStore, snapshot: Snapshot, paths: list[str]) -> list[str]:
    """Return those of the paths that may have been there all along, where the snapshot did not look."""
    if snapshot.traits is None:  # it is from before ignored files were kept
        return await _ignored_in(store, snapshot.tree, paths)
    folders = {parent for path in paths for parent in parents_of(path)}
    folders -= (await traits_of(store, snapshot)).folders.keys() if folders else set()
    ignored = set(await _ignored_in(store, snapshot.tree, sorted(folders), are_folders=True))
    return [path for path in paths if not ignored.isdisjoint(parents_of(path))]


async def _foreign_moves(store: ObjectStore, before: Snapshot, after: Snapshot) -> list[_Move]:
    """Return each move of HEAD other than by committing, the oldest first."""
    if before.head_move == after.head_move:
        return []
    reflog = await read_reflog(store.env, store.folder)
    newest = reflog.index(after.head_move) if after.head_move in reflog else 0
    oldest = reflog.index(before.head_move) if before.head_move in reflog else len(reflog)
    commit = _commit_of(store, before)
    moves: list[_Move] = []
    for number, line in enumerate(reversed(reflog[newest:oldest])):
        reached, _, what = line.split(" ", 2)
        was_there = before.is_merging and number == 0 and what.startswith("commit (merge)")
        if not (_MAKES_A_COMMIT.match(what) or was_there or reached == commit):
            # The steps of a rebase are one move, so that the commits which it replays cancel out.
            first = moves.pop() if moves and moves[-1].new == commit else _Move(commit, commit, wrote_files=True)
            moves.append(_Move(first.old, reached, first.wrote_files and bool(_WRITES_FILES.match(what))))
        commit = reached
    return moves


def _commit_of(store: ObjectStore, snapshot: Snapshot) -> str:
    return snapshot.head_move.partition(" ")[0] or store.id_of(b"", b"tree")


async def _between_commits(store: ObjectStore, old: str, new: str) -> list[Difference]:
    within = [f"--relative={store.repository.prefix}"] if store.repository and store.repository.prefix else []
    return parse_differences((await store.run("diff-tree", "-r", "--raw", "-z", *within, old, new)).output)


async def _with_change(
    store: ObjectStore, start: Entry | None, brought: Difference, end: Entry | None, move: _Move, before: Snapshot
) -> Entry | None:
    """Return a file as it would be with a commit's change. An uncommitted edit that the move destroyed stays."""
    path, old, new = brought.path, brought.old, brought.new
    if start == old and (end == new or move.wrote_files):
        return new if end == new or new is None else await _checked_out(store, path, new)
    if any(one.mode not in (FILE, EXECUTABLE) for one in (start, old, new, end) if one):
        return end if end == new else start
    contents = await store.read(one.id for one in (start, end) if one)
    ours, now = (contents[one.id] if one else None for one in (start, end))
    base, theirs = [await as_checked_out(store, path, one) if one else None for one in (old, new)]
    if not (move.wrote_files or now == theirs or await _merged(store, now, base, theirs) == (now,)):
        return start
    merged = await _merged(store, ours, base, theirs)
    if merged is None:
        if now == theirs and not await _is_committed(store, path, start, before):
            return start
        merged = (theirs,)  # what differs from that is the resolution of a conflict
    if (content := merged[0]) is None:
        return None
    await store.keep([content])
    return Entry((new or start or Entry(FILE, "")).mode, store.id_of(content))


async def _merged(
    store: ObjectStore, ours: bytes | None, base: bytes | None, theirs: bytes | None
) -> tuple[bytes | None] | None:
    """Return the one result of a three-way merge, in which None is no file; None if there is a conflict."""
    if ours in (base, theirs):
        return (theirs,)
    merged = None if ours is None or theirs is None else await merge_contents(store, ours, base or b"", theirs)
    return None if merged is None else (merged,)


async def _checked_out(store: ObjectStore, path: str, entry: Entry) -> Entry:
    if entry.mode not in (FILE, EXECUTABLE):
        return entry
    await store.keep([content := await as_checked_out(store, path, entry)])
    return Entry(entry.mode, store.id_of(content))


async def _is_committed(store: ObjectStore, path: str, entry: Entry | None, before: Snapshot) -> bool:
    prefix = store.repository.prefix if store.repository else ""
    found = await store.run("rev-parse", "-q", "--verify", f"{_commit_of(store, before)}:{prefix}{path}")
    return found.output.decode().strip() == (entry.id if entry else "")


async def _ignored_in(store: ObjectStore, tree: str, paths: list[str], *, are_folders: bool = False) -> list[str]:
    """Return those of the paths that the tree's ignore files name."""
    if not paths:
        return []
    prefix, root = (store.repository.prefix, store.repository.root) if store.repository else ("", Path(store.folder))
    names = sorted({str(parent / ".gitignore") for path in paths for parent in PurePosixPath(path).parents})
    asked = os.fsencode("".join(f"{tree}:{name}\n" for name in names if "\n" not in name))
    answers = (await store.git("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=asked)).split(b"\n")
    found = zip((name for name in names if "\n" not in name), answers, strict=False)
    ids = {name: answer.split()[1].decode() for name, answer in found if answer.startswith(b"blob ")}
    contents = await store.read(ids.values()) if ids else {}
    lists = {prefix + name: contents[one] for name, one in ids.items()}
    above = (f"{parent}/.gitignore" for parent in PurePosixPath(prefix).parents)
    lists |= {name: (root / name).read_bytes() for name in above if (root / name).is_file()}
    with store.scratch() as folder:
        for name, patterns in lists.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(patterns)
        for path in paths if are_folders else ():
            with contextlib.suppress(FileExistsError, NotADirectoryError):  # it is an ignore file
                Path(folder, prefix + path).mkdir(parents=True, exist_ok=True)
        arguments = ("-C", folder, *ignore_settings(store), "check-ignore", "--no-index", "-z", "--stdin")
        stdin = os.fsencode("".join(f"./{prefix}{path}\0" for path in paths))
        ignored = await store.run(*arguments, stdin=stdin, GIT_WORK_TREE=folder)
    return [name.removeprefix(f"./{prefix}") for name in split_names(ignored.output)]
