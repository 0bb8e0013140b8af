"""What the engine asks of a forge, and what it is told. All text in the answers is someone else's."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import Literal, NamedTuple, Protocol

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.pull_requests import IssueSummary, PullRequestState, RemoteCheck, Review


class Trouble(StrEnum):
    """Why a forge gave no answer."""

    OFFLINE = auto()  # or the forge has a fault of its own
    RATE_LIMIT = auto()
    SIGN_IN = auto()  # there is no token, or it is not accepted
    MISSING = auto()
    REFUSED = auto()

    @property
    def passes(self) -> bool:
        """Whether it ends without the user."""
        return self in (Trouble.OFFLINE, Trouble.RATE_LIMIT)


class ForgeError(RefusedError):
    """A request that the forge did not answer. `retry_at` is the time that it named for the next one."""

    def __init__(self, trouble: Trouble, reason: Code, retry_at: float | None = None) -> None:
        super().__init__(reason)
        self.trouble = trouble
        self.reason = reason
        self.retry_at = retry_at


class Repository(NamedTuple):
    """A repository on a forge."""

    forge_url: str  # of the forge's front page, without a last slash
    owner: str
    name: str


@dataclass(frozen=True)
class Author:
    name: str
    can_write: bool  # to the repository. An app that its owner has installed counts.
    is_bot: bool = False
    is_us: bool = False  # the account that we are signed in to


@dataclass(frozen=True)
class Remark:
    """A comment, or the text of a review."""

    key: str  # unique in its issue or pull request, and the same after an edit
    kind: Literal["comment", "review", "line"]
    author: Author
    text: str
    created_at: datetime
    commit: str | None = None  # that it is about
    path: str | None = None  # from the repository's root
    line: int | None = None  # in that commit's file or, `on_old_side`, in the base's
    on_old_side: bool = False
    line_text: str = ""  # of that line, without the diff's sign


@dataclass(frozen=True)
class Issue:
    """An issue, or the text of a pull request, with all of its comments."""

    number: int
    url: str
    title: str
    body: str
    author: Author
    remarks: list[Remark]
    is_pull_request: bool


@dataclass(frozen=True)
class Proposal:
    """A pull request, as the forge has it now."""

    number: int
    url: str
    state: PullRequestState
    author: Author
    base: str  # the branch that it is for
    base_commit: str  # changes when that branch moves, if the forge says so
    branch: str
    source: Repository | None  # that has its branch; None if that was deleted
    commit: str  # its last
    has_conflicts: bool  # False while the forge does not know
    merge_commit: str | None  # only once it is merged


@dataclass(frozen=True)
class News:
    """All that there is to know of a pull request, from every page. Drafts of reviews are left out."""

    proposal: Proposal
    checks: list[RemoteCheck]  # of its last commit: the latest run of each
    reviews: list[Review]  # each reviewer's latest verdict
    remarks: list[Remark]  # the oldest first, and none without text


class Forge(Protocol):
    """One repository on a forge. Every method raises `ForgeError` if it gets no answer."""

    repository: Repository

    async def default_branch(self) -> str: ...

    async def open_issues(self) -> list[IssueSummary]:
        """Return the open issues and pull requests that changed last, the latest first."""

    async def issue(self, number: int) -> Issue: ...

    async def proposal(self, number: int) -> Proposal: ...

    async def find_proposal(self, source: Repository, branch: str, commit: str) -> Proposal | None:
        """Return that branch's open pull request, or else an ended one whose last commit is this. It is never stale."""

    async def propose(self, source: Repository, branch: str, base: str, title: str, body: str) -> Proposal: ...

    async def news(self, number: int) -> News:
        """Return how a pull request stands. While nothing changes, this uses next to none of the user's quota."""

    async def end_of_log(self, check: RemoteCheck) -> str:
        """Return the last lines of a check's log, or what else the forge says of it."""

    async def git_variables(self, remote_url: str) -> dict[str, str]:
        """Return variables with which git signs in with our token, if that address is this forge's own over HTTP."""
