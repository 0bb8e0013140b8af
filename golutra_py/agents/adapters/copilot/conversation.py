"""Turns the events of one of Copilot CLI's conversations into entries."""

import re
import time
from collections.abc import Iterator

from golutra_py.agents.adapters.copilot.steps import result_of, step_of
from golutra_py.agents.adapters.tool_calls import todo
from golutra_py.agents.observations import (
    Ended,
    Gauges,
    Noted,
    Outcome,
    Prompted,
    Recorded,
    Said,
    Spent,
    UsedTool,
    WorkEnded,
    WorkStarted,
)
from golutra_py.agents.record_file import Json, text_of
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import BackgroundWork

_SETTLE_S = 1.5  # a failure that is final ends the turn within this time
_LIMITS = ("rate_limit", "quota")
_SHELL_GOES_ON = re.compile(
    r"<command (?:started in (?:detached )?background with shellId: ([^\s>]+)|with shellId: (\S+) is still running)"
)


def is_persons_prompt(event: Json) -> bool:
    """Say whether the event has words of a person's or ours. Skills, schedules and autopilot write prompts too."""
    if event["type"] != "user.message" or event.get("agentId"):
        return False
    source = event["data"].get("source") or "user"
    return (source == "user" or source.startswith("command-")) and not event["data"].get("isAutopilotContinuation")


class CopilotSession:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.is_working = False
        self._streamed: dict[str, str] = {}  # by id, the messages that are not yet whole
        self._summaries: dict[str, str] = {}  # by id, of the calls under way
        self._work: set[str] = set()
        self._error: Ended | None = None
        self._failure: tuple[str, float] | None = None  # why the last call of the model failed, and when

    @property
    def has_background_work(self) -> bool:
        return bool(self._work)

    def waiting(self) -> Code | None:
        if self._failure is None or time.monotonic() - self._failure[1] < _SETTLE_S:
            return None
        return Phrase.MODEL_RETRY.code(self._failure[0])

    def parse(self, event: Json) -> Iterator[Recorded]:
        kind, data = event["type"], event["data"]
        if kind == "assistant.usage":
            yield _spent(event)
        if event.get("agentId"):
            yield from self._read_subagent(kind, str(event["agentId"]), data)
        elif is_persons_prompt(event):
            yield Prompted(text_of(data["content"]), joins_turn=self.is_working)
            self.is_working = True
        else:
            yield from self._read_reply(event)
            yield from self._read_state(kind, data)

    def _read_reply(self, event: Json) -> Iterator[Recorded]:
        data = event["data"]
        match event["type"]:
            case "assistant.message_delta":
                key, self._failure = str(data["messageId"]), None
                self._streamed[key] = self._streamed.get(key, "") + data["deltaContent"]
                yield Said(key, text_of(self._streamed[key]))
            case "assistant.message":
                key, self._failure = str(data["messageId"]), None
                self._streamed.pop(key, None)
                yield from self._take_back_fragments()
                yield Said(key, text_of(data["content"]))
            case "assistant.turn_retry":
                yield from self._take_back_fragments()
            case "tool.execution_start":
                step = step_of(data)
                self._summaries[step.key] = step.summary
                yield step
            case "tool.execution_complete":
                result = result_of(data, self._folder)
                yield result
                summary, shell = self._summaries.pop(result.key, ""), _SHELL_GOES_ON.search(result.output)
                if shell and (shell_id := shell[1] or shell[2]) not in self._work:
                    yield self._start_work(BackgroundWork(id=shell_id, kind="shell", description=summary))
            case "golutra.todos" if self.is_working:
                todos = tuple(todo(row["title"], row["status"].replace("done", "completed")) for row in data["rows"])
                yield UsedTool(str(event["id"]), "todos", "", todos=todos)

    def _read_state(self, kind: str, data: Json) -> Iterator[Recorded]:
        match kind:
            case "assistant.turn_start":
                self.is_working = True
            case "model.call_failure" if self.is_working:
                status = data.get("statusCode")
                self._failure = (f"HTTP {status}" if status else "", time.monotonic())
            case "session.error":
                outcome = Outcome.LIMIT if data.get("errorType") in _LIMITS else Outcome.ERROR
                self._error = Ended(outcome, text_of(data["message"])) if self.is_working else None
            case "assistant.idle":
                yield from self._end_turn(data)
            case "session.idle":  # it comes only when all background work is over too
                yield from self._end_turn(data)
                yield from (WorkEnded(work_id, wakes=False) for work_id in sorted(self._work))
                self._work.clear()
            case "system.notification":
                if work_id := data["kind"].get("agentId") or data["kind"].get("shellId"):
                    self._work.discard(work_id)
                    self.is_working = True
                    yield WorkEnded(str(work_id))
            case "assistant.usage" if data.get("interactionType", "conversation-agent") == "conversation-agent":
                yield Gauges(model=text_of(data["model"]))
            case "session.usage_info":
                yield Gauges(context_used=int(data["currentTokens"]), context_size=int(data["tokenLimit"]))
            case "session.compaction_complete" if data["success"]:
                yield Noted(Phrase.COMPACTED)
            case "session.snapshot_rewind":
                yield Noted(Phrase.REWOUND)

    def _read_subagent(self, kind: str, agent_id: str, data: Json) -> Iterator[Recorded]:
        if kind == "subagent.started" and data.get("executionMode") == "background":
            description = text_of(data.get("agentDescription"))
            yield self._start_work(BackgroundWork(id=agent_id, kind="agent", description=description))
        elif kind == "subagent.completed" and data.get("cancelled") and agent_id in self._work:
            self._work.remove(agent_id)
            yield WorkEnded(agent_id, wakes=False)

    def _start_work(self, work: BackgroundWork) -> WorkStarted:
        self._work.add(work.id)
        return WorkStarted(work)

    def _take_back_fragments(self) -> Iterator[Said]:
        """Take back what a stream gave before it was cut."""
        yield from (Said(key, "") for key in self._streamed)
        self._streamed = {}

    def _end_turn(self, data: Json) -> Iterator[Ended]:
        if self.is_working:
            yield Ended(Outcome.INTERRUPTED) if data.get("aborted") else self._error or Ended(Outcome.DONE)
        self.is_working, self._error, self._failure, self._streamed = False, None, None, {}


def _spent(event: Json) -> Spent:
    """Return the tokens of any call, a sub-agent's too. Its `cost` is not in dollars."""
    usage = event["data"]
    tokens = (int(usage.get(name) or 0) for name in ("inputTokens", "outputTokens", "cacheReadTokens"))
    sent, received, cached = tokens
    return Spent(str(event["id"]), text_of(usage["model"]), sent, received, cached)
