"""A git worktree, on a branch of its own, for a member to work in."""

import asyncio
import itertools
import os
from pathlib import Path
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.files import write_private
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import branches, filling, siblings, targets, unowned
from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.checkout import Checkout, split_paths
from golutra_py.vcs.git import git, run_git
from golutra_py.vcs.object_store import delete_folder

BRANCH_PREFIX = "golutra/"
ASIDE_PREFIX = "golutra-aside/"


class NewWorktree(NamedTuple):
    """A worktree that was just made, at the last commit of the user's checkout."""

    path: str
    subfolder: str  # the workspace's place in it
    branch: str
    target: str | None  # the user's branch
    base: str
    belongings: Belongings


async def require_a_commit(workspace: str, env: dict[str, str]) -> str:
    """Return the commit that the workspace is on, or refuse."""
    try:
        return await git(env, workspace, "rev-parse", "--verify", "HEAD")
    except RefusedError as error:
        raise RefusedError(Phrase.NEEDS_A_COMMIT.code(as_detail(error))) from error


async def create(
    workspace: str,
    name: str,
    env: dict[str, str],
    *,
    branch_name: str = "",
    target: str | None = None,
    includes: bool = True,
    start: str | None = None,
) -> NewWorktree:
    """Make a worktree with the files that `.worktreeinclude` names. If that fails, nothing is left behind.

    It is for the user's present branch unless a `target` is given, and it is unowned until the caller says otherwise.
    It begins at the commit `start`, or else at its target's last.
    """
    base = await require_a_commit(workspace, env)
    own, subfolder = await Checkout.at(workspace, env), await git(env, workspace, "rev-parse", "--show-prefix")
    if target := target or await targets.present_branch(own):
        base = await targets.tip_of(own, target)  # not HEAD, which may stand in the middle of a rebase
    base, branch = start or base, await free_branch(own, branch_name or name)
    root = siblings.new_root(name)
    root.parent.parent.mkdir(0o700, exist_ok=True)
    await own.git("branch", "--no-track", branch, base)
    try:
        unowned.note(str(root), workspace, branch)
        await own.git("worktree", "add", "--quiet", "--no-checkout", str(root), branch)
        worktree = await Checkout.at(str(root), env)
        is_filtered = await filling.fill(worktree, base)
        (root / subfolder).mkdir(parents=True, exist_ok=True)
        wanted = await filling.included_files(own, subfolder) if includes else []
        included = await filling.copy_included(own, worktree, wanted)
        set_up_marker(str(root)).write_bytes(b"" if is_filtered else b"without filters")
    except (RefusedError, OSError):
        await own.run("worktree", "remove", "--force", str(root))
        await _remove_the_rest(own, str(root), branch)
        raise
    return NewWorktree(str(root), subfolder, branch, target, base, Belongings(frozenset(included)))


async def free_branch(own: Checkout, name: str) -> str:
    """Return a name for a member's branch that no branch has, in any letter case."""
    taken, stem = {branch.casefold() for branch in await branches.tips(str(own.root), own.env)}, name.replace(".", "-")
    candidates = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(branch for one in candidates if (branch := BRANCH_PREFIX + one).casefold() not in taken)


def set_up_marker(worktree: str) -> Path:
    """Return the file that exists until the worktree has been set up. It is empty unless filters were left out."""
    return Path(f"{worktree}.not-set-up")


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


async def has_unshared_submodules(worktree: Checkout) -> bool:
    """Say whether a submodule has commits that are on no remote."""
    unshared = "git rev-list -1 HEAD --branches --not --remotes"
    return bool(await worktree.git("submodule", "--quiet", "foreach", "--recursive", unshared))


async def ignored_files(checkout: Checkout) -> list[str]:
    """Return the ignored files in a checkout. A folder that is ignored as a whole stands for its content."""
    options = ("--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory")
    return await checkout.paths("ls-files", *options)


async def remove(own: Checkout, worktree: str, branch: str | None) -> None:
    """Delete a worktree with all that is in it, and then that branch if it is one of ours."""
    await own.git("worktree", "remove", "--force", worktree)
    await _remove_the_rest(own, worktree, branch)


async def _remove_the_rest(own: Checkout, worktree: str, branch: str | None) -> None:
    set_up_marker(worktree).unlink(missing_ok=True)
    await asyncio.to_thread(siblings.unlink, Path(worktree))
    if branch and branch.startswith(BRANCH_PREFIX):
        await own.run("branch", "--delete", "--force", branch)
    unowned.forget(worktree)


async def remove_remains(own: Checkout, remains: unowned.Unowned) -> None:
    """Delete a worktree that a kill has left half made or half removed."""
    await asyncio.to_thread(delete_folder, Path(remains.worktree))
    await own.run("worktree", "remove", "--force", "--force", remains.worktree)
    await _remove_the_rest(own, remains.worktree, remains.branch)


async def delete_spare_branches(own: Checkout, name: str) -> None:
    """Delete those that `free_branch` gave for a name, if no worktree is on them and another has all their commits."""
    listing, stem = ("for-each-ref", "--format=%(refname)"), f"refs/heads/{BRANCH_PREFIX}{name}"
    for ref in (await own.git(*listing, stem, f"{stem}-[0-9]", f"{stem}-[0-9][0-9]")).split():
        if set((await own.git(*listing, "--contains", ref, "refs/heads")).split()) - {ref}:
            await own.run("branch", "--delete", "--force", ref.removeprefix("refs/heads/"))  # not one that is in use
