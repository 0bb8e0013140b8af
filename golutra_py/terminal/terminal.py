"""A screen, and the process that is running on it."""

import asyncio
import os
from contextlib import ExitStack, nullcontext, suppress
from typing import Protocol

from golutra_py.protocol.errors import RefusedError
from golutra_py.terminal import processes, programs
from golutra_py.terminal.commands import Commands
from golutra_py.terminal.parser import Parser
from golutra_py.terminal.pty import Command, Confine, Pty, open_pty
from golutra_py.terminal.screen import Screen
from golutra_py.terminal.signal import Signal
from golutra_py.terminal.transport import Reader, Writer

DEFAULT_ROWS, DEFAULT_COLS = 40, 120
MIN_ROWS, MAX_ROWS = 1, 500
MIN_COLS, MAX_COLS = 2, 1000
_COMPRESS_AFTER_SECONDS = 1.0


class Spawn(Protocol):
    """Starts a program in a terminal. Whoever owns the place where it runs hands this down."""

    def __call__(self, terminal: "Terminal", argv: list[str], /, *, cwd: str, env: dict[str, str]) -> None: ...


class Terminal:
    """Outlives its processes, so viewers stay attached across restarts.

    Signals:
        output(data): after each piece of output was parsed.
        osc(code, payload): while parsing, with the screen as it is at that point of the stream.
        started(), exited(code): `exited` comes after all output, when the whole process tree has ended.
        typed(data): a person typed.
        reported(): a viewer sent a report of the mouse or the focus.
        disturbed(): the program may redraw for a reason that is not its own, such as a resize.
    """

    def __init__(self, rows: int = DEFAULT_ROWS, cols: int = DEFAULT_COLS, scrollback: int = 10_000) -> None:
        _require_size(rows, cols)
        self.screen = Screen(cols, rows, scrollback)
        self.output: Signal[bytes] = Signal()
        self.osc: Signal[int, str] = Signal()
        self.started: Signal[*tuple[()]] = Signal()
        self.exited: Signal[int] = Signal()
        self.typed: Signal[bytes] = Signal()
        self.reported: Signal[*tuple[()]] = Signal()
        self.disturbed: Signal[*tuple[()]] = Signal()
        self.pid: int | None = None
        self.tag = ""  # in the environment of its process, and of those that inherit it
        self.exit_code: int | None = None
        self.drops_reports = False  # the program would read reports of the mouse or the focus as keys
        self._commands = Commands(self.screen, self._reply, self.osc.emit)
        self._parser = Parser(self.screen, self._commands)
        self._pty: Pty | None = None
        self._writer: Writer | None = None
        self._life: asyncio.Task[int] | None = None
        self._stop_requested = asyncio.Event()
        self._compression: asyncio.TimerHandle | None = None
        self._compressed_up_to = 0
        self._sandbox, self._wrappers = ExitStack(), 0

    @property
    def alive(self) -> bool:
        """True from `spawn` until `exited`."""
        return self._pty is not None

    def program_pid(self) -> int:
        """Return the id of the program itself, which in a sandbox is not `pid`. Ask once it has written something."""
        return processes.first_descendant(self.pid or 0, self._wrappers)

    def spawn(self, argv: list[str], *, cwd: str, env: dict[str, str], confine: Confine = nullcontext) -> None:
        if self.alive:
            raise RefusedError("A process is already running in this terminal.")
        # A size in the environment would override the PTY's.
        env = {name: value for name, value in env.items() if name not in ("LINES", "COLUMNS")}
        env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", processes.TAG_VARIABLE: processes.new_tag()}
        _require_launchable(argv, cwd, env)
        with ExitStack() as sandbox:
            command = sandbox.enter_context(confine(Command([_find_program(argv[0], cwd, env), *argv[1:]], cwd, env)))
            if not os.path.isdir(command.cwd):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
                raise RefusedError(f"The folder {cwd} does not exist.")
            tag = {processes.TAG_VARIABLE: env[processes.TAG_VARIABLE]}
            pty = open_pty(command._replace(env=command.env | tag), self.screen.lines, self.screen.columns)
            self._sandbox, self._wrappers = sandbox.pop_all(), command.wrappers
        self.screen.reset()
        self._parser = Parser(self.screen, self._commands)
        self._pty, self.pid, self.exit_code, self.drops_reports = pty, pty.pid, None, False
        self.tag = env[processes.TAG_VARIABLE]
        self._writer = Writer(pty)
        self._stop_requested = asyncio.Event()
        self._life = asyncio.create_task(self._supervise(pty, Reader(pty, self._on_read), self._writer))
        self.started.emit()

    def write(self, data: bytes) -> None:
        """Queue input. Dropped if no process runs; refused if the process has left megabytes unread."""
        if self._writer:
            self._writer.write(data)

    async def drain(self) -> None:
        """Wait until the PTY has taken all input, or the process has ended."""
        if self._writer:
            await self._writer.drain()

    def type(self, data: bytes) -> None:
        """Write on behalf of a person."""
        self.write(data)
        self.typed.emit(data)

    def report(self, data: bytes) -> None:
        """Write what a viewer reports of the mouse or the focus."""
        if not self.drops_reports:
            self.write(data)
            self.reported.emit()

    def resize(self, rows: int, cols: int) -> None:
        _require_size(rows, cols)
        if (rows, cols) != (self.screen.lines, self.screen.columns):
            self.screen.resize(rows, cols)
            if self._pty:
                self._pty.resize(rows, cols)
            self.disturbed.emit()

    def feed(self, data: bytes) -> None:
        """Parse as if it came from the PTY."""
        self._parser.feed(data)
        self.output.emit(data)

    def let_keys_through(self) -> None:
        """Undo the terminal settings that would drop or change letters, Enter or Ctrl+C."""
        if self._pty:
            self._pty.let_keys_through()

    def signal_foreground(self, signum: int) -> None:
        if self._pty:
            self._pty.signal_foreground(signum)

    async def wait(self) -> int:
        if not self._life:
            raise RefusedError("No process was started in this terminal.")
        return await asyncio.shield(self._life)

    async def stop(self) -> None:
        """End the process and everything that it started."""
        if self.alive:
            self._stop_requested.set()
            await self.wait()

    async def _supervise(self, pty: Pty, reader: Reader, writer: Writer) -> int:
        ending = [asyncio.create_task(pty.wait()), asyncio.create_task(self._stop_requested.wait())]
        try:
            await asyncio.wait(ending, return_when=asyncio.FIRST_COMPLETED)
            self._writer = None
            writer.close()
            await pty.end_tree()
            code = await pty.wait()
            await reader.finish()
        finally:
            for task in ending:
                task.cancel()
            reader.close()
            pty.close()
            self._sandbox.close()
            self._pty = self._writer = None
        self.exit_code = code
        self.screen.reset_mode(2026, private=True)  # a frame that will never be finished must not freeze viewers
        self.exited.emit(code)
        return code

    def _on_read(self, data: bytes) -> None:
        self.feed(data)
        self._compress_later()

    def _compress_later(self) -> None:
        if not self._compression:
            self._compressed_up_to = self.screen.scrollback.end
            self._compression = asyncio.get_running_loop().call_later(_COMPRESS_AFTER_SECONDS, self._compress)

    def _compress(self) -> None:
        """Shrink the scrollback a block at a time, once it has stopped growing."""
        self._compression = None
        if self.screen.scrollback.end != self._compressed_up_to:
            self._compress_later()
        elif self.screen.scrollback.compress_some():
            self._compression = asyncio.get_running_loop().call_later(0, self._compress)

    def _reply(self, answer: str) -> None:
        with suppress(RefusedError):  # the program asks without ever reading
            self.write(answer.encode())


