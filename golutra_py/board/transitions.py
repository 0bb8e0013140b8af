"""Moves tasks from state to state, as rows. It runs no command and awaits nothing.

    waiting -> todo -> doing -> review -> done
                ^        |
                +--------+-> failed

A task's state follows from its attempts (`_judge`). One that is stopped or given back returns to `todo`.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Unpack

from golutra_py.board import wording
from golutra_py.board.admission import Admission
from golutra_py.board.pull_request_rules import PullRequestRules
from golutra_py.chat.handoffs import Handoffs
from golutra_py.chat.router import Router
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import AttemptId, MemberId, MessageId, TaskId, WorkspaceId
from golutra_py.protocol.merging import Flag
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import (
    AT_REST,
    OPEN,
    UNDER_WAY,
    Attempt,
    AttemptAction,
    AttemptState,
    TaskAction,
    TaskSpec,
    TaskState,
    best_first,
    rank_of,
)
from golutra_py.storage.attempts import AttemptFields, Leftover, StoredAttempt
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.store import Store
from golutra_py.storage.task_rules import require_allowed
from golutra_py.storage.tasks import ReadyTask, StoredTask


class Transitions:
    """Moves tasks and attempts from state to state. Call its methods inside a transaction."""

    def __init__(self, store: Store, router: Router, handoffs: Handoffs) -> None:
        self._store = store
        self._tasks = store.tasks
        self._attempts = store.attempts
        self._router = router
        self._handoffs = handoffs
        self._pull_requests = PullRequestRules(store, handoffs)

    def unstarted_state(self, spec: TaskSpec) -> TaskState:
        is_free = all(self._tasks.get(earlier).state is TaskState.DONE for earlier in spec.after)
        return TaskState.TODO if is_free else TaskState.WAITING

    def release_if_ready(self, task: StoredTask) -> None:
        """Let a waiting task go if all before it are done, or say which of them was cancelled."""
        if task.state is TaskState.WAITING:
            cancelled = (one for one in task.spec.after if self._tasks.get(one).state is TaskState.CANCELLED)
            reason = next((Phrase.WAITS_FOR_CANCELLED.code(id=one) for one in cancelled), None)
            reason = task.reason if task.held else reason
            self._tasks.update(task.id, state=self.unstarted_state(task.spec), reason=reason)

    def start_tasks(self, occupied: Collection[MemberId]) -> list[TaskId]:
        """Start each task whose members are free, and return those that only lack their task agents.

        One that waits keeps its members from later tasks.
        """
        taken = {*occupied, *(attempt.member_id for attempt in self._attempts.in_states(OPEN))}
        admission, lacking = Admission(self._store), []
        for task in self._tasks.ready_to_start():
            if taken.isdisjoint(task.member_ids) and admission.admits(task):
                if admission.lacks_agents(task):
                    lacking.append(task.id)
                else:
                    self._start(task)
            taken.update(task.member_ids)
        return lacking

    def adopt(self, task: StoredTask, member_id: MemberId, chain_id: MessageId, description: str) -> None:
        """Start a new task with what its member's worktree holds as the finished work."""
        self._start(ReadyTask(task.id, task.workspace_id, [member_id], 0, None))
        for earlier in self._attempts.left_in_worktree(member_id):
            self._attempts.update(earlier.id, leftover=None)
        [attempt] = self._attempts.of_round(task.id, task.round + 1)
        self.move(
            attempt,
            AttemptState.CHECKING,
            message_id=chain_id,
            description=description,
            is_described_by_user=bool(description),
        )

    def _start(self, task: ReadyTask) -> None:
        round_number = self._tasks.get(task.id).round + 1
        for member_id in task.member_ids:
            self._attempts.add(task.id, round_number, self._store.members.get(member_id))
        self._tasks.update(task.id, state=TaskState.DOING, round=round_number, reason=None, start_commit=None)

    def move(
        self, attempt: StoredAttempt, state: AttemptState, reason: Code | None = None, **fields: Unpack[AttemptFields]
    ) -> None:
        """Change an attempt's state, and its task's with it."""
        self._set(attempt, state, reason, **fields)
        self._judge(self._tasks.get(attempt.task_id))

    def _set(
        self, attempt: StoredAttempt, state: AttemptState, reason: Code | None, **fields: Unpack[AttemptFields]
    ) -> None:
        if state not in (*OPEN, AttemptState.ACCEPTED) and attempt.message_id:
            fields.setdefault("leftover", Leftover.STAYS)
        elif state is not AttemptState.STOPPED:
            fields["leftover"] = None
        if state is AttemptState.ACCEPTED:
            fields["flags"] = [flag for flag in attempt.flags if flag.kind != "stale"]
        self._attempts.move(attempt.id, state, reason, **fields)

    def _judge(self, task: StoredTask) -> None:
        attempts = self._attempts.of_round(task.id, task.round)
        by_state = {attempt.state: attempt for attempt in attempts}
        row = self._store.pull_requests.find(task.id)
        if accepted := by_state.get(AttemptState.ACCEPTED):
            self.stop_rivals(accepted)
            self._end(task, TaskState.DONE, None)
        elif row and row.is_merged:
            self._after_remote_merge(task, attempts)
        elif AttemptState.MERGING in by_state:
            self._tasks.update(task.id, reason=None)
        elif by_state.keys() & UNDER_WAY:
            self._tasks.update(task.id, state=TaskState.DOING, reason=None)
        elif row and (proposed := by_state.get(AttemptState.PROPOSED)):
            self._pull_requests.follow_or_wait(task, proposed, row)
        elif by_state.keys() & AT_REST:
            self._review_or_merge(task)
        elif failed := by_state.get(AttemptState.FAILED):
            self._end(task, TaskState.FAILED, failed.reason)
        elif stopped := by_state.get(AttemptState.STOPPED):
            self._tasks.update(task.id, state=TaskState.TODO, held=True, reason=stopped.reason)
        else:
            self._give_back(task, attempts[-1].reason)

    def _review_or_merge(self, task: StoredTask) -> None:
        stored, described = self._attempts.of_round(task.id, task.round), self._tasks.describe(task.id)
        if described.check and not task.held and self._begin_comparing(stored):
            self._tasks.update(task.id, state=TaskState.DOING, reason=None)
            return
        ranked = best_first([one for one in described.attempts if one.state in AT_REST])
        best, chosen = ranked[0], (one.reason for one in stored if one.asked and one.state in AT_REST)
        obstacle = next(chosen, None) or _doubt_about(ranked, {one.id: one.tree for one in stored})
        # The user did not choose this for an agent's task, so that needs a check that has really run.
        merges = task.spec.merge and (task.creator_id is None or best.passed) and not described.accept_pushes
        if (merges or task.spec.pr) and not (task.held or obstacle):
            self._attempts.move(best.id, AttemptState.MERGING if merges else AttemptState.PUSHING, None, asked=False)
            self._tasks.update(task.id, state=TaskState.DOING, reason=None)
        else:
            self._tasks.update(task.id, state=TaskState.REVIEW, reason=obstacle)

    def _after_remote_merge(self, task: StoredTask, attempts: list[StoredAttempt]) -> None:
        """End a task whose pull request is merged. An attempt that has its member first clears its worktree."""
        begun = next((one for one in attempts if one.state in OPEN and one.message_id), None)
        for attempt in attempts:
            if attempt is not begun:
                self._stop(attempt, Phrase.OTHER_ACCEPTED.code())
        if begun and begun.message_id:
            self._handoffs.stop_chain(begun.message_id)
            self._attempts.move(begun.id, AttemptState.FOLLOWING, None)
            self._tasks.update(task.id, state=TaskState.DOING, reason=None)
        else:
            self._end(task, TaskState.DONE, None)

    def hear_of_pull_request(self, task_id: TaskId) -> None:
        """Act on what has been stored of a task's pull request."""
        task, row = self._tasks.get(task_id), self._store.pull_requests.get(task_id)
        is_proposed = any(one.state is AttemptState.PROPOSED for one in self._attempts.of_round(task.id, task.round))
        if (row.is_merged or is_proposed) and not task.has_ended:
            self._judge(task)
        else:
            self._tasks.announce(task_id)

    def push(self, task: StoredTask, attempt: StoredAttempt, description: str) -> None:
        """Mark the attempt whose work the user wants in a pull request. It takes the place of one that was closed."""
        if row := self._store.pull_requests.find(task.id):
            self._store.pull_requests.update(task.id, fixes=0, failed_commit=None)
        self._tasks.update(task.id, held=False, spec=task.spec.model_copy(update={"pr": True, "merge": False}))
        if description:
            self._attempts.update(attempt.id, description=description, is_described_by_user=True)
        if attempt.has_flag("stale") and attempt.state is AttemptState.PROPOSED and row and row.is_open:
            self.check_again(attempt, asked=False)
        else:
            self.move(attempt, AttemptState.PUSHING, asked=True)

    def stop_rivals(self, attempt: StoredAttempt) -> None:
        for rival in self._attempts.of_round(attempt.task_id, attempt.round):
            if rival.id != attempt.id:
                self._stop(rival, Phrase.OTHER_ACCEPTED.code(), leftover=Leftover.GOES if rival.message_id else None)

    def _begin_comparing(self, attempts: list[StoredAttempt]) -> bool:
        """Have the rivals that have passed meet each other's tests, unless they have as they are now."""
        passed = [one for one in attempts if one.state is AttemptState.PASSED and one.passed and one.new_commit]
        commits = " ".join(one.new_commit or "" for one in passed)
        due = [one for one in passed if one.compared != commits] if len(passed) > 1 else []
        for attempt in due:
            self._attempts.move(attempt.id, AttemptState.COMPARING, attempt.reason, compared=commits)
        return bool(due)

    def check_again(self, attempt: StoredAttempt, *, asked: bool) -> None:
        """Renew the verdict of an attempt that is at rest or has failed. If `asked`, no earlier pass counts."""
        self.move(attempt, AttemptState.CHECKING, asked=asked, passed=None, flags=[])

    def mark_stale(self, attempt: StoredAttempt, *, is_stale: bool) -> None:
        if is_stale != attempt.has_flag("stale"):
            others = [flag for flag in attempt.flags if flag.kind != "stale"]
            self._attempts.update(attempt.id, flags=others + [Flag(kind="stale")] * is_stale)
            self._tasks.announce(attempt.task_id)
            if attempt.state in AT_REST:
                self._judge(self._tasks.get(attempt.task_id))

    def await_commit(self, attempt: StoredAttempt, reason: Code) -> None:
        """Hold a task that has not begun, until the user has committed the work that it builds on."""
        for rival in self._attempts.of_round(attempt.task_id, attempt.round):
            self._stop(rival, reason)
        self._tasks.update(attempt.task_id, awaits_commit=True)
        self._judge(self._tasks.get(attempt.task_id))

    def allowing(self, task: StoredTask, action: AttemptAction, member_id: MemberId | None) -> StoredAttempt:
        """Return the attempt that the user means for an action, or refuse."""
        allowed = {one.id for one in self._tasks.describe(task.id).attempts if action in one.actions}
        attempts = self._attempts_if_allowed(task, "cancel")
        found = [one for one in attempts if one.id in allowed and member_id in (None, one.member_id)]
        if len(found) > 1:
            raise RefusedError(Phrase.NAME_AN_ATTEMPT.code(id=task.id, names=", ".join(one.member for one in found)))
        if not found:
            raise RefusedError(Phrase.NO_SUCH_ATTEMPT.code(id=task.id))
        return found[0]

    def check(self, task: StoredTask) -> None:
        allowed = {one.id for one in self._tasks.describe(task.id).attempts if "check" in one.actions}
        for attempt in self._attempts_if_allowed(task, "check"):
            if attempt.id in allowed:
                self.check_again(attempt, asked=True)

    def answer(self, task: StoredTask, member_id: MemberId | None, text: str) -> None:
        """Give the user's words to an attempt's member, whose work is then checked as at first, with all its tries."""
        attempt = self.allowing(task, "answer", member_id)
        assert attempt.message_id is not None
        self._router.into_chain(self._store.members.get(attempt.member_id), text, attempt.message_id)
        self._tasks.update(task.id, held=False, reason=None)
        self.back_to_work(attempt, sent_back=0, passed=None, flags=[])

    def back_to_work(self, attempt: StoredAttempt, **fields: Unpack[AttemptFields]) -> None:
        """Let an attempt work on the message just queued in its chain. A task agent first waits for a place."""
        if attempt.message_id and (obstacle := Admission(self._store).obstacle_to(attempt)):
            self._handoffs.pause(self._store.deliveries.of_chain(attempt.message_id)[-1], obstacle)
            self.move(attempt, AttemptState.WORKING, obstacle, **fields)
        else:
            self.move(attempt, AttemptState.WORKING, None, **fields)

    def take_up_again(self, delivery: StoredDelivery) -> bool:
        """Go on with the attempt that a usage limit gave back, as its message is queued again.

        Return False if the message is for a task that has ended or gone to another member.
        """
        attempt = self._attempts.of_chain(delivery.chain_id)
        if attempt is None or attempt.state in OPEN:
            return True
        task = self._tasks.get(attempt.task_id)
        is_unclaimed = task.state is TaskState.TODO and not task.spec.member_ids
        is_open = task.round == attempt.round and (is_unclaimed or task.state in (TaskState.DOING, TaskState.REVIEW))
        is_its_last = delivery.is_at_limit and attempt == self._attempts.last_of(delivery.member_id)
        if not (is_open and is_its_last and attempt.state is AttemptState.GIVEN_BACK and attempt.leftover):
            return False
        if is_unclaimed:
            spec = task.spec.model_copy(update={"member_ids": [attempt.member_id]})
            self._tasks.update(task.id, spec=spec, untold=False)
        self.move(attempt, AttemptState.WORKING)
        return True

    def admit_waiting(self) -> None:
        """Give free places to the attempts that wait for one, and note those that the user has let go on."""
        for attempt in self._attempts.in_states((AttemptState.WORKING,)):
            if attempt.reason and attempt.message_id:
                paused = [
                    one
                    for one in self._store.deliveries.of_chain(attempt.message_id)
                    if one.is_paused and not one.asker_id
                ]
                if not (paused and Admission(self._store).obstacle_to(attempt)):
                    for delivery in paused:
                        self._handoffs.release(delivery)
                    self.move(attempt, AttemptState.WORKING)

    def _give_back(self, task: StoredTask, reason: Code | None) -> None:
        spec = task.spec.model_copy(update={"member_ids": []})
        state = self.unstarted_state(spec)
        self._tasks.update(task.id, spec=spec, state=state, reason=reason, untold=task.creator_id is not None)

    def _end(self, task: StoredTask, state: TaskState, reason: Code | None) -> None:
        untold = task.creator_id is not None
        self._tasks.update(task.id, state=state, reason=reason, held=False, awaits_commit=False, untold=untold)
        for dependant in self._tasks.waiting_for(task.id):
            self.release_if_ready(dependant)

    def _stop(self, attempt: StoredAttempt, reason: Code, **fields: Unpack[AttemptFields]) -> None:
        """End an attempt, and its chain, so that no queued message or hand-off takes the work further."""
        if attempt.state in OPEN:
            self._set(attempt, AttemptState.STOPPED, reason, **fields)
            if attempt.message_id:
                self._handoffs.stop_chain(attempt.message_id)
        elif attempt.leftover and fields:
            self._attempts.update(attempt.id, **fields)

    def accept(self, task: StoredTask, member_id: MemberId | None, message: str) -> StoredAttempt:
        """Mark the attempt that is to be merged or pushed, and return it."""
        attempts = self._attempts_if_allowed(task, "accept")
        passed = [one for one in attempts if one.state is AttemptState.PASSED and member_id in (None, one.member_id)]
        if not passed:
            raise RefusedError(Phrase.NOTHING_TO_ACCEPT.code(id=task.id))
        if len(passed) > 1:
            raise RefusedError(Phrase.CHOOSE_AN_ATTEMPT.code(names=", ".join(one.member for one in passed)))
        self._tasks.update(task.id, held=False)
        if message.strip():
            self._attempts.update(passed[0].id, commit_message=message.strip())
        if self._tasks.describe(task.id).accept_pushes:
            self.push(task, passed[0], "")
        else:
            self.move(passed[0], AttemptState.MERGING, asked=True)
        return passed[0]

    def cancel(self, task: StoredTask) -> None:
        """Cancel a task, and the parts that an agent has made of it."""
        for attempt in self._attempts_if_allowed(task, "cancel"):
            self._stop(attempt, Phrase.CANCELLED.code())
        for part in self._tasks.children(task.id):
            if part.state not in (TaskState.DONE, TaskState.CANCELLED):
                self.cancel(part)
        if task.state is not TaskState.CANCELLED:
            self._end(task, TaskState.CANCELLED, None)

    def retry(self, task: StoredTask) -> None:
        """Let a task start again. One that was given back goes to those who last had it."""
        attempts = self._attempts_if_allowed(task, "retry")
        if task.held and any(one.state is AttemptState.PROPOSED for one in attempts):  # there is nothing to do again
            self.let_go(task)
            self._judge(self._tasks.get(task.id))
            return
        self._pull_requests.before_retry(task)
        for attempt in attempts:
            self._stop(attempt, Phrase.CANCELLED.code())
        wanted = task.spec.member_ids or [attempt.member_id for attempt in attempts]
        spec = task.spec.model_copy(update={"member_ids": [one for one in wanted if self._store.members.find(one)]})
        self._tasks.update(task.id, spec=spec, state=self.unstarted_state(spec), untold=False)
        self.let_go(self._tasks.get(task.id))
        for dependant in self._tasks.waiting_for(task.id):
            self.release_if_ready(dependant)

    def resume_all(self, workspace_id: WorkspaceId) -> None:
        for task in self._tasks.unfinished(workspace_id):
            if task.held:
                self.let_go(task)
                if task.state is TaskState.REVIEW:
                    self._judge(self._tasks.get(task.id))

    def let_go(self, task: StoredTask) -> None:
        if task.unconfirmed and task.source:
            reason = Phrase.STRANGERS_TEXT.code(names=", ".join(task.source.strangers))
            self._tasks.update(task.id, held=True, reason=reason)
            return
        if task.held and task.budget_chain_id:
            self._store.chains.update(task.budget_chain_id, used=0, stopped=False)
        self._tasks.update(task.id, held=False, awaits_commit=False, reason=None)
        self.release_if_ready(self._tasks.get(task.id))

    def stop_all(self, workspace_id: WorkspaceId) -> None:
        """Hold every task that could go on by itself. A merge under way ends, or is cancelled, on its own."""
        reason = Phrase.STOPPED_ALL.code()
        for task in self._tasks.unfinished(workspace_id):
            if task.state is TaskState.DOING:
                self._tasks.update(task.id, held=True)
                attempts = self._attempts.of_round(task.id, task.round)
                at_rest = [one for one in attempts if self._pull_requests.stop(one)]
                for attempt in attempts:
                    if attempt not in at_rest and attempt.state not in (*AT_REST, AttemptState.MERGING):
                        self._stop(attempt, reason)
                self._judge(self._tasks.get(task.id))
                if at_rest:
                    self._tasks.update(task.id, reason=reason)
            elif task.state is TaskState.REVIEW and self._tasks.describe(task.id).has_open_pull_request:
                self._tasks.update(task.id, held=True, reason=reason)
            elif task.state in (TaskState.TODO, TaskState.WAITING) and (task.awaits_commit or not task.held):
                self._tasks.update(task.id, held=True, awaits_commit=False, reason=reason)

    def forget_removed_members(self) -> None:
        reason = Phrase.MEMBER_REMOVED.code()
        for attempt in self._attempts.in_states(OPEN):
            if self._store.members.find(attempt.member_id) is None:
                self.move(attempt, AttemptState.GIVEN_BACK, Phrase.GIVEN_BACK.code(reason, name=attempt.member))
        for task in self._tasks.with_removed_members():
            if remaining := [one for one in task.spec.member_ids if self._store.members.find(one)]:
                self._tasks.update(task.id, spec=task.spec.model_copy(update={"member_ids": remaining}))
            else:
                self._give_back(task, reason)

    def tell_creators(self) -> None:
        """Tell agents of their tasks that have ended, in one message for all that ended together."""
        news = defaultdict(list)
        for task in self._tasks.untold():
            news[task.creator_id, self._chain_for_news(task)].append(task)
            self._tasks.update(task.id, untold=False)
        for (creator_id, chain_id), tasks in news.items():
            creator = self._store.members.find(creator_id)
            if creator and chain_id and not self._store.chains.get(chain_id).stopped:
                self._router.from_app(creator, wording.news(tasks), chain_id=chain_id, forced=False)

    def _chain_for_news(self, task: StoredTask) -> MessageId | None:
        """Return the chain in which the task was added or, if its parent has started again since, the new one."""
        attempt = self._attempts.open_for(task.creator_id)
        return (attempt and attempt.task_id == task.parent_id and attempt.message_id) or task.chain_id

    def _attempts_if_allowed(self, task: StoredTask, action: TaskAction) -> list[StoredAttempt]:
        require_allowed(self._tasks.describe(task.id), action)
        return self._attempts.of_round(task.id, task.round)


def _doubt_about(ranked: list[Attempt], trees: dict[AttemptId, str | None]) -> Code | None:
    """Return why the first of these attempts needs a person, if it does."""
    best = ranked[0]
    if Flag(kind="stale") in best.flags:
        return Phrase.TASK_STALE.code()
    tied = [one for one in ranked if rank_of(one, ranked) == 1]
    is_a_choice = len({trees[one.id] for one in tied}) > 1
    return best.reason or (Phrase.TASK_TIE.code(names=", ".join(one.member for one in tied)) if is_a_choice else None)
