"""One run of OpenCode's loop, from a session's first prompt to its `idle`.

The user's role also carries what OpenCode writes itself: a request to compact, the prompt again after an overflow,
"Continue if…", and a background task's result. Only a message's parts tell which it is.
"""

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from http import HTTPStatus

from golutra_py.agents.adapters.kit.resets import reset_named
from golutra_py.agents.adapters.opencode.lines import Event, Failure, Info, Part
from golutra_py.agents.adapters.opencode.steps import read_tool
from golutra_py.agents.observations import Ended, JobEnded, Outcome, Prompted, Recorded, Said

_TASK_RESULT = re.compile(r'<task id="([^"]+)" state="(?:completed|error)">')
_USAGE_LIMIT = re.compile(r"UsageLimitError|usage_limit_reached|insufficient_quota")


@dataclass
class _Reply:
    """What one call of the model gave."""

    texts: dict[str, str] = field(default_factory=dict)
    finish: str | None = None
    uses_tools: bool = False
    refused: bool = False

    @property
    def is_answer(self) -> bool:
        return self.finish not in (None, "tool-calls", "unknown") and not self.uses_tools


class OpenCodeTurn:
    """The prompts and replies of one run."""

    def __init__(self, session_id: str) -> None:
        self.session_id = session_id
        self.has_run = False  # a model was called, so the next `idle` is this turn's
        self._prompts: set[str] = set()
        self._unread: set[str] = set()  # prompts whose parts have not yet told what they are
        self._queued: dict[str, Prompted | JobEnded] = {}  # the model has not been shown these yet
        self._replies: dict[str, _Reply] = {}
        self._last: _Reply | None = None
        self._answer: _Reply | None = None  # given just before a compaction, after which the model is asked to go on
        self._summaries: set[str] = set()
        self._is_replaying = False
        self._is_told = False  # it is a turn for the chat too, unlike `/compact` or `!command`
        self._overflow: Failure | None = None  # an error, unless a compaction gets past it

    def on_prompt(self, message_id: str) -> None:
        self._prompts.add(message_id)
        if not self._is_replaying:
            self._unread.add(message_id)

    def on_reply(self, info: Info) -> Iterable[Recorded]:
        if info.parent_id not in self._prompts:
            return
        self.has_run = True
        if info.summary:
            self._on_summary(info)
            return
        if info.id not in self._replies:
            yield from self._take_queued(up_to=info.parent_id)
            self._last = self._replies[info.id] = _Reply()
        self._replies[info.id].finish = info.finish

    def _on_summary(self, info: Info) -> None:
        if info.error:
            self._overflow = info.error
        elif info.finish and info.id not in self._summaries:
            self._summaries.add(info.id)
            self._is_replaying = True

    def on_compacted(self) -> None:
        self._is_replaying, self._overflow = False, None
        if self._answer is None and self._last and self._last.is_answer:
            self._answer = self._last

    def on_part(self, part: Part) -> Iterable[Recorded]:
        if part.message_id in self._unread and (entry := read_prompt(part)):
            self._unread.remove(part.message_id)
            if self._is_told:
                self._queued[part.message_id] = entry
            else:
                self._is_told = True
                yield entry
        elif reply := self._replies.get(part.message_id):
            if has_words(part):
                self._is_told = True
                reply.texts[part.id] = part.text
                yield Said(part.id, part.text)
            elif part.type == "tool" and self._is_told:
                reply.uses_tools, self._answer = True, None
                yield from read_tool(part)

    def on_delta(self, event: Event) -> Iterable[Recorded]:
        reply, key = self._replies.get(event.message_id), event.part_id
        if reply and key in reply.texts:
            reply.texts[key] += event.delta
            yield Said(key, reply.texts[key])

    def on_retry(self) -> Iterable[Recorded]:
        """Take back the words of the call that failed."""
        if self._last and self._last.finish is None:
            yield from (Said(key, "") for key in self._last.texts)
            self._last.texts = {}

    def on_refused(self) -> None:
        if self._last:
            self._last.refused = True

    def on_overflow(self, error: Failure) -> None:
        self._overflow = error

    def end(self, error: Failure | None = None) -> Iterable[Recorded]:
        yield from self._take_queued(up_to=None)
        if not self._is_told:
            return
        if error := error or self._overflow:
            yield _ending_of(error)
        elif self._last and self._last.refused:
            yield Ended(Outcome.REFUSED)
        elif self._last and self._last.is_answer:
            yield from self._end_answered()
        else:  # stopping it between two attempts, or dismissing its question, raises no error
            yield Ended(Outcome.INTERRUPTED)

    def _end_answered(self) -> Iterable[Recorded]:
        """End the turn. If being asked to go on led to words alone, the answer before them stays the last word."""
        answer, self._answer = self._answer, None
        for key, text in answer.texts.items() if answer else ():
            yield from (Said(key, ""), Said(key, text))
        yield Ended(Outcome.DONE)

    def _take_queued(self, up_to: str | None) -> Iterable[Recorded]:
        """Yield the prompts that the model now sees. After an answer they begin a turn; otherwise they join one."""
        due = [key for key in self._queued if up_to is None or key <= up_to]  # ids ascend
        for key in due:
            entry = self._queued.pop(key)
            if self._last and self._last.is_answer:
                yield from self._end_answered()
                self._last = None
            elif isinstance(entry, Prompted):
                entry, self._answer = Prompted(entry.text, joins_turn=True), None
            yield entry


def has_words(part: Part) -> bool:
    return part.type == "text" and not (part.synthetic or part.ignored)


def read_prompt(part: Part) -> Prompted | JobEnded | None:
    if has_words(part):
        return Prompted(part.text)
    if part.type == "subtask" and part.command:
        return Prompted("/" + part.command)
    if part.type == "text" and (result := _TASK_RESULT.match(part.text)):
        return JobEnded(result[1])
    return None


def _ending_of(error: Failure) -> Ended:
    if error.name == "MessageAbortedError":
        return Ended(Outcome.INTERRUPTED)
    words = error.message or error.name
    if _USAGE_LIMIT.search(error.body):
        return Ended(Outcome.LIMIT, words, reset_named(error.body, time.time()))
    is_signed_out = error.status == HTTPStatus.UNAUTHORIZED or error.name == "ProviderAuthError"
    return Ended(Outcome.SIGNED_OUT if is_signed_out else Outcome.ERROR, words)
