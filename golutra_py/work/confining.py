"""Opens a sandbox for the one folder in which its processes work."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.vcs import rights
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.git import nearest_git_entry
from golutra_py.work.workplace import Workplace


def in_worktree(sandbox: Sandbox, worktree: Checkout, subfolder: str, branch_prefix: str) -> Sandbox:
    """Return the sandbox that writes a checkout of ours, and commits on branches with that prefix."""
    # A repository in the workspace's own folder there would take the worktree's place for our git.
    levels = [worktree.root / one for one in (Path(subfolder), *Path(subfolder).parents) if one.name]
    levels = [one for one in levels if one.resolve() == one and one.is_dir()]
    rules = dict.fromkeys(levels, Access.WRITE) | rights.in_worktree(worktree, branch_prefix)
    return sandbox.with_rules(rules, (one / ".git" for one in levels))


async def in_users_folder(
    sandbox: Sandbox, user: Workplace, settings: Iterable[str] = (), vacant: Iterable[str] = ()
) -> Sandbox:
    """Return the sandbox that writes the user's folder, but nothing there that git or a shell would run.

    `settings` are further names there that it only reads, and `vacant` ones it cannot create either.
    """
    folder = Path(user.folder).resolve()
    rules = {folder: Access.WRITE}
    if nearest_git_entry(user.folder):
        rules |= await rights.in_users_folder(await Checkout.at(user.folder, user.env), folder)
    fixed = [folder / name for name in (".envrc", *settings)]
    rules |= {path.parent: Access.WRITE for path in fixed} | dict.fromkeys(fixed, Access.READ)
    return sandbox.with_rules(rules, filter(_is_vacant, (folder / name for name in {".git", *vacant})))


async def for_hooks(own: Checkout, sandbox: Sandbox | None) -> Checkout:
    """Return a checkout of the user's, in the sandbox in which hooks run there."""
    return replace(own, sandbox=sandbox and await in_users_folder(sandbox, Workplace(str(own.root), own.env)))


def _is_vacant(path: Path) -> bool:
    """Say whether nothing is there, or only the empty folder that stands there for another confined process."""
    return not os.path.lexists(path) or (path.is_dir() and not path.is_symlink() and not any(path.iterdir()))
