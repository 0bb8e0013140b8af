"""Says how a task or an attempt stands, in the user's language."""

from collections.abc import Mapping
from typing import NamedTuple

from golutra_py.gui.language.wording import translate, worded
from golutra_py.protocol.ids import MemberId, TaskId
from golutra_py.protocol.models import Member, Status
from golutra_py.protocol.tasks import Attempt, AttemptState, Task, TaskState


class Remark(NamedTuple):
    text: str
    color: str = "text_muted"  # a design token


def numbers_label(task_ids: list[TaskId]) -> str:
    return ", ".join(f"#{task_id}" for task_id in task_ids)


def attempt_status(attempt: Attempt, members: Mapping[MemberId, Member]) -> Remark:
    member = members.get(attempt.member_id)
    if attempt.is_under_way and member and member.status is Status.NEEDS_YOU:
        return Remark(translate("Board", "{name} needs you").format(name=member.name), "warning")
    if attempt.state is AttemptState.PREPARING and member and member.status is Status.DND:
        return Remark(translate("Board", "Waits: do not disturb"))
    if attempt.state is AttemptState.WORKING and attempt.sent_back:
        return Remark(translate("Board", "Fixing, try {number}").format(number=attempt.sent_back + 1), "accent")
    return {
        AttemptState.PREPARING: Remark(translate("Board", "Preparing"), "accent"),
        AttemptState.WORKING: Remark(translate("Board", "Working"), "accent"),
        AttemptState.CHECKING: Remark(translate("Board", "Checking"), "accent"),
        AttemptState.PASSED: Remark(translate("Board", "Ready")),
        AttemptState.MERGING: Remark(translate("Board", "Merging"), "accent"),
        AttemptState.ACCEPTED: Remark(translate("Board", "Accepted"), "success"),
        AttemptState.FAILED: Remark(translate("Board", "Failed"), "danger"),
        AttemptState.GIVEN_BACK: Remark(translate("Board", "Given back"), "warning"),
        AttemptState.STOPPED: Remark(
            translate("Board", "Set aside") if attempt.aside_branch else translate("Board", "Stopped")
        ),
    }[attempt.state]


def task_status(task: Task, tasks: Mapping[TaskId, Task], members: Mapping[MemberId, Member]) -> Remark:
    """Return what is happening to the task, or why nothing is."""
    if under_way := [attempt_status(each, members) for each in task.attempts if each.is_under_way]:
        return next((each for each in under_way if each.color == "warning"), under_way[0])
    if task.needs_you:
        return Remark(worded(task.why_it_needs_you), "danger" if task.state is TaskState.FAILED else "warning")
    if task.state is TaskState.WAITING:
        earlier = [each for each in task.after if each not in tasks or tasks[each].state is not TaskState.DONE]
        return Remark(translate("Board", "Waits for {tasks}").format(tasks=numbers_label(earlier)))
    if task.state is TaskState.TODO:
        return Remark(translate("Board", "Queued") if task.members else translate("Board", "No member yet"))
    if task.state is TaskState.CANCELLED:
        return Remark(translate("Board", "Cancelled"))
    name = next((each.member for each in task.attempts if each.state is AttemptState.ACCEPTED), "")
    return Remark(translate("Board", "Done by {name}").format(name=name) if name else "")


def check_result(attempts: list[Attempt]) -> Remark:
    """Return how the attempts' last checks ended. Its text is empty if none has run."""
    results = [each.passed for each in attempts if each.passed is not None]
    color = "success" if any(results) else "danger"
    if not results:
        return Remark("")
    if len(attempts) > 1:
        return Remark(
            translate("Board", "{count}/{total} passed").format(count=sum(results), total=len(attempts)), color
        )
    return Remark(translate("Board", "Passed") if results[0] else translate("Board", "Not passed"), color)
