"""Describes the tool calls of Claude Code and Qwen Code, whose tools take the same arguments."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from golutra_py.agents.observations import UsedTool
from golutra_py.agents.record_file import Json, summarize, text_of, unified_diff
from golutra_py.protocol.records import Todo

_COMPARED_BYTES = 200_000  # comparing with a larger file would stall the engine
_TODO_STATES: dict[str, Literal["doing", "done"]] = {"in_progress": "doing", "completed": "done"}


def todo(text: str, status: str) -> Todo:
    return Todo(text=text_of(text), state=_TODO_STATES.get(status, "todo"))


@dataclass
class ToolCall:
    """The arguments are the model's, so any of them may be missing or of the wrong type."""

    id: str
    tool: str
    arguments: Json
    folder: str  # the member's

    def text(self, argument: str) -> str:
        value = self.arguments.get(argument)
        return text_of(value) if isinstance(value, str) else ""

    @property
    def path(self) -> str:
        """The file that it reads or writes. An MCP tool's arguments mean what its server likes."""
        return "" if self.tool.startswith("mcp__") else self.text("file_path") or self.text("notebook_path")

    @property
    def short_path(self) -> str:
        path = Path(self.path)
        return path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else self.path

    @property
    def edits(self) -> bool:
        return bool(self.path) and ("content" in self.arguments or "new_string" in self.arguments)

    def as_step(self) -> UsedTool:
        summary, todos = summarize(self.text("plan") or self.arguments), None
        if isinstance(items := self.arguments.get("todos"), list):
            items = [item for item in items if isinstance(item, dict)]
            summary, todos = "", tuple(todo(str(item.get("content")), str(item.get("status"))) for item in items)
        with suppress(LookupError, TypeError):
            summary = summarize(" ".join(each["question"] for each in self.arguments["questions"]))
        return UsedTool(self.id, self.tool, summary, self.path, self._own_diff() if self.edits else "", todos)

    def request(self) -> str:
        """Return all that it asks to do, but for an edit's diff."""
        if self.edits:
            return f"{self.tool}: {self.short_path}"
        if self.text("command") and not self.tool.startswith("mcp__"):
            heading = ": ".join(filter(None, (self.tool, self.text("description"))))
            rest = {name: value for name, value in self.arguments.items() if name not in ("command", "description")}
            return "\n\n".join(filter(None, (heading, self.text("command"), _listed(rest))))
        return f"{self.tool}\n\n{_listed(self.arguments)}".strip()

    @cached_property
    def proposed_diff(self) -> str:
        """What it would change in the file as that is now, and otherwise what its arguments tell."""
        if not self.edits:
            return ""
        file = Path(self.folder, self.path)
        with suppress(OSError, ValueError):
            if file.is_file() and file.stat().st_size <= _COMPARED_BYTES:
                before, old = file.read_text("utf-8"), self.text("old_string")
                if "content" in self.arguments:
                    return unified_diff(self.short_path, before, self.text("content"))
                if old and old in before:
                    count = -1 if self.arguments.get("replace_all") else 1
                    return unified_diff(self.short_path, before, before.replace(old, self.text("new_string"), count))
        return self._own_diff()

    def diff_of(self, hunks: str) -> str:
        """Return the hunks that its result has, as the diff of its file."""
        return text_of(f"--- {self.short_path}\n+++ {self.short_path}\n{hunks}") if hunks else ""

    def _own_diff(self) -> str:
        return unified_diff(self.short_path, self.text("old_string"), self.text("new_string") or self.text("content"))


def _listed(arguments: Json) -> str:
    shown = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in arguments.items()
    }
    return text_of("\n".join(f"{name}: {value}" for name, value in shown.items()))
