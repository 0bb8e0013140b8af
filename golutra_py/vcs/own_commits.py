"""Gives a member's own commits in a form that can join a branch: with nothing in their history but its work."""

import re

from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.commits import read_commit
from golutra_py.vcs.contents import without_belongings


async def can_join(worktree: Checkout, tip: str, bases: list[str], target: str, belongings: Belongings) -> bool:
    """Say whether the commits up to `tip` can go to `target` as they are.

    They cannot if they stand on commits that the target lacks, hold belongings, or should be signed and are not.
    """
    if await worktree.git("rev-list", "--ignore-missing", "-1", *bases, f"^{target}", "--"):
        return False
    commits = (await worktree.git("rev-list", tip, f"^{target}", "--")).split()
    for commit in commits if worktree.signs else ():
        if not any(name.startswith("gpgsig") for name in (await read_commit(worktree, commit))[0]):
            return False
    for commit in commits:
        if (await without_belongings(worktree, bases[-1], await worktree.tree_of(commit), belongings))[1]:
            return False
    return True


async def replayed(worktree: Checkout, tip: str, bases: list[str], target: str, belongings: Belongings) -> str:
    """Copy the member's commits onto `target`, and return the last copy. One that conflicts there is left out."""
    others = [f"^{commit}" for commit in (*bases, target)]
    listing = ("--ignore-missing", "--reverse", "--topo-order", "--min-parents=1", "--max-parents=1")
    last = target
    for commit in (await worktree.git("rev-list", *listing, tip, *others, "--")).split():
        before, after = [
            (await without_belongings(worktree, bases[-1], await worktree.tree_of(side), belongings))[0]
            for side in (f"{commit}^", commit)
        ]
        tree, conflicts = await worktree.replay(await worktree.passing_commit(before), after, last)
        if not conflicts and tree != await worktree.tree_of(last):
            headers, message = await read_commit(worktree, commit)
            author = re.fullmatch(r"(.*?) ?<(.*)> (.*)", headers["author"])
            names = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
            variables = dict(zip(names, author.groups(), strict=True)) if author else {}
            last = await worktree.with_variables(**variables).commit_tree(tree, message, last)
    return last
