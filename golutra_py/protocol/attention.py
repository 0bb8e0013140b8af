"""The one list of all that waits for the user, and the page of what happened while they were away."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat

from golutra_py.protocol.ids import ConversationId, DeliveryId, MemberId, MessageId, TaskId, WorkspaceId
from golutra_py.protocol.models import Member, Workspace
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request, StartsMembers

AttentionKind = Literal["card", "question", "limit", "sign_in", "task", "check"]
"""A `limit` is a usage limit, a budget or a paused chain. A `question` ends a reply, while a `card` is a dialog."""

DirectAction = Literal["send", "resume_at_reset", "retry", "dismiss"]
"""`ActOnAttention` does these. `send` and `resume_at_reset` are those of its delivery, and `retry` that of its task."""

AttentionAction = Literal["answer", "reply", "continue_with", "review"] | DirectAction
"""The others need more from the user: `AnswerQuestion`, `ReplyToAttention`, `ContinueWith`, or a look at the task."""


class TaskName(BaseModel):
    id: TaskId
    title: str


class AttentionEntry(BaseModel):
    """Something that waits for the user."""

    key: str  # letters, digits and dashes; the same for as long as it waits
    kind: AttentionKind
    workspace_id: WorkspaceId
    member: Member | None = None
    task: TaskName | None = None
    text: Code | None  # why it waits. For a question, the detail is the end of the reply.
    since: datetime
    conversation_id: ConversationId | None = None
    message_id: MessageId | None = None
    delivery_id: DeliveryId | None = None
    is_muted: bool = False  # its conversation is
    actions: list[AttentionAction] = []


class ListAttention(Request[list[AttentionEntry]]):
    """All that waits for the user, in every workspace: members, then tasks, each with the oldest first."""


class _OnEntry(StartsMembers):
    key: str = Field(max_length=100)


class ActOnAttention(Request[None], _OnEntry):
    """Does one of an entry's actions. It is refused if the entry has left the list, so nothing is done twice."""

    action: DirectAction


class ReplyToAttention(Request[None], _OnEntry):
    """Sends the user's words to the member that asked, in the conversation where it asked."""

    text: str


class DigestItem(BaseModel):
    """One line of the digest, with the ids that lead to it."""

    workspace: Workspace
    text: Code
    at: datetime | None = None
    member: str | None = None
    member_id: MemberId | None = None  # None once it is removed
    task: TaskName | None = None
    conversation_id: ConversationId | None = None
    message_id: MessageId | None = None


class WorkspaceCost(BaseModel):
    workspace: Workspace
    known_cost: float


class Digest(BaseModel):
    """What has happened in all workspaces since a moment. `waiting` and `unmerged` are as they are now."""

    done: list[DigestItem]  # the newest first, and at most `DIGEST_ITEMS`, like the next
    failed: list[DigestItem]
    waiting: list[DigestItem]
    unmerged: list[DigestItem]
    cost: float | None  # in US dollars; None unless every call has one
    cost_is_estimate: bool
    costs: list[WorkspaceCost]
    unread: int  # messages, outside muted conversations


DIGEST_ITEMS = 200


class GetDigest(Request[Digest]):
    seconds: FiniteFloat = Field(gt=0)  # how far back; a length, since two machines' clocks differ


class MarkAllRead(Request[None]):
    """Marks the messages of every workspace as read. What waits for the user stays."""
