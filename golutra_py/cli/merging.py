"""Commands that update and merge a member's worktree, and set the commands that go with that."""

import sys

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Member

_NOT_UPDATED: dict[str, object] = {"updated": False, "conflicts": []}
_NOT_MERGED: dict[str, object] = {"merged": False, "commit": None, "conflicts": [], "check": None}


async def _member_to_wait_for(invocation: Invocation, name: str) -> Member:
    member = await invocation.member(name)
    if member.busy and member.spec.worktree:
        click.echo(f"Waiting for {member.name}'s turn to end.", err=True)
    return member


@click.command()
@click.argument("name")
@with_invocation
async def update(invocation: Invocation, name: str) -> None:
    """Bring the workspace's branch into a member's worktree. Conflicts are left there, for it to resolve."""
    try:
        member = await _member_to_wait_for(invocation, name)
        result = await invocation.client.call(merging.UpdateWorktree(member_id=member.id))
    except RefusedError:
        invocation.print(_NOT_UPDATED, "")
        raise
    invocation.print(result.model_dump(), "\n".join(result.conflicts) or f"{member.name} is up to date.")
    if result.conflicts:
        raise RefusedError(f"These conflicts now stand in {member.folder}. Ask {member.name} to resolve them.")


@click.command()
@click.argument("name")
@click.option("-m", "--message", default="", help="The commit's message. By default it comes from the member's work.")
@click.option("--no-squash", is_flag=True, help="Keep the member's commits, under a merge commit.")
@with_invocation
async def merge(invocation: Invocation, name: str, message: str, no_squash: bool) -> None:
    """Merge a member's committed and uncommitted work into the workspace's branch, if the check passes."""
    try:
        member = await _member_to_wait_for(invocation, name)
        request = merging.MergeMember(member_id=member.id, message=message, squash=not no_squash)
        result = await invocation.client.call(request)
    except RefusedError:
        invocation.print(_NOT_MERGED, "")
        raise
    check = result.check.model_dump() if result.check else None
    data = {"merged": result.outcome == "done", "commit": result.commit, "conflicts": result.files, "check": check}
    if result.commit:
        invocation.print(data, f"Merged {member.name}'s work as {result.commit[:7]}.")
        return
    invocation.print(data, result.check.output if result.check and result.check.exit_code else "")
    hint = [f"`golutra-py update {member.name}` brings them into its worktree."] * (result.outcome == "conflicts")
    raise RefusedError("\n".join([str(result.reason), *result.files, *hint]))


@click.command("set")
@click.argument("which", type=click.Choice(["setup", "check"]))
@click.argument("command")
@with_invocation
async def set_command(invocation: Invocation, which: str, command: str) -> None:
    """Set the command that prepares each new worktree, or that must pass before a merge. An empty one removes it."""
    team = await invocation.team()
    workspace_id = team.workspace.id or (await invocation.saved_team()).workspace.id
    old = await invocation.client.call(merging.GetWorkspaceCommands(workspace_id=workspace_id))
    commands = merging.WorkspaceCommands(**old.model_dump() | {which: command.replace("\r\n", "\n").strip()})
    await invocation.client.call(merging.SetWorkspaceCommands(workspace_id=workspace_id, commands=commands))
    invocation.print(commands.model_dump(), "")


async def warn_of_ignored_files(invocation: Invocation, member: Member) -> None:
    """Name the ignored files that removing the member deletes. At a terminal, ask whether to go on."""
    if member.spec.worktree and (
        ignored := (await invocation.client.call(merging.PlanRemoval(member_id=member.id))).ignored
    ):
        names = ", ".join(map(repr, ignored))
        click.echo(f"Warning: {member.name}'s worktree is deleted with these ignored files: {names}", err=True)
        if sys.stdin.isatty() and not click.confirm("Remove it?", err=True):
            raise RefusedError("Nothing was removed.")
