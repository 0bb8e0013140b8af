"""What a client can ask of the engine. Each class is `POST /v1/app/<ClassName>`; its parameter is the result."""

import os
import re
import uuid
from functools import cache
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from golutra_py.protocol.findings import Finding
from golutra_py.protocol.ids import ConversationId, DeliveryId, MemberId, MessageId, WorkspaceId
from golutra_py.protocol.models import (
    CliCommand,
    CliInfo,
    Conversation,
    DayUsage,
    DeliveryAction,
    FileContent,
    ListedModel,
    Member,
    MemberSpec,
    MemberUsage,
    Message,
    PlannedCommand,
    Profile,
    Settings,
    Team,
    Workspace,
)

Result = TypeVar("Result")


class Request(BaseModel, Generic[Result], extra="forbid", defer_build=True):
    @classmethod
    @cache
    def result_type(cls) -> TypeAdapter[Any]:
        generic = next(base for base in cls.__mro__ if base.__name__.startswith("Request["))
        return TypeAdapter(generic.__pydantic_generic_metadata__["args"][0])  # type: ignore[attr-defined]


STARTED_FOR_VARIABLE = "GOLUTRA_STARTED_FOR"
"""Tells an engine the folder of the client whose variables it has inherited."""


def own_environment() -> dict[str, str]:
    """Return this process's environment. Without the variables that are not valid text, which JSON cannot carry."""
    return {name: value for name, value in os.environ.items() if not re.search("[\ud800-\udfff]", name + value)}


def _callers_environment() -> Any:
    """The caller's variables, for any member that the request starts. The engine never stores them."""
    return Field(default_factory=own_environment, repr=False)


class StartsMembers(BaseModel):
    """A part of each request that may start a member."""

    env: dict[str, str] = _callers_environment()


class OpenWorkspace(Request[Team]):
    """Makes the folder a workspace if it is none yet."""

    path: str


class FindWorkspace(Request[Team | None]):
    """The workspace of this folder, or else of the nearest one above it. Creates and changes nothing."""

    path: str


class ListWorkspaces(Request[list[Workspace]]):
    """Most recently opened first."""


class ListClis(Request[list[CliInfo]]):
    env: dict[str, str] = _callers_environment()


class GetSettings(Request[Settings]):
    pass


class SaveSettings(Request[None]):
    settings: Settings


class StopEngine(Request[None]):
    """Stops every member, then the engine."""


class AddMember(Request[Member], MemberSpec):
    """Adds and starts it. To duplicate a member, send its spec with another name."""

    workspace_id: WorkspaceId
    goes_on_from: str = Field(default="", max_length=200)  # the id of a `Resumable` of its CLI's
    env: dict[str, str] = _callers_environment()


class AddTeam(Request[list[Member]]):
    """Adds and starts all of these members, or none. It answers with them in the same order."""

    workspace_id: WorkspaceId
    members: list[MemberSpec]
    lead: str = ""  # which of them leads #general, unless that has a lead
    check: str | None = None  # the workspace's new check command
    env: dict[str, str] = _callers_environment()


class UpdateMember(Request[Member]):
    """Name, avatar and role count from its next message, and the rest from its next start. `worktree` stays.

    With another `cli` or `profile`, it is handed over as soon as its turn has ended.
    """

    member_id: MemberId
    spec: MemberSpec
    restart: bool = False  # once it is idle, so that the rest counts too; it keeps its memory


class ControlMember(Request[None]):
    member_id: MemberId
    action: Literal["start", "restart", "restart_fresh", "stop", "sleep", "interrupt", "remove"]
    discard: bool = False  # for `remove`: its worktree goes even with ignored files that exist nowhere else
    env: dict[str, str] = _callers_environment()


class SetDnd(Request[None]):
    member_id: MemberId
    on: bool


class ReadScreen(Request[list[str]]):
    member_id: MemberId


class PressKeys(Request[None]):
    member_id: MemberId
    keys: list[str]  # tmux's key names, or literal text


class SendMessage(Request[Message]):
    conversation_id: ConversationId
    text: str
    command: bool = False  # one of the CLI's own commands, typed as it is; only in a direct chat
    now: bool = False  # into the turn under way, if there is one
    picks_lead: bool = False  # whoever `FindFirstLead` gives becomes the channel's lead first
    key: str = Field(default_factory=lambda: uuid.uuid4().hex)  # a request sent twice is stored once
    env: dict[str, str] = _callers_environment()


class ControlDelivery(Request[None]):
    """Does one of a delivery's `actions`.

    `send` queues a skipped, cancelled, failed or uncertain delivery again, also past do-not-disturb.

    On one that is paused, it continues the whole chain with a new budget. On one that is over a budget, it allows as
    much again.
    `cancel` withdraws a queued one. `paste` puts a held one into the terminal without Enter.
    `resume_at_reset` has the member go on, once, when the usage limit that ended its turn has reset.
    `send_now` puts a queued one into the turn under way or, where the CLI cannot take that, interrupts the turn.
    """

    delivery_id: DeliveryId
    action: DeliveryAction
    env: dict[str, str] = _callers_environment()


