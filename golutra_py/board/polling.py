"""Asks the forges how the tasks' pull requests stand, and stores that. `transitions` decides what follows."""

import asyncio
import logging
from collections import deque
from functools import partial

from golutra_py.board import pace
from golutra_py.board.workshop import Workshop
from golutra_py.forges.api import ForgeError, Trouble
from golutra_py.forges.forge import Author, Forge, Post, Proposal
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import CheckState, CommentState, PullRequest, RemoteCheck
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

    @property
    def is_active(self) -> bool:
        return any(row.is_open for row in self._workshop.store.pull_requests.followed())

    @property
    def jobs(self) -> list[asyncio.Task[None]]:
        return [poller.job for poller in self._pollers.values()]

    def advance(self) -> None:
        followed = {row.id for row in self._workshop.store.pull_requests.followed()}
        for task_id in self._pollers.keys() - followed:
            self._pollers.pop(task_id).job.cancel()
        for task_id in followed - self._pollers.keys():
            self._pollers[task_id] = _Poller(self._workshop, task_id)

    async def look_now(self, task_id: TaskId) -> None:
        self.advance()
        if poller := self._pollers.get(task_id):
            await poller.look(at_all=True)


class _Poller:
    def __init__(self, workshop: Workshop, task_id: TaskId) -> None:
        self._workshop = workshop
        self._store = workshop.store
        self._task_id = task_id
        self._stamps: deque[str] = deque(maxlen=2)  # two, since a stamp may not tell two changes in one second apart
        self._polls = self._failures = 0
        self._looking = asyncio.Lock()
        self.job = asyncio.create_task(self._run())

    async def _run(self) -> None:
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
        runs, reviews, posts = shown.runs, shown.reviews, list[Post]()
        if proposal.state == "open":
            runs = await forge.checks(proposal.commit)
            if at_all or self._stamps.count(proposal.stamp) < 2:
                reviews, posts = await forge.posts(shown.number)
        known = self._store.pull_requests.comment_keys(row.id)
        new = await with_states(forge, [post for post in posts if post.comment.key not in known])

        def note() -> None:
            with self._store.transaction():
                before = self._store.pull_requests.find(row.id)
                if before is None or before.shown is None or before.shown.number != shown.number:
                    return
                note_proposal(self._store, row.id, proposal, runs=runs, checks=_together(runs), reviews=reviews)
                if _together(runs) == "passed" and proposal.commit == before.taken and before.fixes:
                    self._store.pull_requests.update(row.id, fixes=0)
                for post, state in new:
                    self._store.pull_requests.add_comment(row.id, post.comment, state)
                if new or proposal.state == "merged" or before != self._store.pull_requests.get(row.id):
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
    fields = shown, proposal.base_commit, proposal.merge_commit, None
    if fields != (row.shown, row.base_commit, row.merge_commit, row.needs_you):
        store.pull_requests.update(task_id, shown=shown, base_commit=fields[1], merge_commit=fields[2], needs_you=None)
    if proposal.state == "open" and proposal.base != store.tasks.get(task_id).target:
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


def _together(runs: list[RemoteCheck]) -> CheckState | None:
    return next((state for state in _WORST_FIRST if any(run.state == state for run in runs)), None)
