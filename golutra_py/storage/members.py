"""The table of members."""

from pathlib import Path
from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.ids import MemberId, TaskId, WorkspaceId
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
    dnd: bool = False
    running: bool = False  # still set when an engine starts only after a crash
    session_id: str | None = None  # of the CLI's conversation, to resume it
    introduced: str = ""  # the introduction that this conversation has had
    known_team: str = ""  # the teammates that it was last told of
    gauges: Json[StoredGauges] = StoredGauges()
    worktree: str | None = None
    subfolder: str = ""  # the workspace's place in its repository
    asleep: bool = False
    task_id: TaskId | None = None  # that it was made for
    task_title: str | None = None
    port: int | None = None  # the first of its ten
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
    port: int


class MemberTable:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        workspace_id: WorkspaceId,
        spec: MemberSpec,
        worktree: str | None = None,
        subfolder: str = "",
        task_id: TaskId | None = None,
    ) -> StoredMember:
        place = {"worktree": worktree, "subfolder": subfolder}
        return self.get(self._db.insert("members", workspace_id=workspace_id, spec=spec, task_id=task_id, **place))

    def find(self, member_id: MemberId | None) -> StoredMember | None:
        return next(iter(self._where("members.id = ?", member_id)), None)

    def get(self, member_id: MemberId | None) -> StoredMember:
        if member := self.find(member_id):
            return member
        raise NotFoundError("There is no such member.")

    def get_or_former(self, member_id: MemberId | None) -> StoredMember:
        """Return a member. One that has tried a task and is gone stands in the user's folder, to have its work read."""
        sql = """
            SELECT member_id AS id, workspace_id, path AS workspace_path, json_object('name', member, 'cli', '') AS spec
            FROM attempts JOIN tasks ON tasks.id = task_id JOIN workspaces ON workspaces.id = workspace_id
            WHERE member_id = ?1 AND ?1 NOT IN (SELECT id FROM members)
        """
        former = self._db.one(sql, member_id)
        return StoredMember.model_validate(dict(former)) if former else self.get(member_id)

    def all(self) -> list[StoredMember]:
        return self._where("TRUE")

    def of_workspace(self, workspace_id: WorkspaceId) -> list[StoredMember]:
        return self._where("workspace_id = ?", workspace_id)

    def task_agents(self, task_id: TaskId | None = None) -> list[StoredMember]:
        """Return the members that were made for this task, or for any."""
        return self._where("task_id = coalesce(?, task_id)", task_id)

    def update(self, member_id: MemberId, **fields: Unpack[MemberFields]) -> None:
        self._db.update("members", member_id, **fields)

    def delete(self, member_id: MemberId) -> None:
        self._db.all("DELETE FROM members WHERE id = ?", member_id)

    def _where(self, condition: str, *parameters: object) -> list[StoredMember]:
        sql = f"""
            SELECT members.*, path AS workspace_path,
                (SELECT json_extract(tasks.spec, '$.title') FROM tasks WHERE tasks.id = task_id) AS task_title
            FROM members JOIN workspaces ON workspaces.id = workspace_id
            WHERE {condition} ORDER BY members.id
        """
        return [StoredMember.model_validate(dict(row)) for row in self._db.all(sql, *parameters)]
