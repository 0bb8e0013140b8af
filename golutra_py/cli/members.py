"""Commands about members."""

from collections.abc import Callable
from typing import Any, Literal, get_args

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.cli.trials import try_file
from golutra_py.protocol import requests
from golutra_py.protocol.merging import PlanRemoval
from golutra_py.protocol.models import Approval, Member
from golutra_py.protocol.phrases import english
from golutra_py.protocol.roles import ROLES

_Action = Literal["start", "restart", "restart_fresh", "stop", "sleep", "interrupt"]
_ACTIONS: dict[_Action, str] = {
    "start": "Start a member that is offline.",
    "restart": "Restart a member; it resumes its conversation.",
    "restart_fresh": "Restart a member with no memory of its conversation.",
    "stop": "Stop a member and cancel its queue.",
    "sleep": "End an idle member's program. The next message resumes it with its memory.",
    "interrupt": "End a member's current turn.",
}
_WARNINGS = {"edits": "edit files", "never": "run any command and edit any file"}


def public_member(member: Member) -> dict[str, Any]:
    names = {"name", "cli", "status", "model", "folder", "branch", "target", "asleep", "sandbox", "ports"}
    fields = member.model_dump(mode="json", include=names)
    return fields | {"detail": english(member.detail), "profile": member.spec.profile, "fallback": member.spec.fallback}


def _line(member: Member) -> str:
    return f"{member.name:<16} {member.cli:<9} {member.status:<10} {' '.join(english(member.detail).split())}".rstrip()


def _warn_of(approval: str | None, member: Member) -> None:
    where = ", in a sandbox" if member.spec.wants_sandbox and not member.no_sandbox else ""
    if approval in _WARNINGS:
        click.echo(f"Warning: {member.name} will {_WARNINGS[approval]} without asking you{where}.", err=True)
    if member.no_sandbox:
        click.echo(f"Warning: {member.name} is not confined. {member.no_sandbox}", err=True)


def _sandbox_option(command: Callable[..., None]) -> Callable[..., None]:
    return click.option(
        "--sandbox",
        type=click.Choice(["on", "off"], case_sensitive=False),
        callback=lambda context, option, value: value and value == "on",
        help="Confine its CLI and shell sessions. By default it is confined if it never asks.",
    )(command)


@click.group()
@shared_options
def member() -> None:
    """Add, list and control members."""


member.add_command(try_file)


@member.command()
@click.argument("name")
@click.option(
    "--cli", required=True, help="claude, codex, gemini, qwen, opencode, copilot, pi, openclaw, shell or FILE.toml."
)
@click.option("--replies", type=click.Choice(["auto", "screen"]), default="auto", help="Where replies are read.")
@click.option("--role", default="", help=f"A role prompt, or one of: {', '.join(ROLES)}.")
@click.option("--model", default="", help="The model, if not the CLI's own choice. `golutra-py models` lists them.")
@click.option("--effort", default="", type=str.lower, metavar="LEVEL", help="How hard it reasons, such as low or high.")
@click.option("--approval", type=click.Choice(get_args(Approval)), default="default", help="When its CLI asks you.")
@click.option("--profile", default="", help="A provider profile.")
@click.option("--worktree", is_flag=True, help="Work in a git worktree, on a branch of its own.")
@click.option("--fallback", default="", metavar="OTHER", help="The member whose account it takes at a usage limit.")
@click.option("--from", "goes_on_from", default="", metavar="ID", help="Go on from a conversation of `resumable`.")
@_sandbox_option
@click.argument("extra_args", nargs=-1)
@with_invocation
async def add(invocation: Invocation, /, cli: str, role: str, **spec: Any) -> None:
    """Add a member and start it. Arguments after -- go to its CLI."""
    request = requests.AddMember(
        workspace_id=(await invocation.team_to_add_to()).workspace.id,
        cli=await invocation.cli_name(cli),
        role=ROLES.get(role.lower(), role),
        **spec,
    )
    added = await invocation.client.call(request)
    _warn_of(request.approval, added)
    invocation.print(public_member(added), f"Added {added.name}.")


@member.command()
@click.argument("name")
@click.argument("new_name")
@with_invocation
async def rename(invocation: Invocation, name: str, new_name: str) -> None:
    """Rename a member."""
    target = await invocation.member(name)
    spec = target.spec.model_copy(update={"name": new_name})
    invocation.print(
        public_member(await invocation.client.call(requests.UpdateMember(member_id=target.id, spec=spec))), ""
    )


