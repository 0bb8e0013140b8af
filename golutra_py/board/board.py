"""Keeps the board moving: starts tasks when their members are free, and runs a coroutine for each attempt."""

import asyncio
import contextlib
import logging
from functools import partial

from golutra_py.board.attempt import AttemptRun
from golutra_py.board.clashes import Clashes
from golutra_py.board.merging import merged_commits, message_from_title
from golutra_py.board.planning import Planning
from golutra_py.board.polling import Polling
from golutra_py.board.pull_requests import PullRequests
from golutra_py.board.sources import Sources
from golutra_py.board.task_agents import TaskAgents
from golutra_py.board.watch import Watch
from golutra_py.board.workshop import Workshop
from golutra_py.chat.handoffs import Handoffs
from golutra_py.protocol import events
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import AttemptId, MemberId, TaskId, WorkspaceId
from golutra_py.protocol.merging import MergeResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import UNDER_WAY, AttemptState, Task, TaskState
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.storage.members import StoredMember
from golutra_py.storage.tasks import StoredTask
from golutra_py.vcs import targets
from golutra_py.vcs.checkout import Checkout
from golutra_py.work.wording import without_commit_message
from golutra_py.work.work import Aside
from golutra_py.work.workplace import ClientEnv, MemberWorkplace

log = logging.getLogger(__name__)

_MOVES_THE_BOARD = (events.TaskChanged, events.MemberRemoved)


