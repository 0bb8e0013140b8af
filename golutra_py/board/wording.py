"""The messages that the board sends to members."""

from golutra_py.protocol.merging import CommandResult
from golutra_py.protocol.phrases import english
from golutra_py.protocol.tasks import TaskState
from golutra_py.shells.markdown import fenced
from golutra_py.storage.tasks import StoredTask

_ENDINGS = {
    TaskState.DONE: "is done",
    TaskState.FAILED: "has failed and waits for the user",
    TaskState.CANCELLED: "was cancelled",
}


def assignment(task: StoredTask, check: str, remarks: list[str]) -> str:
    """Return the message that gives a member a task."""
    source = f", from {task.creator}" if task.creator else ""
    ending = "When you end your turn, the task counts as finished"
    ending += f" if this check passes in your folder:\n\n{fenced(check)}" if check else "."
    blocked = "Do not merge or push. If you cannot do it, call `update_task` with `blocked` and say why."
    parts = (f"**Task {task.id}{source}: {task.spec.title}**", task.spec.body, *remarks, ending, blocked)
    return "\n\n".join(filter(None, parts))


def earlier_work(*, in_folder: bool, branch: str | None) -> list[str]:
    if in_folder:
        return ["You have worked on this task before, and that work is still in your folder."]
    return [f"Earlier work on this task is on the branch `{branch}`."] if branch else []


def check_failed(task: StoredTask, check: str, result: CommandResult) -> str:
    return (
        f"Task {task.id} is not finished: its check failed with exit code {result.exit_code}.\n\n"
        f"{fenced(check)}\n\n{fenced(result.output)}\n\nFix the cause. The check runs again when you end your turn."
    )


def after_restart(task: StoredTask) -> str:
    return (
        f"The app was restarted while you had task {task.id}. Go on with it from where it stands, and do nothing "
        "twice. If you do not remember it, `list_tasks` has its text."
    )


def news(tasks: list[StoredTask]) -> str:
    """Return the message that tells an agent how the tasks that it added have ended."""

    def paragraph(task: StoredTask) -> str:
        ending = _ENDINGS.get(task.state, "was given back, and has no member now")
        reason = "" if task.state is TaskState.DONE else english(task.reason)
        note = f"Its note: {task.note}" if task.note and task.note not in reason else ""
        return " ".join(filter(None, (f"Task {task.id} ({task.spec.title}) {ending}.", reason, note)))

    return "\n\n".join(map(paragraph, tasks))
