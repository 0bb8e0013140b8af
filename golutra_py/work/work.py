"""A member's work: what has changed in its worktree since the base, and nothing else.

A merge replays that onto the target. Every change that we make to the worktree is a `Move`, which is stored first.
"""

import contextlib
import time
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, Unpack

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.store import Store
from golutra_py.storage.work import Detour, Move, StoredWork, WorkFields
from golutra_py.vcs import fast_forward, filling, moves, own_commits, targets, worktrees
from golutra_py.vcs.bases import followed
from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.commits import as_the_user
from golutra_py.vcs.contents import Contents, read_contents
from golutra_py.vcs.diffs import path_from, printable
from golutra_py.vcs.markers import unresolved_conflicts
from golutra_py.work import confining
from golutra_py.work.workplace import MemberWorkplace

UNFINISHED = "Save uncommitted work"


@dataclass(frozen=True)
class Trial:
    """What merging would give. Finding that out changes no branch and no file."""

    branch: str
    tip: str  # its last commit
    contents: Contents
    tree: str
    files: list[str]  # that would change on the branch
    unresolved: list[str]  # from an earlier merge in the worktree
    conflicts: list[str]  # the unresolved files, if there are any


class Aside(NamedTuple):
    """Work that was taken out of a worktree: what has changed from `base` to that branch."""

    branch: str
    base: str


