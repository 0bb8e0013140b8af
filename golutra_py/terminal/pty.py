"""What a terminal needs from the operating system."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol


class Command(NamedTuple):
    """All that a process is started with. The first of `argv` is a full path."""

    argv: list[str]
    cwd: str
    env: dict[str, str]
    descriptors: tuple[int, ...] = ()  # that it inherits
    restrict: Callable[[], None] | None = None  # is called in the child, before the program
    wrappers: int = 0  # the processes of a sandbox that stay above the program, one inside the other


Confine = Callable[[Command], AbstractContextManager[Command]]
"""Returns the command that runs one in a sandbox, in a context that must last as long as its process."""


class Pty(Protocol):
    """A process on a pseudo-terminal. Nothing here blocks, and callbacks run on the event loop."""

    pid: int

    def read(self, limit: int) -> bytes:
        """What is waiting, which may be nothing."""

    def write(self, data: bytes) -> int:
        """The number of bytes that were taken."""

    def on_readable(self, callback: Callable[[], None] | None) -> None: ...

    def on_writable(self, callback: Callable[[], None] | None) -> None: ...

    def resize(self, rows: int, cols: int) -> None: ...

    def let_keys_through(self) -> None:
        """Undo the terminal settings that would drop or change letters, Enter or Ctrl+C."""

    def signal_foreground(self, signum: int) -> None: ...

    async def wait(self) -> int:
        """The exit code; 128 + n after signal n."""

    async def end_tree(self) -> None:
        """End the process and all that it started. What they wrote can still be read."""

    def close(self) -> None: ...


def open_pty(command: Command, rows: int, cols: int) -> Pty:
    if sys.platform == "win32":
        from golutra_py.terminal.pty_windows import WindowsPty

        return WindowsPty(command.argv, command.cwd, command.env, rows, cols)
    else:  # noqa: RET505 - mypy follows platform checks only in this form
        from golutra_py.terminal.pty_posix import PosixPty

        return PosixPty(command, rows, cols)
