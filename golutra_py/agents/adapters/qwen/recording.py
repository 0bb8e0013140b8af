"""Reads Qwen Code's chat recording, which has each reply as it finally stood and says who wrote each prompt."""

import re
from collections.abc import Iterator
from typing import Literal

from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.observations import (
    Ended,
    Gauges,
    Noted,
    Outcome,
    Printed,
    Prompted,
    Recorded,
    Said,
    Spent,
    ToolEnded,
    WorkEnded,
    WorkStarted,
)
from golutra_py.agents.record_file import Json, summarize, text_of
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import BackgroundWork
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


def words_of(record: Json) -> str:
    return text_of([part for part in record["message"]["parts"] if not part.get("thought")])


class Recording:
    """Turns the lines of one recording into entries."""

    def __init__(self, folder: str = "") -> None:
        self._folder = folder
        self._command = ""  # the slash command that the next prompt is the expansion of
        self._calls: dict[str, ToolCall] = {}  # of the last reply, and still without a result
        self._has_results = False  # one of these calls was not refused, so the model is called again
        self._work: dict[str, BackgroundWork] = {}

    def parse(self, record: Json) -> Iterator[Recorded]:
        if record.get("isSidechain"):
            return
        match record["type"], record.get("subtype"):
            case "user", None:
                # The parts after the first are attached files and what hooks added.
                yield Prompted(self._command or text_of(record["message"]["parts"][:1]), verbatim=not self._command)
                self._command = ""
            case "user", "mid_turn_user_message":
                yield Prompted(text_of(record["systemPayload"]["displayText"]), joins_turn=True)
            case "user", "notification" | "cron" | "goal_runtime":
                yield from self._wake(record)
            case "assistant", None:
                yield from self._reply(record)
            case "tool_result", _:
                for part in record["message"]["parts"]:
                    if "functionResponse" in part:
                        yield from self._result(part["functionResponse"], record.get("toolCallResult") or {})
            case "system", "slash_command" if record["systemPayload"]["phase"] == "invocation":
                command = record["systemPayload"]
                self._command = text_of(command["rawCommand"]) if command.get("sentToModel") else ""
            case "system", "slash_command":
                yield from _printed(record["systemPayload"].get("outputHistoryItems") or [])
            case "system", "ui_telemetry" if record["systemPayload"]["uiEvent"]["event.name"].endswith(".api_response"):
                yield _spent(record["systemPayload"]["uiEvent"])
            case "system", "chat_compression":
                if left := record["systemPayload"].get("info", {}).get("newTokenCount"):
                    yield Gauges(context_used=int(left))
                yield Noted(Phrase.COMPACTED)
            case "system", "rewind":
                yield Noted(Phrase.REWOUND)

    def note_submitted(self) -> None:
        """Note that a message of ours comes next, in case a hook blocked the last command's prompt."""
        self._command = ""

    def _reply(self, record: Json) -> Iterator[Recorded]:
        self._calls, self._has_results = {}, False
        if text := words_of(record):
            yield Said(str(record["uuid"]), text)
        for part in record["message"]["parts"]:
            if call := part.get("functionCall"):
                arguments = call["args"] if isinstance(call.get("args"), dict) else {}
                self._calls[call["id"]] = ToolCall(str(call["id"]), text_of(call["name"]), arguments, self._folder)
                yield self._calls[call["id"]].as_step()
        if usage := record.get("usageMetadata"):
            yield Gauges(record.get("model"), usage.get("promptTokenCount"), record.get("contextWindowSize"))

    def _result(self, result: Json, details: Json) -> Iterator[Recorded]:
        call, response = self._calls.pop(result["id"], None), result["response"]
        if call:
            yield _ended(call, response, details)
        if str(response.get("error")).startswith(_REFUSED):
            if not self._calls and not self._has_results:
                yield Ended(Outcome.REFUSED)
            return
        self._has_results = True
        if call and call.tool in _LAUNCHES:
            kind, pattern = _LAUNCHES[call.tool]
            if launched := pattern.match(str(response.get("output"))):
                work = BackgroundWork(id=launched[1], kind=kind, description=summarize(call.arguments))
                self._work[work.id] = work
                yield WorkStarted(work)

    def _wake(self, record: Json) -> Iterator[Recorded]:
        """Yield what a prompt of the CLI's own means. One about no known work still begins a turn."""
        news = _NOTIFICATION.findall(words_of(record)) or [(str(record["uuid"]), "")]
        for work_id, status in dict(news).items():
            work = self._work.pop(work_id, None)
            yield WorkEnded(work_id)
            if work and status == "running":  # a monitor reports many times
                self._work[work_id] = work
                yield WorkStarted(work)


def _ended(call: ToolCall, response: Json, details: Json) -> ToolEnded:
    """Return a call's result, in the form that it shows to a person where it has one."""
    display = details["resultDisplay"] if isinstance(details.get("resultDisplay"), dict) else {}
    failed = "error" in response or bool(display.get("exitCode"))
    output = text_of(str(response.get("error") or response.get("output") or ""))
    if display.get("type") == "shell_result" and display.get("exitCode") is not None:
        output = text_of(display.get("output"))
    _, mark, hunks = text_of(display.get("fileDiff")).partition("\n@@")
    diff = call.diff_of(f"{mark}{hunks}".strip("\n"))
    return ToolEnded(call.id, failed, "" if diff and not failed else output, diff)


def _spent(event: Json) -> Spent:
    """Return the tokens of any call, a sub-agent's or a compaction's too. Some providers give all calls one id."""
    sent, received = int(event["input_token_count"]), int(event["output_token_count"])
    return Spent(
        f"{event['event.timestamp']} {event.get('response_id')}",
        text_of(event["model"]),
        sent,
        max(received, int(event.get("total_token_count") or 0) - sent),  # some count reasoning apart
        int(event.get("cached_content_token_count") or 0),
    )


def _printed(items: list[Json]) -> Iterator[Printed]:
    """Yield a command's output if all of it is text. Tables are only on the screen."""
    if all(isinstance(item.get("text"), str) for item in items):
        for text in (text_of(item["text"]) for item in items):
            yield Printed(fenced(text) if "\n" in text else text)
