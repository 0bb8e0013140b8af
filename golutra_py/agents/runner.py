"""What the chat needs from whatever runs a member."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from golutra_py.agents.adapter import Launch
from golutra_py.agents.reports import Finished, Report, RunnerState
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.terminal import Terminal


class Runner(ABC):
    """Runs a member's program, any number of times in a row, in one terminal."""

    terminal: Terminal

    def __init__(self, report: Callable[[Report], None]) -> None:
        self._report = report
        self.state = RunnerState()

    @property
    def introduces_itself(self) -> bool:
        """False if the introduction must ride before the first message."""
        return True

    def _set_state(self, state: RunnerState) -> None:
        if state != self.state:
            self.state = state
            self._report(state)

    @abstractmethod
    def start(self, launch: Launch) -> None:
        """Raises `RefusedError` if the program cannot be started."""

    @abstractmethod
    def send(self, prompt: str) -> None:
        """Only while `state.ready`. Ends with a `Finished` or `Unconfirmed` report."""

    @abstractmethod
    def paste(self, prompt: str) -> None:
        """Puts the text in the terminal, whatever it shows, without Enter."""

    @abstractmethod
    def interrupt(self) -> None:
        """Ends the turn under way, if any."""

    def type_command(self, command: str) -> None:
        """Like `send`, for one of the CLI's own commands."""
        self.send(command)

    def answer(self, dialog_id: str, choice: int) -> None:
        raise RefusedError(Phrase.STALE_QUESTION.code())

    def check(self) -> None:  # noqa: B027
        """Brings `state` up to date."""

    def recover(self, scratch: Path, text: str, sent_at: float) -> Finished | None:
        """How the turn went that `text` began under an engine that was killed; None if nothing shows."""
        return None

    async def stop(self) -> None:
        await self.terminal.stop()
