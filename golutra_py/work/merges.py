"""Checks, updates and merges a member's work.

Each of these waits for the member's turn to end, and keeps its next message back until it is done.
"""

import asyncio
import contextlib
import logging
import posixpath
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import FolderChanged
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.merging import CommandResult, MergePlan, MergeResult, UpdateResult, message_naming
from golutra_py.protocol.models import MergeStage
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.terminal.programs import which
from golutra_py.vcs import aside, fast_forward, pull_requests, work
from golutra_py.vcs.checkout import Checkout, as_text
from golutra_py.vcs.merging import Merger, TrialMerge, commit_messages, unmerged_files
from golutra_py.work.branches import Branches
from golutra_py.work.command_terminal import OUTPUT_CHARS
from golutra_py.work.reservations import Reservations
from golutra_py.work.wording import suggested_message
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)

_TRIES = 3
_RECENT_MESSAGES = 50
_NOTHING = MergeResult(outcome="nothing", reason=Phrase.NOTHING_TO_MERGE.code())


class Merges:
    """Runs checks, updates, merges, commits and pushes.

    What the user or a member can put right is a result. Anything else raises `RefusedError`.
    """

    def __init__(self, store: Store, workplaces: Workplaces, reservations: Reservations, branches: Branches) -> None:
        self._store = store
        self._workplaces = workplaces
        self._reservations = reservations
        self._branches = branches
        self._repositories: dict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._merging: dict[MemberId, asyncio.Task[MergeResult]] = {}
        self._recovering = asyncio.create_task(self._recover())

    @property
    def is_active(self) -> bool:
        return bool(self._merging)

    async def check(self, place: MemberWorkplace, command: str) -> CommandResult:
        """Run a command of the user's in the member's folder, in its `command_terminal`."""
        member = place.member
        async with self._reservations.reserve(member.folder):
            with self._stage(member, "checking"):
                return await self._workplaces.commands(member.id).run(place, command)

    async def update(self, place: MemberWorkplace) -> UpdateResult:
        """Bring the workspace's branch into the member's worktree. Conflicts are left there, for it to resolve."""
        member = _with_worktree(place)
        async with self._reservations.reserve(member.folder), self._merger(place, alone=False) as merger:
            trial = await merger.try_out()
            await merger.update(trial)
        return UpdateResult(updated=not trial.conflicts, conflicts=_shown(member, trial.conflicts))

    async def measure(self, place: MemberWorkplace) -> aside.Measure:
        """Count the unmerged work in the member's worktree."""
        member = _with_worktree(place)
        async with self._reservations.reserve(member.folder), self._merger(place, alone=False) as merger:
            return await aside.measure(merger)

    async def start_over(self, place: MemberWorkplace, commit: str | None) -> str | None:
        """Put the member's worktree at that commit, or the workspace's. Return the branch that keeps its work."""
        member = _with_worktree(place)
        async with self._reservations.reserve(member.folder), self._merger(place, alone=False) as merger:
            if branch := await aside.start_over(merger, commit or await merger.own.head()):
                self._announce(member, Phrase.SET_ASIDE, branch=branch)
            return branch

    async def own_checkout(self, place: MemberWorkplace) -> Checkout:
        """Return the user's own checkout of the member's workspace."""
        return await Checkout.at(place.member.workspace_path, place.env)

    async def merge(self, place: MemberWorkplace, *, check: str, message: str = "", squash: bool = True) -> MergeResult:
        """Merge the member's committed and uncommitted work, if `check` (empty for none) passes on the result.

        After a kill, calling it again merges the work if that had not happened, and otherwise finds `nothing`.
        """
        member = _with_worktree(place)
        return await self._run_apart(member, lambda: self._merge(place, check, message, squash))

    async def _run_apart(
        self, member: StoredMember, job: Callable[[], Coroutine[None, None, MergeResult]]
    ) -> MergeResult:
        """Run a merge or a push as a task that only `cancel` ends: it goes on if its caller stops waiting."""
        if member.id in self._merging:
            raise RefusedError(Phrase.ALREADY_MERGING.code(name=member.name))
        merging = self._merging[member.id] = asyncio.create_task(job())
        merging.add_done_callback(lambda _: self._merging.pop(member.id))
        await asyncio.wait([merging])
        if merging.cancelled():
            return MergeResult(outcome="cancelled", reason=Phrase.CANCELLED.code())
        return merging.result()

    def cancel(self, member_id: MemberId) -> None:
        """End the member's merge or push, unless git is writing for it at this moment."""
        if member_id in self._merging and self._workplaces.standing(member_id).merge_stage != "merging":
            self._merging[member_id].cancel()

    async def _merge(self, place: MemberWorkplace, check: str, message: str, squash: bool) -> MergeResult:
        member = place.member
        with self._stage(member, "waiting"):
            async with self._reservations.reserve(member.folder), self._merger(place, alone=True) as merger:
                for _ in range(_TRIES):
                    with self._stage(member, "merging"):
                        if result := await self._try_once(place, merger, check, message, squash):
                            return result
        raise RefusedError(Phrase.BRANCH_KEEPS_MOVING.code())

    async def _try_once(
        self, place: MemberWorkplace, merger: Merger, check: str, message: str, squash: bool
    ) -> MergeResult | None:
        """Try the merge once. Return None if the user's branch moved meanwhile, so that the check no longer counts."""
        member, trial = place.member, await merger.try_out()
        if obstacle := await _obstacle(member, merger, trial):
            return obstacle
        message = message.strip() or await _suggestion(merger.worktree, trial.target, trial.files)
        await merger.update(trial)
        await work.require_shared_submodules(merger.worktree, trial.files)
        checked = None
        if check:
            with self._stage(member, "checking"):
                checked = await self._workplaces.commands(member.id).run(place, check)
            if checked.exit_code:
                reason = Phrase.CHECK_FAILED.code(code=checked.exit_code)
                return MergeResult(outcome="check_failed", reason=reason, check=checked)
        if await merger.has_moved(trial):
            return None
        try:
            commit = await merger.commit(trial, message, squash=squash)
        except work.CommitRefusedError as error:
            return _refused_commit(error, checked)
        if await merger.has_moved(trial):
            return None
        if blocking := await fast_forward.files_in_the_way(merger.own, trial.target, commit):
            return _in_the_way(member, blocking, checked)
        await merger.land(trial, commit)
        self._announce(member, Phrase.MERGED, branch=trial.branch, commit=commit[:7])
        return MergeResult(outcome="done", commit=commit, check=checked)

    async def plan(self, place: MemberWorkplace) -> MergePlan:
        """Say what a merge or a commit would take. Nothing changes."""
        member, env = place.member, place.env
        own = await Checkout.at(member.workspace_path, env)
        target = await own.required_branch()
        if member.worktree:
            worktree = await Checkout.at(member.worktree, env)
            files = own_files = _shown(member, await unmerged_files(worktree, await own.head()))
            message = await _suggestion(worktree, await own.head(), files)
        else:
            files = list(await _uncommitted_by_name(member, own))
            changed = self._changed_lately(member)
            own_files = [path for path in files if path in changed]
            message = message_naming(own_files)
        check, remote = self._store.workspaces.commands(member.workspace_id).check, await pull_requests.remote_for(own)
        return MergePlan(target=target, files=files, own_files=own_files, message=message, check=check, remote=remote)

    async def commit(self, place: MemberWorkplace, files: list[str], message: str) -> MergeResult:
        """Commit some of the workspace's uncommitted files, for a member who works there."""
        member, own = place.member, await self.own_checkout(place)
        async with self._reservations.reserve(member.workspace_path), self._repositories[own.common_dir]:
            await fast_forward.recover(own)
            await own.require_at_rest()
            await work.as_the_user(own, own)
            branch, uncommitted = await own.required_branch(), await _uncommitted_by_name(member, own)
            if not (paths := [uncommitted[name] for name in files if name in uncommitted]):
                return _NOTHING
            if marked := await work.files_with_new_markers(own, paths):
                raise RefusedError(Phrase.HAS_MARKERS.code("\n".join(_shown(member, marked))))
            try:
                commit = await work.commit_files(own, paths, message.strip() or message_naming(files))
            except work.CommitRefusedError as error:
                return _refused_commit(error)
        self._announce(member, Phrase.COMMITTED, branch=branch, commit=commit[:7])
        await self._show_changes(member)
        return MergeResult(outcome="done", commit=commit)

    async def push(self, place: MemberWorkplace, message: str) -> MergeResult:
        """Commit what is uncommitted, push the member's branch and, if `gh` is installed, open a pull request."""
        member = _with_worktree(place)
        return await self._run_apart(member, lambda: self._push(place, message))

    async def _push(self, place: MemberWorkplace, message: str) -> MergeResult:
        member = place.member
        async with self._reservations.reserve(member.folder), self._merger(place, alone=False) as merger:
            worktree, trial = merger.worktree, await merger.try_out()
            branch, remote = await worktree.required_branch(), await pull_requests.remote_for(merger.own)
            if remote is None:
                raise RefusedError(Phrase.NO_REMOTE.code())
            if trial.unresolved:
                return _conflicts(member, trial)
            if not (trial.files or trial.conflicts):
                return _NOTHING
            message = message.strip() or await _suggestion(worktree, trial.target, trial.files)
            try:
                commit = await merger.commit_in_worktree(trial, message)
            except work.CommitRefusedError as error:
                return _refused_commit(error)
            run = partial(self._workplaces.commands(member.id).run_program, place)
            with self._stage(member, "pushing"):
                address = await pull_requests.push(merger.own, remote, branch, run)
                if which("gh", worktree.env):
                    address = await pull_requests.open_pull_request(branch, trial.branch, message, run)
        self._announce(member, Phrase.PUSHED, address or "", branch=branch, remote=remote)
        return MergeResult(outcome="done", commit=commit, address=address)

    async def _recover(self) -> None:
        """Settle the merges that the last engine left unfinished. One that cannot be settled yet says why later."""
        for member in self._store.members.all():
            if member.worktree and fast_forward.has_notes(Path(member.worktree)):
                try:
                    place = await self._workplaces.of(member.id)
                    async with self._reservations.reserve(member.folder), self._merger(place, alone=True):
                        log.info("Settled an unfinished merge of member %d", member.id)
                except (RefusedError, OSError) as error:
                    log.warning("An unfinished merge of member %d stays so: %s", member.id, error)

    async def close(self) -> None:
        self._recovering.cancel()
        merges = [self._recovering, *self._merging.values()]
        for member_id in self._merging:
            self.cancel(member_id)
        await asyncio.gather(*merges, return_exceptions=True)

    @contextlib.asynccontextmanager
    async def _merger(self, place: MemberWorkplace, *, alone: bool) -> AsyncIterator[Merger]:
        """Yield the member's two checkouts. With `alone`, no other merge runs in the repository meanwhile."""
        member = place.member
        merger = await Merger.open(member.workspace_path, member.worktree or "", place.env)
        try:
            async with self._repositories[merger.own.common_dir] if alone else contextlib.nullcontext():
                if alone:
                    await fast_forward.recover(merger.own)
                await merger.recover_worktree()
                yield merger
        finally:
            await self._show_changes(member)

    @contextlib.contextmanager
    def _stage(self, member: StoredMember, stage: MergeStage) -> Iterator[None]:
        places = self._workplaces
        outer = places.standing(member.id).merge_stage
        places.show(member.id, replace(places.standing(member.id), merge_stage=stage))
        try:
            yield
        finally:
            places.show(member.id, replace(places.standing(member.id), merge_stage=outer))

    async def _show_changes(self, member: StoredMember) -> None:
        for one in self._store.members.of_workspace(member.workspace_id):
            self._store.publish(FolderChanged(workspace_id=one.workspace_id, member_id=one.id))
        await self._branches.refresh(member.workspace_id)

    def _announce(self, member: StoredMember, phrase: Phrase, detail: str = "", **arguments: str) -> None:
        with contextlib.suppress(sqlite3.OperationalError, RefusedError):  # it has happened all the same
            chat_id = self._store.conversations.direct_chat_id(member.id)
            self._store.messages.add_notice(chat_id, phrase.code(detail, name=member.name, **arguments), member.id)

    def _changed_lately(self, member: StoredMember) -> set[str]:
        """Return the paths that the member's recent replies show as changed, in any conversation."""
        return {
            change.path
            for conversation in self._store.conversations.of_workspace(member.workspace_id)
            if conversation.member_id in (None, member.id)
            for message in self._store.messages.page(conversation.id, before=None, after=None, limit=_RECENT_MESSAGES)
            if message.member_id == member.id and not message.undone
            for change in message.changes or ()
        }


