"""Sorts what changed in a folder during a turn by who changed it."""

import asyncio
import os
from dataclasses import dataclass, replace
from pathlib import Path

from golutra_py.protocol.changes import ChangedFile
from golutra_py.protocol.models import Author
from golutra_py.vcs.attribution import ignored_among, starting_tree, unseen_in
from golutra_py.vcs.diffs import Difference, differing_files, printable
from golutra_py.vcs.object_store import EXECUTABLE, FILE, Entry, ObjectStore
from golutra_py.vcs.rewrites import merge_contents
from golutra_py.vcs.snapshots import Snapshot, Snapshots
from golutra_py.vcs.timeline import Span, Version
from golutra_py.work.changes.activity import Activity, Evidence
from golutra_py.work.changes.step_diffs import without_edits
from golutra_py.work.toolchains import is_cache

_MOVED_IN_S = 2.0  # a new file whose content is this much older than the turn was not written in it


class TurnStart(Snapshot, frozen=True):
    """The folder as it would be without a turn. Of a file that is partly the turn's, `tree` lacks the sure part."""

    whole: str | None = None  # without all that may be the turn's, if that is another tree
    unsure: frozenset[str] = frozenset()  # as clients know them, like the next two
    ignored: frozenset[str] = frozenset()
    moved_in: frozenset[str] = frozenset()  # from where no snapshot looks, so that each is the only copy

    def describe(self, difference: Difference) -> ChangedFile:
        file = difference.described()
        file.by = "agent" if self.unsure.isdisjoint((file.path, file.old_path)) else "unsure"
        return file


@dataclass(frozen=True)
class _Edit:
    """One file's way from one version to the next."""

    old: Entry | None
    new: Entry | None
    by: Author


async def turn_start(
    snapshots: Snapshots, before: Snapshot, after: Snapshot, turn: Activity, until: float
) -> TurnStart:
    """Return what `after`, which was taken at `until`, must be compared with to show the turn's changes."""
    store, start = snapshots.store, await starting_tree(snapshots.store, before, after)
    during, evidence = Span(turn.doings.began_at, until), Evidence(turn)
    versions = await snapshots.timeline.versions(before.tree, after.tree, during)
    if not versions:
        return TurnStart(tree=start)
    differences = await differing_files(store, start, after.tree)
    brought = {one.path for one in await differing_files(store, before.tree, start)} if start != before.tree else set()
    # A file that ends as it began may have had an edit of the user's, which the agent took away.
    for path in versions.keys() - brought - {one.path for one in differences}:
        differences.append(Difference(path, path, versions[path][-1].entry, versions[path][-1].entry))
    ignored = await ignored_among(store, [before.tree, after.tree], [one.path for one in differences])
    moved_in = await asyncio.to_thread(_moved_in, store, differences, turn.doings.began_at)
    if beyond_reach := await _beyond_reach(store, before, evidence, differences):
        written = (one.path for one in differences if one.new and versions[one.path])
        moved_in |= {path for path in written if evidence.came_with(path, versions[path][-1].written, beyond_reach)}
    shown, whole, unsure = {}, {}, set()
    for one in differences:
        history = versions[one.path]
        edits = await _edits(
            store, evidence, one, _after_bringing(one, history, during) if one.path in brought else history
        )
        if one.path in brought and len(history) > 1 and all(version.entry != one.old for version in history):
            edits = [replace(edit, by="unsure") for edit in edits]  # its versions cannot be told from what was brought
        if one.path in ignored and one.new and not one.new.is_kept:  # such as a database that a test has used
            edits = [replace(edit, by="other") for edit in edits]
        shown[one.path], whole[one.path] = await _starts(store, one, edits)
        if whole[one.path] != one.new and (shown[one.path] == one.new or one.path in moved_in):
            shown[one.path] = whole[one.path]
            unsure.add(one.path)
    trees = []
    for entries in (shown, whole):
        corrections = {one.path: entries[one.path] for one in differences if entries[one.path] != one.old}
        trees.append(await store.make_tree(corrections, start) if corrections else start)
    return TurnStart(
        tree=trees[0],
        traits=before.traits,
        whole=None if trees[0] == trees[1] else trees[1],
        unsure=frozenset(map(printable, unsure)),
        ignored=frozenset(map(printable, ignored)),
        moved_in=frozenset(map(printable, moved_in & unsure)),
    )


