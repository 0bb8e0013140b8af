"""The messages that the board sends to members."""

from golutra_py.protocol.phrases import english
from golutra_py.protocol.tasks import TaskState
from golutra_py.shells.markdown import fenced
from golutra_py.storage.tasks import StoredTask

_ENDINGS = {
    TaskState.DONE: "is done",
    TaskState.FAILED: "has failed and waits for the user",
    TaskState.CANCELLED: "was cancelled",
}
_RULE = (
    "Add tests freely. If you change existing tests or what the check runs, it also runs with the old versions, and "
    "work that passes only with yours waits for the user's review."
)
_WAY_OUT = "If you cannot do it, or a test contradicts the task, call `update_task` with `blocked` and say why."


def assignment(task: StoredTask, check: str, remarks: list[str]) -> str:
    """Return the message that gives a member a task."""
    source = f", from {task.creator}" if task.creator else ""
    ending = "When you end your turn, the task counts as finished"
    ending += (
        f" if this check passes on a clean checkout with your work:\n\n{fenced(check)}\n\n{_RULE}" if check else "."
    )
    blocked = f"Do not merge or push. {_WAY_OUT}"
    parts = (f"**Task {task.id}{source}: {task.spec.title}**", task.spec.body, ending, blocked, *remarks)
    return "\n\n".join(filter(None, parts))


def earlier_work(*, in_folder: bool, branch: str | None) -> list[str]:
    if in_folder:
        return ["You have worked on this task before, and that work is still in your folder."]
    return [f"Earlier work on this task is on the branch `{branch}`."] if branch else []


def sent_back(task: StoredTask, request: str) -> str:
    return f"Task {task.id} is not finished. {request}\n\nThe check runs again when you end your turn. {_WAY_OUT}"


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
