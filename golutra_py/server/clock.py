"""A clock that stands still while the engine is suspended, so that time asleep counts for no timeout."""

import time
from collections.abc import Callable

HEARTBEAT_S = 1.0
_LONGEST_GAP_S = 2 * HEARTBEAT_S


class AwakeClock:
    """A clock that stands still while the machine sleeps.

    Must be read every `HEARTBEAT_S`: it takes a much longer gap between two readings for sleep.
    """

    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._monotonic = monotonic
        self._now = self._read_at = monotonic()

    def now(self) -> float:
        read_at = self._monotonic()
        gap, self._read_at = read_at - self._read_at, read_at
        if gap <= _LONGEST_GAP_S:
            self._now += gap
        return self._now
