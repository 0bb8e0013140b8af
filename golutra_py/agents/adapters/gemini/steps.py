"""What Gemini CLI's recording tells of a tool call, and of what a call of the model cost."""

import re
from collections.abc import Iterator

from golutra_py.agents.adapters.tool_calls import todo
from golutra_py.agents.observations import Gauges, Spent, ToolEnded, UsedTool
from golutra_py.agents.record_file import Json, summarize, text_of
from golutra_py.protocol.records import Todo

SHELL = "run_shell_command"
ENDED = ("success", "error", "cancelled")
_CONTEXT_SIZE = 1_048_576  # what the CLI takes every Gemini model to have; it records none
_WRAPPING = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_SHELL_FRAME = re.compile(r"\AOutput: (?:\(empty\))?|\nProcess Group PGID: \S+\Z")
_SHELL_FAILED = re.compile(r"\n(?:Exit Code|Signal): \S+(?:\nBackground PIDs: .*)?\Z")


def read_call(call: Json) -> Iterator[UsedTool | ToolEnded]:
    """Yield the call and, once it is over, its result."""
    key, tool, arguments = str(call["id"]), text_of(call["name"]), call["args"]
    succeeded = call.get("status") == "success"  # only then are its arguments known to be of the right form
    path = text_of(str(arguments.get("file_path", "")))
    todos = _todos(arguments["todos"]) if tool == "write_todos" and succeeded else None
    summary = "" if tool == "write_todos" else summarize(arguments)
    if tool == "ask_user" and succeeded:
        summary = summarize(" ".join(asked["question"] for asked in arguments["questions"]))
    yield UsedTool(key, tool, summary, path, todos=todos)
    if call.get("status") in ENDED:
        output = _output(call) if todos is None else ""
        if tool == SHELL:
            output = _SHELL_FRAME.sub("", output)
        failed = not succeeded or (tool == SHELL and bool(_SHELL_FAILED.search(output)))
        diff = _diff(path, call.get("resultDisplay"))
        yield ToolEnded(key, failed, "" if diff and succeeded else output.strip("\n"), diff)


def _output(call: Json) -> str:
    responses = (
        part["functionResponse"]["response"] for part in call.get("result") or () if "functionResponse" in part
    )
    words = "\n".join(str(response.get("error") or response.get("output", "")) for response in responses)
    return text_of(_WRAPPING.sub("", words))


def _diff(path: str, shown: object) -> str:
    """Return the CLI's own diff under the file's whole path: its heading has only the name."""
    hunks = text_of(shown.get("fileDiff")).partition("\n@@")[2] if isinstance(shown, dict) else ""
    return f"--- {path}\n+++ {path}\n@@{hunks}".rstrip("\n") if hunks else ""


def _todos(items: list[Json]) -> tuple[Todo, ...]:
    return tuple(todo(item["description"], item["status"]) for item in items if item["status"] != "cancelled")


def read_spent(record: Json) -> Iterator[Spent]:
    """Yield what a reply cost. It is recorded several times under one id, and a copy of it has no tokens."""
    if tokens := record.get("tokens"):
        given, produced = tokens["input"] + tokens.get("tool", 0), tokens["output"] + tokens.get("thoughts", 0)
        yield Spent(str(record["id"]), record.get("model"), given, produced, tokens.get("cached", 0))


def gauges_after(spent: Spent) -> Gauges:
    size = _CONTEXT_SIZE if (spent.model or "").startswith("gemini") else None
    return Gauges(spent.model, spent.input_tokens + spent.output_tokens, size)
