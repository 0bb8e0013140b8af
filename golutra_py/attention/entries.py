"""Turns a member, a task or a paused chain into its entry of the attention list. The list sets `since`."""

import hashlib
from datetime import UTC, datetime

from golutra_py.protocol.attention import AttentionAction, AttentionEntry, TaskName
from golutra_py.protocol.models import Member, Wait
from golutra_py.protocol.tasks import Task
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.store import Store

_UNKNOWN = datetime.fromtimestamp(0, UTC)


def of_member(store: Store, member: Member) -> list[AttentionEntry]:
    """Return an entry for each of its waits. In each, the member is shown with that one alone."""
    first = [_of_wait(store, member, member.waits)] if member.waits else []
    apart = {"question": None, "at_limit": False}
    return first + [_of_wait(store, member.model_copy(update=apart | {"waits": one}), one) for one in member.also_waits]


def _of_wait(store: Store, member: Member, wait: Wait) -> AttentionEntry:
    question, message = member.question, store.messages.find(wait.message_id)
    delivery = next((one for one in message.deliveries if one.id == wait.delivery_id), None) if message else None
    allowed: dict[AttentionAction, object] = {
        "answer": question and question.options,
        "reply": wait.kind == "question",
        "continue_with": member.at_limit or (delivery and delivery.at_limit),
        "resume_at_reset": delivery and "resume_at_reset" in delivery.actions,
        "send": delivery and "send" in delivery.actions,
        "dismiss": True,
    }
    # A question's id changes with each redraw, so its words tell one dialog from the next.
    about = (question.text, question.diff, question.number) if question else (wait.text.name, wait.message_id)
    chat = question or message
    return AttentionEntry(
        key=f"{wait.kind.replace('_', '-')}-{member.id}-{hashlib.sha256(repr(about).encode()).hexdigest()[:8]}",
        kind=wait.kind,
        workspace_id=member.workspace_id,
        member=member,
        text=wait.text,
        since=_UNKNOWN,
        conversation_id=chat.conversation_id if chat else store.conversations.direct_chat_id(member.id),
        message_id=wait.message_id,
        delivery_id=wait.delivery_id,
        actions=[action for action, applies in allowed.items() if applies],
    )


def of_task(task: Task) -> AttentionEntry:
    can_retry = "retry" in task.actions and "accept" not in task.actions and not task.unconfirmed
    last_attempt = max((one.id for one in task.attempts), default=0)
    return AttentionEntry(
        key=f"task-{task.id}-{task.state}-{last_attempt}",
        kind="task",
        workspace_id=task.workspace_id,
        task=TaskName(id=task.id, title=task.title),
        text=task.why_it_needs_you,
        since=_UNKNOWN,
        actions=["review", "retry", "dismiss"] if can_retry and task.state != "review" else ["review", "dismiss"],
    )


def of_paused(store: Store, delivery: StoredDelivery, member: Member) -> AttentionEntry:
    return AttentionEntry(
        key=f"chain-{delivery.id}",
        kind="limit",
        workspace_id=member.workspace_id,
        member=member,
        text=delivery.reason,
        since=_UNKNOWN,
        conversation_id=store.messages.conversation_of(delivery.message_id),
        message_id=delivery.message_id,
        delivery_id=delivery.id,
        actions=["send", "dismiss"],
    )
