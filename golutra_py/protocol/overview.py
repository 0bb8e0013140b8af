"""The records and requests that look across all of an engine's workspaces."""

from pydantic import BaseModel

from golutra_py.protocol.ids import TaskId, WorkspaceId
from golutra_py.protocol.models import Member, Workspace
from golutra_py.protocol.requests import Request


class Counts(BaseModel, frozen=True):
    """How much is going on in a workspace."""

    unread: int = 0  # messages, outside muted conversations
    working: int = 0  # members
    needs_you: int = 0  # entries of the attention list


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


class ListAllMembers(Request[list[Member]]):
    """Of every workspace."""


class ListActivities(Request[list[MemberActivity]]):
    """Of every member of every workspace. Memory is measured for this request, and at no other time."""
