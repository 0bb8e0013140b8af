"""Pseudo-terminals on Linux and macOS."""

import asyncio
import os
import signal
import sys
import termios
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ptyprocess import PtyProcess

from golutra_py.protocol.errors import RefusedError
from golutra_py.terminal import processes
from golutra_py.terminal.pty import Command

assert sys.platform != "win32"

_IUTF8 = 0x4000  # lets the line editor erase a whole character; termios names it only from Python 3.13
_IUCLC = 0x200 if sys.platform == "linux" else 0  # turns capitals into small letters
_UNKNOWN_EXIT = 255


class _Process(PtyProcess):  # type: ignore[misc]
    started = False

    def __del__(self) -> None:
        """Clean up after a failed exec. The base class would sleep here."""
        if not self.started:
            self.fileobj.close()
            os.waitpid(self.pid, 0)


def _prepare_child(command: Command) -> None:
    # Ignored and blocked signals survive exec, and Python itself ignores SIGPIPE.
    for signum in signal.valid_signals():
        with suppress(OSError, ValueError):
            signal.signal(signum, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    attributes = termios.tcgetattr(0)
    attributes[0] |= _IUTF8
    termios.tcsetattr(0, termios.TCSANOW, attributes)
    # With ptyprocess's own `cwd`, a failure would leave a forked copy of the engine running.
    os.chdir(command.cwd)
    if command.restrict:
        command.restrict()
    for descriptor in command.descriptors:
        os.set_inheritable(descriptor, True)


class PosixPty:
    def __init__(self, command: Command, rows: int, cols: int) -> None:
        self._loop = asyncio.get_running_loop()
        self._tag = command.env[processes.TAG_VARIABLE]
        try:
            self._process = _Process.spawn(
                command.argv,
                env=command.env,
                dimensions=(rows, cols),
                preexec_fn=partial(_prepare_child, command),
                pass_fds=command.descriptors,
            )
        except Exception as error:  # ptyprocess passes on whatever the child met
            traceback.clear_frames(error.__traceback__)  # releases the half-started process now
            reason = str(error)
            if "out of pty" in reason:
                reason = "no pseudo-terminal is available. Close some terminals and try again"
            raise RefusedError(f"Cannot start {command.argv[0]}: {reason}.") from None
        self._process.started = True
        self.pid: int = self._process.pid
        self._fd: int = self._process.fd
        os.set_blocking(self._fd, False)
        os.set_inheritable(self._fd, False)
        self._exit: asyncio.Future[int] = self._loop.create_future()
        threading.Thread(target=self._reap, name=f"reap-{self.pid}", daemon=True).start()

    def _reap(self) -> None:
        try:
            code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        except ChildProcessError:
            code = _UNKNOWN_EXIT
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._exit.set_result, code if code >= 0 else 128 - code)

    async def wait(self) -> int:
        return await asyncio.shield(self._exit)

    def read(self, limit: int) -> bytes:
        try:
            data = os.read(self._fd, limit)
        except BlockingIOError:
            return b""
        except OSError:  # Linux's way to say that no process has the terminal open
            data = b""
        if not data:
            self.on_readable(None)
        return data

    def write(self, data: bytes) -> int:
        try:
            return os.write(self._fd, data)
        except BlockingIOError:
            return 0
        except OSError:  # no process is left to read it
            return len(data)

    def on_readable(self, callback: Callable[[], None] | None) -> None:
        if callback:
            self._loop.add_reader(self._fd, callback)
        else:
            self._loop.remove_reader(self._fd)

    def on_writable(self, callback: Callable[[], None] | None) -> None:
        if callback:
            self._loop.add_writer(self._fd, callback)
        else:
            self._loop.remove_writer(self._fd)

    def resize(self, rows: int, cols: int) -> None:
        with suppress(OSError):
            self._process.setwinsize(rows, cols)

    def let_keys_through(self) -> None:
        with suppress(termios.error):
            before = termios.tcgetattr(self._fd)
            input_modes, output_modes, control_modes, local_modes, *speeds, keys = before
            input_modes &= ~(termios.IGNCR | _IUCLC)
            if local_modes & termios.ICANON:  # a line editor sees to these itself
                input_modes |= termios.ICRNL
                local_modes |= termios.ISIG
            local_modes &= ~termios.NOFLSH
            keys = [b"\x03" if index == termios.VINTR else key for index, key in enumerate(keys)]
            if (after := [input_modes, output_modes, control_modes, local_modes, *speeds, keys]) != before:
                termios.tcsetattr(self._fd, termios.TCSANOW, after)

    def signal_foreground(self, signum: int) -> None:
        with suppress(OSError):
            group = os.tcgetpgrp(self._fd)
            if group > 0:  # 0 would mean the engine's own group
                os.killpg(group, signum)

    async def end_tree(self) -> None:
        await processes.end_tree(self._tag, self.pid)

    def close(self) -> None:
        self.on_readable(None)
        self.on_writable(None)
        self._process.fileobj.close()
