"""The records and requests for seeing what a member changed, taking it back and commenting on it.

A path is from the workspace's root, with `/`. A byte of a name that is not UTF-8 is written as `\\xNN`.
"""

from typing import Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import AttemptId, MemberId, MessageId
from golutra_py.protocol.models import Change, Message
from golutra_py.protocol.requests import Request, own_environment

Side = Literal["old", "new"]
MAX_COMMENT_CHARS = 20_000
MAX_EDITED_LINES, MAX_EDIT_CHARS = 500, 200_000
LONGEST_SHOWN = 2000  # characters of one line that a review shows and searches
_OBJECT_ID = r"^([0-9a-f]{40}|[0-9a-f]{64})$"


class Scope(BaseModel, frozen=True, extra="forbid"):
    """Which changes are meant: one turn's, those since the last review, all that are not merged, or an attempt's.

    An attempt's are its work on a task as it was last checked or merged. They can only be read.
    """

    kind: Literal["turn", "since_review", "unmerged", "attempt"]
    member_id: MemberId | None = None  # not needed for a turn or an attempt
    message_id: MessageId | None = None  # the turn's reply
    attempt_id: AttemptId | None = Field(default=None, ge=0, lt=2**63)


class ChangedFile(Change):
    """A change, with what a review needs to show it. A side that does not exist has no id and no mode."""

    old_path: str | None = None  # of a renamed file
    old_id: str | None = Field(default=None, pattern=_OBJECT_ID)  # names the content, for `ReadContent`
    new_id: str | None = Field(default=None, pattern=_OBJECT_ID)
    old_mode: str | None = None  # git's: 100644, 100755 (executable), 120000 (symbolic link), 160000 (submodule)
    new_mode: str | None = None
    binary: bool = False
    too_large: bool = False  # its content was not kept, so it has no diff and cannot be taken back
    viewed: bool = False


class ChangeSet(BaseModel):
    member_id: MemberId
    files: list[ChangedFile]
    snapshot: str  # the folder as it was shown, for `MarkReviewed`; empty if none could be taken
    patch: str | None = None  # unified, if it was asked for


class DiffLine(BaseModel):
    kind: Literal["context", "added", "removed"]
    text: str  # without its line break, but with the carriage return of a CRLF
    old_line: int | None = None  # counted from 1
    new_line: int | None = None
    no_newline: bool = False  # it ends the file without a line break


class Hunk(BaseModel):
    """A run of changes with three lines of context. On a side with no lines, the start is the line before."""

    old_start: int
    old_count: int
    new_start: int
    new_count: int
    heading: str = ""  # the function that it is in
    lines: list[DiffLine]


class FileDiff(BaseModel):
    hunks: list[Hunk]  # none for a binary file
    old_lines: int = 0  # in the whole file
    new_lines: int = 0
    cut_short: bool = False  # later lines were left out, since there are too many


class Content(BaseModel):
    """One side of a file. With neither `text` nor `base64`, it is over the limit."""

    size: int  # in bytes
    text: str | None = None  # split it at "\n" alone to get the diff's lines
    base64: str | None = None  # of a binary file


class Comment(BaseModel):
    """Words about some lines: a draft until it is sent, and then on the diff until it is resolved."""

    id: int
    member_id: MemberId
    path: str
    side: Side
    line: int  # where its lines are now
    end_line: int
    code: str  # those lines when it was written
    text: str
    outdated: bool = False  # the lines have changed or gone, and `line` is the nearest place
    sent: bool = False
    author: str = ""  # a reviewer's name; empty for the user

    @property
    def can_be_edited(self) -> bool:
        """What was sent stays as it was sent, and a reviewer's words stay the reviewer's."""
        return not (self.sent or self.author)


class PlacedRemarks(BaseModel):
    """Where a reviewer's remarks went. With several members none was placed, since the user has to choose."""

    member_ids: list[MemberId]
    placed: int = 0
    left_out: int = 0  # their file or line does not exist


