"""Adds and edits tasks, for the user and for agents, and refuses those that could never end."""

from typing import Unpack

from golutra_py.board.transitions import Transitions
from golutra_py.chat.handoffs import Handoffs, Obstacle
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import Source
from golutra_py.protocol.tasks import MAX_TASKS, AttemptState, TaskSpec, TaskState
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.task_rules import require_allowed
from golutra_py.storage.tasks import StoredTask, TaskOrigin
from golutra_py.terminal.keys import sanitize_for_bracketed_paste

_HELD_FOR = {Obstacle.NO_BUDGET: Phrase.TASK_BUDGET, Obstacle.STOPPED: Phrase.STOPPED_ALL}


class Planning:
    """Adds, edits and hands out tasks. Each method is one transaction."""

    def __init__(self, store: Store, handoffs: Handoffs, transitions: Transitions) -> None:
        self._store = store
        self._tasks = store.tasks
        self._handoffs = handoffs
        self._transitions = transitions

    def add(self, workspace_id: WorkspaceId, spec: TaskSpec, key: str, **origin: Unpack[TaskOrigin]) -> StoredTask:
        with self._store.transaction():
            origin["client_key"] = key
            return self._tasks.with_key(key) or self._add(workspace_id, spec, None, **origin)

    def add_for_agent(self, author: StoredMember, spec: TaskSpec, users_branch: str | None) -> StoredTask:
        """Add an agent's task. It is merged without review only as a part of a task for which the user chose that."""
        chain_id, attempt = self._handoffs.present_chain(author.id), self._store.attempts.open_for(author.id)
        is_part = attempt and attempt.state is AttemptState.WORKING and attempt.message_id == chain_id
        parent = self._tasks.get(attempt.task_id) if attempt and is_part else None
        spec = spec.model_copy(update={"check": None, "merge": bool(parent and parent.spec.merge)})
        budget_chain_id = (parent and parent.budget_chain_id) or chain_id  # so that tasks cannot breed without end
        with self._store.transaction():
            obstacle = self._handoffs.charge(budget_chain_id)
            held_for = _HELD_FOR[obstacle].code() if obstacle else None
            if self._handoffs.was_refused(author.id, chain_id):
                held_for = Phrase.AFTER_REFUSAL.code(name=author.name)
            return self._add(
                *(author.workspace_id, spec, parent),
                target=parent.target if parent else users_branch,
                remote=parent.remote if parent else None,
                creator_id=author.id,
                creator=author.name,
                chain_id=chain_id,
                budget_chain_id=budget_chain_id,
                held=held_for is not None,
                reason=held_for,
            )

    def _add(
        self, workspace_id: WorkspaceId, spec: TaskSpec, parent: StoredTask | None = None, **origin: Unpack[TaskOrigin]
    ) -> StoredTask:
        if self._tasks.count(self._store.workspaces.get(workspace_id).id) >= MAX_TASKS:
            raise RefusedError(Phrase.TOO_MANY_TASKS.code(most=MAX_TASKS))
        spec = self._validated(workspace_id, spec, parent)
        self._require_fit_for_forge(spec, origin.get("source"), None)
        if parent:
            self._refuse_cycle(parent.id, spec.after)
            origin["parent_id"] = parent.id
        state = self._transitions.unstarted_state(spec)
        task = self._tasks.add(workspace_id, spec, state, **origin)
        self._transitions.release_if_ready(task)
        return task

    def edit(self, task: StoredTask, spec: TaskSpec) -> None:
        require_allowed(self._tasks.describe(task.id), "edit")
        spec = self._validated(task.workspace_id, spec, self._parent_of(task), task.id)
        self._require_fit_for_forge(spec, task.source, task.id)
        self._refuse_cycle(task.id, spec.after)
        with self._store.transaction():
            self._tasks.update(task.id, spec=spec)
            if task.state in (TaskState.TODO, TaskState.WAITING):
                reason = task.reason if task.held else None
                self._tasks.update(task.id, state=self._transitions.unstarted_state(spec), reason=reason)
                self._transitions.release_if_ready(self._tasks.get(task.id))

    def move(self, task: StoredTask, before_id: TaskId | None) -> None:
        before = None if before_id is None else self._tasks.get(before_id, task.workspace_id).position
        with self._store.transaction():
            self._tasks.update(task.id, position=self._tasks.position_before(task.workspace_id, before))

    def claim(self, task: StoredTask, member: StoredMember) -> None:
        """Give a task that has no member to this one. Nothing is awaited, so of two claims exactly one wins."""
        if member.id in task.spec.member_ids:
            return
        if task.spec.agents:
            raise RefusedError(f"Task {task.id} gets an agent of its own.")
        if task.spec.member_ids:
            raise RefusedError(
                f"Task {task.id} is already taken by {', '.join(self._tasks.describe(task.id).members)}."
            )
        if task.state is not TaskState.TODO or task.held:
            raise RefusedError(f"Task {task.id} cannot be claimed: it is {'held' if task.held else task.state}.")
        attempt = self._store.attempts.open_for(member.id)
        queued = (one.id for one in self._tasks.ready_to_start() if member.id in one.member_ids)
        if other_id := attempt.task_id if attempt else next(queued, None):
            raise RefusedError(f"You already have task {other_id}. A member has one task at a time.")
        if any(one.member_id == member.id for one in self._store.attempts.of_round(task.id, task.round)):
            raise RefusedError(f"You gave task {task.id} back. Only the user can give it to you again.")
        self.edit(task, task.spec.model_copy(update={"member_ids": [member.id]}))

    def _validated(
        self, workspace_id: WorkspaceId, spec: TaskSpec, parent: StoredTask | None, task_id: TaskId | None = None
    ) -> TaskSpec:
        """Return the spec as it is stored, or refuse it."""
        title = " ".join(sanitize_for_bracketed_paste(spec.title).split())
        if not title:
            raise RefusedError(Phrase.TASK_NEEDS_TITLE.code())
        member_ids, after = list(dict.fromkeys(spec.member_ids)), list(dict.fromkeys(spec.after))
        for earlier_id in after:
            self._tasks.get(earlier_id, workspace_id)
        for member in map(self._store.members.get, member_ids):
            if member.workspace_id != workspace_id:
                raise RefusedError(f"{member.name} is a member of another workspace.")
            if not member.spec.is_agent:
                raise RefusedError(Phrase.SHELL_TAKES_NO_REQUEST.code(name=member.name))
            if member.task_id not in (None, task_id):
                raise RefusedError(Phrase.ONE_TASK_ONLY.code(name=member.name, id=member.task_id))
            if (len(member_ids) > 1 or spec.agents) and not member.worktree:
                raise RefusedError(Phrase.RIVALS_NEED_WORKTREES.code(name=member.name))
            self._refuse_busy_ancestor(member, parent)
        body, check = spec.body.replace("\r\n", "\n").strip(), spec.check and spec.check.strip()
        return spec.model_copy(
            update={"title": title, "body": body, "member_ids": member_ids, "after": after, "check": check}
        )

    def _require_fit_for_forge(self, spec: TaskSpec, source: Source | None, task_id: TaskId | None) -> None:
        if spec.pr and spec.merge:
            raise RefusedError(Phrase.MERGE_OR_PULL_REQUEST.code())
        for member in map(self._store.members.get, spec.member_ids):
            if source and source.has_strangers_code and (task_id is None or member.task_id != task_id):
                raise RefusedError(Phrase.STRANGERS_CODE_NEEDS_AGENT.code())
            if (spec.pr or source) and not member.worktree:
                raise RefusedError(Phrase.PULL_REQUEST_NEEDS_WORKTREE.code(name=member.name))

    def _refuse_busy_ancestor(self, member: StoredMember, parent: StoredTask | None) -> None:
        """Refuse a member for a part of its own task, which would wait for that part for ever."""
        attempt = self._store.attempts.open_for(member.id)
        while parent and attempt:
            if parent.id == attempt.task_id:
                raise RefusedError(Phrase.PART_OF_OWN_TASK.code(name=member.name, id=parent.id))
            parent = self._parent_of(parent)

    def _refuse_cycle(self, task_id: TaskId, after: list[TaskId]) -> None:
        """Refuse if one of the tasks in `after` waits for this one, however indirectly. A task waits for its parts."""
        seen, unvisited = set(), list(after)
        while unvisited:
            if (other_id := unvisited.pop()) == task_id:
                raise RefusedError(Phrase.TASK_CYCLE.code())
            if other_id not in seen:
                seen.add(other_id)
                unvisited += [
                    *self._tasks.get(other_id).spec.after,
                    *(one.id for one in self._tasks.children(other_id)),
                ]

    def _parent_of(self, task: StoredTask) -> StoredTask | None:
        return self._tasks.get(task.parent_id) if task.parent_id else None
