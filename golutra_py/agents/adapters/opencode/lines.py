"""The shapes of the events of OpenCode's API."""

from pydantic.alias_generators import to_camel

from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import Flag, Shape, Text, at


class OpenCodeShape(Shape, alias_generator=lambda name: to_camel(name).replace("Id", "ID")):
    """A shape with keys such as `sessionID`."""


class Failure(Shape):
    name: str
    message: str = at("data.message", default="")
    body: str = at("data.responseBody", default="")
    status: int = at("data.statusCode", default=0)


class _Tokens(Shape):
    input: int
    output: int
    reasoning: int
    cached: int = at("cache.read")
    stored: int = at("cache.write")


class Info(OpenCodeShape):
    """A message or a session."""

    created: float = at("time.created")
    id: str = ""
    parent_id: str = ""  # a reply's prompt, or the session that started a subagent's
    role: str = ""
    summary: Flag = False
    finish: str | None = None
    error: Failure | None = None
    completed: float | None = at("time.completed", default=None)
    provider_id: str = ""
    model_id: str = ""
    tokens: _Tokens | None = None
    cost: float = 0
    root: str = at("path.root", default="")
    undone_from: str = at("revert.messageID", default="")


class Part(OpenCodeShape):
    """A piece of a message: words, or a tool call in its present state."""

    id: str
    message_id: str
    type: str
    text: str = ""
    synthetic: Flag = False
    ignored: Flag = False
    command: str = ""
    tool: str = ""
    call_id: str = ""
    status: str = at("state.status", default="")
    arguments: Json = at("state.input", default={})
    metadata: Json = at("state.metadata", default={})
    output: Text = at("state.output", default="")
    error: Text = at("state.error", default="")
    is_pruned: Flag = at("state.time.compacted", default=False)


class Event(OpenCodeShape):
    """The properties of an event of any type."""

    session_id: str = ""
    info: Info | None = None
    part: Part | None = None
    error: Failure | None = None
    status: str = at("status.type", default="")
    retry_reason: str = at("status.message", default="")
    retry_at_ms: float = at("status.next", default=0)
    message_id: str = ""
    part_id: str = ""
    delta: str = ""
    request_id: str = ""
    reply: str = ""
    answers: list[list[str]] | None = None


class Line(Shape):
    type: str
    event: Event = at("properties")
    raw: Json = at("properties")  # for the types that have a shape of their own
