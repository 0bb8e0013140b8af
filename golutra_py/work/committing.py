"""Commits files in the user's own folder, for a member that has no worktree."""

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergePlan, MergeResult, message_naming
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs import commits, fast_forward, markers, pull_requests
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.diffs import printable
from golutra_py.work import wording
from golutra_py.work.merges import NOTHING, Merges, announce, refused_commit
from golutra_py.work.reservations import Reservations
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.worktrees import Worktrees

_RECENT_MESSAGES = 50


class Committing:
    """Lists and commits the uncommitted files of a workspace."""

    def __init__(self, store: Store, reservations: Reservations, worktrees: Worktrees, merges: Merges) -> None:
        self._store = store
        self._reservations = reservations
        self._worktrees = worktrees
        self._merges = merges

    async def plan(self, place: MemberWorkplace) -> MergePlan:
        """Say which files a commit can choose from. Nothing changes."""
        own, changed = await place.own_checkout(), self._changed_lately(place.member)
        branch, files = await own.required_branch(), list(await uncommitted_by_name(place, own))
        own_files = [path for path in files if path in changed]
        return MergePlan(
            target=branch,
            files=files,
            own_files=own_files,
            message=wording.in_style(message_naming(own_files), await commits.recent_subjects(own, "HEAD")),
            needs_message=bool(own_files and place.member.spec.is_agent),
            check=self._store.workspaces.commands(place.member.workspace_id).check,
            remote=await pull_requests.remote_for(own, branch),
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
                commit = await commits.commit_files(own, paths, message.strip() or message_naming(files))
            except commits.CommitRefusedError as error:
                return refused_commit(error)
        announce(self._store, place.member, Phrase.COMMITTED, branch=branch, commit=commit[:7])
        await self._worktrees.announce(place.member)
        return MergeResult(outcome="done", commit=commit, branch=branch)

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


async def uncommitted_by_name(place: MemberWorkplace, own: Checkout) -> dict[str, str]:
    """Return the workspace's uncommitted paths, each under the name that clients know it by."""
    prefix = await own.git("-C", place.user.folder, "rev-parse", "--show-prefix")
    return {printable(path.removeprefix(prefix)): path for path in await own.uncommitted() if path.startswith(prefix)}
