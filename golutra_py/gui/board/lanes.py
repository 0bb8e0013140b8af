"""The board's columns, and what moving a card from one to another means."""

from enum import Enum, auto

from golutra_py.gui.language.wording import translate
from golutra_py.protocol.tasks import AttemptState, Task, TaskState


class Lane(Enum):
    TODO = auto()
    DOING = auto()
    REVIEW = auto()
    DONE = auto()
    CANCELLED = auto()


LANE_OF = {
    TaskState.WAITING: Lane.TODO,
    TaskState.TODO: Lane.TODO,
    TaskState.DOING: Lane.DOING,
    TaskState.REVIEW: Lane.REVIEW,
    TaskState.FAILED: Lane.REVIEW,
    TaskState.DONE: Lane.DONE,
    TaskState.CANCELLED: Lane.CANCELLED,
}
_ACTION_OF = {Lane.TODO: "retry", Lane.DONE: "accept", Lane.CANCELLED: "cancel"}


def lane_title(lane: Lane) -> str:
    return {
        Lane.TODO: translate("Board", "To do"),
        Lane.DOING: translate("Board", "Doing"),
        Lane.REVIEW: translate("Board", "In review"),
        Lane.DONE: translate("Board", "Done"),
        Lane.CANCELLED: translate("Board", "Cancelled"),
    }[lane]


def why_not(task: Task, lane: Lane) -> str:
    """Return why the card cannot be moved to this column, or nothing if it can."""
    if _ACTION_OF.get(lane) in task.actions or lane is Lane.TODO is LANE_OF[task.state]:
        return ""
    if task.state is TaskState.DONE:
        return translate("Board", "A task that is done stays done.")
    if any(attempt.state is AttemptState.MERGING for attempt in task.attempts):
        return translate("Board", "This task is being merged.")
    if lane is LANE_OF[task.state]:
        return translate("Board", "Only the tasks in To do have an order.")
    return {
        Lane.TODO: translate("Board", "This task is under way. Cancel it first."),
        Lane.DOING: translate("Board", "A task starts by itself, once it has a member who is free."),
        Lane.REVIEW: translate("Board", "A task comes to review by itself, once its check has passed."),
    }.get(lane, translate("Board", "Only work that has passed its check can be accepted."))
