"""Opens files and folders in the user's editor. The desktop's own opener is never used, because it runs scripts."""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PySide6.QtCore import QProcess, QStandardPaths

from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.errors import RefusedError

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
_TAKE_FOLDERS = ("code", "cursor", "codium", "zed", "subl", "pycharm", "idea", "kate", "gvim")
# A program that the Finder has started lacks these on its PATH.
_MAC_FOLDERS = [
    *("/usr/local/bin", "/opt/homebrew/bin"),
    *(f"/Applications/{name}.app/Contents/Resources/app/bin" for name in ("Visual Studio Code", "Cursor")),
]
_BLANK = re.compile(r"\{(path|quoted_path|line|host)\}")
_PATH = re.compile(r"\{(quoted_)?path\}")


class ExternalEditor(NamedTuple):
    program: str
    arguments: tuple[str, ...]
    host: str | None

    def open(self, path: str, line: int = 1) -> None:
        """Start it on a path, which is absolute and so is never taken for an option."""
        values = {"path": path, "quoted_path": quote(path), "line": str(line), "host": self.host or ""}
        process = QProcess()
        process.setProgram(self.program)
        process.setArguments([_BLANK.sub(lambda blank: values[blank[1]], each) for each in self.arguments])
        if not process.startDetached():
            raise RefusedError(translate("Editor", "{program} could not be started.").format(program=self.program))


def installed_editors() -> list[str]:
    return [name for name in _EDITORS if _program(name)]


def words_of(setting: str) -> list[str]:
    """Return the editor's setting as a program and its arguments, or refuse it if that program is not there."""
    try:
        words = [setting] if _program(setting) else shlex.split(setting, posix=sys.platform != "win32")
    except ValueError:
        raise RefusedError(translate("Editor", "The editor's command has a quote that is not closed.")) from None
    if words and not _program(name := words[0].strip('"')):
        raise RefusedError(translate("Editor", "The editor {program} was not found.").format(program=name))
    return [word.strip('"') for word in words]


def find_editor(host: str | None, *, for_folder: bool = False) -> ExternalEditor:
    """Return the editor of the settings, or else the first that is installed and can open that. Refuse without one."""
    known = _FAR_EDITORS if host else _EDITORS
    fitting = [name for name in known if name in _TAKE_FOLDERS or not for_folder]
    name, *own = words_of(Preferences().get("editor", "")) or [""]
    kind = Path(name).stem.lower()
    if name and ("{host}" in "".join(own) or not (host or (kind in known and kind not in fitting))):
        if not _PATH.search("".join(own)):
            own += ("{path}",) if "{line}" in "".join(own) else known.get(kind, ("{path}",))
        choices = [(name, tuple(own))]
    else:
        choices = [(name, known[kind])] if kind in fitting else [(each, known[each]) for each in fitting]
    for name, arguments in choices:
        if program := _program(name):
            return ExternalEditor(program, _without_line(arguments) if for_folder else arguments, host)
    if host:
        raise RefusedError(translate("Editor", "Files on another machine need VS Code, Cursor or Zed."))
    raise RefusedError(translate("Editor", "No editor was found. Name one in the settings."))


def _without_line(arguments: tuple[str, ...]) -> tuple[str, ...]:
    """Return the arguments for a folder. An option that only brings the line, as `-l {line}` does, goes with it."""
    kept: list[str] = []
    for each in (one for one in arguments if one != "--goto"):
        if each == "{line}" and kept and kept[-1].startswith("-"):
            kept.pop()
        elif path := _PATH.search(each):
            kept.append(each[: path.end()] if "{line}" in each[path.end() :] else each.replace("{line}", "1"))
        elif "{line}" not in each:
            kept.append(each)
    return tuple(kept)


def _program(name: str) -> str:
    found = QStandardPaths.findExecutable(str(Path.home() / name[2:]) if name.startswith("~/") else name)
    found = found or (QStandardPaths.findExecutable(name, _MAC_FOLDERS) if sys.platform == "darwin" else "")
    if (script := Path(found)).suffix.lower() in (".cmd", ".bat"):  # cmd.exe would obey `&` in a file's name
        programs = (folder / f"{script.stem}.exe" for folder in script.parents[:4])
        return next((str(each) for each in programs if each.is_file()), "")
    return found
