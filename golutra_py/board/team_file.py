"""Exports and imports a team as a TOML file, and adds a ready team in the same way."""

from pathlib import PurePath
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel

from golutra_py.agents import catalog
from golutra_py.board.redaction import REDACTED, redacted, redacted_arguments
from golutra_py.board.schedules import Schedules
from golutra_py.chat.channels import GENERAL, create_channel
from golutra_py.chat.names import valid_channel_name
from golutra_py.members.launcher import Launcher
from golutra_py.members.teams import Teams
from golutra_py.protocol import limits
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.merging import WorkspaceCommands
from golutra_py.protocol.models import SHELL, Member, MemberSpec, PlannedCommand, fold_name
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.requests import LEFT_OUT, AddTeam
from golutra_py.protocol.schedules import MAX_SCHEDULES, ScheduleSpec
from golutra_py.protocol.user_files import parse_toml
from golutra_py.shells.environment import Environments
from golutra_py.storage.store import Store
from golutra_py.work.workplace import ClientEnv

# In front of a command that lacks its secret. Each of the shells understands it.
_HALT = f"echo 'Replace {REDACTED} in this command, and delete this line.'; exit 1\n"


class _Channel(BaseModel, extra="forbid"):
    name: str
    lead: str = ""


class _Schedule(ScheduleSpec):
    paused: bool = False

    @property
    def waits(self) -> bool:
        """Whether it is imported paused, as one that lacks its secret is."""
        return self.paused or REDACTED in self.text


class _TeamFile(WorkspaceCommands, BaseModel):
    format: Literal[1, 2, 3, 4] = 1  # 2 added the commands and schedules, 3 the run command, and 4 fallbacks
    member: list[MemberSpec] = []
    channel: list[_Channel] = []
    schedule: list[_Schedule] = []


