"""Describes Copilot CLI's tool calls and their results."""

import re
from pathlib import Path

from golutra_py.agents.observations import ToolEnded, UsedTool
from golutra_py.agents.record_file import Json, summarize, text_of, unified_diff

_FILE_TOOLS = ("view", "create", "edit")
_EXIT_NOTE = re.compile(r"\n?<shellId: \S+ completed with exit code -?\d+>\Z")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_FILE_DIFF = re.compile(r"^diff --git .*\n(?:.*\n)*?--- a/(?P<old>.*)\n\+\+\+ b/(?P<new>.*)$", re.MULTILINE)


def step_of(call: Json) -> UsedTool:
    """Return the step of a call. Its arguments are the model's, so any of them may be missing or of the wrong type."""
    key, tool, arguments = str(call["toolCallId"]), text_of(call["toolName"]), call.get("arguments") or {}
    if not isinstance(arguments, dict):  # `apply_patch` takes plain text
        return UsedTool(key, tool, summarize(", ".join(_PATCHED_FILE.findall(str(arguments))) or arguments))
    texts = {name: text_of(value) for name, value in arguments.items() if isinstance(value, str)}
    path = texts.get("path", "") if tool in _FILE_TOOLS else ""
    diff = unified_diff(path, texts.get("old_str", ""), texts.get("new_str") or texts.get("file_text", ""))
    words = {"ask_user": texts.get("message"), "exit_plan_mode": texts.get("summary")}.get(tool)
    return UsedTool(key, tool, summarize(words or arguments), path, diff if path else "")


def result_of(end: Json, folder: str) -> ToolEnded:
    result = end.get("result") or {}
    failed = not end["success"] or bool((end.get("shellExecution") or {}).get("exitCode"))
    diff = plain_diff(text_of(result.get("detailedContent")), folder) if end.get("fileEdits") else ""
    output = text_of((end.get("error") or {}).get("message") or result.get("content"))
    return ToolEnded(str(end["toolCallId"]), failed, "" if diff else _EXIT_NOTE.sub("", output), diff)


def plain_diff(diff: str, folder: str) -> str:
    """Return a diff in git's form as a unified one, with paths from the member's folder."""

    def heading(found: re.Match[str]) -> str:
        name = found["old"] if found["new"] == "dev/null" else found["new"]
        path = short_path(name if Path(name).drive else f"/{name}", folder)
        return f"--- {path}\n+++ {path}"

    plain, files = _FILE_DIFF.subn(heading, diff)
    return plain.strip("\n") if files else ""


def short_path(path: str, folder: str) -> str:
    return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else path
