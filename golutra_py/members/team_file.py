"""Exports and imports a team as a TOML file."""

import re
from pathlib import PurePath
from typing import Literal

import tomli_w
from pydantic import BaseModel

from golutra_py.agents import catalog
from golutra_py.chat.channels import create_channel
from golutra_py.chat.names import checked_channel_name
from golutra_py.members.launcher import Launcher
from golutra_py.members.teams import Teams
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import WorkspaceCommands
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import SHELL, MemberSpec, PlannedMember, fold_name
from golutra_py.protocol.user_files import parse_toml
from golutra_py.storage.store import Store

REDACTED = "REDACTED"
_SECRET = r"[\w.-]*(?:key|token|secret|password|authorization)"
_SECRET_FLAG = re.compile(rf"--?{_SECRET}", re.IGNORECASE)
_SECRET_VALUE = re.compile(
    rf"""({_SECRET}\\?["']?\s*[=:]\s*\\?["']?)(?:Bearer )?[^\s"'\\,}}\]]+"""  # key=value, also in JSON
    rf"""|({_SECRET}["'],\s*["'])[^"']+"""  # "--key", "value" in a list
    r"|\bsk-[\w-]{16,}",
    re.IGNORECASE,
)


class _Channel(BaseModel, extra="forbid"):
    name: str
    lead: str = ""


class _TeamFile(WorkspaceCommands, BaseModel):
    format: Literal[1, 2] = 1  # 2 added the workspace's commands
    member: list[MemberSpec] = []
    channel: list[_Channel] = []


class TeamFiles:
    def __init__(self, store: Store, teams: Teams, launcher: Launcher) -> None:
        self._store = store
        self._teams = teams
        self._launcher = launcher

    def export(self, workspace_id: int) -> str:
        """Return the team as TOML. A profile is only named, and an argument that looks like a secret is blanked."""
        team = self._teams.describe(workspace_id)
        names = {member.id: member.name for member in team.members}
        members = [_shareable(member.spec).model_dump(exclude_defaults=True) for member in team.members]
        channels = [
            _Channel(name=one.name, lead=names.get(one.lead_id or 0, "")).model_dump(exclude_defaults=True)
            for one in team.conversations
            if one.member_id is None
        ]
        tables = [("member", one) for one in members] + [("channel", one) for one in channels]
        commands = self._store.workspaces.commands(workspace_id).model_dump(exclude_defaults=True)
        # The oldest format that can hold the team, so that earlier releases read what they can.
        head = {"format": 2 if commands else 1} | {kind: _blanked(command) for kind, command in commands.items()}
        return tomli_w.dumps(head, multiline_strings=True) + "".join(
            f"\n[[{kind}]]\n{tomli_w.dumps(one, multiline_strings=True)}" for kind, one in tables
        )

    async def plan(self, workspace_id: int, text: str, client_env: dict[str, str]) -> list[PlannedMember]:
        env = await self._launcher.environment(client_env)
        team = await self._checked(workspace_id, text, client_env)
        members = [_planned(spec, self._launcher.command(spec, env)) for spec in team.member]
        return members + _planned_commands(team, self._launcher.command(MemberSpec(name=SHELL, cli=SHELL), env))

    async def import_(self, workspace_id: int, text: str, client_env: dict[str, str]) -> None:
        team = await self._checked(workspace_id, text, client_env)
        workspaces = self._store.workspaces
        old = workspaces.commands(workspace_id)
        workspaces.set_commands(
            workspace_id, WorkspaceCommands(setup=team.setup or old.setup, check=team.check or old.check)
        )
        try:
            # Worktrees first: making one is the only step that can still fail.
            for spec in sorted(team.member, key=lambda spec: not spec.worktree):
                await self._teams.add(workspace_id, spec, client_env)
        except RefusedError:
            workspaces.set_commands(workspace_id, old)
            raise
        conversations = self._store.conversations
        members = {fold_name(member.name): member.id for member in self._store.members.of_workspace(workspace_id)}
        for channel in team.channel:
            present = {fold_name(one.name): one for one in conversations.of_workspace(workspace_id)}
            name = checked_channel_name(channel.name)
            conversation = present.get(fold_name(name)) or create_channel(self._store, workspace_id, name)
            if channel.lead:
                conversations.update(conversation.id, lead_id=members[fold_name(channel.lead)])

    async def _checked(self, workspace_id: int, text: str, client_env: dict[str, str]) -> _TeamFile:
        team = parse_toml(text, _TeamFile, "Not a valid team file")
        if not team.member:
            raise RefusedError(Phrase.TEAM_FILE_EMPTY.code())
        self._teams.check_room(workspace_id, [spec.name.strip() for spec in team.member])
        for at, spec in enumerate(team.member):
            try:
                if catalog.is_file(spec.cli) and not spec.definition:
                    raise RefusedError("a custom CLI needs its `definition` in the team file.")
                # Without its folder: a later restart must not read some file that the plan never showed.
                spec = spec.model_copy(update={"cli": PurePath(spec.cli).name})
                team.member[at] = await self._teams.checked(spec, client_env)
            except RefusedError as error:
                raise RefusedError(f"Member {spec.name}: {error}") from error
        names = [fold_name(spec.name) for spec in team.member]
        if len(set(names)) < len(names):
            raise RefusedError(Phrase.TEAM_FILE_TWINS.code())
        agents = {fold_name(spec.name) for spec in team.member if spec.cli != SHELL}
        for channel in team.channel:
            checked_channel_name(channel.name)
            if channel.lead and fold_name(channel.lead) not in agents:
                raise RefusedError(f"Channel {channel.name}: its lead is not one of the file's agents.")
        return team


