"""Since you left, and the banner that offers it."""

import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.overview.digest import DigestPage
from golutra_py.gui.state.absence import ABSENCE_S, LEFT_AT, since_last_absence
from golutra_py.protocol.attention import GetDigest
from tests.gui.away.asking import add_asker
from tests.gui.board.crew import Crew
from tests.gui.driving import activate, click, close_window, dialog_of, until

pytestmark = pytest.mark.slow


async def open_digest(window):
    window.commands["digest"].trigger()
    page = await dialog_of(DigestPage)
    await until(lambda: page.lines)
    return page


def follow(page, start):
    item = page.list.item(next(number for number, line in enumerate(page.lines) if line.text.startswith(start)))
    QTest.mouseClick(page.list.viewport(), Qt.MouseButton.LeftButton, pos=page.list.visualItemRect(item).center())


async def test_each_line_leads_to_its_place_in_another_workspace(bare_world, windows):
    crew = Crew(bare_world)
    crew.add("ada", "echo new > file")
    task_id = crew.add_task("Write it", "ada", merge=True)
    bare_world.until(lambda: crew.task(task_id).state == "done")
    add_asker(bare_world, "bob")
    reply = bare_world.ask("bob", "choose")
    crew.add("cy", "echo more > other")
    bare_world.ask("cy", "Task 0")
    bare_world.until(lambda: (size := bare_world.member("cy").size) and size.files)
    window = await windows(bare_world, bare_world.home)

    page = await open_digest(window)
    headings = [line.title for line in page.lines if not line.link]
    assert headings == ["Waiting for you · 1", "Merged or done · 1", "Not merged · 1"]
    click(page.read_button)
    await until(lambda: page.unread.text() == "Unread messages: 0")
    assert bare_world.conversation("bob").unread == 0
    follow(page, "Changed files")
    await until(lambda: window.review.member and window.review.member.name == "cy")
    follow(await open_digest(window), "It is merged")
    await until(lambda: window.board.is_open and window.board.page.shown_details)
    assert window.board.page.shown_details.task.id == task_id
    page = await open_digest(window)
    page.list.setFocus()
    await until(page.list.hasFocus)
    QTest.keyClick(page.list, Qt.Key.Key_Return)
    await until(lambda: window.chat.transcript.current == reply.id and not window.board.is_open)


async def test_it_is_offered_after_a_long_absence_in_which_something_happened(own_world, windows):
    async def come_back_after(seconds):
        window.hide()
        await until(lambda: window.preferences.get(LEFT_AT, 0.0))
        window.preferences.set(LEFT_AT, time.time() - seconds)
        window.show()
        await activate(window)
        for _ in range(2):  # by then the window's own request has its answer
            await window.mirror.call(GetDigest(seconds=seconds))

    add_asker(own_world, "ada")
    window = await windows(own_world)
    await come_back_after(ABSENCE_S)
    assert since_last_absence(window.preferences) >= ABSENCE_S and window.banners.absence.isHidden()
    own_world.ask("ada", "choose")
    await come_back_after(ABSENCE_S - 60)
    assert window.banners.absence.isHidden()

    preferences = window.preferences
    await close_window(window)
    preferences.set(LEFT_AT, preferences.get(LEFT_AT, 0.0) - 7200)
    preferences.flush()
    window = await windows(own_world)
    await until(window.banners.absence.isVisible)
    click(window.banners.absence.button)
    page = await dialog_of(DigestPage)
    assert (page.period.currentText(), window.banners.absence.isHidden()) == ("Since you left (2h 0m)", True)
    page.reject()
