"""Reads Qwen Code's chat recording, which has each reply as it finally stood and says who wrote each prompt."""

import re
from collections.abc import Iterator
from typing import Literal

from golutra_py.agents.adapters.kit.edits import renamed_diff
from golutra_py.agents.adapters.qwen.lines import Display, Line, Telemetry
from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.observations import (
    Ended,
    Gauges,
    JobEnded,
    JobStarted,
    Noted,
    Outcome,
    Printed,
    Prompted,
    Recorded,
    Said,
    Spent,
    ToolEnded,
)
from golutra_py.agents.record_file import Json, summarize
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells.markdown import fenced

_REFUSED = "[Operation Cancelled] Reason: User did not allow"
_NOTIFICATION = re.compile(r"<task-notification>\s*<task-id>([^<]+)</task-id>.*?<status>(\w+)</status>", re.DOTALL)
# By tool: the kind of work that it can leave running, and how its result then begins.
_LAUNCHES: dict[str, tuple[Literal["agent", "shell"], re.Pattern[str]]] = {
    "agent": ("agent", re.compile(r"Background agent launched.*\ntask_id: (\S+)")),
    "monitor": ("shell", re.compile(r"Monitor started.*\nid: (\S+)")),
    "run_shell_command": (
        "shell",
        re.compile(r'(?:Background shell (?:started.*\nid: )?|Foreground command "(?s:.*?)" promoted .*?)(bg_\w+)'),
    ),
}


class Recording:
    """Turns the lines of one recording into entries."""

    def __init__(self, folder: str = "") -> None:
        self._folder = folder
        self._command = ""  # the slash command that the next prompt is the expansion of
        self._calls: dict[str, ToolCall] = {}  # of the last reply, and still without a result
        self._has_results = False  # one of these calls was not refused, so the model is called again
        self._work: dict[str, BackgroundJob] = {}

    def parse(self, record: Json | Line) -> Iterator[Recorded]:
        line = Line.of(record)
        if line.is_sidechain:
            return
        match line.type, line.subtype:
            case "user", None if line.parts:
                # The parts after the first are attached files and what hooks added.
                yield Prompted(self._command or line.parts[0].text, verbatim=not self._command)
                self._command = ""
            case "user", "mid_turn_user_message" if line.typed:
                yield Prompted(line.typed, joins_turn=True)
            case "user", "notification" | "cron" | "goal_runtime":
                yield from self._wake(line)
            case "assistant", None:
                yield from self._reply(line)
            case "tool_result", _:
                for part in line.parts:
                    if part.response is not None:
                        yield from self._result(part.id, part.response, line.display)
            case "system", "slash_command" if line.phase == "invocation":
                self._command = line.typed if line.is_sent else ""
            case "system", "slash_command":
                texts = [item.text for item in line.printed if item.text is not None]
                if len(texts) == len(line.printed):  # tables are only on the screen
                    yield from (Printed(fenced(text) if "\n" in text else text) for text in texts)
            case "system", "ui_telemetry" if line.telemetry and line.telemetry.name.endswith(".api_response"):
                yield _spent(line.telemetry)
            case "system", "chat_compression":
                if line.context_used:
                    yield Gauges(context_used=line.context_used)
                yield Noted(Phrase.COMPACTED)
            case "system", "rewind":
                yield Noted(Phrase.REWOUND)

    def note_submitted(self) -> None:
        """Note that a message of ours comes next, in case a hook blocked the last command's prompt."""
        self._command = ""

    def _reply(self, line: Line) -> Iterator[Recorded]:
        self._calls, self._has_results = {}, False
        if line.words:
            yield Said(line.uuid, line.words)
        for part in line.parts:
            if part.tool:
                self._calls[part.id] = ToolCall(part.id, part.tool, part.arguments, self._folder)
                yield self._calls[part.id].as_step()
        if line.has_usage:
            yield Gauges(line.model, line.context_used, line.context_window_size)

    def _result(self, key: str, response: Json, display: Display) -> Iterator[Recorded]:
        if call := self._calls.pop(key, None):
            yield _ended(call, response, display)
        if str(response.get("error")).startswith(_REFUSED):
            if not self._calls and not self._has_results:
                yield Ended(Outcome.REFUSED)
            return
        self._has_results = True
        if call and call.tool in _LAUNCHES:
            kind, pattern = _LAUNCHES[call.tool]
            if launched := pattern.match(str(response.get("output"))):
                work = BackgroundJob(id=launched[1], kind=kind, description=summarize(call.arguments))
                self._work[work.id] = work
                yield JobStarted(work)

    def _wake(self, line: Line) -> Iterator[Recorded]:
        """Yield what a prompt of the CLI's own means. One about no known work still begins a turn."""
        news = _NOTIFICATION.findall(line.words) or [(line.uuid, "")]
        for job_id, status in dict(news).items():
            work = self._work.pop(job_id, None)
            yield JobEnded(job_id)
            if work and status == "running":  # a monitor reports many times
                self._work[job_id] = work
                yield JobStarted(work)


def _ended(call: ToolCall, response: Json, display: Display) -> ToolEnded:
    """Return a call's result, in the form that it shows to a person where it has one."""
    failed = "error" in response or bool(display.exit_code)
    output = str(response.get("error") or response.get("output") or "")
    if display.type == "shell_result" and display.exit_code is not None:
        output = display.output
    diff = renamed_diff(call.short_path, display.file_diff)
    return ToolEnded(call.id, failed, "" if diff and not failed else output, diff)


def _spent(event: Telemetry) -> Spent:
    """Return the tokens of any call, a sub-agent's or a compaction's too. Some providers give all calls one id."""
    sent = event.input_token_count
    received = max(event.output_token_count, event.total_token_count - sent)  # some count reasoning apart
    return Spent(
        f"{event.timestamp} {event.response_id}", event.model, sent, received, event.cached_content_token_count
    )
