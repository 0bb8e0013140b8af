"""The rules for a task that has a pull request, as rows. They run no command and await nothing."""

from golutra_py.board import news
from golutra_py.chat.handoffs import Handoffs
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import CommentState
from golutra_py.protocol.tasks import AttemptState, TaskState
from golutra_py.storage.attempts import StoredAttempt
from golutra_py.storage.pull_requests import StoredPullRequest
from golutra_py.storage.store import Store
from golutra_py.storage.tasks import StoredTask


class PullRequestRules:
    """What `Transitions` does about a pull request. Call its methods inside a transaction."""

    def __init__(self, store: Store, handoffs: Handoffs) -> None:
        self._store = store
        self._handoffs = handoffs

    def follow_or_wait(self, task: StoredTask, attempt: StoredAttempt, row: StoredPullRequest) -> None:
        """Have a proposed attempt take in its pull request's news, if it has any and nothing stands in the way."""
        tasks, obstacle = self._store.tasks, Phrase.TASK_STALE.code() if attempt.has_flag("stale") else attempt.reason
        if task.held:
            tasks.update(task.id, state=TaskState.REVIEW)
        elif row.is_open and not obstacle and self._has_news(attempt, row):
            self._store.attempts.move(attempt.id, AttemptState.FOLLOWING, None, asked=False)
            tasks.update(task.id, state=TaskState.DOING, reason=None)
        else:
            reason = news.why_it_needs_you(row, self._store.pull_requests)
            tasks.update(task.id, state=TaskState.REVIEW, reason=reason if row.is_closed else obstacle or reason)

    def before_retry(self, task: StoredTask) -> None:
        """Let a task that starts again forget a closed pull request. Refuse if another task has taken its own."""
        table = self._store.pull_requests
        if (row := table.find(task.id)) and row.is_closed:
            table.delete(task.id)
        elif row and row.shown:
            table.require_unfollowed(row.shown.url, task.id)
            table.update(task.id, fixes=0, failed_commit=None)

    def stop(self, attempt: StoredAttempt) -> bool:
        """Put an attempt that pushes or follows back to rest, since its member has nothing to do again."""
        row = self._store.pull_requests.find(attempt.task_id)
        if attempt.state is AttemptState.PUSHING:  # the user's choice among rivals must not be made again by us
            reason = Phrase.STOPPED_ALL.code() if attempt.asked else None
            self._store.attempts.move(attempt.id, AttemptState.PASSED, reason)
            return True
        if attempt.state is AttemptState.FOLLOWING and row and not row.is_merged:
            self._store.attempts.move(attempt.id, AttemptState.PROPOSED, None)
            return True
        return False

    def _has_news(self, attempt: StoredAttempt, row: StoredPullRequest) -> bool:
        is_unpushed = attempt.new_commit != row.taken  # it was closed for a while
        # Comments come first, so that a bot's are paid for also when they travel with other news.
        return bool(self._has_comments(attempt) or is_unpushed or news.needs_git(row) or news.checks_to_fix(row))

    def _has_comments(self, attempt: StoredAttempt) -> bool:
        """Say whether comments are due. Those of bots alone cost a hand-off, or else wait for the user."""
        due, chain_id = self._store.pull_requests.comments(attempt.task_id, CommentState.DUE), attempt.message_id
        if due and chain_id and not all(one.is_from_bot for one in due):
            self._handoffs.resume_chain(chain_id)
        elif due and chain_id and self._handoffs.charge(chain_id):
            self._store.pull_requests.move_comments(attempt.task_id, (one.key for one in due), CommentState.WAITING)
            return False
        return bool(due)
