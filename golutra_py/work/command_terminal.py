"""Runs the user's set-up and check commands for one member, in a terminal that can be watched."""

import asyncio

from golutra_py.protocol.merging import CommandResult
from golutra_py.shells import dialects
from golutra_py.shells.transcript import shorten
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.terminal.terminal import Terminal
from golutra_py.work.workplace import Workplace

LIMIT_S = 3600
OUTPUT_CHARS = 16_000
_TIMED_OUT = 124  # as the program `timeout` has it


class CommandTerminal:
    """The terminal of a member's set-up and check. Cancelling the caller ends the command and all that it started."""

    def __init__(self, settings: SettingsFile) -> None:
        self.terminal = Terminal()
        self._settings = settings
        self._running = asyncio.Lock()

    async def run(self, place: Workplace, command: str) -> CommandResult:
        """Run a command line in the user's shell. The workplace already has what the shell's rc files set."""
        shell = dialects.find_shell(self._settings.last_good().default_shell, place.folder, place.env)
        return await self.run_program(place, [shell, "-c", command])

    async def run_program(self, place: Workplace, argv: list[str]) -> CommandResult:
        async with self._running:
            place.spawn(self.terminal, argv, cwd=place.folder, env=place.env | dialects.NO_PAGER)
            start = self.terminal.screen.top_line
            try:
                exit_code = await asyncio.wait_for(self.terminal.wait(), LIMIT_S)
            except TimeoutError:
                exit_code = _TIMED_OUT
                self.terminal.feed(f"\r\n[stopped after {LIMIT_S} s]\r\n".encode())
            finally:
                await self.terminal.stop()
            return CommandResult(exit_code=exit_code, output=self._output_from(start))

    def _output_from(self, start: int) -> str:
        screen = self.terminal.screen
        rows = screen.read_text(start, screen.top_line + screen.lines)
        lines = "".join(text if wrapped else f"{text}\n" for text, wrapped in rows).strip("\n").split("\n")
        return shorten([], lines, 0, len(lines), OUTPUT_CHARS)[0]
