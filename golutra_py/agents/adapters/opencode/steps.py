"""What OpenCode's parts and messages tell of a tool call, and of what a call of the model cost."""

from collections.abc import Iterable

from golutra_py.agents.adapters.kit.edits import unified_diff
from golutra_py.agents.adapters.kit.reach import command_in
from golutra_py.agents.adapters.opencode.lines import Info, Part
from golutra_py.agents.adapters.tool_calls import questions_in, text_in, todos_in
from golutra_py.agents.observations import Spent, ToolEnded, UsedTool
from golutra_py.agents.record_file import Json, summarize


def read_tool(part: Part) -> Iterable[UsedTool | ToolEnded]:
    """Yield the call and, once it is over, its result."""
    tool, arguments = part.tool, part.arguments
    path = text_in(arguments, "filePath") if tool in ("read", "write", "edit") else ""
    todos = todos_in(arguments.get("todos")) if tool == "todowrite" and part.status == "completed" else None
    summary, diff = summarize(arguments), ""
    if part.status in ("running", "completed"):  # otherwise its arguments may be of any form
        summary = summarize(questions_in(arguments)) if tool == "question" else "" if tool == "todowrite" else summary
        if tool in ("write", "edit"):
            new = text_in(arguments, "content" if tool == "write" else "newString")
            diff = unified_diff(path, text_in(arguments, "oldString"), new)
    yield UsedTool(part.id, tool, summary, path, diff, todos, command_in(arguments))
    if part.status == "error":
        yield ToolEnded(part.id, failed=True, output=part.error)
    elif part.status == "completed":
        failed = tool == "bash" and part.metadata.get("exit", 0) != 0  # None if it was killed
        yield ToolEnded(part.id, failed, part.output if todos is None else "", read_diff(part.metadata))


def read_diff(metadata: Json) -> str:
    """Return the change that a result or a request for permission names, without its `Index:` headings."""
    rows = text_in(metadata, "diff").split("\n")
    return "\n".join(row for row in rows if not row.startswith(("Index: ", "===="))).strip("\n")


def read_spent(info: Info) -> Spent | None:
    """Return what a finished reply cost. OpenCode gives a cost of 0 for a model whose price it does not know."""
    if not (tokens := info.tokens) or info.completed is None:
        return None
    given, produced = tokens.input + tokens.cached + tokens.stored, tokens.output + tokens.reasoning
    spent = Spent(info.id, info.model_id, given, produced, tokens.cached, info.cost or None, tokens.stored)
    return spent if given + produced else None
