"""The one coroutine of an attempt: prepare the worktree, deliver, follow, check, merge.

Each step does its slow work and returns what is to be stored. After a kill, the step that had not been stored is
repeated. A message is stored together with the step that sends it, so no task is delivered twice.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from golutra_py.board import wording
from golutra_py.board.transitions import Transitions
from golutra_py.chat.router import Router
from golutra_py.members.teams import Teams
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.merging import CommandResult, MergeResult
from golutra_py.protocol.models import DeliveryState
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import SENT_BACK_AT_MOST, AttemptState, TaskState
from golutra_py.storage.attempts import AttemptFields, Leftover, StoredAttempt
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.store import Store
from golutra_py.storage.tasks import StoredTask
from golutra_py.work import wording as merge_wording
from golutra_py.work.merges import Merges
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)

Write = Callable[[], object]


@dataclass(frozen=True)
class Workshop:
    """The parts of the engine that attempts work with."""

    store: Store
    router: Router
    teams: Teams
    workplaces: Workplaces
    merges: Merges
    transitions: Transitions
    opened_at: float  # when this engine started


class AttemptRun:
    """Takes one attempt from step to step. Others change the attempt's row and call `wake`.

    What a step then returns is dropped.
    """

    def __init__(self, attempt: StoredAttempt, workshop: Workshop) -> None:
        self.member_id = attempt.member_id
        self._attempt = attempt  # as the present step found it
        self._store = workshop.store
        self._workshop = workshop
        self._merges = workshop.merges
        self._wakeup = asyncio.Event()
        self._checking: asyncio.Task[Write] | None = None
        self.job = asyncio.create_task(self._run())

    def wake(self) -> None:
        self._wakeup.set()
        if self._checking and self._is_overtaken():
            self._checking.cancel()

    async def _run(self) -> None:
        while attempt := self._store.attempts.find(self._attempt.id):
            if (self._attempt.state, attempt.state) == (AttemptState.WORKING, AttemptState.STOPPED):
                self._interrupt_its_turns()
            self._attempt = attempt
            try:
                write = await self._step()
            except RefusedError as error:
                write = self._stopped_by(Phrase.TASK_OBSTACLE.code(as_detail(error)))
            except Exception:
                log.exception("Attempt %d ran into a fault", attempt.id)
                write = self._stopped_by(Phrase.UNEXPECTED.code())
            if write is None:
                return
            await self._store.save(partial(self._store_step, write))

    async def _step(self) -> Write | None:
        match self._attempt.state:
            case AttemptState.PREPARING:
                return await self._prepare()
            case AttemptState.WORKING:
                return await self._follow()
            case AttemptState.CHECKING:
                return await self._check_unless_stopped()
            case AttemptState.MERGING:
                return await self._merge()
            case _:
                return await self._set_aside() if self._attempt.leftover is Leftover.GOES else None

    async def _prepare(self) -> Write:
        await self._until(self._member_can_begin)
        task, member = self._task(), self._store.members.get(self.member_id)
        if self._is_overtaken():
            return _nothing
        left = self._store.attempts.left_in_worktree(member.id)
        goes_on = bool(left) and all(one.task_id == task.id for one in left)
        remarks = wording.earlier_work(in_folder=goes_on, branch=self._store.attempts.last_aside_branch(task.id))
        has_rivals = len(task.spec.member_ids) > 1
        if member.worktree and not goes_on and (left or has_rivals):
            await self._clear_worktree(await self._start_commit() if has_rivals else None)
        elif member.worktree and not has_rivals:
            remarks += await self._update()

        def deliver() -> None:
            for earlier in left:
                self._store.attempts.update(earlier.id, leftover=None)
            message_id = self._workshop.router.from_app(member, wording.assignment(task, self._check(), remarks))
            self._move(AttemptState.WORKING, message_id=message_id, started_at=time.time())

        return deliver

    def _member_can_begin(self) -> bool:
        member = self._store.members.get(self.member_id)
        return not (member.dnd or self._workshop.workplaces.standing(member.id).is_setting_up)

    async def _start_commit(self) -> str:
        """Return the commit that all members start from. The first to ask decides."""
        head = await (await self._merges.own_checkout(await self._place())).head()
        if self._task().start_commit is None:
            self._store.tasks.update(self._attempt.task_id, start_commit=head)
        return self._task().start_commit or head

    async def _clear_worktree(self, commit: str | None) -> None:
        """Move the worktree's unmerged work to a branch, and note that on the attempts that left it there."""
        branch = await self._merges.start_over(await self._place(), commit)
        with self._store.transaction():
            for earlier in self._store.attempts.left_in_worktree(self.member_id):
                self._store.attempts.update(earlier.id, leftover=None, aside_branch=branch)
                self._store.tasks.announce(earlier.task_id)

    async def _update(self) -> list[str]:
        """Bring the worktree up to date, and return the request to resolve conflicts, if there are any."""
        conflicts = (await self._merges.update(await self._place())).conflicts
        if not conflicts:
            return []
        branch = await (await self._merges.own_checkout(await self._place())).branch()
        return [merge_wording.request_to_resolve(conflicts, branch)]

    async def _follow(self) -> Write:
        await self._until(self._work_has_ended)
        last = self._last_delivery()
        if last is None:  # its chat was cleared
            return self._stopped_by(Phrase.CANCELLED.code())
        if last.state is DeliveryState.ANSWERED:
            return partial(self._move, AttemptState.CHECKING, seconds=time.time() - self._attempt.started_at)
        if self._was_cut_off_by_a_restart(last):
            return partial(self._tell, wording.after_restart(self._task()))
        if last.state in (DeliveryState.CANCELLED, DeliveryState.SKIPPED):
            return self._stopped_by(last.reason or Phrase.CANCELLED.code())
        return partial(self._move, AttemptState.GIVEN_BACK, Phrase.GIVEN_BACK.code(last.reason or "", name=last.member))

    def _work_has_ended(self) -> bool:
        """Say whether the turn has ended, with its hand-offs and background agents and the tasks that it added."""
        if any(not one.state.settled or one.is_paused for one in self._chain()):
            return False
        last, parts = self._last_delivery(), self._store.tasks.children(self._attempt.task_id)
        has_open_parts = any(one.untold or one.state not in (TaskState.DONE, TaskState.CANCELLED) for one in parts)
        return not (has_open_parts and last and last.state is DeliveryState.ANSWERED)

    def _chain(self) -> list[StoredDelivery]:
        return self._store.deliveries.of_chain(self._attempt.message_id)

    def _last_delivery(self) -> StoredDelivery | None:
        return next((one for one in reversed(self._chain()) if one.member_id == self.member_id), None)

    def _was_cut_off_by_a_restart(self, delivery: StoredDelivery) -> bool:
        is_old = self._store.messages.get(delivery.message_id).created_at.timestamp() < self._workshop.opened_at
        return is_old and delivery.circumstance is Circumstance.LOST

    async def _check_unless_stopped(self) -> Write:
        self._checking = asyncio.create_task(self._run_check())
        try:
            return await self._checking
        except asyncio.CancelledError:
            if self.job.cancelling():
                raise
            return _nothing
        finally:
            self._checking = None

    async def _run_check(self) -> Write:
        task, member, check = self._task(), self._store.members.get(self.member_id), self._check()
        if member.worktree and self._store.tasks.children(task.id) and (requests := await self._update()):
            return partial(self._send_back, requests[0], Phrase.TASK_CONFLICTS.code())
        # Measured first, so that files which the check itself leaves behind do not count.
        figures: AttemptFields = {}
        if member.worktree:
            size = await self._merges.measure(await self._place())
            figures = {"old_commit": size.old_commit, "new_commit": size.new_commit}
            figures |= {"files": size.files, "added": size.added, "removed": size.removed}
        result = await self._merges.check(await self._place(), check) if check else None
        figures |= _result_of(result) | {"tokens": self._store.attempts.tokens_spent(self._attempt)}
        if result and result.exit_code:
            reason = Phrase.TASK_CHECK_FAILED.code(code=result.exit_code)
            return partial(self._send_back, wording.check_failed(task, check, result), reason, **figures)
        return partial(self._move, AttemptState.PASSED, **figures)

    async def _merge(self) -> Write:
        if not self._store.members.get(self.member_id).worktree:  # its work is in the user's folder already
            return partial(self._move, AttemptState.ACCEPTED)
        result = await self._merges.merge(await self._place(), check=self._check(), message=self._task().spec.title)
        if result.outcome in ("done", "nothing"):
            return partial(self._move, AttemptState.ACCEPTED, None, **await self._merged_commits(result))
        if result.member_can_fix:
            return await self._hand_back(result)
        reason = (result.reason or Phrase.CANCELLED.code()).model_copy(update={"detail": "\n".join(result.files)})
        return partial(self._move, AttemptState.PASSED, reason)

    async def _merged_commits(self, result: MergeResult) -> AttemptFields:
        """Return the commits that show the work from now on: git prunes those of the check, which are on no branch."""
        if result.commit is None:
            return {}
        parent = await (await self._merges.own_checkout(await self._place())).resolve(f"{result.commit}^")
        return {"old_commit": parent, "new_commit": result.commit}

    async def _hand_back(self, problem: MergeResult) -> Write:
        """Ask the member to fix what stopped its merge."""
        if problem.outcome == "conflicts":
            requests = await self._update()
            return partial(self._send_back, requests[0], Phrase.TASK_CONFLICTS.code()) if requests else _nothing
        figures = _result_of(problem.check)
        return partial(self._send_back, merge_wording.request_to_fix(problem, self._check()), problem.reason, **figures)

    async def _set_aside(self) -> Write:
        await self._clear_worktree(None)
        return _nothing

    def _send_back(self, text: str, reason: Code | None, **figures: Unpack[AttemptFields]) -> None:
        if self._attempt.sent_back >= SENT_BACK_AT_MOST:
            self._move(AttemptState.FAILED, reason, **figures)
        elif self._task().held:
            self._move(AttemptState.STOPPED, Phrase.STOPPED_ALL.code(), **figures)
        else:
            self._tell(text)
            figures["sent_back"] = self._attempt.sent_back + 1
            self._move(AttemptState.WORKING, None, **figures)

    def _tell(self, text: str) -> None:
        self._workshop.router.from_app(self._store.members.get(self.member_id), text, chain_id=self._attempt.message_id)

    def _stopped_by(self, reason: Code) -> Write:
        """Return the change that leaves the next move to the user, and loses none of the work."""
        if self._attempt.state is AttemptState.MERGING:
            return partial(self._move, AttemptState.PASSED, reason)
        if self._attempt.leftover is Leftover.GOES:
            return partial(self._store.attempts.update, self._attempt.id, leftover=Leftover.STAYS)
        return partial(self._move, AttemptState.STOPPED, reason)

    def _interrupt_its_turns(self) -> None:
        for member_id in {one.member_id for one in self._chain() if not one.state.settled}:
            turn = self._store.turns.open_for(member_id)
            if turn is None or turn.chain_id == self._attempt.message_id:  # with none, agents work in the background
                self._workshop.teams.member(member_id).interrupt()

    def _move(self, state: AttemptState, reason: Code | None = None, **fields: Unpack[AttemptFields]) -> None:
        self._workshop.transitions.move(self._attempt, state, reason, **fields)

    async def _place(self) -> MemberWorkplace:
        return await self._workshop.workplaces.of(self.member_id)

    def _task(self) -> StoredTask:
        return self._store.tasks.get(self._attempt.task_id)

    def _check(self) -> str:
        task = self._task()
        return self._store.workspaces.commands(task.workspace_id).check if task.spec.check is None else task.spec.check

    def _is_overtaken(self) -> bool:
        """Say whether someone else has changed the attempt's state since this step began."""
        stored = self._store.attempts.find(self._attempt.id)
        return stored is None or stored.state is not self._attempt.state

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not (self._is_overtaken() or condition()):
            self._wakeup.clear()
            await self._wakeup.wait()

    def _store_step(self, write: Write) -> None:
        with self._store.transaction():
            self._workshop.transitions.forget_removed_members()
            if not self._is_overtaken():
                write()


def _result_of(check: CommandResult | None) -> AttemptFields:
    return {"passed": check.exit_code == 0, "output": check.output} if check else {}


def _nothing() -> None:
    """Store nothing, so that the attempt is looked at again."""
