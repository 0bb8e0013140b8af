"""Describes Copilot CLI's tool calls and their results."""

import re
from pathlib import Path
from typing import Any

from golutra_py.agents.adapters.kit.edits import short_path, unified_diff, with_heading
from golutra_py.agents.adapters.kit.reach import command_in
from golutra_py.agents.observations import ToolEnded, UsedTool
from golutra_py.agents.record_file import summarize
from golutra_py.agents.shapes import CamelShape, Flag, Text, at

_FILE_TOOLS = ("view", "create", "edit")
_EXIT_NOTE = re.compile(r"\n?<shellId: \S+ completed with exit code -?\d+>\Z")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_FILE_DIFF = re.compile(r"^diff --git .*\n(?:.*\n)*?--- a/(?P<old>.*)\n\+\+\+ b/(?P<new>.*)$", re.MULTILINE)


class _Start(CamelShape):
    tool_call_id: str
    tool_name: str
    arguments: Any = None


class _End(CamelShape):
    tool_call_id: str
    success: bool
    exit_code: int = at("shellExecution.exitCode", default=0)
    file_edits: Flag = False
    diff: Text = at("result.detailedContent", default="")
    output: Text = at("result.content", default="")
    error: Text = at("error.message", default="")


def step_of(data: object) -> UsedTool:
    """Return the step of a call. Its arguments are the model's, so any of them may be missing or of the wrong type."""
    call = _Start.of(data)
    key, tool, arguments = call.tool_call_id, call.tool_name, call.arguments or {}
    if not isinstance(arguments, dict):  # `apply_patch` takes plain text
        files = tuple(_PATCHED_FILE.findall(str(arguments)))
        return UsedTool(key, tool, summarize(", ".join(files) or arguments), writes=files)
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    path = texts.get("path", "") if tool in _FILE_TOOLS else ""
    diff = unified_diff(path, texts.get("old_str", ""), texts.get("new_str") or texts.get("file_text", ""))
    words = {"ask_user": texts.get("message"), "exit_plan_mode": texts.get("summary")}.get(tool)
    return UsedTool(key, tool, summarize(words or arguments), path, diff if path else "", command=command_in(arguments))


def result_of(data: object, folder: str) -> ToolEnded:
    end = _End.of(data)
    diff = plain_diff(end.diff, folder) if end.file_edits else ""
    output = "" if diff else _EXIT_NOTE.sub("", end.error or end.output)
    return ToolEnded(end.tool_call_id, not end.success or bool(end.exit_code), output, diff)


def plain_diff(diff: str, folder: str) -> str:
    """Return a diff in git's form as a unified one, with paths from the member's folder."""

    def heading(found: re.Match[str]) -> str:
        name = found["old"] if found["new"] == "dev/null" else found["new"]
        return with_heading(short_path(name if Path(name).drive else f"/{name}", folder), "").rstrip("\n")

    plain, files = _FILE_DIFF.subn(heading, diff)
    return plain.strip("\n") if files else ""
