"""A working tree of a repository, and the questions that merging asks of it. Paths are from its root."""

import asyncio
import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.terminal.programs import which
from golutra_py.vcs.diffs import Difference, parse_differences
from golutra_py.vcs.git import CHECKOUT_LIMIT_S, GitResult, git, require_new_enough, run_git
from golutra_py.vcs.object_store import Entry, index_info

LOCK_LOOKS = 30
_LOCK_PAUSE_S = 0.1
_NOBODY = {f"GIT_{role}_{part}": "golutra-py" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
_new_enough: set[str | None] = set()  # the git programs that are
# These write only objects, and run no filter, driver or hook, nor the settings of a repository inside the tree.
_HARMLESS = frozenset(
    (
        "rev-parse",
        "rev-list",
        "merge-base",
        "show-ref",
        "cat-file",
        "ls-tree",
        "diff-tree",
        "config",
        "var",
        "commit-tree",
    )
)
_NO_MONITOR = ("-c", "core.fsmonitor=false")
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
    """The user's own checkout, a member's worktree or a checking folder."""

    root: Path
    git_dir: Path
    common_dir: Path
    env: dict[str, str] = field(repr=False)
    variables: dict[str, str] = field(default_factory=dict)  # for git, on top of the user's
    options: tuple[str, ...] = ()  # before every command
    signs: bool = False  # the commits that it makes
    sandbox: Sandbox | None = None  # if confined code can write here. All but `_HARMLESS` commands then run in it.
    inner_env: dict[str, str] | None = field(default=None, repr=False)  # for those, in place of `env`

    @classmethod
    async def at(cls, folder: str, env: dict[str, str]) -> Self:
        """Return the checkout that holds this folder. Refuse if there is none, or if git is too old."""
        if not Path(folder).is_dir():
            raise RefusedError(Phrase.FOLDER_GONE.code(folder=folder))
        if (program := which("git", env)) not in _new_enough:
            await require_new_enough(env, folder)
            _new_enough.add(program)
        try:
            found = await git(env, folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
        except RefusedError as error:
            raise RefusedError(Phrase.NOT_A_REPOSITORY.code(as_detail(error), folder=folder)) from error
        root, git_dir, common_dir = (Path(folder, line).resolve() for line in found.splitlines())
        return cls(root, git_dir, common_dir, env)

    def with_variables(self, **variables: str) -> Self:
        return replace(self, variables=self.variables | variables)

    def with_settings(self, *settings: str) -> Self:
        return replace(self, options=(*self.options, *(word for setting in settings for word in ("-c", setting))))

    def writing(self, folder: Path) -> Self:
        """Return this checkout with leave for its sandbox to write in one more folder."""
        return replace(self, sandbox=self.sandbox and self.sandbox.granting(Access.WRITE, folder))

    def without_hooks(self) -> Self:
        return self.with_settings(f"core.hooksPath={os.devnull}")

    @contextlib.contextmanager
    def spare_index(self, *, copied: bool = False) -> Iterator[Self]:
        """Yield this checkout with an index of its own, which is empty or a copy of the real one."""
        with tempfile.TemporaryDirectory(dir=data_dir(), prefix="index-") as folder:
            if copied:
                with contextlib.suppress(FileNotFoundError):
                    shutil.copy2(self.git_dir / "index", folder)  # git compares the index's time with the files'
            whole = self.without_hooks().writing(Path(folder)).with_settings("core.splitIndex=false")
            yield whole.with_variables(GIT_INDEX_FILE=str(Path(folder, "index")))

    async def run(self, *arguments: str, stdin: bytes = b"", confined: bool = False) -> GitResult:
        """Run git here, whatever its exit code. `confined` keeps even a harmless command in the sandbox."""
        is_outside = arguments[0] in _HARMLESS and "--filters" not in arguments and not confined
        return await run_git(
            self.env if is_outside else self.inner_env or self.env,
            str(self.root),
            *self.options,
            *(_NO_MONITOR if self.sandbox else ()),
            *arguments,
            stdin=stdin,
            limit_s=CHECKOUT_LIMIT_S,
            variables=self.variables,
            sandbox=None if is_outside else self.sandbox,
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

    async def setting(self, name: str, *options: str) -> str:
        """Return the value of one of git's settings, or nothing."""
        return os.fsdecode((await self.run("config", *options, "--get", name)).output).strip()

    async def resolve(self, name: str) -> str | None:
        """Return the id of the object with this name, or None if there is none."""
        return (await self.run("rev-parse", "--quiet", "--verify", name)).output.decode().strip() or None

    async def head(self) -> str:
        if commit := await self.resolve("HEAD"):
            return commit
        raise RefusedError(Phrase.NO_FIRST_COMMIT.code())

    async def tree_of(self, commit: str) -> str:
        return await self.git("rev-parse", f"{commit}^{{tree}}")

    async def hooks_folder(self) -> Path:
        return Path(await self.git("rev-parse", "--path-format=absolute", "--git-path", "hooks"))

    async def branch(self) -> str:
        """Return the branch that is checked out, or nothing if HEAD is detached."""
        return await git(self.env, str(self.root), "branch", "--show-current")

    async def required_branch(self) -> str:
        if branch := await self.branch():
            return branch
        raise RefusedError(Phrase.DETACHED_HEAD.code(folder=self.root))

    async def contains(self, commit: str, *, within: str = "HEAD") -> bool:
        return (await self.run("merge-base", "--is-ancestor", commit, within)).exit_code == 0

    async def merge_base(self, *arguments: str) -> str:
        """Return the commit that `git merge-base` finds, or nothing."""
        return (await self.run("merge-base", *arguments)).output.decode().strip()

    async def changed_between(self, old: str, new: str, *options: str) -> list[str]:
        return await self.paths("diff-tree", "-r", "--name-only", "--ignore-submodules=none", *options, old, new)

    async def differences(self, old: str, new: str, *options: str) -> list[Difference]:
        listing = ("diff-tree", "-r", "--raw", "-z", "--ignore-submodules=none", *options, old, new)
        return parse_differences((await self.run(*listing)).require())

    async def content(self, name: str) -> bytes:
        """Return a stored file's bytes; nothing if there is no such file."""
        return (await self.run("cat-file", "blob", name)).output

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

    def holds_plainly(self, path: str) -> bool:
        """Say whether this is a file of the checkout's own, with no link on the way to it."""
        return (file := self.root / path).resolve() == file and file.is_file()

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
            if await self._has_mark(file) and not (merge_is_fine and operation == "merge"):
                raise RefusedError(Phrase.GIT_UNDER_WAY.code(operation=operation, folder=self.root))

    async def _has_mark(self, name: str) -> bool:
        """Say whether git has left this mark of an operation. With reftable, two of them are no files."""
        if name in ("CHERRY_PICK_HEAD", "REVERT_HEAD") and (self.common_dir / "reftable").is_dir():
            return await self.resolve(name) is not None
        return (self.git_dir / name).exists()

    async def commit_tree(self, tree: str, message: str, *parents: str) -> str:
        """Make a commit that is meant to last, and is on no branch yet. No hook runs."""
        options = [*(f"-p{parent}" for parent in parents), *["-S"] * self.signs]
        return await self.git("commit-tree", tree, *options, stdin=message.encode(errors="surrogateescape"))

    async def passing_commit(self, tree: str, *parents: str) -> str:
        """Make a commit that no branch will ever hold, for a git command that takes no tree."""
        return await replace(self.with_variables(**_NOBODY), signs=False).commit_tree(tree, "Work", *parents)

    async def with_entries(self, tree: str, entries: Mapping[str, Entry | None]) -> str:
        """Return the tree that this one becomes with these entries, where None takes a file away."""
        if not entries:
            return tree
        with self.spare_index() as staging:
            await staging.git("read-tree", "--no-sparse-checkout", tree)
            await staging.git("update-index", "-z", "--index-info", stdin=index_info(entries, len(tree)))
            return await staging.git("write-tree")

    async def replay(self, base: str, tree: str, onto: str) -> tuple[str, list[str]]:
        """Carry the change from the commit `base` to `tree` over to `onto`. Return the result and its conflicts."""
        start, there = await self.tree_of(base), await self.tree_of(onto)
        if start == there or tree in (start, there):
            return (there if tree == start else tree), []
        # Git before 2.40 cannot be told a merge base, so both sides become children of it.
        return await self.merge_trees(await self.passing_commit(tree, base), await self.passing_commit(there, base))

    async def merge_trees(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """Merge two commits without touching a file, and return the resulting tree and the paths that conflict."""
        merged = await self.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
        tree, *conflicts = split_paths(merged.output or merged.require())
        return tree, conflicts


def split_paths(output: bytes) -> list[str]:
    return [os.fsdecode(path) for path in output.split(b"\0") if path]


def joined_paths(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def parents_of(path: str) -> list[str]:
    """Return the folders that hold a path, the nearest first and without the root."""
    parents = []
    while path := path.rstrip("/").rpartition("/")[0]:  # pathlib takes ten times as long
        parents.append(path)
    return parents


def pathspecs(paths: Iterable[str]) -> bytes:
    """Return input for `--pathspec-from-file` in which no character of a name is a pattern."""
    return joined_paths(f":(literal){path}" for path in paths)
