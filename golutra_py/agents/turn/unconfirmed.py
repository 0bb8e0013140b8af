"""Recognises a message of ours that arrives after it was reported as unconfirmed."""

from collections import deque

from golutra_py.agents.observations import Prompted
from golutra_py.agents.screen.layout import letters

_REMEMBERED = 20
_START_LETTERS = 24


class UnconfirmedPrompts:
    def __init__(self) -> None:
        self._prompts: deque[str] = deque(maxlen=_REMEMBERED)
        self.latest: str | None = None  # None once anything else has begun: only until then can its turn reopen

    def add(self, prompt: str) -> None:
        self._prompts.append(prompt)
        self.latest = prompt

    def take(self, entry: Prompted) -> str | None:
        """Return the prompt that the entry shows, if it is one of these, and forget it."""
        prompt = next((prompt for prompt in reversed(self._prompts) if shows(entry, prompt)), None)
        if prompt is not None:
            self._prompts.remove(prompt)
        return prompt


def shows(entry: Prompted, prompt: str) -> bool:
    """Say whether the entry is that prompt. If the CLI replaced a part of it, its start must do."""
    ours = letters(prompt)
    return bool(ours) and (ours if entry.verbatim else ours[:_START_LETTERS]) in letters(entry.text)
