"""What git must write for a confined process, and what would let that process choose the programs that git runs."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from golutra_py.sandbox.policy import Access
from golutra_py.terminal.programs import which
from golutra_py.vcs.checkout import Checkout, split_paths
from golutra_py.vcs.git import run_git
from golutra_py.vcs.object_store import delete_folder

_REDIRECTIONS = ("commondir", "config.worktree")  # in a git folder, they choose its settings
_NOT_PASSED_ON = re.compile(r"(include|includeif|credential|sendemail|github)\..*|http\..*(extraheader|cookiefile)")
_FILE_SETTINGS = ("core.excludesfile", "core.attributesfile", "core.hookspath", "commit.template")


class CommitPaths(NamedTuple):
    """What git writes outside a worktree to commit there."""

    folders: tuple[Path, ...] = ()
    settings: tuple[Path, ...] = ()  # in those folders, but whoever writes them chooses git's config and hooks


def commit_paths(worktree: Checkout, branch_prefix: str) -> CommitPaths:
    """Return the least that a sandbox must open for commits in a worktree, on branches with that prefix."""
    own, common = worktree.git_dir, worktree.common_dir
    if own == common:  # no longer a linked worktree
        return CommitPaths()
    # Git replaces a branch's file through a lock file beside it, so it needs the folder of all members' branches.
    branches = [common / parent / branch_prefix for parent in ("refs/heads", "logs/refs/heads")]
    if (common / "reftable").is_dir():
        branches = [common / "reftable"]
    else:
        for folder in branches:
            (folder / ".keep").mkdir(parents=True, exist_ok=True)  # `git gc` would remove an empty one, and its rule
    stores = [folder for folder in (common / "objects", common / "lfs") if folder.is_dir()]
    return CommitPaths((own, *stores, *branches), tuple(own / name for name in ("gitdir", *_REDIRECTIONS)))


def in_worktree(worktree: Checkout, branch_prefix: str) -> dict[Path, Access]:
    """Return the rules under which a checkout of ours is written and committed in."""
    paths, objects = commit_paths(worktree, branch_prefix), worktree.common_dir / "objects"
    if paths.folders and not os.path.lexists(settings := worktree.git_dir / "config.worktree"):
        settings.touch()  # only what exists can be made read-only
    fixed = (worktree.root / ".git", *paths.settings, objects / "pack", objects / "info")
    written = dict.fromkeys((worktree.root, *paths.folders), Access.WRITE)
    return {
        **_shared_objects(worktree),
        worktree.common_dir: Access.READ,
        **written,
        **dict.fromkeys(fixed, Access.READ),
    }


def own_stash(worktree: Checkout) -> dict[Path, Path]:
    """Return a stand-in for each folder in which git keeps the stash, so that a worktree has its own."""
    if worktree.git_dir == worktree.common_dir or (worktree.common_dir / "reftable").is_dir():
        return {}
    names = {"refs": "golutra-stash", "logs/refs": "golutra-stash-log"}
    for name in names.values():
        (worktree.git_dir / name).mkdir(exist_ok=True)
    with contextlib.suppress(FileExistsError):  # without a log, git first tries to delete the user's packed stash
        (worktree.git_dir / names["logs/refs"] / "stash").touch(exist_ok=False)
    return {worktree.common_dir / real: worktree.git_dir / name for real, name in names.items()}


def to_read(own: Checkout) -> dict[Path, Access]:
    """Return the rules under which a repository is read, wherever its parts are."""
    return {**_shared_objects(own), own.root / ".git": Access.READ, own.common_dir: Access.READ}


async def submodule_entries(own: Checkout, folder: Path) -> list[Path]:
    """Return the `.git` of each submodule in that folder of the checkout."""
    declared = await own.run("config", "--file=.gitmodules", "-z", "--get-regexp", r"\.path$")
    submodules = (own.root / entry.partition("\n")[2] for entry in split_paths(declared.output))
    return [one / ".git" for one in submodules if ".." not in one.parts and folder in one.parents]


async def hooks_of(own: Checkout) -> list[Path]:
    """Return the folders with the user's hooks, and the files that those are links to."""
    folder = await own.hooks_folder()
    return [folder, own.root / ".husky", *(hook.resolve() for hook in folder.glob("*") if hook.is_symlink())]


@contextlib.contextmanager
def for_a_commit(own: Checkout) -> Iterator[dict[Path, Access]]:
    """Yield the further rules for a commit in the user's checkout. What would redirect git is removed afterwards."""
    folders = {own.git_dir, own.common_dir}
    names = ("config", "hooks", "info", "modules", "worktrees", "objects/info", "gitdir", *_REDIRECTIONS)
    guarded = [folder / name for folder in folders for name in names]
    absent = [path for path in guarded if not os.path.lexists(path)]
    try:
        yield {**dict.fromkeys(guarded, Access.READ), **dict.fromkeys(folders, Access.WRITE)}
    finally:
        for path in filter(os.path.lexists, absent):
            delete_folder(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def _shared_objects(checkout: Checkout) -> dict[Path, Access]:
    """Return the rules for the objects that a repository borrows from others."""
    objects = checkout.common_dir / "objects"
    with contextlib.suppress(OSError):
        return {
            objects / os.fsdecode(one): Access.READ for one in (objects / "info/alternates").read_bytes().splitlines()
        }
    return {}


async def users_settings(env: Mapping[str, str], folder: str) -> tuple[bytes, list[Path]]:
    """Return the user's own settings for that project as one file without sign-ins, and the files that they name."""
    home = Path(env.get("HOME") or Path.home())
    usual = Path(env.get("XDG_CONFIG_HOME") or home / ".config", "git")
    listed = (await run_git(env, folder, "config", "--show-scope", "--list", "-z")).output if which("git", env) else b""
    settings = [("core.excludesfile", str(usual / "ignore")), ("core.attributesfile", str(usual / "attributes"))]
    words = split_paths(listed)
    for entry in (entry for scope, entry in zip(words[::2], words[1::2], strict=True) if scope == "global"):
        key, has_value, value = entry.partition("\n")
        if not _NOT_PASSED_ON.fullmatch(key) and not re.search(r"://[^/]*:[^/]*@", key):
            settings.append((key, re.sub(r"^~(?=/)", lambda _: str(home), value) if has_value else "true"))
    named = [Path(value) for key, value in settings if key in _FILE_SETTINGS and Path(value).is_absolute()]
    return os.fsencode("".join(starmap(_as_text, settings))), named


def _as_text(key: str, value: str) -> str:
    def quoted(text: str) -> str:
        return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))

    section, *middle, name = key.split(".")
    head = f"{section} {quoted('.'.join(middle))}" if middle else section
    return f"[{head}]\n\t{name} = {quoted(value)}\n"
