"""Reads Qwen Code's chat recording, which has each reply as it finally stood and says who wrote each prompt."""

import re
from collections.abc import Iterator
from typing import Literal

from golutra_py.agents.observations import (
    Ended,
    Noted,
    Outcome,
    Prompted,
    Recorded,
    Said,
    UsedTool,
    WorkEnded,
    WorkStarted,
)
from golutra_py.agents.record_file import Json, summarize, text_of
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import BackgroundWork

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

    def __init__(self) -> None:
        self._command = ""  # the slash command that the next prompt is the expansion of
        self._calls: dict[str, UsedTool] = {}  # of the last reply, and still without a result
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
                    yield from self._result(part["functionResponse"]) if "functionResponse" in part else ()
            case "system", "slash_command" if record["systemPayload"]["phase"] == "invocation":
                command = record["systemPayload"]
                self._command = text_of(command["rawCommand"]) if command.get("sentToModel") else ""
            case "system", "chat_compression":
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
                used = UsedTool(str(call["id"]), text_of(call["name"]), summarize(call.get("args") or ""))
                self._calls[used.key] = used
                yield used

    def _result(self, result: Json) -> Iterator[Recorded]:
        call, response = self._calls.pop(result["id"], None), result["response"]
        if str(response.get("error")).startswith(_REFUSED):
            if not self._calls and not self._has_results:
                yield Ended(Outcome.REFUSED)
            return
        self._has_results = True
        if call and call.tool in _LAUNCHES:
            kind, pattern = _LAUNCHES[call.tool]
            if launched := pattern.match(str(response.get("output"))):
                work = self._work[launched[1]] = BackgroundWork(id=launched[1], kind=kind, description=call.summary)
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
