"""Changes that the engine pushes to clients. Applying one twice is harmless."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from golutra_py.protocol.ids import ConversationId, MemberId, MessageId, WorkspaceId
from golutra_py.protocol.models import Conversation, Member, Message, Step
from golutra_py.protocol.overview import Counts
from golutra_py.protocol.sessions import ShellSession
from golutra_py.protocol.tasks import Task


class _Event(BaseModel):
    number: int | None = None  # given when it is published: each engine process counts from 1
    workspace_id: WorkspaceId | None = None  # None for what belongs to no workspace


class MemberChanged(_Event):
    kind: Literal["member"] = "member"
    member: Member
    chat: Conversation | None = None  # its direct chat, when the member is new


class MemberRemoved(_Event):
    """A member was removed. Its direct chat is gone with it."""

    kind: Literal["member_removed"] = "member_removed"
    member_id: MemberId


class ConversationChanged(_Event):
    kind: Literal["conversation"] = "conversation"
    conversation: Conversation


class ConversationRemoved(_Event):
    kind: Literal["conversation_removed"] = "conversation_removed"
    conversation_id: ConversationId


class MessagesRemoved(_Event):
    kind: Literal["messages_removed"] = "messages_removed"
    conversation_id: ConversationId
    first_id: int
    last_id: int  # included


class MessageChanged(_Event):
    kind: Literal["message"] = "message"
    message: Message


class ReplyGrew(_Event):
    """What is new in a reply that is streaming."""

    kind: Literal["reply_grew"] = "reply_grew"
    conversation_id: ConversationId
    message_id: MessageId
    text: str
    text_at: int | None = None
    step_count: int
    steps: dict[int, Step]  # the new and the changed ones, by position

    def applied_to(self, message: Message) -> Message:
        """Return the message with this change. One that has ended meanwhile is newer, and stays as it is."""
        if not message.streaming:
            return message
        steps = dict(enumerate(message.steps)) | self.steps
        kept = [steps[position] for position in range(self.step_count) if position in steps]
        return message.model_copy(update={"text": self.text, "text_at": self.text_at, "steps": kept})

    def after(self, earlier: "ReplyGrew") -> "ReplyGrew":
        """Return one event that does the work of both."""
        return self.model_copy(update={"steps": earlier.steps | self.steps})


class FolderChanged(_Event):
    """Files in the member's folder may have changed, so a client that shows its changes should read them again."""

    kind: Literal["folder"] = "folder"
    member_id: MemberId


class CommentsChanged(_Event):
    kind: Literal["comments"] = "comments"
    member_id: MemberId


class TaskChanged(_Event):
    kind: Literal["task"] = "task"
    task: Task


class SchedulesChanged(_Event):
    kind: Literal["schedules"] = "schedules"


class SkillsChanged(_Event):
    kind: Literal["skills"] = "skills"


class SandboxChanged(_Event):
    """`GetSandbox` would now give something else."""

    kind: Literal["sandbox"] = "sandbox"


class WorkspaceCounted(_Event):
    """A workspace's counts, a moment after the changes that they count. Members do not hear it."""

    kind: Literal["counts"] = "counts"
    counts: Counts


class AttentionChanged(_Event):
    """`ListAttention` would now give something else. It follows a moment after the changes, like the counts."""

    kind: Literal["attention"] = "attention"


class BudgetChanged(_Event):
    """A budget of the workspace or of one of its tasks was set, removed or allowed again."""

    kind: Literal["budget"] = "budget"


class AlertsChanged(_Event):
    """`ListAlertServices` would now give something else."""

    kind: Literal["alerts"] = "alerts"


class PhoneChanged(_Event):
    """`GetPhoneDoor` would now give something else."""

    kind: Literal["phone"] = "phone"


class MemoryLow(_Event):
    """The machine is short of memory, and idle members could sleep but the setting is off. It is repeated."""

    kind: Literal["memory_low"] = "memory_low"


class SessionChanged(_Event):
    kind: Literal["session"] = "session"
    session: ShellSession


class SessionRemoved(_Event):
    kind: Literal["session_removed"] = "session_removed"
    session_id: str


Event = (
    SessionChanged
    | SessionRemoved
    | MemberChanged
    | MemberRemoved
    | ConversationChanged
    | ConversationRemoved
    | MessagesRemoved
    | MessageChanged
    | ReplyGrew
    | TaskChanged
    | SchedulesChanged
    | SkillsChanged
    | SandboxChanged
    | MemoryLow
    | FolderChanged
    | CommentsChanged
    | WorkspaceCounted
    | AttentionChanged
    | BudgetChanged
    | AlertsChanged
    | PhoneChanged
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
