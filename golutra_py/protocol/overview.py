"""The records and requests that look across all of an engine's workspaces."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.models import Member, Workspace
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request


class Counts(BaseModel, frozen=True):
    """How much is going on in a workspace."""

    unread: int = 0  # messages, outside muted conversations
    working: int = 0  # members
    needs_you: int = 0  # entries of the attention list


class TaskName(BaseModel):
    id: TaskId
    title: str


class AttentionEntry(BaseModel):
    """Something that waits for the user: a member's card, or a task."""

    kind: Literal["card", "task"]
    workspace_id: WorkspaceId
    member: Member | None = None
    task: TaskName | None = None
    text: Code | None  # why it waits
    since: datetime | None = None  # None if it began before the engine did


class MemberActivity(BaseModel):
    """What a member is at."""

    member: Member
    workspace: Workspace
    doing: str  # one line of its turn's latest step, or else of the message that it answers
    seconds: float | None  # since its turn or its status began; a length, since two machines' clocks differ
    task_id: TaskId | None
    task_title: str | None
    memory: int | None  # resident bytes of its program and all that this has started


class CountWorkspaces(Request[dict[WorkspaceId, Counts]]):
    """By id, for each workspace that `ListWorkspaces` gives."""


class ListAttention(Request[list[AttentionEntry]]):
    """All that waits for the user, in every workspace."""


class ListAllMembers(Request[list[Member]]):
    """Of every workspace."""


class ListActivities(Request[list[MemberActivity]]):
    """Of every member of every workspace. Memory is measured for this request, and at no other time."""
