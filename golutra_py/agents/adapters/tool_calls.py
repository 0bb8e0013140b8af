"""Describes tool calls. Their arguments are the model's, so any of them may be missing or of the wrong type."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from golutra_py.agents.adapters.kit.edits import proposed_diff, short_path, unified_diff
from golutra_py.agents.adapters.kit.reach import command_in
from golutra_py.agents.observations import UsedTool
from golutra_py.agents.record_file import Json, summarize
from golutra_py.agents.shapes import Shape, Text, at
from golutra_py.protocol.models import Todo

_STATES: dict[str, Literal["doing", "done"]] = {"in_progress": "doing", "completed": "done", "done": "done"}


class Block(Shape):
    """A piece of a message in Anthropic's form: words, a tool call or a call's result."""

    type: str = ""
    text: str = ""
    id: str = at("tool_use_id", "id", default="")
    name: str = ""
    input: Json = at("input", default={})
    content: Text = ""
    is_error: bool = False


class _Item(Shape):
    """An item of a to-do list, or a question."""

    text: str = at("content", "step", "title", "subject", "question", "description")
    status: str = ""


def todos_in(items: object) -> tuple[Todo, ...] | None:
    """Return any CLI's to-do list, or None if this is no list."""
    kept = (item for item in _Item.list_of(items) if item.status != "cancelled")
    todos = tuple(Todo(text=item.text, state=_STATES.get(item.status, "todo")) for item in kept)
    return todos if isinstance(items, list) else None


def questions_in(arguments: Json) -> str:
    """Return the questions that a call asks, in one text."""
    return " ".join(item.text for item in _Item.list_of(arguments.get("questions")))


def text_in(arguments: Json, name: str) -> str:
    return value if isinstance(value := arguments.get(name), str) else ""


@dataclass
class ToolCall:
    """A call of a tool of Claude Code or Qwen Code, whose tools take the same arguments."""

    id: str
    tool: str
    arguments: Json
    folder: str  # the member's

    def text(self, argument: str) -> str:
        return text_in(self.arguments, argument)

    @property
    def path(self) -> str:
        """The file that it reads or writes. An MCP tool's arguments mean what its server likes."""
        return "" if self.tool.startswith("mcp__") else self.text("file_path") or self.text("notebook_path")

    @property
    def short_path(self) -> str:
        return short_path(self.path, self.folder)

    @property
    def edits(self) -> bool:
        return bool(self.path) and ("content" in self.arguments or "new_string" in self.arguments)

    def as_step(self) -> UsedTool:
        todos = todos_in(self.arguments.get("todos"))
        summary = questions_in(self.arguments) or ((self.text("plan") or self.arguments) if todos is None else "")
        diff = self._own_diff() if self.edits else ""
        return UsedTool(self.id, self.tool, summarize(summary), self.path, diff, todos, command_in(self.arguments))

    def request(self) -> str:
        """Return all that it asks to do, but for an edit's diff."""
        if self.edits:
            return f"{self.tool}: {self.short_path}"
        if self.text("command") and not self.tool.startswith("mcp__"):
            heading = ": ".join(filter(None, (self.tool, self.text("description"))))
            rest = {name: value for name, value in self.arguments.items() if name not in ("command", "description")}
            return "\n\n".join(filter(None, (heading, self.text("command"), "\n".join(listed(rest)))))
        return "\n".join([self.tool, "", *listed(self.arguments)]).strip()

    @cached_property
    def proposed_diff(self) -> str:
        """What it would change in the file as that is now, and otherwise what its arguments tell."""
        if self.edits and "content" in self.arguments:
            return proposed_diff(self.short_path, self.folder, None, self.text("content"))
        if self.edits and (old := self.text("old_string")):
            everywhere = bool(self.arguments.get("replace_all"))
            return proposed_diff(self.short_path, self.folder, old, self.text("new_string"), everywhere=everywhere)
        return self._own_diff() if self.edits else ""

    def _own_diff(self) -> str:
        return unified_diff(self.short_path, self.text("old_string"), self.text("new_string") or self.text("content"))


def listed(arguments: Json) -> list[str]:
    """Return each argument as `name: value`."""
    return [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
    ]
