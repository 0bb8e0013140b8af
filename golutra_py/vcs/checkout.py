"""A working tree of a repository, and the questions that merging asks of it. Paths are from its root."""

import asyncio
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs.git import CHECKOUT_LIMIT_S, GitResult, git, run_git

OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
LOCK_LOOKS = 30
_LOCK_PAUSE_S = 0.1
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(frozen=True)
class Checkout:
    """The user's own checkout, or a member's worktree."""

    root: Path
    git_dir: Path
    common_dir: Path
    env: dict[str, str] = field(repr=False)
    variables: dict[str, str] = field(default_factory=dict)  # for git, on top of the user's
    options: tuple[str, ...] = ()  # before every command

    @classmethod
    async def at(cls, folder: str, env: dict[str, str]) -> Self:
        """Return the checkout that holds this folder. Refuse if there is none, or if git is too old."""
        if not Path(folder).is_dir():
            raise RefusedError(Phrase.FOLDER_GONE.code(folder=folder))
        version = re.findall(r"\d+", await git(env, folder, "version"))[:2]
        if tuple(map(int, version)) < OLDEST_GIT:
            raise RefusedError(Phrase.GIT_TOO_OLD.code(version=".".join(map(str, OLDEST_GIT))))
        try:
            found = await git(env, folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
        except RefusedError as error:
            raise RefusedError(Phrase.NOT_A_REPOSITORY.code(as_detail(error), folder=folder)) from error
        root, git_dir, common_dir = (Path(folder, line).resolve() for line in found.splitlines())
        return cls(root, git_dir, common_dir, env)

    def with_variables(self, **variables: str) -> Self:
        return replace(self, variables=self.variables | variables)

    async def run(self, *arguments: str, stdin: bytes = b"") -> GitResult:
        """Run git here, whatever its exit code."""
        return await run_git(
            self.env,
            str(self.root),
            *self.options,
            *arguments,
            stdin=stdin,
            limit_s=CHECKOUT_LIMIT_S,
            variables=self.variables,
        )

    async def git(self, *arguments: str, stdin: bytes = b"") -> str:
        """Run git here and return its output. Raise `RefusedError` if it fails."""
        return os.fsdecode((await self.run(*arguments, stdin=stdin)).require()).strip("\r\n")

    async def paths(self, command: str, *arguments: str) -> list[str]:
        """Return the paths that a git command lists."""
        return split_paths((await self.run(command, "-z", *arguments)).require())

    async def git_on(self, paths: Iterable[str], *arguments: str) -> None:
        """Run a git command on exactly these paths, however many they are. On none, nothing runs."""
        if listed := pathspecs(paths):
            await self.git(*arguments, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listed)

    async def resolve(self, name: str) -> str | None:
        """Return the id of the object with this name, or None if there is none."""
        return (await self.run("rev-parse", "--quiet", "--verify", name)).output.decode().strip() or None

    async def head(self) -> str:
        if commit := await self.resolve("HEAD"):
            return commit
        raise RefusedError(Phrase.NO_FIRST_COMMIT.code())

    async def tree_of(self, commit: str) -> str:
        return await self.git("rev-parse", f"{commit}^{{tree}}")

    async def hooks_setting(self) -> str:
        """Return the setting with which git runs this checkout's hooks elsewhere, and not those that lie there."""
        return "core.hooksPath=" + await self.git("rev-parse", "--path-format=absolute", "--git-path", "hooks")

    async def branch(self) -> str:
        """Return the branch that is checked out, or nothing if HEAD is detached."""
        return await self.git("branch", "--show-current")

    async def required_branch(self) -> str:
        if branch := await self.branch():
            return branch
        raise RefusedError(Phrase.DETACHED_HEAD.code(folder=self.root))

    async def contains(self, commit: str, *, within: str = "HEAD") -> bool:
        return (await self.run("merge-base", "--is-ancestor", commit, within)).exit_code == 0

    async def changed_between(self, old: str, new: str, *options: str) -> list[str]:
        return await self.paths("diff-tree", "-r", "--name-only", *options, old, new)

    async def status(self, *options: str) -> list[tuple[str, str]]:
        """Return each staged, modified or untracked path after its two status letters."""
        entries = await self.paths("status", "--porcelain", "--untracked-files=all", "--no-renames", *options)
        return [(entry[:2], entry[3:]) for entry in entries]

    async def uncommitted(self) -> list[str]:
        return sorted({path for _, path in await self.status()})

    async def unmerged(self) -> list[str]:
        return sorted({entry.partition("\t")[2] for entry in await self.paths("ls-files", "--unmerged")})

    def is_nested_repository(self, path: str) -> bool:
        return not (self.root / path).is_symlink() and (self.root / path / ".git").exists()

    @property
    def is_merging(self) -> bool:
        return (self.git_dir / "MERGE_HEAD").exists()

    async def require_at_rest(self, *, merge_is_fine: bool = False) -> None:
        """Refuse if git is in the middle of something here. A lock gets a moment to go, and is never removed."""
        lock = self.git_dir / "index.lock"
        for _ in range(LOCK_LOOKS):
            if lock.exists():
                await asyncio.sleep(_LOCK_PAUSE_S)
        if lock.exists():
            raise RefusedError(Phrase.GIT_LOCKED.code(file=lock))
        for file, operation in _OPERATIONS.items():
            if (self.git_dir / file).exists() and not (merge_is_fine and operation == "merge"):
                raise RefusedError(Phrase.GIT_UNDER_WAY.code(operation=operation, folder=self.root))

    async def commit_tree(self, tree: str, message: str, *parents: str) -> str:
        """Make a commit that is on no branch yet. No hook runs."""
        return await self.git("commit-tree", tree, *(f"-p{parent}" for parent in parents), stdin=message.encode())

    async def merge_trees(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Merge two commits without touching a file, and return the resulting tree and the paths that conflict."""
        merged = await self.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
        tree, *conflicts = split_paths(merged.output or merged.require())
        return tree, conflicts


def split_paths(output: bytes) -> list[str]:
    return [os.fsdecode(path) for path in output.split(b"\0") if path]


def pathspecs(paths: Iterable[str]) -> bytes:
    """Return input for `--pathspec-from-file` in which no character of a name is a pattern."""
    return b"".join(b":(literal)" + os.fsencode(path) + b"\0" for path in paths)


def as_text(path: str) -> str:
    """Return a path as clients get it, with each byte that is not UTF-8 written as an escape."""
    return os.fsencode(path).decode(errors="backslashreplace")
