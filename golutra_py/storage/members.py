"""The table of members."""

from pathlib import Path
from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import MemberSpec, UsageLimit
from golutra_py.storage.database import Database


class StoredGauges(BaseModel, frozen=True):
    """What a member's CLI last told of its model, its context and its subscription."""

    model: str | None = None
    context_used: int | None = None
    context_size: int | None = None
    limits: tuple[UsageLimit, ...] = ()


class StoredMember(BaseModel, frozen=True):
    """A member's row when it was read. No copy is kept, so memory never differs from the disk."""

    id: MemberId
    workspace_id: WorkspaceId
    workspace_path: str
    spec: Json[MemberSpec]
    dnd: bool
    running: bool  # still set when an engine starts only after a crash
    session_id: str | None  # of the CLI's conversation, to resume it
    introduced: str  # the introduction that this conversation has had
    known_team: str  # the teammates that it was last told of
    gauges: Json[StoredGauges]
    worktree: str | None
    subfolder: str  # the workspace's place in its repository
    asleep: bool = False
    reviewed: str | None = None  # the snapshot that the user last marked as reviewed

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def cli(self) -> str:
        return self.spec.cli

    @property
    def folder(self) -> str:
        """Where it works."""
        return str(Path(self.worktree, self.subfolder)) if self.worktree else self.workspace_path


class MemberFields(TypedDict, total=False):
    """The columns of a member that change."""

    spec: MemberSpec
    dnd: bool
    running: bool
    session_id: str | None
    introduced: str
    known_team: str
    gauges: StoredGauges
    asleep: bool
    reviewed: str


class MemberTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, workspace_id: WorkspaceId, spec: MemberSpec, worktree: str | None = None, subfolder: str = ""
    ) -> StoredMember:
        return self.get(
            self._db.insert("members", workspace_id=workspace_id, spec=spec, worktree=worktree, subfolder=subfolder)
        )

    def find(self, member_id: MemberId | None) -> StoredMember | None:
        return next(iter(self._where("members.id = ?", member_id)), None)

    def get(self, member_id: MemberId | None) -> StoredMember:
        if member := self.find(member_id):
            return member
        raise NotFoundError("There is no such member.")

    def all(self) -> list[StoredMember]:
        return self._where("TRUE")

    def of_workspace(self, workspace_id: WorkspaceId) -> list[StoredMember]:
        return self._where("workspace_id = ?", workspace_id)

    def update(self, member_id: MemberId, **fields: Unpack[MemberFields]) -> None:
        self._db.update("members", member_id, **fields)

    def delete(self, member_id: MemberId) -> None:
        self._db.all("DELETE FROM members WHERE id = ?", member_id)

    def _where(self, condition: str, *parameters: object) -> list[StoredMember]:
        sql = f"""
            SELECT members.*, path AS workspace_path FROM members JOIN workspaces ON workspaces.id = workspace_id
            WHERE {condition} ORDER BY members.id
        """
        return [StoredMember.model_validate(dict(row)) for row in self._db.all(sql, *parameters)]
