"""Words commit messages, and what a member is asked to fix."""

import re

from golutra_py.protocol.merging import MAX_MESSAGE_CHARS, MergeResult
from golutra_py.protocol.pull_requests import MAX_DESCRIPTION_CHARS
from golutra_py.shells.markdown import fenced

DESCRIPTION_MARK = "pull-request"
_LISTED_FILES = 200
_SUBJECT_CHARS = 120
_CONVENTIONAL = re.compile(r"[a-z]+(\([^)]*\))?!?: ")
_BLOCK = re.compile(r"^ *(`{3,})([\w-]*) *\n(.*?)\n *\1 *$", re.MULTILINE | re.DOTALL)


def joined_messages(messages: list[str]) -> str:
    """Return the first of some commits' messages, with the later subjects under it."""
    later = "\n".join(f"- {message.splitlines()[0]}" for message in messages[1:])
    return f"{messages[0]}\n\n{later}".strip()[:MAX_MESSAGE_CHARS] if messages else ""


def in_style(message: str, subjects: list[str]) -> str:
    """Return a message that no agent wrote with a type before it, if most of the project's have one."""
    return conventional(message) if 2 * sum(map(bool, map(_CONVENTIONAL.match, subjects))) > len(subjects) else message


def conventional(message: str) -> str:
    if not message or _CONVENTIONAL.match(message):
        return message
    return f"{'fix' if message.lower().startswith('fix') else 'feat'}: {message[0].lower()}{message[1:]}"


def commit_style(subjects: list[str]) -> str:
    """Return the request for a commit message, as the end of a sentence."""
    ask = "the commit message for your work, in a code block marked `commit`"
    return f"{ask}, in the style of the project's log:\n\n{fenced(chr(10).join(subjects))}" if subjects else f"{ask}."


def request_for_message(subjects: list[str], refusal: str) -> str:
    refused = f"A hook refused the last commit message:\n\n{fenced(refusal)}\n\n" if refusal else ""
    return f"{refused}Change no file, and do not commit. Answer with only {commit_style(subjects)}"


def commit_message_in(reply: str, *, was_asked: bool = False) -> str:
    """Return the commit message in an agent's reply, or nothing. One that `was_asked` for only that may be unmarked."""
    blocks = [(kind, text) for _, kind, text in _BLOCK.findall(reply) if kind != DESCRIPTION_MARK]
    found = [text for kind, text in blocks if kind == "commit"] or [text for _, text in blocks if was_asked]
    subject = reply.strip().partition("\n")[0]
    if not found and was_asked and " " in subject and len(subject) <= _SUBJECT_CHARS and subject[-1] not in ".:?!":
        found = [reply]
    return found[-1].replace("\0", "").strip()[:MAX_MESSAGE_CHARS] if found else ""


def description_in(reply: str) -> str:
    """Return the title and the text of a pull request in an agent's reply, or nothing."""
    found = [text for _, kind, text in _BLOCK.findall(reply) if kind == DESCRIPTION_MARK]
    return found[-1].replace("\0", "").strip()[:MAX_DESCRIPTION_CHARS] if found else ""


def without_commit_message(reply: str) -> str:
    """Return a reply without the commit message and the description that it was asked to end with."""
    return _BLOCK.sub(lambda block: "" if block[2] in ("commit", DESCRIPTION_MARK) else block[0], reply).strip()


def request_to_resolve(conflicts: list[str], branch: str) -> str:
    if not conflicts:
        return f"The branch `{branch}` is now merged into your worktree. Check that your work still holds."
    listed = fenced("\n".join(conflicts[:_LISTED_FILES]))
    return (
        f"Merging the branch `{branch}` into your worktree left conflicts in these files:\n\n{listed}\n\n"
        "Resolve them so that both sides' changes work, and remove every conflict marker. Where a file has no "
        "markers, since it is binary or one side deleted it, record your choice with `git add` or `git rm`. "
        "Do not abort the merge. You need not commit."
    )


def request_to_fix(problem: MergeResult, check_command: str) -> str:
    """Return the message for a failed check, or for a commit that a hook refused."""
    said = problem.reason.worded_detail() if problem.reason else ""
    if problem.outcome != "check_failed" or problem.check is None:
        return f"Your work could not be committed. `git commit` and its hooks said:\n\n{fenced(said)}\n\nFix the cause."
    start = (
        f"The check failed.\n\nIt ran on a clean checkout of the branch with your work:\n\n{fenced(check_command)}\n\n"
    )
    if problem.check.exit_code == 0:
        return f"{start}{fenced(str(problem.reason))}\n\nRun it in your folder, and put those files right."
    output = f"It ended with exit code {problem.check.exit_code}:\n\n{fenced(problem.check.output)}\n\n"
    return f"{start}{output}{fenced(said) + chr(10) * 2 if said else ''}Fix the cause."
