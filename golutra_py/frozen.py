"""Keeps the PyInstaller bundle's own paths and variables away from the programs that the app starts."""

import os
import sys
from pathlib import Path

IS_FROZEN = getattr(sys, "frozen", False)
OLDEST_GLIBC = (2, 34)  # that the Linux bundle runs on, as docs/packaging.md promises


def leave_bundle() -> None:
    """Gives the process the user's environment back, before anything copies it.

    The loader has read its search path by now. A child that is the app itself sets everything up afresh.
    """
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in os.environ:
            os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
    if sys.platform == "win32":
        import ctypes

        # Children inherit the bootloader's SetDllDirectory, but not an added directory.
        os.add_dll_directory(str(_bundle()))
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        entries = os.environ.get("PATH", "").split(os.pathsep)  # PyInstaller puts pywin32's folder first
        os.environ["PATH"] = os.pathsep.join(entry for entry in entries if Path(entry).parent != _bundle())
        # Hooks and MCP servers need standard streams, which the windowed executable lacks.
        sys.executable = str(Path(sys.executable).with_name("golutra-py.exe"))


def qt_plugins() -> Path:
    """PyInstaller's start-up hook would name it in QT_PLUGIN_PATH, and import Qt for every command."""
    return _bundle() / ("PySide6/plugins" if sys.platform == "win32" else "PySide6/Qt/plugins")


def _bundle() -> Path:
    return Path(__file__).parents[1]
