"""What a git tree does not say about a folder: permissions, folders of their own, and hard links."""

import contextlib
import json
import os
import stat
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

_UMASK = os.umask(0o022)
os.umask(_UMASK)
_USUAL = (0o666 & ~_UMASK, 0o777 & ~_UMASK)


@dataclass
class Traits:
    """Each is by path from the folder."""

    rights: dict[str, int] = field(default_factory=dict)  # of the files whose permissions are not the usual ones
    folders: dict[str, int] = field(default_factory=dict)  # all of them, with their permissions
    inodes: dict[str, int] = field(default_factory=dict)  # of the files that have several names

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        return cls(**json.loads(text))

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), sort_keys=True).encode()

    def update(self, other: "Traits") -> None:
        self.rights |= other.rights
        self.folders |= other.folders
        self.inodes |= other.inodes

    def note_file(self, path: str, status: os.stat_result) -> bool:
        """Note a file as it is, and say whether that is news."""
        known = self.rights.pop(path, None), self.inodes.pop(path, None)
        if stat.S_ISREG(status.st_mode):
            if (rights := stat.S_IMODE(status.st_mode)) not in _USUAL:
                self.rights[path] = rights
            if status.st_nlink > 1:
                self.inodes[path] = status.st_ino
        return known != (self.rights.get(path), self.inodes.get(path))


def changed_at_ns(path: Path) -> int:
    """Return when a file was last made or changed. On Windows, `st_ctime` tells only when it was made."""
    status = path.lstat()
    return max(status.st_ctime_ns, status.st_mtime_ns) if os.name == "nt" else status.st_ctime_ns


def folder_rights(root: str, paths: list[str]) -> dict[str, int]:
    """Return the permissions of those paths that are folders. This blocks."""
    found = {}
    for path in paths:
        with contextlib.suppress(OSError):
            if stat.S_ISDIR(mode := os.lstat(f"{root}/{path}").st_mode):
                found[path] = stat.S_IMODE(mode)
    return found
