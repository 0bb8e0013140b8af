"""The table of work: for each worktree, the branch that its changes are for, and the commit that they start from."""

from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.ids import MemberId
from golutra_py.storage.database import Database


class Move(BaseModel, frozen=True):
    """A change of a worktree's files and branch. It is stored before it begins, so that a kill cannot leave half."""

    left: str  # a commit with the files as they were
    files: str  # one with the files as they will be
    head: str
    bases: list[str]
    target: str | None
    is_landing: bool = False  # it follows a merge, so it counts only once the target has `files`


class Detour(BaseModel, frozen=True):
    """A task's work as it was before a turn that has nothing to do with the task."""

    files: str
    head: str
    bases: list[str]


class StoredWork(BaseModel, frozen=True):
    """The row of a worktree's work. Its id is its member's."""

    id: MemberId
    target: str | None  # None if the user was on no branch when it began
    bases: Json[list[str]]  # the commits that the worktree has been brought to. The last is the base.
    arriving: str | None  # becomes the base once a merge with conflicts is concluded
    belongings: str  # JSON
    move: Json[Move] | None
    detour: Json[Detour] | None
    message: str | None  # for its commit, as the agent wrote it
    message_tree: str | None  # that the message is about
    merged_at: float | None  # when the worktree's work was last merged
    merged_into: str | None


class WorkFields(TypedDict, total=False):
    """The columns of a work that change."""

    target: str | None
    bases: list[str]
    arriving: str | None
    belongings: str
    move: Move | None
    detour: Detour | None
    message: str
    message_tree: str
    merged_at: float
    merged_into: str


class WorkTable:
    """The work of each member that has a worktree."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, member_id: MemberId, target: str | None, base: str, belongings: str) -> None:
        sql = "INSERT OR IGNORE INTO work (id, target, bases, belongings) VALUES (?, ?, ?, ?)"
        self._db.all(sql, member_id, target, [base], belongings)

    def find(self, member_id: MemberId) -> StoredWork | None:
        row = self._db.one("SELECT * FROM work WHERE id = ?", member_id)
        return StoredWork.model_validate(dict(row)) if row else None

    def update(self, member_id: MemberId, **fields: Unpack[WorkFields]) -> None:
        with self._db.transaction():
            self._db.update("work", member_id, **fields)