class Work:
    """The work in one worktree. Only `read` is safe during a turn; all else needs the folder reserved."""

    def __init__(
        self, store: Store, place: MemberWorkplace, own: Checkout, worktree: Checkout, row: StoredWork
    ) -> None:
        self._store = store
        self.member = place.member
        self.own = own
        self.worktree = worktree
        self.row = row
        self.belongings = Belongings.from_json(row.belongings)
        self.bases = row.bases

    @classmethod
    async def read(cls, store: Store, place: MemberWorkplace, row: StoredWork | None = None) -> Self:
        """Return the member's work as it stands. `row` is for a member that has been removed."""
        member = place.member
        if not member.worktree:
            raise RefusedError(Phrase.NO_WORKTREE.code(name=member.name))
        own, worktree = await place.own_checkout(), await Checkout.at(member.worktree, place.env)
        if worktree.git_dir.parent != own.common_dir / "worktrees":
            raise RefusedError(Phrase.OTHER_REPOSITORY.code(folder=member.worktree))
        worktree = worktree.without_hooks()  # it may have its own
        if place.sandbox:
            if (branch := await worktree.branch()) and not branch.startswith(worktrees.BRANCH_PREFIX):
                raise RefusedError(Phrase.CONFINED_ON_FOREIGN_BRANCH.code(name=member.name, branch=branch))
            sandbox = confining.in_worktree(place.sandbox, worktree, "", worktrees.BRANCH_PREFIX)
            worktree = replace(worktree, sandbox=sandbox)
        work = cls(store, place, own, worktree, row or await _row_of(store, place, own, worktree))
        await work._find_base()
        return work

    @property
    def base(self) -> str:
        return self.bases[-1]

    @property
    def target(self) -> str:
        if self.row.target is None:
            raise RefusedError(Phrase.NO_TARGET.code(name=self.member.name))
        return self.row.target

    def shown(self, paths: list[str]) -> list[str]:
        """Return paths from the repository's root as clients get them."""
        return [printable(path_from(self.member.subfolder, path)) for path in paths]

    async def contents(self) -> Contents:
        return await read_contents(self.worktree, self.base, self.belongings)

    async def is_empty(self, contents: Contents) -> bool:
        """Say whether the worktree holds nothing of the member's: no changed file, and no commit."""
        if contents.nested or self.worktree.is_merging or contents.tree != await self.worktree.tree_of(self.base):
            return False
        return contents.head == self.base or await self.worktree.contains(contents.head, within=self.base)

    async def committer(self) -> Checkout:
        return await as_the_user(self.worktree, self.own)

    async def settle(self) -> None:
        """Finish what a kill has cut short, and take a scheduled turn's changes out of a task's work."""
        await self.worktree.require_at_rest(merge_is_fine=True)
        await fast_forward.recover(self.worktree)
        if self.row.move:
            await self._finish_move(self.row.move)
        elif self.bases != self.row.bases and not self.worktree.is_merging:
            self.store(bases=self.bases, arriving=None)
        if self.row.detour:
            await self._end_detour(self.row.detour)

    async def try_out(self, into: str | None = None) -> Trial:
        branch = into or self.target
        if branch == await self.worktree.branch():
            raise RefusedError(Phrase.OWN_BRANCH.code(branch=branch))
        tip, contents = await targets.tip_of(self.own, branch), await self.contents()
        contents.require_whole()
        unresolved = await unresolved_conflicts(self.worktree, contents, self.base)
        tree, conflicts = await self.worktree.replay(self.base, contents.tree, tip)
        files = await self.own.changed_between(tip, tree)
        return Trial(branch, tip, contents, tree, files, unresolved, unresolved or conflicts)

    async def update(self, trial: Trial) -> None:
        """Bring the target into the worktree. What is uncommitted stays so, unless there are conflicts to resolve."""
        contents, has_tip = trial.contents, await self.worktree.contains(trial.tip, within=self.base)
        if trial.unresolved or (has_tip and not await self.worktree.changed_between(self.base, trial.tip)):
            return None
        await moves.require_room(self.worktree, contents, trial.tree, self.belongings)
        worktree, title = await self.committer(), f"Merge branch '{trial.branch}'"
        has_commits = worktree.is_merging or not await worktree.contains(contents.head, within=self.base)
        if not (has_commits or trial.conflicts) and await self._is_on_own_branch():
            return await self.move(contents, trial.tree, trial.tip, [trial.tip], trial.branch)
        theirs = trial.tip
        if not await worktree.contains(self.base, within=trial.tip):  # so that git takes our base for its merge base
            theirs = await worktree.commit_tree(
                f"{trial.tip}^{{tree}}", "Follow the rewritten branch", theirs, self.base
            )
        if trial.conflicts:
            await worktree.without_hooks().git("reset", "--quiet", await self._all_committed(contents))
            self.store(bases=self.bases, arriving=theirs, target=trial.branch)
            return await moves.leave_conflicts(worktree, contents, theirs, title)
        ours, (tree, conflicts) = contents.head, await worktree.replay(self.base, f"{contents.head}^{{tree}}", theirs)
        if conflicts or worktree.is_merging:  # the uncommitted work is what resolves them
            ours, tree = await self._all_committed(contents), trial.tree
        head = await worktree.commit_tree(tree, title, ours, theirs)
        return await self.move(contents, trial.tree, head, [*self.bases, theirs], trial.branch)

    async def start_over(self, target: str, commit: str) -> Aside | None:
        """Begin new work for that branch at that commit. Return where the present work is kept, if there is any."""
        contents, aside = await self.contents(), None
        contents.require_whole()
        await moves.require_room(self.worktree, contents, commit, self.belongings)
        if not await self.is_empty(contents):
            aside = Aside(await self._keep_aside(contents), self.base)
            self._store.comments.resolve_sent(self.member.id)
        await self.leave_others_branch()
        if any(path.endswith(".gitignore") for path in await self.worktree.changed_between(contents.tree, commit)):
            self.note_belongings(self.belongings.with_ignored(await worktrees.ignored_files(self.worktree)))
        if included := set(await filling.included_files(self.own, self.member.subfolder)) - self.belongings.included:
            self.note_belongings(self.belongings.never_work(included))
        if aside or (contents.head, self.bases, self.row.target) != (commit, [commit], target):
            await self.move(contents, commit, commit, [commit], target)
        return aside

    async def go_on_from(self, target: str, commit: str) -> Aside | None:
        """Start over with the commits of a branch that has left the target as the work so far."""
        if not (base := await self.own.merge_base(targets.ref_of(target), commit)):
            raise RefusedError(Phrase.UNRELATED_HISTORY.code())
        aside = await self.start_over(target, commit)
        self.store(bases=[base])
        return aside

    async def bring_in(self, known: str, commit: str) -> list[str]:
        """Add what others have committed on top of `known`, which the work has. Conflicts are left in the worktree."""
        worktree, contents, title = await self.committer(), await self.contents(), "Merge the pull request's branch"
        if await worktree.contains(commit) or commit == await worktree.resolve("MERGE_HEAD"):
            return []
        tree, conflicts = await worktree.replay(known, contents.tree, commit)
        await moves.require_room(self.worktree, contents, tree, self.belongings)
        if conflicts:
            await worktree.without_hooks().git("reset", "--quiet", await self._all_committed(contents))
            await moves.leave_conflicts(worktree, contents, commit, title)
            return conflicts
        ours = await self._settled_head(contents)
        head = (
            commit
            if await worktree.contains(ours, within=commit)
            else await worktree.commit_tree(tree, title, ours, commit)
        )
        await self.move(contents, tree, head, self.bases, self.row.target)
        return []

    async def leave_others_branch(self) -> None:
        """Go on from HEAD on a branch of ours, since another one is not ours to move."""
        if not await self._is_on_own_branch():
            await self.worktree.git("branch", branch := await worktrees.free_branch(self.own, self.member.name))
            await self.worktree.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")

    async def require_own_branch(self) -> None:
        if not await self._is_on_own_branch():
            raise RefusedError(
                Phrase.FOREIGN_BRANCH.code(folder=self.worktree.root, branch=await self.worktree.branch())
            )

    async def follow_the_user(self) -> None:
        """Begin from the user's present branch, unless there is work already."""
        if (branch := await self.own.branch()) and await self._is_on_own_branch():
            tip = await self.own.head()
            if (branch, tip) != (self.row.target, self.base) and await self.is_empty(await self.contents()):
                await self.start_over(branch, tip)

    async def take_in(self, aside: Aside) -> None:
        """Add work that was set aside to the present one, uncommitted."""
        contents, tip = await self.contents(), await targets.tip_of(self.own, aside.branch)
        tree, conflicts = await self.worktree.replay(aside.base, await self.worktree.tree_of(tip), contents.tree)
        if conflicts:
            names = "\n".join(self.shown(conflicts))
            raise RefusedError(Phrase.EARLIER_WORK_CONFLICTS.code(names, branch=aside.branch))
        await moves.require_room(self.worktree, contents, tree, self.belongings)
        await self.move(contents, tree, await self._settled_head(contents), self.bases, self.row.target)

    async def begin_detour(self) -> None:
        """Note the work as it is, so that what the next turn changes can be set aside."""
        contents = await self.contents()
        files, head = await self.worktree.passing_commit(contents.tree), await self._settled_head(contents)
        self.store(detour=Detour(files=files, head=head, bases=self.bases))

    async def own_commits(self, trial: Trial) -> tuple[str, bool]:
        """Return the last of the member's commits as they can join the branch, and whether they are copies."""
        worktree, tip = await self.committer(), await self._settled_head(trial.contents)
        history = worktree, tip, self.bases, trial.tip, self.belongings
        return (tip, False) if await own_commits.can_join(*history) else (await own_commits.replayed(*history), True)

    async def land(self, trial: Trial, commit: str, *, with_hooks: bool) -> bool:
        """Move the branch to the commit, and go on from there. Return False if the branch has moved meanwhile."""
        head = commit
        if not await self._is_on_own_branch():  # it keeps its commits
            title = f"Merge branch '{trial.branch}'"
            head = await (await self.committer()).commit_tree(f"{commit}^{{tree}}", title, trial.contents.head, commit)
        left = await self.worktree.passing_commit(trial.contents.tree, self.base)
        move = Move(left=left, files=commit, head=head, bases=[commit], target=trial.branch, is_landing=True)
        self.store(move=move)
        if not await targets.advance(self.own, trial.branch, trial.tip, commit, with_hooks=with_hooks):
            self.store(move=None)
            return False
        self.store(merged_at=time.time(), merged_into=trial.branch)
        if self._store.attempts.open_for(self.member.id) is None:
            self._store.digest.add_merge(self.member, trial.branch, commit)
        self._store.comments.resolve_sent(self.member.id)
        with contextlib.suppress(RefusedError):  # the work is merged all the same, and the move stays for next time
            await self._finish_move(move)
        return True

    async def move(self, contents: Contents, tree: str, head: str, bases: list[str], target: str | None) -> None:
        """Give the worktree the files of that tree or commit in place of `contents`, and put its branch at `head`."""
        left, files = [await self.worktree.passing_commit(f"{one}^{{tree}}") for one in (contents.tree, tree)]
        self.store(move=(move := Move(left=left, files=files, head=head, bases=bases, target=target)))
        await self._finish_move(move)

    def note_belongings(self, belongings: Belongings) -> None:
        self.store(belongings=belongings.as_json)
        self.belongings = belongings

    def store(self, **fields: Unpack[WorkFields]) -> None:
        self._store.work.update(self.member.id, **fields)
        self.row = self._store.work.find(self.member.id) or self.row
        self.bases = fields.get("bases", self.bases)

    async def _finish_move(self, move: Move) -> None:
        """Carry a move out. What was edited since it was planned stays, on top of the new files."""
        if move.is_landing and not await self._has_landed(move):
            return self.store(move=None)
        now = await read_contents(self.worktree, move.left, self.belongings)
        tree, conflicts = await self.worktree.replay(move.left, now.tree, move.files)
        try:
            await moves.require_room(self.worktree, now, tree, self.belongings)
        except RefusedError:
            conflicts = ["."]
        if not conflicts:
            await moves.move(self.worktree, now, tree, move.head)
            return self.store(move=None, bases=move.bases, target=move.target, arriving=None)
        if move.is_landing:  # the worktree stays behind, and only what came after the merge is work
            return self.store(move=None, bases=[*self.bases, move.left], target=move.target, arriving=None)
        self.store(move=None)
        raise RefusedError(Phrase.CHANGED_SINCE_SHOWN.code(file=self.worktree.root))

    async def _has_landed(self, move: Move) -> bool:
        if checkout := await targets.checkout_of(self.own, move.target or ""):
            await fast_forward.recover(checkout)
        return await self.own.contains(move.files, within=f"refs/heads/{move.target}")

    async def _end_detour(self, detour: Detour) -> None:
        contents = await self.contents()
        if await self.worktree.changed_between(detour.files, contents.tree):
            await self._keep_aside(contents)
            await self.move(contents, detour.files, detour.head, detour.bases, self.row.target)
        self.store(detour=None)

    async def _keep_aside(self, contents: Contents) -> str:
        commit = await self._all_committed(contents)
        branch = f"{worktrees.ASIDE_PREFIX}{self.member.name.replace('.', '-')}-{commit[:7]}"
        await self.own.without_hooks().git("branch", "--force", "--no-track", branch, commit)
        notice = Phrase.SET_ASIDE.code(name=self.member.name, branch=branch)
        self._store.messages.add_notice(
            self._store.conversations.direct_chat_id(self.member.id), notice, self.member.id
        )
        return branch

    async def _all_committed(self, contents: Contents) -> str:
        """Return a commit that has the contents, and the base in its history. A new one is on no branch yet."""
        worktree, parents = self.worktree, [contents.head]
        if worktree.is_merging:
            parents.append(await worktree.git("rev-parse", "MERGE_HEAD"))
        elif not await worktree.contains(self.base):
            parents.append(self.base)
        elif contents.tree == await worktree.tree_of(contents.head):
            return contents.head
        return await (await self.committer()).commit_tree(contents.tree, UNFINISHED, *parents)

    async def _settled_head(self, contents: Contents) -> str:
        """Return HEAD or, during a merge, the commit that would conclude it."""
        return await self._all_committed(contents) if self.worktree.is_merging else contents.head

    async def _is_on_own_branch(self) -> bool:
        return (await self.worktree.branch()).startswith(worktrees.BRANCH_PREFIX)

    async def _find_base(self) -> None:
        """Notice when the worktree has been brought further: by an update with conflicts, or by the agent's own git."""
        worktree, target = self.worktree, targets.ref_of(self.row.target or "")
        heads = [await worktree.head(), *["MERGE_HEAD"] * worktree.is_merging]
        if heads == [self.base] or self.row.move:
            return
        for head in heads if (arriving := self.row.arriving) else ():
            if arriving and arriving != self.base and await worktree.contains(arriving, within=head):
                self.bases = [*self.bases, arriving]
        self.bases = await followed(worktree, self.bases, target, heads)


async def _row_of(store: Store, place: MemberWorkplace, own: Checkout, worktree: Checkout) -> StoredWork:
    """Return a worktree's row. One from before there were rows is for the user's branch, from where it left that."""
    if row := store.work.find(place.member.id):
        return row
    target = await targets.present_branch(own)
    theirs = f"refs/heads/{target}" if target else await own.head()
    base = ""
    for how in (("--fork-point", theirs, "HEAD"), (theirs, "HEAD")):
        base = base or await worktree.merge_base(*how)
    if not base:
        raise RefusedError(Phrase.UNRELATED_HISTORY.code())
    included = frozenset(await filling.included_files(own, place.member.subfolder))
    store.work.add(store.members.get(place.member.id).id, target, base, Belongings(included).as_json)
    return await _row_of(store, place, own, worktree)
