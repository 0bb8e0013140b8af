"""Hands out workplaces, and keeps what belongs to a member's for as long as the engine runs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import MergeStage, Port, WorkSize
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.sandbox.policies import CliFiles
from golutra_py.sandbox.system import Sandbox
from golutra_py.sandbox.users_files import home_of
from golutra_py.shells.environment import Environments
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.terminal.signal import Signal
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.git import nearest_git_entry
from golutra_py.vcs.worktrees import BRANCH_PREFIX
from golutra_py.work import confining
from golutra_py.work.command_terminal import CommandTerminal
from golutra_py.work.own_ports import OwnPorts
from golutra_py.work.sandboxes import Sandboxes
from golutra_py.work.workplace import ClientEnv, MemberWorkplace, Workplace, pointed_away


@dataclass(frozen=True)
class Standing:
    """How a member's workplace stands, as far as clients are told."""

    branch: str | None = None
    target: str | None = None
    ahead: int | None = None
    behind: int | None = None
    size: WorkSize | None = None
    merge_stage: MergeStage | None = None
    is_setting_up: bool = False
    app_runs: bool = False
    ports: tuple[Port, ...] = ()
    waits_for_you: Code | None = None  # why its check, set-up or merge may not go on without the user


class StandingFields(TypedDict, total=False):
    """A part of a `Standing`."""

    branch: str | None
    target: str | None
    ahead: int | None
    behind: int | None
    size: WorkSize
    merge_stage: MergeStage | None
    is_setting_up: bool
    app_runs: bool
    ports: tuple[Port, ...]
    waits_for_you: Code | None


