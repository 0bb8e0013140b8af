"""The records and requests of the task board."""

import uuid
from datetime import datetime
from enum import StrEnum, auto
from typing import Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.budgets import Ceiling
from golutra_py.protocol.ids import AttemptId, ConversationId, MemberId, MessageId, TaskId, WorkspaceId
from golutra_py.protocol.merging import COMMAND_PATTERN, MAX_COMMAND_CHARS, BranchName, CommitMessage, Flag
from golutra_py.protocol.models import MemberSpec, UsageSum
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.pull_requests import MAX_DESCRIPTION_CHARS, PullRequest, Source
from golutra_py.protocol.requests import Request, StartsMembers

MAX_TASKS = 10_000  # in a workspace
MAX_TITLE_CHARS = 200
MAX_BODY_CHARS = 32_000
MAX_NOTE_CHARS = 2000
MAX_AFTER = 100
MAX_AGENTS = 10  # of a task's own
MAX_PARALLEL = 50
SENT_BACK_AT_MOST = 3


class TaskState(StrEnum):
    TODO = auto()
    WAITING = auto()  # for other tasks
    DOING = auto()
    REVIEW = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class AttemptState(StrEnum):
    PREPARING = auto()  # its worktree is brought up to date
    WORKING = auto()
    CHECKING = auto()
    COMPARING = auto()  # it has passed, and its rivals' tests run on it
    UNCHECKED = auto()  # its check could not run, or was ended; it waits for the user
    PASSED = auto()  # or there is no check; it can be accepted
    MERGING = auto()
    PUSHING = auto()
    PROPOSED = auto()  # its work is in a pull request, which is watched
    FOLLOWING = auto()  # it takes in the news of that
    ACCEPTED = auto()
    FAILED = auto()
    GIVEN_BACK = auto()  # its member died, was removed or is blocked
    STOPPED = auto()  # by the user, or because another attempt was accepted


UNDER_WAY = (
    AttemptState.PREPARING,
    AttemptState.WORKING,
    AttemptState.CHECKING,
    AttemptState.COMPARING,
    AttemptState.MERGING,
    AttemptState.PUSHING,
    AttemptState.FOLLOWING,
)
AT_REST = (AttemptState.PASSED, AttemptState.UNCHECKED, AttemptState.PROPOSED)  # it waits for people
OPEN = (*UNDER_WAY, *AT_REST)  # its member takes no other task

_IN_THE_RUNNING = (
    *(AttemptState.PASSED, AttemptState.MERGING, AttemptState.ACCEPTED),
    *(AttemptState.PUSHING, AttemptState.PROPOSED, AttemptState.FOLLOWING),
)

AttemptAction = Literal["accept", "check", "answer", "take_in", "pr"]
TaskAction = Literal["accept", "retry", "edit", "cancel", "check"]


class RivalsTests(BaseModel, frozen=True):
    """How an attempt fared with the tests that a rival wrote."""

    member: str
    passed: bool


class Clash(BaseModel, frozen=True):
    """Files in which an attempt conflicts with another task's that waits in review, or with None its own target."""

    task_id: TaskId | None
    paths: list[str]

    @property
    def warning(self) -> Code:
        names = "\n".join(self.paths)
        return Phrase.CLASHES_WITH_TASK.code(names, id=self.task_id) if self.task_id else Phrase.CLASHES.code(names)


