"""Follows one agent's tool calls in Claude Code's transcript, from each call to its result."""

import re
from collections.abc import Iterator
from dataclasses import replace

from golutra_py.agents.adapters.claude.lines import Details, Message
from golutra_py.agents.adapters.kit.edits import with_heading
from golutra_py.agents.adapters.tool_calls import Block, ToolCall, todos_in
from golutra_py.agents.observations import ToolEnded, UsedTool

_WRAPPING = re.compile(r"</?tool_use_error>|\s*<system-reminder>.*?</system-reminder>", re.DOTALL)


class Calls:
    """One agent's open calls, and its to-do list, which it changes one task at a time."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.open: dict[str, ToolCall] = {}
        self._tasks: dict[str, dict[str, str]] = {}

    def begin(self, block: Block) -> UsedTool:
        call = self.open[block.id] = ToolCall(block.id, block.name, block.input, self._folder)
        return call.as_step()

    def end(self, message: Message) -> Iterator[UsedTool | ToolEnded]:
        """Yield what the results in a user record say."""
        details = message.details
        for block in message.blocks:
            if call := self.open.pop(block.id, None):
                failed = block.is_error or details.interrupted
                if not failed and (changed := self._change_tasks(call, details)):
                    yield replace(call.as_step(), summary=changed, todos=todos_in(list(self._tasks.values())))
                is_only_for_the_model = not failed and (call.edits or details.status == "async_launched")
                output = "" if is_only_for_the_model else _WRAPPING.sub("", block.content)
                hunks = "\n".join(hunk.text for hunk in details.structured_patch)
                yield ToolEnded(call.id, failed, output, hunks and with_heading(call.short_path, hunks))

    def _change_tasks(self, call: ToolCall, details: Details) -> str:
        """Apply a call that changes the to-do list, and return its task's subject."""
        if call.tool == "TaskCreate" and details.made_id:
            self._tasks[details.made_id] = {"subject": details.made_subject, "status": "pending"}
            return details.made_subject
        if call.tool == "TaskUpdate" and (task := self._tasks.get(call.text("taskId"))):
            task |= {name: call.text(name) for name in ("subject", "status") if call.text(name)}
            if task["status"] == "deleted":
                del self._tasks[call.text("taskId")]
            return task["subject"]
        return ""
