"""Commands that update and merge a member's worktree, and set the commands that go with that."""

import shlex

import click

from golutra_py.cli.budgets import set_budget
from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.cli.sandbox import set_sandbox
from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Member
from golutra_py.protocol.tasks import MAX_PARALLEL, SetParallel

_NOT_UPDATED: dict[str, object] = {"updated": False, "conflicts": []}
_NOT_MERGED: dict[str, object] = {"merged": False, "commit": None, "branch": None, "conflicts": [], "check": None}


async def _member_to_wait_for(invocation: Invocation, name: str) -> Member:
    member = await invocation.member(name)
    if member.busy and member.spec.worktree:
        click.echo(f"Waiting for {member.name}'s turn to end.", err=True)
    return member


@click.command()
@click.argument("name")
@click.option("--into", metavar="BRANCH", help="Make this branch its target first.")
@with_invocation
async def update(invocation: Invocation, name: str, into: str | None) -> None:
    """Bring its target into a member's worktree. Conflicts are left there, for it to resolve."""
    try:
        member = await _member_to_wait_for(invocation, name)
        result = await invocation.client.call(merging.UpdateWorktree(member_id=member.id, into=into))
    except RefusedError:
        invocation.print(_NOT_UPDATED, "")
        raise
    invocation.print(result.model_dump(), "\n".join(result.conflicts) or f"{member.name} is up to date.")
    if result.conflicts:
        raise RefusedError(f"These conflicts now stand in {member.folder}. Ask {member.name} to resolve them.")


@click.command()
@click.argument("name")
@click.option("-m", "--message", default="", help="The commit's message. By default the agent writes it.")
@click.option("--no-squash", is_flag=True, help="Keep the member's commits, under a merge commit.")
@click.option("--into", metavar="BRANCH", help="Replay the member's own work on this branch, in place of its target.")
@click.option("--cancel", is_flag=True, help="End the member's check, and merge nothing.")
@with_invocation
async def merge(
    invocation: Invocation, name: str, message: str, no_squash: bool, into: str | None, cancel: bool
) -> None:
    """Merge a member's committed and uncommitted work into the branch that it is for, if the check passes."""
    try:
        if cancel:
            await invocation.client.call(merging.CancelMerge(member_id=(await invocation.member(name)).id))
            return invocation.print(_NOT_MERGED, "")
        member = await _member_to_wait_for(invocation, name)
        result = await _merge(invocation, member, message, squash=not no_squash, into=into)
    except RefusedError:
        invocation.print(_NOT_MERGED, "")
        raise
    check = result.check.model_dump() if result.check else None
    data = _NOT_MERGED | {"conflicts": result.files, "check": check}
    if result.commit:
        data |= {"merged": True, "commit": result.commit, "branch": result.branch}
        return invocation.print(data, f"Merged {member.name}'s work into {result.branch} as {result.commit[:7]}.")
    invocation.print(data, result.check.output if result.check and result.check.exit_code else "")
    update = f"golutra-py update {member.name}{f' --into {into}' if into else ''}"
    hint = [f"`{update}` brings them into its worktree."] * (result.outcome == "conflicts")
    raise RefusedError("\n".join([str(result.reason), *result.files, *hint]))


async def _merge(
    invocation: Invocation, member: Member, message: str, *, squash: bool, into: str | None
) -> merging.MergeResult:
    """Merge. Without a message of the user's, the agent is asked for one, and once more if a hook refuses that."""
    call = invocation.client.call
    request = merging.MergeMember(member_id=member.id, message=message, squash=squash, into=into)

    async def ask(refusal: str) -> str:
        click.echo(f"Asking {member.name} for a commit message.", err=True)
        return await call(merging.WriteCommitMessage(member_id=member.id, refusal=refusal))

    may_ask = not message and member.is_agent and member.spec.worktree
    if may_ask and ((await call(merging.PlanMerge(member_id=member.id))).needs_message):
        await ask("")  # the engine keeps it for this very work
    result = await call(request)
    refusal = result.reason if may_ask and result.outcome == "message_refused" else None
    if refusal and (better := await ask(refusal.worded_detail())):
        return await call(request.model_copy(update={"message": better}))
    return result


@click.command("suggest")
@with_invocation
async def suggest_commands(invocation: Invocation) -> None:
    """Print the set-up and check commands that the project's lock files suggest. It sets nothing."""
    workspace_id = (await invocation.saved_team()).workspace.id
    commands = (await invocation.client.call(merging.SuggestCommands(workspace_id=workspace_id))).model_dump()
    lines = [shlex.join(["golutra-py", "workspace", "set", which, one]) for which, one in commands.items() if one]
    invocation.print(commands, "\n".join(lines) or "The project has no lock file that golutra-py knows.")


@click.command("set")
@click.argument("which", type=click.Choice(["setup", "check", "run", "sandbox", "parallel", "budget"]))
@click.argument("command", metavar="VALUE")
@with_invocation
async def set_command(invocation: Invocation, which: str, command: str) -> None:
    """Set the command that prepares a new checkout, must pass before a merge, or runs the app. An empty one is none.

    `sandbox off` lets those commands and the project's hooks run with your own rights, and `sandbox on` confines them.
    `parallel N` lets that many task agents work at once. `budget 5usd`, `budget 2M` in tokens, or `budget off` sets
    what may be spent before you are asked.
    """
    if which == "sandbox":
        await set_sandbox(invocation, command)
        return
    workspace_id = await invocation.workspace_id()
    if which == "budget":
        await set_budget(invocation, workspace_id, None, command)
        return
    if which == "parallel":
        count = click.IntRange(1, MAX_PARALLEL)(command)
        await invocation.client.call(SetParallel(workspace_id=workspace_id, count=count))
        invocation.print({"parallel": count}, "")
        return
    old = await invocation.client.call(merging.GetWorkspaceCommands(workspace_id=workspace_id))
    commands = merging.WorkspaceCommands(**old.model_dump() | {which: command.replace("\r\n", "\n").strip()})
    await invocation.client.call(merging.SetWorkspaceCommands(workspace_id=workspace_id, commands=commands))
    invocation.print(commands.model_dump(), "")
