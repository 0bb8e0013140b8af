"""Keeps a copy of the team's skills where Gemini CLI may read without asking."""

import shutil
from contextlib import suppress
from pathlib import Path


def refresh_copy(skills: Path, copy: Path) -> None:
    """Copy the folder again if a skill has come or gone since. The copy is given the folder's own time."""
    with suppress(OSError):
        is_stale = copy.stat().st_mtime_ns != skills.stat().st_mtime_ns if copy.exists() else any(skills.iterdir())
        if is_stale:
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(skills, copy)
