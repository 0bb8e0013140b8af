"""Says whether the bundle that this program runs from suits another machine, and packs it."""

import platform
import re
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

from golutra_py.frozen import IS_FROZEN, OLDEST_GLIBC

DESCRIBE_SYSTEM = "uname -sm; getconf GNU_LIBC_VERSION 2>/dev/null; true"
_QT = re.compile(r"(^|/)(PySide6|shiboken6)(/|$)")


class Bundle(NamedTuple):
    folder: Path
    executable: str  # from that folder

    def fits(self, system: str) -> bool:
        """Return whether it is made for the machine on which `DESCRIBE_SYSTEM` printed this."""
        if f"{platform.system()} {platform.machine()}" not in system.splitlines():
            return False
        glibc = re.search(r"^glibc (\d+)\.(\d+)", system, re.MULTILINE)
        return sys.platform != "linux" or (glibc is not None and (int(glibc[1]), int(glibc[2])) >= OLDEST_GLIBC)

    def add_to(self, archive: tarfile.TarFile) -> None:
        for entry in sorted(self.folder.iterdir()):
            # A Mac app's signature covers all its files.
            archive.add(entry, entry.name, filter=None if sys.platform == "darwin" else _without_qt)


def own_bundle() -> Bundle | None:
    if not IS_FROZEN:
        return None
    executable = Path(sys.executable).resolve()
    folder = executable.parents[2] if sys.platform == "darwin" else executable.parent
    return Bundle(folder, executable.relative_to(folder).as_posix())


def _without_qt(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Leave out what only the window needs, which is most of the bundle."""
    return None if _QT.search(entry.name) or _QT.search(entry.linkname) else entry
