"""A repository's remotes: which one work comes from and goes to, and pushing in a terminal."""

import os
import re
from collections.abc import Awaitable, Callable

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import CommandResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.checkout import Checkout

Run = Callable[[list[str]], Awaitable[CommandResult]]
"""Runs a program in the worktree, in a terminal where the user can answer a request for a password."""


async def remote_for(own: Checkout, branch: str) -> str | None:
    """Return the remote that `git push` would use for that branch of the user's; None if there is none."""
    return await _first_of(
        own, *await _chosen_for_pushes(own, branch), await own.setting(f"branch.{branch}.remote"), "origin"
    )


async def base_remote(own: Checkout, branch: str) -> str | None:
    """Return the remote in which pull requests into that branch are opened: beside a fork, the original."""
    marked = (await own.run("config", "--get-regexp", r"^remote\..*\.gh-resolved$", "^base$")).output.decode()
    by_gh = re.findall(r"(?m)^remote\.(.*)\.gh-resolved ", marked)
    return await _first_of(own, *by_gh, "upstream", await own.setting(f"branch.{branch}.remote"), "origin")


async def source_remotes(own: Checkout, branch: str, base: str) -> list[str]:
    """Return the remotes that could hold the branch of a pull request in `base`, the likeliest first."""
    remotes = (await own.git("remote")).splitlines()
    return [name for name in (*await _chosen_for_pushes(own, branch), "origin", base) if name in remotes]


async def addresses_of(own: Checkout, remote: str) -> list[str]:
    """Return a remote's address as git uses it and, since `insteadOf` may lead to a mirror, as it is written."""
    return [await own.git("remote", "get-url", "--", remote), await own.setting(f"remote.{remote}.url")]


async def _chosen_for_pushes(own: Checkout, branch: str) -> list[str]:
    return [await own.setting(f"branch.{branch}.pushRemote"), await own.setting("remote.pushDefault")]


async def push(own: Checkout, remote: str, branch: str, commit: str, run: Run, *, with_hooks: bool) -> str | None:
    """Push a commit to that branch, never by force. Return the address that the remote gave for a pull request."""
    folder = await own.hooks_folder()
    pushing = ["git", "-c", f"core.hooksPath={folder if with_hooks else os.devnull}", "push", "--no-follow-tags"]
    pushed = CommandResult(exit_code=0, output="")
    if not with_hooks and await uses_lfs(own):
        pushed = await run(["git", "lfs", "push", remote, commit])
    if not pushed.exit_code:
        pushed = await run([*pushing, "--", remote, f"{commit}:refs/heads/{branch}"])
    if pushed.exit_code:
        raise RefusedError(Phrase.PUSH_FAILED.code(pushed.output))
    address = re.search(r"(?m)^remote:.*?(https?://\S+)", pushed.output)
    return address[1] if address else None


async def uses_lfs(own: Checkout) -> bool:
    """Say whether `pre-push` uploads files for Git LFS, which a push without hooks must then do."""
    hook = await own.hooks_folder() / "pre-push"
    return hook.is_file() and bool(re.search(rb"git.lfs", hook.read_bytes()))


async def _first_of(own: Checkout, *names: str) -> str | None:
    remotes = (await own.git("remote")).splitlines()
    return next((name for name in (*names, *remotes) if name in remotes), None)
