"""The table of attempts: each member's try at a task."""

import time
from enum import StrEnum, auto
from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.ids import AttemptId, MemberId, MessageId, TaskId, TurnId
from golutra_py.protocol.merging import Flag
from golutra_py.protocol.models import UsageSum
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.tasks import OPEN, AttemptState, Clash, RivalsTests
from golutra_py.storage.database import Database
from golutra_py.storage.members import StoredMember


class Leftover(StrEnum):
    """What becomes of the unmerged work that an ended attempt has left in its worktree. None is left once it is out."""

    STAYS = auto()  # until the member's next task, so that a retry goes on from it
    GOES = auto()  # onto a branch at once, since a rival was accepted; if that fails, it stays


class StoredAttempt(BaseModel, frozen=True):
    """An attempt's row."""

    id: AttemptId
    task_id: TaskId
    round: int
    member_id: MemberId
    member: str
    state: AttemptState
    reason: Json[Code] | None
    message_id: MessageId | None  # that delivered the task; also the id of the chain of all that followed
    sent_back: int
    passed: bool | None
    leftover: Leftover | None
    aside_branch: str | None
    old_commit: str | None
    new_commit: str | None
    started_at: float
    flags: Json[list[Flag]]
    clashes: Json[list[Clash]]
    tree: str | None  # of the files in its member's folder when it was last checked
    turn_id: TurnId | None  # its member's last turn at that time
    asked: bool  # the user asked for the check or the merge that is under way
    commit_message: str | None
    description: str | None  # of its pull request: the title, and the text on the lines below
    is_described_by_user: bool  # so the agent's next description does not count
    earlier_branch: str | None  # holds what was in the worktree before the task, and can be taken into it
    earlier_base: str | None
    compared: str  # the commits of its own and its rivals' that `rivals_tests` is about
    paths: Json[list[str]]  # that its turns changed, if it has no worktree

    def has_flag(self, kind: str) -> bool:
        return any(flag.kind == kind for flag in self.flags)


class AttemptFields(TypedDict, total=False):
    """The columns of an attempt that change besides its state."""

    message_id: MessageId
    sent_back: int
    passed: bool | None
    output: str | None
    files: int
    added: int
    removed: int
    seconds: float
    tokens: int | None
    usage: UsageSum | None
    old_commit: str | None
    new_commit: str
    leftover: Leftover | None
    aside_branch: str | None
    started_at: float
    branch: str
    flags: list[Flag]
    clashes: list[Clash]
    tree: str
    turn_id: TurnId | None
    asked: bool
    commit_message: str | None
    description: str
    is_described_by_user: bool
    earlier_branch: str | None
    earlier_base: str
    rivals_tests: list[RivalsTests]
    compared: str
    paths: list[str]


class AttemptTable:
    """The attempts. Whoever changes an attempt announces its task."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, task_id: TaskId, round_number: int, member: StoredMember) -> None:
        whose = {"task_id": task_id, "round": round_number, "member_id": member.id, "member": member.name}
        self._db.insert("attempts", **whose, state=AttemptState.PREPARING, started_at=time.time())

    def update(self, attempt_id: AttemptId, **fields: Unpack[AttemptFields]) -> None:
        self._db.update("attempts", attempt_id, **fields)

    def move(
        self, attempt_id: AttemptId, state: AttemptState, reason: Code | None, **fields: Unpack[AttemptFields]
    ) -> None:
        self._db.update("attempts", attempt_id, state=state, reason=reason, **fields)

    def find(self, attempt_id: AttemptId | None) -> StoredAttempt | None:
        return next(iter(self._where("id = ?", attempt_id)), None)

    def of_round(self, task_id: TaskId, round_number: int) -> list[StoredAttempt]:
        return self._where("task_id = ? AND round = ? ORDER BY id", task_id, round_number)

    def in_states(self, states: tuple[AttemptState, ...]) -> list[StoredAttempt]:
        return self._where(f"state IN ({', '.join('?' * len(states))}) ORDER BY id", *states)

    def open_for(self, member_id: MemberId | None) -> StoredAttempt | None:
        return next((one for one in self.in_states(OPEN) if one.member_id == member_id), None)

    def of_chain(self, chain_id: MessageId) -> StoredAttempt | None:
        return next(iter(self._where("message_id = ? ORDER BY id DESC", chain_id)), None)

    def in_folder_of(self, member_id: MemberId) -> StoredAttempt | None:
        """Return the attempt whose work the member's folder holds and that can still get somewhere: open, or failed."""
        is_latest = "id = (SELECT max(id) FROM attempts WHERE member_id = ?)"
        is_undecided = (
            "(SELECT round = attempts.round AND state IN ('doing', 'review', 'failed') FROM tasks WHERE id = task_id)"
        )
        failed = self._where(f"{is_latest} AND state = 'failed' AND leftover = 'stays' AND {is_undecided}", member_id)
        return self.open_for(member_id) or next(iter(failed), None)

    def last_of(self, member_id: MemberId) -> StoredAttempt | None:
        return next(iter(self._where("member_id = ? ORDER BY id DESC LIMIT 1", member_id)), None)

    def to_set_aside(self) -> list[StoredAttempt]:
        return self._where("leftover = 'goes'")

    def left_in_worktree(self, member_id: MemberId) -> list[StoredAttempt]:
        """Return the ended attempts whose work the member's worktree still holds."""
        return self._where("member_id = ? AND leftover IS NOT NULL ORDER BY id", member_id)

    def last_aside_branch(self, task_id: TaskId) -> str | None:
        sql = "SELECT aside_branch FROM attempts WHERE task_id = ? AND aside_branch IS NOT NULL ORDER BY id DESC"
        row = self._db.one(sql, task_id)
        return row[0] if row else None

    def seconds_worked(self, attempt: StoredAttempt) -> float:
        """Return the time of its member's turns since it began, less that in which they waited for the user."""
        sql = "SELECT total(max(0, ended_at - started_at - waited)) FROM turns WHERE member_id = ? AND started_at >= ?"
        return float(self._db.one(sql, attempt.member_id, attempt.started_at)[0])

    def last_reply_id(self, attempt: StoredAttempt) -> MessageId | None:
        """Return its member's last reply in its chain, or a later one to a person after which it was looked at."""
        is_apps = "EXISTS (SELECT 1 FROM messages WHERE messages.id = turns.chain_id AND author_kind = 'system')"
        chosen = f"chain_id = ? OR (id = ? AND NOT {is_apps})"
        sql = f"SELECT max(reply_id) FROM turns WHERE member_id = ? AND outcome IS NOT NULL AND ({chosen})"
        reply_id: MessageId | None = self._db.one(sql, attempt.member_id, attempt.message_id, attempt.turn_id)[0]
        return reply_id

    def _where(self, condition: str, *parameters: object) -> list[StoredAttempt]:
        rows = self._db.all(
            f"SELECT {', '.join(StoredAttempt.model_fields)} FROM attempts WHERE {condition}", *parameters
        )
        return [StoredAttempt.model_validate(dict(row)) for row in rows]
