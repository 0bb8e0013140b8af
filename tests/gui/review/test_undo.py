"""What stands under a reply: its changes, Undo and Redo."""

import pytest
from PySide6.QtWidgets import QLabel

from tests.gui.driving import accept, controls, dialog_of, member_named, press, show_chat, shown_text, until, write
from tests.gui.review.reading import in_view, settled

pytestmark = pytest.mark.slow


@pytest.fixture
async def window(bare_world, project, windows):
    bare_world.add("sh", "shell")
    window = await windows(bare_world)
    await show_chat(window, "sh")
    return window


async def dialog_text():
    dialog = await dialog_of()
    return dialog, "\n".join(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())


async def test_a_reply_opens_its_diff_and_is_undone_and_redone(project, window):
    original = project.read("a.txt")
    write(window, "sed -i '1s/.*/one/' a.txt; echo new > b")
    await press(window, "Show the changes: 2 files, +2 −1")
    panel = await settled(window.review.panel)
    assert (panel.scopes.currentText(), in_view(panel.view)[:3]) == ("This turn", ["# a.txt", "-line 1", "+one"])
    await press(window, "Undo")
    await until(lambda: "Redo" in controls(window.chat.transcript))
    assert (project.read("a.txt"), project.status) == (original, [])
    window.commands["undo_turn"].trigger()
    await until(lambda: "Undo" in controls(window.chat.transcript))
    assert project.read("b") == "new\n"

    project.edit("a.txt", "one\n", "mine\n")
    await press(window, "Undo")
    dialog, text = await dialog_text()
    assert text == "Nothing was changed\nLater edits touch the same lines in these files.\na.txt"
    assert project.read("b") == "new\n"
    dialog.reject()


async def test_undo_warns_first_of_a_turn_that_overlapped_and_of_waiting(bare_world, project, window):
    bare_world.add("bob", "shell")
    bare_world.send("bob", "until [ -e .git/go ]; do sleep 0.05; done")
    await until(lambda: (bob := member_named(window, "bob")) and bob.busy)
    write(window, "echo new > b")
    await press(window, "Undo")
    dialog, text = await dialog_text()
    assert "overlapped with work by bob" in text and "free of work by bob" in text
    await accept(dialog=dialog)
    assert project.status == ["?? b"]
    project.write(".git/go", "")
    await until(lambda: "Redo" in controls(window.chat.transcript))
    assert project.status == []


async def test_a_turn_that_could_not_be_recorded_says_so(project, window):
    write(window, "mkdir many; seq -f many/%g 20001 | xargs touch")
    await until(lambda: "This turn has no record of changes." in shown_text(window.chat.transcript))
    assert "Undo" not in controls(window.chat.transcript)
