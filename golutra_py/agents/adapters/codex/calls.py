"""Follows the tool calls in a rollout: each is a step, and a command that outlasts its turn is background work."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from golutra_py.agents.adapters.codex.edits import Edit, edit_of_changes, edit_of_patch
from golutra_py.agents.adapters.codex.lines import Item, Payload
from golutra_py.agents.adapters.codex.script import tool_calls
from golutra_py.agents.adapters.kit.reach import command_in
from golutra_py.agents.adapters.tool_calls import questions_in, text_in, todos_in
from golutra_py.agents.observations import JobEnded, JobStarted, Recorded, Said, ToolEnded, UsedTool
from golutra_py.agents.record_file import summarize
from golutra_py.agents.shapes import parse_json
from golutra_py.protocol.models import BackgroundJob

COMMAND, EDIT, QUESTIONS = "exec_command", "apply_patch", "request_user_input"
_SCRIPT = "exec"
_UNSHOWN = "request_user_input_async"  # its questions are recorded as the model's words too
_STILL_RUNNING = re.compile(r'(?m)^Process running with session ID|[{,]"session_id":\d')
_EXIT_CODE = re.compile(r"(?m)^Process exited with code (-?\d+)")
# The record does not mark a failure of a tool without an item of its own. These are the words that Codex uses.
_FAILURE = re.compile(
    r"Script (?:failed|terminated)|(?:Wall time.*\n)?aborted by user|unsupported call|unable to |failed to "
    r"|\w+ (?:\w+ )?failed|\w+ is unavailable"
)


@dataclass
class Call:
    """One tool call, which the model makes itself or from a script."""

    key: str
    tool: str  # one of an MCP server has the server in front: mcp__team__list_team
    arguments: Any  # None if a script computes them
    edit: Edit | None = None
    script_id: str = ""  # of the script that makes it
    script: str = ""
    is_shell: bool = False  # its command still ran when the call returned

    @property
    def command(self) -> str | None:
        return text_in(self.arguments, "cmd") if self.tool == COMMAND and isinstance(self.arguments, dict) else None

    @property
    def has_an_item(self) -> bool:
        """Whether its result is recorded apart from that of its script."""
        return self.tool in (COMMAND, EDIT) or self.tool.startswith("mcp__")

    def step(self) -> UsedTool:
        tool = self.tool.rpartition("__")[2]
        if self.edit:
            path = self.edit.paths[0] if len(self.edit.paths) == 1 else ""
            return UsedTool(
                self.key, tool, summarize(", ".join(self.edit.paths)), path, self.edit.diff, writes=self.edit.paths
            )
        fields = self.arguments if isinstance(self.arguments, dict) else {}
        if tool == "update_plan" and "plan" in fields:
            return UsedTool(self.key, tool, summarize(fields.get("explanation") or ""), todos=todos_in(fields["plan"]))
        if tool == QUESTIONS and "questions" in fields:
            return UsedTool(self.key, tool, summarize(questions_in(fields)))
        summary = summarize(self.script if self.arguments is None else self.arguments)
        path = text_in(fields, "path") if tool == "view_image" else ""
        return UsedTool(self.key, tool, summary, path, command=command_in(fields))


class Calls:
    """The calls of the turn under way, and the commands that outlasted earlier ones."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._open: dict[str, Call] = {}
        self._background: dict[str, Call] = {}

    def waiting(self, tool: str) -> list[Call]:
        """Return the calls of that tool that have not returned, the oldest first."""
        return [call for call in self._open.values() if call.tool == tool and not call.is_shell]

    def begin(self, payload: Payload) -> Iterator[Recorded]:
        key, tool, namespace = payload.call_id, payload.name, payload.namespace
        argument = parse_json(payload.arguments) if payload.input is None else payload.input
        inner = list(tool_calls(argument)) if tool == _SCRIPT and isinstance(argument, str) else []
        calls = [Call(f"{key}:{at}", *one, script_id=key, script=argument) for at, one in enumerate(inner)]
        if not calls and tool != _UNSHOWN and argument is not None:
            calls = [Call(key, f"{namespace}__{tool}" if namespace.startswith("mcp__") else tool, argument)]
        for call in calls:
            patch = call.arguments if call.tool == EDIT else call.command
            if isinstance(patch, str) and (edit := edit_of_patch(patch, self._folder)):
                call.tool, call.edit = EDIT, edit
            self._open[call.key] = call
            yield call.step()

    def complete(self, item: Item, *, of_this_turn: bool) -> Iterator[Recorded]:
        """Read the item that holds the result of a command, an edit or a call of an MCP tool."""
        done = self._call_of(item)
        if not of_this_turn:
            if shell := _known_as(done, self._background):
                yield JobEnded(self._background.pop(shell.key).key, wakes=False)
            return
        if known := _known_as(done, self._open):
            done.key = self._open.pop(known.key).key
            if known.arguments is None and not known.is_shell:  # it may stand in a loop
                known.key = item.id
                self._open[known.key] = known
        yield done.step()
        yield ToolEnded(done.key, item.status != "completed", item.output or item.error)

    def _call_of(self, item: Item) -> Call:
        if item.type == "FileChange":
            return Call(item.id, EDIT, None, edit_of_changes(item.changes, self._folder))
        if item.type == "McpToolCall":
            return Call(item.id, mcp_tool(item.server, item.tool), item.arguments)
        return Call(item.id, COMMAND, {"cmd": item.command[-1] if item.command else ""})

    def returned(self, payload: Payload) -> Iterator[Recorded]:
        """Read what the model is told about a call or a script."""
        key, output = payload.call_id, payload.content
        head, _, printed = output.partition("\nOutput:") if "\nOutput:" in output else (output, "", output)
        if head.startswith("Script running"):
            return
        exit_code = _EXIT_CODE.search(head)
        failed = exit_code[1] != "0" if exit_code else bool(_FAILURE.match(head))
        for call in [call for call in self._open.values() if key in (call.key, call.script_id)]:
            if call.tool == COMMAND and _STILL_RUNNING.search(printed if call.script_id else head):
                call.is_shell = True
            elif call.script_id and call.has_an_item and not failed:
                yield Said(self._open.pop(call.key).key, "")  # takes the step back: the script did not come to it
            elif failed and call.has_an_item and "aborted by user" in head:
                yield ToolEnded(call.key, failed)  # its item may still come
            else:
                del self._open[call.key]
                yield ToolEnded(call.key, failed, "" if call.tool == "update_plan" and not failed else printed.strip())

    def end_turn(self) -> Iterator[Recorded]:
        """Report the commands that outlast the turn. One that the model polls to its end is no background work."""
        calls, self._open = self._open, {}
        for call in calls.values():
            if call.is_shell:
                self._background[call.key] = call
                yield JobStarted(BackgroundJob(id=call.key, kind="shell", description=call.step().summary))

    def leave_conversation(self) -> Iterator[Recorded]:
        shells, self._open, self._background = self._background, {}, {}
        return (JobEnded(key, wakes=False) for key in shells)


def mcp_tool(server: str, tool: str) -> str:
    """Return the name by which the model knows a server's tool."""
    return re.sub(r"\W", "_", f"mcp__{server}__{tool}")


def _known_as(done: Call, calls: dict[str, Call]) -> Call | None:
    """Return the call that an item ends. One from a script has an id of its own, so it is known by what it did."""
    if done.key in calls:
        return calls[done.key]
    scripted = [call for call in calls.values() if call.script_id and call.tool == done.tool]
    alike = [call for call in scripted if call.arguments is not None and _traits(call) == _traits(done)]
    computed = [call for call in scripted if call.arguments is None]
    return min(alike or computed, key=lambda call: call.is_shell, default=None)


def _traits(call: Call) -> object:
    return call.edit.paths if call.edit else call.command or call.arguments
