"""Choosing files: in the system's own dialog, or where there is none in Qt's, dressed like the window."""

from collections.abc import Awaitable, Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QSplitter, QToolButton, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.scrim import dim_behind
from golutra_py.protocol.errors import RefusedError

_BUTTON_ICONS = {
    "backButton": "chevron-left",
    "forwardButton": "chevron-right",
    "toParentButton": "chevron-up",
    "newFolderButton": "plus",
    "listModeButton": "grid",
    "detailModeButton": "layers",
}


def choose_folder(parent: QWidget, title: str, start: Path, chosen: Callable[[str], object]) -> None:
    dialog = _file_dialog(parent, title, start, "", chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _open(dialog, parent)


def choose_file(parent: QWidget, title: str, start: Path, pattern: str, chosen: Callable[[str], object]) -> None:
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

    dialog = _file_dialog(
        parent, title, suggested.parent, f"*{suggested.suffix}", lambda path: mirror.spawn(write(path))
    )
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.selectFile(suggested.name)
    _open(dialog, parent)


def _file_dialog(
    parent: QWidget, title: str, start: Path, pattern: str, chosen: Callable[[str], object]
) -> QFileDialog:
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
