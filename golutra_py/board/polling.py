"""Asks the forges how the tasks' pull requests stand, and stores that. `pull_request_rules` says what follows."""

import asyncio
import logging
from collections import deque
from functools import partial

from golutra_py.board import news, pace
from golutra_py.board.workshop import Workshop
from golutra_py.forges.api import ForgeError, Trouble
from golutra_py.forges.forge import Author, Forge, Post, Proposal
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import CheckState, CommentState, ForgeComment, PullRequest, RemoteCheck
from golutra_py.storage.pull_requests import StoredPullRequest
from golutra_py.storage.store import Store

log = logging.getLogger(__name__)

_READ_ALL_EVERY = 10  # polls, even if the forge shows no sign of a new comment
_WORST_FIRST: tuple[CheckState, ...] = ("failed", "pending", "passed")


class Polling:
    """Runs a `_Poller` for each pull request whose task has not ended."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._pollers: dict[TaskId, _Poller] = {}
        self._jobs: dict[TaskId, asyncio.Task[None]] = {}

    @property
    def is_active(self) -> bool:
        return any(row.is_open for row in self._workshop.store.pull_requests.followed())

    @property
    def jobs(self) -> list[asyncio.Task[None]]:
        return list(self._jobs.values())

    def advance(self) -> None:
        followed = {row.id for row in self._workshop.store.pull_requests.followed()}
        for task_id in self._pollers.keys() - followed:
            del self._pollers[task_id]
            self._jobs.pop(task_id).cancel()
        for task_id in followed - self._pollers.keys():
            poller = self._pollers[task_id] = _Poller(self._workshop, task_id)
            self._jobs[task_id] = asyncio.create_task(poller.run())

    async def look_now(self, task_id: TaskId) -> None:
        self.advance()
        await (self._pollers.get(task_id) or _Poller(self._workshop, task_id)).look(at_all=True)


class _Poller:
    def __init__(self, workshop: Workshop, task_id: TaskId) -> None:
        self._workshop = workshop
        self._store = workshop.store
        self._task_id = task_id
        self._stamps: deque[str] = deque(maxlen=2)  # two, since a stamp may not tell two changes in one second apart
        self._polls = self._failures = 0
        self._looking = asyncio.Lock()

    async def run(self) -> None:
        while True:
            pause_s = pace.SPARING_POLL_S
            try:
                pause_s = await self.look(at_all=self._polls % _READ_ALL_EVERY == 0)
            except Exception:
                log.exception("The pull request of task %d could not be read", self._task_id)
            await asyncio.sleep(pause_s)

    async def look(self, *, at_all: bool) -> float:
        """Store how the pull request stands, and return the time until the next look."""
        async with self._looking:
            self._polls += 1
            row = self._store.pull_requests.find(self._task_id)
            if not (row and row.shown):
                return pace.POLL_S
            try:
                return await self._read(row, row.shown, at_all=at_all)
            except RefusedError as refusal:  # also the keyring's
                error = refusal if isinstance(refusal, ForgeError) else None
                error = error or ForgeError(Trouble.SIGN_IN, Phrase.TASK_OBSTACLE.code(as_detail(refusal)))
                await self._store.save(partial(self._note_trouble, error))
                self._failures += 1
                return pace.pause_after(error, self._failures)

    async def _read(self, row: StoredPullRequest, shown: PullRequest, *, at_all: bool) -> float:
        workspace = self._store.workspaces.get(self._store.tasks.get(row.id).workspace_id)
        forge = await self._workshop.routes.forge_of(workspace.id, row.repository, workspace.path)
        proposal = await forge.proposal(shown.number)
        table, runs, reviews = self._store.pull_requests, shown.runs, shown.reviews
        new, edited, deleted = list[tuple[Post, CommentState]](), list[ForgeComment](), list[str]()
        if proposal.state == "open":
            runs = await forge.checks(proposal.commit)
            if at_all or self._stamps.count(proposal.stamp) < 2:
                reviews, posts = await forge.posts(shown.number)
                new, edited, deleted = await _changes(forge, table.comments(row.id), posts)

        def note() -> None:
            with self._store.transaction():
                before = table.find(row.id)
                if before is None or before.shown is None or before.shown.number != shown.number:
                    return
                note_proposal(self._store, row.id, proposal, runs=runs, checks=_together(runs), reviews=reviews)
                if before.fixes and news.is_fixed(table.get(row.id)):
                    table.update(row.id, fixes=0, fixing=[])
                for post, state in new:
                    table.add_comment(row.id, post.comment, state)
                for comment in edited:
                    table.reword_comment(row.id, comment)
                table.withdraw_comments(row.id, deleted)
                if new or edited or deleted or proposal.state == "merged" or before != table.get(row.id):
                    self._workshop.transitions.hear_of_pull_request(row.id)

        await self._store.save(note)
        self._stamps.append(proposal.stamp)
        self._failures = 0
        return pace.SPARING_POLL_S if forge.api.is_quota_low or proposal.state == "closed" else pace.POLL_S

    def _note_trouble(self, error: ForgeError) -> None:
        row = self._store.pull_requests.find(self._task_id)
        if row and row.shown and row.shown.trouble != error.reason:
            with self._store.transaction():
                shown = row.shown.model_copy(update={"trouble": error.reason})
                self._store.pull_requests.update(row.id, shown=shown, needs_you=None if error.passes else error.reason)
                self._workshop.transitions.hear_of_pull_request(row.id)


def note_proposal(store: Store, task_id: TaskId, proposal: Proposal, **more: object) -> None:
    """Store a pull request as its forge has just described it, with `more` fields of what clients see."""
    row = store.pull_requests.get(task_id)
    facts = {name: getattr(proposal, name) for name in ("url", "number", "state", "commit", "has_conflicts")}
    earlier = dict(row.shown) if row.shown else {}
    if row.shown and row.shown.commit != proposal.commit:
        earlier |= {"runs": [], "checks": None}
    shown = PullRequest.model_validate(earlier | facts | {"trouble": None} | more)
    may_conflict = proposal.has_conflicts or proposal.hides_conflicts
    fields = shown, proposal.base_commit * may_conflict, proposal.merge_commit, None
    if fields != (row.shown, row.base_commit, row.merge_commit, row.needs_you):
        store.pull_requests.update(task_id, shown=shown, base_commit=fields[1], merge_commit=fields[2], needs_you=None)
    if proposal.state != "closed" and proposal.base != store.tasks.get(task_id).target:
        store.tasks.update(task_id, target=proposal.base)


async def with_states(forge: Forge, posts: list[Post]) -> list[tuple[Post, CommentState]]:
    """Return posts with the states that they begin in. Only the words of those with write access are due."""
    own_name = await forge.own_name() if posts else ""
    can_write: dict[Author, bool] = {}
    for author in dict.fromkeys(post.author for post in posts):
        can_write[author] = author.name == own_name or await forge.can_write(author)

    def state_of(post: Post) -> CommentState:
        if not can_write[post.author]:
            return CommentState.WAITING
        return CommentState.QUIET if post.approves or post.author.name == own_name else CommentState.DUE

    return [(post, state_of(post)) for post in posts]


async def _changes(
    forge: Forge, stored: list[ForgeComment], posts: list[Post]
) -> tuple[list[tuple[Post, CommentState]], list[ForgeComment], list[str]]:
    """Return the new posts and, of those that could still be sent, the edited ones and the keys of the deleted ones."""
    known = {one.key for one in stored}
    texts = {one.key: one.text for one in stored if one.state not in (CommentState.SENT, CommentState.DISMISSED)}
    new = await with_states(forge, [post for post in posts if post.comment.key not in known])
    edited = [post for post in posts if texts.get(post.comment.key, post.comment.text) != post.comment.text]
    # A stranger's text stays the one that the user has read.
    trusted = [post.comment for post, state in await with_states(forge, edited) if state is not CommentState.WAITING]
    return new, trusted, list(texts.keys() - {post.comment.key for post in posts})


def _together(runs: list[RemoteCheck]) -> CheckState | None:
    return next((state for state in _WORST_FIRST if any(run.state == state for run in runs)), None)
