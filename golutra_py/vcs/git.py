"""Runs the git program without holding up the event loop."""

import asyncio
import contextlib
import os
import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.programs import which

QUERY_LIMIT_S = 60
CHECKOUT_LIMIT_S = 600
_EXIT_LIMIT_S = 2

# A client that runs inside a git hook or alias has these set, and they would point every call at its repository.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES")
)
_OUTPUT_VARIABLES = frozenset(("GIT_EXTERNAL_DIFF", "GIT_DIFF_OPTS"))  # they would change what we parse


class GitResult(NamedTuple):
    exit_code: int
    output: bytes
    errors: str

    def require(self) -> bytes:
        """Return the output, or raise `RefusedError` with git's words if it failed."""
        if self.exit_code:
            raise RefusedError(f"git said: {self.errors}")
        return self.output


async def run_git(
    env: Mapping[str, str],
    folder: str,
    *arguments: str,
    limit_s: float = QUERY_LIMIT_S,
    stdin: bytes | None = None,
    variables: Mapping[str, str] | None = None,
) -> GitResult:
    """Run git in that folder, whatever its exit code. Raise `RefusedError` if it is missing or takes too long.

    `env` is the user's environment, and `variables` are added for this call, such as `GIT_INDEX_FILE`.
    """
    program = which("git", env)
    if program is None:
        raise RefusedError(Phrase.NOT_ON_PATH.code(program="git"))
    inherited = {name: value for name, value in env.items() if name not in _REPOSITORY_VARIABLES | _OUTPUT_VARIABLES}
    process = await asyncio.create_subprocess_exec(
        *(program, "-C", folder, *arguments),
        env={**inherited, "GIT_OPTIONAL_LOCKS": "0", **(variables or {})},  # so `git status` writes no index
        stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(limit_s):
            output, errors = await process.communicate(stdin)
    except TimeoutError:
        raise RefusedError(f"`git {arguments[0]}` did not end within {limit_s:g} s.") from None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError, TimeoutError):
                process.terminate()  # not killed, so that it removes its lock files
                async with asyncio.timeout(_EXIT_LIMIT_S):
                    await process.communicate()
    return GitResult(process.returncode or 0, output, errors.decode(errors="replace").strip())


async def git(
    env: Mapping[str, str],
    folder: str,
    *arguments: str,
    limit_s: float = QUERY_LIMIT_S,
    stdin: bytes | None = None,
    variables: Mapping[str, str] | None = None,
) -> str:
    """Run git as `run_git` does, and return its output as text. Raise `RefusedError` if it fails."""
    result = await run_git(env, folder, *arguments, limit_s=limit_s, stdin=stdin, variables=variables)
    return os.fsdecode(result.require()).strip("\r\n")
