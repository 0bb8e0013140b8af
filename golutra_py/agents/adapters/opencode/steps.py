"""What OpenCode's parts and messages tell of a tool call, and of what a call of the model cost."""

from collections.abc import Iterable

from golutra_py.agents.adapters.tool_calls import todo
from golutra_py.agents.observations import Spent, ToolEnded, UsedTool
from golutra_py.agents.record_file import Json, summarize, text_of, unified_diff
from golutra_py.protocol.records import Todo


def read_tool(part: Json) -> Iterable[UsedTool | ToolEnded]:
    """Yield the call and, once it is over, its result."""
    key, tool, state = str(part["id"]), text_of(part["tool"]), part["state"]
    arguments, metadata = state["input"], state.get("metadata", {})
    path = text_of(arguments.get("filePath")) if tool in ("read", "write", "edit") else ""
    is_taken = state["status"] in ("running", "completed")  # otherwise its arguments may be of any form
    todos = _todos(arguments["todos"]) if tool == "todowrite" and state["status"] == "completed" else None
    diff = _proposed_diff(tool, path, arguments) if is_taken else ""
    yield UsedTool(key, tool, _summary(tool, arguments) if is_taken else summarize(arguments), path, diff, todos)
    if state["status"] == "error":
        yield ToolEnded(key, failed=True, output=text_of(state.get("error")))
    elif state["status"] == "completed":
        failed = tool == "bash" and metadata.get("exit", 0) != 0  # None if it was killed
        output = text_of(state.get("output")) if todos is None else ""
        yield ToolEnded(key, failed, output, read_diff(metadata))


def read_diff(metadata: Json) -> str:
    """Return the change that a result or a request for permission names, without its `Index:` headings."""
    rows = text_of(metadata.get("diff")).split("\n")
    return "\n".join(row for row in rows if not row.startswith(("Index: ", "===="))).strip("\n")


def _summary(tool: str, arguments: Json) -> str:
    if tool == "question":
        return summarize(" ".join(str(asked.get("question")) for asked in arguments.get("questions", ())))
    return "" if tool == "todowrite" else summarize(arguments)


def _proposed_diff(tool: str, path: str, arguments: Json) -> str:
    if tool == "write":
        return unified_diff(path, "", arguments.get("content", ""))
    return unified_diff(path, arguments.get("oldString", ""), arguments.get("newString", "")) if tool == "edit" else ""


def _todos(items: list[Json]) -> tuple[Todo, ...]:
    return tuple(todo(item["content"], item["status"]) for item in items if item["status"] != "cancelled")


def read_spent(info: Json) -> Spent | None:
    """Return what a finished reply cost. OpenCode gives a cost of 0 for a model whose price it does not know."""
    tokens = info.get("tokens")
    if not tokens or "completed" not in info["time"]:
        return None
    cached = tokens["cache"]["read"]
    given, produced = tokens["input"] + cached + tokens["cache"]["write"], tokens["output"] + tokens["reasoning"]
    if not given + produced:
        return None
    return Spent(str(info["id"]), text_of(info["modelID"]), given, produced, cached, info.get("cost") or None)
