"""The life of members' worktrees: setting one up, keeping it in step, and clearing it away."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import FolderChanged
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.merging import RemovalPlan, UpdateResult
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.work import StoredWork
from golutra_py.terminal.signal import Signal
from golutra_py.vcs import siblings, unowned, worktrees
from golutra_py.vcs.belongings import Belongings
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.contents import read_contents
from golutra_py.vcs.diffs import printable
from golutra_py.work import confining, set_up
from golutra_py.work.branches import Branches
from golutra_py.work.only_copies import only_copies
from golutra_py.work.reservations import Reservations
from golutra_py.work.work import Aside, Work
from golutra_py.work.workplace import MemberWorkplace, Workplace
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)


class Worktrees:
    """The worktrees of all members."""

    def __init__(self, store: Store, workplaces: Workplaces, reservations: Reservations, branches: Branches) -> None:
        self.changed: Signal[MemberId] = Signal()  # that member's work may have
        self._store = store
        self._workplaces = workplaces
        self._reservations = reservations
        self._branches = branches
        for member in store.members.all():
            if member.worktree:
                unowned.forget(member.worktree)
        self._recovering = asyncio.create_task(self._recover(unowned.noted()))

    async def close(self) -> None:
        self._recovering.cancel()
        await asyncio.wait([self._recovering])

    @contextlib.asynccontextmanager
    async def reserved(self, place: MemberWorkplace) -> AsyncIterator[Work]:
        """Yield the member's work once its turn has ended, and keep its next message back until the block ends."""
        async with self._reservations.reserve(*[place.member.folder] * bool(place.member.worktree)):
            work = await Work.read(self._store, place)
            before = work.row, await work.worktree.head()
            try:
                await work.settle()
                yield work
            finally:
                if before != (work.row, await work.worktree.head()):
                    await self.announce(place.member)

    async def announce(self, member: StoredMember) -> None:
        """Tell clients that files and branches may have changed in the member's workspace."""
        for one in self._store.members.of_workspace(member.workspace_id):
            self._store.publish(FolderChanged(workspace_id=one.workspace_id, member_id=one.id))
        self.changed.emit(member.id)
        await self._branches.refresh(member.workspace_id)

    async def set_up_if_new(self, member_id: MemberId) -> None:
        """Set a new worktree up, and note what that has brought. After a failure, it can be tried again."""
        worktree = self._store.members.get(member_id).worktree
        if not (worktree and (marker := worktrees.set_up_marker(worktree)).exists()):
            return
        self._workplaces.show(member_id, is_setting_up=True)
        try:
            place, commands = await self._workplaces.of(member_id), self._workplaces.commands(member_id)
            work = await Work.read(self._store, place)
            await asyncio.to_thread(siblings.link, work.worktree.root, work.own.root)
            users = await _changed_since_the_last_try(work)
            command = self._store.workspaces.commands(place.member.workspace_id).setup
            agents_files = users if place.member.is_new_fork else set()
            if agents_files and command:
                self._workplaces.sandboxes.require_leave(place.member.workspace_id)
            try:
                is_users_list = ".gitmodules" not in agents_files
                await set_up.fetch_submodules(commands, place.user, work.worktree, new=is_users_list)
                there, checkout = await self._for_set_up(place, work.worktree)
                await set_up.run_set_up(self._workplaces, place, there, command)
                await set_up.finish_checkout(checkout, work.own, is_filtered=not marker.read_bytes())
            except (set_up.SetUpError, RefusedError, asyncio.CancelledError):
                with contextlib.suppress(RefusedError, OSError):  # half a set-up is no more work than a whole one
                    await _note_what_was_brought(work, users)
                raise
            work = await Work.read(self._store, await self._workplaces.of(member_id, fresh=True))
            await _note_what_was_brought(work, users)
            marker.unlink()
        finally:
            self._workplaces.show(member_id, is_setting_up=False)

    async def _for_set_up(self, place: MemberWorkplace, worktree: Checkout) -> tuple[Workplace, Checkout]:
        """Return where a new worktree is set up. While it holds only the user's code, no sandbox needs no leave."""
        member = place.member
        sandbox = await self._workplaces.sandboxes.for_checks(member.workspace_id, place.user)
        sandbox = sandbox and confining.in_worktree(sandbox, worktree, member.subfolder, worktrees.BRANCH_PREFIX)
        there = await self._workplaces.beside(
            place.user, place.client, worktree.root, member.subfolder, fresh=False, sandbox=sandbox
        )
        there = self._workplaces.ports.for_member(member.id, there)
        return there, replace(worktree, env=place.user.env if sandbox else there.env, sandbox=sandbox)

    async def before_turn(self, member_id: MemberId, *, is_scheduled: bool) -> None:
        """Get a worktree ready for a turn, which keeps others out of it. What cannot be done does not stop the turn.

        A worktree without work goes to the user's present branch. In one that has a task's, a schedule takes a detour.
        """
        if not (member := self._store.members.get(member_id)).worktree:
            return
        try:
            place = await self._workplaces.of(member_id)
            work = await Work.read(self._store, place)
            before = work.row
            await asyncio.to_thread(siblings.link, work.worktree.root, work.own.root)
            await work.settle()
            if self._store.attempts.in_folder_of(member_id) and is_scheduled:
                await work.begin_detour()
            elif self._store.attempts.open_for(member_id) is None and not member.is_new_fork:
                await work.follow_the_user()
            if (work.row.bases, work.row.target) != (before.bases, before.target):
                await self.announce(place.member)
        except (RefusedError, OSError) as error:
            log.info("The worktree of member %d stays as it is: %s", member_id, error)

    async def update(
        self, place: MemberWorkplace, *, into: str | None = None, may_change_target: bool = False
    ) -> UpdateResult:
        """Bring the target, or the branch `into` as a new one, into the worktree. Conflicts are left there."""
        async with self.reserved(place) as work:
            if may_change_target and into is None:
                await work.follow_the_user()
            trial = await work.try_out(into)
            await work.update(trial)
        return UpdateResult(updated=not trial.conflicts, conflicts=work.shown(trial.conflicts))

    async def plan_removal(self, place: MemberWorkplace) -> RemovalPlan:
        with contextlib.suppress(RefusedError):
            if await _is_merged(work := await Work.read(self._store, place)):
                ignored = await only_copies(work)
                return RemovalPlan(deletes_worktree=True, ignored=[*map(printable, ignored)])
        return RemovalPlan(deletes_worktree=False)

    async def empty_out(self, work: Work) -> Aside | None:
        """Put unmerged work on a branch that stays. This needs no target, which the user may have deleted."""
        if await _is_on_a_branch_that_stays(work):
            with contextlib.suppress(RefusedError):
                if await _is_merged(work):
                    return None
        return await work.start_over(work.target, work.base)

    async def give_up_if_nothing_is_lost(self, place: MemberWorkplace) -> None:
        """Before a member is removed, see to it that no kill leaves its worktree behind."""
        if (plan := await self.plan_removal(place)).deletes_worktree and not plan.ignored and place.member.worktree:
            work = await Work.read(self._store, place)
            unowned.note(place.member.worktree, place.member.workspace_path, await _branch_without_commits(work))

    async def clear_away(self, member: StoredMember, row: StoredWork | None, *, discard: bool) -> None:
        """Forget a removed member's workplace, and delete its worktree unless that would lose something."""
        user = await self._workplaces.at(member.workspace_path, client := self._workplaces.forget(member.id))
        sandboxes = self._workplaces.sandboxes
        await sandboxes.forget(member.id)
        if not member.worktree:
            return
        root = Path(member.worktree)
        with contextlib.suppress(RefusedError):
            if root.parent.exists() and not root.exists():  # the user has deleted it
                own = await Checkout.at(user.folder, user.env)
                await worktrees.remove_remains(own, unowned.Unowned(worktree=str(root), workspace="", branch=None))
                return
            sandbox = await sandboxes.shared(member.workspace_id, user) if sandboxes.confines(member) else None
            place = MemberWorkplace(member.folder, user.env, member, user, client, sandbox=sandbox)
            work = await Work.read(self._store, place, row)
            if await _is_merged(work) and (discard or not await only_copies(work)):
                await worktrees.remove(work.own, member.worktree, await _branch_without_commits(work))
                if siblings.has_room(root) and root.parent.exists():
                    self._tell_everyone(member, Phrase.KEPT_BESIDE_WORKTREE.code(str(root.parent), name=member.name))
                return
        unowned.forget(member.worktree)
        worktrees.set_up_marker(member.worktree).unlink(missing_ok=True)
        self._tell_everyone(member, Phrase.WORKTREE_KEPT.code(member.worktree))

    def _tell_everyone(self, member: StoredMember, notice: Code) -> None:
        self._store.messages.add_notice(self._store.conversations.of_workspace(member.workspace_id)[0].id, notice)

    async def _recover(self, remains: list[unowned.Unowned]) -> None:
        """Finish the moves that the last engine left, and give each worktree a row. What fails says why later."""
        for member in self._store.members.all():
            if member.worktree and ((row := self._store.work.find(member.id)) is None or row.move):
                try:
                    place = await self._workplaces.of(member.id)
                    await Work.read(self._store, place)  # before the user can change branch
                    async with self.reserved(place):
                        pass
                except (RefusedError, OSError) as error:
                    log.warning("The work of member %d could not be settled yet: %s", member.id, error)
        for one in remains:
            with contextlib.suppress(RefusedError, OSError):  # its project is not there now
                user = await self._workplaces.at(one.workspace, None)
                await worktrees.remove_remains(await Checkout.at(user.folder, user.env), one)


