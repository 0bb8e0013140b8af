"""A git worktree, on a branch of its own, for a member to work in."""

import asyncio
import contextlib
import itertools
import os
import secrets
import shutil
from pathlib import Path
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.user_files import read_text
from golutra_py.vcs.checkout import split_paths
from golutra_py.vcs.git import CHECKOUT_LIMIT_S, git, run_git

BRANCH_PREFIX = "golutra/"
_INCLUDE_FILE = ".worktreeinclude"


class CommitPaths(NamedTuple):
    """What git writes outside a worktree to commit there."""

    folders: tuple[Path, ...] = ()
    settings: tuple[Path, ...] = ()  # in those folders, but whoever writes them chooses git's config and hooks


class NewWorktree(NamedTuple):
    path: str
    subfolder: str  # the workspace's place in it
    branch: str


async def create(workspace: str, name: str, env: dict[str, str]) -> NewWorktree:
    """Make a worktree with the files that `.worktreeinclude` names. If that fails, nothing is left behind."""
    try:
        subfolder = await git(env, workspace, "rev-parse", "--show-prefix")
        commit = await git(env, workspace, "rev-parse", "--verify", "HEAD")
    except RefusedError as error:
        raise RefusedError(Phrase.NEEDS_A_COMMIT.code(as_detail(error))) from error
    branches = (await git(env, workspace, "branch", "--format=%(refname:short)")).casefold().split("\n")
    stem = BRANCH_PREFIX + name.replace(".", "-")
    candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    branch = next(candidate for candidate in candidates if candidate.casefold() not in branches)
    worktree = data_dir() / "worktrees" / f"{name}-{secrets.token_hex(3)}"
    worktree.parent.mkdir(0o700, exist_ok=True)
    await git(env, workspace, "branch", "--no-track", branch, commit)
    try:
        await git(env, workspace, "worktree", "add", "--quiet", str(worktree), branch, limit_s=CHECKOUT_LIMIT_S)
        (worktree / subfolder).mkdir(parents=True, exist_ok=True)
        root = await git(env, workspace, "rev-parse", "--show-toplevel")
        for folder in {"", subfolder}:
            await _copy_included(Path(root, folder), worktree / folder, env)
        set_up_marker(str(worktree)).touch()
    except (RefusedError, OSError):
        await run_git(env, workspace, "worktree", "remove", "--force", str(worktree), limit_s=CHECKOUT_LIMIT_S)
        await run_git(env, workspace, "branch", "--delete", "--force", branch)
        raise
    return NewWorktree(str(worktree), subfolder, branch)


def set_up_marker(worktree: str) -> Path:
    """Return the file that exists for as long as the worktree has not been set up."""
    return Path(f"{worktree}.not-set-up")


async def _copy_included(source: Path, target: Path, env: dict[str, str]) -> None:
    """Copy the files that match `.worktreeinclude` and that the worktree ignores, so that none is ever merged."""
    if not (source / _INCLUDE_FILE).is_file():
        return
    read_text(source / _INCLUDE_FILE)  # git would silently find no pattern in UTF-16
    listing = ("ls-files", "-z", "--others", "--ignored", f"--exclude-from={source / _INCLUDE_FILE}")
    matches = split_paths((await run_git(env, str(source), *listing, limit_s=CHECKOUT_LIMIT_S)).require())
    names = b"".join(os.fsencode(f"./{path}\0") for path in matches if not path.endswith("/"))
    ignored = await run_git(env, str(target), "check-ignore", "-z", "--stdin", stdin=names)

    def copy() -> None:
        for path in split_paths(ignored.output):
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            (target / path).unlink(missing_ok=True)  # a checkout hook may have linked it to the original
            shutil.copy2(source / path, target / path, follow_symlinks=False)

    await asyncio.to_thread(copy)


