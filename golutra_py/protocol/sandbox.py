"""The models and requests about confining agents' code. A path is from the root, on the engine's machine."""

from typing import Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.requests import Request


class Allowance(BaseModel, frozen=True):
    """A folder, file or socket that a workspace's confined commands may use beyond their own."""

    path: str
    read_only: bool = False


class SandboxChoices(BaseModel, frozen=True):
    """What the user has decided for a workspace, and what they are yet to decide."""

    checks: Literal["on", "off"] | None = None  # `off` lets set-up, check and hooks run with the user's rights
    allowed: list[Allowance] = []
    denied: list[Allowance] = []  # what the last failed check, set-up or hook wanted, for the user to allow
    turned_down: list[str] = []  # a failure for want of one of these is the agent's to mend
    asks: bool = False  # there is no sandbox, and a check waits for the user to choose `checks`
    offered: list[MemberId] = []  # members that work unasked since before there was a sandbox


class WorkspaceSandbox(SandboxChoices, frozen=True):
    """A workspace's choices, and whether this machine can confine anything."""

    unavailable: Code | None = None  # why not, and how to get it


class Reach(BaseModel):
    """What a confined member can use. All else is hidden from it."""

    writes: list[str]
    reads: list[str]
    hidden: list[str]  # keys and sign-ins that exist on this machine, and our own data


class GetSandbox(Request[WorkspaceSandbox]):
    workspace_id: WorkspaceId


class ConfineChecks(Request[WorkspaceSandbox]):
    """Says whether set-up, check and hooks need a sandbox. Checks that waited for this are tried again."""

    workspace_id: WorkspaceId
    on: bool


class AllowPath(Request[WorkspaceSandbox]):
    """Adds or changes an allowance. Checks that it had stopped are tried again, and members get it once idle."""

    workspace_id: WorkspaceId
    path: str = Field(min_length=1, max_length=4096, pattern=r"^[^\x00-\x1f]+$")
    read_only: bool = False


class DisallowPath(Request[WorkspaceSandbox]):
    """Takes an allowance away, or turns down a path that was denied."""

    workspace_id: WorkspaceId
    path: str


class AnswerSandboxOffer(Request[WorkspaceSandbox]):
    """Confines the `offered` members, or leaves them as they are. They are not offered again."""

    workspace_id: WorkspaceId
    confine: bool


class GetReach(Request[Reach]):
    """Says what a member can use when it is confined."""

    member_id: MemberId
