"""Runs the user's set-up and check commands for one member, in a terminal that can be watched."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from golutra_py.protocol.merging import CommandResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells import dialects
from golutra_py.shells.transcript import shorten
from golutra_py.storage.members import StoredMember
from golutra_py.terminal.terminal import Terminal
from golutra_py.vcs.worktrees import set_up_marker

LIMIT_S = 3600
OUTPUT_CHARS = 16_000
_SET_UP_CHARS = 3000  # it goes with every message that could not be delivered
_TIMED_OUT = 124  # as the program `timeout` has it
_SUBMODULES = ["git", "submodule", "update", "--init", "--recursive"]


class SetUpError(Exception):
    def __init__(self, result: CommandResult) -> None:
        self.reason = Phrase.SETUP_FAILED.code(result.output[-_SET_UP_CHARS:], code=result.exit_code)
        super().__init__(self.reason)


class CommandTerminal:
    """Runs one command at a time. Cancelling the caller ends the command and all that it started."""

    def __init__(self, default_shell: Callable[[], str]) -> None:
        self.terminal = Terminal()
        self._default_shell = default_shell
        self._running = asyncio.Lock()

    async def run(self, command: str, folder: str, env: dict[str, str]) -> CommandResult:
        """Run a command line in the user's shell. `env` already holds what the shell's rc files set."""
        return await self.run_program(
            [dialects.find_shell(self._default_shell(), folder, env), "-c", command], folder, env
        )

    async def set_up(self, member: StoredMember, command: str, env: dict[str, str]) -> None:
        """Fetch a new worktree's submodules and run the set-up command. After a failure, it can be tried again."""
        assert member.worktree
        if Path(member.worktree, ".gitmodules").exists():
            _check_succeeded(await self.run_program(_SUBMODULES, member.worktree, env))
        if command:
            _check_succeeded(await self.run(command, member.folder, env))
        set_up_marker(member.worktree).unlink(missing_ok=True)

    async def run_program(self, argv: list[str], folder: str, env: dict[str, str]) -> CommandResult:
        async with self._running:
            self.terminal.spawn(argv, cwd=folder, env=env | dialects.NO_PAGER)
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


def needs_set_up(member: StoredMember) -> bool:
    return member.worktree is not None and set_up_marker(member.worktree).exists()


def _check_succeeded(result: CommandResult) -> None:
    if result.exit_code:
        raise SetUpError(result)
