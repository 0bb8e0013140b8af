"""Commands about channels and the team as a whole."""

import shlex
import sys
from itertools import takewhile
from pathlib import Path

import click

from golutra_py.cli.invocation import UNSAVED, Invocation, shared_options, with_invocation
from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.protocol.user_files import read_text

_EMPTY_TEAM = 'format = 1\n\n[[channel]]\nname = "#general"\n'


@click.group()
@shared_options
def channel() -> None:
    """Add, list and remove channels."""


def _with_hash(name: str) -> str:
    return "#" + name.removeprefix("#")


@channel.command()
@click.argument("name")
@with_invocation
async def add(invocation: Invocation, name: str) -> None:
    """Add a channel."""
    added = await invocation.client.call(
        requests.CreateChannel(workspace_id=(await invocation.team_to_add_to()).workspace.id, name=name)
    )
    invocation.print({"name": added.name, "lead": None}, f"Added {added.name}.")


@channel.command("list")
@with_invocation
async def list_channels(invocation: Invocation) -> None:
    """List the channels and their leads."""
    team = await invocation.team()
    names = {member.id: member.name for member in team.members}
    leads = {one.name: one.lead_id and names.get(one.lead_id) for one in team.conversations if one.member_id is None}
    rows = [f"{name} (lead: {lead})" if lead else name for name, lead in leads.items()]
    invocation.print([{"name": name, "lead": lead} for name, lead in leads.items()], "\n".join(rows))


@channel.command()
@click.argument("name")
@click.argument("member", required=False)
@with_invocation
async def lead(invocation: Invocation, name: str, member: str | None) -> None:
    """Choose who gets the messages that mention nobody. Without MEMBER, nobody does."""
    team = await invocation.team()
    target, chosen = team.conversation_named(_with_hash(name)), team.member_named(member) if member else None
    if target.id != ConversationId(UNSAVED):
        await invocation.client.call(
            requests.UpdateConversation(conversation_id=target.id, lead_id=chosen.id if chosen else MemberId(0))
        )
    invocation.print({"name": target.name, "lead": chosen.name if chosen else None}, "")


@channel.command()
@click.argument("name")
@with_invocation
async def remove(invocation: Invocation, name: str) -> None:
    """Delete a channel with its messages."""
    target = await invocation.conversation(_with_hash(name))
    if target.id == ConversationId(UNSAVED):
        raise RefusedError(f"{target.name} can be cleared, but not deleted.")
    await invocation.client.call(requests.ClearConversation(conversation_id=target.id, delete=True))
    invocation.print({"removed": target.name}, "")


@click.group()
@shared_options
def team() -> None:
    """Export, import or halt the whole team."""


@team.command()
@with_invocation
async def export(invocation: Invocation) -> None:
    """Print the team as TOML, without secrets."""
    workspace_id = (await invocation.team()).workspace.id
    text = (
        _EMPTY_TEAM
        if workspace_id == UNSAVED
        else await invocation.client.call(requests.ExportTeam(workspace_id=workspace_id))
    )
    notes = takewhile(lambda line: line.startswith(requests.LEFT_OUT), text.splitlines())
    left_out = [line.removeprefix(requests.LEFT_OUT) for line in notes]
    invocation.print({"toml": text, "left_out": left_out}, text.rstrip())
    for one in left_out:
        click.echo(f"Left out: {one}", err=True)


@team.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--yes", is_flag=True, help="Add and start the members without asking.")
@click.option("--dry-run", is_flag=True, help="Only show what would run.")
@with_invocation
async def import_team(invocation: Invocation, file: Path, yes: bool, dry_run: bool) -> None:
    """Show what a team file would run and, if you agree, add its members and channels."""
    workspace_id, text = (await invocation.team(look_above=False)).workspace.id, read_text(file)
    try:
        plan = await invocation.client.call(requests.PlanImport(workspace_id=workspace_id, text=text))
    except RefusedError as error:
        raise RefusedError(f"{file}: {error}") from error
    lines = ["\n  ".join([f"{one.name}: {shlex.join(one.command)}", *map(str, one.notes)]) for one in plan]
    rows = [one.model_dump() for one in plan]
    for row, one in zip(rows, plan, strict=True):
        row.update(notes=[*map(str, one.notes)], note_codes=row["notes"])
    invocation.print(rows, "\n".join(lines))
    if dry_run:
        return
    if not yes and not (sys.stdin.isatty() and click.confirm("Run these?", err=True)):
        raise RefusedError("Nothing was imported. To run these commands, repeat with --yes.")
    workspace_id = (await invocation.team_to_add_to()).workspace.id
    await invocation.client.call(requests.ImportTeam(workspace_id=workspace_id, text=text))


@team.command("stop-all")
@with_invocation
async def stop_all(invocation: Invocation) -> None:
    """End every turn, queue and chain. The members keep running."""
    if (workspace_id := (await invocation.team()).workspace.id) != UNSAVED:
        await invocation.client.call(requests.StopAll(workspace_id=workspace_id))
    invocation.print({"stopped": True}, "")
