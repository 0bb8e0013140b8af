"""Follows Gemini CLI's background shells. It records their start, with the process id, but as a rule not their end."""

import psutil

from golutra_py.agents.observations import JobEnded, JobStarted, Recorded

WAKE_S = 3.0  # an idle CLI that tells the model of a shell's end has done so by then


class Shells:
    """The background shells that have not been reported as ended."""

    def __init__(self, *, wakes_the_model: bool) -> None:
        self._patience_s = WAKE_S if wakes_the_model else 0
        self._known: set[str] = set()
        self._gone_since: dict[str, float] = {}  # by process id; infinite while it runs

    @property
    def any_left(self) -> bool:
        return bool(self._gone_since)

    def follow(self, entries: list[Recorded], now: float, *, idle: bool) -> list[Recorded]:
        """Return the entries with each shell's start only once, and then the ends that the record leaves out."""
        kept: list[Recorded] = []
        for entry in entries:
            if isinstance(entry, JobStarted):
                if entry.work.id in self._known:
                    continue  # a reply is recorded again whenever one of its calls changes
                self._known.add(entry.work.id)
                self._gone_since[entry.work.id] = float("inf")
            elif isinstance(entry, JobEnded):
                self._gone_since.pop(entry.id, None)
            kept.append(entry)
        for pid, gone in list(self._gone_since.items()):
            if psutil.pid_exists(int(pid)) or (self._patience_s and not idle):
                self._gone_since[pid] = float("inf")
            elif now - min(gone, now) >= self._patience_s:
                del self._gone_since[pid]
                kept.append(JobEnded(pid, wakes=False))
            else:
                self._gone_since[pid] = min(gone, now)
        return kept
