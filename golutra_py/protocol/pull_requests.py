"""The records and requests for forges, their issues and their pull requests."""

from datetime import datetime
from enum import StrEnum, auto
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import MemberId, TaskId, WorkspaceId
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request, own_environment

MAX_DESCRIPTION_CHARS = 60_000

ForgeKind = Literal["github", "gitea"]
PullRequestState = Literal["open", "merged", "closed"]
CheckState = Literal["pending", "passed", "failed"]


class ForgeAccount(BaseModel, frozen=True):
    """A forge that the user has added. With no token of its own, a GitHub uses the sign-in of `gh`."""

    url: str = Field(max_length=1000)  # of its front page
    kind: ForgeKind
    token_variable: str = Field(default="", max_length=200, pattern=r"^([A-Za-z_][A-Za-z0-9_]*)?$")
    token_in_keyring: bool = False


class Repository(NamedTuple):
    """A repository on a forge."""

    forge_url: str
    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}/{self.name}"

    def is_same(self, other: "Repository | None") -> bool:
        return other is not None and [part.lower() for part in self] == [part.lower() for part in other]


class IssueSummary(BaseModel, frozen=True):
    number: int
    title: str
    author: str
    is_pull_request: bool


class Source(BaseModel, frozen=True):
    """What a task was made from: an issue, a pull request or a branch."""

    url: str | None = None
    issue: int | None = None  # that its pull request closes
    commit: str | None = None  # that its work goes on from
    strangers: list[str] = []  # who wrote some of it, and cannot write to the repository
    has_strangers_code: bool = False


class RemoteCheck(BaseModel, frozen=True):
    """The latest run of one of a forge's checks on one commit."""

    name: str
    state: CheckState
    commit: str
    summary: str = ""
    url: str | None = None  # of its page, over HTTP or HTTPS
    job: int | None = None  # in the forge's own CI, which has its log


class Review(BaseModel, frozen=True):
    author: str
    verdict: Literal["approved", "changes_requested"]
    commit: str | None


class PullRequest(BaseModel, frozen=True):
    """A task's pull request, as it was last seen."""

    url: str
    number: int
    state: PullRequestState
    checks: CheckState | None = None  # all of its last commit's together; None if it has none
    commit: str  # its last
    has_conflicts: bool = False
    runs: list[RemoteCheck] = []
    reviews: list[Review] = []
    waiting: int = 0  # comments that wait for the user's click
    trouble: Code | None = None  # why this may be out of date


class CommentState(StrEnum):
    DUE = auto()  # goes to the agent by itself
    WAITING = auto()  # for the user: it is a stranger's, or a bot's when the budget is spent
    QUIET = auto()  # can be sent, and does not ask for that: an approval, or from the account that we use
    SENT = auto()
    DISMISSED = auto()


class ForgeComment(BaseModel, frozen=True):
    """What someone has written on an issue or a pull request."""

    key: str  # unique there, and the same after an edit
    author: str
    text: str
    created_at: datetime
    is_from_bot: bool = False
    commit: str | None = None  # that it is about
    path: str | None = None  # from the repository's root
    line: int | None = None  # in that commit's file or, `on_old_side`, in the base's
    on_old_side: bool = False
    state: CommentState = CommentState.WAITING

    @property
    def spot(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or ""


class Description(BaseModel):
    """What a pull request is to say, and where it is to go."""

    title: str
    body: str
    footer: str  # that is added: the issue, and the check that passed
    base: str
    repository: str  # as OWNER/NAME


class _SignsIn(BaseModel):
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)


class AddForge(Request[str], _SignsIn):
    """Adds or replaces a forge once it has accepted the token, and returns the account's name."""

    account: ForgeAccount
    token: str = Field(default="", max_length=1000, repr=False)  # goes into the keyring


class ListForges(Request[list[ForgeAccount]]):
    """The forges that the user has added."""


class RemoveForge(Request[None]):
    url: str


class ListIssues(Request[list[IssueSummary]], _SignsIn):
    """The open issues and pull requests of a workspace's repository that changed last."""

    workspace_id: WorkspaceId


class DraftPullRequest(Request[Description], _SignsIn):
    """Says what a pull request for the member's work would say. Its agent writes that in a turn, if it has not yet."""

    member_id: MemberId


class ListForgeComments(Request[list[ForgeComment]]):
    """The comments on a task's pull request, the oldest first."""

    task_id: TaskId


class GetStrangersCode(Request[str], _SignsIn):
    """The patch of the stranger's pull request that a task was made from."""

    task_id: TaskId