async def repair(workspace: str, worktree: str, env: dict[str, str]) -> None:
    """Point a worktree and its submodules at the repository's new place, if that repository knows the worktree.

    `git worktree repair` would also claim the user's other worktrees, which is wrong if the project was copied.
    """
    link = Path(worktree, ".git")
    common = await git(env, workspace, "rev-parse", "--path-format=absolute", "--git-common-dir")
    old = _linked_git_dir(link)
    new = Path(common, "worktrees", old.name)
    if not new.is_dir() or new.resolve() == old:
        return
    folders = [Path(worktree)]
    for folder in folders:
        git_dir = new / _linked_git_dir(folder / ".git").relative_to(old)
        write_private(folder / ".git", os.fsencode(f"gitdir: {git_dir.as_posix()}\n"))
        if git_dir != new:
            await git(env, workspace, "config", "--file", str(git_dir / "config"), "core.worktree", str(folder))
        listed = await run_git(env, str(folder), "config", "-z", "--file=.gitmodules", "--get-regexp", r"\.path$")
        submodules = (folder / entry.partition("\n")[2] for entry in split_paths(listed.output))
        folders += [
            one for one in submodules if (one / ".git").is_file() and old in _linked_git_dir(one / ".git").parents
        ]


def _linked_git_dir(link: Path) -> Path:
    return (link.parent / os.fsdecode(link.read_bytes()).removeprefix("gitdir: ").strip()).resolve()


async def commit_paths(worktree: str, env: dict[str, str]) -> CommitPaths:
    """Return the least that a sandbox must open for commits in a member's worktree; nothing if git cannot tell."""
    try:
        found = await git(env, worktree, "rev-parse", "--git-dir", "--git-common-dir")
        own, common = (Path(worktree, line).resolve() for line in found.splitlines())
        # Git replaces a branch's file through a lock file beside it, so it needs the folder of all members' branches.
        branches = [common / parent / BRANCH_PREFIX for parent in ("refs/heads", "logs/refs/heads")]
        for folder in branches:
            folder.mkdir(parents=True, exist_ok=True)  # packing the refs removes it
    except (RefusedError, OSError):
        return CommitPaths()
    if own == common:  # no longer a linked worktree
        return CommitPaths()
    stores = [folder for folder in (common / "objects", common / "lfs") if folder.is_dir()]
    return CommitPaths((own, *stores, *branches), (own / "commondir", own / "gitdir", own / "config.worktree"))


async def is_merged(workspace: str, worktree: str, env: dict[str, str]) -> bool:
    """Say whether all of a worktree's work is in the workspace's HEAD, and that of its submodules on a remote."""
    unshared = "git rev-list -1 HEAD --branches --not --remotes"
    try:
        if await git(env, worktree, "status", "--porcelain", "--untracked-files=all", "--ignore-submodules=none"):
            return False
        await git(env, workspace, "merge-base", "--is-ancestor", await git(env, worktree, "rev-parse", "HEAD"), "HEAD")
        return not await git(env, worktree, "submodule", "--quiet", "foreach", "--recursive", unshared)
    except RefusedError:
        return False


async def ignored_files(worktree: str, env: dict[str, str]) -> list[str]:
    """Return the ignored files in a worktree. A folder that is ignored as a whole stands for its content."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory")
    return split_paths((await run_git(env, worktree, *listing)).require())


async def remove_if_merged(workspace: str, worktree: str, env: dict[str, str]) -> bool:
    """Delete a worktree and its branch if all of its work is in the workspace's HEAD, and return whether it was."""
    set_up_marker(worktree).unlink(missing_ok=True)
    if not await is_merged(workspace, worktree, env):
        return False
    try:
        branch = await git(env, worktree, "branch", "--show-current")
        # Without `--force`, git keeps every worktree that has a submodule.
        await git(env, workspace, "worktree", "remove", "--force", worktree, limit_s=CHECKOUT_LIMIT_S)
    except RefusedError:
        return False
    if branch.startswith(BRANCH_PREFIX):
        with contextlib.suppress(RefusedError):  # a branch that git wants to keep does no harm
            await git(env, workspace, "branch", "--delete", branch)
    return True
