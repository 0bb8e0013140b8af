"""Follows a worktree's base when its agent moves HEAD itself, so that nobody else's commit becomes work."""

from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.commits import messages_of

_NAMED_COMMITS = 10


async def followed(worktree: Checkout, bases: list[str], target: str, heads: list[str]) -> list[str]:
    """Return the bases with any further ones that `heads` have been brought to. `target` is a full ref."""
    if len(heads) == 1 and not await worktree.contains(bases[-1]):  # it went back, with its files or without
        older = await worktree.merge_base(bases[-1], "HEAD")
        bases = _with(bases, await _nearest(worktree, bases[-1], older))
    shared = await worktree.merge_base(target, *heads)
    if shared and not await worktree.contains(shared, within=bases[-1]):
        both = None
        if not await worktree.contains(bases[-1], within=shared) and await worktree.merge_base(bases[-1], shared):
            # The target was rewritten, and a merge or a rebase keeps what that dropped.
            tree, conflicts = await worktree.merge_trees(shared, bases[-1])
            both = None if conflicts else await worktree.passing_commit(tree, shared, bases[-1])
        bases = _with(bases, await _nearest(worktree, shared, both))
    # The target's reflog also knows a commit that the agent took and that the user has rewritten since.
    fork = await worktree.merge_base("--fork-point", target, "HEAD")
    if fork and fork not in bases and await worktree.contains(bases[-1], within=fork):
        bases = _with(bases, fork)
    return bases


async def others_commits(worktree: Checkout, bases: list[str], target: str, our_branches: str) -> list[str]:
    """Return the subjects of the commits in HEAD that are on other branches, but in neither the target nor a base."""
    new = ("HEAD", f"^{target}", *(f"^{base}" for base in bases))
    ours = [our_branches, await worktree.branch() or our_branches]
    elsewhere = (
        *(f"--exclude={one}" for one in ours),
        "--branches",
        *(f"--exclude=*/{one}" for one in ours),
        "--remotes",
    )
    listing = ("rev-list", "--ignore-missing", "--no-merges", *new)
    if not (commits := (await worktree.git(*listing, "--")).split()):
        return []
    own = set((await worktree.git(*listing, "--not", *elsewhere, "--")).split())
    theirs = [one for one in commits if one not in own][:_NAMED_COMMITS]
    return [text.splitlines()[0] for text in await messages_of(worktree, "--no-walk", *theirs)] if theirs else []


def _with(bases: list[str], base: str) -> list[str]:
    return [*(one for one in bases if one != base), base]


async def _nearest(worktree: Checkout, first: str, second: str | None) -> str:
    """Return the commit that the worktree's files are more like, or the first if they are like both."""
    if not second or not (paths := set(await worktree.changed_between(first, second))):
        return first

    async def distance(commit: str) -> int:
        counts = (one.split("\t", 2) for one in await worktree.paths("diff-index", "--numstat", commit, "--"))
        return sum(1 if added == "-" else int(added) + int(removed) for added, removed, path in counts if path in paths)

    return second if await distance(second) < await distance(first) else first
