"""Find, in files that have been read and in those that have not."""

import pytest

from golutra_py.gui.review import matches
from golutra_py.protocol.changes import ReadDiffTexts
from golutra_py.protocol.errors import RefusedError
from tests.gui.driving import until
from tests.gui.review.reading import keys, open_review

pytestmark = pytest.mark.slow


@pytest.fixture
async def view(project, window, monkeypatch):
    """The files from `m` on are too far down to have been read."""
    monkeypatch.setattr(matches, "_LINES_AT_ONCE", 30)
    moved = "".join(f"moved {number}\n" for number in range(20))
    project.commit("more", **{"m.txt": "pin kept\r\nold Pin\r\n", "n_old.txt": moved})
    project.edit("a.txt", "line 50\n", "pin\n")
    for number in range(6):
        project.write(f"f{number}.txt", "filler\n" * 80)
    (project.root / "n_old.txt").unlink()
    files = {"m.txt": "pin kept\r\nnew pin\r\n", "n_pin.txt": moved + "😀 上传 PIN pin\n", "o.bin": "\0pin"}
    for name, text in (files | {"p.txt": "x" * 2000 + "pin\n"}).items():
        (project.root / name).write_bytes(text.encode())
    view = (await open_review(window)).view
    assert not view.document.section_of("m.txt").is_read
    keys("Ctrl+F")
    return view


async def match(view, count):
    await until(lambda: view.find_bar.count.text() == count)
    selection = view.viewport.selection
    return selection.cursor.section.file.path, selection.side, selection.text()


@pytest.mark.parametrize("side_by_side", [False, True])
async def test_matches_come_in_the_order_of_reading_and_go_round(view, side_by_side):
    view.document.set_side_by_side(side_by_side)
    view.find_bar.field.setText("pin")
    expected = [("a.txt", "new", "pin"), ("m.txt", "new", "pin"), ("m.txt", "old", "Pin"), ("m.txt", "new", "pin")]
    expected += [("n_pin.txt", "new", "PIN"), ("n_pin.txt", "new", "pin")]
    for number, place in enumerate(expected, 1):
        assert await match(view, f"{number} of 6") == place
        keys("Return")
    assert await match(view, "1 of 6") == expected[0]
    keys(*["Shift+Return"] * 4)
    assert await match(view, "3 of 6") == expected[2]
    view.find_bar.field.setText("Pin")
    assert await match(view, "1 of 1") == expected[2]
    view.find_bar.field.setText("上传")
    assert await match(view, "1 of 1") == ("n_pin.txt", "new", "上传")


async def test_the_count_follows_unfolded_lines_and_edits(project, window, view):
    view.find_bar.field.setText("line 9")
    await until(lambda: view.find_bar.count.text() == "No matches")
    await view.document.unfold(view.document.section_of("a.txt"), range(1, 20))
    await until(lambda: view.find_bar.count.text().endswith(" of 1"))
    project.write("p.txt", "line 9 and line 9\n")
    window.review.panel.follower.read()
    await until(lambda: view.find_bar.count.text().endswith(" of 3"))


async def test_a_refusal_is_shown_and_the_next_letter_tries_again(window, view, monkeypatch):
    async def refuse(request, call=window.mirror.call):
        if isinstance(request, ReadDiffTexts):
            raise RefusedError("The disk is gone.")
        return await call(request)

    with monkeypatch.context() as patch:
        patch.setattr(window.mirror, "call", refuse)
        view.find_bar.field.setText("上")
        await until(lambda: window.banners.error.label.text() == "The disk is gone.")
    view.find_bar.field.setText("上传")
    assert await match(view, "1 of 1") == ("n_pin.txt", "new", "上传")
