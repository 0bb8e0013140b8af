"""Finds conflicts that nobody has resolved."""

import asyncio
import re

from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.contents import Contents
from golutra_py.vcs.diffs import is_binary
from golutra_py.vcs.rewrites import read_file

_MARKER = "^(<{7,}|>{7,})( |\r?$)"


async def unresolved_conflicts(worktree: Checkout, contents: Contents, base: str) -> list[str]:
    """Return the files that have more conflict markers than in `base`, or that a merge left and nobody has touched."""
    unresolved = {
        path
        for path in await worktree.changed_between(base, contents.tree, "--no-textconv", "--text", f"-G{_MARKER}")
        if await _has_more(worktree, base, path, await worktree.content(f"{contents.tree}:{path}"))
    }
    if worktree.is_merging:  # a binary or deleted file conflicts without markers
        as_left, _ = await worktree.merge_trees(contents.head, "MERGE_HEAD")
        unresolved |= set(await worktree.unmerged()) - set(await worktree.changed_between(as_left, contents.tree))
    return sorted(unresolved)


async def files_with_new_markers(checkout: Checkout, paths: list[str]) -> list[str]:
    """Return those of these uncommitted files that have more conflict markers than in HEAD."""
    marked = []
    for path in paths:
        file = await asyncio.to_thread(read_file, str(checkout.root), path)
        if file and await _has_more(checkout, "HEAD", path, file.content):
            marked.append(path)
    return marked


async def _has_more(checkout: Checkout, commit: str, path: str, content: bytes) -> bool:
    count = _count(content)
    return count > 0 and count > _count(await checkout.content(f"{commit}:{path}"))


def _count(content: bytes) -> int:
    return 0 if is_binary(content) else len(re.findall(_MARKER.encode(), content, re.MULTILINE))
