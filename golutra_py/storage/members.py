"""The table of members."""

from pathlib import Path
from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.hand_overs import Account
from golutra_py.protocol.ids import MemberId, TaskId, WorkspaceId
from golutra_py.protocol.models import MemberSpec, UsageLimit, Wait
from golutra_py.protocol.phrases import Code
from golutra_py.storage.database import Database


class StoredGauges(BaseModel, frozen=True):
    """What a member's CLI last told of its model, its context and its subscription."""

    model: str | None = None
    context_used: int | None = None
    context_size: int | None = None
    limits: tuple[UsageLimit, ...] = ()


class CliConversation(BaseModel, frozen=True):
    """A conversation that a CLI can resume, with what it has been told."""

    account: Account
    session_id: str
    introduced: str
    known_team: str
    lacks_up_to: int  # the last of the earlier turns that it has yet to be given, or 0


class HandOver(BaseModel, frozen=True):
    """A member's way into another conversation. `members/hand_overs.py` explains the steps."""

    leaves: MemberSpec | None = None  # that its old program has; set for as long as the hand-over is due
    at_once: bool = False  # it does not wait for agents in the background
    keeps_conversation: bool = False  # the present one is still right, if it can be resumed
    conversation: CliConversation | None = None  # an earlier one that is right
    notes: list[Code] = []  # for its line in the chat
    fork_of: str | None = None  # a conversation that the CLI forks by itself
    gives_up_to: int = 0  # the last of the turns that the next prompt carries
    former_folder: str = ""  # in which those took place, if not the member's own
    changed: list[str] = []  # the files that it brought from there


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
    waits: Json[list[Wait]] = []  # with which turns ended; `members/waiting.py` says which still hold
    hand_over: Json[HandOver] | None = None
    remembers_after: int = 0  # the last turn that it was made to forget

    @property
    def is_leaving(self) -> bool:
        """Whether a hand-over is due, so that its program must not start or take a message."""
        return self.hand_over is not None and self.hand_over.leaves is not None

    @property
    def is_new_fork(self) -> bool:
        """Whether its conversation and files come from another folder, and it has had no prompt in its own."""
        return self.hand_over is not None and bool(self.hand_over.former_folder)

    @property
    def running_spec(self) -> MemberSpec:
        """The spec of its program, which is the old one until a hand-over has been made."""
        return (self.hand_over and self.hand_over.leaves) or self.spec

    def conversation_on(self, account: Account) -> CliConversation | None:
        if self.session_id is None:
            return None
        told = {"session_id": self.session_id, "introduced": self.introduced, "known_team": self.known_team}
        return CliConversation(account=account, lacks_up_to=self.hand_over.gives_up_to if self.hand_over else 0, **told)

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
    hand_over: HandOver | None
    remembers_after: int
    waits: list[Wait]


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
