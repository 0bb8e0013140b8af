"""Reads Gemini CLI's chat recording, which is the model's history and not a log of what happened.

Whenever the CLI rewrites that history, it appends the turns that it keeps once more, with new ids and the present
time. A copied prompt looks like a new one, and `/rewind` like the undoing of a failed request: only the next line
tells them apart. So both are held until that line comes, or plainly does not.
"""

import re
from collections.abc import Iterator

from golutra_py.agents.adapters.gemini import steps
from golutra_py.agents.observations import (
    Ended,
    JobEnded,
    JobStarted,
    Noted,
    Outcome,
    Prompted,
    Recorded,
    Said,
)
from golutra_py.agents.record_file import Json, summarize
from golutra_py.agents.shapes import Text, at
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase

NEXT_LINE_S = 0.1  # the lines of one rewrite are written in one go
# What the CLI adds to the history under the user's role, with no mark but its wording.
_INJECTED = re.compile(
    r"<session_context>|<hook_context>|\[System: |System: Potential loop|I ran the following shell command:\n```"
    r"|User has manually exited Plan Mode\.|- \*\*Workspace Directories:\*\*"
    r"|Here is (?:the|a summary of changes in the) user's editor context"
)
_STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>\nInternal instruction", re.DOTALL)
_SHELL_STARTED = re.compile(r"(?:Command moved to background \(PID:|Background process started with PID) (\d{1,9})\b")
_SHELL_ENDED = re.compile(r"<output> \[Background command completed .*?background-(\d+)\.log\].*?</output>", re.DOTALL)
_HOOK_VERDICT = re.compile("Agent execution (?:blocked|stopped): ")
_GAVE_UP = re.compile(
    r"Sending this message .* might exceed|The session has reached the maximum|A potential loop was detected"
)
_DAILY_QUOTA = re.compile(r"\[API Error: You have exhausted your daily quota")


class _Message(steps.Calls):
    type: str
    id: str = ""
    text: Text = at("content")
    first_part: Text = at("content.0.text", "content", default="")
    typed: Text | None = at("displayContent", default=None)


def is_copied_reply(record: Json) -> bool:
    return record.get("type") == "gemini" and not isinstance(record.get("content"), str)


class Recording:
    """Turns the lines of one recording into entries. Call `settle` after each read."""

    def __init__(self, *, has_old_lines: bool = False) -> None:
        """With `has_old_lines`, the reader leaves out old messages but not their bookkeeping, which has no time."""
        self.session_is_loaded = False
        self.open_calls: list[Json] = []  # of the last reply; the CLI records their results only once all have one
        self._in_old_lines = has_old_lines
        self._held: list[Recorded] = []
        self._held_since: float | None = None
        self._rewound = False  # by the line before
        self._restarted = False  # the chat was begun anew in this file, and nothing has happened in it yet
        self._replaying = False
        self._typed: tuple[str, str] | None = None  # the turn's prompt, as typed and as the model got it
        self._awaits_prompt = False
        self._has_answer = False

    def on_entered(self) -> None:
        self._typed, self._awaits_prompt, self._has_answer = None, True, False

    def settle(self, now: float) -> list[Recorded]:
        """Return what is held, if no line has followed it. `now` is from before the read."""
        if not (self._held or self._rewound):
            return []
        if self._held_since is None:
            self._held_since = now
        return self.release() if now - self._held_since >= NEXT_LINE_S else []

    def release(self) -> list[Recorded]:
        held = [*self._held, *([Noted(Phrase.REWOUND)] if self._rewound else [])]
        self._held, self._held_since, self._rewound = [], None, False
        self._restarted &= not held
        return held

    def parse(self, record: Json) -> Iterator[Recorded]:
        changed = record["$set"] if isinstance(record.get("$set"), dict) else {}
        self.session_is_loaded |= "sessionId" in record or "sessionId" in changed
        self._in_old_lines &= "timestamp" not in record
        if self._rewound:
            self._rewound = "lastUpdated" not in changed  # that follows an undoing, and no `/rewind`
            yield from self.release()
        if "sessionId" in changed:
            yield from self.release()
            self._restarted = True
        elif "$patch" in record or "$rewindTo" in record:
            yield from self.release()
            self._rewound = "$rewindTo" in record and not self._in_old_lines
            self._restarted = self._replaying = False
        elif record.get("type") == "user":
            self._held += [] if self._replaying else self._read_user(_Message.of(record))
        elif is_copied_reply(record):
            yield from self._read_copied_reply()
        elif record.get("type"):
            yield from self.release()
            self._restarted = self._replaying = False
            yield from (self._read_reply if record["type"] == "gemini" else self._read_notice)(_Message.of(record))
        for spent in steps.read_spent(record):
            yield from (spent, steps.gauges_after(spent))

    def _read_copied_reply(self) -> Iterator[Recorded]:
        """Drop the prompt before it, a copy too. In a chat begun anew, those two are a summary and its thanks."""
        if self._held:
            self._held, self._held_since, self._replaying = [], None, True
            if self._restarted:
                yield Noted(Phrase.COMPACTED)

    def _read_user(self, message: _Message) -> list[Recorded]:
        text = message.text
        if steering := _STEERING.match(text):
            words = _SHELL_ENDED.sub("", steering[1]).strip()
            ended = [JobEnded(pid) for pid in _SHELL_ENDED.findall(steering[1])]
            return [*ended, *([Prompted(words, joins_turn=True)] if words else [])]
        # `displayContent` is what began the request, if the model got something else: files, a command's text, or,
        # when the CLI asks the model again by itself, its own words.
        typed = text if message.typed is None else message.typed
        if not typed or text.startswith("/") or _INJECTED.match(text) or _INJECTED.match(typed):
            return []
        sent = message.first_part
        if message.typed is not None and self._typed and self._typed[0] == typed and self._typed[1] != sent:
            return []
        self._typed, self._awaits_prompt, self._has_answer = (typed, sent), False, False
        return [Prompted(typed)]

    def _read_reply(self, message: _Message) -> Iterator[Recorded]:
        self._awaits_prompt, self._has_answer = False, not message.calls
        self.open_calls = [call.model_dump() for call in message.calls if call.status not in steps.ENDED]
        yield Said(message.id, message.text)
        for call in message.calls:
            yield from steps.read_call(call)
            if call.name == steps.SHELL and (shell := _SHELL_STARTED.match(call.shown)):
                yield JobStarted(BackgroundJob(id=shell[1], kind="shell", description=summarize(call.args)))

    def _read_notice(self, message: _Message) -> Iterator[Recorded]:
        text = message.text
        if message.type == "error":
            yield Ended(Outcome.LIMIT if _DAILY_QUOTA.match(text) else Outcome.ERROR, text)
        elif text.startswith("Request cancelled"):
            yield Ended(Outcome.INTERRUPTED)
        elif self._awaits_prompt and (_HOOK_VERDICT.match(text) or _GAVE_UP.match(text)):
            yield Ended(Outcome.BLOCKED, _HOOK_VERDICT.sub("", text))
        elif _GAVE_UP.match(text) or (text.startswith("Agent execution stopped: ") and not self._has_answer):
            yield Ended(Outcome.ERROR, text)
