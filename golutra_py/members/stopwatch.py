"""Adds up stretches of time."""

import time


class Stopwatch:
    def __init__(self) -> None:
        self._earlier = 0.0
        self._since: float | None = None

    @property
    def seconds(self) -> float:
        return self._earlier + (0 if self._since is None else time.time() - self._since)

    def run_if(self, condition: bool) -> None:
        self._earlier, self._since = self.seconds, time.time() if condition else None
