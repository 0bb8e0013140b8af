"""The sandboxes of members and of checks, and each workspace's choices about them."""

import asyncio
import contextlib
import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.events import SandboxChanged
from golutra_py.protocol.files import write_private
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.locations import builds_dir
from golutra_py.protocol.merging import CommandResult
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.sandbox import Allowance, WorkspaceSandbox
from golutra_py.sandbox import system
from golutra_py.sandbox.denials import denials_in, siblings_denied_in
from golutra_py.sandbox.home import Home
from golutra_py.sandbox.policies import CliFiles, furnish, own_folders
from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.sandbox.users_files import in_home
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs import rights
from golutra_py.vcs.git import nearest_git_entry
from golutra_py.vcs.object_store import delete_folder
from golutra_py.work.workplace import Workplace

# Nothing can sign in there, and git's own clean-up would only fail.
_GIT_SETTINGS = {"commit.gpgsign": "false", "tag.gpgsign": "false", "gc.auto": "0", "maintenance.auto": "false"}


class NeedsLeaveError(RefusedError):
    """A check, a set-up or a hook cannot go on until the user allows something. It is not the agent's fault."""

    def __init__(self, reason: Code, result: CommandResult | None = None) -> None:
        super().__init__(reason)
        self.result = result


class Sandboxes:
    """Hands out sandboxes that read the project. `work/confining.py` adds the folder that each may write."""

    def __init__(self, store: Store, key_variables: Collection[str]) -> None:
        """`key_variables` hold the keys of the CLIs."""
        self._store = store
        self._key_variables = key_variables
        self._root = builds_dir() / "sandboxes"
        self._of_checks: dict[WorkspaceId, tuple[object, Sandbox]] = {}
        self._furnishing = asyncio.Lock()
        self._program = system.proven_program(self._projects())
        for member in store.members.all():
            if member.spec.wants_sandbox:
                with contextlib.suppress(OSError):
                    Path(member.workspace_path, ".git").rmdir()  # the empty one that a killed engine has left

    @property
    def unavailable(self) -> Code | None:
        """Why this machine has no sandbox."""
        return self._program if isinstance(self._program, Code) else None

    async def prove_again(self) -> None:
        """Look for a sandbox that the user may have installed meanwhile."""
        if self.unavailable:
            self._program = await asyncio.to_thread(system.proven_program, self._projects())

    def confines(self, member: StoredMember) -> bool:
        return member.spec.wants_sandbox and not self.unavailable

    def require_leave(self, workspace_id: WorkspaceId) -> None:
        """Refuse to run agents' code with the user's rights, unless the user has said that it may."""
        checks = self._store.workspaces.sandbox(workspace_id).checks
        if self.unavailable and checks != "off":
            self.choose(workspace_id, asks=checks is None)
            raise NeedsLeaveError(Phrase.CHECKS_NEED_LEAVE.code(self.unavailable))

    async def for_checks(self, workspace_id: WorkspaceId, user: Workplace) -> Sandbox | None:
        """Return the sandbox of set-up, check and hooks; None if there is none, or the user has turned it off."""
        if self.unavailable or self._store.workspaces.sandbox(workspace_id).checks == "off":
            return None
        return await self.shared(workspace_id, user, fresh=True)

    async def shared(self, workspace_id: WorkspaceId, user: Workplace, *, fresh: bool = False) -> Sandbox:
        """Return the workspace's sandbox for all but members' programs. It holds no key."""
        allowed = self._store.workspaces.sandbox(workspace_id).allowed
        facts = user, allowed, [_stamp(in_home(user.env, name)) for name in (".gitconfig", ".config/git/config")]
        if fresh or self._of_checks.get(workspace_id, (None,))[0] != facts:
            made = await self._furnished(self._root / f"checks-{workspace_id}", workspace_id, user, CliFiles())
            self._of_checks[workspace_id] = facts, made
        return self._of_checks[workspace_id][1]

    async def for_program(self, member: StoredMember, user: Workplace, cli: CliFiles) -> Sandbox:
        """Return the sandbox of a member's CLI and shell sessions. Each of its accounts has a home of its own."""
        folder = self._root / f"member-{member.id}"
        sandbox = await self._furnished(folder / (member.spec.profile or "-"), member.workspace_id, user, cli)
        (temporary := self.temporary_of(member.id)).mkdir(0o700, exist_ok=True)
        # What the set-up has put into a worktree may lead into its home, as a link to a Python does.
        sandbox = sandbox.granting(Access.READ, self._root / f"checks-{member.workspace_id}" / "home")
        return replace(sandbox, policy=replace(sandbox.policy.granting(Access.WRITE, temporary), temporary=temporary))

    def temporary_of(self, member_id: MemberId) -> Path:
        """Return a confined member's temporary folder, which on Linux it knows as /tmp."""
        return self._root / f"member-{member_id}" / "-tmp"

    async def forget(self, member_id: MemberId) -> None:
        await asyncio.to_thread(delete_folder, self._root / f"member-{member_id}")

    async def _furnished(self, folder: Path, workspace_id: WorkspaceId, user: Workplace, cli: CliFiles) -> Sandbox:
        assert isinstance(self._program, str)
        git_entry, (settings, named) = (
            nearest_git_entry(user.folder),
            await rights.users_settings(user.env, user.folder),
        )
        keys = {*self._key_variables, *(profile.key_variable for profile in self._store.profiles.all())}
        allowed = self._store.workspaces.sandbox(workspace_id).allowed
        async with self._furnishing:
            self._root.mkdir(0o700, exist_ok=True)
            home, project = Home(folder), git_entry.parent if git_entry else Path(user.folder)
            policy = await asyncio.to_thread(
                furnish, home, user.env, project=project, allowed=allowed, key_variables=keys, cli=cli
            )
            home.write(".gitconfig", settings)
        first = int(count) if (count := user.env.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
        variables = {**policy.variables, "GIT_CONFIG_COUNT": str(first + len(_GIT_SETTINGS))}
        for number, (key, value) in enumerate(_GIT_SETTINGS.items(), first):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        fixed = write_private(folder / "gitconfig", settings)
        rules = {**dict.fromkeys((*named, fixed), Access.READ), **policy.rules}
        return Sandbox(self._program, replace(policy, rules=rules, variables=variables), git_settings=fixed)

    def describe(self, workspace_id: WorkspaceId) -> WorkspaceSandbox:
        choices = self._store.workspaces.sandbox(workspace_id)
        team = () if self.unavailable else self._store.members.of_workspace(workspace_id)
        unconfined = [one.id for one in team if one.spec.approval == "never" and not one.spec.wants_sandbox]
        now = {"offered": [one for one in choices.offered if one in unconfined]}
        asks = choices.asks and self.unavailable is not None
        return WorkspaceSandbox.model_validate(vars(choices) | now | {"asks": asks, "unavailable": self.unavailable})

    def choose(self, workspace_id: WorkspaceId, **fields: object) -> None:
        old = self._store.workspaces.sandbox(workspace_id)
        if (new := old.model_copy(update=fields)) != old:
            self._store.workspaces.set_sandbox(workspace_id, new)
            self._store.publish(SandboxChanged(workspace_id=workspace_id))

    def allow(self, workspace_id: WorkspaceId, path: Path, *, read_only: bool) -> None:
        if not path.exists():
            raise NotFoundError(Phrase.NO_SUCH_FILE.code(file=path.name, folder=path.parent))
        if any(map(path.resolve().is_relative_to, (folder.resolve() for folder in own_folders()))):
            raise RefusedError(Phrase.CANNOT_ALLOW.code(path=path))
        self._settle(workspace_id, str(path), Allowance(path=str(path), read_only=read_only))

    def disallow(self, workspace_id: WorkspaceId, path: Path) -> None:
        choices = self._store.workspaces.sandbox(workspace_id)
        if all(one.path != str(path) for one in (*choices.allowed, *choices.denied)):
            raise NotFoundError(Phrase.NOT_ALLOWED.code(path=path))
        self._settle(workspace_id, str(path), None)

    def _settle(self, workspace_id: WorkspaceId, path: str, allowance: Allowance | None) -> None:
        choices = self._store.workspaces.sandbox(workspace_id)
        is_turned_down = allowance is None and any(one.path == path for one in choices.denied)
        self.choose(
            workspace_id,
            allowed=[
                *(one for one in choices.allowed if one.path != path or is_turned_down),
                *filter(None, [allowance]),
            ],
            denied=[one for one in choices.denied if one.path != path],
            turned_down=[one for one in choices.turned_down if one != path] + [path] * is_turned_down,
        )

    async def require_nothing_denied(
        self,
        workspace_id: WorkspaceId,
        sandbox: Sandbox | None,
        env: Mapping[str, str],
        command: str,
        result: CommandResult,
    ) -> None:
        """Raise `NeedsLeaveError` if a command has failed for want of something outside its sandbox."""
        if sandbox is None or not result.exit_code:
            return
        found = await asyncio.to_thread(denials_in, result.output, command, sandbox.policy, env)
        turned_down = self._store.workspaces.sandbox(workspace_id).turned_down
        if denied := [one for one in found if one.path not in turned_down]:
            self.choose(workspace_id, denied=denied)
            words = ["golutra-py", "workspace", "allow", denied[0].path, *["--read-only"] * denied[0].read_only]
            paths = ", ".join(one.path for one in denied)
            raise NeedsLeaveError(Phrase.SANDBOX_DENIED.code(path=paths, command=shlex.join(words)), result)

    async def ask_for_siblings(
        self, workspace_id: WorkspaceId, sandbox: Sandbox, env: Mapping[str, str], output: str
    ) -> None:
        """Ask the user for the folders beside the project that a program which still runs complains of."""
        found = await asyncio.to_thread(siblings_denied_in, output, sandbox.policy, env)
        choices = self._store.workspaces.sandbox(workspace_id)
        settled = {*choices.turned_down, *(one.path for one in (*choices.allowed, *choices.denied))}
        self.choose(workspace_id, denied=[*choices.denied, *(one for one in found if one.path not in settled)])

    def _projects(self) -> list[Path]:
        return [Path(member.workspace_path) for member in self._store.members.all()]


def _stamp(file: Path) -> int | None:
    with contextlib.suppress(OSError):
        return file.stat().st_mtime_ns
    return None
