"""Requests about what members changed: seeing it, taking it back and commenting on it."""

from golutra_py.protocol import changes
from golutra_py.protocol.models import Message
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.vcs import diffs
from golutra_py.vcs.diff_texts import diff_texts


@handles
async def list_changes(engine: Engine, request: changes.ListChanges) -> changes.ChangeSet:
    return await engine.review.changes(request.scope, with_patch=request.with_patch)


@handles
async def read_diff(engine: Engine, request: changes.ReadDiff) -> changes.FileDiff:
    folder = await engine.changes.open(engine.store.members.get_or_former(request.member_id))
    return await diffs.diff_file(folder.objects, request.file)


@handles
async def read_diff_texts(engine: Engine, request: changes.ReadDiffTexts) -> list[str]:
    folder = await engine.changes.open(engine.store.members.get_or_former(request.member_id))
    return await diff_texts(folder.objects, request.files)


@handles
async def read_content(engine: Engine, request: changes.ReadContent) -> changes.Content:
    folder = await engine.changes.open(engine.store.members.get_or_former(request.member_id))
    return await diffs.read_content(folder.objects, request.content_id)


@handles
def mark_viewed(engine: Engine, request: changes.MarkViewed) -> None:
    engine.review.mark_viewed(request.scope, request.file, viewed=request.viewed)


@handles
def mark_reviewed(engine: Engine, request: changes.MarkReviewed) -> None:
    engine.review.mark_reviewed(request.member_id, request.snapshot)


@handles
async def revert_change(engine: Engine, request: changes.RevertChange) -> int:
    return await engine.undo.revert(request)


@handles
async def edit_lines(engine: Engine, request: changes.EditLines) -> int:
    return await engine.undo.edit(request)


@handles
async def restore_reverted(engine: Engine, request: changes.RestoreReverted) -> changes.UndoResult:
    return await engine.undo.restore(request.revert_id)


@handles
async def undo_turn(engine: Engine, request: changes.UndoTurn) -> changes.UndoResult:
    return await (engine.undo.preview if request.preview else engine.undo.undo)(request)


@handles
async def add_comment(engine: Engine, request: changes.AddComment) -> changes.Comment:
    return await engine.comments.add(request)


@handles
def edit_comment(engine: Engine, request: changes.EditComment) -> None:
    engine.comments.edit(request.comment_id, request.text)


@handles
def delete_comment(engine: Engine, request: changes.DeleteComment) -> None:
    engine.comments.delete(request.comment_id)


@handles
async def list_comments(engine: Engine, request: changes.ListComments) -> list[changes.Comment]:
    return await engine.comments.of_member(request.member_id, request.shown)


@handles
async def place_remarks(engine: Engine, request: changes.PlaceRemarks) -> changes.PlacedRemarks:
    return await engine.remarks.place(request)


@handles
async def send_comments(engine: Engine, request: changes.SendComments) -> Message:
    message_id = await engine.comments.send(request.member_id, request.text)
    engine.workplaces.offer(engine.store.members.get(request.member_id).workspace_id, request.env)
    await engine.teams.catch_up([request.member_id])
    return engine.store.messages.get(message_id)
