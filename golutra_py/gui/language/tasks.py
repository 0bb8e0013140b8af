"""Says how a task or an attempt stands, in the user's language."""

from collections.abc import Mapping

from golutra_py.gui.language.pull_requests import pull_request_status
from golutra_py.gui.language.remark import Remark
from golutra_py.gui.language.wording import gist, translate, worded
from golutra_py.protocol.ids import MemberId, TaskId
from golutra_py.protocol.models import Member, Status
from golutra_py.protocol.phrases import Code, Phrase, phrase_of
from golutra_py.protocol.tasks import Attempt, AttemptState, Task, TaskState, best_first, rank_of


def numbers_label(task_ids: list[TaskId]) -> str:
    return ", ".join(f"#{task_id}" for task_id in task_ids)


def attempt_status(attempt: Attempt, members: Mapping[MemberId, Member]) -> Remark:
    member = members.get(attempt.member_id)
    if attempt.is_under_way and member and member.status is Status.NEEDS_YOU:
        return Remark(translate("Board", "{name} needs you").format(name=member.name), "warning")
    if attempt.trouble:
        return Remark(worded(attempt.trouble).partition("\n")[0])
    if attempt.state is AttemptState.PREPARING and member and member.status is Status.DND:
        return Remark(translate("Board", "Waits: do not disturb"))
    if attempt.state is AttemptState.WORKING and attempt.sent_back:
        return Remark(translate("Board", "Fixing, try {number}").format(number=attempt.sent_back + 1), "accent")
    if attempt.state is AttemptState.PASSED and attempt.flags:
        return Remark(translate("Board", "Needs a look"), "warning")
    return {
        AttemptState.PREPARING: Remark(translate("Board", "Preparing"), "accent"),
        AttemptState.WORKING: Remark(translate("Board", "Working"), "accent"),
        AttemptState.CHECKING: Remark(translate("Board", "Checking"), "accent"),
        AttemptState.COMPARING: Remark(translate("Board", "Running rivals' tests"), "accent"),
        AttemptState.UNCHECKED: Remark(translate("Board", "Waits for you"), "warning"),
        AttemptState.PASSED: Remark(translate("Board", "Ready")),
        AttemptState.MERGING: Remark(translate("Board", "Merging"), "accent"),
        AttemptState.PUSHING: Remark(translate("Board", "Pushing"), "accent"),
        AttemptState.PROPOSED: Remark(translate("Board", "In a pull request")),
        AttemptState.FOLLOWING: Remark(translate("Board", "Reading the pull request's news"), "accent"),
        AttemptState.ACCEPTED: Remark(translate("Board", "Accepted"), "success"),
        AttemptState.FAILED: Remark(translate("Board", "Failed"), "danger"),
        AttemptState.GIVEN_BACK: Remark(translate("Board", "Given back"), "warning"),
        AttemptState.STOPPED: Remark(
            translate("Board", "Set aside") if attempt.aside_branch else translate("Board", "Stopped")
        ),
    }[attempt.state]


def standing(attempt: Attempt, task: Task, members: Mapping[MemberId, Member]) -> Remark:
    """Return an attempt's status and, once the user has to choose among several, its place."""
    status = attempt_status(attempt, members)
    choices = [each for each in task.attempts if each.state is AttemptState.PASSED]
    if task.state is not TaskState.REVIEW or attempt not in choices or len(choices) < 2:
        return status
    ranks = [rank_of(each, task.attempts) for each in choices]
    rank = rank_of(attempt, task.attempts)
    text = translate("Board", "Tied for place {rank}") if ranks.count(rank) > 1 else translate("Board", "Place {rank}")
    return status._replace(text=text.format(rank=rank))


