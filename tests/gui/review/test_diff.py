"""Reading a diff, on a real engine and real git."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.review.view import DiffView
from golutra_py.protocol.changes import ListChanges, Scope
from tests.gui.driving import member_named, until
from tests.gui.review.reading import click_control, cursor, in_view, keys, open_review, placed_row, point_in

pytestmark = pytest.mark.slow
LEFT = Qt.MouseButton.LeftButton


def save_image(path, width, color):
    image = QImage(width, 20, QImage.Format.Format_RGB32)
    image.fill(color)
    image.save(str(path))


def many_files(project, count):
    for number in range(count):
        project.write(f"f{number:03}.txt", "".join(f"file {number} row {row}\n" for row in range(50)))


async def test_context_unfolds_and_the_two_layouts_keep_the_cursor(project, window):
    project.edit("a.txt", "line 50\n", "line fifty\nextra\n")
    view = (await open_review(window)).view
    before, after = [" line 47", " line 48", " line 49"], [" line 51", " line 52", " line 53"]
    assert in_view(view) == ["# a.txt", "… 46", *before, "-line 50", "+line fifty", "+extra", *after, "… 47"]
    image, point = view.grab().toImage(), point_in(view, "+line fifty", 5) - QPoint(0, 6)
    assert image.pixelColor(point + QPoint(10, 0)) == theme().colors.added_word
    assert image.pixelColor(point + QPoint(200, 0)) == theme().colors.added_line

    keys("N", "Down", "S")
    assert cursor(view) == "-line 50 | +line fifty"
    assert " | +extra" in in_view(view)
    keys("S")
    assert cursor(view) == "+line fifty"

    click_control(view, "… 47", "unfold_down")
    await until(lambda: " line 54" in in_view(view))
    line = placed_row(view, " line 54").place.row.lines[0]
    assert (line.old, line.new) == (54, 55)
    keys("End", "Up")
    assert cursor(view) == "… 27"
    keys("E")
    await until(lambda: "… 27" not in in_view(view))
    keys("End")
    assert in_view(view)[-1] == " line 100"
    keys("Home", "Down", "Return")
    await until(lambda: in_view(view)[1:3] == ["… 26", " line 27"])


async def test_changes_that_have_no_lines_are_each_explained(project, window):
    save_image(project.root / "logo.png", 30, Qt.GlobalColor.red)
    project.commit("more", **{"data.bin": b"\0a", "run.sh": "true\n", "gone": "x\n"})
    project.git("mv", "a.txt", "moved.txt")
    project.write("data.bin", b"\0b")
    project.write("empty", "")
    (project.root / "run.sh").chmod(0o755)
    (project.root / "gone").unlink()
    (project.root / "link").symlink_to("run.sh")
    save_image(project.root / "logo.png", 40, Qt.GlobalColor.blue)
    window.resize(1400, 960)
    view = (await open_review(window)).view
    assert in_view(view) == [
        *("# data.bin", "(binary)", "# empty", "(empty)", "# gone", "-x", "# link", "(link)", "+run.sh"),
        *("# logo.png", "(pictures)", "# moved.txt", "(same)", "# run.sh", "(mode)"),
    ]
    image, y = view.grab().toImage(), placed_row(view, "(pictures)").top + 40
    assert {"#ff0000", "#0000ff"} <= {image.pixelColor(x, y).name() for x in range(view.width())}
    visited = []
    for _ in range(7):
        keys("N")
        visited.append(cursor(view))
    assert visited == ["(binary)", "(empty)", "-x", "+run.sh", "(pictures)", "(same)", "(mode)"]


async def test_odd_lines_wrap_hide_nothing_and_are_copied_as_they_are(project, window):
    project.commit("more", crlf="same\r\nkept\r\n")
    project.write("crlf", "same\nkept\r\n")
    project.write("odd", "😀 a\u202eb\x1b[0m <b>\n" + "x" * 100_000 + "\n")
    view = (await open_review(window)).view
    painted = [text.paragraph for placed in view.viewport.scroller.placed for text in placed.canvas.texts]
    assert [each.text for each in painted[:4]] == ["same␍", "same", "kept", "😀 a�b␛[0m <b>"]
    assert len(painted[4].text) == 2000 and painted[4].width <= view.viewport.row_width
    keys("]", "Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() + "\n" == project.read("odd")


async def test_a_drag_selects_characters_and_one_in_the_gutter_selects_lines(project, window):
    project.edit("a.txt", "line 50\n", "😀 new words\n")
    view = (await open_review(window)).view

    def copied_after_drag(start, end):
        QTest.mousePress(view, LEFT, pos=start)
        QTest.mouseMove(view, end)
        QTest.mouseRelease(view, LEFT, pos=end)
        keys("Ctrl+C")
        return QApplication.clipboard().text()

    assert copied_after_drag(point_in(view, " line 51", 4), point_in(view, "+😀 new words", 3)) == "new words\nline"
    gutter = [QPoint(10, placed_row(view, text).top + 5) for text in (" line 49", "+😀 new words")]
    assert copied_after_drag(*gutter) == "line 49\nline 50\n😀 new words"
    QTest.mouseDClick(view, LEFT, pos=point_in(view, "+😀 new words", 9))
    assert view.viewport.selection.text() == "words"
    keys("S")
    left = [
        point_in(view, text, column, 0) for text, column in ((" line 49 |  line 49", 0), (" line 51 |  line 51", 7))
    ]
    assert copied_after_drag(*left) == "line 49\nline 50\nline 51"


async def test_only_the_files_near_the_view_are_read_and_keys_and_find_reach_the_rest(project, window):
    many_files(project, 30)
    panel = await open_review(window)
    view, sections = panel.view, panel.view.document.sections
    assert sum(section.is_read for section in sections) <= 4
    keys(*["]"] * 12)
    assert (cursor(view), panel.tree.currentItem().text(0)) == ("# f012.txt", "f012.txt +50 −0")
    keys("N")
    await until(lambda: cursor(view) == "+file 12 row 0")
    keys("P")
    await until(lambda: cursor(view) == "+file 11 row 0")
    view.viewport.bar.setValue(view.viewport.bar.maximum())
    await until(lambda: in_view(view)[-1] == "+file 29 row 49")
    assert view.viewport.sticky.place.section.file.path == "f029.txt"
    assert not sections[20].is_read

    keys("Ctrl+F")
    QTest.keyClicks(view.find_bar.field, "0 row 33")
    await until(lambda: view.find_bar.count.text() == "1 of 3")
    keys("Shift+Return")
    await until(lambda: view.find_bar.count.text() == "3 of 3")
    assert (cursor(view), view.viewport.selection.text()) == ("+file 20 row 33", "0 row 33")
    assert not sections[15].is_read
    assert cursor(view) in in_view(view)
    view.find_bar.field.setText("ROW")
    await until(lambda: view.find_bar.count.text() == "No matches")
    keys("Esc")
    assert view.hasFocus() and window.review.is_open


async def test_the_readers_place_holds_while_files_change(project, window):
    many_files(project, 3)
    panel = await open_review(window)
    view = panel.view
    keys("]", *["Down"] * 45)
    await until(lambda: "(loading)" not in in_view(view))
    row, shown = cursor(view), in_view(view)
    top = placed_row(view, row).top
    project.write("f001.txt", "above\n" * 70 + project.read("f001.txt"))
    project.write("e.txt", "new\n" * 100)
    (project.root / "f000.txt").unlink()
    panel.follower.read()
    await until(lambda: view.document.section_of("e.txt"))
    assert (cursor(view), placed_row(view, row).top, in_view(view)) == (row, top, shown)


async def test_a_hunk_that_begins_inside_a_string_gets_the_whole_files_colours(project, window):
    project.commit("more", **{"b.py": '"""\n' + "words\n" * 10 + '"""\nif old:\n    pass\n'})
    project.edit("b.py", "old", "new")
    view = (await open_review(window)).view
    place = placed_row(view, "+if new:").place
    await until(lambda: place.section.colours(place.row.lines[0])[0] == (2, "code_keyword"))


async def test_the_diff_view_works_without_the_panel(project, window):
    project.edit("a.txt", "line 1\n", "")
    changes = await window.mirror.call(
        ListChanges(scope=Scope(kind="unmerged", member_id=member_named(window, "ada").id))
    )
    view = DiffView(window.mirror)
    view.setParent(window)
    view.resize(500, 300)
    view.show()
    view.setFocus()
    await view.document.show(changes.member_id, changes.files)
    await until(lambda: "-line 1" in in_view(view))
    keys("N", "Return", "Ctrl+R")
    assert cursor(view) == "-line 1"
    assert view.pointer.controls_of(placed_row(view, "-line 1"), 0) == []
