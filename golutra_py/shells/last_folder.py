"""Where a member's shell last was, so that the next one does not run its commands somewhere else."""

import os
from contextlib import suppress
from pathlib import Path

from golutra_py.protocol.files import write_private


class LastFolder:
    """Remembers the folder that a shell member was in.

    It is kept in a file, to outlive the engine, and holds only while the member's own folder is the same.
    """

    def __init__(self, scratch: Path, member_folder: str) -> None:
        self._path = scratch / "last-folder"
        self._member_folder = member_folder
        self._kept: str | None = None

    def read(self) -> str | None:
        """Return where a new shell starts; None if no earlier one ran a command."""
        try:
            member_folder, _, self._kept = os.fsdecode(self._path.read_bytes()).partition("\0")
        except OSError:
            return None
        if member_folder != self._member_folder or not os.access(self._kept, os.X_OK):
            self._kept = self._member_folder
        return self._kept

    def keep(self, folder: str | None) -> None:
        """Note that the shell has run a command, and its folder if that is known."""
        folder = folder or self._kept or self._member_folder
        if folder != self._kept:
            self._kept = folder
            with suppress(OSError):  # a full disk must not stop the shell
                write_private(self._path, os.fsencode(f"{self._member_folder}\0{folder}"))
