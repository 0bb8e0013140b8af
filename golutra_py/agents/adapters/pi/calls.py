"""Describes Pi's tool calls."""

from golutra_py.agents.adapters.kit.edits import unified_diff
from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.shapes import CamelShape

_FILE_TOOLS = ("read", "edit", "write")


class _Replacement(CamelShape):
    old_text: str
    new_text: str


class PiCall(ToolCall):
    """One of Pi's tool calls. Its tools name their file `path`, and one call of `edit` makes several replacements."""

    @property
    def path(self) -> str:
        return self.text("path") if self.tool in _FILE_TOOLS else ""

    @property
    def edits(self) -> bool:
        return bool(self.path) and self.tool != "read"

    def _own_diff(self) -> str:
        if self.tool == "write":
            return unified_diff(self.short_path, "", self.text("content"))
        edits = _Replacement.list_of(self.arguments.get("edits"))
        return "\n".join(unified_diff(self.short_path, each.old_text, each.new_text) for each in edits)
