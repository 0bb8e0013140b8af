"""The shapes of Copilot CLI's events."""

from typing import Any

from golutra_py.agents.shapes import CamelShape, Flag, Text, at


class Data(CamelShape):
    """What an event says about a message, a call of the model or the conversation."""

    message_id: str = ""
    request_id: str = ""
    text: Text = at("content", "deltaContent", "message", "agentDescription", default="")
    source: str = ""
    is_autopilot_continuation: Flag = False
    rows: Any = None  # of the to-do list
    status_code: int = 0
    error_type: str = ""
    success: Flag = False
    aborted: Flag = at("aborted", "cancelled", default=False)
    execution_mode: str = ""
    ended_agent: str = at("kind.agentId", default="")
    ended_shell: str = at("kind.shellId", default="")
    interaction_type: str = "conversation-agent"
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    current_tokens: int | None = None
    token_limit: int | None = None


class Event(CamelShape):
    """An event of any type."""

    type: str
    data: Data
    raw: Any = at("data")  # for the types that have a shape of their own
    id: str = ""
    agent_id: str = ""  # of a sub-agent
    session: str = ""  # this and the process are added by our extension
    process: int = 0

    @property
    def is_persons_prompt(self) -> bool:
        """Whether it has words of a person's or ours. Skills, schedules and autopilot write prompts too."""
        is_typed = self.data.source in ("", "user") or self.data.source.startswith("command-")
        return self.type == "user.message" and is_typed and not (self.agent_id or self.data.is_autopilot_continuation)
