"""Choosing files: in the system's own dialog, or where there is none in Qt's, dressed like the window.

The functions with `engine` in their name choose on the engine's machine, in a `PathPicker` if that is another one.
"""

from collections.abc import Awaitable, Callable
from pathlib import Path, PurePosixPath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QSplitter, QToolButton, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.path_picker import PathPicker
from golutra_py.gui.widgets.scrim import dim_behind
from golutra_py.protocol.errors import RefusedError

Chosen = Callable[[str], object]

_BUTTON_ICONS = {
    "backButton": "chevron-left",
    "forwardButton": "chevron-right",
    "toParentButton": "chevron-up",
    "newFolderButton": "plus",
    "listModeButton": "grid",
    "detailModeButton": "layers",
}


def choose_engine_folder(mirror: Mirror, parent: QWidget, title: str, start: str, chosen: Chosen) -> None:
    if mirror.host:
        PathPicker(mirror, parent, title, chosen).open_at(start)
    else:
        choose_folder(parent, title, Path(start).expanduser(), chosen)


def choose_engine_file(mirror: Mirror, parent: QWidget, title: str, start: str, suffix: str, chosen: Chosen) -> None:
    if mirror.host:
        PathPicker(mirror, parent, title, chosen, suffix).open_at(start)
    else:
        choose_file(parent, title, Path(start).expanduser(), f"*{suffix}", chosen)


def name_engine_file(mirror: Mirror, parent: QWidget, title: str, folder: str, name: str, chosen: Chosen) -> None:
    """Ask where to save a file, and before one is replaced."""
    if mirror.host:
        PathPicker(mirror, parent, title, chosen, PurePosixPath(name).suffix, saving=True).open_at(folder, name)
    else:
        _name_file(parent, title, Path(folder, name), chosen)


def choose_folder(parent: QWidget, title: str, start: Path, chosen: Chosen) -> None:
    dialog = _file_dialog(parent, title, start, "", chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _open(dialog, parent)


def choose_file(parent: QWidget, title: str, start: Path, pattern: str, chosen: Chosen) -> None:
    dialog = _file_dialog(parent, title, start, pattern, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open(dialog, parent)


def save_text(mirror: Mirror, parent: QWidget, title: str, suggested: Path, make: Callable[[], Awaitable[str]]) -> None:
    async def write(path: str) -> None:
        text = await make()
        try:
            Path(path).write_text(text, "utf-8")
        except OSError as error:
            problem = translate("Dialog", "{path} could not be written: {reason}")
            raise RefusedError(problem.format(path=path, reason=error.strerror)) from error

    _name_file(parent, title, suggested, lambda path: mirror.spawn(write(path)))


def _name_file(parent: QWidget, title: str, suggested: Path, chosen: Chosen) -> None:
    dialog = _file_dialog(parent, title, suggested.parent, f"*{suggested.suffix}", chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.selectFile(suggested.name)
    _open(dialog, parent)


def _file_dialog(parent: QWidget, title: str, start: Path, pattern: str, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start), pattern)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setViewMode(QFileDialog.ViewMode.List)
    dialog.fileSelected.connect(lambda path: chosen(path))
    return dialog


def _open(dialog: QFileDialog, parent: QWidget) -> None:
    """Style Qt's own dialog and open it. The system's dialog has none of these children."""
    for tool in dialog.findChildren(QToolButton):
        if name := _BUTTON_ICONS.get(tool.objectName()):
            tool.setIcon(icon(name))
    for splitter in dialog.findChildren(QSplitter):
        splitter.setHandleWidth(1)
        splitter.setSizes([160, 440])
    dialog.setSizeGripEnabled(False)
    dim_behind(dialog, parent)
    dialog.open()
