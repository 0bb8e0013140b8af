"""The shapes of the lines in Codex's rollout."""

from pydantic import AwareDatetime

from golutra_py.agents.adapters.codex.edits import Change
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import Flag, Shape, Text, at


class Payload(Shape):
    """What a line says: a turn's start or end, a message, a tool call or its output."""

    type: str = ""
    turn_id: str = ""
    trigger: str = at("turn_attribution.turn_trigger", default="")
    parent_turn_id: str = at("turn_attribution.parent_turn_id", default="")
    model: str | None = None
    item: Json = at("item", default={})
    role: str = ""
    author: str = ""
    content: Text = at("content", "output", "last_agent_message", default="")
    error: Text | None = at("error.message", default=None)
    error_kind: str = at("error.codex_error_info", default="")
    call_id: str = ""
    name: str = ""
    namespace: str = ""
    input: str | None = None  # of a tool that takes plain text
    arguments: str = ""  # as JSON


class Line(Shape):
    type: str
    timestamp: AwareDatetime
    payload: Payload


class Item(Shape):
    """A finished piece of a turn: a message, a plan, or a tool call with its result."""

    type: str
    id: str = ""
    status: str = ""
    client_id: Flag = False
    text: Text = at("content", "text", "target.instructions", "query", "prompt", default="")
    questions: Flag = False
    command: tuple[str, ...] = ()
    changes: dict[str, Change] = at("changes", default={})
    server: str = ""
    tool: str = ""
    arguments: Json = at("arguments", default={})
    output: Text = at("result.content", "aggregated_output", default="")
    error: Text = at("error.message", "stderr", default="")
    agent_thread_id: str = ""
    agent_path: str = ""
    receiver_thread_ids: tuple[str, ...] = ()
    agents_states: Json = at("agents_states", default={})
