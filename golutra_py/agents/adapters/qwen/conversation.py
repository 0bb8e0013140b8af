"""Joins Qwen Code's chat recording and its events into one account of the conversation."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from golutra_py.agents.adapters.qwen.events import Message, error_in
from golutra_py.agents.adapters.qwen.lines import Line
from golutra_py.agents.adapters.qwen.recording import Recording
from golutra_py.agents.adapters.qwen.retries import Retries
from golutra_py.agents.observations import Ended, Recorded
from golutra_py.agents.record_file import Json

RECORDING_LAG_S = 2.0
"""How long after an event the recording may still bring the same reply."""

_MAIN_AGENT = "########"  # in the id of a request, where a sub-agent's has its name


@dataclass(frozen=True)
class _Announced:
    """A reply or an error that an event showed, and the recording not yet."""

    text: str
    error: Ended | None
    at: float


class QwenSession:
    """One account of the conversation. Give it new events, then new lines of the recording, then call `settle`."""

    def __init__(self, clock: Callable[[], float] = time.time, folder: str = "") -> None:
        self.recording = Recording(folder)
        self.retries = Retries()
        self.has_only_events = False  # the recording is turned off, or cannot be found
        self._clock = clock
        self._turn_events: list[Line] = []  # kept until it is known whether there is a recording
        self._announced: deque[_Announced] = deque()
        self._recorded: deque[str] = deque(maxlen=20)  # replies that no event has shown yet
        self._has_failed = False

    @property
    def is_behind(self) -> bool:
        """Whether the recording still lacks a reply, so that the turn must not end yet."""
        return bool(self._announced)

    def read_event(self, event: Json) -> Iterable[Recorded]:
        """Take in a `user` or `assistant` event."""
        message = Message.of(event)
        line = message.as_line()
        if self.has_only_events:
            return list(self._parse_event(line))
        if line.type == "user":
            self._turn_events = []
        self._turn_events.append(line)
        if line.type == "assistant" and (text := line.words):
            error = error_in(text, self._clock())
            # Words that an interrupt cut off have no usage, and are never recorded.
            if error or message.output_tokens:
                self._announced.append(_Announced(text, error, self._clock()))
        return ()

    def read_line(self, record: Json) -> Iterable[Recorded]:
        """Take in a line of the recording."""
        line = Line.of(record)
        if event := line.telemetry:
            is_ours = _MAIN_AGENT in event.prompt_id and not event.subagent_name
            if is_ours and event.name.endswith(".api_error"):
                self._has_failed = True
                self.retries.note_error(event.status_code, event.error_message, self._clock())
        elif line.type in ("user", "assistant"):
            self._has_failed = False
            if line.type == "assistant":  # a prompt may be recorded after its request was refused
                self.retries.clear()
                if text := line.words.strip():
                    self._recorded.append(text)
        return self.recording.parse(line)

    def settle(self, *, is_recorded: bool) -> Iterator[Recorded]:
        """Yield the errors among what events announced, once the recording has had its say."""
        if is_recorded:
            self._turn_events = []
        while self._announced:
            first = self._announced[0]
            is_overdue = self._clock() - first.at >= RECORDING_LAG_S
            if is_overdue and not is_recorded:
                self.has_only_events = True
                self._announced.clear()
                yield from (entry for line in self._turn_events for entry in self._parse_event(line))
            elif self._take_recorded(first.text):
                self._announced.popleft()
            elif is_overdue or (first.error and self._has_failed):
                self._announced.popleft()
                self._has_failed = False
                yield from [first.error] if first.error else ()
            else:
                return

    def _take_recorded(self, text: str) -> bool:
        """Say whether the recording has the reply that the text ends with, and forget it and those before."""
        found = [at for at, reply in enumerate(self._recorded) if text.rstrip().endswith(reply)]
        for _ in range(found[0] + 1 if found else 0):
            self._recorded.popleft()
        return bool(found)

    def _parse_event(self, line: Line) -> Iterable[Recorded]:
        error = error_in(line.words, self._clock()) if line.type == "assistant" else None
        return [error] if error else self.recording.parse(line)
