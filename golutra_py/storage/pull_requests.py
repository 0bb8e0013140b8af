"""The tables of tasks' pull requests and of the comments on them. Whoever changes one announces its task."""

from collections.abc import Iterable
from typing import TypedDict, Unpack

from pydantic import BaseModel, Json

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.merging import Flag
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.pull_requests import CommentState, ForgeComment, PullRequest, Repository
from golutra_py.storage.database import Database


class StoredPullRequest(BaseModel, frozen=True):
    """The row of a task's pull request. It exists from before the first push, so that a kill leads to no second one."""

    id: TaskId
    repository: Json[Repository]  # that it is opened in
    source: Json[Repository]  # that has its branch
    branch: str
    taken: str | None  # the branch's last commit that the work is known to hold; the next push builds on it
    sending: str | None  # a commit that may or may not have arrived
    pushed_at: float
    shown: Json[PullRequest] | None  # None until the forge has it
    base_commit: str  # empty unless the two may conflict
    merge_commit: str | None
    needs_you: Json[Code] | None  # why it cannot be read, if that does not end by itself
    looked_at: str  # the `position` that git was last asked about
    stopped_at: str | None  # the branch's commit that the user was last asked about; empty if it was deleted
    fixes: int  # failed checks that have gone to the agent since all last passed
    failed_commit: str | None  # that the last of those was about
    fixing: Json[list[str]]  # the names of those checks
    unanswered: Json[list[str]]  # the keys of the comments that were sent since the last push
    excused: Json[list[Flag]]  # the user has seen these flags, and pushed all the same

    @property
    def is_open(self) -> bool:
        return self.shown is not None and self.shown.state == "open"

    @property
    def is_merged(self) -> bool:
        return self.shown is not None and self.shown.state == "merged"

    @property
    def is_closed(self) -> bool:
        return self.shown is not None and self.shown.state == "closed"

    @property
    def position(self) -> str:
        """What the forge says of its branch, and of its base if the two may conflict."""
        return f"{self.shown.commit} {self.base_commit}" if self.shown else ""


class PullRequestFields(TypedDict, total=False):
    """The columns of a pull request that change."""

    taken: str | None
    sending: str | None
    pushed_at: float
    shown: PullRequest
    base_commit: str
    merge_commit: str | None
    needs_you: Code | None
    looked_at: str
    stopped_at: str | None
    fixes: int
    failed_commit: str | None
    fixing: list[str]
    unanswered: list[str]
    excused: list[Flag]


class PullRequestTable:
    """A task has one pull request at most. A new one takes the place of one that has ended."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self,
        task_id: TaskId,
        repository: Repository,
        source: Repository,
        branch: str,
        **fields: Unpack[PullRequestFields],
    ) -> StoredPullRequest:
        with self._db.transaction():
            self.delete(task_id)
            where = {"repository": list(repository), "source": list(source), "branch": branch}
            self._db.insert("pull_requests", id=task_id, **where, **fields)
        return self.get(task_id)

    def update(self, task_id: TaskId, **fields: Unpack[PullRequestFields]) -> None:
        with self._db.transaction():
            self._db.update("pull_requests", task_id, **fields)

    def delete(self, task_id: TaskId) -> None:
        self._db.all("DELETE FROM pull_requests WHERE id = ?", task_id)

    def find(self, task_id: TaskId) -> StoredPullRequest | None:
        return next(iter(self._where("id = ?", task_id)), None)

    def get(self, task_id: TaskId) -> StoredPullRequest:
        return self._where("id = ?", task_id)[0]

    def followed(self) -> list[StoredPullRequest]:
        """Return those that a forge has, and whose tasks have not ended."""
        is_live = "(SELECT state NOT IN ('done', 'cancelled') FROM tasks WHERE tasks.id = pull_requests.id)"
        return self._where(f"shown IS NOT NULL AND {is_live}")

    def require_unfollowed(self, url: str, but_by: TaskId) -> None:
        for row in self.followed():
            if row.shown and row.shown.url == url and row.id != but_by:
                raise RefusedError(Phrase.PULL_REQUEST_HAS_TASK.code(number=row.shown.number, id=row.id))

    def comments(self, task_id: TaskId, state: CommentState | None = None) -> list[ForgeComment]:
        chosen = "task_id = ? AND state = coalesce(?, state)"
        sql = f"SELECT json_set(comment, '$.state', state) FROM forge_comments WHERE {chosen} ORDER BY id"
        return [ForgeComment.model_validate_json(row[0]) for row in self._db.all(sql, task_id, state)]

    def add_comment(self, task_id: TaskId, comment: ForgeComment, state: CommentState) -> None:
        sql = "INSERT OR IGNORE INTO forge_comments (task_id, key, comment, state) VALUES (?, ?, ?, ?)"
        self._db.all(sql, task_id, comment.key, comment, state)

    def move_comments(self, task_id: TaskId, keys: Iterable[str], state: CommentState) -> None:
        """Change the state of these comments. One that was sent stays so."""
        chosen = "task_id = ? AND state != 'sent' AND key IN (SELECT value FROM json_each(?))"
        self._db.all(f"UPDATE forge_comments SET state = ? WHERE {chosen}", state, task_id, list(keys))

    def reword_comment(self, task_id: TaskId, comment: ForgeComment) -> None:
        sql = "UPDATE forge_comments SET comment = ? WHERE task_id = ? AND key = ? AND state != 'sent'"
        self._db.all(sql, comment, task_id, comment.key)

    def withdraw_comments(self, task_id: TaskId, keys: Iterable[str]) -> None:
        chosen = "task_id = ? AND state != 'sent' AND key IN (SELECT value FROM json_each(?))"
        self._db.all(f"DELETE FROM forge_comments WHERE {chosen}", task_id, list(keys))

    def send_unanswered_again(self, task_id: TaskId) -> None:
        """Make the comments due again whose fix has not been pushed, and will not be."""
        keys = "SELECT value FROM pull_requests, json_each(unanswered) WHERE pull_requests.id = task_id"
        with self._db.transaction():
            self._db.all(f"UPDATE forge_comments SET state = 'due' WHERE task_id = ? AND key IN ({keys})", task_id)
            self.update(task_id, unanswered=[])

    def _where(self, condition: str, *parameters: object) -> list[StoredPullRequest]:
        rows = self._db.all(f"SELECT * FROM pull_requests WHERE {condition}", *parameters)
        return [StoredPullRequest.model_validate(dict(row)) for row in rows]
