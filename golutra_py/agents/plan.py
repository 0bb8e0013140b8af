"""Start-up plans: what is done, one step at a time, between a CLI's launch and its first message."""

import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from golutra_py.agents import timing

MAX_RESTARTS = 3


@dataclass(frozen=True, kw_only=True)
class _Step:
    stable: bool = False  # wait until the screen has stopped changing


@dataclass(frozen=True)
class Input(_Step):
    """A line to type into the ready box or, if `screen` is given, in answer to the screen that it matches."""

    text: str
    screen: re.Pattern[str] | None = None


@dataclass(frozen=True)
class Introduction(_Step):
    """The agent's name, role and language. Typed only if the CLI has no cheaper way."""


@dataclass(frozen=True)
class ExtractSessionId(_Step):
    """The reading of the conversation's id from the pattern's first group."""

    pattern: re.Pattern[str]


@dataclass(frozen=True)
class WaitForPattern(_Step):
    pattern: re.Pattern[str]


PlanStep = Input | Introduction | ExtractSessionId | WaitForPattern


@dataclass(frozen=True)
class Type:
    text: str
    answers_screen: bool = False


@dataclass(frozen=True)
class FoundSession:
    session_id: str


@dataclass(frozen=True)
class Restart:
    pass


class Plan:
    """The steps of a start that are still to come. Free of I/O and clocks, like the turn machine."""

    def __init__(self, steps: Iterable[PlanStep], introduction: str | None) -> None:
        """`introduction` is None if it needs no typing."""
        self._steps = deque(steps)
        self._introduction = introduction
        self._waiting_since: float | None = None
        self._typed_at = float("-inf")
        self.done = False

    def advance(self, now: float, screen: str, *, ready: bool, quiet_s: float) -> Type | FoundSession | Restart | None:
        # Until the CLI has drawn something since our last input, "ready" is the state from before it.
        since_input = now - self._typed_at
        reacted = timing.STABLE_S <= quiet_s < since_input or since_input >= timing.SILENCE_S
        while self._steps and reacted:
            step = self._steps[0]
            self._waiting_since = now if self._waiting_since is None else self._waiting_since
            expired = now - self._waiting_since >= timing.PATTERN_TIMEOUT_S
            settled = not step.stable or quiet_s >= timing.STABLE_S
            action: Type | FoundSession | Restart | None = None
            match step:
                case Input(text, None):
                    over, action = ready and settled, Type(text)
                case Input(text, re.Pattern() as pattern):
                    if settled and pattern.search(screen):
                        over, action = True, Type(text, answers_screen=True)
                    else:
                        over = ready or expired  # that screen does not come on every start
                case Introduction() if self._introduction:
                    over, action = ready and settled, Type(self._introduction)
                case ExtractSessionId(pattern):
                    found = pattern.findall(screen) if settled else []
                    # A restart would take a dialog away from the person who is answering it.
                    over = bool(found) or (expired and ready)
                    action = FoundSession(found[-1]) if found else Restart()
                case WaitForPattern(pattern):
                    over = expired or (settled and bool(pattern.search(screen)))
                case _:
                    over = True
            if not over:
                return None
            self._steps.popleft()
            self._waiting_since = None
            if isinstance(action, Type):
                self._typed_at = now
            if action:
                return action
        self.done = self.done or (reacted and ready)
        return None
