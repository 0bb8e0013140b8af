"""What the stored news of a pull request calls for: a step of its attempt, or the user."""

from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.pull_requests import CommentState, RemoteCheck
from golutra_py.storage.pull_requests import PullRequestTable, StoredPullRequest

FIXES_AT_MOST = 2


def failed_checks(row: StoredPullRequest) -> list[RemoteCheck]:
    """Return those that have failed on the commit that the work stands at."""
    return [run for run in row.shown.runs if run.state == "failed" and run.commit == row.taken] if row.shown else []


def checks_to_fix(row: StoredPullRequest) -> list[RemoteCheck]:
    return failed_checks(row) if row.fixes < FIXES_AT_MOST and row.failed_commit != row.taken else []


def is_fixed(row: StoredPullRequest) -> bool:
    """Say whether all checks pass. Those that had failed must be among them: a quick one may be the first to show."""
    runs = [run for run in row.shown.runs if run.commit == row.taken] if row.shown else []
    return all(run.state == "passed" for run in runs) and {run.name for run in runs}.issuperset(row.fixing)


def needs_git(row: StoredPullRequest) -> bool:
    """Say whether its branch may have moved or met a conflict. The forge's word may be late, so git decides."""
    is_odd = row.shown is not None and (row.shown.commit != row.taken or row.base_commit != "")
    return is_odd and row.position != row.looked_at


def why_it_needs_you(row: StoredPullRequest, table: PullRequestTable) -> Code | None:
    if row.is_closed:
        return Phrase.PULL_REQUEST_CLOSED.code()
    if failed := failed_checks(row):
        return Phrase.PULL_REQUEST_CHECKS_FAIL.code("\n".join(run.name for run in failed))
    if table.comments(row.id, CommentState.WAITING):
        return Phrase.PULL_REQUEST_COMMENTS_WAIT.code()
    return row.needs_you
