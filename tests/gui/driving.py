"""Drives widgets from async tests."""

import asyncio
import sqlite3
import time
from contextlib import closing

import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from golutra_py.gui.app.window import Window
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.places import Place
from golutra_py.protocol.requests import MarkRead
from golutra_py.storage.search import words_of


async def until(condition, timeout=60):
    """Lets Qt and asyncio run until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        await asyncio.sleep(0.01)
    return value


class DrivenWindow(Window):
    """`window.chat` is short for `window.page.chat`, and so on for each part of the page on show."""

    def __getattr__(self, name):
        if "page" not in vars(self):
            raise AttributeError(name)
        return getattr(self.page, name)


async def open_window(folder, size=(1200, 760), *, connected=True):
    """A window that is shown, active and connected. `folder` may be an `ssh://` place."""
    window = DrivenWindow(Place.parse(str(folder)) if folder else None)
    if size:
        window.resize(*size)
    window.show()
    window.activateWindow()
    await until(lambda: window.isActiveWindow() and window.machines.local.link.state is LinkState.UP)
    if not connected:
        return window
    await until(lambda: window.mirror.link.state is LinkState.UP and window.mirror.clis)
    if window.mirror.workspace:
        await until(lambda: window.chat.transcript.history.loaded)
    return window


async def close_window(window):
    window.quit()
    await window.shut_down()
    window.deleteLater()
    await until(lambda: not shiboken6.isValid(window))


async def show_chat(window, name):
    found = await until(lambda: [each for each in window.mirror.conversations.values() if each.name == name])
    window.navigation.show_conversation(found[0].id)
    await until(lambda: window.chat.transcript.history.loaded)
    window.chat.transcript.refresh()


def member_named(window, name):
    return next((member for member in window.mirror.members.values() if member.name == name), None)


def shown_text(transcript):
    """The selectable text that is in view."""
    return "\n".join(text.paragraph.text for placed in transcript.scroller.placed for text in placed.canvas.texts)


def controls(transcript):
    """The middle of each control in view, by its label."""
    return {
        control.label: control.area.translated(0, placed.top).center().toPoint()
        for placed in transcript.scroller.placed
        for control in placed.canvas.hover_controls + placed.canvas.controls
    }


def terminal_text(window, name):
    pane = window.work_area.panel and window.work_area.panel.panes.get(member_named(window, name).terminal)
    return "\n".join(line.text for line in pane.view.link.lines.values()) if pane else ""


def texts(window):
    return [message.text_or_notice for message in window.chat.transcript.history.messages]


def write(window, text, *, send=True):
    window.chat.composer.editor.insertPlainText(text)
    if send:
        QTest.keyClick(window.chat.composer.editor, Qt.Key.Key_Return)


def named(widget, kind, name):
    """The child on show that has this text or accessible name."""
    return next(
        each for each in widget.findChildren(kind) if name in (each.accessibleName(), each.text()) and each.isVisible()
    )


def click(widget):
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def choose(select, text):
    select.setCurrentIndex(select.findText(text))
    select.activated.emit(select.currentIndex())


async def press(window, label):
    """Clicks a control of the transcript, once it is there."""
    transcript = window.chat.transcript
    QTest.mouseClick(transcript, Qt.MouseButton.LeftButton, pos=await until(lambda: controls(transcript).get(label)))


def from_menu(window, *path):
    """Chooses from the menu of the open conversation."""
    menu = window.chats.menu(window.chat.conversation)
    for text in path:
        action = next(each for each in menu.actions() if each.text() == text)
        menu = action.menu() or menu
    action.trigger()


async def dialog_of(kind=FormDialog):
    return await until(lambda: isinstance(found := QApplication.activeModalWidget(), kind) and found)


async def accept(name=None, dialog=None):
    """Presses the main button of the dialog in front, after typing a name, and waits until it has closed."""
    dialog = dialog or await dialog_of()
    if name is not None:
        dialog.findChild(QLineEdit).setText(name)
    dialog.error.hide()
    click(dialog.action_button)
    await until(lambda: not shiboken6.isValid(dialog) or dialog.error.isVisible())
    assert not shiboken6.isValid(dialog), dialog.error.text()


async def refusal(dialog):
    dialog.error.hide()
    click(dialog.action_button)
    await until(dialog.error.isVisible)
    return dialog.error.text()


async def choose_path(path):
    dialog = await dialog_of(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


async def activate(window):
    """There is no window manager to do it."""
    await until(lambda: window.windowHandle().isExposed())
    window.activateWindow()
    await until(window.isActiveWindow)


def store_messages(world, conversation_id, texts, *, read=True):
    """Writes history straight into the database, ten minutes apart; the engine sends no events for it."""
    texts = list(texts)
    start = time.time() - 600 * len(texts)
    authors = [("you", "user"), ("agent", "member")]
    with closing(sqlite3.connect(world.data / "chat.sqlite3")) as database, database:
        database.executemany(
            "INSERT INTO messages (conversation_id, author, author_kind, text, created_at) VALUES (?, ?, ?, ?, ?)",
            ((conversation_id, *authors[n % 2], text, start + 600 * n) for n, text in enumerate(texts)),
        )
        (last,) = database.execute("SELECT max(id) FROM messages").fetchone()
        database.executemany(
            "INSERT INTO message_words (rowid, words) VALUES (?, ?)",
            enumerate(map(words_of, texts), last - len(texts) + 1),
        )
    if read:
        world.call(MarkRead(conversation_id=conversation_id, up_to=last))
    return range(last - len(texts) + 1, last + 1)


def from_message(window, message, label):
    """Chooses from a message's menu, which the keyboard opens."""
    transcript = window.chat.transcript
    transcript.jump_to(message.id)
    QTest.keyClick(transcript, Qt.Key.Key_Return)
    menu = QApplication.activePopupWidget()
    action = next(each for each in menu.actions() if each.text() == label)
    menu.close()
    action.trigger()


def options_of(select):
    return [select.itemText(index) for index in range(select.count())]
