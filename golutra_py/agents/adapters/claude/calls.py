"""Follows one agent's tool calls in Claude Code's transcript, from each call to its result."""

import re
from collections.abc import Iterator
from dataclasses import replace

from golutra_py.agents.adapters.tool_calls import ToolCall, todo
from golutra_py.agents.observations import ToolEnded, UsedTool
from golutra_py.agents.record_file import Json, text_of

_WRAPPING = re.compile(r"</?tool_use_error>|\s*<system-reminder>.*?</system-reminder>", re.DOTALL)


class Calls:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.open: dict[str, ToolCall] = {}
        self._tasks: dict[str, Json] = {}  # its to-do list, which it changes one task at a time

    def begin(self, block: Json) -> UsedTool:
        arguments = block["input"] if isinstance(block["input"], dict) else {}
        call = self.open[block["id"]] = ToolCall(str(block["id"]), text_of(block["name"]), arguments, self._folder)
        return call.as_step()

    def end(self, record: Json) -> Iterator[UsedTool | ToolEnded]:
        """Yield what the results in a user record say."""
        content, details = record["message"]["content"], record.get("toolUseResult")
        details = details if isinstance(details, dict) else {}
        for block in content if isinstance(content, list) else ():
            if call := self.open.pop(block.get("tool_use_id"), None):
                failed = bool(block.get("is_error") or details.get("interrupted"))
                if not failed and (changed := self._change_tasks(call, details)):
                    todos = tuple(todo(task["subject"], task["status"]) for task in self._tasks.values())
                    yield replace(call.as_step(), summary=text_of(changed), todos=todos)
                is_only_for_the_model = not failed and (call.edits or details.get("status") == "async_launched")
                output = "" if is_only_for_the_model else _WRAPPING.sub("", text_of(block.get("content")))
                yield ToolEnded(call.id, failed, output, call.diff_of(_hunks(details)))

    def _change_tasks(self, call: ToolCall, details: Json) -> str:
        """Apply a call that changes the to-do list, and return its task's subject."""
        if call.tool == "TaskCreate" and (made := details.get("task")):
            self._tasks[made["id"]] = {"subject": made["subject"], "status": "pending"}
            return str(made["subject"])
        if call.tool == "TaskUpdate" and (task := self._tasks.get(call.text("taskId"))):
            task |= {name: call.text(name) for name in ("subject", "status") if call.text(name)}
            if task["status"] == "deleted":
                del self._tasks[call.text("taskId")]
            return str(task["subject"])
        return ""


def _hunks(details: Json) -> str:
    return "\n".join(
        "\n".join(["@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk), *hunk["lines"]])
        for hunk in details.get("structuredPatch") or ()
    )
