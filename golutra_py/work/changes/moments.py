"""Reads a folder's files as they were after a turn, and writes them into a new worktree."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from golutra_py.storage.members import StoredMember
from golutra_py.storage.turns import Turn
from golutra_py.storage.work import StoredWork
from golutra_py.vcs import worktrees
from golutra_py.vcs.attribution import ignored_among
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.diffs import Difference, differing_files, printable
from golutra_py.vcs.object_store import SUBMODULE
from golutra_py.vcs.rewrites import FileState, Rewrite, read_file, write_rewrite
from golutra_py.vcs.snapshots import Snapshot
from golutra_py.work.changes.tracker import ChangeTracker


@dataclass(frozen=True)
class FilesOfAMoment:
    """A commit, and how the files differed from it. Ignored files are left to the set-up, as in any worktree."""

    commit: str
    base: str  # of the work that they held
    target: str | None  # None for the user's present branch
    states: dict[str, FileState | None]
    not_kept: list[str]
    is_of_a_subfolder: bool  # so it knows nothing of the files beside that
    is_exact: bool  # or else the turn has no record, and these are the files as they are now

    async def write_to(self, new: worktrees.NewWorktree) -> worktrees.NewWorktree:
        """Write them into a worktree that was just made at that commit, as work that its set-up did not bring."""

        def write(folder: str) -> None:
            rewrite = Rewrite()
            for path, state in self.states.items():
                rewrite.change(path, read_file(folder, path), state)
            write_rewrite(folder, rewrite)

        await asyncio.to_thread(write, str(Path(new.path, new.subfolder)))
        return new._replace(base=self.base, belongings=new.belongings.with_ignored([]))


async def files_after(
    tracker: ChangeTracker, member: StoredMember, turn: Turn, work: StoredWork | None, changed: set[str]
) -> FilesOfAMoment:
    """`changed` has the paths that the member's turns changed, since a snapshot cannot tell that of a large file."""
    user = await tracker.workplaces.of_user(member.workspace_id)
    present = await worktrees.require_a_commit(user.folder, user.env)
    folder, own = await tracker.open(member), await Checkout.at(user.folder, user.env)
    objects = folder.objects
    stored = turn.snapshot_after
    snapshot = Snapshot.model_validate_json(stored) if stored else await folder.snapshots.take()
    commit = snapshot.head_move.partition(" ")[0] or present
    prefix = objects.repository.prefix if objects.repository else ""
    committed = await own.resolve(f"{commit}:{prefix}") if prefix else await own.tree_of(commit)
    differences = await differing_files(objects, committed or objects.id_of(b"", b"tree"), snapshot.tree)
    ignored = await ignored_among(objects, [snapshot.tree], [one.path for one in differences if one.old is None])
    files = [one for one in differences if one.path not in ignored and not _is_submodule(one)]
    kept = [one for one in files if one.new is None or one.new.is_kept]
    contents = await objects.read(one.new.id for one in kept if one.new)
    bases = [base for base in (work.bases if work else []) if await own.contains(base, within=commit)]
    if work and not bases:  # its work has been merged since, and it has begun anew
        bases = [await own.merge_base(work.bases[-1], commit)]
    return FilesOfAMoment(
        commit=commit,
        base=bases[-1] if bases else commit,
        target=work.target if work else None,
        states={one.path: one.new and FileState(one.new.mode, contents[one.new.id]) for one in kept},
        not_kept=[
            printable(one.path)
            for one in files
            if one.new and not one.new.is_kept and (not one.old or printable(one.path) in changed)
        ],
        is_of_a_subfolder=bool(prefix),
        is_exact=stored is not None,
    )


def _is_submodule(difference: Difference) -> bool:
    return any(side.mode == SUBMODULE and side.is_kept for side in (difference.old, difference.new) if side)
