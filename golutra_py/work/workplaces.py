"""Hands out workplaces, and keeps what belongs to a member's for as long as the engine runs."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.merging import CommandResult, RemovalPlan
from golutra_py.protocol.models import MergeStage
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells.environment import Environments
from golutra_py.storage.members import StoredMember
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.terminal.signal import Signal
from golutra_py.vcs import worktrees
from golutra_py.vcs.checkout import as_text
from golutra_py.work.command_terminal import CommandTerminal
from golutra_py.work.workplace import ClientEnv, MemberWorkplace, Workplace

_SET_UP_CHARS = 3000  # it goes with every message that could not be delivered
_SUBMODULES = ["git", "submodule", "update", "--init", "--recursive"]


class SetUpError(Exception):
    """The set-up of a worktree has failed."""

    def __init__(self, result: CommandResult) -> None:
        self.reason = Phrase.SETUP_FAILED.code(result.output[-_SET_UP_CHARS:], code=result.exit_code)
        super().__init__(self.reason)


@dataclass(frozen=True)
class Standing:
    """How a member's workplace stands, as far as clients are told."""

    branch: str | None = None
    ahead: int | None = None
    behind: int | None = None
    merge_stage: MergeStage | None = None
    is_setting_up: bool = False


class Workplaces:
    """The workplaces of all members. A member's has the variables of the client that added or last started it.

    Signals:
        changed(member_id): the standing of that member's workplace has changed.
    """

    def __init__(self, store: Store, settings: SettingsFile, environments: Environments) -> None:
        self.changed: Signal[MemberId] = Signal()
        self._store = store
        self._environments = environments
        self._clients: dict[MemberId, ClientEnv] = {}
        self._standings: dict[MemberId, Standing] = {}
        self._terminals: dict[MemberId, CommandTerminal] = defaultdict(lambda: CommandTerminal(settings))

    async def at(self, folder: str, client: ClientEnv | None) -> Workplace:
        """Return a workplace that is no member's."""
        return Workplace(folder, await self._environments.complete(client))

    async def of(self, member_id: MemberId, client: ClientEnv | None = None) -> MemberWorkplace:
        """Return a member's workplace; with `client`, for one request of that client's."""
        env = await self._environments.complete(client or self._clients.get(member_id))
        member = self._store.members.get(member_id)
        return MemberWorkplace(member.folder, env, member)

    async def of_user(self, workspace_id: WorkspaceId) -> Workplace:
        """Return the user's own folder, with the variables that any of its members has."""
        known = (self._clients.get(member.id) for member in self._store.members.of_workspace(workspace_id))
        return await self.at(self._store.workspaces.get(workspace_id).path, next(filter(None, known), None))

    def adopt(self, member_id: MemberId, client: ClientEnv) -> None:
        self._clients[member_id] = client

    def offer(self, workspace_id: WorkspaceId, client: ClientEnv) -> None:
        """Give a client's variables to the members that have none to start with: a hand-off may start any of them."""
        for member in self._store.members.of_workspace(workspace_id):
            self._clients[member.id] = self._clients.get(member.id) or client

    def commands(self, member_id: MemberId) -> CommandTerminal:
        return self._terminals[self._store.members.get(member_id).id]

    def standing(self, member_id: MemberId) -> Standing:
        return self._standings.get(member_id, Standing())

    def show(self, member_id: MemberId, standing: Standing) -> None:
        self._standings[member_id] = standing
        self.changed.emit(member_id)

    async def set_up_if_new(self, member_id: MemberId) -> None:
        """Fetch a new worktree's submodules and run the set-up command. After a failure, it can be tried again."""
        worktree = self._store.members.get(member_id).worktree
        if not (worktree and worktrees.set_up_marker(worktree).exists()):
            return
        self.show(member_id, replace(self.standing(member_id), is_setting_up=True))
        try:
            place, commands = await self.of(member_id), self.commands(member_id)
            if Path(worktree, ".gitmodules").exists():
                _require_success(await commands.run_program(replace(place, folder=worktree), _SUBMODULES))
            if command := self._store.workspaces.commands(place.member.workspace_id).setup:
                _require_success(await commands.run(place, command))
            worktrees.set_up_marker(worktree).unlink(missing_ok=True)
        finally:
            self.show(member_id, replace(self.standing(member_id), is_setting_up=False))

    async def plan_removal(self, place: MemberWorkplace) -> RemovalPlan:
        member = place.member
        if member.worktree and await worktrees.is_merged(member.workspace_path, member.worktree, place.env):
            ignored = await worktrees.ignored_files(member.worktree, place.env)
            return RemovalPlan(deletes_worktree=True, ignored=[as_text(path) for path in ignored])
        return RemovalPlan(deletes_worktree=False)

    async def clear_away(self, member: StoredMember) -> None:
        """Forget a removed member's workplace, and delete its worktree unless that holds unmerged work."""
        env = await self._environments.complete(self._clients.pop(member.id, None))
        self._standings.pop(member.id, None)
        self._terminals.pop(member.id, None)
        if member.worktree and not await worktrees.remove_if_merged(member.workspace_path, member.worktree, env):
            general = self._store.conversations.of_workspace(member.workspace_id)[0]
            self._store.messages.add_notice(general.id, Phrase.WORKTREE_KEPT.code(member.worktree))


def _require_success(result: CommandResult) -> None:
    if result.exit_code:
        raise SetUpError(result)
