"""Random keys, clicks and edits never break the review."""

import asyncio
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from golutra_py.gui.review.rows import CodeRow
from tests.gui.review.reading import keys, open_review, settled

KEYS = ["N", "P", "]", "[", "Down", "Up", "Shift+Down", "Shift+Up", "Left", "Right", "Home", "End", "PgDown", "PgUp"]
KEYS += ["S", "X", "V", "E", "Return", "C", "Ctrl+A", "Ctrl+C", "Del"]


def edit(project, chance):
    path = project.root / chance.choice(["a.txt", "a.txt", "b.py", "d/c.txt"])
    lines = project.read(path).splitlines() if path.exists() else []
    start = chance.randint(0, len(lines))
    lines[start : start + chance.randint(0, 6)] = [f"new {chance.random()}" for _ in range(chance.randint(0, 6))]
    project.write(path, "\n".join(lines) + chance.choice(["", "\n"]))
    if chance.random() < 0.1:
        path.unlink()


@pytest.mark.slow
async def test_every_line_on_show_is_the_files_own_whatever_is_done(project, window):
    chance = random.Random(7)
    edit(project, chance)
    project.write("kept", "kept\n")
    panel = await open_review(window)
    view = panel.view
    for step in range(300):
        if panel.commenting.box and chance.random() < 0.5:
            panel.commenting.box.editor.insertPlainText("Why?")
            panel.commenting.save()
        view.setFocus()
        if step % 15 == 0:
            edit(project, chance)
            panel.follower.read()
        elif step % 7 == 0:  # left of the buttons that revert
            point = QPoint(chance.randrange(view.width() - 160), chance.randrange(view.height()))
            QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=point)
        else:
            keys(chance.choice(KEYS))
        view.repaint()
        await asyncio.sleep(0.005)

    panel.follower.read()
    await panel.follower._reading
    await settled(panel)
    assert not window.banners.error.isVisible(), window.banners.error.label.text()
    for section in view.document.sections:
        for line in (line for row in section.rows if isinstance(row, CodeRow) for line in row.lines if line.new):
            assert line.text == project.read(section.file.path).split("\n")[line.new - 1]
