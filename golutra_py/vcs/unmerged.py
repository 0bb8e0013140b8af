"""Compares a folder with a commit, as `git add -A` and `git diff --cached` would, but writes nothing to the project."""

import asyncio
import contextlib
import os
import shutil
from dataclasses import replace
from pathlib import Path

from golutra_py.vcs.diffs import Comparison, compare, leaving_out, parse_differences, split_names
from golutra_py.vcs.git import run_git
from golutra_py.vcs.object_store import FILE_BYTES, LINK, SUBMODULE, Entry, ObjectStore
from golutra_py.vcs.repository import head_commit
from golutra_py.vcs.snapshots import examine, is_too_much, own_files, too_much

_SETTINGS = (
    *("core.splitIndex=false", "core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.safecrlf=false"),
    *("core.quotePath=false", f"core.bigFileThreshold={FILE_BYTES}"),
)


async def merge_base(store: ObjectStore, workspace: str) -> str:
    """Return the last commit that the folder has in common with the workspace; before any, the empty tree."""
    own = await head_commit(store.env, store.folder)
    if own and workspace != store.folder and (theirs := await head_commit(store.env, workspace)):
        own = (await run_git(store.env, store.folder, "merge-base", own, theirs)).output.decode().strip() or own
    return own or store.id_of(b"", b"tree")


async def _project_git(store: ObjectStore, *arguments: str, stdin: bytes | None = None, **variables: str) -> bytes:
    """Run git with the project's settings and filters. The objects that it writes go to the store."""
    variables |= {"GIT_OBJECT_DIRECTORY": str(store.directory / "objects"), **store.borrowed_objects(older=True)}
    options = (part for setting in _SETTINGS for part in ("-c", setting))
    return (await run_git(store.env, store.folder, *options, *arguments, stdin=stdin, variables=variables)).require()


async def compare_with_commit(store: ObjectStore, commit: str, *, with_patch: bool) -> Comparison:
    repository = store.repository
    assert repository is not None
    with store.scratch() as scratch:
        index = str(Path(scratch, "index"))

        async def git(*arguments: str, stdin: bytes | None = None) -> bytes:
            return await _project_git(store, *_lfs_in(store), *arguments, stdin=stdin, GIT_INDEX_FILE=index)

        async def diff(*options: str, leave_out: list[str] | None = None) -> bytes:
            return await git("diff-index", "--cached", "--relative", *options, commit, *leaving_out(leave_out))

        with contextlib.suppress(FileNotFoundError):
            await asyncio.to_thread(shutil.copy2, repository.git_dir / "index", index)  # git goes by its time
        changed = parse_differences(await git("diff-files", "--raw", "-z", "--relative", "--ignore-submodules=dirty"))
        new_paths = split_names(await git("ls-files", "--others", "--exclude-standard", *own_files(store), "-z"))
        files = [path for path in new_paths if not path.endswith("/")]
        update = await asyncio.to_thread(examine, store, changed, files)
        if is_too_much([update.sizes.get(path, 0) for path in files]):
            raise too_much()
        nested = (path.removesuffix("/") for path in new_paths if path.endswith("/"))
        entries = update.entries | {path: Entry(SUBMODULE, store.id_of(os.fsencode(path))) for path in nested}
        if entries:
            from_root = {repository.prefix + path: entry for path, entry in entries.items()}
            await git("update-index", "-z", "--index-info", stdin=store.index_info(from_root))
        if update.sizes:
            names = os.fsencode("".join(f"{path}\0" for path in update.sizes))
            await git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
        return replace(await compare(diff, with_patch=with_patch), as_committed=True)


async def as_checked_out(store: ObjectStore, path: str, entry: Entry) -> bytes:
    """Return committed content as a checkout would write it at that path: filtered, and with its line ends."""
    assert store.repository is not None
    how = ["blob"] if entry.mode == LINK else ["--filters", f"--path={store.repository.prefix}{path}"]
    return await _project_git(store, "cat-file", *how, entry.id)


async def id_as_committed(store: ObjectStore, path: str, content: bytes) -> str:
    """Return the id that this content would get in a commit."""
    found = await _project_git(store, *_lfs_in(store), "hash-object", f"--path={path}", "--stdin", stdin=content)
    return found.decode().strip()


def _lfs_in(store: ObjectStore) -> tuple[str, str]:
    """Return the option that keeps Git LFS from copying a file into the project's repository."""
    return "-c", f"lfs.storage={store.directory / 'lfs'}"
