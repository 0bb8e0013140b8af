"""Entries are answered in the list, and above the composer."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from golutra_py.protocol.attention import ActOnAttention, ListAttention
from golutra_py.protocol.budgets import Ceiling, SetBudget
from golutra_py.protocol.requests import UpdateConversation
from tests.gui.away.asking import add_asker, open_list
from tests.gui.board.crew import Crew
from tests.gui.driving import click, member_named, named, show_chat, texts, until
from tests.rig.world import ASKS_PERMISSION

pytestmark = pytest.mark.slow


async def press(widget, label):
    await until(named(widget, QPushButton, label).isEnabled)
    click(named(widget, QPushButton, label))


def offered(widget):
    return [each.text() for each in widget.findChildren(QPushButton) if each.isVisible()]


async def test_a_question_is_told_once_unless_muted_and_is_a_quiet_line_in_its_chat(bare_world, window):
    news = []
    window.machines.news.connect(lambda title, body, _: news.append((title, body)))
    for name in ("ada", "bob"):
        add_asker(bare_world, name)
    bare_world.call(UpdateConversation(conversation_id=bare_world.conversation("bob").id, muted=True))
    await show_chat(window, "ada")
    for name in ("bob", "ada"):
        bare_world.ask(name, "choose")
    bar = window.chat.entry_bar
    await until(lambda: news and bar.isVisible())
    assert (bar.title.text(), offered(bar)) == ("ada waits for your answer.", ["Dismiss"])
    assert not window.chat.question.isVisible()
    await press(bar, "Dismiss")
    await until(lambda: not bar.isVisible() and member_named(window, "ada").status == "online")
    assert news == [("ada needs you", "Should I use <b>SQLite</b> or Redis?")]


async def test_typed_words_outlast_changes_of_the_list_and_are_sent_in_place(bare_world, window):
    for name in ("ada", "bob", "cy"):
        add_asker(bare_world, name)
        bare_world.ask(name, "choose")
    page = await open_list(window, 3)
    ada, bob, cy = page.rows.values()
    assert bob.detail.text() == "Should I use <b>SQLite</b> or Redis?"
    QTest.keyClicks(bob.reply, "Redis")
    QTest.keyClicks(cy.reply, "Neither")
    dismiss = bob.dismissal.buttons["dismiss"]
    await until(dismiss.isEnabled)
    for gone in (cy, ada):
        bare_world.call(ActOnAttention(key=gone.entry.key, action="dismiss"))
    await until(lambda: [*page.rows.values()] == [bob, cy])
    assert not dismiss.isEnabled()  # it has moved to where another was
    assert (cy.reply.text(), cy.why.text(), offered(cy)) == ("Neither", "That no longer waits for you.", ["Open chat"])

    for _ in range(2):
        QTest.keyClick(bob.reply, Qt.Key.Key_Return)
    await until(lambda: [*page.rows.values()] == [cy] and bare_world.history("bob")[-1].text == "Noted.")
    assert [each.text for each in bare_world.history("bob")[2:]] == ["Redis", "Noted."]
    page.reject()


async def test_a_task_is_dismissed_in_place(bare_world, window):
    crew = Crew(bare_world)
    crew.add("ada", "echo new > file")
    task_id = crew.add_task("Write <i>it</i>", "ada")
    page = await open_list(window, 1)
    (entry,) = page.rows.values()
    assert (entry.who.text(), offered(entry)) == (f"#{task_id} Write <i>it</i>", ["Dismiss", "Review"])
    await press(entry, "Dismiss")
    await until(page.notice.isVisible)
    assert bare_world.call(ListAttention()) == []
    page.reject()


async def test_a_card_and_a_budget_of_another_workspace_are_answered_in_place(world, windows):
    world.add("ada", "claude", *ASKS_PERMISSION["claude"])
    world.call(SetBudget(workspace_id=world.team().workspace.id, ceiling=Ceiling(amount=1, unit="tokens")))
    window = await windows(world, world.home)
    world.send("ada", world.script({"shell": "touch allowed"}, "First."))
    page = await open_list(window, 1)
    (entry,) = page.rows.values()
    await until(lambda: entry.card.choices and entry.card.choices[0].isEnabled())
    assert "touch allowed" in entry.card.sheet.source()
    await until(entry.open_button.hasFocus)
    QTest.keyClick(entry.open_button, Qt.Key.Key_Tab)
    QTest.keyClick(page.focusWidget(), Qt.Key.Key_1)
    await until(lambda: page.notice.isVisible() and world.history("ada")[-1].text == "First.")
    assert (world.project / "allowed").exists()

    await until(lambda: not world.member("ada").busy)
    world.send("ada", world.script("Second."))
    (entry,) = await until(page.rows.values)
    await until(entry.isVisible)
    assert offered(entry) == ["Dismiss", "Open chat", "Allow as much again"]
    click(entry.open_button)
    await until(window.chat.entry_bar.isVisible)
    assert not window.chat.question.isVisible()
    await press(window.chat.entry_bar, "Allow as much again")
    await until(lambda: "Second." in texts(window))
