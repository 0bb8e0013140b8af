"""What the chat needs from whatever runs a member."""

import asyncio
import functools
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from golutra_py.agents.adapter import Launch
from golutra_py.agents.observations import Answer, Ended, Outcome
from golutra_py.agents.reports import (
    Accepted,
    Began,
    Exited,
    Finished,
    Progress,
    Reply,
    Report,
    RunnerState,
    Unconfirmed,
)
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import CliCommand
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.terminal import Terminal

log = logging.getLogger(__name__)


class Runner(ABC):
    """Runs a member's program, any number of times in a row, in one terminal.

    An unexpected exception in a `guarded` method or a spawned task stops the program, since what it is doing is no
    longer known. The turn and the run then end with `Phrase.UNEXPECTED`, and the member can be started again.
    """

    terminal: Terminal
    queue_outlives_program = True  # what was queued for one run of the program may go to the next

    def __init__(self, report: Callable[[Report], None]) -> None:
        self._listener = report
        self.state = RunnerState()
        self._open_reply: Reply | None = None  # so far; None between turns
        self._tasks: set[asyncio.Task[None]] = set()
        self._failing: asyncio.Task[None] | None = None

    @property
    def introduces_itself(self) -> bool:
        """Say whether the program gets its introduction at its start.

        False if the introduction must ride before the first message.
        """
        return True

    def _report(self, report: Report) -> None:
        match report:
            case Accepted() | Began():
                self._open_reply = Reply()
            case Progress(reply):
                self._open_reply = reply
            case Finished() | Unconfirmed():
                self._open_reply = None
        self._listener(report)

    def _set_state(self, state: RunnerState) -> None:
        if state != self.state:
            self.state = state
            self._report(state)

    @abstractmethod
    def start(self, launch: Launch) -> None:
        """Start the program. Raises `RefusedError` if it cannot be started."""

    @abstractmethod
    def send(self, prompt: str) -> None:
        """Begin a turn; only while `state.ready`. It ends with a `Finished` or `Unconfirmed` report."""

    @abstractmethod
    def paste(self, prompt: str) -> None:
        """Put the text in the terminal, whatever it shows, without Enter."""

    @abstractmethod
    def interrupt(self) -> None:
        """End the turn under way, if any."""

    def stop_background(self) -> bool:
        """End the agents that run in the background, between turns. Return False if that cannot be done."""
        return False

    def send_scheduled(self, prompt: str) -> None:
        """Begin a turn that a schedule has caused. It is reported like `send`."""
        self.send(prompt)

    def type_command(self, command: str) -> None:
        """Enter one of the CLI's own commands. It is reported like `send`."""
        self.send(command)

    @property
    def can_steer(self) -> bool:
        """Whether the program can take a message in the middle of a turn."""
        return False

    def steer(self, prompt: str) -> None:
        """Put a message into the turn under way; only while `state.steerable`. A `Steered` report follows."""
        raise NotImplementedError

    def commands(self) -> list[CliCommand]:
        return []

    def answer(self, question_id: str, answer: Answer) -> None:
        raise RefusedError(Phrase.STALE_QUESTION.code())

    def look(self) -> None:  # noqa: B027
        """Bring `state` up to date."""

    def recover(self, scratch: Path, text: str, sent_at: float) -> Finished | None:
        """Return how the turn went that `text` began under an engine that was killed; None if nothing shows."""
        return None

    async def stop(self) -> None:
        await self.terminal.stop()
        if self._failing:
            await asyncio.shield(self._failing)

    def _run_apart(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run the work as a task whose failure is reported."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        log.error("Stopping a member's program after an unexpected error", exc_info=error)
        if self._failing is None:
            self._failing = asyncio.create_task(self._end_after_fault())
            for task in self._tasks:
                task.cancel()
            self._forget_tasks()
            self._set_state(replace(self.state, running=True, ready=False))

    def _forget_tasks(self) -> None:  # noqa: B027
        """Drop what refers to the spawned tasks, which a fault has cancelled."""

    async def _end_after_fault(self) -> None:
        try:
            await self.terminal.stop()
        finally:
            self._failing = None
            if self._open_reply is not None:
                self._report(Finished(self._open_reply, Ended(Outcome.ERROR, Phrase.UNEXPECTED.code())))
            self._report(Exited(Phrase.UNEXPECTED.code()))
            self._set_state(RunnerState())


_R = TypeVar("_R", bound=Runner)
_P = ParamSpec("_P")


def guarded(method: Callable[Concatenate[_R, _P], None]) -> Callable[Concatenate[_R, _P], None]:
    """Make a runner's method report an exception instead of raising it, and do nothing while one is being reported."""

    @functools.wraps(method)
    def call(runner: _R, /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        if runner._failing is None:
            try:
                method(runner, *args, **kwargs)
            except Exception as error:
                runner._fail(error)

    return call
