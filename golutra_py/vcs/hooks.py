"""Runs the user's hooks on a tree that an agent has written, in the checkout's sandbox if it has one."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import data_dir
from golutra_py.sandbox.policy import Access
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.git import GitResult

OF_COMMIT = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_START_CHARS = 4000


async def has_any(own: Checkout, *names: str) -> bool:
    folder = await own.hooks_folder()
    named_in_settings = (await own.run("config", "--get-regexp", r"^hook\..*\.event$")).output
    return bool(named_in_settings) or any(os.access(folder / name, os.X_OK) for name in names)


async def texts(own: Checkout) -> str:
    """Return the start of each of the user's hooks, where an installer notes the program that it calls."""
    found = []
    for hook in (await own.hooks_folder()).glob("*"):
        if not hook.suffix and hook.is_file():
            with hook.open(errors="replace") as file:
                found.append(file.read(_START_CHARS))
    return "\n".join(found)


async def with_users_hooks(checkout: Checkout, own: Checkout) -> Checkout:
    folder = await own.hooks_folder()
    sandbox = checkout.sandbox and checkout.sandbox.granting(Access.READ, folder)
    return replace(checkout.with_settings(f"core.hooksPath={folder}"), sandbox=sandbox)


async def run_after(checkout: Checkout, own: Checkout, name: str, *arguments: str) -> None:
    """Run a hook that follows what has happened. Whether it succeeds is its own matter."""
    if await has_any(own, name):
        await (await with_users_hooks(checkout, own)).run("hook", "run", "--ignore-missing", name, "--", *arguments)


async def run_before_push(checkout: Checkout, own: Checkout, remote: str, branch: str, commit: str) -> GitResult:
    """Run `pre-push` as `git push` would. Git LFS uploads nothing in it, since that takes the user's sign-in."""
    hook, before = await own.hooks_folder() / "pre-push", await own.resolve(f"refs/remotes/{remote}/{branch}")
    if not os.access(hook, os.X_OK):
        return GitResult(0, b"", "")
    line = f"{commit} {commit} refs/heads/{branch} {before or '0' * len(commit)}\n"
    # `git hook run` passes on no input before git 2.40.
    running = (await with_users_hooks(checkout, own)).with_settings('alias.golutra-hook=!exec "$GOLUTRA_HOOK"')
    running = running.with_variables(GOLUTRA_HOOK=str(hook), GIT_LFS_SKIP_PUSH="1")
    address = await own.git("remote", "get-url", "--push", "--", remote)
    return await running.run("golutra-hook", remote, address, stdin=line.encode())


@contextlib.contextmanager
def with_refs_of_its_own(checkout: Checkout) -> Iterator[Checkout]:
    """Yield a confined checkout of ours with a copy of the repository's refs. Run only confined commands meanwhile.

    So a hook can use the stash, as lint-staged does, and yet moves no branch of the user's.
    """
    if checkout.sandbox is None:
        yield checkout
        return
    pointer = checkout.git_dir / "commondir"
    with tempfile.TemporaryDirectory(dir=data_dir(), prefix="refs-", ignore_cleanup_errors=True) as folder:
        for entry in checkout.common_dir.iterdir():
            if entry.name in ("refs", "reftable"):
                shutil.copytree(entry, Path(folder, entry.name), symlinks=True)
            elif entry.name == "packed-refs":
                shutil.copy(entry, folder)
            elif entry.name not in ("logs", "worktrees") and entry.suffix != ".lock":
                Path(folder, entry.name).symlink_to(entry)
        before = pointer.read_bytes()
        write_private(pointer, os.fsencode(folder))
        try:
            yield checkout.writing(Path(folder))
        finally:
            write_private(pointer, before)
