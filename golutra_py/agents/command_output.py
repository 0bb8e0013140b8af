"""Finds what one of a CLI's own commands printed. Free of I/O and clocks, like the turn machine."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from golutra_py.agents import timing
from golutra_py.agents.observations import Activity, Printed, Prompted, Recorded
from golutra_py.agents.screen.reader import unframed
from golutra_py.agents.turn.observation import Observation
from golutra_py.shells.markdown import fenced

_LOADING = re.compile(r"\bLoading\b.*(?:…|\.\.\.)\Z")  # a last row that stands in for the output
_HEADER_ROWS = 3  # at most so many stay at the top while the rest moves


@dataclass(frozen=True)
class CommandOutput:
    text: str  # Markdown; empty if it printed nothing
    close_panel: bool = False


class CommandWatch:
    """A command under way. Its output is the record's words or else the rows that are new above the box, or a panel."""

    def __init__(self, command: str, rows_before: list[str], entered_at: float, *, opens_panel: bool) -> None:
        self._command = command.strip()
        self._rows_before = rows_before
        self._entered_at = entered_at
        self._opens_panel = opens_panel
        self._printed: list[str] = []

    def step(self, observation: Observation, entries: list[Recorded], rows: list[str]) -> CommandOutput | None:
        """Return the output once it is whole. `rows` end above the box, and start where `rows_before` did."""
        self._printed += [entry.text for entry in entries if isinstance(entry, Printed)]
        waited, screen = observation.now - self._entered_at, observation.screen
        is_still = min(waited, observation.quiet_s) >= timing.COMMAND_SHOWN_S
        works = screen.busy or observation.signal is Activity.WORKING
        is_long_job = works and waited >= timing.SILENCE_S and not self._opens_panel
        if any(isinstance(entry, Prompted) for entry in entries) or is_long_job:
            return CommandOutput("\n\n".join(self._printed))  # it has begun a turn, or is a long job like compacting
        if works or not (is_still or waited >= timing.STALE_SIGNAL_S):
            return None
        if (screen.draft or "").strip() == self._command and waited < timing.CONFIRM_S:
            return None  # it will get another Enter
        if _LOADING.search("\n".join(rows[-3:]).rstrip()) and waited < timing.CONFIRM_S:
            return None
        if screen.box is None:
            return CommandOutput(self._new_text(rows), close_panel=True) if self._opens_panel else CommandOutput("")
        return CommandOutput("\n\n".join(self._printed) or self._new_text(rows))

    def _new_text(self, rows: list[str]) -> str:
        """Return the rows from the command's echo on or, without one, from the first row that changed."""
        new = rows[self._count_old(rows) :]
        echo = next((at for at, row in enumerate(new) if row.strip(" >❯›").strip() == self._command), -1)
        text = unframed(new[echo + 1 :])
        return fenced(text) if text else ""

    def _count_old(self, rows: list[str]) -> int:
        """Count the first rows that were there before. A CLI that fills the screen moves them up to make room."""
        pairs = zip(rows, self._rows_before, strict=False)
        same = next((at for at, (row, before) in enumerate(pairs) if row != before), len(self._rows_before))
        was_at, is_at, size = SequenceMatcher(None, self._rows_before, rows, autojunk=False).find_longest_match()
        return max(same, is_at + size) if is_at < was_at and is_at <= _HEADER_ROWS else same
