"""The table of tasks. Every change is announced to clients."""

import json
import time
from collections.abc import Callable
from typing import NamedTuple, TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.events import Event, TaskChanged
from golutra_py.protocol.ids import MemberId, MessageId, TaskId, WorkspaceId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.pull_requests import Source
from golutra_py.protocol.tasks import Task, TaskSpec, TaskState
from golutra_py.storage.database import Database
from golutra_py.storage.task_json import select_described


class StoredTask(BaseModel, frozen=True):
    """A task's row. `storage/formats/format_6.py` explains the fields."""

    id: TaskId
    workspace_id: WorkspaceId
    spec: Json[TaskSpec]
    state: TaskState
    position: float
    held: bool
    reason: Json[Code] | None
    note: str
    round: int
    start_commit: str | None
    creator_id: MemberId | None
    creator: str | None
    parent_id: TaskId | None
    chain_id: MessageId | None
    budget_chain_id: MessageId | None
    untold: bool
    target: str | None
    awaits_commit: bool  # it is held only until the work of an earlier task is committed
    remote: str | None  # whose copy of the target its work starts from; None for the user's own branch
    source: Json[Source] | None
    unconfirmed: bool

    @property
    def has_ended(self) -> bool:
        return self.state in (TaskState.DONE, TaskState.CANCELLED)


class TaskOrigin(TypedDict, total=False):
    """The columns of a new task that say where it came from."""

    target: str | None
    remote: str | None
    source: Source | None
    unconfirmed: bool
    client_key: str
    creator_id: MemberId
    creator: str
    parent_id: TaskId
    chain_id: MessageId
    budget_chain_id: MessageId
    held: bool
    reason: Code | None


class TaskFields(TypedDict, total=False):
    """The columns of a task that change."""

    spec: TaskSpec
    state: TaskState
    position: float
    held: bool
    reason: Code | None
    note: str
    round: int
    start_commit: str | None
    untold: bool
    target: str
    remote: str
    unconfirmed: bool
    awaits_commit: bool
    waits_for: Code | None


class ReadyTask(NamedTuple):
    """A task that waits only for its members."""

    id: TaskId
    workspace_id: WorkspaceId
    member_ids: list[MemberId]
    agents: int  # how many task agents it has, or is to have
    waits_for: Code | None


class TaskTable:
    def __init__(self, database: Database, publish: Callable[[Event], None]) -> None:
        self._db = database
        self._publish = publish

    def add(
        self, workspace_id: WorkspaceId, spec: TaskSpec, state: TaskState, **origin: Unpack[TaskOrigin]
    ) -> StoredTask:
        place = {"workspace_id": workspace_id, "position": self.position_before(workspace_id, None)}
        task_id = self._db.insert("tasks", **place, spec=spec, state=state, created_at=time.time(), **origin)
        self.announce(task_id)
        return self.get(task_id)

    def update(self, task_id: TaskId, **fields: Unpack[TaskFields]) -> None:
        self._db.update("tasks", task_id, **fields)
        self.announce(task_id)

    def announce(self, task_id: TaskId) -> None:
        task = self._described("tasks.id = ?", task_id)[0]
        self._publish(TaskChanged(workspace_id=task.workspace_id, task=task))

    def get(self, task_id: TaskId, workspace_id: WorkspaceId | None = None) -> StoredTask:
        """Return a task; with `workspace_id`, only one of that workspace."""
        found = self._where("id = ?", task_id) if abs(task_id) < 2**63 else []
        if not found or workspace_id not in (None, found[0].workspace_id):
            raise NotFoundError(Phrase.NO_SUCH_TASK.code(id=task_id))
        return found[0]

    def with_key(self, client_key: str) -> StoredTask | None:
        return next(iter(self._where("client_key = ?", client_key)), None)

    def has_strangers_code(self, task_id: TaskId | None) -> bool:
        source = self.get(task_id).source if task_id else None
        return source is not None and source.has_strangers_code

    def count(self, workspace_id: WorkspaceId) -> int:
        return int(self._db.one("SELECT count(*) FROM tasks WHERE workspace_id = ?", workspace_id)[0])

    def position_before(self, workspace_id: WorkspaceId, position: float | None) -> float:
        """Return a free position just before that one, or with None after all others."""
        sql = "SELECT max(position) FROM tasks WHERE workspace_id = ?1 AND (?2 IS NULL OR position < ?2)"
        previous: float = self._db.one(sql, workspace_id, position)[0] or 0.0
        return previous + 1 if position is None else (previous + position) / 2

    def unfinished(self, workspace_id: WorkspaceId) -> list[StoredTask]:
        return self._where("workspace_id = ? AND state NOT IN ('done', 'cancelled') ORDER BY position", workspace_id)

    def ready_to_start(self) -> list[ReadyTask]:
        """Return those that have members, or are to get agents and were not given back, by position."""
        sql = """
            SELECT id, workspace_id, json_extract(spec, '$.member_ids') AS member_ids,
                coalesce(json_array_length(spec, '$.agents'), 0) AS agents, waits_for
            FROM tasks WHERE state = 'todo' AND NOT held AND (member_ids IS NOT NULL OR (agents AND reason IS NULL))
            ORDER BY position
        """
        return [
            ReadyTask(task_id, workspace_id, json.loads(ids or "[]"), agents, why and Code.model_validate_json(why))
            for task_id, workspace_id, ids, agents, why in self._db.all(sql)
        ]

    def waiting_for(self, task_id: TaskId) -> list[StoredTask]:
        comes_after = "? IN (SELECT value FROM json_each(spec, '$.after'))"
        return self._where(f"state = 'waiting' AND {comes_after}", task_id)

    def with_removed_members(self) -> list[StoredTask]:
        is_gone = "SELECT 1 FROM json_each(spec, '$.member_ids') WHERE value NOT IN (SELECT id FROM members)"
        return self._where(f"state IN ('todo', 'waiting') AND EXISTS ({is_gone})")

    def children(self, task_id: TaskId) -> list[StoredTask]:
        return self._where("parent_id = ?", task_id)

    def awaiting_commit(self) -> list[StoredTask]:
        return self._where("awaits_commit AND held AND state = 'todo'")

    def untold(self) -> list[StoredTask]:
        return self._where("untold ORDER BY id")

    def describe(self, task_id: TaskId) -> Task:
        """Return a task as clients see it, with the output of its checks."""
        task = self._described("tasks.id = ?", self.get(task_id).id)[0]
        for attempt in task.attempts:
            attempt.output = self._db.one("SELECT output FROM attempts WHERE id = ?", attempt.id)[0]
        return task

    def describe_all(self, workspace_id: WorkspaceId) -> list[Task]:
        return self._described("tasks.workspace_id = ?", workspace_id)

    async def all_as_json(self, workspace_id: WorkspaceId) -> bytes:
        """Return what `describe_all` does, as JSON. The event loop makes no object for a task, and goes on."""
        rows = await self._db.all_in_thread(select_described("workspace_id = ?"), workspace_id)
        return f"[{','.join(text for (text,) in rows)}]".encode()

    def _described(self, condition: str, parameter: int) -> list[Task]:
        return [Task.model_validate_json(text) for (text,) in self._db.all(select_described(condition), parameter)]

    def _where(self, condition: str, *parameters: object) -> list[StoredTask]:
        rows = self._db.all(f"SELECT * FROM tasks WHERE {condition}", *parameters)
        return [StoredTask.model_validate(dict(row)) for row in rows]
