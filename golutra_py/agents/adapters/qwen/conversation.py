"""Joins Qwen Code's chat recording and its events into one account of the conversation."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from golutra_py.agents.adapters.qwen.events import as_record, error_in
from golutra_py.agents.adapters.qwen.recording import Recording, words_of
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
    """Give it new events first, then new lines of the recording, then call `settle`."""

    def __init__(self, clock: Callable[[], float] = time.time, folder: str = "") -> None:
        self.recording = Recording(folder)
        self.retries = Retries()
        self.has_only_events = False  # the recording is turned off, or cannot be found
        self._clock = clock
        self._turn_events: list[Json] = []  # kept until it is known whether there is a recording
        self._announced: deque[_Announced] = deque()
        self._recorded: deque[str] = deque(maxlen=20)  # replies that no event has shown yet
        self._has_failed = False

    @property
    def is_behind(self) -> bool:
        """Whether the recording still lacks a reply, so that the turn must not end yet."""
        return bool(self._announced)

    def read_event(self, event: Json) -> Iterable[Recorded]:
        """Take in a `user` or `assistant` event."""
        record = as_record(event)
        if self.has_only_events:
            return list(self._parse_event(record))
        if record["type"] == "user":
            self._turn_events = []
        self._turn_events.append(record)
        if record["type"] == "assistant" and (text := words_of(record)):
            error = error_in(text, self._clock())
            # Words that an interrupt cut off have no usage, and are never recorded.
            if error or event["message"].get("usage", {}).get("output_tokens"):
                self._announced.append(_Announced(text, error, self._clock()))
        return ()

    def read_line(self, record: Json) -> Iterable[Recorded]:
        """Take in a line of the recording."""
        if record.get("subtype") == "ui_telemetry":
            event = record["systemPayload"]["uiEvent"]
            is_ours = _MAIN_AGENT in event.get("prompt_id", "") and not event.get("subagent_name")
            if is_ours and event["event.name"].endswith(".api_error"):
                self._has_failed = True
                self.retries.note_error(event, self._clock())
        elif record["type"] in ("user", "assistant"):
            self._has_failed = False
            if record["type"] == "assistant":  # a prompt may be recorded after its request was refused
                self.retries.clear()
                if text := words_of(record).strip():
                    self._recorded.append(text)
        return self.recording.parse(record)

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
                yield from (entry for record in self._turn_events for entry in self._parse_event(record))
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

    def _parse_event(self, record: Json) -> Iterable[Recorded]:
        error = error_in(words_of(record), self._clock()) if record["type"] == "assistant" else None
        return [error] if error else self.recording.parse(record)
