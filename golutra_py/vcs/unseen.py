"""Finds the files that a snapshot's index lacks, and leaves out those that no snapshot may hold."""

import asyncio
import fnmatch
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from golutra_py.protocol.locations import data_dir
from golutra_py.vcs.checkout import parents_of
from golutra_py.vcs.diffs import split_names
from golutra_py.vcs.object_store import ObjectStore

STAGING_FOLDER = ".golutra-py-staging"  # where an undo prepares its files
_EDITED_AT_HOME = (".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".vimrc", ".gitconfig", ".gitignore")
_NEARLY = 0.8
_PRIVATE_AT_HOME = (".*", "Library", "AppData")  # keys, sign-ins, and the CLIs' own conversations


def left_out(store: ObjectStore, root: Path) -> list[str]:
    """Return patterns from `root` for this app's own files, and for the private ones of a home folder in there."""
    data, home = data_dir().resolve(), Path(store.env.get("HOME") or Path.home()).resolve()

    def escaped(folder: Path) -> str:
        return "".join("/" + re.sub(r"[*?[]", r"[\g<0>]", part) for part in folder.relative_to(root).parts)

    patterns = [STAGING_FOLDER, *([escaped(data)] if root in data.parents else [])]
    if home.is_relative_to(root):
        patterns += [f"{escaped(home)}/{name}" for name in _PRIVATE_AT_HOME]
        patterns += [f"!{escaped(home)}/{name}" for name in _EDITED_AT_HOME]
    return patterns


def exclude_options(store: ObjectStore) -> list[str]:
    """Return the options that keep those files out of `git ls-files`."""
    root = store.repository.root if store.repository else Path(store.folder).resolve()
    return [f"--exclude={pattern}" for pattern in left_out(store, root)]


def ignore_settings(store: ObjectStore) -> tuple[str, ...]:
    """Return the options that give the store the user's own list of ignored names."""
    excludes_file = store.repository and store.repository.excludes_file
    return ("-c", f"core.excludesFile={excludes_file}") if excludes_file else ()


async def ignored_now(store: ObjectStore, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    root = {"GIT_WORK_TREE": str(store.repository.root)} if store.repository else {}
    names = os.fsencode("".join(f"./{path}\0" for path in paths))
    found = await store.run(*ignore_settings(store), "check-ignore", "--no-index", "-z", "--stdin", stdin=names, **root)
    return {name.removeprefix("./") for name in split_names(found.output)}


@dataclass
class Unseen:
    """The files and folders outside ignored folders that an index does not have."""

    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)


async def find_unseen(store: ObjectStore, listed: list[str], most: float) -> Unseen:
    """Look into the folders of a listing from `ls-files --others --directory`, but for ignored ones.

    It stops after `most` files. Unlike git, it looks into nested repositories, and it tells ignored files from folders.
    """
    files = [path for path in listed if not path.endswith("/")]
    level = [path.removesuffix("/") for path in listed if path.endswith("/")]
    above = {parent for path in files for parent in parents_of(path)}  # an ignored one may have a tracked file
    ignored = await ignored_now(store, list(above.union(level) - {"."}))
    unseen = Unseen([path for path in files if ignored.isdisjoint(parents_of(path))])
    patterns = left_out(store, Path(store.folder).resolve())
    while (level := [one for one in level if one not in ignored]) and len(unseen.files) <= most:
        unseen.folders += [one for one in level if one != "."]
        files, level = await asyncio.to_thread(_list, store.folder, level, patterns)
        unseen.files += files
        ignored = await ignored_now(store, level)
    return unseen


def _list(root: str, folders: list[str], patterns: list[str]) -> tuple[list[str], list[str]]:
    files: list[str] = []
    inner: list[str] = []
    for folder in folders:
        start = "" if folder == "." else f"{folder}/"
        here = [one for one in patterns if one.count("/") == start.count("/") + 1]
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                for entry in entries:
                    path = start + entry.name
                    if entry.name not in (".git", STAGING_FOLDER) and not (here and _is_left_out(f"/{path}", here)):
                        (inner if entry.is_dir(follow_symlinks=False) else files).append(path)
        except OSError:  # it has gone, or cannot be read
            continue
    return files, inner


def _is_left_out(path: str, patterns: list[str]) -> bool:
    matching = [one for one in patterns if fnmatch.fnmatchcase(path, one.removeprefix("!"))]
    return bool(matching) and not matching[-1].startswith("!")


def heaviest_folder(weights: dict[str, float], candidates: set[str]) -> str | None:
    """Return the deepest of these folders that has nearly as much of the files' weight as any other."""
    sums: dict[str, float] = defaultdict(float)
    for path, weight in weights.items():
        for folder in candidates.intersection(parents_of(path)):
            sums[folder] += weight
    enough = _NEARLY * max(sums.values(), default=0)
    return max((folder for folder in sums if sums[folder] >= enough), key=len, default=None)
