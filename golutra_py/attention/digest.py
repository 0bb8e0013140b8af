"""Gathers what has happened in all workspaces since a moment. No model is asked."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime

from golutra_py.attention.attention import Attention
from golutra_py.members.teams import Teams
from golutra_py.protocol.attention import DIGEST_ITEMS, AttentionEntry, Digest, DigestItem, TaskName, WorkspaceCost
from golutra_py.protocol.ids import TaskId
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tasks import AttemptState, TaskState
from golutra_py.storage.store import Store
from golutra_py.work.sizes import Sizes


async def digest_of(store: Store, teams: Teams, attention: Attention, sizes: Sizes, seconds: float) -> Digest:
    since, workspaces = time.time() - seconds, store.workspaces.recent()
    await sizes.until_known([workspace.id for workspace in workspaces])
    spending = await store.digest.spending(since)
    chats = [chat for workspace in workspaces for chat in store.conversations.of_workspace(workspace.id)]
    waiting = [_waiting(store, entry) for entry in attention.entries()]
    unanswered = {one.message_id for one in waiting}
    failed = [one for one in _failed_messages(store, since) if one.message_id not in unanswered]
    return Digest(
        done=_newest([*_tasks(store, TaskState.DONE, since), *_merges(store, since)]),
        failed=_newest([*_tasks(store, TaskState.FAILED, since), *failed]),
        waiting=waiting,
        unmerged=[*_unmerged(store, teams)],
        cost=round(sum(one.known_cost for one in spending), 8) if all(one.is_whole for one in spending) else None,
        cost_is_estimate=any(one.is_estimate for one in spending),
        costs=[
            WorkspaceCost(workspace=store.workspaces.get(one.workspace_id), known_cost=one.known_cost)
            for one in spending
        ],
        unread=sum(chat.unread for chat in chats if not chat.muted),
    )


def _newest(items: list[DigestItem]) -> list[DigestItem]:
    return sorted(items, key=lambda one: one.at.timestamp() if one.at else 0, reverse=True)[:DIGEST_ITEMS]


def _moment(seconds: float | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _task_name(store: Store, task_id: TaskId) -> TaskName:
    return TaskName(id=task_id, title=store.tasks.get(task_id).spec.title)


def _tasks(store: Store, state: TaskState, since: float) -> Iterator[DigestItem]:
    for task_id, at in store.digest.tasks_that_became(state, since, DIGEST_ITEMS):
        task = store.tasks.describe(task_id)
        ending = AttemptState.ACCEPTED if state is TaskState.DONE else AttemptState.FAILED
        last = next((one for one in task.attempts if one.state is ending), None)
        if state is TaskState.FAILED:
            text = task.reason or Phrase.TASK_FAILED.code()
        elif task.target and last and last.new_commit:
            text = Phrase.TASK_MERGED.code(task.pull_request.url if task.pull_request else "", branch=task.target)
        else:
            text = Phrase.TASK_DONE.code()
        yield DigestItem(
            workspace=store.workspaces.get(task.workspace_id),
            text=text,
            at=_moment(at),
            member=last.member if last else None,
            task=TaskName(id=task.id, title=task.title),
        )


def _merges(store: Store, since: float) -> Iterator[DigestItem]:
    for one in store.digest.merges(since, DIGEST_ITEMS):
        yield DigestItem(
            workspace=store.workspaces.get(one.workspace_id),
            text=Phrase.WORK_MERGED.code(branch=one.branch, commit=one.commit[:7]),
            at=_moment(one.at),
            member=one.member,
            member_id=one.member_id if store.members.find(one.member_id) else None,
        )


def _failed_messages(store: Store, since: float) -> Iterator[DigestItem]:
    for turn in filter(None, map(store.turns.find, store.digest.failed_turns(since, DIGEST_ITEMS))):
        delivery, member = store.deliveries.find(turn.delivery_id), store.members.find(turn.member_id)
        if delivery and delivery.reason and member:
            yield DigestItem(
                workspace=store.workspaces.get(member.workspace_id),
                text=delivery.reason,
                at=_moment(turn.ended_at),
                member=member.name,
                member_id=member.id,
                conversation_id=store.messages.conversation_of(delivery.message_id),
                message_id=delivery.message_id,
            )


def _waiting(store: Store, entry: AttentionEntry) -> DigestItem:
    return DigestItem(
        workspace=store.workspaces.get(entry.workspace_id),
        text=entry.text or Phrase.UNKNOWN_SCREEN.code(),
        at=entry.since,
        member=entry.member.name if entry.member else None,
        member_id=entry.member.id if entry.member else None,
        task=entry.task,
        conversation_id=entry.conversation_id,
        message_id=entry.message_id,
    )


def _unmerged(store: Store, teams: Teams) -> Iterator[DigestItem]:
    for workspace in store.workspaces.recent():
        for member in (one.describe() for one in teams.members(workspace.id)):
            if member.size and member.size.files:
                attempt = store.attempts.in_folder_of(member.id)
                yield DigestItem(
                    workspace=workspace,
                    text=Phrase.UNMERGED_WORK.code(**member.size.model_dump()),
                    member=member.name,
                    member_id=member.id,
                    task=_task_name(store, attempt.task_id) if attempt else None,
                )
