"""Reads what a checkout holds, committed or not, as a tree. Its branch, index and files do not change."""

from dataclasses import dataclass

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.checkout import Checkout, joined_paths, split_paths
from golutra_py.vcs.diffs import printable


@dataclass(frozen=True)
class Contents:
    """The files of a checkout at one moment, without its belongings."""

    head: str
    tree: str
    left_out: list[str]  # the belongings that differ from the base and that git does not ignore
    nested: list[str]  # repositories inside it with work of their own, of which the tree holds nothing

    def require_whole(self) -> None:
        if self.nested:
            raise _nested(self.nested)


async def read_contents(checkout: Checkout, base: str, belongings: Belongings) -> Contents:
    head, gone, present, nested, skipped = await checkout.head(), [], [], [], []
    for letters, path in await checkout.status("--ignore-submodules=none"):
        staged, unstaged = letters[0], letters[1]
        if unstaged == " ":
            continue
        if unstaged == "?" and belongings.has_untracked(checkout.root, path.removesuffix("/")):
            skipped.append(path)
        elif checkout.is_nested_repository(path):
            nested.append(path)
        elif unstaged == "D" and staged != "U":
            gone.append(path)
        else:
            present.append(path)
    with checkout.spare_index(copied=True) as staging:
        for paths, options in ((gone, ["--force-remove"]), (present, ["--add", "--remove", "--replace"])):
            if paths:
                await staging.git("update-index", *options, "-z", "--stdin", stdin=joined_paths(paths))
        tree = await staging.git("write-tree")
    tree, taken_out = await without_belongings(checkout, base, tree, belongings)
    return Contents(head, tree, [*skipped, *taken_out], nested)


async def without_belongings(checkout: Checkout, base: str, tree: str, belongings: Belongings) -> tuple[str, list[str]]:
    """Return a tree with the base's versions of the belongings in it, and the paths of those."""
    if not (belongings.included or belongings.brought or belongings.ignored):
        return tree, []
    entries = belongings.to_take_out(checkout.root, await checkout.differences(base, tree))
    return await checkout.with_entries(tree, entries), list(entries)


async def require_shared_submodules(worktree: Checkout, changed: list[str]) -> None:
    """Refuse to point at a nested repository that is no submodule, or at a commit that only this worktree has."""
    nested = [path for path in changed if worktree.is_nested_repository(path)]
    only_here = ("rev-list", "-1", "HEAD", "--not", "--remotes")
    declared = await worktree.run("config", "--file=.gitmodules", "-z", "--get-regexp", r"\.path$") if nested else None
    submodules = {one.partition("\n")[2] for one in split_paths(declared.output)} if declared else set()
    if unshared := [one for one in nested if one not in submodules or await worktree.git("-C", one, *only_here)]:
        raise _nested(unshared)


def _nested(paths: list[str]) -> RefusedError:
    return RefusedError(Phrase.NESTED_REPOSITORY.code("\n".join(map(printable, paths))))
