"""Measures the unmerged work in a member's worktree, and takes it out onto a branch that keeps it."""

from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import fast_forward, work
from golutra_py.vcs.merging import Merger
from golutra_py.vcs.worktrees import BRANCH_PREFIX

ASIDE_PREFIX = "golutra-aside/"


class Measure(NamedTuple):
    old_commit: str
    new_commit: str
    files: int
    added: int
    removed: int


async def measure(merger: Merger) -> Measure:
    """Count what the worktree has changed, committed or not, since it left the user's branch."""
    worktree = merger.worktree
    commit = (await work.read_work(worktree)).commit
    base = await worktree.git("merge-base", commit, await merger.own.head())
    listing = await worktree.git("diff-tree", "-r", "-M", "--numstat", base, commit)
    counts = [line.split("\t")[:2] for line in listing.split("\n") if line]
    added, removed = (sum(int(pair[side]) for pair in counts if pair[side] != "-") for side in (0, 1))
    return Measure(base, commit, len(counts), added, removed)


async def start_over(merger: Merger, commit: str) -> str | None:
    """Put the worktree at that commit. Return the new branch that keeps its unmerged work, if it had any.

    Ignored files stay. The branch exists before the first file changes, so a kill loses nothing.
    """
    worktree = merger.worktree
    await worktree.require_at_rest(merge_is_fine=True)
    if not (branch := await worktree.required_branch()).startswith(BRANCH_PREFIX):
        raise RefusedError(Phrase.FOREIGN_BRANCH.code(folder=worktree.root, branch=branch))
    present, kept_on = await work.read_work(worktree), None
    if blocking := await fast_forward.files_in_place_of_new(worktree, present.tree, await worktree.tree_of(commit)):
        raise RefusedError(Phrase.IGNORED_IN_THE_WAY.code("\n".join(sorted(blocking)), folder=worktree.root))
    if not await worktree.contains(present.commit, within=await merger.own.head()):
        kept_on = f"{ASIDE_PREFIX}{branch.removeprefix(BRANCH_PREFIX)}-{present.commit[:7]}"
        await worktree.git("branch", "--force", "--no-track", kept_on, present.commit)
    await worktree.git("reset", "--quiet", present.commit)  # so that the next one removes new files too
    await worktree.git("reset", "--quiet", "--hard", commit)
    await merger.update_submodules(present.tree, commit)
    return kept_on
