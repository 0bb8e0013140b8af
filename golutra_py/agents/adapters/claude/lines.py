"""The shapes of the lines in Claude Code's transcript."""

from golutra_py.agents.adapters.tool_calls import Block
from golutra_py.agents.shapes import CamelShape, Flag, Text, at


class Line(CamelShape):
    """A line of any type."""

    type: str
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str = ""
    session_id: str = ""
    is_sidechain: bool = False
    operation: str = ""  # on the queue
    content: Text = ""
    attached: str = at("attachment.type", default="")
    command: str = at("commandRun.command", default="")
    is_blocked: Flag = at("promptSubmitEnding", default=False)
    keeps_prompt: Flag = at("promptSubmitEnding.promptKept", default=False)
    reason: Text = at("promptSubmitEnding.ending.reason", default="")
    tokens_left: int = at("compactMetadata.postTokens", default=0)
    api_error: str = ""
    limit_type: str = at("quotaLimits.rateLimitType", default="")
    resets_at: float | None = at("quotaLimits.resetsAt", default=None)


class _Hunk(CamelShape):
    old_start: int
    old_lines: int
    new_start: int
    new_lines: int
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join([f"@@ -{self.old_start},{self.old_lines} +{self.new_start},{self.new_lines} @@", *self.lines])


class Details(CamelShape):
    """What one of Claude Code's own tools adds to its result."""

    status: str = ""
    summary: str = ""
    interrupted: bool = False
    structured_patch: tuple[_Hunk, ...] = ()
    made_id: str = at("task.id", default="")
    made_subject: str = at("task.subject", default="")
    task_id: str = at("agentId", "taskId", default="")
    resumed_agent_id: str = ""
    background_task_id: str = ""
    timeout_ms: float | None = None  # of a monitor


class Message(Line):
    """A line of the user's or the assistant's, or a queued prompt."""

    body: str | tuple[Block, ...] = at("message.content", "attachment.prompt")
    origin: str = at("origin.kind", "attachment.origin.kind", default="")
    is_meta: bool = at("isMeta", "attachment.isMeta", default=False)
    is_compact_summary: bool = False
    model: str = at("message.model", default="")
    stop_reason: str = at("message.stop_reason", default="")
    details: Details = at("toolUseResult", default_factory=Details)
    result_text: Text = at("toolUseResult", default="")
    tool_denial_by_person: Flag = False
    is_api_error_message: bool = False
    api_error_is_transient: bool | None = None
    error: str = ""

    @property
    def blocks(self) -> tuple[Block, ...]:
        return (Block(type="text", text=self.body),) if isinstance(self.body, str) else self.body

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.blocks)
