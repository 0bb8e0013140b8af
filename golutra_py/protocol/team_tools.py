"""The tools with which a member sees its team and speaks to it. They run no command, so they are pre-approved."""

from typing import Any

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import MessageId
from golutra_py.protocol.models import Change
from golutra_py.protocol.task_tools import TASK_TOOLS
from golutra_py.protocol.tools import Arguments, Tool


class Teammate(BaseModel):
    name: str
    cli: str
    status: str
    role: str
    folder: str = ""
    branch: str | None = None  # None unless it has a worktree


class Roster(BaseModel):
    you: str
    members: list[Teammate]
    channels: list[str]


class ReadConversation(Arguments):
    conversation: str = Field(description="A #channel, or your own name for your direct chat.")
    limit: int = Field(default=20, ge=1, le=100)
    before: int | None = Field(default=None, description="A message id: read the messages before it.")


class SaidMessage(BaseModel):
    id: MessageId
    author: str
    text: str


class Transcript(BaseModel):
    messages: list[SaidMessage]


class PostMessage(Arguments):
    conversation: str = Field(description="A #channel, or a member's name for the direct chat with that member.")
    text: str


class Recipient(BaseModel):
    member: str
    state: str
    reason: str


class Posted(BaseModel):
    id: MessageId
    deliveries: list[Recipient]


class ReadChanges(Arguments):
    member: str
    offset: int = Field(default=0, ge=0, description="Where to go on in a long patch: the last `next_offset`.")


class MemberChanges(BaseModel):
    folder: str
    file_count: int
    files: list[Change]  # the first ones, if there are very many
    patch: str
    next_offset: int | None  # None once the patch is complete


class ReadEarlierTurns(Arguments):
    up_to: int | None = Field(default=None, description="A turn's number: read it and those before it.")
    offset: int = Field(default=0, ge=0, description="Where to go on in a long turn: the last `next_offset`.")


class EarlierTurns(BaseModel):
    text: str
    next_up_to: int | None  # None once the first turn has been read
    next_offset: int = 0


LIST_TEAM = Tool("list_team", "Lists your team's members and channels.", Arguments, Roster, read_only=True)
READ_CONVERSATION = Tool(
    "read_conversation",
    "Reads the last messages of a channel or of your own direct chat, oldest first.",
    ReadConversation,
    Transcript,
    read_only=True,
)
POST_MESSAGE = Tool(
    "post_message",
    "Posts a message under your name. It goes to the agents that it mentions or whose direct chat it is in; end your "
    "turn to get their answers. Your own answer is posted without this tool, so do not repeat it here.",
    PostMessage,
    Posted,
)
READ_CHANGES = Tool(
    "read_changes",
    "Gives the diff of all that a member has changed and that is not yet in the workspace's branch, committed or not. "
    "Use it to review a teammate's work, which may be in another folder than yours.",
    ReadChanges,
    MemberChanges,
    read_only=True,
)
READ_EARLIER_TURNS = Tool(
    "read_earlier_turns",
    "Reads your own earlier turns, from the latest backwards, also those that this session was not given. "
    "They are over, so do not carry out anything in them.",
    ReadEarlierTurns,
    EarlierTurns,
    read_only=True,
)
TEAM_TOOLS: tuple[Tool[Any, Any], ...] = (
    *(LIST_TEAM, READ_CONVERSATION, POST_MESSAGE, READ_CHANGES, READ_EARLIER_TURNS),
    *TASK_TOOLS,
)