class Board:
    """Starts tasks and runs their attempts.

    It is woken by the events that clients get, and keeps nothing that is not in the database.
    """

    def __init__(self, workshop: Workshop, handoffs: Handoffs) -> None:
        self.workshop = workshop
        self._store = workshop.store
        self.transitions = workshop.transitions
        self.planning = Planning(workshop.store, handoffs, self.transitions)
        self.watch = Watch(workshop)
        self._runs: dict[AttemptId, AttemptRun] = {}
        self._wakeup = asyncio.Event()
        self.agents = TaskAgents(workshop, self._wakeup.set)
        self.clashes = Clashes(workshop)
        self.sources = Sources(workshop, self.planning)
        self.pull_requests = PullRequests(workshop, self.planning, handoffs)
        self.polling = Polling(workshop)
        self._stop_listening = workshop.announced.connect(self._on_event)
        self._job = asyncio.create_task(self._run())

    @property
    def is_active(self) -> bool:
        return bool(self._runs or self.agents.jobs or self._store.tasks.awaiting_commit() or self.polling.is_active)

    async def close(self) -> None:
        self._stop_listening()
        jobs = [self._job, self.clashes.job, *self.agents.jobs.values(), *(run.job for run in self._runs.values())]
        jobs += self.polling.jobs
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, self.watch.close(), return_exceptions=True)

    async def users_branch(
        self, workspace_id: WorkspaceId, client: ClientEnv | None, named: str | None = None
    ) -> str | None:
        """Return the target of a new task: the branch that is `named`, or else the one that the user is on, if any."""
        place = await self.workshop.workplaces.of_user(workspace_id, client)
        if named:
            await targets.tip_of(await Checkout.at(place.folder, place.env), named)
            return named
        with contextlib.suppress(RefusedError):
            return await targets.present_branch(await Checkout.at(place.folder, place.env))
        return None

    def story(self, task_id: TaskId) -> Task:
        """Return a task with the last words of its members."""
        task = self._store.tasks.describe(task_id)
        for shown in task.attempts:
            attempt = self._store.attempts.find(shown.id)
            if attempt and (reply := self._store.messages.find(self._store.attempts.last_reply_id(attempt))):
                shown.last_words = without_commit_message(reply.text)
        return task

    def set_parallel(self, workspace_id: WorkspaceId, count: int) -> None:
        self._store.workspaces.set_parallel(workspace_id, count)
        self._wakeup.set()

    async def accept(self, task: StoredTask, member_id: MemberId | None, message: str) -> None:
        """Merge or push an attempt that has passed, and return when that has ended, however it did."""
        with self._store.transaction():
            self.transitions.accept(task, member_id, message)
        await self._until_none_is(task, AttemptState.MERGING)
        if self._store.tasks.get(task.id).spec.pr:
            await self.pull_requests.until_pushed(task.id)

    async def retry(self, task: StoredTask) -> None:
        """Let a task start again. A closed pull request is read first: one that was reopened must get no second."""
        if (row := self._store.pull_requests.find(task.id)) and row.is_closed:
            await self.polling.look_now(task.id)
            is_closed = (row := self._store.pull_requests.find(task.id)) is None or row.is_closed
            if task.state is TaskState.REVIEW and not (is_closed or task.held):
                return  # it is followed again
        with self._store.transaction():
            self.transitions.retry(self._store.tasks.get(task.id))

    async def check(self, task: StoredTask) -> None:
        """Check a task's attempts again, and return when that has ended, with any merge that follows."""
        with self._store.transaction():
            self.transitions.check(task)
        await self._until_none_is(task, AttemptState.CHECKING, AttemptState.COMPARING, AttemptState.MERGING)

    async def _until_none_is(self, task: StoredTask, *states: AttemptState) -> None:
        attempts = partial(self._store.attempts.of_round, task.id, task.round)
        await self.workshop.until(lambda: all(one.state not in states for one in attempts()))

    async def take_in(self, task: StoredTask, member_id: MemberId | None) -> None:
        """Add to an attempt the work that was set aside before it began."""
        attempt = self.transitions.allowing(task, "take_in", member_id)
        async with self.workshop.worktrees.reserved(await self.workshop.workplaces.of(attempt.member_id)) as work:
            holder = self._store.attempts.in_folder_of(attempt.member_id)
            if not (holder and holder.id == attempt.id and holder.earlier_branch and holder.earlier_base):
                raise RefusedError(Phrase.NO_SUCH_ATTEMPT.code(id=task.id))
            await work.take_in(Aside(holder.earlier_branch, holder.earlier_base))
            with self._store.transaction():
                self._store.attempts.update(attempt.id, earlier_branch=None)
                self._store.tasks.announce(task.id)
                if (now := self._store.attempts.find(attempt.id)) and now.state not in UNDER_WAY:
                    self.transitions.check_again(now, asked=False)

    def check_unchecked(self, workspace_id: WorkspaceId) -> None:
        """Try the checks again that could not run, now that the workspace has other commands."""
        with self._store.transaction():
            for attempt in self._attempts_of(workspace_id, AttemptState.UNCHECKED):
                self.transitions.check_again(attempt, asked=False)

    async def commit_message(self, place: MemberWorkplace) -> str | None:
        """Return the message of the task whose finished work the member's worktree holds, if it holds one's."""
        if (attempt := self._finished_by(place.member.id)) is None:
            return None
        title = self._store.tasks.get(attempt.task_id).spec.title
        return attempt.commit_message or await message_from_title(title, place)

    async def note_merged(self, place: MemberWorkplace, check: str, result: MergeResult) -> None:
        """End the member's task, now that the user has merged its work into its target with its check."""
        commits, attempt = await merged_commits(result, place), self._finished_by(place.member.id)
        if attempt is None:
            return
        task, own = self._store.tasks.get(attempt.task_id), await place.own_checkout()
        is_elsewhere = task.target not in (None, result.branch) and await own.resolve(f"refs/heads/{task.target}")
        if attempt.state is AttemptState.FAILED and attempt.old_commit and attempt.new_commit and result.commit:
            merged = await own.changed_between(f"{result.commit}^", result.commit)
            with contextlib.suppress(RefusedError):  # git has pruned the attempt's commits
                if set(merged).isdisjoint(await own.changed_between(attempt.old_commit, attempt.new_commit)):
                    return  # its work was thrown away, and this is other work
        if task.spec.check in (None, "", check) and task.state is not TaskState.CANCELLED and not is_elsewhere:
            with self._store.transaction():
                self.transitions.move(
                    attempt, AttemptState.ACCEPTED, None, **commits | {"passed": True if check else None}
                )

    def _finished_by(self, member_id: MemberId) -> StoredAttempt | None:
        attempt = self._store.attempts.in_folder_of(member_id)
        return attempt if attempt and attempt.state not in UNDER_WAY else None

    def report(self, task: StoredTask, member: StoredMember, note: str, *, blocked: bool) -> None:
        """Store an agent's note on its task. If it is `blocked`, the task goes back on the board."""
        attempt = self._store.attempts.open_for(member.id)
        works_on_it = attempt is not None and attempt.task_id == task.id
        if blocked and not (attempt and works_on_it and attempt.state is AttemptState.WORKING):
            raise RefusedError(f"You are not working on task {task.id}, so you cannot give it back.")
        if not (works_on_it or member.id in (task.creator_id, *task.spec.member_ids)):
            raise RefusedError(f"Task {task.id} is not yours.")
        with self._store.transaction():
            self._store.tasks.update(task.id, note=note or task.note)
            if blocked and attempt:
                self.transitions.move(
                    attempt, AttemptState.GIVEN_BACK, Phrase.TASK_BLOCKED.code(note, name=member.name)
                )

    def stop_all(self, workspace_id: WorkspaceId) -> None:
        for member in self._store.members.of_workspace(workspace_id):
            self.workshop.jobs.cancel(member.id)
        working = self._attempts_of(workspace_id, AttemptState.WORKING)
        with self._store.transaction():
            self.transitions.stop_all(workspace_id)
        for attempt in working:  # the team's stop interrupts their turns, and a second key would do harm
            if attempt.id in self._runs:
                self._runs[attempt.id].job.cancel()

    def _attempts_of(self, workspace_id: WorkspaceId, state: AttemptState) -> list[StoredAttempt]:
        attempts = self._store.attempts.in_states((state,))
        return [one for one in attempts if self._store.tasks.get(one.task_id).workspace_id == workspace_id]

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, _MOVES_THE_BOARD):
            self._wakeup.set()

    async def _run(self) -> None:
        while True:
            self._wakeup.clear()
            try:
                await self._store.save(self._advance)
            except Exception:
                log.exception("The board ran into a fault")
            await self._wakeup.wait()

    def _advance(self) -> None:
        self._runs = {attempt_id: run for attempt_id, run in self._runs.items() if not run.job.done()}
        attempts = self._store.attempts
        with self._store.transaction():
            self.transitions.forget_removed_members()
            self.transitions.tell_creators()
            self.transitions.admit_waiting()
            lacking = self.transitions.start_tasks(
                [run.member_id for run in self._runs.values()] + [one.member_id for one in attempts.to_set_aside()]
            )
        for attempt in (*attempts.in_states(UNDER_WAY), *attempts.to_set_aside()):
            if attempt.id not in self._runs:
                run = self._runs[attempt.id] = AttemptRun(attempt, self.workshop)
                run.job.add_done_callback(lambda _: self._wakeup.set())
        self.polling.advance()
        self.agents.advance(lacking, [run.member_id for run in self._runs.values()])
