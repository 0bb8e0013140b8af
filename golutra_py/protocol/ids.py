"""The ids of rows. Each is a type of its own, so that one cannot be passed for another."""

from typing import NewType

WorkspaceId = NewType("WorkspaceId", int)
MemberId = NewType("MemberId", int)
ConversationId = NewType("ConversationId", int)
MessageId = NewType("MessageId", int)  # also of a chain, which has that of its first message
DeliveryId = NewType("DeliveryId", int)
TurnId = NewType("TurnId", int)
TaskId = NewType("TaskId", int)
AttemptId = NewType("AttemptId", int)