class Attempt(BaseModel):
    """One member's try at a task. The figures are those of its last check, and None where they are not known."""

    id: AttemptId
    member: str
    member_id: MemberId
    state: AttemptState
    reason: Code | None = None  # why it failed, was given back, stopped or waits
    passed: bool | None = None  # None until a check has run
    sent_back: int = 0
    files: int | None = None
    added: int | None = None
    removed: int | None = None
    seconds: float | None = None  # that its member worked
    tokens: int | None = None
    usage: UsageSum | None = None
    message_id: MessageId | None = None  # that delivered the task, in the member's direct chat
    chat_id: ConversationId | None = None  # that chat, while it exists
    old_commit: str | None = None  # its work is the difference between these two
    new_commit: str | None = None
    aside_branch: str | None = None  # holds its work, once that has been taken out of the worktree
    branch: str | None = None  # where its work is
    earlier_branch: str | None = None  # holds what its member had made before the task, which can be taken in
    flags: list[Flag] = []
    clashes: list[Clash] = []
    rivals_tests: list[RivalsTests] = []
    commit_message: str | None = None  # that its merge would get
    output: str | None = None  # of its last check; only from `GetTask`
    last_words: str = ""  # of its member, without the commit message; only from `GetTask`
    actions: list[AttemptAction] = []  # those that it allows now

    @property
    def evidence(self) -> tuple[bool, bool, bool, int]:
        """What speaks against it, the weightiest first. Attempts with the same evidence are tied."""
        is_empty, failed = any(flag.kind == "empty" for flag in self.flags), not self.passed
        return is_empty, failed, bool(self.flags), sum(not one.passed for one in self.rivals_tests)

    @property
    def is_under_way(self) -> bool:
        return self.state in UNDER_WAY

    @property
    def trouble(self) -> Code | None:
        """What it waits for that comes without the user: a forge, or a place among the agents at work."""
        return self.reason if self.is_under_way and self.state is not AttemptState.COMPARING else None

    @property
    def is_open(self) -> bool:
        return self.state in OPEN


class Task(BaseModel):
    id: TaskId
    workspace_id: WorkspaceId
    title: str
    body: str  # Markdown
    state: TaskState
    members: list[str]  # none: any member can claim it; several: each tries it
    member_ids: list[MemberId]
    agents: list[MemberSpec] = []  # the patterns of its task agents, which join `members` when it starts
    after: list[TaskId]
    check: str | None  # that will run: its own, or else the workspace's
    has_own_check: bool
    target: str | None = None  # the branch that its work is for
    merge: bool  # as soon as the check passes, without review
    pr: bool = False  # it ends as a pull request, which is opened as soon as the check passes
    pull_request: PullRequest | None = None
    source: Source | None = None
    unconfirmed: bool = False  # it has a stranger's text or code, and is held until `ConfirmTask`
    held: bool  # it does not go on until the user says so; `reason` says why
    reason: Code | None
    waits_for: Code | None = None  # why its task agents do not start yet, though nothing needs the user
    note: str  # an agent's last word on it
    creator: str | None  # the agent who added it
    parent_id: TaskId | None  # the task that its creator was working on
    position: float  # lower ones start first
    created_at: datetime
    attempts: list[Attempt]  # since it last started
    needs_you: bool = False
    actions: list[TaskAction] = []  # those that it allows now

    @property
    def has_open_pull_request(self) -> bool:
        return self.pull_request is not None and self.pull_request.state == "open"

    @property
    def accept_pushes(self) -> bool:
        """Whether Accept leads to its pull request, and not to a merge here."""
        return self.pr or self.has_open_pull_request

    @property
    def why_it_needs_you(self) -> Code:
        if self.reason:
            return self.reason
        if self.state is not TaskState.REVIEW:
            return (Phrase.TASK_FAILED if self.state is TaskState.FAILED else Phrase.TASK_HELD).code()
        count = sum("accept" in attempt.actions for attempt in self.attempts)
        return Phrase.TASK_HAS_RIVALS.code(count=count) if count > 1 else Phrase.TASK_IN_REVIEW.code()


def best_first(attempts: list[Attempt]) -> list[Attempt]:
    return sorted(attempts, key=lambda attempt: (attempt.state not in _IN_THE_RUNNING, attempt.evidence))


def rank_of(attempt: Attempt, attempts: list[Attempt]) -> int:
    """Return an attempt's place among its rivals, from 1. Tied ones share a place."""
    places = [(one.state not in _IN_THE_RUNNING, one.evidence) for one in best_first(attempts)]
    return 1 + places.index((attempt.state not in _IN_THE_RUNNING, attempt.evidence))


class TaskSpec(BaseModel, extra="forbid"):
    """What the user chooses about a task."""

    title: str = Field(max_length=MAX_TITLE_CHARS)
    body: str = Field(default="", max_length=MAX_BODY_CHARS)
    member_ids: list[MemberId] = Field(default=[], max_length=50)
    agents: list[MemberSpec] = Field(default=[], max_length=MAX_AGENTS)  # a new member is made like each
    after: list[TaskId] = Field(default=[], max_length=MAX_AFTER)
    # None stands for the workspace's check, and an empty one for no check.
    check: str | None = Field(default=None, max_length=MAX_COMMAND_CHARS, pattern=COMMAND_PATTERN)
    merge: bool = False
    pr: bool = False


