"""Finds a program as the child's environment would, not the engine's."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from golutra_py.terminal import windows_command


def which(name: str, env: Mapping[str, str], cwd: str = "") -> str | None:
    """A full path. `cwd` is where a relative name, or a relative entry of PATH, starts."""
    if "\0" in name:
        return None
    if sys.platform == "win32":
        return windows_command.find(name, env, cwd)
    folder = Path(cwd).absolute()
    if os.sep in name:
        return shutil.which(str(folder / name))
    return shutil.which(name, path=os.pathsep.join(str(folder / entry) for entry in os.get_exec_path(env)))


def command_line(argv: list[str], env: Mapping[str, str]) -> str | list[str]:
    """Return the command that starts a program.

    For `subprocess`, which on Windows would hand a shim's arguments to cmd.exe as they are.
    """
    return windows_command.prepare(argv, "", env).line if sys.platform == "win32" else argv
