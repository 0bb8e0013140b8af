"""The command that an agent CLI runs when a session starts. It must be quick, so it imports next to nothing."""

import sys
from pathlib import Path

from golutra_py.protocol.files import write_private


def session_started(folder: str) -> None:
    """Leaves the CLI's announcement for the engine, and prints the introduction if the CLI takes it this way."""
    write_private(Path(folder, "session.json"), sys.stdin.buffer.read())
    introduction = Path(folder, "introduction.txt")
    if introduction.exists():
        sys.stdout.buffer.write(introduction.read_bytes())
