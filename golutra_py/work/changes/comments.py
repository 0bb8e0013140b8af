"""Keeps comments on lines until they are resolved, finds their lines again, and sends the drafts as one message."""

import asyncio
import ntpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath, PureWindowsPath

from golutra_py.protocol.changes import AddComment, ChangedFile, Comment
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import CommentsChanged
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import SendMessage
from golutra_py.storage.comments import Anchor, StoredComment
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.vcs.diffs import lines_of, read_bounded
from golutra_py.vcs.rewrites import read_file
from golutra_py.work.changes.tracker import ChangeTracker

_CONTEXT_LINES = 3
_QUOTED_LINES = 40
_QUOTED_CHARS = 300  # of each line


class Comments:
    """The comments on members' lines. `post` stores a message of the user's, and returns its id."""

    def __init__(self, store: Store, tracker: ChangeTracker, post: Callable[[SendMessage], MessageId]) -> None:
        self._store = store
        self._tracker = tracker
        self._post = post

    async def add(self, request: AddComment, author: str = "") -> Comment:
        """Put a draft on the member's diff. With an `author` it is a reviewer's, whoever that is.

        A reviewer's words that are on those lines already, sent or not, are not added again.
        """
        member, path = self._store.members.get(request.member_id), PurePosixPath(request.path)
        in_repository = PureWindowsPath(ntpath.normpath(ntpath.join(member.subfolder, request.path)))
        if in_repository.anchor or ".." in in_repository.parts or "\0" in request.path:
            raise RefusedError(f"{request.path!r} is not a path from the workspace's root.")
        if request.side == "old" and request.content_id is None:
            raise RefusedError("A comment on the old side needs that side's content_id.")
        lines = await self._lines(member, str(path), request.content_id)
        first, last = sorted((request.line, request.end_line or request.line))
        if last > len(lines):
            raise RefusedError(Phrase.NO_SUCH_LINE.code(file=path, line=last))
        anchor, author = anchor_at(lines, first, last), " ".join(author.split())
        for known in self._store.comments.of_member(member.id) if author else ():
            is_there = known.anchor.line == first or known.anchor.lines == anchor.lines
            if is_there and (known.author, known.path, known.text) == (author, str(path), request.text):
                return _described(known, first, outdated=False)
        stored = self._store.comments.add(member.id, str(path), request.side, anchor, _validated(request.text), author)
        self._announce(member.id)
        return _described(stored, first, outdated=False)

    def edit(self, comment_id: int, text: str) -> None:
        stored = self._store.comments.get(comment_id)
        if not _described(stored, stored.anchor.line, outdated=False).can_be_edited:
            raise RefusedError("Only a draft of your own can be edited.")
        self._store.comments.edit(comment_id, _validated(text))
        self._announce(stored.member_id)

    def delete(self, comment_id: int) -> None:
        member_id = self._store.comments.get(comment_id).member_id
        self._store.comments.delete(comment_id)
        self._announce(member_id)

    async def of_member(self, member_id: MemberId, shown: list[ChangedFile]) -> list[Comment]:
        """Return the member's comments by path and line."""
        member, found = self._store.members.get(member_id), []
        files = {path: file for file in shown for path in (file.old_path, file.path)}
        read: dict[tuple[str, str | None], list[str]] = {}
        for stored in self._store.comments.of_member(member_id):
            file = files.get(stored.path)
            content_id = (file.old_id if stored.side == "old" else file.new_id) if file else None
            if stored.side == "old" and content_id is None:
                found.append(_described(stored, stored.anchor.line, outdated=False))
                continue
            path = file.path if file else stored.path
            if (path, content_id) not in read:
                read[path, content_id] = await self._lines(member, path, content_id)
            line, is_exact = await asyncio.to_thread(follow, stored.anchor, read[path, content_id])
            found.append(_described(stored.model_copy(update={"path": path}), line, outdated=not is_exact))
        return sorted(found, key=lambda comment: (comment.path, comment.line))

    async def send(self, member_id: MemberId, words: str) -> MessageId:
        """Send the drafts and mark them as sent, both or neither, and return the message's id."""
        member = self._store.members.get(member_id)
        if not member.spec.is_agent:
            raise RefusedError(Phrase.SHELL_TAKES_NO_COMMENTS.code(name=member.name))
        placed = await self.of_member(member_id, [])
        texts = {stored.id: stored.text for stored in self._store.comments.of_member(member_id) if not stored.sent}
        comments = [one.model_copy(update={"text": texts[one.id]}) for one in placed if one.id in texts]
        if not comments:
            raise RefusedError(Phrase.NO_COMMENTS.code(name=member.name))
        text = "\n\n".join([words.strip() or "Comments on your changes:", *map(_worded, comments)])
        chat_id = self._store.conversations.direct_chat_id(member_id)
        with self._store.transaction():
            message_id = self._post(SendMessage(conversation_id=chat_id, text=text, env={}))
            for comment in comments:
                self._store.comments.mark_sent(comment.id)
            self._announce(member_id)
        return message_id

    async def _lines(self, member: StoredMember, path: str, content_id: str | None) -> list[str]:
        """Return the lines of that content, or else of the file as it is now; none if there is no such text."""
        if content_id:
            content = (await read_bounded((await self._tracker.open(member)).objects, content_id))[1]
        else:
            state = await asyncio.to_thread(read_file, member.folder, path)
            content = state.content if state else None
        return quoted_lines(content or b"")

    def _announce(self, member_id: MemberId) -> None:
        workspace_id = self._store.members.get(member_id).workspace_id
        self._store.publish(CommentsChanged(workspace_id=workspace_id, member_id=member_id))


