"""The records of issues and pull requests, as clients see them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from golutra_py.protocol.phrases import Code

MAX_DESCRIPTION_CHARS = 60_000

PullRequestState = Literal["open", "merged", "closed"]
CheckState = Literal["pending", "passed", "failed"]


class IssueSummary(BaseModel, frozen=True):
    number: int
    title: str
    author: str
    url: str
    updated_at: datetime
    is_pull_request: bool = False


class RemoteCheck(BaseModel, frozen=True):
    """One run of a forge's CI on one commit."""

    key: str  # another run has another
    name: str
    state: CheckState
    commit: str
    summary: str = ""
    url: str | None = None  # of its page, over HTTP or HTTPS


class Review(BaseModel, frozen=True):
    author: str
    verdict: Literal["approved", "changes_requested", "commented"]
    commit: str | None


class PullRequest(BaseModel):
    """A task's pull request, as it was last seen."""

    url: str
    number: int
    state: PullRequestState
    checks: CheckState | None = None  # all of its last commit's together; None if it has none
    commit: str = ""  # its last
    branch: str = ""
    runs: list[RemoteCheck] = []
    reviews: list[Review] = []
    trouble: Code | None = None  # why this may be out of date


class ForgeComment(BaseModel):
    """What someone has written on a pull request."""

    key: str
    author: str
    text: str
    commit: str | None = None
    path: str | None = None
    line: int | None = None
    # `due` ones go to the agent by themselves. `waiting` ones need a click, and so do `quiet` ones, which ask for none.
    state: Literal["due", "waiting", "quiet", "sent", "dismissed"]


class Description(BaseModel):
    """What a pull request is to say, and where it is to go."""

    title: str
    body: str
    base: str
    repository: str  # as OWNER/NAME
    footer: str = ""  # that we add: the issue, and the check that passed
