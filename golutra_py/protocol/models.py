"""What the engine knows, as its clients see it."""

import unicodedata
from datetime import datetime
from enum import StrEnum
from typing import Literal, TypeVar

from pydantic import BaseModel, Field

from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.ids import ConversationId, DeliveryId, MemberId, MessageId, TaskId, WorkspaceId
from golutra_py.protocol.phrases import Code, english


def fold_name(name: str) -> str:
    """Names are the same whatever their letter case or character width."""
    return unicodedata.normalize("NFKC", name).casefold()


SHELL = "shell"  # the `cli` of a member that runs the user's messages as commands
APP_NAME = "golutra-py"  # the author of what the app itself says to a member


class Status(StrEnum):
    OFFLINE = "offline"
    STARTING = "starting"
    ONLINE = "online"
    WORKING = "working"
    NEEDS_YOU = "needs_you"
    DND = "dnd"


class DeliveryState(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"
    DELIVERED = "delivered"
    ANSWERED = "answered"
    SKIPPED = "skipped"
    CANCELLED = "cancelled"
    FAILED = "failed"
    UNCERTAIN = "uncertain"

    @property
    def settled(self) -> bool:
        return self not in (self.QUEUED, self.SENDING, self.DELIVERED)


class Workspace(BaseModel):
    id: WorkspaceId
    path: str
    name: str
    exists: bool


Approval = Literal["default", "ask", "edits", "never"]
"""The CLI's own default; ask before commands and edits; edit without asking; never ask."""


class MemberSpec(BaseModel, extra="forbid"):
    """What the user chose for a member."""

    name: str
    cli: str  # a built-in CLI's name, `shell`, or the path of a TOML file
    definition: str = ""  # that file's text
    replies: Literal["auto", "screen"] = "auto"
    extra_args: list[str] = []
    avatar: str = Field(default="", max_length=16)  # an emoji or letters; empty: from the name
    role: str = Field(default="", max_length=20_000)  # a prompt
    model: str = ""
    effort: str = ""  # how hard the model reasons: one of its CLI's `efforts`, or empty for the CLI's own choice
    approval: Approval = "default"
    profile: str = ""
    worktree: bool = False
    sandbox: bool | None = None  # None: if it never asks
    fallback: str = ""  # the member whose account it takes at a usage limit

    @property
    def is_agent(self) -> bool:
        """Whether it reads a message as a prompt. A shell runs it as a command, so only the user may write to one."""
        return self.cli != SHELL

    @property
    def wants_sandbox(self) -> bool:
        return self.is_agent and (self.approval == "never" if self.sandbox is None else self.sandbox)


class Option(BaseModel, frozen=True):
    """One of a question's choices."""

    label: str
    description: str = ""
    # What it does to a request for permission or a plan. `words` is the last choice of a question: another answer.
    effect: Literal["once", "always", "refuse", "words", "none"] = "none"


class Question(BaseModel):
    """A dialog in a member's terminal. It is never stored: when the dialog goes, so does the question."""

    id: str  # changes with the dialog; empty for a moment after a key press, when it cannot be answered
    kind: Code
    text: str  # Markdown for a model's question or plan, and otherwise plain
    conversation_id: ConversationId  # of the turn that raised it
    options: list[Option] = []  # empty unless it can be answered from the chat
    multiple: bool = False  # several may be chosen
    diff: str = ""  # of the edit that it asks to make, in unified form
    number: int = 1  # several questions that were asked together come one after the other
    count: int = 1


MIN_CONTEXT_SIZE = 2000  # a smaller number is meant in thousands


class Profile(BaseModel, extra="forbid"):
    """Where a CLI gets its model from. Its key, if it has one, is in the OS keyring or the variable named here."""

    name: str
    cli: str
    endpoint: str = Field(default="", pattern=r"^$|^https?://[^\s@?#]+$")
    model: str = ""
    key_variable: str = Field(default="", pattern=r"^$|^[A-Z_][A-Z0-9_]*$")
    key_in_keyring: bool = False
    context_size: int | None = Field(default=None, ge=MIN_CONTEXT_SIZE)  # in tokens; None: as the endpoint says
    own_home: bool = False  # the CLI keeps its configuration and sign-in in a folder of this profile's

    @property
    def is_keyless(self) -> bool:
        """Whether it has an endpoint that takes no key, as a local server does."""
        return bool(self.endpoint) and not (self.key_variable or self.key_in_keyring)


class ListedModel(BaseModel, frozen=True):
    """A model that a CLI or an endpoint offers."""

    name: str
    context_size: int | None = None  # in tokens, if an endpoint tells it
    efforts: list[str] | None = None  # those of its CLI's that it takes; None if the CLI does not tell

    def efforts_among(self, offered: list[str]) -> list[str]:
        return [effort for effort in offered if self.efforts is None or effort in self.efforts]


class BackgroundJob(BaseModel, frozen=True):
    """Something that a turn started and that outlasts it. An agent will report back; a shell may run for ever."""

    id: str  # the CLI's own
    kind: Literal["agent", "shell"]
    description: str


class UsageLimit(BaseModel, frozen=True):
    """One window of a subscription."""

    name: str
    used_percent: float
    resets_at: datetime | None = None


class Usage(BaseModel):
    """Sums over calls of a model. The input includes what was cached."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost: float | None = None  # in US dollars
    cost_is_estimate: bool = False


class UsageSum(Usage):
    """Sums that keep what is known of the cost when some calls have none."""

    known_cost: float  # of those calls that have a cost


MergeStage = Literal["waiting", "checking", "merging", "pushing"]
"""Where a member's merge stands. It waits for the member's turn and for other merges."""


class DayUsage(UsageSum):
    """A member's sums of one day."""

    member_id: MemberId
    day: int  # its place among the days that were asked for


class MemberUsage(BaseModel):
    """All that a member has used. What its CLI does not tell is None."""

    member: str
    model: str | None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None  # None unless every call has one
    known_cost: float | None = None  # of those calls that have one
    cost_is_estimate: bool = False
    context_used: int | None
    context_size: int | None
    limits: list[UsageLimit]


class WorkSize(BaseModel, frozen=True):
    """How much a member's worktree has changed since its base: files, and lines."""

    files: int
    added: int
    removed: int


class Port(BaseModel, frozen=True):
    """A TCP port on which a process of a member's listens."""

    port: int
    url: str  # on the engine's machine


class Wait(BaseModel, frozen=True):
    """What a member waits for, that only the user can give."""

    kind: Literal["card", "question", "limit", "sign_in", "check"]
    text: Code
    message_id: MessageId | None = None  # the reply that asks, or the message that is held up
    delivery_id: DeliveryId | None = None  # of the latter


class Member(BaseModel):
    id: MemberId
    workspace_id: WorkspaceId
    name: str
    cli: str
    status: Status
    detail: Code | None = None  # why it is offline, needs you or waits
    dnd: bool
    running: bool  # its process is alive, whatever `status` shows
    busy: bool  # a turn is under way, whatever `status` shows
    terminal: str  # the key of its terminal, the same across restarts
    spec: MemberSpec
    folder: str  # where it works
    question: Question | None
    waits: Wait | None = None  # the most pressing thing
    also_waits: list[Wait] = []
    background: list[BackgroundJob] = []
    model: str | None = None  # the one that it last used, or else the one that it was given
    context_used: int | None = None  # in tokens
    context_size: int | None = None
    limits: list[UsageLimit] = []
    branch: str | None = None  # of its worktree
    target: str | None = None  # the branch that its work is for
    ahead: int | None = None  # commits that its target lacks
    behind: int | None = None
    size: WorkSize | None = None
    task_id: TaskId | None = None  # that it was made for
    task_title: str = ""
    merge_stage: MergeStage | None = None
    ports: list[Port] = []
    app_runs: bool = False  # the workspace's run command runs in its folder
    sandbox: bool | None = False  # it is confined, or will be at its start; None where there is no sandbox to be had
    no_sandbox: Code | None = None  # why it is not confined although it should be
    at_limit: bool = False  # a usage limit holds its turn up, and `ContinueWith` would go on with it
    asleep: bool = False  # its program was ended to free memory, and its status is `offline`

    @property
    def is_agent(self) -> bool:
        return self.spec.is_agent


class Conversation(BaseModel):
    id: ConversationId
    workspace_id: WorkspaceId
    name: str  # `#general`, or the member's name for a direct chat
    member_id: MemberId | None  # None for a channel
    unread: int
    read_up_to: int  # a message id
    draft: str
    pinned: bool
    muted: bool
    lead_id: MemberId | None  # the member who gets a channel's messages that mention nobody
    task_id: TaskId | None = None  # of the task agent that it was with, once that has gone


class Todo(BaseModel, frozen=True):
    text: str
    state: Literal["todo", "doing", "done"]


class Step(BaseModel):
    """Something an agent said or did besides its final words."""

    kind: Literal["remark", "tool"]
    text: str
    tool: str = ""
    id: str | None = None  # the CLI's own
    status: Literal["running", "ok", "failed"] | None = None  # None for a remark, and where the CLI does not tell
    output: str | None = None  # at most `limits.STEP_CHARS`, like the diff
    path: str | None = None  # of the file that it is about; from the workspace's root, if it is in there
    diff: str | None = None  # unified
    todos: list[Todo] | None = None  # the agent's whole to-do list after this step
    began_at: float | None = None  # of a tool call, in seconds since the epoch
    ended_at: float | None = None


DeliveryAction = Literal["resume_at_reset", "send", "send_now", "paste", "cancel"]
"""`requests.ControlDelivery` explains them."""


class Delivery(BaseModel):
    """One message on its way to one member."""

    id: DeliveryId
    member: str
    member_id: MemberId
    state: DeliveryState
    reason: Code | None = None
    needs_you: bool = False  # it is queued, and waits for the user rather than for its turn
    paused: bool = False  # its chain has used up its budget or met a refusal, and `send` continues all of that chain
    at_limit: bool = False  # a usage limit has cut its turn off, and `ContinueWith` would go on with it
    over_budget: bool = False  # it is queued behind a budget, which `send` allows once more
    actions: list[DeliveryAction] = []  # those that it allows now


Author = Literal["agent", "unsure", "other"]
"""Who made a change during a member's turn: that member, perhaps that member, or someone else."""


class Change(BaseModel):
    """What happened to one file."""

    path: str  # from the workspace's root
    status: Literal["added", "modified", "deleted", "renamed"]
    added: int  # lines; 0 for a binary file
    removed: int
    by: Author | None = None  # None outside a turn. A turn's changes leave out those of `other`.


class Message(BaseModel):
    id: MessageId  # grows with time
    conversation_id: ConversationId
    author: str
    author_kind: Literal["user", "member", "system"]
    member_id: MemberId | None  # the author, or whom a system message is about
    text: str  # Markdown; empty where the notice is all that it says
    streaming: bool
    steps: list[Step]
    notice: Code | None = None  # how a turn ended, if not with a plain reply, or what a system message says
    reply_to: MessageId | None
    created_at: datetime
    deliveries: list[Delivery]
    text_at: int | None = None  # how many of the steps came before `text`; None for all
    usage: Usage | None = None
    changes: list[Change] | None = []  # of a reply's turn; None while they are pending, or if it has no record
    changes_pending: bool = False  # they follow a moment after the reply's end, which never waits for them
    changes_notice: Code | None = None  # why the turn has no record of changes
    undone: bool = False
    folded: int = 0  # how many messages lie under it, if it is a fold's line

    @property
    def is_from_app(self) -> bool:
        """Whether the app says this to a member, as it does of a task or a failed check."""
        return self.author_kind == "system" and self.author == APP_NAME

    @property
    def text_or_notice(self) -> str:
        """What a script or a model is given as its text: the notice in English, if it has ended without words."""
        return self.text or ("" if self.streaming else english(self.notice))


IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


class FileContent(BaseModel):
    path: str  # from the root, on the engine's machine
    text: str = ""
    image: str = ""  # in Base64, if the name ends in one of `IMAGE_SUFFIXES`
    namesakes: list[str] = []  # other files that the name could mean


class CliInfo(BaseModel):
    name: str  # what `--cli` takes
    title: str
    path: str | None  # None if it is not installed
    install: str  # a command that installs it
    tested_version: str  # empty if it was never run
    approvals: list[Approval] = ["default"]
    efforts: list[str] = []  # from the least reasoning to the most
    takes_provider: bool = False
    takes_home: bool = False  # a profile can give it a configuration home of its own
    presets: list[Profile] = []
    can_link_tools: bool = False  # it gets our MCP tools only after `LinkTools`, which changes its configuration

    @property
    def is_agent(self) -> bool:
        return self.name != SHELL


class CliCommand(BaseModel, frozen=True):
    """One of a CLI's own commands."""

    name: str  # with its slash
    description: str = ""


class PlannedCommand(BaseModel):
    """Something that the import of a team file would run: a member's CLI, a workspace's command or a schedule."""

    name: str
    command: list[str]  # without the arguments that golutra-py adds to every launch
    notes: list[Code]  # what else it would type or do


Named = TypeVar("Named", Member, Conversation)


class Team(BaseModel):
    """Everything about a workspace but its messages."""

    workspace: Workspace
    members: list[Member]
    conversations: list[Conversation]
    has_tasks: bool = False
    has_repository: bool = False  # so its tasks can have agents of their own

    def member_named(self, name: str) -> Member:
        return self._named(name, self.members, "member")

    def conversation_named(self, name: str) -> Conversation:
        return self._named(name, self.conversations, "member or channel")

    def _named(self, name: str, candidates: list[Named], kind: str) -> Named:
        for candidate in candidates:
            if fold_name(candidate.name) == fold_name(name.strip().removeprefix("@")):
                return candidate
        known = ", ".join(candidate.name for candidate in candidates) or "none yet"
        raise NotFoundError(f"There is no {kind} {name!r} in {self.workspace.path}. There are: {known}.")


class Settings(BaseModel, extra="forbid"):
    display_name: str = Field(default="", max_length=64, pattern=r"^[^\x00-\x1f\x7f\[\]]*$")  # empty: the login name
    language: Literal["en", "zh_CN"] = "en"
    light_terminals: bool = False  # what a starting CLI is told of the background, which it asks only once
    default_shell: str = ""  # empty: the login shell
    handoff_budget: int = Field(default=12, ge=1, le=1000)
    scrollback_lines: int = Field(default=10_000, ge=2_000, le=200_000)
    sleep_after_minutes: int = Field(default=0, ge=0, le=10_000)  # of idleness; 0: never
