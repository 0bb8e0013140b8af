"""Moves a checkout to a later commit, wholly or not at all, and keeps the uncommitted work in it.

Git writes the files first and the branch last. A note in the data folder covers the time between, so that the files
can be put back after a full disk or a kill.
"""

import asyncio
import hashlib
import os
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import data_dir
from golutra_py.vcs.checkout import Checkout, parents_of

# Each of these overrides a setting that would stash the user's work, overwrite it or leave the branch where it is.
_ONLY_FORWARD = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
_BLOCK_BYTES = 512


def _note_file(root: Path) -> Path:
    """Return the file that tells of an unfinished move of the checkout with this root."""
    folder = data_dir() / "merges"
    folder.mkdir(0o700, exist_ok=True)
    return folder / f"{hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]}.forward"


async def files_in_the_way(checkout: Checkout, old: str, new: str) -> list[str]:
    """Return the uncommitted and ignored files that a move from one commit or tree to another would overwrite."""
    changed = set(await checkout.changed_between(old, new))
    folders = {parent for path in changed for parent in parents_of(path)}
    blocking = {
        path
        for path in (entry.removesuffix("/") for entry in await checkout.uncommitted())
        if path in changed or path in folders or not changed.isdisjoint(parents_of(path))
    }
    return sorted(blocking | await files_in_place_of_new(checkout, old, new))


async def files_in_place_of_new(checkout: Checkout, old: str, new: str) -> set[str]:
    """Return the files, ignored ones too, that stand where the move would add a file or folder."""
    added = await checkout.changed_between(old, new, "--diff-filter=A")
    removed = set(await checkout.changed_between(old, new, "--diff-filter=D"))
    candidates = {place for path in added for place in (path, *parents_of(path))} - removed
    return await asyncio.to_thread(_existing_files, checkout.root, candidates, removed)


def _existing_files(root: Path, paths: set[str], removed: set[str]) -> set[str]:
    """Return those of the paths at which there is a file or link, other than one that the move takes away."""
    leaving = {path.casefold() for path in removed}  # a rename may change only the letter case
    return {
        path
        for path in paths
        if ((root / path).is_file() or (root / path).is_symlink())
        and leaving.isdisjoint(place.casefold() for place in (path, *parents_of(path)))
    }


async def fast_forward(checkout: Checkout, old: str, new: str) -> None:
    """Move the branch, index and files from `old`, where they are, to `new`. No file may be in the way."""
    note = write_private(_note_file(checkout.root), f"{old} {new}")
    try:
        await checkout.git("merge", "--quiet", *_ONLY_FORWARD, new)
    except RefusedError:
        await recover(checkout)
        if not await checkout.contains(new):
            raise
    note.unlink(missing_ok=True)


async def recover(checkout: Checkout) -> None:
    """Take back a move that was cut short. A file that somebody has edited since then stays as it is."""
    note = _note_file(checkout.root)
    if not note.exists():
        return
    await checkout.require_at_rest()
    old, new = note.read_text("ascii").split()
    if await checkout.head() == old and await checkout.resolve(f"{new}^{{commit}}"):
        moved = set(await checkout.changed_between(old, new))
        added = set(await checkout.changed_between(old, new, "--diff-filter=A"))
        for path in added:  # first, since that makes room on a full disk
            if await _was_left_by_git(checkout, new, path):
                _remove(checkout.root, path)
        as_new = moved - set(await checkout.paths("diff-index", "--cached", "--name-only", new))
        await checkout.git_on(as_new, "reset", "--quiet", old)
        modified = (moved - added) & set(await checkout.uncommitted())
        written = [path for path in modified if await _was_left_by_git(checkout, new, path)]
        await checkout.git_on(written, "restore", "--worktree", f"--source={old}")
    note.unlink()


async def _was_left_by_git(checkout: Checkout, commit: str, path: str) -> bool:
    """Say whether a file is missing, or is what git writes for this commit or some whole blocks of that."""
    file = checkout.root / path
    if not (file.is_symlink() or file.is_file()):
        return not file.exists()
    whole = (await checkout.run("cat-file", "--filters", f"{commit}:{path}")).output
    present = os.fsencode(file.readlink()) if file.is_symlink() else await asyncio.to_thread(file.read_bytes)
    return present == whole or (len(present) % _BLOCK_BYTES == 0 and whole.startswith(present))


def _remove(root: Path, path: str) -> None:
    """Remove a file, and the folders that were made for it."""
    if (root / path).is_symlink() or (root / path).is_file():
        (root / path).unlink()
        for folder in parents_of(path):
            if any((root / folder).iterdir()):
                break
            (root / folder).rmdir()
