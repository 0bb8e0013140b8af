"""Commands that show a member's changes, take a turn back, and comment on lines."""

import re
import sys
from pathlib import PurePath

import click

from golutra_py.cli.invocation import Invocation, shared_options, with_invocation
from golutra_py.cli.messages import public_message
from golutra_py.protocol.changes import (
    AddComment,
    ChangedFile,
    Comment,
    ListChanges,
    ListComments,
    Scope,
    SendComments,
    UndoTurn,
)
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MessageId
from golutra_py.protocol.models import Change

_MERGED = "Note: this turn is merged into {0} already. Only the member's worktree changes, and {0} stays as it is."
_KEPT = "Kept, since they may not be this turn's: {}. `--path` or `--all` takes them back."


def _summary(file: ChangedFile) -> str:
    counts = "too large to show" if file.too_large else "binary" if file.binary else f"+{file.added} -{file.removed}"
    return f"{file.status:8} {file.path}  {counts}{'  (unsure)' * (file.by == 'unsure')}"


@click.command()
@click.argument("name", required=False)
@click.option("--turn", type=int, metavar="ID", help="Show the changes of the turn with this reply.")
@with_invocation
async def changes(invocation: Invocation, name: str | None, turn: MessageId | None) -> None:
    """Show all of a member's changes that are not merged, or those of one turn."""
    if (name is None) == (turn is None):
        raise click.UsageError("Give either a member's NAME or --turn ID.")
    if name is None:
        scope = Scope(kind="turn", message_id=turn)
    else:
        scope = Scope(kind="unmerged", member_id=(await invocation.member(name)).id)
    found = await invocation.client.call(ListChanges(scope=scope, with_patch=True))
    invocation.print(
        {"files": [file.model_dump(include=set(Change.model_fields)) for file in found.files], "patch": found.patch},
        "\n".join([*map(_summary, found.files), "", found.patch or ""]).rstrip("\n") or "No changes.",
    )


async def _undo(invocation: Invocation, request: UndoTurn) -> None:
    try:
        preview = await invocation.client.call(request.model_copy(update={"preview": True}))
        if preview.merged_into:
            click.echo(_MERGED.format(preview.merged_into), err=True)
            if sys.stdin.isatty() and not invocation.as_json:
                click.confirm("Go on?", abort=True, err=True)
        if preview.waits_for:
            click.echo(f"Waiting for the turn of {', '.join(preview.waits_for)} to end.", err=True)
        result = await invocation.client.call(request)
    except RefusedError:
        invocation.print({"files": [], "conflicts": [], "kept": []}, "")
        raise
    nothing = "" if result.conflicts else "There was nothing to change."
    invocation.print(result.model_dump(include={"files", "conflicts", "kept"}), "\n".join(result.files) or nothing)
    if result.conflicts:
        raise RefusedError(f"Nothing was changed, because later edits conflict in: {_quoted(result.conflicts)}.")
    if result.kept:
        click.echo(_KEPT.format(_quoted(result.kept)), err=True)
    if result.too_large:
        click.echo(
            f"Note: these are too large for a snapshot, and stay as they are: {_quoted(result.too_large)}.", err=True
        )


def _quoted(paths: list[str]) -> str:
    return ", ".join(map(repr, paths))


@click.command()
@click.argument("message_id", type=int)
@click.option("--path", "paths", multiple=True, help="Also take back this unsure file, from the workspace's root.")
@click.option("--all", "everything", is_flag=True, help="Also take back what is not surely the turn's.")
@with_invocation
async def undo(invocation: Invocation, message_id: MessageId, paths: tuple[str, ...], everything: bool) -> None:
    """Take back the changes of the turn with this reply. Others' edits stay."""
    named = [PurePath(path).as_posix() for path in paths]
    await _undo(invocation, UndoTurn(message_id=message_id, paths=named, everything=everything))


@click.command()
@click.argument("message_id", type=int)
@with_invocation
async def redo(invocation: Invocation, message_id: MessageId) -> None:
    """Bring back the changes of a turn that was undone."""
    await _undo(invocation, UndoTurn(message_id=message_id, redo=True))


@click.group()
@shared_options
def comment() -> None:
    """Comment on lines of a member's files, then send all comments as one message."""


def _public(draft: Comment) -> dict[str, object]:
    return draft.model_dump(exclude={"member_id", "sent"})


def _readable(draft: Comment) -> str:
    author = draft.author and f" ({draft.author})"
    return f"{draft.path}:{draft.line}{' (since changed)' * draft.outdated}{author}: {draft.text}"


@comment.command("add")
@click.argument("name")
@click.argument("place", metavar="PATH:LINE")
@click.argument("text")
@with_invocation
async def add_comment(invocation: Invocation, name: str, place: str, text: str) -> None:
    """Keep a comment as a draft. PATH is from the workspace's root, and LINE may be a range such as 3-8."""
    parts = re.fullmatch(r"(.+):([0-9]+)(?:-([0-9]+))?", place, re.DOTALL)
    if parts is None:
        raise click.UsageError("Name the place as PATH:LINE, such as src/app.py:12.")
    member, line, end_line = await invocation.member(name), int(parts[2]), int(parts[3] or parts[2])
    request = AddComment(member_id=member.id, path=parts[1], line=line, end_line=end_line, text=text)
    draft = await invocation.client.call(request)
    invocation.print(_public(draft), _readable(draft))


@comment.command("list")
@click.argument("name")
@with_invocation
async def list_comments(invocation: Invocation, name: str) -> None:
    """Print the drafts for a member, each at the line where its code is now."""
    comments = await invocation.client.call(ListComments(member_id=(await invocation.member(name)).id))
    drafts = [one for one in comments if not one.sent]
    invocation.print([*map(_public, drafts)], "\n".join(map(_readable, drafts)))


@comment.command("send")
@click.argument("name")
@with_invocation
async def send_comments(invocation: Invocation, name: str) -> None:
    """Send all drafts for a member as one message."""
    message = await invocation.client.call(SendComments(member_id=(await invocation.member(name)).id))
    invocation.print(public_message(message), f"Sent as message {message.id}.")
