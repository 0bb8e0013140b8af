"""The records and requests that carry a conversation on: from an earlier point, in another member, or elsewhere."""

import uuid
from datetime import datetime

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import DeliveryId, MemberId, MessageId, WorkspaceId
from golutra_py.protocol.models import Member, Message
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request, StartsMembers


class Account(BaseModel, frozen=True):
    """A CLI with one of its profiles, or with none for the user's own sign-in. A usage limit belongs to one."""

    cli: str
    profile: str = ""


class OfferedAccount(Account, frozen=True):
    title: str  # of the CLI


class Resumable(BaseModel):
    """A conversation in a CLI's own archive."""

    id: str
    cli: str
    title: str
    updated_at: datetime


class RewindPlan(BaseModel):
    """What going back to a message would do. With conflicts, it is refused unless the files are kept."""

    members: list[str]  # who forget turns
    turns: int
    files: list[str]
    conflicts: list[str]
    lasting: list[Code]  # what cannot be taken back
    interrupts: list[str]  # members whose turn under way is ended first


class PlanRewind(Request[RewindPlan]):
    """Says what `Resend` would do for a message of the user's, or `BringBack` for a fold's line. Changes nothing."""

    message_id: MessageId
    keep_files: bool = False


class Resend(Request[Message], StartsMembers):
    """Folds a message of the user's away with all that followed, and sends this text in its place."""

    message_id: MessageId
    text: str
    keep_files: bool = False
    key: str = Field(default_factory=lambda: uuid.uuid4().hex)  # a request sent twice is carried out once


class BringBack(Request[None], StartsMembers):
    """Brings back the messages under a fold's line, with memory and files, and folds what came in their place."""

    message_id: MessageId
    keep_files: bool = False


class ListFolded(Request[list[Message]]):
    """The first thousand messages under a fold's line, oldest first."""

    message_id: MessageId


class Fork(Request[Member], StartsMembers):
    """Adds a member that has the conversation, and a worktree with the files, as they were after a reply."""

    message_id: MessageId
    name: str
    account: Account | None = None  # None for that of the reply's author


class ListAccounts(Request[list[OfferedAccount]]):
    """The installed CLIs and their profiles, with those of the workspace's members first."""

    workspace_id: WorkspaceId


class ContinueWith(Request[Member], StartsMembers):
    """Moves a member that has met a usage limit to another account, where it goes on with what was cut off."""

    member_id: MemberId
    account: Account
    delivery_id: DeliveryId | None = None  # one that is `at_limit`; None for the turn under way


class ListResumable(Request[list[Resumable]], StartsMembers):
    """The CLIs' own conversations in the workspace's folder, newest first. `AddMember.goes_on_from` takes one."""

    workspace_id: WorkspaceId
    cli: str = ""  # empty for all
    limit: int = Field(default=50, ge=1, le=5000)
