"""What stands under a reply: its changes, Undo and Redo."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from golutra_py.gui.merging.form import FileList
from tests.gui.driving import accept, controls, dialog_of, member_named, press, show_chat, shown_text, until, write
from tests.gui.review.reading import in_view, settled
from tests.merging.project import Tree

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


async def write_while_bob_works(world, window, command):
    """Runs it as a script, which names no file, so its changes are unsure. Bob's turn ends once `.git/go` exists."""
    world.add("bob", "shell")
    world.send("bob", "until [ -e .git/go ]; do sleep 0.05; done")
    await until(lambda: (bob := member_named(window, "bob")) and bob.busy)
    (script := world.home / "build").write_text(command)
    write(window, f"sh {script}")


def tick(dialog, path):
    """Ticks one of the kept files, of which none was ticked, and returns them all."""
    files = dialog.findChild(FileList)
    assert (files.ticked(), dialog.action_button.isEnabled()) == ([], False)
    files.findItems(path, Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    return [files.item(index).text() for index in range(files.count())]


async def test_undo_warns_first_of_a_turn_that_overlapped_and_of_waiting(bare_world, project, window):
    await write_while_bob_works(bare_world, window, "echo new > b")
    await press(window, "Undo")
    dialog, text = await dialog_text()
    assert "may be someone else's" in text and "free of work by bob" in text
    assert tick(dialog, "b") == ["b"]
    await accept(dialog=dialog)
    assert project.status == ["?? b"]
    project.write(".git/go", "")
    await until(lambda: "Redo" in controls(window.chat.transcript))
    assert project.status == []


async def test_unsure_files_are_marked_and_kept_until_they_are_ticked(bare_world, project, window):
    notices = []
    window.mirror.advised.connect(lambda *notice: notices.append(notice))
    await write_while_bob_works(bare_world, window, "echo b > b; echo c > c; echo d > d")
    await press(window, "Show the changes: 3 files, +3 −0 (3 unsure)")
    project.write(".git/go", "")
    panel = await settled(window.review.panel)
    assert panel.tree.topLevelItem(0).text(0) == "b +1 −0 Unsure"
    window.review.close_review()

    await press(window, "Undo")
    assert tick(await dialog_of(), "b") == ["b", "c", "d"]
    await accept()
    text, _, take_back_more = (await until(lambda: notices))[-1]
    assert (text, project.status) == ("The undo kept the changes to c, d.", ["?? c", "?? d"])
    take_back_more()
    assert tick(await dialog_of(), "c") == ["c", "d"]
    await accept()
    await until(lambda: notices[-1][0] == "The undo kept the changes to d.")
    await press(window, "Take back more…")
    assert tick(await dialog_of(), "d") == ["d"]
    await accept()
    await until(lambda: project.status == [])


async def test_undo_of_a_merged_turn_says_first_that_the_branch_stays(bare_world, project, window):
    ada = Tree(bare_world.add("ada", "shell", worktree=True).folder, bare_world.env)
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").running)
    write(window, "echo new > b")
    await until(lambda: "Undo" in controls(window.chat.transcript))
    bare_world.run("merge", "ada")
    await press(window, "Undo")
    dialog, text = await dialog_text()
    assert text == "Undo this turn?\nThis turn is already merged into main, and that branch stays as it is.\nb"
    await accept(dialog=dialog)
    await until(lambda: ada.status == [" D b"])
    assert project.read("b") == "new\n"


async def test_a_turn_that_could_not_be_recorded_says_so(project, window):
    # In no folder that could be left out, and all at once, or the snapshots during the turn would each take some.
    write(window, "echo '[0-9]*' > .git/info/exclude; seq 30000 | xargs touch; rm .git/info/exclude")
    await until(lambda: "This turn has no record of changes." in shown_text(window.chat.transcript))
    assert "Undo" not in controls(window.chat.transcript)