def _with_worktree(place: MemberWorkplace) -> StoredMember:
    if not place.member.worktree:
        raise RefusedError(Phrase.NO_WORKTREE.code(name=place.member.name))
    return place.member


async def _obstacle(member: StoredMember, merger: Merger, trial: TrialMerge) -> MergeResult | None:
    if trial.conflicts:
        return _conflicts(member, trial)
    if not trial.files:
        return _NOTHING
    blocking = await fast_forward.files_in_the_way(merger.own, trial.target, trial.tree)
    return _in_the_way(member, blocking) if blocking else None


def _conflicts(member: StoredMember, trial: TrialMerge) -> MergeResult:
    phrase = Phrase.UNRESOLVED if trial.unresolved else Phrase.CONFLICTS
    reason = phrase.code(name=member.name, branch=trial.branch)
    return MergeResult(outcome="conflicts", reason=reason, files=_shown(member, trial.conflicts))


def _in_the_way(member: StoredMember, paths: list[str], check: CommandResult | None = None) -> MergeResult:
    return MergeResult(outcome="in_the_way", reason=Phrase.IN_THE_WAY.code(), files=_shown(member, paths), check=check)


def _refused_commit(error: work.CommitRefusedError, check: CommandResult | None = None) -> MergeResult:
    reason = Phrase.COMMIT_REFUSED.code(str(error)[-OUTPUT_CHARS:])
    return MergeResult(outcome="commit_refused", reason=reason, check=check)


async def _suggestion(worktree: Checkout, target: str, files: list[str]) -> str:
    return suggested_message(await commit_messages(worktree, target), [as_text(path) for path in files])


async def _uncommitted_by_name(member: StoredMember, own: Checkout) -> dict[str, str]:
    """Return the workspace's uncommitted paths, each under the name that clients know it by."""
    prefix = await own.git("-C", member.workspace_path, "rev-parse", "--show-prefix")
    return {as_text(path.removeprefix(prefix)): path for path in await own.uncommitted() if path.startswith(prefix)}


def _shown(member: StoredMember, paths: Iterable[str]) -> list[str]:
    """Return paths from the repository's root as paths from the workspace's."""
    return [as_text(posixpath.relpath(f"/{path}", f"/{member.subfolder}")) for path in paths]