def _blanked(text: str) -> str:
    return _SECRET_VALUE.sub(lambda match: (match[1] or match[2] or "") + REDACTED, text)


def _shareable(spec: MemberSpec) -> MemberSpec:
    previous = ["", *spec.extra_args]
    arguments = [
        REDACTED if _SECRET_FLAG.fullmatch(previous[at]) else _blanked(word) for at, word in enumerate(spec.extra_args)
    ]
    return spec.model_copy(
        update={"cli": PurePath(spec.cli).name, "extra_args": arguments, "definition": _blanked(spec.definition)}
    )


def _planned(spec: MemberSpec, command: list[str]) -> PlannedMember:
    facts: list[tuple[object, Code]] = [
        (spec.approval == "never", Phrase.IMPORT_NEVER_ASKS.code()),
        (spec.approval == "edits", Phrase.IMPORT_EDITS.code()),
        (spec.worktree, Phrase.IMPORT_WORKTREE.code()),
        (spec.profile, Phrase.IMPORT_PROFILE.code(name=spec.profile)),
        (REDACTED in f"{spec.extra_args}{spec.definition}", Phrase.IMPORT_REDACTED.code(word=REDACTED)),
        (spec.role, Phrase.IMPORT_ROLE.code(role=spec.role)),
        (spec.definition, Phrase.IMPORT_DEFINITION.code(spec.definition)),
    ]
    notes = [note for holds, note in facts if holds]
    return PlannedMember(name=spec.name, command=command, notes=[note.worded() for note in notes], note_codes=notes)


def _planned_commands(team: _TeamFile, shell: list[str]) -> list[PlannedMember]:
    """Return the workspace's commands as rows of the plan, so that a client of any release shows them."""
    rows = []
    for name, command, phrase in (
        ("setup", team.setup, Phrase.IMPORT_SETUP),
        ("check", team.check, Phrase.IMPORT_CHECK),
    ):
        if command:
            notes = [phrase.code(), *[Phrase.IMPORT_REDACTED.code(word=REDACTED)] * (REDACTED in command)]
            worded = [note.worded() for note in notes]
            rows.append(
                PlannedMember(name=f"({name})", command=[*shell, "-c", command], notes=worded, note_codes=notes)
            )
    return rows
