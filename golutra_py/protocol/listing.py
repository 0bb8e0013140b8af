"""Lists a project's files."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

MOST_PATHS = 30_000
_NOT_SOURCES = {".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"}
_MARKS_OF_GENERATED_FOLDERS = {"pyvenv.cfg", "CACHEDIR.TAG"}


def project_paths(folder: str) -> list[str]:
    """Relative, the shallowest first. Not from git, which would run programs that the project's configuration names."""
    paths: list[str] = []
    waiting = deque([""])
    while waiting and len(paths) < MOST_PATHS:
        prefix = waiting.popleft()
        with suppress(OSError), os.scandir(Path(folder, prefix)) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
            if prefix and any(entry.name in _MARKS_OF_GENERATED_FOLDERS for entry in entries):
                continue
            for entry in entries:
                if entry.name not in _NOT_SOURCES and entry.name.isprintable():
                    paths.append(prefix + entry.name + "/" * entry.is_dir(follow_symlinks=False))
                    if paths[-1].endswith("/"):
                        waiting.append(paths[-1])
    return paths[:MOST_PATHS]