def _require_size(rows: int, cols: int) -> None:
    if not (MIN_ROWS <= rows <= MAX_ROWS and MIN_COLS <= cols <= MAX_COLS):
        raise RefusedError(
            f"A terminal has {MIN_ROWS} to {MAX_ROWS} rows and {MIN_COLS} to {MAX_COLS} columns, not {rows} by {cols}."
        )


def _require_launchable(argv: list[str], cwd: str, env: dict[str, str]) -> None:
    """Refuse here what would otherwise fail after the fork."""
    if not argv or not argv[0]:
        raise RefusedError("No program was named.")
    try:
        has_nul = any(b"\0" in os.fsencode(text) for text in (*argv, cwd, *env, *env.values()))
    except UnicodeEncodeError:
        raise RefusedError("The command, its folder or its environment is not valid text.") from None
    if has_nul:
        raise RefusedError("The command, its folder and its environment cannot hold a NUL character.")
    for name in env:
        if not name or "=" in name:
            raise RefusedError(f"{name!r} cannot be the name of an environment variable.")


def _find_program(name: str, cwd: str, env: dict[str, str]) -> str:
    if program := programs.which(name, env, cwd):
        return program
    if os.sep in name or "/" in name:
        raise RefusedError(f"The program {name} does not exist or is not executable.")
    raise RefusedError(f"The program {name} was not found on PATH.")
