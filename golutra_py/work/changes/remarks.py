"""Puts the remarks of a reviewer's message on the diff that they are about, as drafts under the reviewer's name."""

import asyncio
import contextlib
import posixpath
from pathlib import Path

from golutra_py.protocol.changes import MAX_COMMENT_CHARS, AddComment, PlacedRemarks, PlaceRemarks, Scope
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Message
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.remarks import Remark, remarks_in
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.work.changes.comments import Comments
from golutra_py.work.changes.review import Review

_MOST_REMARKS = 100


class Remarks:
    """Finds whose work a message reviews, and turns its remarks into comments there."""

    def __init__(self, store: Store, review: Review, comments: Comments) -> None:
        self._store = store
        self._review = review
        self._comments = comments

    async def place(self, request: PlaceRemarks) -> PlacedRemarks:
        message = self._store.messages.get(request.message_id)
        remarks = await asyncio.to_thread(remarks_in, message.text)
        team = self._store.members.of_workspace(self._store.conversations.get(message.conversation_id).workspace_id)
        others = [one for one in team if one.spec.is_agent and one.id != message.member_id]
        changed = {one.id: await self._changed_by(one) for one in others if request.member_id in (None, one.id)}
        builders = [one for one in others if _are_about(remarks, one, changed.get(one.id, []))]
        if not builders:
            raise RefusedError(Phrase.NO_REMARKS.code())
        if len(builders := self._likeliest(builders, message, remarks)) > 1:
            return PlacedRemarks(member_ids=[one.id for one in builders])
        builder, author = builders[0], "" if message.author_kind == "user" else message.author
        placed = [await self._add(one, builder, changed[builder.id], author) for one in remarks[:_MOST_REMARKS]]
        return PlacedRemarks(member_ids=[builder.id], placed=sum(placed), left_out=len(remarks) - sum(placed))

    async def _changed_by(self, member: StoredMember) -> list[str]:
        with contextlib.suppress(RefusedError):  # its folder cannot be read
            found = await self._review.changes(Scope(kind="unmerged", member_id=member.id))
            return [file.path for file in found.files if file.status != "deleted"]
        return []

    def _likeliest(self, builders: list[StoredMember], message: Message, remarks: list[Remark]) -> list[StoredMember]:
        """Return those into whose worktree a path leads, or else the one who asked for the review, or else all."""
        paths = [Path(spot.path) for remark in remarks for spot in remark.spots]
        named = [one for one in builders if one.worktree and any(path.is_relative_to(one.folder) for path in paths)]
        asked = self._store.messages.find(message.reply_to) if message.reply_to else None
        return named or [one for one in builders if asked and one.id == asked.member_id] or builders

    async def _add(self, remark: Remark, builder: StoredMember, changed: list[str], author: str) -> bool:
        """Put a remark at the first of its spots that exists, and prefer those that the diff shows."""
        spots = [spot._replace(path=_from_root(spot.path, builder, changed)) for spot in remark.spots]
        for spot in sorted(spots, key=lambda spot: spot.path not in changed):
            for end_line in dict.fromkeys((spot.end_line, spot.line)):  # a range often runs past the file's end
                text = remark.text[:MAX_COMMENT_CHARS]
                request = AddComment(member_id=builder.id, path=spot.path, line=spot.line, end_line=end_line, text=text)
                with contextlib.suppress(RefusedError, OSError):
                    await self._comments.add(request, author)
                    return True
        return False


def _are_about(remarks: list[Remark], member: StoredMember, changed: list[str]) -> bool:
    return any(_from_root(spot.path, member, changed) in changed for remark in remarks for spot in remark.spots)


def _from_root(named: str, member: StoredMember, changed: list[str]) -> str:
    """Return the path from the workspace's root. A reviewer may give a whole path, or only the end of one."""
    path = posixpath.normpath(named)
    for folder in (member.folder, member.workspace_path):
        path = path.removeprefix(f"{Path(folder).as_posix()}/")
    endings = [one for one in changed if one.endswith(f"/{path}")]
    return endings[0] if len(endings) == 1 and path not in changed else path
