"""Commits files in the user's own folder: the work of a member that has no worktree, or what blocks a merge."""

import contextlib
from collections import defaultdict
from dataclasses import replace

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergePlan, MergeResult, message_naming
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs import commits, fast_forward, hooks, markers, remotes, rights
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.diffs import Difference, differing_files, printable
from golutra_py.vcs.object_store import ObjectStore
from golutra_py.vcs.repository import head_commit
from golutra_py.vcs.unmerged import id_as_committed
from golutra_py.work import confining, wording
from golutra_py.work.changes.review import snapshots_of
from golutra_py.work.changes.tracker import ChangeTracker
from golutra_py.work.checked_commits import NOTHING, announce, refused_commit
from golutra_py.work.hook_leave import require_nothing_denied_to_hook, sandbox_for_hooks, without_leave
from golutra_py.work.merges import Merges
from golutra_py.work.sandboxes import NeedsLeaveError
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.worktrees import Worktrees

_RECENT_TURNS = 50


class Committing:
    """Lists and commits the uncommitted files of a workspace."""

    def __init__(self, store: Store, tracker: ChangeTracker, worktrees: Worktrees, merges: Merges) -> None:
        self._store = store
        self._tracker = tracker
        self._reservations = tracker.reservations
        self._worktrees = worktrees
        self._merges = merges

    async def plan(self, place: MemberWorkplace) -> MergePlan:
        """Say which files a commit can choose from. Nothing changes."""
        own, changed = await place.own_checkout(), await self._all_its_own(place.member)
        branch, files = await own.required_branch(), list(await uncommitted_by_name(place, own))
        own_files = [path for path in files if path in changed]
        return MergePlan(
            target=branch,
            files=files,
            own_files=own_files,
            message=wording.in_style(message_naming(own_files), await commits.recent_subjects(own, "HEAD")),
            needs_message=bool(own_files and place.member.spec.is_agent),
            check=self._store.workspaces.commands(place.member.workspace_id).check,
            remote=await remotes.remote_for(own, branch),
        )

    async def commit(self, place: MemberWorkplace, files: list[str], message: str) -> MergeResult:
        own = await place.own_checkout()
        async with self._reservations.reserve(place.user.folder), self._merges.turns[own.common_dir]:
            await fast_forward.recover(own)
            await own.require_at_rest()
            await commits.as_the_user(own, own)
            branch, uncommitted = await own.required_branch(), await uncommitted_by_name(place, own)
            if not (paths := [uncommitted[name] for name in files if name in uncommitted]):
                return NOTHING
            if marked := await markers.files_with_new_markers(own, paths):
                names = (name for name, path in uncommitted.items() if path in marked)
                raise RefusedError(Phrase.HAS_MARKERS.code("\n".join(names)))
            try:
                commit = await self._commit_files(place, own, paths, message.strip() or message_naming(files))
            except NeedsLeaveError as error:
                return without_leave(error)
            except commits.CommitRefusedError as error:
                return refused_commit(error)
        if not place.member.worktree:
            self._store.comments.resolve_sent(place.member.id, files)
        announce(self._store, place.member, Phrase.COMMITTED, branch=branch, commit=commit[:7])
        await self._worktrees.announce(place.member)
        return MergeResult(outcome="done", commit=commit, branch=branch)

    async def _commit_files(self, place: MemberWorkplace, own: Checkout, paths: list[str], message: str) -> str:
        """Commit in the checks' sandbox if hooks will run on these files, and sign outside it."""
        workplaces = self._tracker.workplaces
        if (sandbox := await sandbox_for_hooks(workplaces, place, own, *hooks.OF_COMMIT)) is None:
            return await commits.commit_files(own, paths, message)
        inside = await commits.as_the_user(await confining.for_hooks(own, sandbox), own)
        assert inside.sandbox is not None
        with rights.for_a_commit(own) as rules:
            inside = replace(inside, sandbox=inside.sandbox.with_rules(rules))
            try:
                commit = await commits.commit_files(inside, paths, message)
            except commits.CommitRefusedError as error:
                await require_nothing_denied_to_hook(workplaces, place, own, inside.sandbox, str(error))
                raise
        return await commits.sign_last(replace(inside, sandbox=None)) if inside.signs else commit

    async def _all_its_own(self, member: StoredMember) -> set[str]:
        """Return the files whose every change since the last commit is surely of the member's recent turns."""
        folder = await self._tracker.open(member)
        objects, head = folder.objects, await head_commit(folder.objects.env, member.folder)
        try:
            await folder.wait_for_changes()
            now = await folder.snapshots.take()
        except RefusedError:
            return set()
        ways: dict[str, list[Difference]] = defaultdict(list)  # each file's, the latest change first
        for turn in self._store.turns.last_with_changes(member.id, _RECENT_TURNS):
            start, after = snapshots_of(turn)
            with contextlib.suppress(RefusedError):  # its snapshots are gone
                later = {one.path for one in await differing_files(objects, after.tree, now.tree)}
                for one in await differing_files(objects, start.tree, after.tree):
                    way = ways[one.path]
                    follows = way[-1].old == one.new if way else one.path not in later
                    way += [one] * (follows and printable(one.path) not in start.unsure)
        return {printable(path) for path, way in ways.items() if await _starts_at(objects, head, path, way)}


async def _starts_at(objects: ObjectStore, head: str | None, path: str, way: list[Difference]) -> bool:
    """Say whether one of these changes began from the file as it is committed."""
    prefix = objects.repository.prefix if objects.repository else ""
    committed = (await objects.run("rev-parse", "-q", "--verify", f"{head}:{prefix}{path}")).output.decode().strip()
    if any((one.old.id if one.old else "") == committed for one in way):
        return True
    ids = [one.old.id for one in way if one.old and one.old.is_kept]
    return committed in [await id_as_committed(objects, path, one) for one in (await objects.read(ids)).values()]


async def uncommitted_by_name(place: MemberWorkplace, own: Checkout) -> dict[str, str]:
    """Return the workspace's uncommitted paths, each under the name that clients know it by."""
    prefix = await own.git("-C", place.user.folder, "rev-parse", "--show-prefix")
    return {printable(path.removeprefix(prefix)): path for path in await own.uncommitted() if path.startswith(prefix)}
