"""Finds out which branch each worktree is on, and how far that is from the user's."""

from pathlib import Path
from typing import NamedTuple

from golutra_py.vcs.checkout import split_paths
from golutra_py.vcs.git import git, run_git


class Head(NamedTuple):
    commit: str
    branch: str | None  # None if HEAD is detached


async def heads(workspace: str, env: dict[str, str]) -> dict[Path, Head]:
    """Return where HEAD stands in each working tree of the workspace's repository, by the tree's root."""
    listing = (await run_git(env, workspace, "worktree", "list", "--porcelain", "-z")).require()
    found = {}
    for block in filter(None, listing.split(b"\0\0")):
        facts = dict(line.partition(" ")[::2] for line in split_paths(block))
        branch = facts.get("branch", "").removeprefix("refs/heads/")
        found[Path(facts["worktree"]).resolve()] = Head(facts.get("HEAD", ""), branch or None)
    return found


async def distance(workspace: str, commit: str, target: str, env: dict[str, str]) -> tuple[int, int]:
    """Return how many commits `commit` is ahead of `target`, and how many behind."""
    ahead, behind = (
        await git(env, workspace, "rev-list", "--count", "--left-right", f"{commit}...{target}", "--")
    ).split()
    return int(ahead), int(behind)


async def tips(workspace: str, env: dict[str, str]) -> dict[str, str]:
    """Return the last commit of each branch, by its name."""
    listing = await git(env, workspace, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads/")
    return dict(line.rpartition(" ")[::2] for line in listing.split("\n") if line)
