"""Follows Gemini CLI's background shells. It records their start, with the process id, but as a rule not their end."""

import contextlib
import re
import sys
from pathlib import Path

import psutil

from golutra_py.agents.observations import JobEnded, JobStarted, Recorded

WAKE_S = 3.0  # an idle CLI that tells the model of a shell's end has done so by then


class Shells:
    """The background shells that have not been reported as ended."""

    def __init__(self, *, wakes_the_model: bool, sandbox_home: str | None = None) -> None:
        self._sandbox_home = sandbox_home if sys.platform == "linux" else None  # only there do its ids differ from ours
        self._patience_s = WAKE_S if wakes_the_model else 0
        self._known: dict[str, int | None] = {}  # each one's process id outside any sandbox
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
                pid, home = entry.work.id, self._sandbox_home
                self._known[pid] = _id_outside(pid, home) if home else int(pid)
                self._gone_since[entry.work.id] = float("inf")
            elif isinstance(entry, JobEnded):
                self._gone_since.pop(entry.id, None)
            kept.append(entry)
        for pid, gone in list(self._gone_since.items()):
            if ((outside := self._known[pid]) and psutil.pid_exists(outside)) or (self._patience_s and not idle):
                self._gone_since[pid] = float("inf")
            elif now - min(gone, now) >= self._patience_s:
                del self._gone_since[pid]
                kept.append(JobEnded(pid, wakes=False))
            else:
                self._gone_since[pid] = min(gone, now)
        return kept


def _id_outside(inside: str, home: str) -> int | None:
    """Return our id of the process that has this one in the sandbox with that home; None if it has ended."""
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error, OSError):
            status = Path(f"/proc/{process.pid}/status").read_text(errors="replace")
            if re.search(rf"(?m)^NSpid:\t.*\t{inside}$", status) and process.environ().get("HOME") == home:
                return process.pid
    return None
