"""Works out how to take back one file's change, or one hunk of it."""

from golutra_py.protocol.changes import Hunk
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.diffs import Comparison, Difference, diff_file, lines_of, printable
from golutra_py.vcs.object_store import SUBMODULE, ObjectStore
from golutra_py.vcs.rewrites import UNREADABLE, FileState, Rewrite, blocked_paths, read_file
from golutra_py.vcs.unmerged import as_checked_out, id_as_committed


async def plan_revert(store: ObjectStore, comparison: Comparison, change: Difference, hunk: int | None) -> Rewrite:
    """Refuse unless the file is still as the new side has it."""
    name, current = printable(change.path), read_file(store.folder, change.path)
    if (
        not change.is_kept
        or current is UNREADABLE
        or any(one.mode == SUBMODULE for one in (change.old, change.new) if one)
    ):
        raise RefusedError(Phrase.CANNOT_REVERT.code(file=name))
    stale = RefusedError(Phrase.CHANGED_SINCE_SHOWN.code(file=name))
    shown_id, current_id = change.new and change.new.id, current and store.id_of(current.content)
    if current and current_id != shown_id and comparison.as_committed:
        current_id = await id_as_committed(store, change.path, current.content)
    if current_id != shown_id:
        raise stale
    old, rewrite = await _old_side(store, comparison, change), Rewrite()
    if hunk is not None and old and current and change.new:
        diff = await diff_file(store, change.described())
        if hunk >= len(diff.hunks) - diff.cut_short:
            raise stale
        if (diff.old_lines, diff.new_lines) != (len(lines_of(old.content)), len(lines_of(current.content))):
            raise RefusedError(Phrase.CANNOT_REVERT.code(file=name))  # a filter stands between the diff and the file
        rewrite.change(change.path, current, current._replace(content=_without(diff.hunks[hunk], old, current)))
    elif change.old_path != change.path and read_file(store.folder, change.old_path):
        raise stale
    else:
        rewrite.change(change.path, current, None if change.old_path != change.path else old)
        if change.old_path != change.path:
            rewrite.change(change.old_path, None, old)
    if blocked_paths(store.folder, rewrite):
        raise stale
    return rewrite


async def _old_side(store: ObjectStore, comparison: Comparison, change: Difference) -> FileState | None:
    if (old := change.old) is None:
        return None
    if comparison.as_committed:
        return FileState(old.mode, await as_checked_out(store, change.old_path, old))
    return FileState(old.mode, (await store.read([old.id]))[old.id])


def _without(hunk: Hunk, old: FileState, current: FileState) -> bytes:
    """Return the content without the hunk. Its context is taken from the file, so those bytes stay as they are."""
    old_lines, lines = lines_of(old.content), lines_of(current.content)
    start = hunk.new_start - 1 if hunk.new_count else hunk.new_start
    restored = [
        lines[line.new_line - 1] if line.new_line else old_lines[line.old_line - 1]
        for line in hunk.lines
        if line.old_line
    ]
    return b"".join([*lines[:start], *restored, *lines[start + hunk.new_count :]])
