"""Reads the events that our extension writes."""

import re
import time
from collections.abc import Iterator

from golutra_py.agents.adapters.kit.resets import reset_named
from golutra_py.agents.adapters.pi.calls import PiCall
from golutra_py.agents.observations import Ended, Gauges, Noted, Outcome, Prompted, Recorded, Said, Spent, ToolEnded
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import CamelShape, Command, Flag, Text, at
from golutra_py.protocol.phrases import Phrase

_USAGE_LIMIT = re.compile(r"usage.limit|insufficient_quota|quota exceeded|exceeded your current quota", re.IGNORECASE)


class _Usage(CamelShape):
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int = at("cacheWrite1h", default=0)
    total_tokens: int
    cost: float = at("cost.total")


class _Event(CamelShape):
    type: str
    id: str = ""
    text: Text = at("text", "output", default="")
    tool: str = ""
    input: Json = at("input", default={})
    patch: str = ""
    failed: Flag = False
    aborted: Flag = False
    refused: Flag = False
    stop_reason: str = ""
    error_message: str = ""
    usage: _Usage | None = None
    usable: Flag = False
    model: str | None = None
    used: int | None = None
    size: int | None = None
    commands: tuple[Command, ...] = ()


class Events:
    """Turns events into entries, and keeps what they say of Pi's state."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._in_turn = False
        self._was_refused = False
        self._words = ""  # of the reply that is streaming
        self._failed_reply = ""  # its id
        self.error = ""  # of the last request to the model, which Pi may yet try again
        self.request: PiCall | None = None  # what the dialog on the screen asks to do
        self.is_listening = False
        self.has_model = True
        self.commands: dict[str, str] = {}

    def read(self, record: Json) -> Iterator[Recorded]:
        event = _Event.of(record)
        match event.type:
            case "prompt":
                yield Prompted(event.text, joins_turn=self._in_turn)
                self._in_turn = True
            case "replying" | "words" | "replied":
                yield from self._read_reply(event)
            case "call":
                yield PiCall(event.id, event.tool, event.input, self._folder).as_step()
            case "result":
                yield ToolEnded(event.id, event.failed, event.text, event.patch)
            case "settled":
                yield self._ending(aborted=event.aborted)
            case "compacted":
                yield Noted(Phrase.COMPACTED)
                yield from _spent(event)
            case "rewound":
                yield Noted(Phrase.REWOUND)
            case "model":
                self.has_model = event.usable
                if self.has_model:
                    yield Gauges(event.model, event.used, event.size)
            case _:
                self._note_state(event)

    def _note_state(self, event: _Event) -> None:
        match event.type:
            case "listening":
                self.is_listening = True
            case "asking":
                self.request = PiCall(event.id, event.tool, event.input, self._folder)
            case "answered":
                self.request = None
                self._was_refused |= event.refused
            case "commands":
                self.commands = {f"/{each.name}": each.description for each in event.commands}

    def _read_reply(self, event: _Event) -> Iterator[Recorded]:
        if event.type == "replying":
            if self._failed_reply:
                yield Said(self._failed_reply, "")  # this is the retry, whose words count instead
            self._in_turn, self._words, self._failed_reply, self.error = True, "", "", ""
        elif event.type == "words":
            self._words += event.text
            yield Said(event.id, self._words)
        else:
            yield Said(event.id, event.text)
            yield from _spent(event)
            if event.stop_reason == "error":
                self._failed_reply, self.error = event.id, event.error_message or "Unknown error"

    def _ending(self, *, aborted: bool) -> Ended:
        error, was_refused = self.error, self._was_refused
        self._in_turn, self._was_refused, self._failed_reply, self.error = False, False, "", ""
        if was_refused or aborted:
            return Ended(Outcome.REFUSED if was_refused else Outcome.INTERRUPTED)
        if _USAGE_LIMIT.search(error):
            return Ended(Outcome.LIMIT, error, reset_named(error, time.time()))
        return Ended(Outcome.ERROR, error) if error else Ended(Outcome.DONE)


def _spent(event: _Event) -> Iterator[Spent]:
    """Yield what a call of the model cost. Pi gives a cost of 0 for a model whose prices it does not know."""
    if (usage := event.usage) and usage.total_tokens:
        read = usage.input + usage.cache_read + usage.cache_write
        stored = usage.cache_write, usage.cache_write_1h
        yield Spent(event.id, event.model, read, usage.output, usage.cache_read, usage.cost or None, *stored)
