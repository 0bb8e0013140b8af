"""Reads all the work in a member's worktree, committed or not, and commits it under the user's identity and hooks."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.checkout import Checkout, pathspecs
from golutra_py.vcs.git import GitResult

_WHOLE_INDEX = ("-c", "core.splitIndex=false")  # a copy of the index must not refer to a file beside the original
_MARKER = "^(<{7,}|>{7,})( |\r?$)"
UNFINISHED = "Save uncommitted work before a merge"


class CommitRefusedError(RefusedError):
    """`git commit` failed, as a rule in a hook. The text is what it printed."""


@dataclass(frozen=True)
class Work:
    head: str
    tree: str  # of the files as they are
    commit: str  # has that tree. It is `head` if all is committed, and otherwise on no branch.


@contextlib.contextmanager
def _spare_git_dir(worktree: Checkout) -> Iterator[Path]:
    """Yield a second git directory for the worktree's files, so that its own HEAD and index stay as they are."""
    spare = worktree.git_dir / "golutra-spare"
    shutil.rmtree(spare, ignore_errors=True)  # a kill may have left one
    (spare / "info").mkdir(parents=True)
    try:
        (spare / "commondir").write_text("../../..\n", "ascii")
        for name in ("index", "config.worktree", "info/sparse-checkout"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copy2(worktree.git_dir / name, spare / name)  # git compares the index's time with the files'
        yield spare
    finally:
        shutil.rmtree(spare, ignore_errors=True)


async def read_work(worktree: Checkout) -> Work:
    """Return the worktree's present state. Its branch, index and files do not change."""
    await _refuse_nested_repositories(worktree)
    head = await worktree.head()
    with _spare_git_dir(worktree) as spare:
        staging = worktree.with_variables(GIT_INDEX_FILE=str(spare / "index"))
        await staging.git(*_WHOLE_INDEX, "add", "--all", "--sparse")
        tree = await staging.git(*_WHOLE_INDEX, "write-tree")
    if worktree.is_merging:
        parents = (head, await worktree.git("rev-parse", "MERGE_HEAD"))
        return Work(head, tree, await worktree.commit_tree(tree, "Resolve the conflicts of a merge", *parents))
    is_committed = tree == await worktree.tree_of(head)
    return Work(head, tree, head if is_committed else await worktree.commit_tree(tree, UNFINISHED, head))


async def _refuse_nested_repositories(worktree: Checkout) -> None:
    """Refuse work in a repository inside the worktree: a commit would name it, but hold none of it."""
    nested = [
        path
        for letters, path in await worktree.status("--ignore-submodules=none")
        if letters[1] != " " and worktree.is_nested_repository(path)
    ]
    if nested:
        raise RefusedError(Phrase.NESTED_REPOSITORY.code("\n".join(nested)))


async def require_shared_submodules(worktree: Checkout, changed: list[str]) -> None:
    """Refuse to point at a commit of a nested repository that exists only in this worktree."""
    nested = [path for path in changed if worktree.is_nested_repository(path)]
    unshared = [
        path for path in nested if await worktree.git("-C", path, "rev-list", "-1", "HEAD", "--not", "--remotes")
    ]
    if unshared:
        raise RefusedError(Phrase.NESTED_REPOSITORY.code("\n".join(unshared)))


async def unresolved_conflicts(worktree: Checkout, work: Work, base: str) -> list[str]:
    """Return the files that have more conflict markers than in `base`, or that a merge left and nobody has touched."""
    suspects = await worktree.changed_between(base, work.tree, f"-G{_MARKER}")
    before, now = [await _count_markers(worktree, tree, suspects) for tree in (base, work.tree)]
    unresolved = {path for path, count in now.items() if count > before.get(path, 0)}
    if worktree.is_merging:  # a binary or deleted file conflicts without markers
        as_left, _ = await worktree.merge_trees(work.head, "MERGE_HEAD")
        unresolved |= set(await worktree.unmerged()) - set(await worktree.changed_between(as_left, work.tree))
    return sorted(unresolved)


async def _count_markers(checkout: Checkout, tree: str, paths: list[str]) -> dict[str, int]:
    if not paths:
        return {}
    literal = (f":(literal){path}" for path in paths)
    found = await checkout.run("grep", "--no-color", "-c", "-z", "-E", _MARKER, tree, "--", *literal)
    return {name.removeprefix(f"{tree}:"): count for name, count in _counts(found.output).items()}


def _counts(grep_output: bytes) -> dict[str, int]:
    return {os.fsdecode(name): int(count) for name, count in re.findall(rb"([^\0]+)\0(\d+)\n", grep_output)}


async def files_with_new_markers(checkout: Checkout, paths: list[str]) -> list[str]:
    """Return those of these uncommitted files that have more conflict markers than in HEAD."""
    found = await checkout.run("grep", "--no-color", "--untracked", "-c", "-z", "-E", _MARKER)
    now = {path: count for path, count in _counts(found.output).items() if path in paths}
    before = await _count_markers(checkout, "HEAD", list(now))
    return [path for path, count in now.items() if count > before.get(path, 0)]


async def as_the_user(worktree: Checkout, own: Checkout) -> Checkout:
    """Return the worktree with the identity and the hooks of the user's own checkout."""
    variables: dict[str, str] = {}
    for role in ("AUTHOR", "COMMITTER"):
        found = re.match(r"(.*) <(.*)>", (await own.run("var", f"GIT_{role}_IDENT")).output.decode(errors="replace"))
        if not found:
            raise RefusedError(Phrase.NO_GIT_IDENTITY.code())
        variables |= {f"GIT_{role}_NAME": found[1], f"GIT_{role}_EMAIL": found[2]}
    return replace(worktree.with_variables(**variables), options=("-c", await own.hooks_setting()))


async def commit_with_hooks(worktree: Checkout, tree: str, message: str, *parents: str) -> str:
    """Commit a tree that the worktree's files match, and return the commit, which is on no branch yet."""
    with _spare_git_dir(worktree) as spare:
        staging = worktree.with_variables(GIT_INDEX_FILE=str(spare / "index"))
        await staging.git(*_WHOLE_INDEX, "read-tree", "--reset", tree)
        for name, parent in zip(("HEAD", "MERGE_HEAD"), parents, strict=False):
            (spare / name).write_text(f"{parent}\n", "ascii")
        (spare / "MERGE_MODE").write_text("no-ff", "ascii")  # or git drops a parent that the other one contains
        committing = worktree.with_variables(GIT_DIR=str(spare), GIT_WORK_TREE=str(worktree.root))
        settings = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
        _require_committed(await committing.run(*settings, "commit", "--quiet", "--file=-", stdin=message.encode()))
        return await committing.head()


async def commit_files(checkout: Checkout, paths: list[str], message: str) -> str:
    """Commit these files as they are, and return the commit. Whatever else is staged stays staged."""
    untracked = [path for letters, path in await checkout.status() if letters == "??" and path in paths]
    if nested := [path for path in untracked if path.endswith("/")]:
        raise RefusedError(Phrase.NESTED_REPOSITORY.code("\n".join(nested)))
    await checkout.git_on(untracked, "add", "--intent-to-add", "--sparse")
    only = ("--only", "--pathspec-from-file=-", "--pathspec-file-nul")
    try:
        _require_committed(await checkout.run("commit", "--quiet", "-m", message, *only, stdin=pathspecs(paths)))
    except RefusedError:
        await checkout.git_on(untracked, "rm", "--quiet", "--cached", "--sparse")
        raise
    return await checkout.head()


def _require_committed(finished: GitResult) -> None:
    if finished.exit_code:
        raise CommitRefusedError((finished.output.decode(errors="replace") + finished.errors).strip())