def task_status(task: Task, tasks: Mapping[TaskId, Task], members: Mapping[MemberId, Member]) -> Remark:
    """Return what is happening to the task, or why nothing is."""
    if under_way := [attempt_status(each, members) for each in task.attempts if each.is_under_way]:
        return next((each for each in under_way if each.color == "warning"), under_way[0])
    if task.needs_you and task.reason and phrase_of(task.reason) is Phrase.TASK_EMPTY:
        name, words = task.reason.arguments["name"], gist(task.reason.worded_detail())
        silent = translate("Board", "{name} has changed nothing.").format(name=name)
        return Remark(f"{name}: {words}" if words else silent, "warning")
    if task.needs_you and task.reason and phrase_of(task.reason) is Phrase.TASK_TIE:  # in words that fit on a card
        return Remark(translate("Board", "A tie: {names}. Choose one.").format_map(task.reason.arguments), "warning")
    if not task.reason and (clash := next((one for each in task.attempts for one in each.clashes), None)):
        with_task, with_branch = (
            translate("Board", "Conflicts with #{id}"),
            translate("Board", "Conflicts with {branch}"),
        )
        text = (with_task if clash.task_id else with_branch).format(id=clash.task_id, branch=task.target)
        others = [
            one.task_id for each in task.attempts for one in each.clashes if one.task_id not in (None, clash.task_id)
        ]
        more = "".join(f", #{each}" for each in dict.fromkeys(others))
        return Remark(f"{text}{more}: {', '.join(clash.paths)}", "warning")
    if task.needs_you:
        return Remark(worded(task.why_it_needs_you), "danger" if task.state is TaskState.FAILED else "warning")
    if task.pull_request and task.state in (TaskState.REVIEW, TaskState.DONE):
        return pull_request_status(task.pull_request)
    if task.state is TaskState.WAITING:
        earlier = [each for each in task.after if each not in tasks or tasks[each].state is not TaskState.DONE]
        return Remark(translate("Board", "Waits for {tasks}").format(tasks=numbers_label(earlier)))
    if task.state is TaskState.TODO and task.agents:
        return Remark(worded(task.waits_for)) if task.waits_for else Remark(translate("Board", "Preparing"), "accent")
    if task.state is TaskState.TODO:
        return Remark(translate("Board", "Queued") if task.members else translate("Board", "No member yet"))
    if task.state is TaskState.CANCELLED:
        return Remark(translate("Board", "Cancelled"))
    name = next((each.member for each in task.attempts if each.state is AttemptState.ACCEPTED), "")
    return Remark(translate("Board", "Done by {name}").format(name=name) if name else "")


def check_result(attempts: list[Attempt]) -> Remark:
    """Return how the attempts' last checks ended. Its text is empty if none has run."""
    verdicts = [verdict for each in best_first(attempts) if (verdict := _verdict(each)).text]
    colors = [each.color for each in verdicts]
    if len(attempts) > 1 and ("success" in colors or set(colors) == {"danger"}):
        text = translate("Board", "{count}/{total} passed").format(count=colors.count("success"), total=len(attempts))
        return Remark(text, "success" if "success" in colors else "danger")
    return verdicts[0] if verdicts else Remark("")


def _verdict(attempt: Attempt) -> Remark:
    """Return how its last check ended. Only a pass with nothing against it is called one."""
    flags = {flag.kind for flag in attempt.flags}
    cases = (
        ("stale" in flags, translate("Board", "Out of date"), "warning"),
        ("empty" in flags, translate("Board", "No changes"), "warning"),
        (attempt.state is AttemptState.UNCHECKED, translate("Board", "Not checked"), "warning"),
        (attempt.passed is False, translate("Board", "Not passed"), "danger"),
        ("tests_changed" in flags, translate("Board", "Tests changed"), "warning"),
        ("flaky" in flags, translate("Board", "Flaky"), "warning"),
        (attempt.passed, translate("Board", "Passed"), "success"),
    )
    return next((Remark(text, color) for applies, text, color in cases if applies), Remark(""))


def doubts_about(attempt: Attempt) -> list[str]:
    """Return what the user should know before they judge an attempt: each flag, and why it has come to rest."""
    reason = worded(attempt.reason)
    codes: dict[str, Code] = {
        "stale": Phrase.TASK_STALE.code(),
        "base_fails": Phrase.BASE_FAILS.code(),
        "flaky": Phrase.FLAKY.code(),
        "tests_changed": Phrase.TESTS_CHANGED.code(),
    }
    flagged = [
        "\n".join([sentence, *flag.paths])
        for flag in attempt.flags
        if flag.kind in codes and (sentence := worded(codes[flag.kind])) not in reason
    ]
    return [*flagged, *filter(None, [reason]), *(worded(clash.warning) for clash in attempt.clashes)]