async def _changed_since_the_last_try(work: Work) -> set[str]:
    """Return the paths that a fork began with, or that the user has changed after a set-up that did not end well."""
    if not work.belongings.set_up_at:
        return set()
    with contextlib.suppress(RefusedError):  # git may need a filter that only the set-up brings
        changed = await work.worktree.changed_between(work.base, (await work.contents()).tree)
        ignored = await worktrees.ignored_files(work.worktree)
        return {*changed, *(path for path in ignored if path.removesuffix("/") not in work.belongings.ignored)}
    return set()


async def _note_what_was_brought(work: Work, users: set[str]) -> None:
    """Count all else that the worktree has beyond its base as the set-up's, also what an earlier try has left."""
    given = Belongings(work.belongings.included)
    contents = await read_contents(work.worktree, work.base, given)
    brought = [one for one in await work.worktree.differences(work.base, contents.tree) if one.path not in users]
    ignored = {*await worktrees.ignored_files(work.worktree), *contents.nested} - users
    work.note_belongings(given.after_set_up(brought, ignored))


async def _branch_without_commits(work: Work) -> str | None:
    return await work.worktree.branch() if await work.worktree.contains("HEAD", within=work.base) else None


async def _is_on_a_branch_that_stays(work: Work) -> bool:
    return bool(branch := await work.worktree.branch()) and not branch.startswith(worktrees.BRANCH_PREFIX)


async def _is_merged(work: Work) -> bool:
    """Say whether the target has all of the work, and remotes all that of its submodules."""
    if await worktrees.has_unshared_submodules(work.worktree):
        return False
    if await work.is_empty(contents := await work.contents()):
        return True
    if contents.tree == await work.worktree.tree_of(work.base):  # it has commits that change nothing in the end
        return not (contents.nested or work.worktree.is_merging) and await _is_on_a_branch_that_stays(work)
    trial = await work.try_out()
    return not (trial.files or trial.conflicts)
