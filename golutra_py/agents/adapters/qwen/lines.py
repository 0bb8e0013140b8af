"""The shapes of the lines in Qwen Code's chat recording."""

from pydantic import Field

from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import CamelShape, Flag, Shape, Text, at


class Part(Shape, populate_by_name=True):
    """A piece of a message: words, a tool call or a call's result."""

    text: str = ""
    thought: Flag = False
    id: str = at("functionCall.id", "functionResponse.id", default="")
    tool: str = at("functionCall.name", default="")
    arguments: Json = at("functionCall.args", default={})
    response: Json | None = at("functionResponse.response", default=None)


class Display(CamelShape):
    """A call's result in the form that it shows to a person."""

    type: str = ""
    exit_code: int | None = None
    output: Text = ""
    file_diff: str = ""


class Telemetry(Shape):
    """The end of one request to the model."""

    name: str = Field(alias="event.name")
    timestamp: str = Field(default="", alias="event.timestamp")
    prompt_id: str = ""
    response_id: str | None = None
    subagent_name: str = ""
    model: str | None = None
    input_token_count: int = 0
    output_token_count: int = 0
    total_token_count: int = 0
    cached_content_token_count: int = 0
    status_code: int = 0
    error_message: str = ""


class _Output(Shape):
    text: str | None = None


class Line(CamelShape, populate_by_name=True):
    """A line of any type."""

    type: str
    subtype: str | None = None
    uuid: str = ""
    is_sidechain: bool = False
    parts: tuple[Part, ...] = at("message.parts", default=())
    model: str | None = None
    has_usage: Flag = at("usageMetadata", default=False)
    context_used: int | None = at("usageMetadata.promptTokenCount", "systemPayload.info.newTokenCount", default=None)
    context_window_size: int | None = None
    display: Display = at("toolCallResult.resultDisplay", default_factory=Display)
    typed: Text = at("systemPayload.rawCommand", "systemPayload.displayText", default="")
    phase: str = at("systemPayload.phase", default="")
    is_sent: Flag = at("systemPayload.sentToModel", default=False)
    printed: tuple[_Output, ...] = at("systemPayload.outputHistoryItems", default=())
    telemetry: Telemetry | None = at("systemPayload.uiEvent", default=None)

    @property
    def words(self) -> str:
        return "".join(part.text for part in self.parts if not part.thought)
