"""Where the product keeps its files, and how it starts itself."""

import contextlib
import os
import sys
import unicodedata
import zlib
from pathlib import Path

import platformdirs

from golutra_py.frozen import IS_FROZEN

_APP = "golutra-py"
_PATHS_MUST_BE_SHORT = sys.platform == "win32"


def absolute_path(path: str | Path) -> Path:
    """Return the path from the root. If that needs the current folder and it was deleted, the error says so."""
    try:
        return Path(path).absolute()
    except FileNotFoundError:
        raise FileNotFoundError("The current folder no longer exists. Change to another one.") from None


def real_path(path: str | Path) -> Path:
    """Return the path without links, and spelt as it is on the disk. On macOS, `resolve` keeps any letter case."""
    real, *names = Path(path).resolve().parts
    for name in names:
        with contextlib.suppress(OSError):
            if name not in (listed := os.listdir(real)) and Path(real, name).exists():  # noqa: PTH208 - only names
                name = next((one for one in listed if folded(one) == folded(name)), name)
        real = str(Path(real, name))
    return Path(real)


def folded(path: str) -> str:
    """Return what all spellings of a path have in common on a disk that ignores letter case."""
    return unicodedata.normalize("NFD", path).casefold()


def _folder(name: str, default: Path) -> Path:
    home = os.environ.get("GOLUTRA_HOME")
    if home:
        default = absolute_path(home)
    default.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = default / name if home else default
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def data_dir() -> Path:
    return _folder("", platformdirs.user_data_path(_APP, appauthor=False))


def builds_dir() -> Path:
    """Return where new worktrees, checking folders and sandboxes' homes go, in all of which projects are built.

    Many build tools break on a space, as in macOS's `Application Support`, or on a long path on Windows.
    """
    data = data_dir()
    if not os.environ.get("GOLUTRA_HOME") and (_PATHS_MUST_BE_SHORT or " " in str(data)):
        folder = Path.home() / f".{_APP}" / f"{zlib.crc32(os.fsencode(data)) % 2**16:04x}"  # one for each data folder
        with contextlib.suppress(OSError):
            for private in (folder.parent, folder):
                private.mkdir(mode=0o700, exist_ok=True)
            return folder
    return data


def config_dir() -> Path:
    return _folder("", platformdirs.user_config_path(_APP, appauthor=False))


def log_dir() -> Path:
    return _folder("logs", platformdirs.user_log_path(_APP, appauthor=False))


def attachments_dir() -> Path:
    """Pasted images and dropped files. Members are started with leave to read it."""
    folder = data_dir() / "attachments"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def skills_dir() -> Path:
    """A copy of each skill. The folder above holds nothing else that lasts, so it can serve a CLI as a plugin."""
    folder = data_dir() / "shared" / "skills"
    for private in (folder.parent, folder):
        private.mkdir(mode=0o700, exist_ok=True)
    return folder


def engine_file() -> Path:
    return data_dir() / "engine.json"


def lock_file() -> Path:
    """Return the file that the engine keeps locked for as long as it lives."""
    return data_dir() / "engine.lock"


def resource_dir() -> Path:
    """Inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "resources" if (package / "resources").is_dir() else package.parent / "resources"


def own_command() -> list[str]:
    """The arguments that run `golutra-py`. -I keeps a project's modules and PYTHON* variables out of it."""
    return [sys.executable] if IS_FROZEN else [sys.executable, "-I", "-m", "golutra_py"]