class TeamFiles:
    """Writes a team as TOML, and adds one from TOML or from a list, wholly or not at all."""

    def __init__(
        self, store: Store, teams: Teams, environments: Environments, launcher: Launcher, schedules: Schedules
    ) -> None:
        self._store = store
        self._teams = teams
        self._environments = environments
        self._launcher = launcher
        self._schedules = schedules

    def export(self, workspace_id: WorkspaceId) -> str:
        """Return the team as TOML, without secrets. Its first lines say what was left out. A profile is only named."""
        team = self._teams.describe(workspace_id)
        names = {member.id: member.name for member in team.members}
        chats = {one.id: one.name for one in team.conversations}
        tables: list[tuple[str, MemberSpec | _Channel | _Schedule]] = [
            ("member", one.spec.model_copy(update={"cli": PurePath(one.spec.cli).name})) for one in team.members
        ]
        tables += [
            ("channel", _Channel(name=one.name, lead=names.get(one.lead_id, "") if one.lead_id else ""))
            for one in team.conversations
            if one.member_id is None
        ]
        left_out: list[str] = []
        for one in self._store.schedules.of_workspace(workspace_id):
            if to := chats.get(one.conversation_id):
                tables.append(("schedule", _Schedule(**vars(one.spec) | {"to": to}, paused=one.next_at is None)))
            else:
                left_out.append(redacted(f"schedule {one.spec.name}, because {one.spec.to} is gone"))
        commands = self._store.workspaces.commands(workspace_id).model_dump(exclude_defaults=True)
        # The oldest format that can hold the team, so that earlier releases read what they can.
        version = 3 if "run" in commands else 2 if commands or any(kind == "schedule" for kind, _ in tables) else 1
        version = 4 if any(one.spec.fallback for one in team.members) else version
        head = {"format": version} | _shareable(commands, "the workspace", left_out)
        text = tomli_w.dumps(head, multiline_strings=True)
        for kind, table in tables:
            fields = _shareable(table.model_dump(exclude_defaults=True), f"{kind} {table.name}", left_out)
            text += f"\n[[{kind}]]\n{tomli_w.dumps(fields, multiline_strings=True)}"
        return "".join(f"{LEFT_OUT}{one}\n" for one in left_out) + text

    async def plan(self, workspace_id: WorkspaceId, text: str, client: ClientEnv) -> list[PlannedCommand]:
        env = await self._environments.complete(client)
        team = await self._validated(workspace_id, text, client)
        members = [_planned(spec, self._launcher.command(spec, env)) for spec in team.member]
        commands = _planned_commands(team, self._launcher.command(MemberSpec(name=SHELL, cli=SHELL), env))
        return [*members, *commands, *map(_planned_schedule, team.schedule)]

    async def import_(self, workspace_id: WorkspaceId, text: str, client: ClientEnv) -> None:
        """Add all that the file has, or nothing."""
        team = await self._validated(workspace_id, text, client)
        old = self._store.workspaces.commands(workspace_id)
        team.setup, team.check = _runnable(team.setup, old.setup), _runnable(team.check, old.check)
        team.run = _runnable(team.run, old.run)
        await self._add(workspace_id, team, client)

    async def add_ready_team(self, request: AddTeam) -> list[Member]:
        env = await self._environments.complete(request.env)
        present = self._teams.describe(request.workspace_id)
        members = [self._teams.validated(spec, env) for spec in request.members]
        self._teams.require_room(request.workspace_id, [spec.name for spec in members])
        has_lead = present.conversation_named(GENERAL).lead_id is not None
        channels = [] if has_lead else [_Channel(name=GENERAL, lead=request.lead.strip())]
        old = self._store.workspaces.commands(request.workspace_id)
        check = old.check if request.check is None else request.check
        team = _TeamFile(setup=old.setup, check=check, run=old.run, member=members, channel=channels)
        _validate_leads(team)
        return await self._add(request.workspace_id, team, request.env)

    async def _add(self, workspace_id: WorkspaceId, team: _TeamFile, client: ClientEnv) -> list[Member]:
        """Add a team, and return its members in its order. If a step is refused, the earlier ones are taken back."""
        workspaces = self._store.workspaces
        old = workspaces.commands(workspace_id)
        workspaces.set_commands(workspace_id, WorkspaceCommands(setup=team.setup, check=team.check, run=team.run))
        added = {}
        try:
            # Worktrees first: making one is the step that is likeliest to fail.
            for spec in sorted(team.member, key=lambda spec: not spec.worktree):
                added[spec.name] = await self._teams.add(workspace_id, spec, client)
            with self._store.transaction():
                self._add_channels(workspace_id, team)
                self._add_schedules(workspace_id, team)
        except RefusedError:
            workspaces.set_commands(workspace_id, old)
            for member in added.values():
                await self._teams.remove(member.id)
            raise
        return [added[spec.name] for spec in team.member]

    def _add_schedules(self, workspace_id: WorkspaceId, team: _TeamFile) -> None:
        for one in team.schedule:
            schedule = self._schedules.add(workspace_id, ScheduleSpec(**one.model_dump(exclude={"paused"})))
            self._schedules.set_paused(schedule, paused=one.waits)

    def _add_channels(self, workspace_id: WorkspaceId, team: _TeamFile) -> None:
        conversations = self._store.conversations
        members = {fold_name(member.name): member.id for member in self._store.members.of_workspace(workspace_id)}
        for channel in team.channel:
            present = {fold_name(one.name): one for one in conversations.of_workspace(workspace_id)}
            name = valid_channel_name(channel.name)
            conversation = present.get(fold_name(name)) or create_channel(self._store, workspace_id, name)
            if channel.lead:
                conversations.update(conversation.id, lead_id=members[fold_name(channel.lead)])

    async def _validated(self, workspace_id: WorkspaceId, text: str, client: ClientEnv) -> _TeamFile:
        env = await self._environments.complete(client)
        team = parse_toml(text, _TeamFile, "Not a valid team file")
        if not team.member:
            raise RefusedError(Phrase.TEAM_FILE_EMPTY.code())
        self._teams.require_room(workspace_id, [spec.name.strip() for spec in team.member])
        for at, spec in enumerate(team.member):
            try:
                if catalog.is_file(spec.cli) and not spec.definition:
                    raise RefusedError("a custom CLI needs its `definition` in the team file.")
                # Without its folder: a later restart must not read some file that the plan never showed.
                spec = spec.model_copy(update={"cli": PurePath(spec.cli).name})
                team.member[at] = self._teams.validated(spec, env)
            except RefusedError as error:
                raise RefusedError(f"Member {spec.name}: {error}") from error
        names = [fold_name(spec.name) for spec in team.member]
        if len(set(names)) < len(names):
            raise RefusedError(Phrase.TEAM_FILE_TWINS.code())
        _validate_leads(team)
        present = [one.name for one in self._store.conversations.of_workspace(workspace_id)]
        chats = {
            *names,
            *map(fold_name, [GENERAL, *present, *(valid_channel_name(one.name) for one in team.channel)]),
        }
        if sum(name.startswith("#") for name in chats) > limits.CHANNELS:
            raise RefusedError(Phrase.TOO_MANY_CHANNELS.code(most=limits.CHANNELS))
        self._validate_schedules(workspace_id, team.schedule, chats)
        return team

    def _validate_schedules(self, workspace_id: WorkspaceId, schedules: list[_Schedule], chats: set[str]) -> None:
        """Refuse schedules that could not be imported.

        `chats` are the folded names of the members and channels that the workspace will have.
        """
        if len(schedules) + len(self._store.schedules.of_workspace(workspace_id)) > MAX_SCHEDULES:
            raise RefusedError(Phrase.TOO_MANY_SCHEDULES.code(most=MAX_SCHEDULES))
        names = set()
        for one in schedules:
            try:
                name = self._schedules.validated(workspace_id, one).name
                if fold_name(name) in names:
                    raise RefusedError(Phrase.SCHEDULE_EXISTS.code(name=name))
                if fold_name(one.to.strip().removeprefix("@")) not in chats:
                    raise RefusedError(Phrase.SCHEDULE_TO_NOBODY.code(to=one.to))
            except RefusedError as error:
                raise RefusedError(Phrase.MISTAKE_IN_SCHEDULE.code(as_detail(error), name=one.name)) from error
            names.add(fold_name(name))


