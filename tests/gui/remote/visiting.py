"""Drives the window to another machine."""

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtTest import QTest

from golutra_py.gui.remote.opening import HostDialog
from golutra_py.gui.remote.questions import QuestionDialog
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.widgets.path_picker import PathPicker
from tests.gui.driving import activate, dialog_of, until


async def connect_to(window, host="far"):
    window.commands["open_remote"].trigger()
    dialog = await dialog_of(HostDialog)
    QTest.keyClicks(dialog.host, host)
    QTest.keyClick(dialog.host, Qt.Key.Key_Return)
    return dialog


async def sign_in(secret):
    """Answers the question in front, and returns its title and ssh's words."""
    dialog = await dialog_of(QuestionDialog)
    shown = dialog.windowTitle(), dialog.words.toPlainText()
    QTest.keyClicks(dialog.secret, secret)
    QTest.keyClick(dialog.secret, Qt.Key.Key_Return)
    await until(dialog.answer.done)
    return shown


async def pick(path):
    picker = await dialog_of(PathPicker)
    picker.path.setText(str(path))
    QTest.keyClick(picker.path, Qt.Key.Key_Return)
    return picker


async def arrive(window, far):
    """Waits until that machine's project is on show."""
    await until(lambda: str(window.mirror.place) == far.place and window.mirror.link.state is LinkState.UP)
    await until(lambda: window.chat.transcript.history.loaded and window.mirror.clis)
    await activate(window)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    window.chat.composer.editor.insertFromMimeData(data)


def listed(suggestions):
    return [choice.title for choice in suggestions.list.choices]


def banner(window):
    bar = window.banners.engine
    return (bar.label.text(), bar.button.text()) if bar.isVisible() else ("", "")
