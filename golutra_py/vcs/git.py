"""Runs the git program without holding up the event loop."""

import asyncio
import os
import subprocess

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.programs import which

QUERY_LIMIT_S = 60
CHECKOUT_LIMIT_S = 600


async def git(env: dict[str, str], folder: str, *arguments: str, limit_s: float = QUERY_LIMIT_S) -> str:
    """Run git in that folder and return its output. Raise `RefusedError` if it fails or takes too long."""
    program = which("git", env)
    if program is None:
        raise RefusedError(Phrase.NOT_ON_PATH.code(program="git"))
    process = await asyncio.create_subprocess_exec(
        *(program, "-C", folder, *arguments),
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        output, errors = await asyncio.wait_for(process.communicate(), limit_s)
    except TimeoutError:
        raise RefusedError(f"`git {arguments[0]}` did not end within {limit_s:g} s.") from None
    finally:
        if process.returncode is None:
            process.terminate()  # not killed, so that it removes its lock files
    if process.returncode:
        raise RefusedError(f"git said: {errors.decode(errors='replace').strip()}")
    return os.fsdecode(output).strip("\r\n")
