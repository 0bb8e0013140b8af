"""Puts together what a member's program is started with."""

import asyncio
import contextlib
import secrets
from collections.abc import Callable
from pathlib import Path

from golutra_py.agents import catalog
from golutra_py.agents.adapter import Adapter, Launch, ToolServer
from golutra_py.agents.cli_runner import CliRunner
from golutra_py.agents.reports import Report
from golutra_py.agents.runner import Runner
from golutra_py.agents.shell_runner import ShellRunner
from golutra_py.members.profiles import provider_for, with_home, without_credentials
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.handshake import ENGINE_URL_VARIABLE, MEMBER_TOKEN_VARIABLE
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.locations import attachments_dir, data_dir, own_command, skills_dir
from golutra_py.protocol.models import SHELL, CliCommand, CliInfo, MemberSpec
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.user_files import read_text
from golutra_py.shells.login import login_shell
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.skills import SkillFolder
from golutra_py.storage.store import Store
from golutra_py.terminal.programs import which
from golutra_py.terminal.terminal import Spawn
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.rights import CommitPaths, commit_paths
from golutra_py.vcs.worktrees import BRANCH_PREFIX
from golutra_py.work.workplace import MemberWorkplace

TOOLS = (
    ToolServer("team", [*own_command(), "mcp", "--team"], preapproved=True),
    ToolServer("terminal", [*own_command(), "mcp"], preapproved=False),
)


