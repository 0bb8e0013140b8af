"""Pushes a member's branch with `git push`, and opens its pull request with `gh`."""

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
    remotes = (await own.git("remote")).splitlines()
    settings = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = [await own.setting(key) for key in settings]
    return next((name for name in (*chosen, "origin", *remotes) if name in remotes), None)


async def push(own: Checkout, remote: str, branch: str, commit: str, run: Run, *, with_hooks: bool) -> str | None:
    """Push a commit to that branch, never by force. Return the address that the remote gave for a pull request."""
    folder = await own.hooks_folder()
    pushing = ["git", "-c", f"core.hooksPath={folder if with_hooks else os.devnull}", "push", "--no-follow-tags"]
    pushed = CommandResult(exit_code=0, output="")
    if not with_hooks and (hook := folder / "pre-push").is_file() and re.search(rb"git.lfs", hook.read_bytes()):
        pushed = await run(["git", "lfs", "push", remote, commit])
    if not pushed.exit_code:
        pushed = await run([*pushing, "--", remote, f"{commit}:refs/heads/{branch}"])
    if pushed.exit_code:
        raise RefusedError(Phrase.PUSH_FAILED.code(pushed.output))
    return _found(r"(?m)^remote:.*?(https?://\S+)", pushed.output)


async def open_pull_request(branch: str, base: str, message: str, run: Run) -> str | None:
    """Open the branch's pull request and return its address, or that of the one that is open already."""
    title, _, body = message.partition("\n")
    arguments = (f"--head={branch}", f"--base={base}", f"--title={title}", f"--body={body.strip()}")
    created = await run(["gh", "pr", "create", *arguments])
    address = _found(r"(https?://\S+/pull/\d+)", created.output)
    if created.exit_code and address is None:
        raise RefusedError(Phrase.NO_PULL_REQUEST.code(created.output))
    return address


def _found(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text)
    return match[1] if match else None