class UndoResult(BaseModel):
    """What an undo or a redo did, or would do. With conflicts, nothing has changed."""

    files: list[str]
    conflicts: list[str]
    too_large: list[str] = []  # files that stay as they are, because their content was not kept
    kept: list[str] = []  # files with changes that stay, because they are not surely the turn's
    merged_into: str | None = None  # a branch that has the turn's work already, and stays as it is
    waits_for: list[str] = []  # in a preview: members whose turns in the folder must end first


class ListChanges(Request[ChangeSet]):
    """The files of a scope, by path. Refused for a turn that has no record of changes."""

    scope: Scope
    with_patch: bool = False


class ReadDiff(Request[FileDiff]):
    member_id: MemberId
    file: ChangedFile


class ReadDiffTexts(Request[list[str]]):
    """For each file, the lines of its hunks as one text to search in: without their signs, and cut as they show."""

    member_id: MemberId
    files: list[ChangedFile]


class ReadContent(Request[Content]):
    member_id: MemberId
    content_id: str = Field(pattern=_OBJECT_ID)


class MarkViewed(Request[None]):
    """The mark lapses when the file changes."""

    scope: Scope
    file: ChangedFile
    viewed: bool = True


class MarkReviewed(Request[None]):
    """Makes the scope `since_review` start at the snapshot of a `ChangeSet`."""

    member_id: MemberId
    snapshot: str


class RevertChange(Request[int]):
    """Takes back a file's change, or one hunk of it, and returns an id for `RestoreReverted`.

    It is refused if anything but another revert has changed the file since, or while a turn runs in the folder.
    """

    scope: Scope
    file: ChangedFile
    hunk: int | None = Field(default=None, ge=0)  # its place in `FileDiff.hunks`


class EditLines(Request[int]):
    """Replaces some lines of one of a scope's files, as the user's own edit, and returns an id for `RestoreReverted`.

    It is refused if those lines are no longer as they were shown, or while a turn runs in the folder.
    """

    scope: Scope
    path: str
    line: int = Field(ge=1)
    shown: list[str] = Field(min_length=1, max_length=MAX_EDITED_LINES)  # without their line breaks
    text: str = Field(max_length=MAX_EDIT_CHARS)  # empty deletes them


class RestoreReverted(Request[UndoResult]):
    """Brings back what a revert or an `EditLines` took away, and keeps later edits."""

    revert_id: int


class UndoTurn(Request[UndoResult]):
    """Takes back a turn's changes or, with `redo`, the undo. It answers only once no turn runs in the folder.

    A `preview` answers at once, and changes nothing.
    """

    message_id: MessageId  # the turn's reply
    paths: list[str] = Field(default_factory=list)  # unsure files to take back too; also after an undo that kept them
    everything: bool = False  # as if it named all unsure files
    redo: bool = False
    preview: bool = False


class AddComment(Request[Comment]):
    member_id: MemberId
    path: str
    line: int = Field(ge=1)
    end_line: int | None = Field(default=None, ge=1)
    text: str = Field(max_length=MAX_COMMENT_CHARS)
    side: Side = "new"
    content_id: str | None = Field(default=None, pattern=_OBJECT_ID)  # that side's; None for the file as it is now


class EditComment(Request[None]):
    comment_id: int
    text: str = Field(max_length=MAX_COMMENT_CHARS)


class DeleteComment(Request[None]):
    """Deletes a draft, or resolves a comment that was sent."""

    comment_id: int


class ListComments(Request[list[Comment]]):
    """A member's comments. Their lines are those of the files in `shown`, or else of the files as they are now."""

    member_id: MemberId
    shown: list[ChangedFile] = Field(default_factory=list)


class PlaceRemarks(Request[PlacedRemarks]):
    """Makes a draft of each passage of a message that names a path and a line. Doing it again adds nothing."""

    message_id: MessageId
    member_id: MemberId | None = None  # whose work it reviews; None to have that found out


class SendComments(Request[Message]):
    """Sends all of a member's drafts to its direct chat, as one message that quotes path, line and code."""

    member_id: MemberId
    text: str = ""  # goes before them
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)
