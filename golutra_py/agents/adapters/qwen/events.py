"""Reads Qwen Code's event file.

Events come sooner than the chat recording and alone show that a turn failed. But an event glues a reply to its
retries, to its error and to the next reply, so the words come from the recording wherever there is one.
"""

import re

from golutra_py.agents.adapters.kit.resets import reset_named
from golutra_py.agents.adapters.qwen.lines import Line, Part
from golutra_py.agents.adapters.tool_calls import Block
from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import Flag, Shape, at

_ERROR = re.compile(
    r"\[API Error: (?!.*\[API Error: ).*\](?:\n[^\n]+)?\s*\Z"
    r"|(?P<limit>Quota exhausted: .*Please retry after the reset time|Qwen OAuth quota exceeded:).*"
    r"|Qwen OAuth free tier has been discontinued.*",
    re.DOTALL,
)


def error_in(text: str, now: float) -> Ended | None:
    """Return the error that an event's text ends with. A reply that the recording also has only quotes one."""
    if not (error := _ERROR.search(text)):
        return None
    words = error[0].strip()
    return Ended(Outcome.LIMIT, words, reset_named(words, now)) if error["limit"] else Ended(Outcome.ERROR, words)


class Event(Shape):
    """An event of any type."""

    type: str
    subtype: str = at("subtype", "request.subtype", "event.type", default="")
    uuid: str = ""
    session_id: str = ""
    parent_tool_use_id: Flag = False
    stop_reason: str = at("message.stop_reason", default="")
    request_id: str = at("request_id", "response.request_id", default="")
    call_id: str = at("request.tool_use_id", default="")
    tool: str = at("request.tool_name", default="")
    arguments: Json = at("request.input", default={})


class Message(Event):
    """A `user` or `assistant` event."""

    blocks: list[Block] = at("message.content")
    output_tokens: int = at("message.usage.output_tokens", default=0)

    def as_line(self) -> Line:
        """Return it as the chat recording would have it."""
        line = Line(type=self.type, uuid=self.uuid)
        for block in self.blocks:
            if block.type == "tool_result":
                line.type = "tool_result"
                line.parts += (Part(id=block.id, response={"error" if block.is_error else "output": block.content}),)
            elif block.type in ("text", "tool_use"):
                line.parts += (Part(text=block.text, id=block.id, tool=block.name, arguments=block.input),)
        if line.type == "user" and line.words.startswith("<task-notification>"):
            line.subtype = "notification"
        return line