class AddTask(Request[Task], StartsMembers):
    workspace_id: WorkspaceId
    spec: TaskSpec
    target: BranchName | None = None  # None for the branch that the user is on now
    issue: str = Field(default="", max_length=1000)  # the number or address of an issue or pull request to start from
    branch: BranchName | None = None  # whose commits its work goes on from
    budget: Ceiling | None = None
    key: str = Field(default_factory=lambda: uuid.uuid4().hex)  # a request sent twice is stored once


class EditTask(Request[Task], StartsMembers):
    """Changes a task that is not under way, in review or done."""

    task_id: TaskId
    spec: TaskSpec


class MoveTask(Request[Task]):
    """Puts a task before another one, or with None at the end."""

    task_id: TaskId
    before_id: TaskId | None = None


class ListTasks(Request[list[Task]]):
    """A workspace's tasks, by position."""

    workspace_id: WorkspaceId


class GetTask(Request[Task]):
    """A task, with the output of its attempts' checks."""

    task_id: TaskId


class AcceptTask(Request[Task], StartsMembers):
    """Merges an attempt that has passed, and answers when that has ended. Only then is the task `done`."""

    task_id: TaskId
    member_id: MemberId | None = None  # needed if several have passed
    message: CommitMessage = ""  # empty: the attempt's own
    shown_commit: str | None = None  # the attempt's `new_commit` as the user saw it; it is refused if that has changed


class OpenPullRequest(Request[Task], StartsMembers):
    """Pushes an attempt's work, and opens its pull request if that is not open. It answers when that has ended.

    It also answers when the forge cannot be reached, and goes on trying. Without `task_id`, it takes what the
    member's worktree holds, and makes a task of that if it is none's.
    """

    task_id: TaskId | None = None
    member_id: MemberId | None = None  # needed if several allow it
    title: str = Field(default="", max_length=MAX_TITLE_CHARS)  # empty: the agent's
    body: str | None = Field(default=None, max_length=MAX_DESCRIPTION_CHARS)
    base: BranchName | None = None  # in place of the task's target
    tree: str | None = None  # of the work that was shown, if that is no task's


class RefreshPullRequest(Request[Task], StartsMembers):
    """Asks the forge now how a task's pull request stands."""

    task_id: TaskId


class DecideComments(Request[Task], StartsMembers):
    """Sends comments of a task's pull request to its agent, or dismisses them."""

    task_id: TaskId
    keys: list[str]
    send: bool


class ConfirmTask(Request[Task], StartsMembers):
    """Lets a task start whose text or code is a stranger's, once the user has seen that."""

    task_id: TaskId


class CheckTask(Request[Task], StartsMembers):
    """Runs the check again on each attempt that allows it, and answers when that has ended."""

    task_id: TaskId


class AnswerTask(Request[Task], StartsMembers):
    """Sends the user's words to the member of an attempt that has come to rest, which then goes on with the task."""

    task_id: TaskId
    text: str
    member_id: MemberId | None = None  # needed if several allow it


class TakeInEarlierWork(Request[Task], StartsMembers):
    """Adds to an attempt the work that was set aside before it began."""

    task_id: TaskId
    member_id: MemberId | None = None  # needed if several allow it


class RetryTask(Request[Task], StartsMembers):
    """Starts a task again that has failed, was cancelled, given back or held, or is in review."""

    task_id: TaskId


class CancelTask(Request[Task]):
    """Ends a task and interrupts those who work on it. Their work is kept."""

    task_id: TaskId


class ResumeBoard(Request[None], StartsMembers):
    """Lets all of a workspace's held tasks go on."""

    workspace_id: WorkspaceId


class GetParallel(Request[int]):
    """How many task agents of a workspace may work at once."""

    workspace_id: WorkspaceId


class SetParallel(Request[None]):
    workspace_id: WorkspaceId
    count: int = Field(ge=1, le=MAX_PARALLEL)
