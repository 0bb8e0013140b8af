"""Runs the command with which a CLI lists its models."""

import subprocess
import tempfile

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.programs import command_line, which

_LIMIT_S = 30


def printed_by(command: str, env: dict[str, str], stdin: str = "") -> str:
    """Return what the command prints, or refuse. It runs in an empty folder, so that it runs no project's code."""
    program, *arguments = command.split()
    if (path := which(program, env)) is None:
        raise RefusedError(Phrase.NOT_ON_PATH.code(program=program))
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            result = subprocess.run(
                command_line([path, *arguments], env),
                cwd=folder,
                env=env | {"NO_COLOR": "1", "NO_BROWSER": "true"},
                input=stdin,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_LIMIT_S,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RefusedError(Phrase.NO_MODEL_LIST.code(str(error), source=program)) from error
    if result.returncode:
        raise RefusedError(Phrase.NO_MODEL_LIST.code(result.stderr.strip()[-300:], source=program))
    return result.stdout
