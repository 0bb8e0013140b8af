"""What all steps of an attempt have in common."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar, Unpack

from golutra_py.board import wording
from golutra_py.board.pace import pause_after
from golutra_py.board.workshop import Workshop
from golutra_py.forges.api import ForgeError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import SENT_BACK_AT_MOST, AttemptState
from golutra_py.storage.attempts import AttemptFields, StoredAttempt
from golutra_py.storage.tasks import StoredTask
from golutra_py.work.routes import Route
from golutra_py.work.workplace import MemberWorkplace

Result = TypeVar("Result")
Write = Callable[[], object]
"""What a step has found, to be stored in one transaction unless the attempt has been changed meanwhile."""


class Step:
    """One step of an attempt: its row as the step found it, and the changes that the step can end with."""

    def __init__(self, attempt: StoredAttempt, workshop: Workshop) -> None:
        self.attempt = attempt
        self.workshop = workshop
        self.store = workshop.store

    @property
    def task(self) -> StoredTask:
        return self.store.tasks.get(self.attempt.task_id)

    @property
    def check(self) -> str:
        return self.workshop.check_of(self.task)

    @property
    def is_overtaken(self) -> bool:
        """Whether someone else has changed the attempt's state since this step began."""
        stored = self.store.attempts.find(self.attempt.id)
        return stored is None or stored.state is not self.attempt.state

    async def place(self) -> MemberWorkplace:
        return await self.workshop.workplaces.of(self.attempt.member_id)

    async def route(self) -> Route:
        """Return the way to the task's forge. From now on the task is for that remote."""
        task = self.task
        route = await self.workshop.routes.of(task.workspace_id, task.target, task.remote)
        if task.remote is None:
            self.store.tasks.update(task.id, remote=route.remote)
        return route

    async def fetch_base(self, route: Route) -> str:
        """Fetch the task's target as it is named now, with enough history for the commits that the work has."""
        task, row = self.task, self.store.pull_requests.find(self.attempt.task_id)
        start = task.source.commit if task.source else None
        return await route.fetch_base(task.target or "", (row and row.taken) or start)

    async def patiently(self, job: Callable[[], Awaitable[Result]]) -> Result:
        """Run a job that needs the forge, and again for as long as that is away. Meanwhile the attempt says so."""
        for failures in itertools.count():
            try:
                return await job()
            except ForgeError as error:
                if not error.passes:
                    raise
                if not self.is_overtaken:
                    with self.store.transaction():
                        self.store.attempts.move(self.attempt.id, self.attempt.state, error.reason)
                        self.store.tasks.announce(self.attempt.task_id)
                await asyncio.sleep(pause_after(error, failures))
        raise AssertionError

    def moved(self, state: AttemptState, reason: Code | None = None, **fields: Unpack[AttemptFields]) -> Write:
        return partial(self.workshop.transitions.move, self.attempt, state, reason, **fields)

    def sent_back(self, text: str, reason: Code | None, **fields: Unpack[AttemptFields]) -> Write:
        """Return the change that asks the member to put something right, unless it has had all its tries."""

        def send() -> None:
            if self.attempt.sent_back >= SENT_BACK_AT_MOST:
                self.moved(AttemptState.FAILED, reason, **fields)()
            elif self.task.held:
                self.moved(AttemptState.STOPPED, Phrase.STOPPED_ALL.code(), **fields)()
            else:
                self.tell(wording.sent_back(self.task, text))
                fields["sent_back"] = self.attempt.sent_back + 1
                self.workshop.transitions.back_to_work(self.attempt, **fields)

        return send

    def go_on_after_restart(self) -> None:
        """Tell the member to go on. It may never have read a failure, so unchanged work is sent back once more."""
        self.store.attempts.update(self.attempt.id, tree="")
        self.tell(wording.after_restart(self.task))

    def tell(self, text: str) -> None:
        member = self.store.members.get(self.attempt.member_id)
        self.workshop.router.from_app(member, text, chain_id=self.attempt.message_id)


def nothing() -> None:
    """Store nothing, so that the attempt is looked at again."""
