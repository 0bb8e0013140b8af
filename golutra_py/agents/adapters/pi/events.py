"""Reads the events that our extension writes."""

import re
from collections.abc import Iterator

from golutra_py.agents.adapters.pi.calls import PiCall
from golutra_py.agents.observations import Ended, Gauges, Noted, Outcome, Prompted, Recorded, Said, Spent, ToolEnded
from golutra_py.agents.record_file import Json, text_of
from golutra_py.protocol.phrases import Phrase

_USAGE_LIMIT = re.compile(r"usage.limit|insufficient_quota|quota exceeded|exceeded your current quota", re.IGNORECASE)


class Events:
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

    def read(self, event: Json) -> Iterator[Recorded]:
        match event["type"]:
            case "prompt":
                yield Prompted(text_of(event["text"]), joins_turn=self._in_turn)
                self._in_turn = True
            case "replying" | "words" | "replied":
                yield from self._read_reply(event)
            case "call":
                yield self._call(event).as_step()
            case "result":
                output, patch = text_of(event["output"]), text_of(event.get("patch"))
                yield ToolEnded(event["id"], bool(event["failed"]), output, patch)
            case "settled":
                yield self._ending(aborted=bool(event.get("aborted")))
            case "compacted":
                yield Noted(Phrase.COMPACTED)
                yield from _spent(event)
            case "rewound":
                yield Noted(Phrase.REWOUND)
            case "model":
                self.has_model = event["usable"]
                if self.has_model:
                    yield Gauges(event.get("model"), event.get("used"), event.get("size"))
            case _:
                self._note_state(event)

    def _note_state(self, event: Json) -> None:
        match event["type"]:
            case "listening":
                self.is_listening = True
            case "asking":
                self.request = self._call(event)
            case "answered":
                self.request = None
                self._was_refused |= event["refused"]
            case "commands":
                self.commands = {f"/{each['name']}": text_of(each.get("description")) for each in event["commands"]}

    def _read_reply(self, event: Json) -> Iterator[Recorded]:
        if event["type"] == "replying":
            if self._failed_reply:
                yield Said(self._failed_reply, "")  # this is the retry, whose words count instead
            self._in_turn, self._words, self._failed_reply, self.error = True, "", "", ""
        elif event["type"] == "words":
            self._words += event["text"]
            yield Said(event["id"], text_of(self._words))
        else:
            yield Said(event["id"], text_of(event["text"]))
            yield from _spent(event)
            if event["stopReason"] == "error":
                self._failed_reply, self.error = event["id"], text_of(event.get("errorMessage")) or "Unknown error"

    def _call(self, event: Json) -> PiCall:
        arguments = event.get("input")
        return PiCall(
            event["id"], text_of(event["tool"]), arguments if isinstance(arguments, dict) else {}, self._folder
        )

    def _ending(self, *, aborted: bool) -> Ended:
        error, was_refused = self.error, self._was_refused
        self._in_turn, self._was_refused, self._failed_reply, self.error = False, False, "", ""
        if was_refused or aborted:
            return Ended(Outcome.REFUSED if was_refused else Outcome.INTERRUPTED)
        if error:
            return Ended(Outcome.LIMIT if _USAGE_LIMIT.search(error) else Outcome.ERROR, error)
        return Ended(Outcome.DONE)


def _spent(event: Json) -> Iterator[Spent]:
    """Yield what a call of the model cost. Pi gives a cost of 0 for a model whose prices it does not know."""
    if (usage := event.get("usage")) and usage["totalTokens"]:
        read = usage["input"] + usage["cacheRead"] + usage["cacheWrite"]
        cost = usage["cost"]["total"] or None
        yield Spent(event["id"], event.get("model"), read, usage["output"], usage["cacheRead"], cost)
