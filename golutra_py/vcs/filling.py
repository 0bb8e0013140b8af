"""Fills a new checkout of ours: with a commit's files, and with those that `.worktreeinclude` names.

A filter or a `post-checkout` hook may need what only the set-up brings, so both get their turn after it.
"""

import asyncio
import shutil
from collections.abc import Iterable
from pathlib import Path

from golutra_py.protocol.user_files import read_text
from golutra_py.vcs import hooks
from golutra_py.vcs.checkout import Checkout, joined_paths, split_paths

_INCLUDE_FILE = ".worktreeinclude"


def noticing_edits(checkout: Checkout) -> Checkout:
    """Return the checkout with a git that does not mark the files it writes as unchanged for good."""
    return checkout.with_settings("core.ignoreStat=false")


async def fill(checkout: Checkout, commit: str) -> bool:
    """Make the index and the tracked files those of the commit. Return False if the filters had to be left out."""
    checkout = noticing_edits(checkout).with_settings("checkout.workers=0")  # one for each core
    resetting = ("reset", "--quiet", "--hard", "--no-recurse-submodules", commit)
    if (await checkout.without_hooks().run(*resetting)).exit_code == 0:
        return True
    await (await without_filters(checkout)).without_hooks().git(*resetting)
    return False


async def without_filters(checkout: Checkout) -> Checkout:
    keys = split_paths((await checkout.run("config", "-z", "--name-only", "--get-regexp", r"^filter\.")).output)
    filters = {key.rpartition(".")[0] for key in keys}
    return checkout.with_settings(
        *(f"{name}.{setting}" for name in filters for setting in ("smudge=", "clean=", "process=", "required=false"))
    )


async def apply_filters(checkout: Checkout) -> None:
    """Write the files that have a filter again, where that works now and the file is still as it is stored."""
    tracked = joined_paths(await checkout.paths("ls-files"))
    facts = split_paths((await checkout.run("check-attr", "-z", "--stdin", "filter", stdin=tracked)).output)
    changed = set(await (await without_filters(checkout)).uncommitted())
    for path, value in zip(facts[::3], facts[2::3], strict=True):
        if value not in ("unspecified", "unset") and path not in changed and checkout.holds_plainly(path):
            filtered = await checkout.run("cat-file", "--filters", f":0:{path}")
            if filtered.exit_code:
                return
            (checkout.root / path).write_bytes(filtered.output)
            # Or a new size would count as a change.
            await noticing_edits(checkout).without_hooks().run("update-index", "--", path)


async def run_checkout_hook(checkout: Checkout, own: Checkout) -> None:
    """Run the user's `post-checkout` hook as `git worktree add` does."""
    head = await checkout.head()
    await hooks.run_after(checkout, own, "post-checkout", "0" * len(head), head, "1")


async def included_files(own: Checkout, subfolder: str) -> list[str]:
    """Return the user's ignored files that a `.worktreeinclude` names, in the repository's root or the workspace."""
    found: list[str] = []
    for folder in {"", subfolder}:
        if (patterns := own.root / folder / _INCLUDE_FILE).is_file():
            read_text(patterns)  # git would silently find no pattern in UTF-16
            listing = ("ls-files", "-z", "--full-name", "--others", "--ignored", f"--exclude-from={patterns}")
            found += split_paths((await own.run("-C", folder or ".", *listing)).require())
    if not found:
        return []
    names = joined_paths(f"./{path}" for path in found if not path.endswith("/"))
    ignored = split_paths((await own.run("check-ignore", "-z", "--stdin", stdin=names)).output)
    return sorted({path.removeprefix("./") for path in ignored})


async def copy_included(own: Checkout, checkout: Checkout, paths: Iterable[str]) -> list[str]:
    """Copy those of the user's files that the checkout does not have of its own, and return them."""

    def copy(path: str) -> bool:
        target = checkout.root / path
        if target.is_symlink() or target.exists() or not _lies_in(checkout.root, target):
            return False
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(own.root / path, target, follow_symlinks=False)
        return True

    return await asyncio.to_thread(lambda: list(filter(copy, paths)))


def _lies_in(root: Path, file: Path) -> bool:
    """Say whether no link in the checkout leads the file out of it."""
    return file.resolve().is_relative_to(root)
