"""The task board through the window, on a real engine, real git and programs in real terminals."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.board.details import CHANGES, CHECK
from golutra_py.gui.board.dialog import TaskDialog
from golutra_py.gui.board.lanes import Lane
from golutra_py.gui.overview.needs_you import NeedsYouPage
from golutra_py.protocol.requests import ControlMember
from tests.board.real_project import board
from tests.gui.board.crew import Crew, card_text, cards_of, drag, middle_of, open_board, titles
from tests.gui.driving import accept, activate, click, dialog_of, press, refusal, show_chat, shown_text, until, write

pytestmark = pytest.mark.slow
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def crew(bare_world):
    return Crew(bare_world)


def key(name, modifiers=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget(), getattr(Qt.Key, f"Key_{name}"), modifiers)


def changed_files(details):
    return [file.path for file in details.changes.view.document.files]


async def test_a_best_of_three_is_decided_in_the_window(crew, window):
    crew.add("ada", "seq 40 > long")
    crew.add("bob", "echo x > broken")
    crew.add("cy", "seq 2 > short")
    news = []
    window.machines.news.connect(lambda *told: told[2].task_id and news.append(told[:2]))
    page = await open_board(window)
    await until(lambda: len(window.mirror.members) == 3)
    click(page.overview.new_button)
    dialog = await dialog_of(TaskDialog)
    dialog.prefill("Count", "Count **quickly**.", [])
    for box in dialog.members.values():
        box.click()
    await accept(dialog=dialog)
    await activate(window)
    await until(lambda: titles(window, Lane.REVIEW) == ["Count"] and news)
    (task_id,) = window.board.tasks.by_id
    tie = "The evidence does not separate the attempts of ada, cy. Choose one."
    assert card_text(window, task_id) == f"#{task_id} Count\nada, bob, cy\nA tie: ada, cy. Choose one.\n2/3 passed"
    assert news == [(f"Task {task_id} needs you", f"Count\n{tie}")]
    assert window.sidebar.waiting_count.text() == "1"

    drag(window, Lane.REVIEW, 0, Lane.DONE)  # merges nothing unseen
    details = page.shown_details
    rows, buttons = details.attempts.rows, details.attempts.accept_buttons
    assert [(row.attempt.member, *(each.text for each in row.figures[:3])) for row in rows] == [
        ("ada", "Passed", "1", "+40 −0"),
        ("cy", "Passed", "1", "+2 −0"),
        ("bob", "Not passed", "1", "+1 −0"),
    ]
    assert [row.status.text for row in rows] == ["Tied for place 1", "Tied for place 1", "Failed"]
    assert not any(each.property("role") for each in buttons.values())  # none is recommended
    await until(lambda: changed_files(details) == ["long"])
    assert [buttons[row.attempt.id].isVisible() for row in rows] == [True, True, False]
    click(rows[2])
    await until(lambda: changed_files(details) == ["broken"])
    details.tabs.setCurrentIndex(CHECK)
    await until(lambda: details.check.output.toPlainText() == "it is broken")

    details.tabs.setCurrentIndex(CHANGES)
    click(buttons[rows[0].attempt.id])
    await until(
        lambda: details.task.state == "done" and sum(bool(each.aside_branch) for each in details.task.attempts) == 2
    )
    assert (crew.project.subjects[0], crew.project.git("ls-files").split()) == ("Count", ["README", "long"])
    await until(lambda: window.sidebar.waiting_count.text() == "")
    await window.mirror.call(ControlMember(member_id=rows[1].attempt.member_id, action="remove"))
    for row, name in zip(rows, ["long", "short", "broken"], strict=True):
        click(row)
        await until(lambda name=name: changed_files(details) == [name])
        assert details.changes.follower.scope.kind == "attempt"

    click(details.conversation_button)
    assert (window.board.is_open, window.chat.conversation.name) == (False, "bob")
    await until(lambda: shown_text(window.chat.transcript).count("Done.") == 4)
    placed = window.chat.transcript.scroller.placed
    next(each for message in placed for each in message.canvas.controls if each.label == "Show all").run()
    await until(lambda: f"Task {task_id}: Count\nCount quickly." in shown_text(window.chat.transcript))


async def test_cards_are_added_ordered_cancelled_and_brought_back_by_pointer_and_keyboard(window):
    page = await open_board(window)
    assert page.overview.message.text().startswith("No tasks yet.")
    for title in "abc":
        QTest.keyClicks(QApplication.focusWidget(), title)
        key("Return")
        await until(lambda title=title: title in titles(window, Lane.TODO))
    assert page.overview.progress.text() == "0 of 3 done"

    drag(window, Lane.TODO, 2, Lane.TODO, 40)
    await until(lambda: titles(window, Lane.TODO) == ["c", "a", "b"])
    key("Down", CONTROL)
    await until(lambda: titles(window, Lane.TODO) == ["a", "c", "b"])
    for lane, words in ((Lane.DOING, "starts by itself"), (Lane.REVIEW, "by itself"), (Lane.DONE, "passed its check")):
        drag(window, Lane.TODO, 0, lane)
        assert page.notice.isVisible() and words in page.notice.label.text()
    drag(window, Lane.TODO, 0, Lane.CANCELLED, release=False)
    key("Escape")
    QTest.mouseRelease(cards_of(window, Lane.TODO).viewport(), Qt.MouseButton.LeftButton)
    assert window.board.is_open and not page.shown_details

    drag(window, Lane.TODO, 1, Lane.CANCELLED)
    await until(lambda: titles(window, Lane.CANCELLED) == ["c"])
    key("Home")
    key("Delete", CONTROL)
    await until(lambda: titles(window, Lane.TODO) == ["b"])
    key("Home")
    key("Right")
    await until(lambda: cards_of(window, Lane.CANCELLED).width() > 100)
    drag(window, Lane.CANCELLED, 0, Lane.TODO, 40)
    await until(lambda: titles(window, Lane.TODO) == ["c", "b"])
    key("Return")
    assert page.shown_details.title.text().endswith(" c")
    key("Escape")
    key("Escape")
    assert not window.board.is_open and window.chat.composer.editor.hasFocus()
    assert not window.commands["task_cancel"].isEnabled()


async def test_a_message_becomes_a_task_that_is_edited_held_and_continued(crew, window):
    first = crew.add_task("First")
    await show_chat(window, "#general")
    write(window, "# Fix the `parser`\n\nIt drops zones.")
    await press(window, "Make a task…")
    dialog = await dialog_of(TaskDialog)
    assert (dialog.title.text(), dialog.body.toPlainText()) == (
        "Fix the parser",
        "# Fix the `parser`\n\nIt drops zones.",
    )
    dialog.after.setText("the first")
    assert "task numbers" in await refusal(dialog)
    dialog.after.setText(f"#{first}，")
    await accept(dialog=dialog)
    await activate(window)
    page = await open_board(window)
    await until(lambda: card_text(window, first + 1).endswith(f"Waits for #{first}"))

    key("Down")
    key("F2")
    dialog = await dialog_of(TaskDialog)
    dialog.after.setText(str(first + 1))
    assert "cycle" in await refusal(dialog)
    dialog.after.clear()
    dialog.check_kind.choose("none")
    dialog.merge.setChecked(True)
    await accept(dialog=dialog)
    assert (crew.task(first).check, crew.task(first).merge) == (None, True)

    await activate(window)
    window.commands["stop_all"].trigger()
    await until(lambda: page.overview.held.isVisible() and window.sidebar.waiting_count.text() == "2")
    window.commands["needs_you"].trigger()
    rows = (await dialog_of(NeedsYouPage)).rows.values()
    assert [each.who.text() for each in rows] == [f"#{first} First", f"#{first + 1} Fix the parser"]
    await until(lambda: next(iter(rows)).open_button.hasFocus())
    key("Return")
    await until(lambda: page.shown_details and page.shown_details.task.id == first)
    await activate(window)
    key("Escape")
    click(page.overview.held.button)
    await until(lambda: page.overview.held.isHidden() and not window.sidebar.waiting_count.text())
    assert not any(task.held for task in board(crew.world))


async def test_a_running_check_is_watched_and_an_obstacle_to_the_merge_is_named(crew, window):
    crew.add("ada", "echo theirs > README")
    crew.world.allow(crew.folder)
    asked = crew.folder / "asked"
    check = f"[ -e {asked} ] || {{ echo Ready?; read answer; touch {asked}; }}"
    task_id = crew.add_task("Rewrite", "ada", check=check)
    page = await open_board(window)
    await until(lambda: "Checking" in card_text(window, task_id))
    cards = cards_of(window, Lane.DOING)
    QTest.mouseClick(cards.viewport(), Qt.MouseButton.LeftButton, pos=middle_of(cards, 0))
    details = page.shown_details
    details.tabs.setCurrentIndex(CHECK)
    view = details.check.live.view
    await until(lambda: any("Ready?" in line.text for line in view.link.lines.values()))
    QTest.keyClick(view, Qt.Key.Key_Return)
    await until(lambda: details.check.output.isVisible() and "Ready?" in details.check.output.toPlainText())

    crew.project.write("README", "mine\n")
    page.show_overview()
    drag(window, Lane.REVIEW, 0, Lane.DONE)
    await until(page.notice.isVisible)
    assert "was not merged" in page.notice.label.text() and "README" in page.notice.label.text()
    assert crew.project.read("README") == "mine\n"


async def test_the_board_catches_up_after_a_lost_connection_and_leads_to_another_workspace(crew, window):
    page = await open_board(window)
    window.mirror.link.connect_now()  # drops the connection, and these calls keep the window from making a new one
    task_id = crew.add_task("Missed")
    crew.world.run("team", "stop-all")
    await until(lambda: titles(window, Lane.TODO) == ["Missed"] and window.sidebar.waiting_count.text() == "1")

    (other := crew.world.project.with_name("other")).mkdir()
    window.mirror.open(str(other))
    await until(lambda: window.mirror.workspace.name == "other" and not window.board.tasks.by_id)
    window.commands["needs_you"].trigger()
    (entry,) = (await dialog_of(NeedsYouPage)).rows.values()
    await until(entry.open_button.hasFocus)
    key("Return")
    await until(lambda: window.board.is_open and page.shown_details and page.shown_details.task.id == task_id)