class Workplaces:
    """The workplaces of all members. A member's has the variables of the client that added or last started it.

    Signals:
        changed(member_id): the standing of that member's workplace has changed.
    """

    def __init__(self, store: Store, settings: SettingsFile, environments: Environments, sandboxes: Sandboxes) -> None:
        self.sandboxes = sandboxes
        self.ports = OwnPorts(store)
        self.changed: Signal[MemberId] = Signal()
        self._store = store
        self._settings = settings
        self._environments = environments
        self._clients: dict[MemberId, ClientEnv] = {}
        self._offered: dict[WorkspaceId, ClientEnv] = {}
        self._standings: dict[MemberId, Standing] = {}
        self._terminals: dict[MemberId, CommandTerminal] = {}

    async def at(self, folder: str, client: ClientEnv | None) -> Workplace:
        """Return a workplace that is no member's."""
        return Workplace(folder, await self._environments.complete(client or self._environments.stand_in(folder)))

    async def of(self, member_id: MemberId, client: ClientEnv | None = None, *, fresh: bool = False) -> MemberWorkplace:
        """Return a member's workplace; with `client`, for one request of that client's.

        A `fresh` one has what the rc files make of its folder now, and not what they made of it last time.
        A confined member's is for the engine's own git: `for_program` gives the one that its program starts in.
        """
        client, member = client or self._clients.get(member_id), self._store.members.get(member_id)
        place = user = await self.at(member.workspace_path, client)
        if self.sandboxes.confines(member):  # no rc file may run in its folder with the user's rights
            place = Workplace(member.folder, user.env, sandbox=await self.sandboxes.shared(member.workspace_id, user))
        elif member.worktree:
            place = await self.beside(user, client, Path(member.worktree), member.subfolder, fresh=fresh)
        return MemberWorkplace(
            place.folder, place.env, self._store.members.get(member_id), user, client, sandbox=place.sandbox
        )

    async def for_program(
        self, place: MemberWorkplace, cli: CliFiles, settings: Iterable[str], vacant: Iterable[str]
    ) -> MemberWorkplace:
        """Return the workplace of a confined member's CLI and shell sessions. `in_users_folder` explains the names."""
        _require_confinable(place)
        sandbox = await self.sandboxes.for_program(place.member, place.user, cli)
        return await self._confined(place, sandbox, settings, vacant)

    async def for_app(self, place: MemberWorkplace, settings: Iterable[str], vacant: Iterable[str]) -> MemberWorkplace:
        """Return the workplace of the run command: the member's folder, in the sandbox of the check."""
        member, user = place.member, place.user
        self.sandboxes.require_leave(member.workspace_id)
        if sandbox := await self.sandboxes.for_checks(member.workspace_id, user):
            _require_confinable(place)
            return await self._confined(place, sandbox, settings, vacant)
        if member.worktree:
            user = await self.beside(user, place.client, Path(member.worktree), member.subfolder, fresh=True)
        return replace(place, env=user.env, sandbox=None)

    async def _confined(
        self, place: MemberWorkplace, sandbox: Sandbox, settings: Iterable[str], vacant: Iterable[str]
    ) -> MemberWorkplace:
        member, user = place.member, place.user
        if not member.worktree:
            sandbox = await confining.in_users_folder(sandbox, user, settings, vacant)
            return replace(place, env=sandbox.policy.environment(user.env), sandbox=sandbox)
        worktree = await Checkout.at(member.worktree, user.env)
        sandbox = confining.in_worktree(sandbox, worktree, member.subfolder, BRANCH_PREFIX)
        there = await self.beside(user, place.client, worktree.root, member.subfolder, fresh=True, sandbox=sandbox)
        return replace(place, env=there.env, sandbox=sandbox)

    async def beside(
        self,
        user: Workplace,
        client: ClientEnv | None,
        root: Path,
        subfolder: str,
        *,
        fresh: bool,
        sandbox: Sandbox | None = None,
    ) -> Workplace:
        """Return the workplace in another checkout of the user's project. Only `GOLUTRA_PROJECT` leads to theirs."""
        folder, git_entry = str(root / subfolder), nearest_git_entry(user.folder)
        env = await self._environments.in_folder(
            client or self._environments.stand_in(user.folder), folder, fresh=fresh, sandbox=sandbox
        )
        env = pointed_away(env, git_entry.parent if git_entry else Path(user.folder), root)
        return Workplace(folder, env | {"GOLUTRA_PROJECT": user.folder}, sandbox=sandbox)

    async def of_user(self, workspace_id: WorkspaceId, client: ClientEnv | None = None) -> Workplace:
        """Return the user's own folder, with that client's variables or else the workspace's."""
        return await self.at(self._store.workspaces.get(workspace_id).path, client or self.client_of(workspace_id))

    def client_of(self, workspace_id: WorkspaceId) -> ClientEnv | None:
        """Return the variables that were last offered in a workspace, or else those that any of its members has."""
        known = (self._clients.get(member.id) for member in self._store.members.of_workspace(workspace_id))
        return self._offered.get(workspace_id) or next(filter(None, known), None)

    def adopt(self, member_id: MemberId, client: ClientEnv | None) -> None:
        if client is not None:
            self._clients[member_id] = client

    def offer(self, workspace_id: WorkspaceId, client: ClientEnv) -> None:
        """Give a client's variables to the members that have none to start with: a hand-off may start any of them."""
        self._offered[workspace_id] = client
        for member in self._store.members.of_workspace(workspace_id):
            self._clients[member.id] = self._clients.get(member.id) or client

    def commands(self, member_id: MemberId) -> CommandTerminal:
        def on_silence(is_silent: bool) -> None:
            self.show(member_id, waits_for_you=Phrase.CHECK_IS_SILENT.code() if is_silent else None)

        if member_id not in self._terminals:
            self._terminals[self._store.members.get(member_id).id] = CommandTerminal(self._settings, on_silence)
        return self._terminals[member_id]

    def all_commands(self) -> list[CommandTerminal]:
        return list(self._terminals.values())

    def standing(self, member_id: MemberId) -> Standing:
        return self._standings.get(member_id, Standing())

    def show(self, member_id: MemberId, **fields: Unpack[StandingFields]) -> None:
        self._standings[member_id] = replace(self.standing(member_id), **fields)
        self.changed.emit(member_id)

    def forget(self, member_id: MemberId) -> ClientEnv | None:
        """Drop what was kept for a removed member, and return its client's variables."""
        self._standings.pop(member_id, None)
        self._terminals.pop(member_id, None)
        return self._clients.pop(member_id, None)


def _require_confinable(place: MemberWorkplace) -> None:
    if not place.member.worktree and home_of(place.user.env).resolve().is_relative_to(place.user.folder):
        raise RefusedError(Phrase.SANDBOX_IN_HOME.code(folder=place.user.folder))
