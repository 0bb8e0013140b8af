"""The one coroutine of an attempt: prepare the worktree, deliver, follow, check, and merge or push.

Each step does its slow work and returns what is to be stored. After a kill, the step that had not been stored is
repeated. A message is stored together with the step that sends it, so no task is delivered twice.
"""

import asyncio
import logging
from collections.abc import Coroutine
from functools import partial

from golutra_py.board import checking, following, merging, preparing, pushing
from golutra_py.board.steps import Step, Write, nothing
from golutra_py.board.workshop import Workshop
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.models import DeliveryState
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import AttemptState, TaskState
from golutra_py.storage.attempts import Leftover, StoredAttempt
from golutra_py.storage.database import is_disk_error
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance

log = logging.getLogger(__name__)

_CUT_SHORT = (AttemptState.STOPPED, AttemptState.FOLLOWING)  # the latter when its pull request is merged meanwhile


class AttemptRun:
    """Takes one attempt from step to step. If others change its state meanwhile, what a step returns is dropped."""

    def __init__(self, attempt: StoredAttempt, workshop: Workshop) -> None:
        self.member_id = attempt.member_id
        self._workshop = workshop
        self._store = workshop.store
        self._step = Step(attempt, workshop)
        self.job = asyncio.create_task(self._run())

    async def _run(self) -> None:
        while attempt := self._store.attempts.find(self._step.attempt.id):
            if self._step.attempt.state is AttemptState.WORKING and attempt.state in _CUT_SHORT:
                self._interrupt_its_turns()
            self._step = Step(attempt, self._workshop)
            try:
                write = await self._take_step(self._step)
            except RefusedError as error:
                own_words = error.code if attempt.state in (AttemptState.PUSHING, AttemptState.FOLLOWING) else None
                write = self._stopped_by(own_words or Phrase.TASK_OBSTACLE.code(as_detail(error)))
            except Exception as error:
                if not is_disk_error(error):
                    log.exception("Attempt %d ran into a fault", attempt.id)
                write = self._stopped_by((Phrase.CANNOT_SAVE if is_disk_error(error) else Phrase.UNEXPECTED).code())
            if write is None:
                return
            await self._store.save(partial(self._store_step, write))

    async def _take_step(self, step: Step) -> Write | None:
        match step.attempt.state:
            case AttemptState.PREPARING:
                await self._unless_overtaken(preparing.fetch(step))
                return await preparing.prepare(step)
            case AttemptState.WORKING:
                return await self._follow(step)
            case AttemptState.CHECKING:
                return await self._unless_overtaken(checking.check(step))
            case AttemptState.COMPARING:
                return await self._unless_overtaken(checking.compare(step))
            case AttemptState.MERGING:
                return await merging.merge(step)
            case AttemptState.PUSHING:
                return await self._unless_overtaken(step.patiently(partial(pushing.push, step)))
            case AttemptState.FOLLOWING:
                return await self._unless_overtaken(step.patiently(partial(following.follow, step)))
            case _:
                return await preparing.set_aside(step) if step.attempt.leftover is Leftover.GOES else None

    async def _unless_overtaken(self, step: Coroutine[None, None, Write]) -> Write:
        """Run a step, and end it as soon as someone else changes the attempt's state."""
        running = asyncio.create_task(step)
        watching = asyncio.create_task(self._workshop.until(lambda: self._step.is_overtaken))
        try:
            await asyncio.wait([running, watching], return_when=asyncio.FIRST_COMPLETED)
        finally:
            running.cancel()
            watching.cancel()
            await asyncio.wait([running, watching])
        return nothing if running.cancelled() else running.result()

    async def _follow(self, step: Step) -> Write:
        await self._workshop.until(lambda: step.is_overtaken or self._work_has_ended())
        last = self._last_delivery()
        if last is None:  # its chat was cleared
            return self._stopped_by(Phrase.CANCELLED.code())
        if last.state is DeliveryState.ANSWERED:
            return step.moved(AttemptState.CHECKING, asked=False)
        if self._was_cut_off_by_a_restart(last):
            return step.go_on_after_restart
        if last.state in (DeliveryState.CANCELLED, DeliveryState.SKIPPED):
            return self._stopped_by(last.reason or Phrase.CANCELLED.code())
        return step.moved(AttemptState.GIVEN_BACK, Phrase.GIVEN_BACK.code(last.reason or "", name=last.member))

    def _work_has_ended(self) -> bool:
        """Say whether the turn has ended, with its hand-offs and background agents and the tasks that it added."""
        if any(not one.state.settled or one.is_paused for one in self._chain()):
            return False
        last, parts = self._last_delivery(), self._store.tasks.children(self._step.attempt.task_id)
        has_open_parts = any(one.untold or one.state not in (TaskState.DONE, TaskState.CANCELLED) for one in parts)
        return not (has_open_parts and last and last.state is DeliveryState.ANSWERED)

    def _chain(self) -> list[StoredDelivery]:
        chain_id = self._step.attempt.message_id
        return self._store.deliveries.of_chain(chain_id) if chain_id else []

    def _last_delivery(self) -> StoredDelivery | None:
        return next((one for one in reversed(self._chain()) if one.member_id == self.member_id), None)

    def _was_cut_off_by_a_restart(self, delivery: StoredDelivery) -> bool:
        is_old = self._store.messages.get(delivery.message_id).created_at.timestamp() < self._workshop.opened_at
        return is_old and delivery.circumstance is Circumstance.LOST

    def _stopped_by(self, reason: Code) -> Write:
        """Return the change that leaves the next move to the user, and loses none of the work."""
        attempt = self._step.attempt
        if attempt.state in (AttemptState.MERGING, AttemptState.PUSHING):
            return self._step.moved(AttemptState.PASSED, reason)
        if attempt.state is AttemptState.FOLLOWING:
            is_merged = self._store.pull_requests.get(attempt.task_id).is_merged
            return (
                self._step.moved(AttemptState.ACCEPTED)
                if is_merged
                else self._step.moved(AttemptState.PROPOSED, reason)
            )
        if attempt.state in (AttemptState.CHECKING, AttemptState.COMPARING):
            return self._step.moved(AttemptState.UNCHECKED, reason, passed=None, asked=False, compared="")
        if attempt.leftover is Leftover.GOES:
            return partial(self._store.attempts.update, attempt.id, leftover=Leftover.STAYS)
        return self._step.moved(AttemptState.STOPPED, reason)

    def _interrupt_its_turns(self) -> None:
        for member_id in {one.member_id for one in self._chain() if not one.state.settled}:
            turn = self._store.turns.open_for(member_id)
            if (
                turn is None or turn.chain_id == self._step.attempt.message_id
            ):  # with none, agents work in the background
                self._workshop.teams.member(member_id).interrupt()

    def _store_step(self, write: Write) -> None:
        with self._store.transaction():
            self._workshop.transitions.forget_removed_members()
            if not self._step.is_overtaken:
                write()
