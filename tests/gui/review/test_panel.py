"""Viewed marks, comments, reverts and scopes, on a real engine and real git."""

from contextlib import closing

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from golutra_py.gui.review.sending import SendDialog
from golutra_py.protocol.changes import ListComments, Scope
from golutra_py.storage.database import Database
from golutra_py.storage.store import Store
from tests.gui.driving import (
    accept,
    activate,
    click,
    close_window,
    dialog_of,
    member_named,
    show_chat,
    texts,
    until,
    write,
)
from tests.gui.review.reading import click_control, cursor, in_view, keys, open_review, settled, write_comment

pytestmark = pytest.mark.slow


async def choose_scope(panel, text):
    panel.scopes.activated.emit(panel.scopes.findText(text))
    await settled(panel)


async def test_the_tree_follows_the_diff_and_a_viewed_mark_lasts_until_the_file_changes(project, window):
    for path in ("src/deep/one.py", "src/deep/two.py", "z.txt"):
        project.write(path, f"{path}\n")
    window.resize(1560, 760)
    panel = await open_review(window)
    view, tree = panel.view, panel.tree
    folder = tree.topLevelItem(0)
    assert [folder.text(0), folder.child(0).text(0), tree.topLevelItem(1).text(0)] == [
        "src/deep",
        "one.py +1 −0",
        "z.txt +1 −0",
    ]
    keys("V")
    assert (cursor(view), tree.currentItem()) == ("# src/deep/two.py", folder.child(1))
    assert in_view(view)[:2] == ["# src/deep/one.py", "# src/deep/two.py"]
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(tree.topLevelItem(1)).center())
    assert cursor(view) == "# z.txt" and view.hasFocus()
    QTest.mouseClick(
        tree.viewport(),
        Qt.MouseButton.LeftButton,
        pos=tree.visualItemRect(tree.topLevelItem(1)).topLeft() + QPoint(18, 12),
    )
    assert panel.footer.progress.text() == "3 files, +3 −0 · 2 viewed"

    keys("Esc")
    assert not window.review.is_open and window.chat.composer.editor.hasFocus()
    project.write("z.txt", "again\n")
    await open_review(window)
    assert [file.viewed for file in view.document.files] == [True, False, False]


async def test_drafts_are_written_edited_and_deleted_in_place_and_go_as_one_message(project, window):
    project.edit("a.txt", "line 50\n", "first\nsecond\n")
    panel = await open_review(window)
    view = panel.view
    keys("N", "Down", "Shift+Down", "C")
    await write_comment(panel, "Join <these>.")
    await until(lambda: "> Join <these>." in in_view(view))
    assert in_view(view)[in_view(view).index("+second") + 1] == "> Join <these>."
    for row, text in (("-line 50", "Why did it go?"), (" line 52", "Never mind.")):
        click_control(view, row, "comment")
        await write_comment(panel, text)
        await until(lambda text=text: f"> {text}" in in_view(view))
    click_control(view, "> Never mind.", "delete_comment")
    await until(lambda: panel.footer.send_button.text() == "Send 2 comments…")
    click_control(view, " line 52", "comment")
    assert panel.commenting.box.editor.text() == "Never mind."
    keys("Esc")
    click_control(view, "> Join <these>.", "comment")
    await write_comment(panel, " Please.")
    await until(lambda: "> Join <these>. Please." in in_view(view))

    keys("Ctrl+Return")
    dialog = await dialog_of(SendDialog)
    dialog.words.setText("Nearly there.")
    await accept()
    await activate(window)
    sent = (await until(lambda: [text for text in texts(window) if text.startswith("Nearly there.")]))[0]
    for part in ("a.txt:50-51", "first\nsecond", "Join <these>. Please.", "line 50", "Why did it go?"):
        assert part in sent
    await until(lambda: panel.footer.send_button.isHidden() and ">> Why did it go?" in in_view(view))
    click_control(view, ">> Why did it go?", "comment")
    assert panel.commenting.box.editor.text() == ""
    keys("Esc", "Del")
    await until(lambda: [row for row in in_view(view) if row[0] == ">"] == [">> Join <these>. Please."])
    await choose_scope(panel, "Since my last review")
    assert panel.message.isVisible() and panel.message.text() == "Nothing has changed since your last review."


async def test_a_comment_that_is_being_written_follows_its_line_and_is_never_lost(bare_world, project, window):
    project.write("b.txt", "one\ntwo\n")
    panel = await open_review(window)
    view = panel.view
    keys("N", "Down", "C")
    QTest.keyClicks(QApplication.focusWidget(), "nvr x")  # none of these is a command here
    keys("Esc")
    assert panel.commenting.box is None and window.review.is_open
    keys("C")
    project.write("b.txt", "zero\none\ntwo\nthree\n")
    panel.follower.read()
    await until(lambda: "+zero" in in_view(view))
    assert panel.commenting.box.editor.hasFocus()
    keys("Return")
    await until(lambda: in_view(view)[3:] == ["+two", "> nvr x", "+three"])

    click_control(view, "+one", "comment")
    QTest.keyClicks(QApplication.focusWidget(), "unsaved")
    member_id = member_named(window, "ada").id
    await close_window(window)
    assert [(each.line, each.text) for each in bare_world.call(ListComments(member_id=member_id))] == [
        (2, "unsaved"),
        (3, "nvr x"),
    ]