@member.command("set")
@click.argument("name")
@click.option("--cli", help="Another CLI. Its profile, model, effort and arguments start empty.")
@click.option("--profile", help="Another profile; an empty one is your own sign-in.")
@click.option("--fallback", metavar="OTHER", help="The member whose account it takes at a usage limit; empty for none.")
@click.option("--model", help="The model; an empty one leaves the choice to its CLI.")
@click.option(
    "--effort", type=str.lower, metavar="LEVEL", help="How hard it reasons; an empty one leaves that to its CLI."
)
@click.option("--approval", type=click.Choice(get_args(Approval)), help="When its CLI asks you.")
@_sandbox_option
@with_invocation
async def set_choices(invocation: Invocation, /, name: str, **given: Any) -> None:
    """Change a member's CLI, account, model or rights. It restarts once it is idle, and goes on with what it knew."""
    target = await invocation.member(name)
    chosen = {field: value for field, value in given.items() if value is not None}
    if "cli" in chosen:
        chosen["cli"] = await invocation.cli_name(chosen["cli"])
        if chosen["cli"].strip().lower() != target.cli.lower():
            chosen = {"profile": "", "model": "", "effort": "", "extra_args": []} | chosen
    spec = target.spec.model_copy(update=chosen)
    restart = spec.model_copy(update={"fallback": target.spec.fallback}) != target.spec
    request = requests.UpdateMember(member_id=target.id, spec=spec, restart=restart)
    changed = await invocation.client.call(request)
    _warn_of(given["approval"], changed)
    invocation.print(public_member(changed), "")


@member.command("link-tools")
@click.argument("name")
@with_invocation
async def link_tools(invocation: Invocation, name: str) -> None:
    """Add our MCP tools to the configuration of a CLI that has no other way to get them (Gemini CLI)."""
    target = await invocation.member(name)
    await invocation.client.call(requests.LinkTools(cli=target.cli))
    invocation.print(public_member(target), f"Linked. {target.name} gets the tools at its next start.")


@member.command("list")
@with_invocation
async def list_members(invocation: Invocation) -> None:
    """List the members and their status."""
    members = (await invocation.team()).members
    rows = "\n".join(map(_line, members))
    invocation.print([*map(public_member, members)], rows or "No members yet. See `golutra-py member add`.")


@member.command()
@click.argument("name")
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
@with_invocation
async def dnd(invocation: Invocation, name: str, state: str) -> None:
    """Turn do-not-disturb on or off."""
    await invocation.client.call(requests.SetDnd(member_id=(await invocation.member(name)).id, on=state == "on"))
    invocation.print(public_member(await invocation.member(name)), "")


def _add_control(action: _Action, summary: str) -> None:
    @member.command(action.replace("_", "-"), help=summary)
    @click.argument("name")
    @with_invocation
    async def control(invocation: Invocation, name: str) -> None:
        target = await invocation.member(name)
        await invocation.client.call(requests.ControlMember(member_id=target.id, action=action))
        invocation.print(public_member(await invocation.member(name)), "")


for _action, _summary in _ACTIONS.items():
    _add_control(_action, _summary)


@member.command()
@click.argument("name")
@click.option("--discard", is_flag=True, help="Delete its worktree even with ignored files that exist nowhere else.")
@with_invocation
async def remove(invocation: Invocation, name: str, discard: bool) -> None:
    """Stop a member and delete it with its direct chat."""
    target = await invocation.member(name)
    plan = await invocation.client.call(PlanRemoval(member_id=target.id)) if target.spec.worktree else None
    await invocation.client.call(requests.ControlMember(member_id=target.id, action="remove", discard=discard))
    if plan and not plan.deletes_worktree:
        click.echo(f"Its worktree stays, with work that is not merged: {target.folder}", err=True)
    elif plan and plan.ignored and not discard:
        names = ", ".join(map(repr, plan.ignored))
        click.echo(f"Its worktree stays, since these exist nowhere else: {names} in {target.folder}", err=True)
    invocation.print({"removed": target.name}, "")


@click.command()
@click.argument("name")
@with_invocation
async def screen(invocation: Invocation, name: str) -> None:
    """Print a member's screen."""
    lines = await invocation.client.call(requests.ReadScreen(member_id=(await invocation.member(name)).id))
    invocation.print({"lines": lines}, "\n".join(lines).rstrip())


@click.command()
@click.argument("name")
@click.argument("keys", nargs=-1, required=True)
@with_invocation
async def keys(invocation: Invocation, name: str, keys: tuple[str, ...]) -> None:
    """Press keys in a member's terminal: tmux's names (Enter, Escape, Down, C-c) or literal text."""
    await invocation.client.call(requests.PressKeys(member_id=(await invocation.member(name)).id, keys=list(keys)))
    invocation.print({"sent": keys}, "")
