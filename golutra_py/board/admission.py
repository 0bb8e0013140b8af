"""Decides which tasks with task agents may start, so that no more of those work at once than a workspace allows."""

from collections import Counter

from golutra_py.protocol import limits
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import UNDER_WAY, AttemptState, TaskState
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.storage.store import Store
from golutra_py.storage.tasks import ReadyTask


class Admission:
    """One pass over the tasks that are ready, in the board's order. Use it inside a transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._agents = {agent.id: agent for agent in store.members.task_agents()}
        self._placed = [
            attempt
            for attempt in store.attempts.in_states(UNDER_WAY)
            if attempt.member_id in self._agents and not self._waits(attempt) and not _has_rested(attempt)
        ]
        self._working = Counter(self._agents[attempt.member_id].workspace_id for attempt in self._placed)
        self._coming: Counter[WorkspaceId] = Counter()  # agents that are still to be made
        self._full: dict[WorkspaceId, Code] = {}  # so that no later task passes one that waits

    def admits(self, task: ReadyTask) -> bool:
        """Say whether the task may go on, and otherwise note on it what it waits for."""
        if not task.agents:
            return True
        obstacle = self._full.get(task.workspace_id) or self._take_places(task)
        if obstacle != task.waits_for:
            self._store.tasks.update(task.id, waits_for=obstacle)
        return obstacle is None

    def obstacle_to(self, attempt: StoredAttempt) -> Code | None:
        """Say why an attempt that has rested cannot work again yet. Rivals share their places."""
        if (agent := self._agents.get(attempt.member_id)) is None or attempt.id in (one.id for one in self._placed):
            return None
        most, rivals = (
            self._store.workspaces.parallel(agent.workspace_id),
            sum(one.task_id == attempt.task_id for one in self._placed),
        )
        return Phrase.WAITS_FOR_A_TURN.code(most=most) if self._working[agent.workspace_id] - rivals >= most else None

    def lacks_agents(self, task: ReadyTask) -> bool:
        return sum(member_id in self._agents for member_id in task.member_ids) < task.agents

    def _take_places(self, task: ReadyTask) -> Code | None:
        workspace_id, most = task.workspace_id, self._store.workspaces.parallel(task.workspace_id)
        if self._working[workspace_id] and self._working[workspace_id] + task.agents > most:  # rivals start together
            return self._full.setdefault(workspace_id, Phrase.WAITS_FOR_A_TURN.code(most=most))
        missing = max(0, task.agents - sum(agent.task_id == task.id for agent in self._agents.values()))
        members = len(self._store.members.of_workspace(workspace_id)) + self._coming[workspace_id]
        if missing and members + missing > limits.MEMBERS:
            return self._full.setdefault(workspace_id, Phrase.WAITS_FOR_ROOM.code(most=limits.MEMBERS))
        self._working[workspace_id] += task.agents
        self._coming[workspace_id] += missing
        return None

    def _waits(self, attempt: StoredAttempt) -> bool:
        """Say whether it waits for a place, or for the parts of its task, which need its own."""
        if attempt.state is AttemptState.WORKING and attempt.reason:
            return True
        parts = self._store.tasks.children(attempt.task_id) if attempt.state is AttemptState.WORKING else []
        return any(part.state not in (TaskState.DONE, TaskState.CANCELLED) for part in parts)


def _has_rested(attempt: StoredAttempt) -> bool:
    """Say whether it gave its place up in review, and is now only being merged or pushed, or reading news."""
    is_accepted = attempt.asked and attempt.state in (AttemptState.MERGING, AttemptState.PUSHING)
    return is_accepted or attempt.state is AttemptState.FOLLOWING
