"""The records and requests for updating, merging, committing and pushing a member's work.

A path is from the workspace's root, with `/`. A byte of a name that is not UTF-8 is written as `\\xNN`.
"""

from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import Message
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request, own_environment

MAX_COMMAND_CHARS = 10_000
MAX_MESSAGE_CHARS = 20_000
COMMAND_PATTERN = r"^[^\x00-\x08\x0b-\x1f\x7f-\x9f]*$"  # nothing that could hide a part of it when it is shown
_NAMED_FILES = 3
_MESSAGE_PATTERN = r"^[^\x00]*$"


def command_terminal(member_id: MemberId) -> str:
    """Return the key of the terminal in which set-up and check commands run for this member."""
    return f"command-{member_id}"


def message_naming(files: list[str]) -> str:
    """Return the commit message for changes of which only the files are known."""
    names = [PurePosixPath(path).name for path in files]
    if len(names) > _NAMED_FILES:
        return f"Update {', '.join(names[: _NAMED_FILES - 1])} and {len(names) - _NAMED_FILES + 1} more files"
    return f"Update {', '.join(names)}" if names else ""


class WorkspaceCommands(BaseModel, extra="forbid"):
    """What the user's shell runs in a member's folder. An empty command is none."""

    setup: str = Field(default="", max_length=MAX_COMMAND_CHARS, pattern=COMMAND_PATTERN)  # once, in a new worktree
    check: str = Field(default="", max_length=MAX_COMMAND_CHARS, pattern=COMMAND_PATTERN)  # before a merge


class CommandResult(BaseModel):
    exit_code: int
    output: str  # its start and its end, if it is long


class UpdateResult(BaseModel):
    updated: bool  # the member's branch now has all of the workspace's, also if it had before
    conflicts: list[str] = []  # they stand in the member's worktree, as after `git merge`


class MergeResult(BaseModel):
    """How a merge, a commit or a push ended. Unless it is `done`, the workspace's branch and files are unchanged."""

    outcome: Literal["done", "nothing", "conflicts", "in_the_way", "check_failed", "commit_refused", "cancelled"]
    reason: Code | None = None  # why it is not done
    commit: str | None = None
    files: list[str] = []  # that conflict, or the user's uncommitted ones that are in the way
    check: CommandResult | None = None  # None if none ran
    address: str | None = None  # after a push: of the pull request, or of the page that opens one

    @property
    def member_can_fix(self) -> bool:
        return self.outcome in ("conflicts", "check_failed", "commit_refused")


class MergePlan(BaseModel):
    """What Merge would take or, for a member without a worktree, what Commit can choose from."""

    target: str  # the workspace's branch
    files: list[str]
    own_files: list[str]  # those that the member is known to have changed
    message: str  # a suggestion
    check: str
    remote: str | None  # that a push would go to


class RemovalPlan(BaseModel):
    deletes_worktree: bool  # since all of its work is merged
    ignored: list[str] = []  # files and folders that would go with it, and that git has no copy of


class _MemberRequest(BaseModel):
    member_id: MemberId
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)


class GetWorkspaceCommands(Request[WorkspaceCommands]):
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

    message: str = Field(default="", max_length=MAX_MESSAGE_CHARS, pattern=_MESSAGE_PATTERN)  # empty: the suggestion
    squash: bool = True


class CancelMerge(Request[None]):
    """Ends a merge that waits or runs its check. One that is past its check goes on."""

    member_id: MemberId


class UpdateWorktree(Request[UpdateResult], _MemberRequest):
    """Brings the workspace's branch into the member's, once its turn has ended."""


class SendMergeProblem(Request[Message], _MemberRequest):
    """Asks the member to fix what stopped a merge. Conflicts are first brought into its worktree."""

    problem: MergeResult


class CommitFiles(Request[MergeResult], _MemberRequest):
    """Commits these files in the workspace, for a member without a worktree. Other staged files stay staged."""

    files: list[str]
    message: str = Field(default="", max_length=MAX_MESSAGE_CHARS, pattern=_MESSAGE_PATTERN)


class PushBranch(Request[MergeResult], _MemberRequest):
    """Commits a worktree member's uncommitted work, pushes its branch and, with `gh`, opens a pull request."""

    message: str = Field(default="", max_length=MAX_MESSAGE_CHARS, pattern=_MESSAGE_PATTERN)


class PlanRemoval(Request[RemovalPlan], _MemberRequest):
    """Says what removing the member would do to its worktree."""
