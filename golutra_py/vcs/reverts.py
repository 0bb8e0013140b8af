"""Works out how to take back one file's change, or one hunk of it."""

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.diffs import Comparison, Difference, diff_file, lines_of, printable
from golutra_py.vcs.object_store import SUBMODULE, ObjectStore
from golutra_py.vcs.rewrites import UNREADABLE, FileState, Rewrite, blocked_paths, merge_states, read_file
from golutra_py.vcs.unmerged import as_checked_out, id_as_committed


async def plan_revert(
    store: ObjectStore, comparison: Comparison, change: Difference, hunk: int | None, last_revert: str | None
) -> Rewrite:
    """Refuse unless the file is still as the new side has it, or as it is in the tree that the `last_revert` left."""
    name, current = printable(change.path), read_file(store.folder, change.path)
    sides = filter(None, (change.old, change.new))
    if any(path.startswith("../") for path in (change.path, change.old_path)):
        raise RefusedError(Phrase.REVERT_OUTSIDE.code(file=name))
    if current is UNREADABLE or any(side.mode == SUBMODULE for side in sides):  # placeholders have that mode too
        raise RefusedError(Phrase.CANNOT_REVERT.code(file=name))
    stale = RefusedError(Phrase.CHANGED_SINCE_SHOWN.code(file=name))
    if await _is_as_shown(store, comparison, change, current):
        shown = current
    elif current and change.new and last_revert and await _is_in(store, last_revert, change.path, current):
        shown = FileState(change.new.mode, (await store.read([change.new.id]))[change.new.id])
    else:
        raise stale
    path, result = change.old_path, await _old_side(store, comparison, change)
    if hunk is not None and result and shown:
        path, result = change.path, await _without_hunk(store, change, hunk, result, shown)
    if current != shown and (result := await merge_states(store, current, shown, result)) is None:
        raise stale
    rewrite = Rewrite()
    if path == change.path:
        rewrite.change(path, current, result)
    elif read_file(store.folder, path) is None:
        rewrite.change(change.path, current, None)
        rewrite.change(path, None, result)
    if not rewrite.after or blocked_paths(store.folder, rewrite):
        raise stale
    return rewrite


async def _is_as_shown(
    store: ObjectStore, comparison: Comparison, change: Difference, current: FileState | None
) -> bool:
    if current is None or change.new is None:
        return current is None and change.new is None
    if store.id_of(current.content) == change.new.id:
        return True
    return comparison.as_committed and await id_as_committed(store, change.path, current.content) == change.new.id


async def _is_in(store: ObjectStore, tree: str, path: str, current: FileState) -> bool:
    found = await store.run("rev-parse", "-q", "--verify", f"{tree}:{path}")
    return found.output.decode().strip() == store.id_of(current.content)


async def _old_side(store: ObjectStore, comparison: Comparison, change: Difference) -> FileState | None:
    if (old := change.old) is None:
        return None
    if comparison.as_committed:
        return FileState(old.mode, await as_checked_out(store, change.old_path, old))
    return FileState(old.mode, (await store.read([old.id]))[old.id])


async def _without_hunk(
    store: ObjectStore, change: Difference, place: int, old: FileState, shown: FileState
) -> FileState:
    """Return the file without a hunk. The hunk's context is taken from the file, so those bytes stay as they are."""
    diff, old_lines, lines = await diff_file(store, change.described()), lines_of(old.content), lines_of(shown.content)
    # The counts differ if a filter, such as that of LFS, stands between the diff and the file.
    if place >= len(diff.hunks) - diff.cut_short or (diff.old_lines, diff.new_lines) != (len(old_lines), len(lines)):
        raise RefusedError(Phrase.CANNOT_REVERT.code(file=printable(change.path)))
    hunk = diff.hunks[place]
    start = hunk.new_start - 1 if hunk.new_count else hunk.new_start
    restored = [
        lines[line.new_line - 1] if line.new_line else old_lines[line.old_line - 1]
        for line in hunk.lines
        if line.old_line
    ]
    return shown._replace(content=b"".join([*lines[:start], *restored, *lines[start + hunk.new_count :]]))
