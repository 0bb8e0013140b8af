"""Pseudo-terminals on Windows: a ConPTY, and a job that holds the process tree.

The ConPTY is pywinpty's, but not its `PTY` class. That reads into a queue without a limit, decodes each read alone,
which breaks a character that spans two, and gives up a write that has waited for ten seconds.
"""

import _winapi
import asyncio
import msvcrt
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import psutil

from golutra_py.protocol.errors import RefusedError
from golutra_py.terminal import win32, windows_command
from golutra_py.terminal.pipes import BUFFER_BYTES, Pipes

assert sys.platform == "win32"

_STATUS_CONTROL_C_EXIT = 0xC000013A
_INTERRUPTED, _KILLED = 130, 137  # as after SIGINT and SIGKILL
_PATIENCE_SECONDS = 2.0  # for each step of ending
_POLL_SECONDS = 0.02


class WindowsPty(Pipes):
    def __init__(self, argv: list[str], cwd: str, env: dict[str, str], rows: int, cols: int) -> None:
        command = windows_command.prepare(argv, cwd, env)
        # Runs the console's calls that can block, in order.
        self._control = ThreadPoolExecutor(1, "pty-control")
        try:
            with ExitStack() as undo:
                self._job = win32.Job()
                undo.callback(self._job.close)
                self._open_console(rows, cols)
                undo.callback(self._close_console)
                process, self.pid = win32.start_process(command, cwd, self._console, self._job)
                undo.pop_all()
        except OSError as error:
            raise RefusedError(f"Cannot start {argv[0]}: {str(error.strerror or error).rstrip('.')}.") from None
        self._exit: asyncio.Future[int] = self._loop.create_future()
        threading.Thread(target=self._reap, args=(process,), name=f"reap-{self.pid}", daemon=True).start()

    def _open_console(self, rows: int, cols: int) -> None:
        its_input, our_input = _winapi.CreatePipe(None, BUFFER_BYTES)
        our_output, its_output = _winapi.CreatePipe(None, BUFFER_BYTES)
        super().__init__(msvcrt.open_osfhandle(our_output, os.O_RDONLY), msvcrt.open_osfhandle(our_input, os.O_WRONLY))
        try:
            self._console = win32.PseudoConsole(its_input, its_output, rows, cols)
        except OSError:
            super().close()
            raise
        finally:  # it has its own copies, and the output must end with them
            _winapi.CloseHandle(its_input)
            _winapi.CloseHandle(its_output)

    def _close_console(self) -> None:
        super().close()
        self._control.submit(self._console.close)
        self._control.shutdown(wait=False)

    def _reap(self, process: int) -> None:
        _winapi.WaitForSingleObject(process, _winapi.INFINITE)
        code = _winapi.GetExitCodeProcess(process)
        _winapi.CloseHandle(process)
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(
                self._exit.set_result, _INTERRUPTED if code == _STATUS_CONTROL_C_EXIT else code
            )

    async def wait(self) -> int:
        return await asyncio.shield(self._exit)

    def resize(self, rows: int, cols: int) -> None:
        self._control.submit(self._console.resize, rows, cols)

    def let_keys_through(self) -> None:
        """Nothing is left to undo: a Windows shell sets its console's mode at each prompt."""

    def signal_foreground(self, signum: int) -> None:
        """Windows has neither signals nor a foreground. The newest child's tree is ended; without one, Ctrl+C."""
        with suppress(psutil.Error):
            children = psutil.Process(self.pid).children()
            if not children:
                self.write(b"\x03")
                return
            newest = max(children, key=psutil.Process.create_time)
            for process in [newest, *newest.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.kill()

    async def end_tree(self) -> None:
        self._control.submit(self._console.close)
        await self._until_job_is_empty()
        self._job.terminate(_KILLED)
        await self._until_job_is_empty()
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self.output_ended.wait()

    async def _until_job_is_empty(self) -> None:
        deadline = self._loop.time() + _PATIENCE_SECONDS
        while not self._job.is_empty() and self._loop.time() < deadline:
            await asyncio.sleep(_POLL_SECONDS)

    def close(self) -> None:
        self._job.close()
        self._close_console()
