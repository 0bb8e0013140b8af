"""Runs a program without a terminal, and without holding up the event loop."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from typing import NamedTuple

from golutra_py.terminal.pty import Command, Confine

_EXIT_LIMIT_S = 2


class Piped(NamedTuple):
    exit_code: int
    output: bytes
    errors: str


async def run_piped(command: Command, *, stdin: bytes | None, limit_s: float, confine: Confine | None = None) -> Piped:
    """Run a command to its end. Raise `TimeoutError` if that takes too long."""
    with (confine or contextlib.nullcontext)(command) as started:
        process = await asyncio.create_subprocess_exec(
            *started.argv,
            cwd=started.cwd or None,
            env=started.env,
            pass_fds=started.descriptors,
            preexec_fn=started.restrict,
            start_new_session=confine is not None,  # a signal to its group must not reach us
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        try:
            async with asyncio.timeout(limit_s):
                output, errors = await process.communicate(stdin)
        finally:
            if process.returncode is None:
                await _end(process, is_confined=confine is not None)
    return Piped(process.returncode or 0, output, errors.decode(errors="replace").strip())


async def _end(process: asyncio.subprocess.Process, *, is_confined: bool) -> None:
    """Ask the process to end, so that git removes its lock files. A sandbox that does not is killed."""
    with contextlib.suppress(ProcessLookupError):
        if is_confined and sys.platform != "win32":
            os.killpg(process.pid, signal.SIGTERM)
        else:
            process.terminate()
        try:
            async with asyncio.timeout(_EXIT_LIMIT_S):
                await process.communicate()
        except TimeoutError:
            if is_confined:
                process.kill()
