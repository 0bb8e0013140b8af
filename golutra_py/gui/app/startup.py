"""Starts Qt, or says in plain words why it cannot start."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from golutra_py import frozen

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_WITHOUT_A_WINDOW = "Everything else works without a window: see `golutra-py --help`."


@contextmanager
def _environment_kept() -> Iterator[None]:
    """Restore the environment, which members inherit. PySide6 sets a variable in it, and on Windows changes PATH."""
    before = dict(os.environ)
    yield
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before)


@_environment_kept()
def start_qt() -> "QApplication":
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        sys.exit(_missing_library(error))
    said: list[str] = []

    def on_message(kind: QtMsgType, context: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort, and dump core, as soon as this returns
            print(_explain(said or [text]), file=sys.stderr, flush=True)
            os._exit(1)
        said.append(text)

    previous = qInstallMessageHandler(on_message)
    if frozen.IS_FROZEN:
        QApplication.setLibraryPaths([str(frozen.qt_plugins())])
    _set_chosen_scale()
    app = QApplication(sys.argv[:1])
    qInstallMessageHandler(previous)
    for text in said:
        print(text, file=sys.stderr)
    return app


def _set_chosen_scale() -> None:
    from golutra_py.gui.state.preferences import SCALES, Preferences

    percent = Preferences().get("scale", 100)
    if percent != 100 and percent in SCALES:
        os.environ.setdefault("QT_SCALE_FACTOR", str(percent / 100))


def _explain(said: list[str]) -> str:
    from PySide6.QtCore import QLibraryInfo

    if sys.platform == "linux":
        display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if not display:
            return f"The window needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set.\n{_WITHOUT_A_WINDOW}"
        try:
            ctypes.CDLL(str(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms/libqxcb.so")))
        except OSError as error:
            return _missing_library(error)
        if any("could not connect to display" in text for text in said):
            return f"The window cannot connect to the display {display}.\n{_WITHOUT_A_WINDOW}"
    return "\n".join(["The window cannot start. Qt says:", *said, _WITHOUT_A_WINDOW])


def _missing_library(error: Exception) -> str:
    return (
        f"The window needs a system library that cannot be loaded:\n  {error}\n"
        "Install the package that holds it. On Debian and Ubuntu these are the usual ones:\n"
        "  sudo apt-get install libegl1 libgl1 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 "
        f"libxcb-icccm4 libxcb-keysyms1 libxcb-shape0\n{_WITHOUT_A_WINDOW}"
    )
