"""Finds a text editor. The desktop's own opener is never used, because it runs scripts and programs."""

import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PySide6.QtCore import QProcess, QStandardPaths

_GOTO, _SUFFIX = ("--goto", "{path}:{line}"), ("{path}:{line}",)
_OPTION, _PLUS = ("--line", "{line}", "{path}"), ("+{line}", "{path}")
# The arguments that open a file at a line. The first editor that is installed is taken.
_EDITORS = {
    **dict.fromkeys(("code", "cursor", "codium"), _GOTO),
    **dict.fromkeys(("zed", "subl"), _SUFFIX),
    **dict.fromkeys(("pycharm", "idea", "kate"), _OPTION),
    **dict.fromkeys(("gnome-text-editor", "gedit", "gvim"), _PLUS),
    **dict.fromkeys(("mousepad", "notepad"), ("{path}",)),
}
if sys.platform == "darwin":
    _EDITORS["open"] = ("-t", "{path}")  # as text, whatever its kind
# These open a file on another machine, over an ssh connection of their own.
_FAR_EDITORS = {
    **dict.fromkeys(("code", "cursor"), ("--remote", "ssh-remote+{host}", *_GOTO)),
    "zed": ("ssh://{host}{quoted_path}",),
}


class ExternalEditor(NamedTuple):
    program: str
    arguments: tuple[str, ...]
    host: str | None

    def open(self, path: str, line: int) -> bool:
        """Start it on a file, whose path is absolute and so is never taken for an option. Return whether it began."""
        process = QProcess()
        process.setProgram(self.program)
        values = {"path": path, "quoted_path": quote(path), "line": line, "host": self.host}
        process.setArguments([argument.format(**values) for argument in self.arguments])
        return bool(process.startDetached())


def find_editor(host: str | None) -> ExternalEditor | None:
    """Return the first installed editor that can open the files of that machine."""
    for name, arguments in (_FAR_EDITORS if host else _EDITORS).items():
        program = QStandardPaths.findExecutable(name)
        if program and Path(program).suffix.lower() not in (".cmd", ".bat"):  # cmd.exe would obey `&` in a file's name
            return ExternalEditor(program, arguments, host)
    return None
