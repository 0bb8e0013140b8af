"""Writing and finding."""

import gc
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from golutra_py.gui.chat.files import as_word
from golutra_py.gui.finding.offers import excerpt
from golutra_py.gui.state.threads import in_thread
from golutra_py.protocol.listing import project_paths
from golutra_py.protocol.requests import CreateChannel
from tests.gui.driving import (
    choose_path,
    click,
    dialog_of,
    named,
    shown_text,
    store_messages,
    texts,
    until,
    write,
)

Key = Qt.Key


def offered(choices):
    return [choice.title for choice in choices.choices] if choices.isVisible() else []


async def test_completion_recall_quote_and_forward(bare_world, window):
    (bare_world.project / "src").mkdir()
    (bare_world.project / "src/my runner.py").touch()
    bare_world.add("runner", "shell")
    bare_world.call(CreateChannel(workspace_id=window.mirror.workspace.id, name="plans"))
    await until(lambda: len(window.mirror.conversations) == 3)
    composer = window.chat.composer
    editor, completions = composer.editor, composer.completion.list

    QTest.keyClicks(editor, "mail me@ru")
    assert offered(completions) == []
    QTest.keyClicks(editor, " @RU")
    await until(lambda: offered(completions) == ["runner", "src/my runner.py"])
    QTest.keyClick(editor, Key.Key_Down)
    QTest.keyClick(editor, Key.Key_Return)
    assert editor.text() == "mail me@ru 'src/my runner.py' "
    QTest.keyClick(editor, Key.Key_Return)
    QTest.keyClicks(editor, "@r")
    QTest.keyClick(editor, Key.Key_Tab)
    write(window, "true")
    await until(lambda: texts(window)[:2] == ["mail me@ru 'src/my runner.py' ", "@runner true"])

    for key, expected in [(Key.Key_Up, "@runner true"), (Key.Key_Up, texts(window)[0]), (Key.Key_Down, "@runner true")]:
        QTest.keyClick(editor, key)
        assert editor.text() == expected
    QTest.keyClicks(editor, " x")
    QTest.keyClick(editor, Key.Key_Up)
    assert editor.text() == "@runner true x"

    editor.clear()
    message = window.chat.transcript.history.messages[1]
    actions = {each.label: each for make in window.chat.transcript.message_actions if (each := make(message))}
    actions["Quote"].run()
    assert editor.text() == "> ann:\n> \\@runner true\n\n"
    assert composer.recipients.text().startswith("To nobody")
    actions["Forward…"].run()
    await until(lambda: offered(window.finding.picker.results) == ["#plans"])
    QTest.keyClick(window.finding.picker.query, Key.Key_Return)
    assert (window.chat.conversation.name, editor.text()) == ("#plans", "> ann:\n> \\@runner true\n\n")


async def test_dropped_files_and_pasted_images_become_paths_that_members_can_read(bare_world, window):
    inside, outside = bare_world.project / "in.txt", bare_world.home / "笔记.txt"
    inside.touch()
    outside.write_text("notes")
    data, editor = QMimeData(), window.chat.composer.editor
    data.setUrls([QUrl.fromLocalFile(path) for path in (inside, outside, bare_world.home / "gone")])
    held = (
        Qt.DropAction.CopyAction | Qt.DropAction.MoveAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.ShiftModifier,
    )
    QApplication.sendEvent(window.chat, QDragEnterEvent(QPointF(window.chat.rect().center()), *held))
    QApplication.sendEvent(window.chat, drop := QDropEvent(QPointF(window.chat.rect().center()), *held))
    assert drop.dropAction() == Qt.DropAction.CopyAction
    await until(lambda: "could not be attached" in window.chat.composer.error.text())
    image = QImage(3, 2, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.red)
    QApplication.clipboard().setImage(image)
    editor.paste()
    await until(lambda: len(editor.text().split()) == 3)
    QApplication.clipboard().clear()
    kept, copy, picture = map(Path, editor.text().split())
    assert (kept, copy.name, copy.read_text(), QImage(picture)) == (inside, outside.name, "notes", image)
    assert copy.parents[1] == picture.parents[1] == bare_world.data / "attachments"

    editor.clear()
    click(named(window.chat, QToolButton, "Attach a file"))
    await choose_path(inside)
    await until((send := named(window.chat, QToolButton, "Send")).isEnabled)
    click(send)
    await until(lambda: texts(window) == [f"{inside} "])


async def test_search_jumps_to_the_hit_and_the_switcher_goes_anywhere(bare_world, window):
    bare_world.send("#general", "修复上传的重试逻辑")
    store_messages(bare_world, window.chat.conversation.id, map(str, range(400)))
    bare_world.call(CreateChannel(workspace_id=window.mirror.workspace.id, name="plans"))
    await until(lambda: len(window.mirror.conversations) == 2)
    picker, control = window.finding.picker, Qt.KeyboardModifier.ControlModifier

    QTest.keyClick(window.chat.composer.editor, Key.Key_K, control)
    QTest.keyClicks(picker.query, "PLA\r")
    await until(lambda: window.chat.conversation.name == "#plans" and window.chat.composer.editor.hasFocus())

    QTest.keyClick(window.chat.composer.editor, Key.Key_F, control)
    picker.query.setText("重试")
    await until(lambda: [each.detail for each in picker.results.choices] == ["修复上传的重试逻辑"])
    QTest.keyClick(picker.query, Key.Key_Return)
    await until(lambda: "修复上传" in shown_text(window.chat.transcript))
    assert window.chat.transcript.current == window.chat.transcript.history.messages[0].id

    window.commands["switcher"].trigger()
    QTest.keyClick(picker.query, Key.Key_Escape)
    assert picker.isHidden()
    assert window.chat.composer.editor.hasFocus()
    window.commands["switcher"].trigger()
    QTest.keyClicks(picker.query, "doctor\r")
    doctor = await dialog_of()
    await until(doctor.copy_button.isEnabled)
    doctor.copy_button.click()
    assert f"Logs: {bare_world.data}/logs" in QApplication.clipboard().text()


async def test_no_other_thread_collects_garbage_that_may_be_qts():
    assert (await in_thread(gc.isenabled), gc.isenabled()) == (False, True)


def test_paths_are_listed_without_generated_folders_or_following_links(tmp_path):
    for name in ("a/b.py", ".git/config", "node_modules/x/y.js", "env/pyvenv.cfg", "env/lib/z.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert project_paths(str(tmp_path)) == ["a/", "env/", "loop", "a/b.py"]


@pytest.mark.parametrize(("path", "word"), [("/a/笔记.md", "/a/笔记.md"), ("a b", "'a b'"), ("$(x)", "'$(x)'")])
def test_a_path_stays_one_word(path, word):
    assert as_word(path) == word


def test_an_excerpt_starts_near_the_hit():
    assert excerpt("word\n" * 100 + "Needle here", "needle") == "…" + "word " * 6 + "Needle here"
    assert excerpt("## Plan\n| a | `b` |\n|---|:-:|\n| **c** | d |", "c") == "Plan a · b c · d"