class Launcher:
    """Knows what runs a member, and what that is started with."""

    def __init__(self, store: Store, settings: SettingsFile, connected_tools: Callable[[MemberId], int]) -> None:
        """`connected_tools` counts a member's MCP servers that are up."""
        self.settings = settings
        self.skills = SkillFolder(skills_dir())
        self.engine_url = ""
        self._store = store
        self._connected_tools = connected_tools
        self._tokens: dict[MemberId, str] = {}

    def member_with_token(self, token: str) -> MemberId | None:
        given = token.encode()
        return next(
            (member for member, own in self._tokens.items() if secrets.compare_digest(own.encode(), given)), None
        )

    def clis(self, env: dict[str, str]) -> list[CliInfo]:
        return [*(catalog.describe(adapter, env) for adapter in catalog.BUILT_IN.values()), self._shell(env)]

    def _shell(self, env: dict[str, str]) -> CliInfo:
        path = which(self.settings.last_good().default_shell or login_shell(env), env)
        return CliInfo(name=SHELL, title="Shell", path=path, install="", tested_version="")

    def reread(self, spec: MemberSpec) -> MemberSpec:
        """Return the spec with the present text of its CLI file, or with the last text if the file is gone."""
        if not (catalog.is_file(spec.cli) and Path(spec.cli).is_absolute()):
            return spec
        if spec.definition and not Path(spec.cli).exists():
            return spec
        spec = spec.model_copy(update={"definition": read_text(Path(spec.cli))})
        catalog.adapter_for(spec.cli, spec.definition)
        return spec

    def validated(self, spec: MemberSpec, env: dict[str, str]) -> MemberSpec:
        """Return the spec as it is stored, or refuse one that could not be started."""
        if not catalog.is_file(spec.cli):
            spec = spec.model_copy(update={"cli": spec.cli.strip().lower()})
        spec = spec if spec.definition else self.reread(spec)
        cli = (
            catalog.describe(catalog.adapter_for(spec.cli, spec.definition), env) if spec.is_agent else self._shell(env)
        )
        if cli.path is None:
            missing = Phrase.NOT_INSTALLED if cli.install else Phrase.NOT_ON_PATH
            raise RefusedError(missing.code(program=cli.title, command=cli.install))
        if spec.approval not in cli.approvals:
            raise RefusedError(
                f"{cli.title} has no approval mode {spec.approval!r}. It has: {', '.join(cli.approvals)}."
            )
        if spec.effort not in ("", *cli.efforts):
            lacking = Phrase.NO_SUCH_EFFORT if cli.efforts else Phrase.NO_EFFORTS
            raise RefusedError(lacking.code(program=cli.title, effort=spec.effort, efforts=", ".join(cli.efforts)))
        if spec.profile and (profile := self._store.profiles.get(spec.profile)).cli != spec.cli:
            raise RefusedError(f"The profile {profile.name} is for {profile.cli}, not for {spec.cli}.")
        return spec

    def without_conversation(self, spec: MemberSpec) -> MemberSpec:
        """Return an agent's spec without the arguments that would resume a conversation."""
        adapter = catalog.adapter_for(spec.cli, spec.definition)
        return spec.model_copy(update={"extra_args": adapter.without_conversation(spec.extra_args)})

    def command(self, spec: MemberSpec, env: dict[str, str]) -> list[str]:
        """Return what a member would run, less what we add to every launch."""
        if not spec.is_agent:
            return [str(self._shell(env).path), *spec.extra_args]
        chosen = spec.model_dump(include={"model", "effort", "approval", "extra_args"})
        choices = Launch(cwd="", env={}, scratch=Path(), **chosen)
        return catalog.adapter_for(spec.cli, spec.definition)(choices).plain_command()

    async def own_commands(self, place: MemberWorkplace) -> list[CliCommand]:
        """Return those of its CLI's own commands that are known without running it."""
        member = place.member
        if not member.spec.is_agent:
            return []
        env, profile = place.env, self._store.profiles.find(member.spec.profile)
        launch = Launch(cwd=member.folder, env=with_home(profile, env), scratch=self.scratch(member.id))
        return await asyncio.to_thread(catalog.adapter_for_stored(member.cli, member.spec.definition)(launch).commands)

    def runner(self, member_id: MemberId, report: Callable[[Report], None], spawn: Spawn) -> Runner:
        def adapter() -> type[Adapter]:
            spec = self._store.members.get(member_id).running_spec
            return catalog.adapter_for_stored(spec.cli, spec.definition)

        scrollback = self.settings.last_good().scrollback_lines
        if not self._store.members.get(member_id).spec.is_agent:
            return ShellRunner(report, scrollback=scrollback, spawn=spawn)
        return CliRunner(
            adapter,
            report,
            scrollback=scrollback,
            spawn=spawn,
            tools_are_up=lambda: self._connected_tools(member_id) >= len(TOOLS),
        )

    async def launch(self, place: MemberWorkplace, introduction: str) -> Launch:
        member, spec, env = place.member, place.member.spec, dict(place.env)
        profile = self._store.profiles.get(spec.profile) if spec.profile else None
        env[MEMBER_TOKEN_VARIABLE] = self._tokens.setdefault(member.id, secrets.token_urlsafe(32))
        env[ENGINE_URL_VARIABLE] = self.engine_url
        env["GOLUTRA_HOME"] = str(data_dir())  # its commands must find this engine, whatever its HOME is
        commits = CommitPaths()
        if member.worktree and spec.approval == "never" and not place.sandbox:  # in other modes it can ask
            with contextlib.suppress(RefusedError, OSError):
                commits = commit_paths(await Checkout.at(member.worktree, env), BRANCH_PREFIX)
        model = spec.model or (profile.model if profile else "")
        provider = await provider_for(model, profile, place.user.env if place.sandbox else env) if profile else None
        if profile and profile.own_home and place.sandbox:  # its sandbox's home stands for that one
            env = without_credentials(profile, env)
        return Launch(
            cwd=member.folder,
            env=env if place.sandbox else with_home(profile, env),
            scratch=self.scratch(member.id),
            sandbox=place.sandbox,
            project=place.user.folder if member.worktree else "",
            introduction=introduction,
            session_id=member.session_id,
            fork_of=member.hand_over.fork_of if member.hand_over else None,
            extra_args=spec.extra_args,
            use_record=spec.replies == "auto",
            program="" if spec.is_agent else self.settings.last_good().default_shell,
            model=model,
            effort=spec.effort,
            approval=spec.approval,
            provider=provider,
            tools=TOOLS,
            attachments=attachments_dir(),
            skills=self.skills.path,
            commit_folders=commits.folders,
            git_settings=commits.settings,
        )

    def scratch(self, member_id: MemberId) -> Path:
        """Return the member's private folder, which outlives its program."""
        folder = data_dir() / "members" / str(member_id)
        for private in (folder.parent, folder):
            private.mkdir(0o700, exist_ok=True)
        return folder

    def revoke_token(self, member_id: MemberId) -> None:
        self._tokens.pop(member_id, None)
