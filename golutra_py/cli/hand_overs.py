"""Commands that carry a conversation on."""

import click

from golutra_py.cli.invocation import Invocation, with_invocation
from golutra_py.cli.members import public_member
from golutra_py.cli.messages import given_text, print_sent
from golutra_py.client.messages import call_repeatedly
from golutra_py.protocol import hand_overs
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MessageId
from golutra_py.protocol.phrases import Phrase

_keeps_files = click.option("--keep-files", is_flag=True, help="Leave the files as they are now.")


async def _plan(invocation: Invocation, message_id: MessageId, keep_files: bool, failure: object) -> list[str]:
    """Say what stays, and return the files that will change. At a conflict, print `failure` and refuse."""
    plan = await invocation.client.call(hand_overs.PlanRewind(message_id=message_id, keep_files=keep_files))
    if plan.conflicts:
        invocation.print(failure, "")
        conflict = Phrase.REWIND_CONFLICTS.detailed("\n".join(plan.conflicts))
        raise RefusedError(f"{conflict}\nWith --keep-files, the files stay as they are.")
    for code in plan.lasting:
        invocation.note(str(code))
    return plan.files


@click.command()
@click.argument("message_id", type=int)
@click.argument("text")
@_keeps_files
@click.option("--wait", is_flag=True, help="Wait for the replies.")
@click.option("--timeout", type=click.FloatRange(0), metavar="S", help="Stop waiting after this many seconds.")
@with_invocation
async def resend(
    invocation: Invocation, message_id: MessageId, text: str, keep_files: bool, wait: bool, timeout: float | None
) -> None:
    """Send TEXT in place of a message of yours. Its member forgets all from there on, and its edits are undone."""
    request = hand_overs.Resend(message_id=message_id, text=given_text(text), keep_files=keep_files)
    await _plan(invocation, message_id, keep_files, {"message": None, "replies": []})
    await print_sent(invocation, await call_repeatedly(invocation.client, request), wait=wait, timeout=timeout)


@click.command("bring-back")
@click.argument("message_id", type=int)
@_keeps_files
@with_invocation
async def bring_back(invocation: Invocation, message_id: MessageId, keep_files: bool) -> None:
    """Bring back what a resend folded away under this line, with the member's memory and its edits."""
    files = await _plan(invocation, message_id, keep_files, {"files": []})
    await invocation.client.call(hand_overs.BringBack(message_id=message_id, keep_files=keep_files))
    invocation.print({"files": files}, "\n".join(files))


@click.command()
@click.argument("message_id", type=int)
@click.argument("name")
@click.option("--cli", help="Another CLI than that of the reply's author.")
@click.option("--profile", default="", help="With --cli, the profile of that CLI.")
@with_invocation
async def fork(invocation: Invocation, message_id: MessageId, name: str, cli: str | None, profile: str) -> None:
    """Add a member with the conversation, and a worktree with the files, as they were after this reply."""
    if profile and not cli:
        raise click.UsageError("--profile needs --cli.")
    account = hand_overs.Account(cli=await invocation.cli_name(cli), profile=profile) if cli else None
    added = await invocation.client.call(hand_overs.Fork(message_id=message_id, name=name, account=account))
    invocation.print(public_member(added), f"Added {added.name}, in {added.folder}.")


@click.command()
@click.option("--limit", type=click.IntRange(1, 5000), default=2000, metavar="N", help="List only the newest N.")
@with_invocation
async def resumable(invocation: Invocation, limit: int) -> None:
    """List the CLIs' own conversations in this folder. `member add NAME --cli CLI --from ID` goes on from one."""
    request = hand_overs.ListResumable(workspace_id=await invocation.workspace_id(), limit=limit)
    found = await invocation.client.call(request)
    lines = (f"{one.id}  {one.cli:<8}  {one.updated_at.astimezone():%Y-%m-%d %H:%M}  {one.title}" for one in found)
    data = [one.model_dump(mode="json") for one in found]
    invocation.print(data, "\n".join(lines) or "No CLI has a conversation in this folder.")