class ListMessages(Request[list[Message]]):
    """Oldest first: the `limit` messages after `after` if that is given, else the last ones before `before`."""

    conversation_id: ConversationId
    before: int | None = None
    after: int | None = None
    limit: int = Field(default=100, ge=1, le=1000)


class GetThread(Request[list[Message]]):
    """The message, then the replies to it."""

    message_id: MessageId


class MarkRead(Request[None]):
    conversation_id: ConversationId
    up_to: int


class SaveDraft(Request[None]):
    conversation_id: ConversationId
    text: str


class ListQuestions(Request[list[Member]]):
    """The members who are asking something."""

    workspace_id: WorkspaceId


class AnswerQuestion(Request[None]):
    """Refused, with no key pressed, unless that very dialog is still on the screen."""

    member_id: MemberId
    question_id: str
    choice: int  # counted from 0
    more_choices: list[int] = []  # where several may be chosen
    words: str = Field(default="", max_length=20_000)  # another answer, or the reason for a refusal


class ListCommands(Request[list[CliCommand]]):
    """The commands that the member's CLI takes after a slash."""

    member_id: MemberId


class ListUsage(Request[list[MemberUsage]]):
    workspace_id: WorkspaceId


class ListUsageByDay(Request[list[DayUsage]]):
    """The client says where its days begin and end, since the engine may be in another time zone."""

    workspace_id: WorkspaceId
    midnights: list[FiniteFloat] = Field(max_length=400)  # Unix times in order, one more than there are days


class StopAll(Request[None]):
    """Ends every turn, queue and chain of the workspace. The members keep running."""

    workspace_id: WorkspaceId


class CreateChannel(Request[Conversation]):
    workspace_id: WorkspaceId
    name: str


class UpdateConversation(Request[None]):
    """Changes what is not None. Only channels have a name and a lead to change; `lead_id` 0 means no lead."""

    conversation_id: ConversationId
    name: str | None = None
    pinned: bool | None = None
    muted: bool | None = None
    lead_id: MemberId | None = None


class FindFirstLead(Request[MemberId | None]):
    """The id of the member who would become the lead with a message that has `picks_lead`."""

    conversation_id: ConversationId


class ClearConversation(Request[None]):
    """Deletes its messages and, with `delete`, the channel too. `#general` and direct chats can only be cleared."""

    conversation_id: ConversationId
    delete: bool = False


class SearchMessages(Request[list[Message]]):
    """The newest messages that hold every word of the query; a word also matches as the start of a longer one."""

    workspace_id: WorkspaceId
    query: str = Field(max_length=500)
    limit: int = Field(default=50, ge=1, le=200)


class ListClosedChats(Request[list[Conversation]]):
    """Those of these conversations that were with task agents who have gone. A search finds messages in them too."""

    workspace_id: WorkspaceId
    among: list[ConversationId] = Field(max_length=200)


class ReadFile(Request[FileContent]):
    """A file that a message names: in its author's folder, in the workspace or among the attachments.

    The path may be only the end of the file's, such as `utils.py` for `src/utils.py`. An image may also lie in its
    author's temporary folder.
    """

    workspace_id: WorkspaceId
    member_id: MemberId | None = None  # the author
    path: str = Field(max_length=4096, pattern=r"^[^\x00]+$")


class MoveWorkspace(Request[Team]):
    """Points a workspace at the place that its folder was moved to."""

    workspace_id: WorkspaceId
    path: str


class HideWorkspace(Request[None]):
    """Takes it off the recent list. Opening its folder brings everything back."""

    workspace_id: WorkspaceId


class ListProfiles(Request[list[Profile]]):
    pass


class SaveProfile(Request[None]):
    profile: Profile
    key: str = Field(default="", repr=False)  # goes to the OS keyring; empty leaves a key that is there
    forget_key: bool = False  # with no new key, the one in the keyring goes


class ListModels(Request[list[ListedModel]]):
    """The models of the profile's endpoint, or else those that the CLI lists."""

    cli: str
    profile: str | Profile = ""  # the name of a saved one, or one that is being edited
    key: str = Field(default="", repr=False)  # for a profile that is about to be saved with it
    env: dict[str, str] = _callers_environment()


class DeleteProfile(Request[None]):
    name: str


class LinkTools(Request[None]):
    """Registers our MCP tools in the configuration of a CLI that has no flag for them. Only when the user agrees."""

    cli: str
    env: dict[str, str] = _callers_environment()


LEFT_OUT = "# Left out: "


class ExportTeam(Request[str]):
    """TOML. It begins with a comment line for each thing that was left out."""

    workspace_id: WorkspaceId


class PlanImport(Request[list[PlannedCommand]]):
    """Checks a team file and says what `ImportTeam` would run. Runs nothing."""

    workspace_id: WorkspaceId
    text: str
    env: dict[str, str] = _callers_environment()


class ImportTeam(Request[None]):
    workspace_id: WorkspaceId
    text: str
    env: dict[str, str] = _callers_environment()


class Diagnose(Request[list[Finding]]):
    env: dict[str, str] = _callers_environment()
