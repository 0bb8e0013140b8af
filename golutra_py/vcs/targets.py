"""The branches that work goes to: where one stands, where it is checked out, and moving it forward."""

import contextlib
import os
from pathlib import Path

from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import branches, fast_forward
from golutra_py.vcs.checkout import Checkout

_HEADS = "refs/heads/"
_REMOTES = "remotes/"


def on_remote(remote: str | None, branch: str) -> str:
    """Return the target for a remote's copy of a branch, as `git branch --all` names it; without one, the branch."""
    return f"{_REMOTES}{remote}/{branch}" if remote else branch


def is_on_remote(target: str | None) -> bool:
    return target is not None and target.startswith(_REMOTES)


def local_branch(target: str) -> str:
    """Return the user's own branch that a target stands for."""
    return target.split("/", 2)[-1] if is_on_remote(target) else target


def ref_of(target: str) -> str:
    return f"refs/{target}" if is_on_remote(target) else _HEADS + target


async def present_branch(own: Checkout) -> str | None:
    """Return the branch that the user is on, also in the middle of a rebase."""
    return await own.branch() or _rebased_in(own.git_dir)


async def tip_of(own: Checkout, branch: str) -> str:
    """Return a branch's last commit. Only its very name counts: no tag, and no expression such as `main~1`."""
    found = await own.run("show-ref", "--verify", "--hash", ref_of(branch))
    if found.exit_code:
        raise NotFoundError(Phrase.NO_SUCH_BRANCH.code(branch=branch))
    return found.output.decode().strip()


def is_being_rebased(own: Checkout, branch: str) -> bool:
    return any(_rebased_in(folder) == branch for folder in (own.common_dir, *own.common_dir.glob("worktrees/*")))


def _rebased_in(git_dir: Path) -> str | None:
    for state in ("rebase-merge", "rebase-apply"):
        with contextlib.suppress(OSError):
            name = os.fsdecode((git_dir / state / "head-name").read_bytes()).strip()
            return name.removeprefix(_HEADS) if name.startswith(_HEADS) else None
    return None


async def checkout_of(own: Checkout, branch: str) -> Checkout | None:
    """Return the working tree that has the branch checked out, if one has."""
    if await own.branch() == branch:
        return own
    heads = await branches.heads(str(own.root), own.env)
    root = next((root for root, head in heads.items() if head.branch == branch and (root / ".git").exists()), None)
    return await Checkout.at(str(root), own.env) if root else None


async def files_in_the_way(own: Checkout, branch: str, old: str, new: str) -> list[str]:
    """Return the uncommitted files that moving the branch would overwrite. Refuse if git is busy where it is."""
    if (checkout := await checkout_of(own, branch)) is None:
        return []
    await checkout.require_at_rest()
    return await fast_forward.files_in_the_way(checkout, old, new)


async def advance(own: Checkout, branch: str, old: str, new: str, *, with_hooks: bool) -> bool:
    """Move a branch from `old` to `new`, and its checkout with it. Return False if it is no longer at `old`."""
    checkout = await checkout_of(own, branch)
    if is_being_rebased(own, branch) or await tip_of(own, branch) != old:
        return False
    try:
        if checkout:
            await fast_forward.fast_forward(checkout if with_hooks else checkout.without_hooks(), old, new)
        else:
            await own.git("update-ref", "-m", "golutra-py: merge", _HEADS + branch, new, old)
    except RefusedError:
        if await tip_of(own, branch) == old:
            raise
        return False
    return True
