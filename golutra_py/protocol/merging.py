"""The records and requests for updating, merging, committing and pushing a member's work.

A path is from the workspace's root, with `/`. A byte of a name that is not UTF-8 is written as `\\xNN`.
"""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import Message
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request, own_environment

MAX_COMMAND_CHARS = 10_000
MAX_MESSAGE_CHARS = 20_000
COMMAND_PATTERN = r"^[^\x00-\x08\x0b-\x1f\x7f-\x9f]*$"  # nothing that could hide a part of it when it is shown
_NAMED_FILES = 3


def command_terminal(member_id: MemberId) -> str:
    """Return the key of the terminal in which set-up and check commands run for this member."""
    return f"command-{member_id}"


def message_naming(files: list[str]) -> str:
    """Return the commit message for changes of which only the files are known."""
    names = [PurePosixPath(path).name for path in files]
    if len(names) > _NAMED_FILES:
        return f"Update {', '.join(names[: _NAMED_FILES - 1])} and {len(names) - _NAMED_FILES + 1} more files"
    return f"Update {', '.join(names)}" if names else ""


CommitMessage = Annotated[str, Field(max_length=MAX_MESSAGE_CHARS, pattern=r"^[^\x00]*$")]
BranchName = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00-\x20]+$")]


class WorkspaceCommands(BaseModel, extra="forbid"):
    """What the user's shell runs in a worktree and in the checking folder. An empty command is none."""

    setup: str = Field(default="", max_length=MAX_COMMAND_CHARS, pattern=COMMAND_PATTERN)  # prepares a new checkout
    check: str = Field(default="", max_length=MAX_COMMAND_CHARS, pattern=COMMAND_PATTERN)  # before a merge
    run: str = Field(default="", max_length=MAX_COMMAND_CHARS, pattern=COMMAND_PATTERN)  # starts the app


class CommandResult(BaseModel):
    exit_code: int
    output: str  # its start and its end, if it is long


class Flag(BaseModel, frozen=True):
    """A reason why a person should look before work is merged."""

    kind: Literal["empty", "tests_changed", "base_fails", "flaky", "stale"]
    paths: list[str] = []


class UpdateResult(BaseModel):
    updated: bool  # the member's branch now has all of its target, also if it had before
    conflicts: list[str] = []  # they stand in the member's worktree, as after `git merge`


class MergeResult(BaseModel):
    """How a merge, a commit or a push ended. Unless it is `done`, the user's branches and files are unchanged."""

    outcome: Literal[
        "done",
        "nothing",
        "changed",  # the work is no longer what was shown
        "conflicts",
        "in_the_way",
        "check_failed",
        "cannot_check",  # a clean checkout lacks what the check needs, which only the user can put right
        "flagged",  # nobody asked for this merge, and a person should look
        "commit_refused",
        "message_refused",
        "cancelled",
    ]
    reason: Code | None = None  # why it is not done
    commit: str | None = None
    branch: str | None = None  # that got the work
    flags: list[Flag] = []
    files: list[str] = []  # that conflict, or the user's uncommitted ones that are in the way
    check: CommandResult | None = None  # None if none ran
    address: str | None = None  # after a push: of the page that the remote names

    @property
    def member_can_fix(self) -> bool:
        return self.outcome in ("conflicts", "check_failed", "commit_refused")


class MergePlan(BaseModel):
    """What Merge would take or, for a member without a worktree, what Commit can choose from."""

    target: str | None  # None if the user must choose one
    branches: list[str] = []  # that it could go to
    tree: str | None = None  # names the work as it is shown here
    files: list[str]
    own_files: list[str]  # those that the member is known to have changed
    message: str  # a suggestion
    needs_message: bool = False  # that only names files, and `WriteCommitMessage` can get a better one
    check: str
    remote: str | None  # that a push would go to
    has_forge: bool = False  # so the work can become a pull request
    in_the_way: list[str] = []  # the user's uncommitted files that would stop a merge into the target
    to_commit: list[str] = []  # those of them that `CommitFiles` can commit


class RemovalPlan(BaseModel):
    deletes_worktree: bool  # since all of its work is merged
    ignored: list[str] = []  # files and folders that exist nowhere else. They keep it, unless they are discarded.


class _MemberRequest(BaseModel):
    member_id: MemberId
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)


class GetWorkspaceCommands(Request[WorkspaceCommands]):
    workspace_id: WorkspaceId


class SuggestCommands(Request[WorkspaceCommands]):
    """The commands that the project's lock files suggest. They count only once the user has set them."""

    workspace_id: WorkspaceId


class SetWorkspaceCommands(Request[None]):
    workspace_id: WorkspaceId
    commands: WorkspaceCommands


class RefreshBranches(Request[str | None]):
    """Brings the members' `branch`, `ahead` and `behind` up to date, and returns the workspace's branch, if any."""

    workspace_id: WorkspaceId


class PlanMerge(Request[MergePlan], _MemberRequest):
    """Changes nothing."""


class MergeMember(Request[MergeResult], _MemberRequest):
    """Merges a worktree member's work, once its turn has ended and the workspace's check has passed."""

    message: CommitMessage = ""  # empty: the suggestion
    squash: bool = True
    into: BranchName | None = None  # in place of its target
    tree: str | None = None  # of the `MergePlan` that was shown; None takes the work as it is


class WriteCommitMessage(Request[str], _MemberRequest):
    """Has an agent write the message for its unmerged work, in a turn. The result is empty if it gives none."""

    refusal: str = Field(default="", max_length=MAX_MESSAGE_CHARS)  # what a hook said of the last one


class CancelMerge(Request[None]):
    """Ends the member's check, also a task's, or a merge that waits. A merge that is past its check goes on."""

    member_id: MemberId


class UpdateWorktree(Request[UpdateResult], _MemberRequest):
    """Brings its target into the member's worktree, once its turn has ended."""

    into: BranchName | None = None  # becomes its target


class SendMergeProblem(Request[Message], _MemberRequest):
    """Asks the member to fix what stopped a merge. Conflicts are first brought into its worktree."""

    problem: MergeResult


class CommitFiles(Request[MergeResult], _MemberRequest):
    """Commits these files in the user's own folder. Other staged files stay staged."""

    files: list[str]
    message: CommitMessage = ""


class PushBranch(Request[MergeResult], _MemberRequest):
    """Checks and commits a worktree member's work, and pushes its branch."""

    tree: str | None = None  # as for a merge
    message: CommitMessage = ""


class PlanRemoval(Request[RemovalPlan], _MemberRequest):
    """Says what removing the member would do to its worktree."""
