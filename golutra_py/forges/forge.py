"""What the engine asks of a forge, and what it is told. All text in the answers is someone else's."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from golutra_py.forges.api import Api
from golutra_py.protocol.pull_requests import (
    ForgeComment,
    IssueSummary,
    PullRequestState,
    RemoteCheck,
    Repository,
    Review,
)


@dataclass(frozen=True)
class Author:
    name: str
    is_vouched_for: bool = False  # the forge's answer already shows that they can write to the repository


@dataclass(frozen=True)
class Post:
    """A comment, or the text of a review."""

    author: Author
    comment: ForgeComment
    approves: bool = False


@dataclass(frozen=True)
class Issue:
    """An issue, or the text of a pull request."""

    number: int
    url: str
    title: str
    body: str
    author: Author
    is_pull_request: bool


@dataclass(frozen=True)
class Proposal:
    """A pull request, as the forge has it now."""

    number: int
    url: str
    state: PullRequestState
    author: Author
    base: str  # the branch that it is for
    base_commit: str
    branch: str
    source: Repository | None  # that has its branch; None if that was deleted
    commit: str  # its last
    has_conflicts: bool
    merge_commit: str | None  # only once it is merged
    stamp: str  # changes when someone writes on it
    hides_conflicts: bool = False  # the forge does not say whether it has any


class Forge(ABC):
    """One repository on a forge. Each method reads all pages, and raises `ForgeError` if it gets no answer."""

    def __init__(self, api: Api, repository: Repository) -> None:
        self.api = api
        self.repository = repository

    @staticmethod
    @abstractmethod
    def api_root(forge_url: str) -> str: ...

    @abstractmethod
    async def own_name(self) -> str:
        """Return the account that the token is for."""

    @abstractmethod
    async def can_write(self, author: Author) -> bool:
        """Say whether they are known to have write access. An app that the owner has installed counts."""

    @abstractmethod
    async def default_branch(self) -> str: ...

    @abstractmethod
    async def open_issues(self) -> list[IssueSummary]:
        """Return one page of the open issues and pull requests, the latest first."""

    @abstractmethod
    async def issue(self, number: int) -> Issue: ...

    @abstractmethod
    async def comments(self, number: int) -> list[Post]:
        """Return the comments under an issue or a pull request, the oldest first."""

    @abstractmethod
    async def proposal(self, number: int) -> Proposal: ...

    @abstractmethod
    async def proposals_from(self, source: Repository, branch: str) -> list[Proposal]:
        """Return that branch's pull requests: the open ones, and those that have ended lately."""

    @abstractmethod
    async def propose(self, source: Repository, branch: str, base: str, title: str, body: str) -> Proposal: ...

    @abstractmethod
    async def reviews(self, number: int) -> tuple[list[Review], list[Post]]:
        """Return each reviewer's latest verdict, and what reviewers have written. Drafts are left out."""

    @abstractmethod
    async def checks(self, commit: str) -> list[RemoteCheck]: ...

    @abstractmethod
    async def log(self, check: RemoteCheck) -> str:
        """Return the end of a check's log; nothing if the forge has none."""

    async def posts(self, number: int) -> tuple[list[Review], list[Post]]:
        """Return the verdicts on a pull request, and all that is written on it, the oldest first."""
        verdicts, posts = await self.reviews(number)
        return verdicts, sorted([*posts, *await self.comments(number)], key=lambda post: post.comment.created_at)
