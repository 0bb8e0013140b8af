"""Runs one turn of a CLI as a member would, and tells what was recognised on its screen."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from golutra_py.agents import timing
from golutra_py.agents.adapter import Adapter, Launch
from golutra_py.agents.cli_runner import CliRunner
from golutra_py.agents.observations import QuestionKind
from golutra_py.agents.reports import Exited, Finished, Report, Unconfirmed
from golutra_py.agents.screen.extractor import is_echo
from golutra_py.agents.screen.watcher import Watcher
from golutra_py.protocol.trials import Problem, Trial
from golutra_py.terminal.terminal import Spawn

_SCROLLBACK = 10_000


async def try_cli(kind: type[Adapter], launch: Launch, spawn: Spawn, prompt: str, timeout_s: float) -> Trial:
    """Start the CLI, send the prompt once it is ready, and stop it. A dialog ends the trial unanswered."""
    run = _Run(kind, spawn)
    try:
        run.runner.start(launch)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                await run.take_turn(prompt)
        return run.result(prompt)
    finally:
        await run.runner.stop()


class _Run:
    def __init__(self, kind: type[Adapter], spawn: Spawn) -> None:
        self.runner = CliRunner(lambda: kind, self._on_report, scrollback=_SCROLLBACK, spawn=spawn)
        self.runner.terminal.output.connect(self._on_output)
        self._layout = kind.layout
        self._output_at = time.monotonic()
        self._box: str | None = None
        self._end: Finished | Unconfirmed | None = None
        self._exit: Exited | None = None

    def _on_output(self, _data: bytes) -> None:
        self._output_at = time.monotonic()

    def _on_report(self, report: Report) -> None:
        if isinstance(report, Finished | Unconfirmed):
            self._end = report
        elif isinstance(report, Exited):
            self._exit = report

    async def take_turn(self, prompt: str) -> None:
        if await self._until(lambda: self.runner.state.ready):
            screen, box = self.runner.terminal.screen, self._watcher().reading().box
            rows = screen.display[box.top if box else screen.cursor.y : screen.cursor.y + 1]
            self._box = "\n".join(row.rstrip() for row in rows)
            self.runner.send(prompt)
            await self._until(lambda: self._end is not None)

    async def _until(self, condition: Callable[[], bool]) -> bool:
        """Wait for the condition. Return False as soon as only a person could bring it about."""
        while not condition():
            if self._exit or self._needs_a_person():
                return False
            await asyncio.sleep(timing.STREAM_INTERVAL_S)
        return True

    def _needs_a_person(self) -> bool:
        """Say whether it is held. A screen that is not recognised gets time, since the CLI may still be starting."""
        is_silent = time.monotonic() - self._output_at >= timing.STALE_SIGNAL_S
        return self._known_question is not None or (self.runner.state.obstacle is not None and is_silent)

    @property
    def _known_question(self) -> QuestionKind | None:
        question = self.runner.state.question
        return question.kind if question and question.kind is not QuestionKind.UNKNOWN_SCREEN else None

    def _watcher(self) -> Watcher:
        return Watcher(self.runner.terminal.screen, self._layout, now=0)

    def result(self, prompt: str) -> Trial:
        block = self._watcher().block(None, now=0)
        # By its first line: a reply whose start is not recognised reads as more of the echo.
        is_ours = self._box is not None and is_echo(block.prompt.partition("\n")[0], prompt)
        echo = block.prompt if is_ours else None
        reply = self._end.reply.text if isinstance(self._end, Finished) else ""
        problem, detail = self._first_problem(has_echo=echo is not None, has_reply=bool(reply))
        rows = "\n".join(row.rstrip() for row in self.runner.terminal.screen.display).rstrip().splitlines()
        return Trial(problem=problem, box=self._box, echo=echo, reply=reply or None, detail=detail, screen=rows)

    def _first_problem(self, *, has_echo: bool, has_reply: bool) -> tuple[Problem | None, str]:
        if self._exit:
            return "exit", str(self._exit.detail).partition("\n")[0]
        if question := self._known_question:
            return "dialog", question.name.lower()
        if self._box is not None and not has_echo:
            return "echo", ""
        if self._end:
            return None if has_reply else "reply", ""
        reading = self._watcher().reading()
        if reading.draft is not None:
            return "draft", reading.draft
        return "busy" if reading.box or (reading.busy and self._box is not None) else "box", ""