def quoted_lines(content: bytes) -> list[str]:
    return [line.decode("utf-8-sig", "replace").rstrip("\r\n")[:_QUOTED_CHARS] for line in lines_of(content)]


def anchor_at(lines: list[str], first: int, last: int) -> Anchor:
    return Anchor(
        line=first,
        above=lines[max(0, first - 1 - _CONTEXT_LINES) : first - 1],
        lines=lines[first - 1 : last],
        below=lines[last : last + _CONTEXT_LINES],
    )


def follow(anchor: Anchor, lines: list[str]) -> tuple[int, bool]:
    """Return the line at which the anchor's lines now begin, and whether they are still the same but for indentation.

    Each line of the anchor that is found votes for the place that it implies. The nearest place wins a tie.
    """
    places = defaultdict(list)
    for number, line in enumerate(lines, 1):
        places[line.strip()].append(number)
    votes: Counter[int] = Counter()
    quoted = anchor.lines[:_QUOTED_LINES]
    # Together, the lines themselves count for a little more than all context on one side.
    weights = {offset: (line, 2 * _CONTEXT_LINES + 1) for offset, line in enumerate(quoted)}
    weights |= {offset: (line, 2 * len(quoted)) for offset, line in enumerate(anchor.above, -len(anchor.above))}
    weights |= {offset: (line, 2 * len(quoted)) for offset, line in enumerate(anchor.below, len(anchor.lines))}
    for offset, (line, weight) in weights.items():
        for number in places[line.strip()]:
            votes[number - offset] += weight
    best = max(votes, key=lambda start: (votes[start], -abs(start - anchor.line)), default=anchor.line)
    best = max(1, min(best, len(lines)))
    there = lines[best - 1 : best - 1 + len(anchor.lines)]
    return best, [line.strip() for line in there] == [line.strip() for line in anchor.lines]


def _validated(text: str) -> str:
    if not text.strip():
        raise RefusedError("The comment is empty.")
    return text


def _described(stored: StoredComment, line: int, *, outdated: bool) -> Comment:
    return Comment(
        **stored.model_dump(exclude={"anchor"}),
        line=line,
        end_line=line + len(stored.anchor.lines) - 1,
        code="\n".join(stored.anchor.lines),
        outdated=outdated,
    )


def _worded(comment: Comment) -> str:
    """Return a comment as Markdown: its place, the code that it is about, and its words. A reviewer's are quoted."""
    lines = comment.code.split("\n")
    code = "\n".join(lines[:_QUOTED_LINES] + ["…"] * (len(lines) > _QUOTED_LINES))
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    place = f"{comment.path}:{comment.line}" + (f"-{comment.end_line}" if comment.end_line > comment.line else "")
    remark = " (before the change)" if comment.side == "old" else " (since changed)" if comment.outdated else ""
    words = comment.text.strip()
    if comment.author:
        words = "\n> ".join([f"From a review by {comment.author}:", *words.splitlines()])
    return f"`{place}`{remark}\n{fence}\n{code}\n{fence}\n{words}"
