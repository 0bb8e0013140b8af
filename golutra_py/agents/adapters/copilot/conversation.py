"""Turns the events of one of Copilot CLI's conversations into entries."""

import re
import time
from collections.abc import Iterator

from golutra_py.agents.adapters.copilot.lines import Data, Event
from golutra_py.agents.adapters.copilot.steps import result_of, step_of
from golutra_py.agents.adapters.kit.resets import reset_named
from golutra_py.agents.adapters.tool_calls import todos_in
from golutra_py.agents.observations import (
    Ended,
    Gauges,
    JobEnded,
    JobStarted,
    Noted,
    Outcome,
    Prompted,
    Recorded,
    Said,
    Spent,
    UsedTool,
    retry_code,
)
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Code, Phrase

_SETTLE_S = 1.5  # a failure that is final ends the turn within this time
_LIMITS = ("rate_limit", "quota")
_SHELL_GOES_ON = re.compile(
    r"<command (?:started in (?:detached )?background with shellId: ([^\s>]+)|with shellId: (\S+) is still running)"
)


class CopilotSession:
    """One conversation, with its turn under way and its background work."""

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
        return retry_code(self._failure[0])

    def parse(self, event: Event) -> Iterator[Recorded]:
        kind, data = event.type, event.data
        if kind == "assistant.usage":  # of any call, a sub-agent's too; its `cost` is not in dollars
            tokens = data.input_tokens, data.output_tokens, data.cache_read_tokens
            yield Spent(event.id, data.model, *tokens, cache_write_tokens=data.cache_write_tokens)
        if event.agent_id:
            yield from self._read_subagent(kind, event.agent_id, data)
        elif event.is_persons_prompt:
            yield Prompted(data.text, joins_turn=self.is_working)
            self.is_working = True
        else:
            yield from self._read_reply(event)
            yield from self._read_state(kind, data)

    def _read_reply(self, event: Event) -> Iterator[Recorded]:
        data = event.data
        match event.type:
            case "assistant.message_delta":
                key, self._failure = data.message_id, None
                self._streamed[key] = self._streamed.get(key, "") + data.text
                yield Said(key, self._streamed[key])
            case "assistant.message":
                key, self._failure = data.message_id, None
                self._streamed.pop(key, None)
                yield from self._take_back_fragments()
                yield Said(key, data.text)
            case "assistant.turn_retry":
                yield from self._take_back_fragments()
            case "tool.execution_start":
                step = step_of(event.raw)
                self._summaries[step.key] = step.summary
                yield step
            case "tool.execution_complete":
                result = result_of(event.raw, self._folder)
                yield result
                summary, shell = self._summaries.pop(result.key, ""), _SHELL_GOES_ON.search(result.output)
                if shell and (shell_id := shell[1] or shell[2]) not in self._work:
                    yield self._start_work(BackgroundJob(id=shell_id, kind="shell", description=summary))
            case "golutra.todos" if self.is_working:
                yield UsedTool(event.id, "todos", "", todos=todos_in(data.rows))

    def _read_state(self, kind: str, data: Data) -> Iterator[Recorded]:
        match kind:
            case "assistant.turn_start":
                self.is_working = True
            case "model.call_failure" if self.is_working:
                self._failure = (f"HTTP {data.status_code}" if data.status_code else "", time.monotonic())
            case "session.error":
                self._error = _ending_of(data) if self.is_working else None
            case "assistant.idle":
                yield from self._end_turn(data)
            case "session.idle":  # it comes only when all background work is over too
                yield from self._end_turn(data)
                yield from (JobEnded(job_id, wakes=False) for job_id in sorted(self._work))
                self._work.clear()
            case "system.notification":
                if job_id := data.ended_agent or data.ended_shell:
                    self._work.discard(job_id)
                    self.is_working = True
                    yield JobEnded(job_id)
            case "assistant.usage" if data.interaction_type == "conversation-agent":
                yield Gauges(model=data.model)
            case "session.usage_info":
                yield Gauges(context_used=data.current_tokens, context_size=data.token_limit)
            case "session.compaction_complete" if data.success:
                yield Noted(Phrase.COMPACTED)
            case "session.snapshot_rewind":
                yield Noted(Phrase.REWOUND)

    def _read_subagent(self, kind: str, agent_id: str, data: Data) -> Iterator[Recorded]:
        if kind == "subagent.started" and data.execution_mode == "background":
            yield self._start_work(BackgroundJob(id=agent_id, kind="agent", description=data.text))
        elif kind == "subagent.completed" and data.aborted and agent_id in self._work:
            self._work.remove(agent_id)
            yield JobEnded(agent_id, wakes=False)

    def _start_work(self, work: BackgroundJob) -> JobStarted:
        self._work.add(work.id)
        return JobStarted(work)

    def _take_back_fragments(self) -> Iterator[Said]:
        """Take back what a stream gave before it was cut."""
        yield from (Said(key, "") for key in self._streamed)
        self._streamed = {}

    def _end_turn(self, data: Data) -> Iterator[Ended]:
        if self.is_working:
            yield Ended(Outcome.INTERRUPTED) if data.aborted else self._error or Ended(Outcome.DONE)
        self.is_working, self._error, self._failure, self._streamed = False, None, None, {}


def _ending_of(error: Data) -> Ended:
    if error.error_type in _LIMITS:
        return Ended(Outcome.LIMIT, error.text, reset_named(error.text, time.time()))
    return Ended(Outcome.SIGNED_OUT if error.error_type == "authentication" else Outcome.ERROR, error.text)