def _after_bringing(file: Difference, history: list[Version], during: Span) -> list[Version]:
    """Return the versions that follow the one which a pull or the like gave, or else only the last."""
    for place, version in reversed(list(enumerate(history))):
        if version.entry == file.old:
            return history[place + 1 :]
    return [Version(file.new, history[-1].written if history else during, during.start)]


async def _beyond_reach(
    store: ObjectStore, before: Snapshot, evidence: Evidence, differences: list[Difference]
) -> set[str]:
    """Return what the turn's commands moved or deleted that no snapshot has: large files, and ignored folders."""
    taken = {path for path in evidence.taken if not is_cache(path)}
    unseen = await unseen_in(store, before, [f"{path}/*" for path in taken])
    changed = {one.path: one for one in differences}
    large = {path for path in taken & changed.keys() if not changed[path].is_kept}
    return large | ({path.removesuffix("/*") for path in unseen} - changed.keys())


async def _edits(store: ObjectStore, evidence: Evidence, file: Difference, history: list[Version]) -> list[_Edit]:
    """Return the file's way through the turn. Where one version holds the agent's edit and more, it is split."""
    edits, old = [], file.old
    for new, written, since in history:
        by = evidence.author(file.path, written, is_last=new == file.new, is_new=old is None)
        acts = evidence.edits(file.path, Span(since, written.end), is_last=new == file.new)
        diffs = [act.diff for act in acts if act.diff]
        if not acts or by == "agent":
            edits.append(_Edit(old, new, by))
        elif len(diffs) < len(acts) or not (new and _are_plain(old, new)):
            edits.append(
                _Edit(old, new, "agent" if evidence.edits(file.path, written, is_last=new == file.new) else "unsure")
            )
        else:
            rest = await _without(store, old, new, diffs)
            edits += [_Edit(old, rest, "unsure"), _Edit(rest, new, "agent")]
        old = new
    return [edit for edit in edits if edit.old != edit.new]


async def _without(store: ObjectStore, old: Entry | None, new: Entry, diffs: list[str]) -> Entry | None:
    """Return the file without the edits that these diffs show, or as it is if they cannot be told from others."""
    contents = await store.read(one.id for one in (old, new) if one)
    was = contents[old.id] if old else b""
    rest = await asyncio.to_thread(without_edits, was, contents[new.id], diffs)
    if rest == was:
        return old
    return new if rest is None or old is None else await _kept(store, old.mode, rest)


async def _starts(store: ObjectStore, file: Difference, edits: list[_Edit]) -> tuple[Entry | None, Entry | None]:
    """Return the file without what is surely the turn's, and without all that may be."""
    found = []
    for taken, otherwise in (({"agent"}, file.new), ({"agent", "unsure"}, file.old)):
        entry = file.new
        for edit in reversed([edit for edit in edits if edit.by in taken]):
            if entry == edit.new:
                entry = edit.old
            elif (merged := await _merged(store, entry, edit.new, edit.old)) is None:
                entry = otherwise
                break
            else:
                entry = merged
        found.append(entry)
    return found[0], found[1]


async def _merged(store: ObjectStore, ours: Entry | None, base: Entry | None, theirs: Entry | None) -> Entry | None:
    if not (ours and base and theirs and _are_plain(ours, base, theirs)):
        return None
    contents = await store.read([ours.id, base.id, theirs.id])
    merged = await merge_contents(store, contents[ours.id], contents[base.id], contents[theirs.id])
    return None if merged is None else await _kept(store, theirs.mode if ours.mode == base.mode else ours.mode, merged)


async def _kept(store: ObjectStore, mode: str, content: bytes) -> Entry:
    await store.keep([content])
    return Entry(mode, store.id_of(content))


def _are_plain(*entries: Entry | None) -> bool:
    return all(entry.mode in (FILE, EXECUTABLE) for entry in entries if entry)


def _moved_in(store: ObjectStore, differences: list[Difference], began_at: float) -> set[str]:
    """Return the files with content that is older than the turn, and that no other file had before it."""
    went = {one.old.id for one in differences if one.old}

    def is_old(path: str) -> bool:
        file = Path(store.folder, path)
        return os.path.lexists(file) and file.lstat().st_mtime < began_at - _MOVED_IN_S

    return {one.path for one in differences if one.new and one.new.id not in went and is_old(one.path)}
