"""Brings the user's branch into a member's worktree, and the member's work into the user's branch.

A merge is worked out and committed away from the user's checkout, which only ever moves forward to a finished commit.
"""

import contextlib
from dataclasses import dataclass
from typing import Self

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import fast_forward, work
from golutra_py.vcs.checkout import Checkout, split_paths
from golutra_py.vcs.work import Work
from golutra_py.vcs.worktrees import BRANCH_PREFIX


@dataclass(frozen=True)
class TrialMerge:
    """What merging would give. Finding that out changes no branch and no file."""

    branch: str  # the user's
    target: str  # its last commit
    work: Work
    tree: str
    files: list[str]  # that would change on the user's branch
    unresolved: list[str]  # from an earlier merge in the worktree
    conflicts: list[str]  # the unresolved files, if there are any


@dataclass(frozen=True)
class Merger:
    own: Checkout  # the user's
    worktree: Checkout

    @classmethod
    async def open(cls, workspace: str, worktree: str, env: dict[str, str]) -> Self:
        own = await Checkout.at(workspace, env)
        merger = cls(own, await work.as_the_user(await Checkout.at(worktree, env), own))
        if merger.worktree.git_dir.parent != own.common_dir / "worktrees":
            raise RefusedError(Phrase.OTHER_REPOSITORY.code(folder=worktree))
        return merger

    async def recover_worktree(self) -> None:
        """Settle whatever a kill left unfinished in the worktree."""
        await fast_forward.recover(self.worktree)
        await self._follow()

    async def try_out(self) -> TrialMerge:
        await self.own.require_at_rest()
        await self.worktree.require_at_rest(merge_is_fine=True)
        branch, target = await self.own.required_branch(), await self.own.head()
        present = await work.read_work(self.worktree)
        base = await _merge_base(self.worktree, target, present.commit)
        unresolved = await work.unresolved_conflicts(self.worktree, present, base)
        tree, conflicts = await self.worktree.merge_trees(present.commit, target)
        files = await self.own.changed_between(target, tree)
        return TrialMerge(branch, target, present, tree, files, unresolved, unresolved or conflicts)

    async def is_up_to_date(self, trial: TrialMerge) -> bool:
        return await self.worktree.contains(trial.target, within=trial.work.commit)

    async def update(self, trial: TrialMerge) -> None:
        """Merge the user's branch into the worktree. Conflicts are left there, as after `git merge`.

        Uncommitted work is committed first, so that a kill cannot lose it. Without conflicts that is undone again.
        """
        worktree, present = self.worktree, trial.work
        if trial.unresolved or await self.is_up_to_date(trial):
            return
        if blocking := await fast_forward.files_in_place_of_new(worktree, present.tree, trial.tree):
            raise RefusedError(Phrase.IGNORED_IN_THE_WAY.code("\n".join(sorted(blocking)), folder=worktree.root))
        title, was_merging = f"Merge branch '{trial.branch}'", worktree.is_merging
        await worktree.git("reset", "--quiet", present.commit)
        if trial.conflicts:
            plain = ("--no-ff", "--no-commit", "--no-squash", "--no-verify-signatures", "--no-rerere-autoupdate")
            merged = await worktree.run("merge", *plain, "-m", title, f"refs/heads/{trial.branch}")
            if not worktree.is_merging:
                merged.require()
        else:
            joined = await worktree.commit_tree(trial.tree, title, present.commit, trial.target)
            await fast_forward.fast_forward(worktree, present.commit, joined)
            if not was_merging:
                await self._uncommit(present.head, trial.target, title)
        await self.update_submodules(present.tree, trial.tree)

    async def _uncommit(self, head: str, target: str, title: str) -> None:
        """Put the branch where merging only its own commits leads, so that what was uncommitted is so again."""
        worktree = self.worktree
        if await worktree.contains(head, within=target):
            commit = target
        else:
            tree, conflicts = await worktree.merge_trees(head, target)
            if conflicts:  # the uncommitted work is what resolves them
                return
            commit = await worktree.commit_tree(tree, title, head, target)
        # `git add --all` would not find these again: ignored files that were added by force, and submodules.
        ignored = set(await worktree.paths("ls-files", "--cached", "--ignored", "--exclude-standard"))
        changed = await worktree.changed_between(commit, "HEAD")
        stay_staged = [path for path in changed if path in ignored or worktree.is_nested_repository(path)]
        joined = await worktree.head()
        await worktree.git("reset", "--quiet", commit)
        await worktree.git_on(stay_staged, "reset", "--quiet", joined)

    async def update_submodules(self, old: str, new: str) -> None:
        changed = await self.worktree.changed_between(old, new)
        if ".gitmodules" in changed or any(map(self.worktree.is_nested_repository, changed)):
            await self.worktree.git("submodule", "update", "--init", "--recursive")

    async def commit_in_worktree(self, trial: TrialMerge, message: str) -> str:
        """Commit what is uncommitted to the member's own branch, and return that branch's last commit."""
        worktree, present = self.worktree, trial.work
        if present.commit != present.head:
            parents = (await worktree.git("rev-parse", f"{present.commit}^@")).split()
            commit = await work.commit_with_hooks(worktree, present.tree, message, *parents)
            await worktree.git("reset", "--quiet", commit)
        return await worktree.head()

    async def commit(self, trial: TrialMerge, message: str, *, squash: bool) -> str:
        """Make the commit that the user's branch is to get. The worktree must be up to date."""
        parents = [trial.target] if squash else [trial.target, await self._with_all_committed(trial, message)]
        return await work.commit_with_hooks(self.worktree, trial.tree, message, *parents)

    async def _with_all_committed(self, trial: TrialMerge, message: str) -> str:
        """Return the member's side of a merge commit: its own commits, and one more for what is uncommitted."""
        head = await self.worktree.head()
        if self.worktree.is_merging:
            return trial.work.commit
        is_committed = await self.worktree.tree_of(head) == trial.tree
        return head if is_committed else await self.worktree.commit_tree(trial.tree, message, head)

    async def has_moved(self, trial: TrialMerge) -> bool:
        """Say whether the user has committed or changed branch since the trial."""
        await self.own.require_at_rest()
        return (await self.own.branch(), await self.own.head()) != (trial.branch, trial.target)

    async def land(self, trial: TrialMerge, commit: str) -> None:
        """Move the user's branch to the commit, and let the member go on from there."""
        head = await self.worktree.head()
        write_private(fast_forward.note_file(self.worktree.root, "landing"), f"{head} {commit} {trial.branch}")
        await fast_forward.fast_forward(self.own, trial.target, commit)
        with contextlib.suppress(RefusedError):  # the work is merged all the same, and the note stays for next time
            await self._follow()

    async def _follow(self) -> None:
        """Move the member's branch to the commit that has landed, if one has. No file changes."""
        note, worktree = fast_forward.note_file(self.worktree.root, "landing"), self.worktree
        if not note.exists():
            return
        head, commit, branch = note.read_text("utf-8").split(" ")
        if await self.own.contains(commit, within=f"refs/heads/{branch}") and await worktree.head() == head:
            await worktree.require_at_rest(merge_is_fine=True)
            if not (await worktree.branch()).startswith(BRANCH_PREFIX):  # only our own branches are rewritten
                commit = await worktree.commit_tree(f"{commit}^{{tree}}", f"Merge branch '{branch}'", head, commit)
            await worktree.git("reset", "--quiet", commit)
        note.unlink()


async def _merge_base(worktree: Checkout, target: str, *sides: str) -> str:
    found = await worktree.run("merge-base", target, *sides)
    if found.exit_code == 1:
        raise RefusedError(Phrase.UNRELATED_HISTORY.code())
    return found.require().decode().strip()


async def unmerged_files(worktree: Checkout, target: str) -> list[str]:
    """Return the files that the member has changed since its branch left the user's."""
    sides = ("HEAD", "MERGE_HEAD") if worktree.is_merging else ("HEAD",)
    base = await _merge_base(worktree, target, *sides)
    reading = ("-c", "diff.autoRefreshIndex=true", "diff", "-z", "--name-only", "--no-renames", base, "--")
    changed = split_paths((await worktree.run(*reading)).require())
    return sorted({*changed, *await worktree.paths("ls-files", "--others", "--exclude-standard")})


async def commit_messages(worktree: Checkout, target: str) -> list[str]:
    """Return the messages of the commits that the member made itself, oldest first."""
    listing = ("log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B", f"{target}..HEAD")
    messages = (await worktree.run(*listing)).require().decode(errors="replace").split("\0")
    return [message for message in map(str.strip, messages) if message not in ("", work.UNFINISHED)]
