"""What the window leaves out, folds away or hides, and the keys that get about it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from golutra_py.gui.board.closed_chat import ClosedChat
from golutra_py.gui.language.wording import gist
from golutra_py.protocol.models import MemberSpec
from golutra_py.protocol.tasks import AcceptTask
from tests.board.real_project import make_repository
from tests.gui.board.crew import Crew
from tests.gui.driving import click, dialog_of, member_named, press, show_chat, shown_text, texts, until
from tests.gui.rail.test_rail import opened, other  # noqa: F401 - a fixture
from tests.gui.samples import QUESTIONS, ask, show_reply

pytestmark = pytest.mark.slow


def type_in(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


async def pick(window, command, query, title):
    window.commands[command].trigger()
    type_in(query)
    results = window.finding.picker.results
    await until(lambda: results.choices and title in results.choices[0].title.partition("“")[0])  # not "Search for"
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)


async def test_a_newcomer_with_one_member_sees_only_a_chat(bare_world, window):
    make_repository(bare_world)
    (definition := bare_world.home / "idle.toml").write_text('command = ["cat"]\nprompt = ">"\n')
    bare_world.add("ada", str(definition))
    await show_chat(window, "ada")

    def shown():
        visible = (each for each in window.findChildren(QAbstractButton) if each.isVisible())
        return {(each.accessibleName() or each.text()).partition(":")[0].strip() for each in visible}

    await until(lambda: "Commit…" in shown())  # it comes last, once the branch is known
    assert shown() == {
        *("Workspace menu", "Search", "Needs you", "Add member", "Settings", "Hide the sidebar"),
        *("Open the terminal of ada", "Model", "Approvals", "Run the app", "Review the changes", "Open terminal"),
        *("Conversation menu", "Attach a file", "Send", "Commit…"),
    }
    assert not (window.rail.isVisible() or window.board.is_open or window.review.is_open)


async def test_the_apps_prompts_are_folded_and_not_unread_and_an_answered_one_has_no_line(bare_world, window):
    crew = Crew(bare_world)
    crew.add("ada", "if [ -e broken ]; then rm broken; else touch broken; fi; date > made")
    task_id = crew.add_task("Count", "ada", body="Slowly and with care.")
    await until(lambda: crew.task(task_id).state == "review")
    history = bare_world.history("ada")
    assert sum(each.is_from_app for each in history) == 2
    assert bare_world.conversation("ada").unread == sum(not each.is_from_app for each in history)
    await show_chat(window, "ada")
    transcript = window.chat.transcript
    assert not any(words in shown_text(transcript) for words in ("Slowly", "it is broken", "answered"))
    await press(window, "Show all")
    await until(lambda: "it is broken" in shown_text(transcript))


async def test_a_search_finds_the_chat_of_a_task_agent_that_has_gone(bare_world, window):
    crew = Crew(bare_world)
    like = crew.add("ada", "date > made").spec
    task_id = crew.add_task("Count", body="Mind the zebra.", agents=[MemberSpec(name="ada", cli=like.cli)])
    await until(lambda: crew.task(task_id).state == "review")
    bare_world.call(AcceptTask(task_id=task_id))
    await until(lambda: len(bare_world.team().members) == len(window.mirror.members) == 1)
    await pick(window, "search", "zebra", f"Task {task_id}")
    chat = await dialog_of(ClosedChat)
    await until(lambda: "Mind the zebra." in shown_text(chat.transcript))
    chat.reject()


async def test_the_sidebar_hides_and_enter_presses_the_button_that_brings_it_back(window):
    click(window.sidebar.hide_button)
    assert (window.sidebar.isVisible(), window.strip.isVisible()) == (False, True)
    window.strip.show_button.setFocus()
    QTest.keyClick(window.strip.show_button, Qt.Key.Key_Return)
    assert (window.sidebar.isVisible(), window.strip.isVisible()) == (True, False)


async def test_typing_finds_a_workspace_and_a_member_of_another(bare_world, other, window):  # noqa: F811
    other.add("zed", "shell")
    await until(lambda: len(window.mirror.recent) == 2)
    await pick(window, "switcher", "zed", "zed")
    await until(lambda: window.chat.conversation.name == "zed")
    await pick(window, "workspaces", "proj", "project")
    await opened(window, "project")


@pytest.mark.parametrize("kind", ["edit", "question", "plan"])
async def test_a_card_is_whole_in_the_smallest_window(bare_world, window, kind):
    bare_world.add("ada", "shell")
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").status == "online")
    window.resize(760, 560)
    ask(window, member_named(window, "ada"), QUESTIONS[kind])
    card = window.chat.question

    def is_whole():
        buttons = card.findChildren(QAbstractButton)
        corners = [each.mapTo(card, each.rect().topRight()) for each in buttons if each.isVisible()]
        return corners and all(0 < corner.x() < card.width() for corner in corners)

    await until(lambda: window.size().toTuple() == (760, 560) and card.isVisible() and is_whole())


async def test_an_alert_has_a_title_in_place_of_its_mark(window):
    show_reply(window, text := "> [!NOTE]\n> Zones are kept.\n\n> [!NOPE]\n> Plain.")
    await until(lambda: texts(window) == [text] and "Plain." in shown_text(window.chat.transcript))
    assert shown_text(window.chat.transcript).split() == ["Note", "Zones", "are", "kept.", "[!NOPE]", "Plain."]
    assert gist("> [!NOTE]\n> Zones are kept.") == "Zones are kept."
