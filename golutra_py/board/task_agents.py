"""The life of task agents: members that are made for one task, sleep while it waits, and go when it has ended."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import Callable, Collection, Coroutine
from functools import partial
from pathlib import Path

import regex

from golutra_py.board.workshop import Workshop
from golutra_py.members.teams import ForTask
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.ids import MemberId, TaskId, WorkspaceId
from golutra_py.protocol.models import MemberSpec, fold_name
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import TaskSpec, TaskState
from golutra_py.storage.members import StoredMember
from golutra_py.storage.tasks import StoredTask
from golutra_py.vcs import targets, worktrees
from golutra_py.vcs.checkout import Checkout
from golutra_py.work.work import Aside
from golutra_py.work.workplace import ClientEnv

log = logging.getLogger(__name__)

_NAME_CHARS, _BRANCH_CHARS = 20, 40  # before and after the task's number


class TaskAgents:
    """Makes and removes task agents, with at most one job for each task. A job that a kill has cut off is repeated."""

    def __init__(self, workshop: Workshop, on_job_done: Callable[[], None]) -> None:
        self._workshop = workshop
        self._store = workshop.store
        self._on_job_done = on_job_done
        self._resting: set[MemberId] = set()
        self._faulty: set[TaskId] = set()  # their agents are left alone until the next engine
        self.jobs: dict[TaskId, asyncio.Task[None]] = {}

    async def validated(self, workspace_id: WorkspaceId, spec: TaskSpec, client: ClientEnv | None) -> TaskSpec:
        """Return the spec with the patterns of its agents as they are stored, or refuse it."""
        if not spec.agents:
            return spec
        user = await self._workshop.workplaces.of_user(workspace_id, client)
        await worktrees.require_a_commit(user.folder, user.env)
        patterns = []
        for pattern in spec.agents:
            name = _words(regex.sub(r"(-\d+)+$", "", pattern.name) or Path(pattern.cli).stem, _NAME_CHARS) or "agent"
            patterns.append(self._workshop.teams.as_pattern(pattern.model_copy(update={"name": name}), user.env))
        return spec.model_copy(update={"agents": patterns})

    def advance(self, lacking: Collection[TaskId], occupied: Collection[MemberId]) -> None:
        """Start what is due: agents for the tasks that are `lacking` them, sleep, and removals."""
        for task_id in lacking:
            self._start(task_id, partial(self._make, task_id))
        resting = set()
        for agent in self._store.members.task_agents():
            task = self._store.tasks.get(TaskId(agent.task_id or 0))
            if agent.id in occupied or self._workshop.workplaces.standing(agent.id).merge_stage:
                continue
            if task.state in (TaskState.DONE, TaskState.CANCELLED):
                self._start(task.id, partial(self._remove, agent, task))
            elif task.state in (TaskState.REVIEW, TaskState.FAILED) and (
                agent.id in self._resting or self._start(task.id, partial(self._rest, agent))
            ):
                resting.add(agent.id)
        self._resting = resting

    def _start(self, task_id: TaskId, job: Callable[[], Coroutine[None, None, None]]) -> bool:
        async def run() -> None:
            try:
                await self._store.save(job)
            except Exception:
                self._faulty.add(task_id)
                log.exception("The agents of task %d ran into a fault", task_id)
            finally:
                del self.jobs[task_id]
                self._on_job_done()

        if task_id in self.jobs or task_id in self._faulty:
            return False
        self.jobs[task_id] = asyncio.create_task(run())
        return True

    async def _make(self, task_id: TaskId) -> None:
        """Make the next agent that the task lacks, or give it those that it has. If that cannot be done, it is held."""
        task, agents = self._store.tasks.get(task_id), self._store.members.task_agents(task_id)
        lacking, replaced = _compare(task, agents)
        try:
            if replaced:
                return await self._replace(replaced[0], task)
            if lacking:
                return await self._add(task, lacking[0])
        except (RefusedError, OSError) as error:
            if self._store.tasks.get(task_id).state is TaskState.TODO:
                self._store.tasks.update(task_id, held=True, reason=Phrase.TASK_OBSTACLE.code(as_detail(error)))
            return None
        member_ids = list(dict.fromkeys([*task.spec.member_ids, *(agent.id for agent in agents)]))
        return self._store.tasks.update(task_id, spec=task.spec.model_copy(update={"member_ids": member_ids}))

    async def _replace(self, agent: StoredMember, task: StoredTask) -> None:
        """Remove an agent that the task no longer asks for. The next one is told where its work is."""
        await self._remove(agent, task)
        if self._store.members.find(agent.id):
            raise RefusedError(Phrase.ALREADY_MERGING.code(name=agent.name))

    async def _add(self, task: StoredTask, pattern: MemberSpec) -> None:
        taken = {fold_name(member.name) for member in self._store.members.of_workspace(task.workspace_id)}
        stem = f"{pattern.name}-{task.id}"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        spec = pattern.model_copy(update={"name": next(name for name in names if fold_name(name) not in taken)})
        target = task.target and targets.on_remote(task.remote, task.target)
        for_task = ForTask(task.id, branch_name(task), target, self._store.tasks.has_strangers_code(task.id))
        client = self._workshop.workplaces.client_of(task.workspace_id)
        await self._workshop.teams.add(task.workspace_id, spec, client, for_task)

    async def _rest(self, agent: StoredMember) -> None:
        with contextlib.suppress(RefusedError):  # it is tried again once it is idle
            await self._workshop.sleep.put_to_sleep(agent.id)

    async def _remove(self, agent: StoredMember, task: StoredTask) -> None:
        """Put its unmerged work on a branch that stays, and remove it. A worktree that would lose something stays."""
        workshop = self._workshop
        with contextlib.suppress(RefusedError):  # the user has removed it meanwhile
            await workshop.teams.stop(agent.id)
            with contextlib.suppress(RefusedError, OSError):
                async with workshop.worktrees.reserved(place := await workshop.workplaces.of(agent.id)) as work:
                    if self._store.tasks.get(task.id).state is not task.state:
                        return  # it was retried, and goes on from its work
                    self._note_aside(agent, await workshop.worktrees.empty_out(work))
                await workshop.worktrees.give_up_if_nothing_is_lost(place)
            if self._store.tasks.get(task.id).state is task.state:
                await workshop.teams.remove(agent.id)
                user = await workshop.workplaces.of_user(task.workspace_id)  # its branch is left if it went to another
                await worktrees.delete_spare_branches(await Checkout.at(user.folder, user.env), branch_name(task))

    def _note_aside(self, agent: StoredMember, aside: Aside | None) -> None:
        if aside and (attempt := self._store.attempts.last_of(agent.id)):
            with self._store.transaction():
                self._store.attempts.update(attempt.id, leftover=None, aside_branch=aside.branch)
                self._store.tasks.announce(attempt.task_id)


def _compare(task: StoredTask, agents: list[StoredMember]) -> tuple[list[MemberSpec], list[StoredMember]]:
    """Return the task's patterns that have no agent, and its agents that have no pattern since it was edited."""

    def is_made_from(agent: StoredMember, pattern: MemberSpec) -> bool:
        """Say so also if the user has changed its name or its settings."""
        has_its_name = agent.cli == pattern.cli and f"{agent.name}-".startswith(f"{pattern.name}-{task.id}-")
        return has_its_name or agent.spec.model_copy(update={"name": pattern.name}) == pattern

    lacking, replaced = list(task.spec.agents), []
    for agent in agents:
        if pattern := next((one for one in lacking if is_made_from(agent, one)), None):
            lacking.remove(pattern)
        else:
            replaced.append(agent)
    return lacking, replaced


def branch_name(task: StoredTask) -> str:
    return f"{task.id}-{_words(task.spec.title.lower(), _BRANCH_CHARS)}".rstrip("-")


def _words(text: str, most: int) -> str:
    """Return the first words of a text, joined by dashes, in a form that fits a name and a branch."""
    joined = "-".join(regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", text))
    return joined if len(joined) <= most else joined[: most + 1].rpartition("-")[0] or joined[:most]
