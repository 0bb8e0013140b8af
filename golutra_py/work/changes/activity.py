"""What the members were doing, and when: the evidence for whose edit a change is."""

import contextlib
import math
import posixpath
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from golutra_py.protocol.acts import Act
from golutra_py.protocol.models import Author
from golutra_py.vcs.timeline import Span
from golutra_py.work.changes.command_words import CommandWords, read_command

_SLACK_S = 0.05  # between a file's clock and a record's
_LATE_RECORD_S = 1.0  # a busy CLI may stamp a call after the last write to the very file that it names


@dataclass(frozen=True)
class _Deed:
    """An act, with its paths made absolute."""

    act: Act
    folder: str

    @cached_property
    def words(self) -> CommandWords:
        return read_command(self.act.command, self.folder) if self.act.command else CommandWords(only_reads=False)

    @cached_property
    def writes(self) -> set[str]:
        """The files that it edits, and those that links among them lead to."""
        named = {posixpath.normpath(Path(self.folder, path).as_posix()) for path in self.act.writes}
        return named | set(map(self._behind_links, named))

    @cached_property
    def _linked(self) -> set[str]:
        return set(map(self._behind_links, self.words.names))

    def _behind_links(self, path: str) -> str:
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            return Path(self.folder, Path(path).resolve().relative_to(Path(self.folder).resolve())).as_posix()
        return path

    def ran_in(self, span: Span, slack_s: float = _SLACK_S) -> bool:
        end = math.inf if self.act.ended_at is None else self.act.ended_at
        return (self.act.began_at or 0) - slack_s <= span.end and span.start <= end + _SLACK_S

    def edited(self, path: str, span: Span, slack_s: float) -> bool:
        return path in self.writes and not self.act.failed and self.ran_in(span, slack_s)

    def named(self, path: str, span: Span, slack_s: float) -> bool:
        if self.words.names_file(path) or path in self._linked:
            return self.ran_in(span, slack_s)
        return self.ran_in(span) and self.words.covers(path)

    def swept(self, span: Span) -> bool:
        return self.words.sweeps and not self.words.runs_long and self.ran_in(Span(span.end, span.end))

    def ran_something(self, span: Span) -> bool:
        began_before = self.words.goes_on and self.ran_in(Span(0, span.end))
        return not (self.act.writes or self.words.only_reads) and (began_before or self.ran_in(span))


@dataclass(eq=False)
class Doings:
    """What a member does in one turn."""

    folder: str
    began_at: float
    command: str | None = None  # all that a shell's turn is
    has_background_work: bool = False
    acts: tuple[Act, ...] | None = None  # None if its steps cannot be read
    ended_at: float | None = None

    def deeds(self) -> list[_Deed]:
        throughout = Act(command=self.command or "", began_at=self.began_at, ended_at=self.ended_at)
        acts = [*(self.acts or ()), *[throughout] * (self.acts is None or self.has_background_work)]
        return [_Deed(act, Path(self.folder).as_posix()) for act in acts]


@dataclass(frozen=True)
class Activity:
    """One member's turn, and those of its teammates that overlap with it in the folder."""

    doings: Doings
    in_worktree: bool
    teammates: list[Doings] = field(default_factory=list)


def _slack(is_last: bool) -> float:
    return _LATE_RECORD_S if is_last else _SLACK_S


class Evidence:
    """Answers questions about one turn, as far as that has come."""

    def __init__(self, turn: Activity) -> None:
        self._turn = turn
        self._own = turn.doings.deeds()
        self._others = [deed for teammate in turn.teammates for deed in teammate.deeds()]
        self._absolute = cache(lambda path: Path(turn.doings.folder, path).as_posix())

    def edits(self, path: str, span: Span, *, is_last: bool) -> list[Act]:
        """Return the member's edits of that file at that time, which `is_last` if it has not changed since."""
        return [deed.act for deed in self._own if deed.edited(self._absolute(path), span, _slack(is_last))]

    @property
    def taken(self) -> set[str]:
        """The paths in the folder that the member's commands moved or deleted."""
        start = f"{self._absolute('')}/"
        return {path.removeprefix(start) for deed in self._own for path in deed.words.takes if path.startswith(start)}

    def came_with(self, path: str, span: Span, taken: set[str]) -> bool:
        """Say whether the file was written by a command that moved or deleted one of those."""
        deeds = (deed for deed in self._own if not deed.words.takes.isdisjoint(map(self._absolute, taken)))
        return any(deed.named(self._absolute(path), span, _SLACK_S) for deed in deeds)

    def author(self, path: str, span: Span, *, is_last: bool, is_new: bool) -> Author:
        """Return who changed the file at that time, apart from the member's edits."""
        turn, path, slack_s = self._turn, self._absolute(path), _slack(is_last)
        is_ours = any(deed.named(path, span, slack_s) or (deed.swept(span) and not is_new) for deed in self._own)
        if any(deed.edited(path, span, _SLACK_S) or deed.named(path, span, _SLACK_S) for deed in self._others):
            return "unsure" if is_ours else "other"
        if is_ours or (turn.doings.command is not None and not turn.teammates):
            return "agent"
        if turn.doings.command is not None or any(deed.ran_something(span) for deed in self._own):
            return "agent" if turn.in_worktree else "unsure"
        return "other"
