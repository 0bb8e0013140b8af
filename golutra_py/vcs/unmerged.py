"""Compares a folder with a commit, as `git add -A` and `git diff --cached` would, but writes nothing to the project."""

import asyncio
import contextlib
import os
import posixpath
import shutil
from dataclasses import replace
from pathlib import Path

from golutra_py.sandbox.policy import Access
from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.diffs import Comparison, compare, leaving_out, parse_differences, split_names
from golutra_py.vcs.git import run_git
from golutra_py.vcs.index_updates import IndexUpdate, apply, examine, is_too_much, too_much
from golutra_py.vcs.object_store import FILE_BYTES, LINK, SUBMODULE, Entry, ObjectStore
from golutra_py.vcs.unseen import exclude_options

_SETTINGS = (
    *("core.splitIndex=false", "core.fsmonitor=false", f"core.hooksPath={os.devnull}", "core.safecrlf=false"),
    *("core.quotePath=false", f"core.bigFileThreshold={FILE_BYTES}"),
)


async def _project_git(store: ObjectStore, *arguments: str, stdin: bytes | None = None, **variables: str) -> bytes:
    """Run git with the project's settings and filters. The objects that it writes go to the store."""
    variables |= {"GIT_OBJECT_DIRECTORY": str(store.directory / "objects"), **store.borrowed_objects()}
    options = (part for setting in _SETTINGS for part in ("-c", setting))
    sandbox = store.sandbox_for_filters
    if sandbox and "GIT_INDEX_FILE" in variables:
        sandbox = sandbox.granting(Access.WRITE, Path(variables["GIT_INDEX_FILE"]).parent)
    found = await run_git(
        store.env, store.folder, *options, *arguments, stdin=stdin, variables=variables, sandbox=sandbox
    )
    return found.require()


async def compare_with_commit(
    store: ObjectStore, commit: str, belongings: Belongings | None, *, with_patch: bool
) -> Comparison:
    """Compare the folder with a commit. With a worktree's `belongings`, all of it is compared, without those."""
    repository = store.repository
    assert repository is not None
    prefix = "" if belongings else repository.prefix
    folder = repository.root / prefix
    with store.scratch() as scratch:
        index = str(Path(scratch, "index"))

        async def git(*arguments: str, stdin: bytes | None = None) -> bytes:
            options = ("-C", str(folder), *_lfs_in(store))
            return await _project_git(store, *options, *arguments, stdin=stdin, GIT_INDEX_FILE=index)

        async def diff(*options: str, leave_out: list[str] | None = None) -> bytes:
            options = ("--cached", "--relative", "--ignore-submodules=none", *options)
            return await git("diff-index", *options, commit, *leaving_out(leave_out))

        with contextlib.suppress(FileNotFoundError):
            await asyncio.to_thread(shutil.copy2, repository.git_dir / "index", index)  # git goes by its time
        changed = parse_differences(await git("diff-files", "--raw", "-z", "--relative", "--ignore-submodules=dirty"))
        new_paths = split_names(await git("ls-files", "--others", "--exclude-standard", *exclude_options(store), "-z"))
        if belongings:
            new_paths = [path for path in new_paths if not belongings.has_untracked(folder, path.removesuffix("/"))]
        files = [path for path in new_paths if not path.endswith("/")]
        update = await asyncio.to_thread(examine, store, changed, files, folder)
        if is_too_much([update.sizes.get(path, 0) for path in files]):
            raise too_much()
        nested = (path.removesuffix("/") for path in new_paths if path.endswith("/"))
        update.entries |= {path: Entry(SUBMODULE, store.id_of(os.fsencode(path))) for path in nested}
        await apply(store, update, git, prefix, folder)
        if belongings:
            taken_out = belongings.to_take_out(folder, parse_differences(await diff("--raw", "-z")))
            await apply(store, IndexUpdate(entries=taken_out), git, prefix)
        comparison = replace(await compare(diff, with_patch=with_patch), as_committed=True)
    return comparison.seen_from(repository.prefix) if belongings else comparison


async def as_checked_out(store: ObjectStore, path: str, entry: Entry) -> bytes:
    """Return committed content as a checkout would write it at that path: filtered, and with its line ends."""
    assert store.repository is not None
    how = (
        ["blob"]
        if entry.mode == LINK
        else ["--filters", f"--path={posixpath.normpath(store.repository.prefix + path)}"]
    )
    return await _project_git(store, "cat-file", *how, entry.id)


async def id_as_committed(store: ObjectStore, path: str, content: bytes) -> str:
    """Return the id that this content would get in a commit."""
    found = await _project_git(store, *_lfs_in(store), "hash-object", f"--path={path}", "--stdin", stdin=content)
    return found.decode().strip()


def _lfs_in(store: ObjectStore) -> tuple[str, str]:
    """Return the option that keeps Git LFS from copying a file into the project's repository."""
    return "-c", f"lfs.storage={store.directory / 'lfs'}"
