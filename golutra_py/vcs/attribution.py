"""Takes out of the difference between two snapshots what nobody wrote in between."""

import os
import re
from pathlib import Path, PurePosixPath

from golutra_py.vcs.diffs import Difference, differing_files, parse_differences, split_names
from golutra_py.vcs.object_store import EXECUTABLE, FILE, Entry, ObjectStore
from golutra_py.vcs.repository import read_reflog
from golutra_py.vcs.rewrites import merge_contents
from golutra_py.vcs.snapshots import Snapshot, ignore_settings
from golutra_py.vcs.unmerged import as_checked_out

_BRINGS_OTHERS_WORK = re.compile(r"checkout|pull|merge|rebase|commit \(merge\)")


async def starting_tree(store: ObjectStore, before: Snapshot, after: Snapshot) -> str:
    """Return the tree that `after` must be compared with to show only the work that was done in the folder.

    That is `before` with what a pull, a merge or a change of branch brought, and with the files that it ignored.
    """
    if before.tree == after.tree:
        return before.tree
    differences = {one.path: one for one in await differing_files(store, before.tree, after.tree)}
    start = {path: one.old for path, one in differences.items()}
    for old_commit, new_commit in await _foreign_moves(store, before, after):
        for brought in await _between_commits(store, old_commit, new_commit):
            if own := differences.get(brought.path):
                start[brought.path] = await _with_change(store, start[brought.path], brought, own.new)
    for path in await _ignored_in(store, before.tree, [path for path, entry in start.items() if entry is None]):
        start[path] = differences[path].new
    unlisted = [path for path, one in differences.items() if one.new is None and Path(store.folder, path).is_file()]
    start |= dict.fromkeys(await _ignored_in(store, after.tree, unlisted))  # not deleted: a fresh index ignores them
    corrections = {path: entry for path, entry in start.items() if entry != differences[path].old}
    return await store.make_tree(corrections, before.tree) if corrections else before.tree


async def _foreign_moves(store: ObjectStore, before: Snapshot, after: Snapshot) -> list[tuple[str, str]]:
    """Return the commits between which HEAD moved other than by committing, the oldest move first."""
    if before.head_move == after.head_move:
        return []
    reflog = await read_reflog(store.env, store.folder)
    newest = reflog.index(after.head_move) if after.head_move in reflog else 0
    oldest = reflog.index(before.head_move) if before.head_move in reflog else len(reflog)
    commit = before.head_move.partition(" ")[0] or store.id_of(b"", b"tree")
    moves: list[tuple[str, str]] = []
    for line in reversed(reflog[newest:oldest]):
        reached, _, what = line.split(" ", 2)
        if _BRINGS_OTHERS_WORK.match(what):
            # The steps of a rebase are one move, so that the commits which it replays cancel out.
            moves.append((moves.pop()[0] if moves and moves[-1][1] == commit else commit, reached))
        commit = reached
    return moves


async def _between_commits(store: ObjectStore, old: str, new: str) -> list[Difference]:
    within = [f"--relative={store.repository.prefix}"] if store.repository and store.repository.prefix else []
    return parse_differences(await store.git("diff-tree", "-r", "--raw", "-z", *within, old, new))


async def _with_change(store: ObjectStore, start: Entry | None, brought: Difference, end: Entry | None) -> Entry | None:
    """Return a file as it would be with a commit's change. Where that cannot be told, it counts as unchanged."""
    old, new = brought.old, brought.new
    if end == new or (start == old is not None):
        return new
    if new is None or end is None or any(one.mode not in (FILE, EXECUTABLE) for one in (start, old, new, end) if one):
        return end
    ours = (await store.read([start.id]))[start.id] if start else b""
    base = await as_checked_out(store, brought.path, old) if old else b""
    merged = await merge_contents(store, ours, base, await as_checked_out(store, brought.path, new))
    if merged is None or store.id_of(merged) == end.id:
        return end
    await store.keep([merged])
    return Entry(new.mode, store.id_of(merged))


async def _ignored_in(store: ObjectStore, tree: str, paths: list[str]) -> list[str]:
    """Return those of the paths that the tree's ignore files name. They may have been there all along, unseen."""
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
        arguments = ("-C", folder, *ignore_settings(store), "check-ignore", "--no-index", "-z", "--stdin")
        stdin = os.fsencode("".join(f"./{prefix}{path}\0" for path in paths))
        ignored = await store.run(*arguments, stdin=stdin, GIT_WORK_TREE=folder)
    return [name.removeprefix(f"./{prefix}") for name in split_names(ignored.output)]
