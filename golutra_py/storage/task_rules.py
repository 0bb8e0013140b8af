"""What the user can do with a task, and whether it needs them. One rule gives its `actions` and refuses a request."""

from typing import NamedTuple, get_args

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import AttemptState, Task, TaskAction, TaskState

_UNDECIDED = (TaskState.DOING, TaskState.REVIEW, TaskState.FAILED)


class TaskFacts(NamedTuple):
    """All that decides what can be done with a task."""

    state: TaskState
    is_stuck: bool  # it is held, or has a reason not to go on
    has_passed: bool  # one of its attempts has
    is_merging: bool
    can_be_checked: bool  # an attempt has ended its work, and that is still in its folder

    @property
    def needs_you(self) -> bool:
        if self.state in (TaskState.TODO, TaskState.WAITING):
            return self.is_stuck
        is_with_reviewers = self.state is TaskState.REVIEW and not (self.has_passed or self.is_stuck)  # on a forge
        return self.state in (TaskState.REVIEW, TaskState.FAILED) and not (self.is_merging or is_with_reviewers)

    @property
    def actions(self) -> list[TaskAction]:
        """Those that are not refused, and would change something."""
        is_cancelled = self.state is TaskState.CANCELLED
        is_idle = {"retry": not (self.needs_you or is_cancelled), "cancel": is_cancelled}
        return [action for action in get_args(TaskAction) if not (self.refusal(action) or is_idle.get(action))]

    def refusal(self, action: TaskAction) -> Phrase | None:
        match action, self.state:
            case ("retry" | "cancel", TaskState.DONE):
                return Phrase.TASK_IS_DONE
            case ("retry", TaskState.DOING) | ("edit", TaskState.DOING | TaskState.REVIEW | TaskState.DONE):
                return Phrase.TASK_HAS_BEGUN
        if self.is_merging:
            return Phrase.TASK_IS_MERGING
        if action == "check" and not (self.can_be_checked and self.state in _UNDECIDED):
            return Phrase.NOTHING_TO_CHECK
        return Phrase.NOTHING_TO_ACCEPT if action == "accept" and not self.has_passed else None


def require_allowed(task: Task, action: TaskAction) -> None:
    states = {attempt.state for attempt in task.attempts}
    is_stuck = task.held or task.reason is not None
    facts = TaskFacts(
        task.state,
        is_stuck,
        AttemptState.PASSED in states,
        AttemptState.MERGING in states,
        any("check" in one.actions for one in task.attempts),
    )
    if refusal := facts.refusal(action):
        raise RefusedError(refusal.code(id=task.id))
