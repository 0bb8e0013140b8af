"""What Gemini CLI's recording tells of a tool call, and of what a call of the model cost."""

import re
from collections.abc import Iterator

from golutra_py.agents.adapters.kit.edits import renamed_diff
from golutra_py.agents.adapters.kit.reach import command_in
from golutra_py.agents.adapters.tool_calls import questions_in, text_in, todos_in
from golutra_py.agents.observations import Gauges, Spent, ToolEnded, UsedTool
from golutra_py.agents.record_file import Json, summarize
from golutra_py.agents.shapes import Shape, at

SHELL = "run_shell_command"
ENDED = ("success", "error", "cancelled")
_CONTEXT_SIZE = 1_048_576  # what the CLI takes every Gemini model to have; it records none
_WRAPPING = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_SHELL_FRAME = re.compile(r"\AOutput: (?:\(empty\))?|\nProcess Group PGID: \S+\Z")
_SHELL_FAILED = re.compile(r"\n(?:Exit Code|Signal): \S+(?:\nBackground PIDs: .*)?\Z")


class _Result(Shape):
    response: Json | None = at("functionResponse.response", default=None)


class Call(Shape):
    """A tool call, with its result once it is over."""

    name: str
    args: Json
    id: str = ""
    status: str = ""
    result: tuple[_Result, ...] = ()
    shown: str = at("resultDisplay", default="")
    diff: str = at("resultDisplay.fileDiff", default="")  # its heading has only the file's name
    agent_id: str = at("agentId", default="", pattern=r"^[\w.-]+$")  # it names a file


class Calls(Shape):
    calls: tuple[Call, ...] = at("toolCalls", default=())


class _Cost(Shape):
    id: str
    model: str | None = None
    input: int = at("tokens.input")
    output: int = at("tokens.output")
    tool: int = at("tokens.tool", default=0)
    thoughts: int = at("tokens.thoughts", default=0)
    cached: int = at("tokens.cached", default=0)


def read_call(call: Call) -> Iterator[UsedTool | ToolEnded]:
    """Yield the call and, once it is over, its result."""
    tool, path, succeeded = call.name, text_in(call.args, "file_path"), call.status == "success"
    todos = todos_in(call.args.get("todos")) if tool == "write_todos" and succeeded else None
    summary = (
        "" if tool == "write_todos" else questions_in(call.args) if tool == "ask_user" and succeeded else call.args
    )
    yield UsedTool(call.id, tool, summarize(summary), path, todos=todos, command=command_in(call.args))
    if call.status in ENDED:
        responses = (part.response for part in call.result if part.response is not None and todos is None)
        output = _WRAPPING.sub("", "\n".join(str(each.get("error") or each.get("output", "")) for each in responses))
        if tool == SHELL:
            output = _SHELL_FRAME.sub("", output)
        failed = not succeeded or (tool == SHELL and bool(_SHELL_FAILED.search(output)))
        diff = renamed_diff(path, call.diff)
        yield ToolEnded(call.id, failed, "" if diff and succeeded else output.strip("\n"), diff)


def read_spent(record: Json) -> Iterator[Spent]:
    """Yield what a reply cost. It is recorded several times under one id, and a copy of it has no tokens."""
    if record.get("tokens"):
        cost = _Cost.of(record)
        yield Spent(cost.id, cost.model, cost.input + cost.tool, cost.output + cost.thoughts, cost.cached)


def gauges_after(spent: Spent) -> Gauges:
    size = _CONTEXT_SIZE if (spent.model or "").startswith("gemini") else None
    return Gauges(spent.model, spent.input_tokens + spent.output_tokens, size)
