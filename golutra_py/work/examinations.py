"""Measures and checks what a member has made for a task."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MessageId
from golutra_py.sandbox.policy import Access
from golutra_py.storage.store import Store
from golutra_py.vcs.bases import others_commits
from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.contents import read_contents
from golutra_py.vcs.diffs import Difference, printable
from golutra_py.work import check_files, confining
from golutra_py.work.changes.tracker import ChangeTracker
from golutra_py.work.checked_commits import candidate_of
from golutra_py.work.checks import Candidate, Checks, Judgement
from golutra_py.work.jobs import Jobs, Result
from golutra_py.work.reservations import Reservations
from golutra_py.work.work import Work
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.worktrees import Worktrees

_UNCHECKED = Judgement("passed", None)


@dataclass(frozen=True)
class Examination:
    """What a member's folder held, and what the check made of it. Only a worktree's has commits and differences."""

    tree: str  # of its files, to tell when they change
    judgement: Judgement = _UNCHECKED
    conflicts: list[str] = field(default_factory=list)  # they stand in the worktree, and nothing was checked
    branch: str = ""
    head: str | None = None  # the user's last commit without the work, if it is their folder
    commits: tuple[str, str] | None = None  # the target's last, and one with the work on top of it
    differences: list[Difference] = field(default_factory=list)
    others_commits: list[str] = field(default_factory=list)  # the subjects of those that the agent has brought in


class Examinations:
    """Examines tasks' work. Each examination is a job of its member's, so the user can watch and end it."""

    def __init__(
        self,
        store: Store,
        worktrees: Worktrees,
        reservations: Reservations,
        tracker: ChangeTracker,
        checks: Checks,
        jobs: Jobs,
    ) -> None:
        self._store = store
        self._worktrees = worktrees
        self._reservations = reservations
        self._tracker = tracker
        self._checks = checks
        self._jobs = jobs

    async def present_tree(self, place: MemberWorkplace) -> str:
        """Return what `Examination.tree` would be now. This waits for nothing."""
        if place.member.worktree:
            return (await (await Work.read(self._store, place)).contents()).tree
        return (await (await self._tracker.open(place.member)).snapshots.take()).tree

    async def paths_changed(self, place: MemberWorkplace, chain_id: MessageId | None, since: float) -> list[str] | None:
        """Return what a member without a worktree has changed for a task; None if that is not known."""
        await self._tracker.folder(place.member).wait_for_changes()
        return self._store.turns.changed_paths(place.member.id, chain_id, since)

    async def of_worktree(
        self, place: MemberWorkplace, command: str, *, again: bool, even_if_empty: bool, known: list[str]
    ) -> Examination | None:
        """Check the tree that a merge would give; None if the user ends that. Conflicts are brought to the member.

        The commits in `known` are a part of the task, whoever made them.
        """

        async def look_at(work: Work) -> Examination:
            trial = await work.try_out()
            if trial.conflicts:
                await work.update(trial)
                return Examination(trial.contents.tree, conflicts=work.shown(trial.conflicts), branch=trial.branch)
            found = Examination(
                trial.contents.tree,
                branch=await work.worktree.branch(),
                commits=(trial.tip, await work.own.passing_commit(trial.tree, trial.tip)),
                differences=await work.own.differences(trial.tip, trial.tree, "-M", "--numstat"),
            )
            if trial.contents.head != work.base:
                found = replace(
                    found,
                    others_commits=await others_commits(work.worktree, [*work.bases, *known], trial.tip, "golutra*"),
                )
            if not (command and (trial.files or even_if_empty)):
                return found
            with self._jobs.stage(place.member.id, "checking"):
                judgement = await self._checks.judge(
                    await candidate_of(place, work, trial), command, again=again, wary=True
                )
            if judgement.by_products:
                work.note_belongings(work.belongings.never_work(judgement.by_products))
                return await look_at(work)
            return replace(found, judgement=judgement)

        async def examine() -> Examination:
            async with self._worktrees.reserved(place) as work:
                return await look_at(work)

        return await self._run(place, examine)

    async def of_users_folder(
        self, place: MemberWorkplace, command: str, paths: list[str], since: str | None, *, again: bool
    ) -> Examination | None:
        """Check the user's folder as it is, in which the member has changed these paths `since` that commit.

        None if the user ends that.
        """

        async def examine() -> Examination:
            async with self._reservations.reserve(place.folder):
                tree, candidate = await self._tree_if_known(place), await self._as_candidate(place, paths, since)
                if command and candidate is None:
                    with self._jobs.stage(place.member.id, "checking"):
                        judgement = await self._checks.judge_in_place(place, command)
                    return Examination(await self._tree_if_known(place), judgement)  # with what the check has left
            head = candidate.base if candidate else None
            if not (command and candidate):
                return Examination(tree, head=head)
            with self._jobs.stage(place.member.id, "checking"):
                return Examination(
                    tree, await self._checks.judge(candidate, command, again=again, wary=True), head=head
                )

        return await self._run(place, examine)

    async def with_rivals_tests(
        self, place: MemberWorkplace, command: str, commits: tuple[str, str], rivals: dict[str, tuple[str, str]]
    ) -> dict[str, bool] | None:
        """Say for each rival that wrote tests whether the work in `commits` passes with them; None if that is ended."""

        async def examine() -> dict[str, bool]:
            own, results = await place.own_checkout(), {}
            with self._jobs.stage(place.member.id, "checking"):
                for name, theirs in rivals.items():
                    if tests := await check_files.tests_of(own, *theirs):
                        tree = await own.with_entries(await own.tree_of(commits[1]), tests)
                        results[name] = await self._checks.passes(Candidate(place, own, tree, commits[0], []), command)
            return results

        return await self._run(place, examine)

    async def _run(self, place: MemberWorkplace, job: Callable[[], Coroutine[None, None, Result]]) -> Result | None:
        """Run a job after the member's present one. Unlike a merge, it ends when its caller is cancelled."""
        await self._jobs.wait_for(place.member.id)
        try:
            return await self._jobs.run(place.member, job)
        except asyncio.CancelledError:
            self._jobs.cancel(place.member.id)
            await self._jobs.wait_for(place.member.id)
            raise

    async def _tree_if_known(self, place: MemberWorkplace) -> str:
        try:
            return await self.present_tree(place)
        except RefusedError:  # the folder is too large for a snapshot
            return ""

    async def _as_candidate(self, place: MemberWorkplace, paths: list[str], since: str | None) -> Candidate | None:
        """Return the user's folder as a tree on its last commit; None if it is in no repository, or has no commit."""
        repository = (await self._tracker.open(place.member)).objects.repository
        if repository is None or not await (own := await place.own_checkout()).resolve("HEAD"):
            return None
        if place.sandbox:  # the project's filters may run what the member has written
            sandbox = await confining.in_users_folder(place.sandbox, place.user)
            own = replace(
                own, sandbox=sandbox.granting(Access.WRITE, own.common_dir / "objects", own.common_dir / "lfs")
            )
        contents, own = await read_contents(own, "HEAD", Belongings()), replace(own, sandbox=None)
        named = {repository.prefix + path for path in paths}
        base = contents.head
        if since and since != base and await own.resolve(f"{since}^{{commit}}"):  # the member may have committed
            undone = {one.path: one.old for one in await own.differences(since, base) if printable(one.path) in named}
            base = await own.passing_commit(await own.with_entries(await own.tree_of(base), undone), base)
        files = [path for path in await own.changed_between(base, contents.tree) if printable(path) in named]
        return Candidate(place, own, contents.tree, base, files)
