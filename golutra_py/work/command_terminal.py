"""Runs the user's set-up, check and run commands for one member, in a terminal that can be watched."""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path

from golutra_py.protocol.merging import CommandResult
from golutra_py.shells import dialects
from golutra_py.shells.login import with_rc_functions
from golutra_py.shells.transcript import shorten
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.terminal.memory import tree_cpu_seconds
from golutra_py.terminal.terminal import Terminal
from golutra_py.work.workplace import Workplace

LIMIT_S = 3600
OUTPUT_CHARS = 16_000
SILENCE_S = 8.0
_IDLE_SHARE = 0.01  # of a core
_TIMED_OUT = 124  # as the program `timeout` has it
ENDED_FROM_OUTSIDE = (_TIMED_OUT, 130, -2)  # also by Ctrl+C


class CommandTerminal:
    """A terminal for the workspace's commands. Cancelling the caller ends the command and all that it started."""

    def __init__(self, settings: SettingsFile, on_silence: Callable[[bool], None] | None) -> None:
        """`on_silence` hears when a command has become silent and idle, and when it no longer is.

        Without it, the commands are not expected to end, and have no time limit.
        """
        self.terminal = Terminal()
        self._settings = settings
        self._on_silence = on_silence
        self._running = asyncio.Lock()

    def shell_in(self, place: Workplace) -> str:
        return dialects.shell_for_commands(self._settings.last_good().default_shell, place.folder, place.env)

    async def run(self, place: Workplace, command: str) -> CommandResult:
        """Run a command line in the user's shell, which has the functions of its rc files."""
        shell = self.shell_in(place)
        with tempfile.TemporaryDirectory() as folder:
            if argv := with_rc_functions(shell, command, begun := Path(folder, "begun")):
                result = await self.run_program(place.writing(Path(folder)), argv)
                if begun.exists() or result.exit_code in ENDED_FROM_OUTSIDE:
                    return result
        return await self.run_program(place, dialects.running(shell, command))

    async def run_program(self, place: Workplace, argv: list[str]) -> CommandResult:
        async with self._running:
            place.spawn(self.terminal, argv, cwd=place.folder, env=place.env | dialects.NO_PAGER)
            start, listening = self.terminal.screen.top_line, asyncio.create_task(self._listen_for_silence())
            try:
                async with asyncio.timeout(LIMIT_S if self._on_silence else None):
                    exit_code = await self.terminal.wait()
            except TimeoutError:
                exit_code = _TIMED_OUT
                self.terminal.feed(f"\r\n[stopped after {LIMIT_S} s]\r\n".encode())
            finally:
                listening.cancel()
                if self._on_silence:
                    self._on_silence(False)
                await self.terminal.stop()
            return CommandResult(exit_code=exit_code, output=self._output_from(start))

    async def _listen_for_silence(self) -> None:
        spoke, used_s = asyncio.Event(), 0.0
        disconnect = self.terminal.output.connect(lambda _: spoke.set())
        try:
            while self._on_silence:
                await asyncio.sleep(SILENCE_S)
                before_s, used_s = used_s, await asyncio.to_thread(tree_cpu_seconds, self.terminal.pid or 0)
                self._on_silence(not spoke.is_set() and abs(used_s - before_s) < _IDLE_SHARE * SILENCE_S)
                spoke.clear()
        finally:
            disconnect()

    def _output_from(self, start: int) -> str:
        screen = self.terminal.screen
        rows = screen.read_text(start, screen.top_line + screen.lines)
        lines = "".join(text if wrapped else f"{text}\n" for text, wrapped in rows).strip("\n").split("\n")
        return shorten([], lines, 0, len(lines), OUTPUT_CHARS)[0]
