import asyncio

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QPushButton, QToolButton

from golutra_py.gui.members.cli_list import CliChoice
from golutra_py.gui.members.dialog import MemberDialog
from golutra_py.gui.state.link import LinkState
from golutra_py.protocol.limits import MESSAGE_BYTES
from golutra_py.protocol.requests import ListClis, SendMessage, StopEngine
from tests.gui.driving import click, close_window, named, store_messages, texts, until, write


async def test_with_no_cli_it_says_how_to_install_one(bare_world, window, monkeypatch):
    commands = {cli.install for cli in bare_world.call(ListClis(env=bare_world.env)) if cli.install}
    window.commands["add_member"].trigger()
    for page in (window.chat.empty, window.findChild(MemberDialog)):
        await until(
            lambda page=page: commands <= {each.text() for each in page.findChildren(QLabel) if each.isVisible()}
        )
    assert len(commands) >= 3
    click(named(page, QToolButton, "Copy the command that installs Codex"))
    assert QApplication.clipboard().text() == "npm install -g @openai/codex"

    (programs := bare_world.project / "bin").mkdir()
    (programs / "codex").touch(0o755)
    monkeypatch.setenv("PATH", f"{programs}:/usr/bin:/bin")
    click(named(page, QPushButton, "Check again"))
    await until(window.chat.empty.add_button.isVisible)
    assert named(page, CliChoice, "Codex").accessibleDescription() == "Found"


async def test_folders_are_picked_remembered_and_refused(bare_world, windows):
    bare_world.team()
    window = await windows(bare_world, bare_world.home / "missing")
    assert window.banners.error.isVisible()
    assert window.welcome.isVisible()
    next(each for each in window.welcome.findChildren(QPushButton) if each.accessibleName() == "project").click()
    await until(window.chat.isVisible)
    write(window, "in the project")
    await until(lambda: texts(window) == ["in the project"])

    window.commands["open_folder"].trigger()
    picker = window.findChild(QFileDialog)
    picker.setDirectory(str(bare_world.home))
    picker.accept()
    await until(lambda: window.windowTitle().startswith("home") and window.chat.empty.isVisible())
    assert texts(window) == []


async def test_enter_sends_unless_shifted_or_composing(window):
    editor = window.chat.composer.editor
    QTest.keyClick(editor, Qt.Key.Key_Return)
    QTest.keyClicks(editor, "one")
    QTest.keyClick(editor, Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QApplication.sendEvent(editor, QInputMethodEvent("ni", []))
    QTest.keyClick(editor, Qt.Key.Key_Return)
    commit = QInputMethodEvent()
    commit.setCommitString("你\u00a0好")
    QApplication.sendEvent(editor, commit)
    assert editor.text() == "one\n你\u00a0好"
    QTest.keyClick(editor, Qt.Key.Key_Return)
    for number in range(10):
        write(window, str(number))
    await until(lambda: len(texts(window)) == 11)
    assert texts(window) == ["one\n你\u00a0好", *"0123456789"]


async def test_a_refused_message_stays_a_draft_that_outlives_the_window(bare_world, windows, window):
    text = "word\n" * (MESSAGE_BYTES // 5 + 1)
    write(window, text)
    await until(window.chat.composer.error.isVisible)
    assert window.chat.composer.editor.text() == text
    window.chat.composer.editor.set_text("shorter")
    await close_window(window)
    assert bare_world.conversation("#general").draft == "shorter"
    assert (await windows(bare_world)).chat.composer.editor.text() == "shorter"


async def test_a_crashed_engine_is_restarted_and_the_window_catches_up(own_world, windows):
    window = await windows(own_world)
    write(window, "before")
    await until(lambda: texts(window) == ["before"])
    store_messages(own_world, window.chat.conversation.id, ["missed"])
    own_world.kill_engine()
    await until(window.banners.engine.isVisible)
    await until(lambda: not window.banners.engine.isVisible())
    write(window, "after")
    await until(lambda: texts(window) == ["before", "missed", "after"])


async def test_an_engine_that_the_window_starts_has_its_variables_for_the_folder_that_it_was_opened_on(
    own_world, windows
):
    own_world.add("sh", "shell")
    own_world.run("stop")
    own_world.env["OF_THE_WINDOW"] = "kept"
    await windows(own_world)
    request = SendMessage(conversation_id=own_world.conversation("sh").id, text='echo "is $OF_THE_WINDOW"', env={})
    assert "is kept" in own_world.settled(own_world.call(request))[1].text


async def test_a_stopped_engine_stays_stopped_and_loses_no_draft(own_world, windows):
    window = await windows(own_world)

    async def stop():
        own_world.call(StopEngine())
        await until(lambda: window.mirror.link.state is LinkState.STOPPED)

    await stop()
    write(window, "while away")
    await until(window.chat.composer.waiting.isVisible)
    assert not (own_world.data / "engine.json").exists()
    window.banners.engine.button.click()
    await until(lambda: texts(window) == ["while away"])

    await stop()
    await asyncio.to_thread(own_world.run, "send", "#general", "from the command line")
    await until(lambda: texts(window) == ["while away", "from the command line"])

    await stop()
    write(window, "kept", send=False)
    await close_window(window)
    assert (await windows(own_world)).chat.composer.editor.text() == "kept"
