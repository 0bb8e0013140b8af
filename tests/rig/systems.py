"""What tests of git need to know about the system that runs them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

IS_WINDOWS = sys.platform == "win32"
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="needs POSIX file names, permissions, links or signals")


def _plain_variables():
    """Return the least that git and a shell need. The git is the first on PATH, with its default for new refs."""
    git = str(Path(shutil.which("git")).parent)
    if IS_WINDOWS:
        return {name: os.environ[name] for name in ("PATH", "PATHEXT", "SYSTEMROOT", "TEMP", "TMP")}
    refs = {name: value for name, value in os.environ.items() if name == "GIT_DEFAULT_REF_FORMAT"}
    return {"PATH": os.pathsep.join(dict.fromkeys((git, "/usr/bin", "/bin")))} | refs


PLAIN_ENV = _plain_variables()
# The tests' checks and hooks are written for a POSIX shell. Git for Windows brings one.
SHELL_SETTINGS = {"default_shell": "sh"} if IS_WINDOWS else {}
