"""Words the commit message that a merge suggests, and what a member is asked to fix."""

from golutra_py.protocol.merging import MAX_MESSAGE_CHARS, MergeResult, message_naming
from golutra_py.shells.markdown import fenced

_LISTED_FILES = 200


def suggested_message(commit_messages: list[str], files: list[str]) -> str:
    """Return the member's first commit message with the later subjects under it, or else one that names the files."""
    if commit_messages:
        later = "\n".join(f"- {message.splitlines()[0]}" for message in commit_messages[1:])
        return f"{commit_messages[0]}\n\n{later}".strip()[:MAX_MESSAGE_CHARS]
    return message_naming(files)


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
    if problem.outcome == "check_failed" and problem.check:
        return (
            f"Your work was not merged, because this check failed in your folder:\n\n{fenced(check_command)}\n\n"
            f"It ended with exit code {problem.check.exit_code}:\n\n{fenced(problem.check.output)}\n\n"
            "Fix the cause, and run the check again."
        )
    output = problem.reason.worded_detail() if problem.reason else ""
    return f"Your work could not be committed. `git commit` and its hooks said:\n\n{fenced(output)}\n\nFix the cause."