def _validate_leads(team: _TeamFile) -> None:
    agents = {fold_name(spec.name) for spec in team.member if spec.is_agent}
    for channel in team.channel:
        valid_channel_name(channel.name)
        if channel.lead and fold_name(channel.lead) not in agents:
            raise RefusedError(f"Channel {channel.name}: its lead is not one of the file's agents.")


def _shareable(table: dict[str, Any], place: str, left_out: list[str]) -> dict[str, Any]:
    """Return a table of the file without its secrets, and add to `left_out` where they were."""
    shareable: dict[str, Any] = {}
    for field, value in table.items():
        if isinstance(value, list):
            shareable[field] = redacted_arguments(value)
        else:
            shareable[field] = redacted(value) if isinstance(value, str) else value
        if shareable[field] != value:
            left_out.append(f"a secret in `{field}` of {redacted(place)}")
    return shareable


def _runnable(imported: str, own: str) -> str:
    """Return the command that the workspace gets. One that lacks its secret replaces none, and only fails."""
    if REDACTED in imported:
        return own or _HALT + imported.removeprefix(_HALT)
    return imported or own


def _planned(spec: MemberSpec, command: list[str]) -> PlannedCommand:
    facts: list[tuple[object, Code]] = [
        (spec.approval == "never", Phrase.IMPORT_NEVER_ASKS.code()),
        (spec.approval == "edits", Phrase.IMPORT_EDITS.code()),
        (spec.wants_sandbox, Phrase.IMPORT_CONFINED.code()),
        (spec.approval == "never" and not spec.wants_sandbox, Phrase.IMPORT_UNCONFINED.code()),
        (spec.worktree, Phrase.IMPORT_WORKTREE.code()),
        (spec.profile, Phrase.IMPORT_PROFILE.code(name=spec.profile)),
        (REDACTED in f"{spec.extra_args}{spec.definition}", Phrase.IMPORT_REDACTED.code(word=REDACTED)),
        (spec.role, Phrase.IMPORT_ROLE.code(role=spec.role)),
        (spec.definition, Phrase.IMPORT_DEFINITION.code(spec.definition)),
    ]
    return PlannedCommand(name=spec.name, command=command, notes=[note for holds, note in facts if holds])


def _planned_commands(team: _TeamFile, shell: list[str]) -> list[PlannedCommand]:
    rows = []
    for name, command, phrase in (
        ("setup", team.setup, Phrase.IMPORT_SETUP),
        ("check", team.check, Phrase.IMPORT_CHECK),
        ("run", team.run, Phrase.IMPORT_RUN),
    ):
        if command:
            notes = [Phrase.IMPORT_HALTED.code() if REDACTED in command else phrase.code(), *_redaction_notes(command)]
            rows.append(PlannedCommand(name=f"({name})", command=[*shell, "-c", command], notes=notes))
    return rows


def _planned_schedule(schedule: _Schedule) -> PlannedCommand:
    """Return a schedule as a row of the plan, with the command that would add it."""
    timing = ["--cron", schedule.cron] if schedule.cron else ["--every", schedule.every or ""]
    command = ["golutra-py", "schedule", "add", schedule.name, schedule.to, schedule.text, *timing]
    notes = [Phrase.IMPORT_SCHEDULE.code(), *[Phrase.IMPORT_PAUSED.code()] * schedule.waits]
    return PlannedCommand(name="(schedule)", command=command, notes=notes + _redaction_notes(schedule.text))


def _redaction_notes(text: str) -> list[Code]:
    return [Phrase.IMPORT_REDACTED.code(word=REDACTED)] if REDACTED in text else []
