"""Opens a sandbox for the one folder in which its processes work."""

import asyncio
import contextlib
import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.vcs import rights, siblings
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.git import nearest_git_entry
from golutra_py.work.workplace import Workplace

_SEARCHED_LEVELS, _SEARCHED_FOLDERS = 3, 2000


def in_worktree(sandbox: Sandbox, worktree: Checkout, subfolder: str, branch_prefix: str) -> Sandbox:
    """Return the sandbox that writes a checkout of ours, and commits on branches with that prefix."""
    # A repository in the workspace's own folder there would take the worktree's place for our git.
    levels = [worktree.root / one for one in (Path(subfolder), *Path(subfolder).parents) if one.name]
    levels = [one for one in levels if one.resolve() == one and one.is_dir()]
    rules = dict.fromkeys(levels, Access.WRITE) | rights.in_worktree(worktree, branch_prefix)
    stash = rights.own_stash(worktree)
    rules |= dict.fromkeys((*stash, *stash.values()), Access.READ)
    beside = worktree.root.parent if siblings.has_room(worktree.root) else None
    rules |= {beside: Access.READ} if beside else {}  # only the links: what they lead to needs the user's leave
    sandbox = sandbox.with_rules(rules, (one / ".git" for one in levels))
    # Git locks the packed refs to delete any ref, such as the one that marks a rebase's step.
    locked = (worktree.common_dir / "packed-refs",)
    return replace(sandbox, policy=replace(sandbox.policy, locked=locked, stand_ins=stash, siblings=beside))


async def in_users_folder(
    sandbox: Sandbox, user: Workplace, settings: Iterable[str] = (), vacant: Iterable[str] = ()
) -> Sandbox:
    """Return the sandbox that writes the user's folder, but nothing there that git or a shell would run.

    `settings` are further names there that it only reads, and `vacant` ones it cannot create either.
    """
    folder = Path(user.folder).resolve()
    rules = {folder: Access.WRITE}
    fixed = [folder / name for name in (".envrc", *settings)] + await asyncio.to_thread(_repositories_in, folder)
    if nearest_git_entry(user.folder):
        own = await Checkout.at(user.folder, user.env)
        rules |= rights.to_read(own)
        fixed += await rights.submodule_entries(own, folder)
        fixed += await rights.hooks_of(own)
    # A folder with a rule of its own cannot be moved aside, with what is read-only in it.
    rules |= {above: Access.WRITE for one in fixed for above in one.parents if above.is_relative_to(folder)}
    rules |= dict.fromkeys(fixed, Access.READ)
    return sandbox.with_rules(rules, filter(_is_vacant, (folder / name for name in {".git", *vacant})))


async def for_hooks(own: Checkout, sandbox: Sandbox | None) -> Checkout:
    """Return a checkout of the user's, in the sandbox in which hooks run there."""
    return replace(own, sandbox=sandbox and await in_users_folder(sandbox, Workplace(str(own.root), own.env)))


def _repositories_in(folder: Path) -> list[Path]:
    """Return the `.git` of each repository near the top of a folder."""
    found, level = [], [folder]
    for _ in range(_SEARCHED_LEVELS):
        level = list(islice((inner for one in level for inner in _folders_in(one)), _SEARCHED_FOLDERS))
        found += [one / ".git" for one in level if os.path.lexists(one / ".git")]
    return found


def _folders_in(folder: Path) -> list[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        own = (one for one in entries if one.name not in (".git", "node_modules", ".venv"))
        return [Path(one) for one in own if one.is_dir(follow_symlinks=False)]
    return []


def _is_vacant(path: Path) -> bool:
    """Say whether nothing is there, or only the empty folder that stands there for another confined process."""
    return not os.path.lexists(path) or (path.is_dir() and not path.is_symlink() and not any(path.iterdir()))
