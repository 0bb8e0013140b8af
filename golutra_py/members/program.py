"""Starts and stops one member's program, and lines up what it reports for the member's loop."""

import asyncio
import logging
import sqlite3
import time
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path

from golutra_py.agents import reports
from golutra_py.agents.observations import Gauges, JobEnded, JobStarted, Noted, Spent
from golutra_py.members.briefing import Briefing
from golutra_py.members.confinement import Anchors, confined_workplace
from golutra_py.members.endings import Stop, TurnEnded, ending_of
from golutra_py.members.launcher import Launcher
from golutra_py.members.stopwatch import Stopwatch
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.store import Store
from golutra_py.terminal.terminal import Terminal
from golutra_py.work.set_up import SetUpError
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces
from golutra_py.work.worktrees import Worktrees

log = logging.getLogger(__name__)

_LIGHT_COLORS, _DARK_COLORS = ("#1f2328", "#f6f7f9"), ("#e5e5e5", "#000000")


@dataclass(frozen=True)
class Died:
    """The program exited or could not be started, and nobody had asked for that."""

    reason: Code


@dataclass(frozen=True)
class Stopped:
    """The program was stopped on purpose."""

    stop: Stop
    keep_queue: bool


ProgramReport = (
    reports.Accepted
    | reports.Unconfirmed
    | reports.Began
    | reports.Progress
    | reports.Interjected
    | reports.Steered
    | Spent
    | Gauges
    | reports.ReportedBack
    | Noted
    | JobStarted
    | JobEnded
    | reports.Notice
    | reports.QueueLost
    | reports.ResumeIdChanged
    | TurnEnded
    | Died
    | Stopped
)


class Program:
    """A member's CLI or shell. Its reports only join `reports` and set `wakeup`, so nothing calls into the loop."""

    def __init__(
        self,
        member_id: MemberId,
        store: Store,
        launcher: Launcher,
        workplaces: Workplaces,
        worktrees: Worktrees,
        briefing: Briefing,
        wakeup: asyncio.Event,
    ) -> None:
        self._member_id = member_id
        self._store = store
        self._launcher = launcher
        self._workplaces = workplaces
        self._worktrees = worktrees
        self._briefing = briefing
        self._wakeup = wakeup
        self._starting: asyncio.Task[None] | None = None
        self._stopping = asyncio.Lock()
        self._stop: Stop | None = None
        self._closed = False
        self._anchored: list[Path] = []
        self._anchors = Anchors([])
        self._spawned_at = 0.0
        self.start_up_s: float | None = None  # from its last start until it was first ready
        self.waiting = Stopwatch()  # for the user's answer
        self.reports: deque[ProgramReport] = deque()
        self.runner = launcher.runner(member_id, self._on_report, self._spawn)
        self.workplace: MemberWorkplace | None = None  # as it was last started, with its token and its own home
        self.offline_reason: Code | None = None

    @property
    def is_starting(self) -> bool:
        return self._starting is not None or self.runner.state.starting

    @property
    def is_active(self) -> bool:
        return self._starting is not None or self.runner.state.running

    @property
    def is_confined(self) -> bool:
        return self.workplace is not None and self.workplace.sandbox is not None

    @property
    def has_stale_sandbox(self) -> bool:
        return self.runner.state.running and self.is_confined and self._anchors.have_moved()

    @property
    def is_stopping(self) -> bool:
        return self._stopping.locked() or self._closed

    def start(self) -> None:
        """Begin to start the program, in a task that `stop` can cancel: a keyring may wait for its password."""
        if not (self.is_active or self.is_stopping or self._store.members.get(self._member_id).is_leaving):
            self._starting = asyncio.create_task(self._start())
            self._wakeup.set()

    async def until_launched(self) -> None:
        """Wait until a start that is under way has set the worktree up and launched the program, or has failed."""
        if self._starting:
            await asyncio.wait([self._starting])

    async def stop(self, stop: Stop, *, keep_queue: bool, forget: bool = False) -> None:
        """End the program and its turn. With `forget`, the next start does not resume its conversation."""
        async with self._stopping:
            starting, self._starting = self._starting, None
            self._stop = stop
            try:
                if starting:
                    starting.cancel()
                    await asyncio.wait([starting])  # its set-up ends with it
                await self.runner.stop()
            finally:
                self._stop = self.offline_reason = None
            if forget:
                self._line_up(reports.ResumeIdChanged(None))
            self._line_up(Stopped(stop, keep_queue))

    async def close(self, stop: Stop) -> None:
        """Stop the program for good."""
        self._closed = True
        await self.stop(stop, keep_queue=True)

    async def _start(self) -> None:
        try:
            await self._worktrees.set_up_if_new(self._member_id)
            place = await self._workplaces.of(self._member_id)
            if place.sandbox:
                place, self._anchored = await confined_workplace(place, self._store, self._workplaces)
            place = self._workplaces.ports.for_member(self._member_id, place)
            launch = await self._launcher.launch(place, self._briefing.introduction())
            self.workplace = replace(place, env=launch.env)
            self._store.members.update(self._member_id, running=True, asleep=False)
            if launch.session_id is None:
                self._briefing.start_afresh(introduced=self.runner.introduces_itself)
            light = self._launcher.settings.last_good().light_terminals
            self.runner.terminal.screen.default_colors = _LIGHT_COLORS if light else _DARK_COLORS
            self.offline_reason = None
            self.runner.start(launch)
        except SetUpError as error:
            self._died(error.reason)
        except (RefusedError, OSError, sqlite3.Error) as error:
            self._died(Phrase.CANNOT_START.code(as_detail(error)))
        except Exception:
            log.exception("Member %d could not be started", self._member_id)
            self._died(Phrase.CANNOT_START.code(Phrase.UNEXPECTED.code()))
        self._starting = None
        self._wakeup.set()

    def _spawn(self, terminal: Terminal, argv: list[str], /, *, cwd: str, env: dict[str, str]) -> None:
        assert self.workplace is not None
        scratch = self._launcher.scratch(self._member_id)
        # A folder with a rule of its own cannot be swapped for a link, through which we would write.
        self.workplace.writing(scratch, *filter(Path.is_dir, scratch.iterdir())).spawn(terminal, argv, cwd=cwd, env=env)
        self._spawned_at, self.start_up_s = time.monotonic(), None
        self._anchors = Anchors(self._anchored if self.is_confined else [])

    def _on_report(self, report: reports.Report) -> None:
        match report:
            case reports.RunnerState():
                if report.ready and self.start_up_s is None:
                    self.start_up_s = time.monotonic() - self._spawned_at
                self.waiting.run_if(report.question is not None)
                self._wakeup.set()  # the loop reads the newest one from the runner
            case reports.Finished():
                self._line_up(ending_of(report, self._stop))
            case reports.Exited(detail):
                if self._stop is None:
                    self._died(Phrase.EXITED.code(detail))
            case reports.Progress() if self.reports and isinstance(self.reports[-1], reports.Progress):
                self.reports[-1] = report
            case _:
                self._line_up(report)

    def _died(self, reason: Code) -> None:
        self.offline_reason = reason
        self._line_up(Died(reason))

    def _line_up(self, report: ProgramReport) -> None:
        self.reports.append(report)
        self._wakeup.set()
