"""Describes Pi's tool calls."""

from contextlib import suppress

from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.record_file import text_of, unified_diff

_FILE_TOOLS = ("read", "edit", "write")


class PiCall(ToolCall):
    """One of Pi's tool calls. Its tools name their file `path`, and one call of `edit` makes several replacements."""

    @property
    def path(self) -> str:
        return self.text("path") if self.tool in _FILE_TOOLS else ""

    @property
    def edits(self) -> bool:
        return bool(self.path) and self.tool != "read"

    @property
    def _replacements(self) -> list[tuple[str, str]]:
        with suppress(LookupError, TypeError):
            return [(text_of(str(each["oldText"])), text_of(str(each["newText"]))) for each in self.arguments["edits"]]
        return []

    def _own_diff(self) -> str:
        if self.tool == "write":
            return unified_diff(self.short_path, "", self.text("content"))
        return "\n".join(unified_diff(self.short_path, old, new) for old, new in self._replacements)