async def test_a_hunk_and_a_file_are_reverted_and_brought_back(project, window):
    project.edit("a.txt", "line 10\n", "ten\n")
    project.edit("a.txt", "line 90\n", "ninety\n")
    edited, panel = project.read("a.txt"), await open_review(window)
    keys("N", "N", "R", "Shift+R", "Ctrl+R")
    await until(lambda: "+ninety" not in in_view(panel.view) and panel.notice.isVisible())
    assert project.read("a.txt") == edited.replace("ninety", "line 90")
    keys("Home", "N", "Ctrl+R")
    await until(lambda: panel.message.isVisible() and project.status == [])
    click(panel.notice.button)
    await until(lambda: "+ten" in in_view(panel.view) and panel.notice.isVisible())
    click(panel.notice.button)
    await until(lambda: "+ninety" in in_view(panel.view))
    assert project.read("a.txt") == edited

    project.edit("a.txt", "ten", "TEN")
    click_control(panel.view, "# a.txt", "revert_file")
    await until(window.banners.error.isVisible)
    assert "TEN" in project.read("a.txt")
    await until(lambda: "+TEN" in in_view(panel.view))
    keys("Ctrl+Shift+R")
    await until(lambda: panel.message.isVisible() and panel.message.text() == "There is nothing to commit.")
    assert project.status == []


async def test_a_running_turn_is_followed_and_a_newer_one_is_offered(bare_world, project, window):
    bare_world.add("sh", "shell")
    await open_review(window)
    await show_chat(window, "sh")
    panel = await settled(window.review.panel)
    assert panel.title.text() == "sh"
    write(window, "echo one > b; until [ -e go ]; do sleep 0.05; done; rm go; echo two >> b")
    await until(lambda: "+one" in in_view(panel.view))
    assert member_named(window, "sh").busy
    project.write("go", "")
    await until(lambda: in_view(panel.view) == ["# b", "+one", "+two"] and not member_named(window, "sh").busy)
    await choose_scope(panel, "The latest turn")
    write(window, "echo three >> b")
    await until(lambda: panel.scopes.count() == 4 and not member_named(window, "sh").busy)
    assert (panel.scopes.currentText(), in_view(panel.view)) == ("This turn", ["# b", "+one", "+two"])
    assert panel.notice.label.text() == "sh has a newer turn."
    click(panel.notice.button)
    await until(lambda: in_view(panel.view) == ["# b", " one", " two", "+three"])
    assert not panel.view.commands["comment"].isEnabled()


async def test_a_scope_that_cannot_be_read_says_why(window):
    window.review.open(Scope(kind="turn", member_id=member_named(window, "ada").id, message_id=10**9))
    panel = window.review.panel
    await until(panel.retry_button.isVisible)
    assert "message" in panel.message.text()
    await choose_scope(panel, "All that is not committed")
    assert panel.retry_button.isHidden()


async def test_in_a_small_window_the_review_takes_the_chats_place_and_all_of_it_can_be_reached(project, window):
    project.write("b.txt", "one\n")
    project.write("c.txt", "two\n")
    panel = await open_review(window)
    assert window.chat.isVisible()
    window.commands["review_widen"].trigger()
    assert not window.chat.isVisible()
    keys("Ctrl+L")
    assert window.chat.composer.editor.hasFocus() and window.review.is_open

    window.resize(800, 560)
    await until(lambda: not window.chat.isVisible())
    await activate(window)
    assert (window.width(), window.height(), panel.tree.isVisible()) == (800, 560, False)
    window.commands["review_tree"].trigger()
    reached = set()
    while (focused := QApplication.focusWidget()) not in reached:
        reached.add(focused)
        keys("Tab")
    buttons = [each for each in panel.findChildren(QAbstractButton) if each.isVisible()]
    assert {*buttons, panel.tree, panel.view, panel.scopes} <= reached
    assert all(each.accessibleName() or each.text() for each in buttons)
    await show_chat(window, "#general")
    assert window.chat.isVisible() and not window.commands["review_tree"].isEnabled()


async def test_a_reviewers_findings_go_on_the_diff_and_to_the_builder(bare_world, project, window):
    for name in ("bob", "rex"):
        bare_world.add(name, str(bare_world.home / "idle.toml"))
    project.edit("a.txt", "line 50\n", "fifty\n")
    rex = await until(lambda: member_named(window, "rex"))
    chat = await until(lambda: window.mirror.chat_with(rex.id))
    with closing(Database(bare_world.data / "chat.sqlite3")) as database:
        Store(database, lambda event: None).messages.add(
            chat.id, "rex", "member", "a.txt:50 Use digits.", member_id=rex.id
        )
    await show_chat(window, "rex")
    await until(lambda: texts(window))
    window.commands["place_remarks"].trigger()
    await accept()  # ada and bob share the folder, so it asks whose work that is
    panel = await settled(await until(lambda: window.review.panel))
    await until(lambda: "> a.txt:50 Use digits." in in_view(panel.view))
    assert (panel.title.text(), panel.footer.send_button.text()) == ("ada", "Send 1 comment…")
