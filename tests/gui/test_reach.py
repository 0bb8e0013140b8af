"""Every page and dialog, for screen readers, the keyboard, small screens and readers of Chinese."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QRadioButton, QScrollBar, QTabBar, QWidget

from golutra_py.gui.board.issues import IssuePicker
from golutra_py.gui.members.accounts import ContinueDialog
from golutra_py.gui.members.reach import ReachDialog
from golutra_py.gui.settings.alerts import AlertServiceDialog
from golutra_py.gui.settings.forges import ForgeDialog
from golutra_py.gui.settings.profiles import ProfileDialog
from golutra_py.protocol.models import Settings
from golutra_py.protocol.requests import SaveSettings
from tests.gui.board.crew import open_board
from tests.gui.driving import activate, close_window, dialog_of, member_named, show_chat, texts, until, write
from tests.translations import CATALOGUE, entries

pytestmark = pytest.mark.slow

DIALOGS = [
    "add_member",
    "new_channel",
    "workspace_commands",
    "settings",
    "profiles",
    "usage",
    "doctor",
    "about",
    "new_task",
]
DIALOGS += ["skills", "schedules", "open_remote", "team_crew", "overview", "sandbox"]
DIALOGS += ["budget", "needs_you", "digest", "alerts", "pair_phone", "forges"]


async def tour(world, window):
    """Puts each page on show in turn."""
    yield window
    world.add("sh", "shell")
    await show_chat(window, "sh")
    write(window, "true")
    await until(lambda: len(texts(window)) == 2)
    window.work_area.open_terminal(member_named(window, "sh").id)
    await until(lambda: window.work_area.panel.current.view.link.state.alive)
    window.chat.focus_composer()
    assert window.chat.transcript in reached_by_tab()
    window.chat.focus_composer()
    yield window
    world.run("task", "add", "一")
    board = await open_board(window)
    yield window
    board.open_task(*window.board.tasks.by_id)
    yield window
    window.chat.focus_composer()
    window.commands["toggle_sidebar"].trigger()
    yield window
    window.mirror.clis[0].path = "found"  # or there would be no ready team
    for name in DIALOGS:
        window.commands[name].trigger()
        dialog = await dialog_of()
        if name == "doctor":
            await until(dialog.copy_button.isEnabled)
        yield dialog
        if name == "settings":
            dialog.tabs.setCurrentIndex(1)
            yield dialog
        dialog.reject()
    member = member_named(window, "sh")
    for kind, *arguments in (
        (ProfileDialog, None),
        (AlertServiceDialog,),
        (ForgeDialog,),
        (IssuePicker, member.workspace_id, print),
        (ReachDialog, member),
        (ContinueDialog, member, None),
    ):
        (dialog := kind(window.mirror, window, *arguments)).open()
        yield dialog
        dialog.reject()
    window.members.show_dialog(member)
    yield (dialog := await dialog_of())
    dialog.reject()


def speak(world, language):
    world.call(SaveSettings(settings=Settings(language=language)))
    (world.data / "window.ini").write_text(f'[General]\nlanguage="\\"{language}\\""\n')


def on_show(page, kind):
    return [each for each in page.findChildren(kind) if each.isVisible() and each.window() is page]


def reached_by_tab():
    """In both directions, because a terminal keeps Tab for its program."""
    start, reached = QApplication.focusWidget(), set()
    for key in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab):
        start.setFocus()
        passed = set()
        while (control := QApplication.focusWidget()) not in passed:
            passed.add(control)
            QTest.keyClick(control, key)
        reached |= passed
    return reached


@pytest.mark.parametrize("language", ["en", "zh_CN"])
async def test_every_page_is_named_reachable_translated_and_fits(bare_world, windows, language):
    speak(bare_world, language)
    window = await windows(bare_world)
    window.resize(900, 600)
    english = {source for (_, source), chinese in entries(CATALOGUE).items() if source != chinese}
    async for page in tour(bare_world, window):
        await activate(page)
        assert page.width() <= 900 and page.height() <= 600, page.windowTitle()
        reached = reached_by_tab()
        buttons = [each for each in on_show(page, QAbstractButton) if each.isEnabled()]
        # The arrow keys move among radio buttons.
        missed = [each for each in buttons if each not in reached and not isinstance(each, QRadioButton)]
        assert [each.accessibleName() or each.text() for each in missed] == []
        for control in {*reached, *buttons}:
            face = QAccessible.queryAccessibleInterface(control)
            assert face.text(QAccessible.Text.Name) or isinstance(control, QTabBar | QScrollBar), (page, control)
        assert {each.textFormat() for each in on_show(page, QLabel) if each.text()} == {Qt.TextFormat.PlainText}
        if language == "zh_CN":
            shown = {each.text().strip() for each in on_show(page, QLabel) + buttons}
            shown |= {text for each in on_show(page, QWidget) for text in (each.accessibleName(), each.toolTip())}
            assert {text for text in shown if text in english or re.match(r"[A-Z][a-z]* [a-z]+\b", text)} == set()


async def test_every_command_is_translated_has_keys_of_its_own_and_is_found_by_its_name(bare_world, windows):
    speak(bare_world, "zh_CN")
    window = await windows(bare_world)
    commands = [each for each in window.commands if not re.match("switcher|workspace_number", each.objectName())]
    assert [each.text() for each in commands if not re.search("[一-鿿]", each.text())] == []
    for values in ([each.text() for each in commands], [each.shortcut().toString() for each in window.commands]):
        assert {each for each in values if each and values.count(each) > 1} == set()
    QTest.keySequence(QApplication.focusWidget(), "Ctrl+K")
    field, results = QApplication.focusWidget(), window.finding.picker.results
    for command in commands:
        command.setEnabled(True)
        field.setText(command.text())
        await until(lambda command=command: results.choices and results.choices[0].title == command.text())


async def test_shortcuts_move_about_the_window(bare_world, windows, window, monkeypatch):
    def press(name):
        keys = window.commands[name].shortcut()[0]
        QTest.keyClick(QApplication.focusWidget(), keys.key(), keys.keyboardModifiers())

    bare_world.add("sh", "shell")
    await until(lambda: member_named(window, "sh"))
    press("next_conversation")
    assert window.chat.conversation.name == "sh"
    write(window, "sleep 100")
    await until(lambda: member_named(window, "sh").busy)
    press("interrupt")
    await until(lambda: not member_named(window, "sh").busy)
    press("toggle_terminal")
    await until(window.work_area.panel.has_terminal_focus)
    press("toggle_terminal")
    assert (window.work_area.terminal_shown, window.chat.composer.editor.hasFocus()) == (False, True)
    press("previous_conversation")
    window.sidebar.conversations.setFocus()
    QTest.keyClick(window.sidebar.conversations, Qt.Key.Key_Down)
    assert window.chat.conversation.name == "sh"
    press("write")
    assert window.chat.composer.editor.hasFocus()
    for name, first in (("conversation_menu", "Open terminal"), ("workspace_menu", "Open folder…")):
        press(name)
        menu = await until(QApplication.activePopupWidget)
        assert menu.actions()[0].text() == first
        QTest.keyClick(menu, Qt.Key.Key_Escape)
        await activate(window)

    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    window.commands["open_logs"].trigger()
    assert opened == [str(bare_world.data / "logs")]

    window.resize(1000, 640)
    await until(lambda: window.windowHandle().width() == 1000)
    await close_window(window)
    window = await windows(bare_world, size=None)
    assert (window.width(), window.height(), window.chat.conversation.name) == (1000, 640, "sh")
