"""Titles that are typed on the board each get an agent of their own, on real CLIs."""

import pytest
from PySide6.QtTest import QTest

from golutra_py.gui.board.closed_chat import ClosedChat
from golutra_py.gui.board.dialog import TaskDialog
from golutra_py.gui.board.lanes import Lane
from golutra_py.protocol.models import MemberSpec
from tests.board.real_project import make_repository
from tests.gui.board.crew import Crew, card_text, open_board, titles
from tests.gui.driving import accept, activate, click, dialog_of, until


@pytest.fixture
def project(world):
    return make_repository(world, "test -s README")


def agents_in_the_sidebar(window):
    return [
        (each.title, each.size_label)
        for each in window.sidebar.conversations.entries
        if each.member and each.member.task_id
    ]


@pytest.mark.full
async def test_three_titles_run_at_once_and_are_merged_in_another_order(world, project, windows):
    (meeting := world.project.with_name("meeting")).mkdir()
    world.allow(meeting)
    world.add("ada", "claude", approval="never")
    world.add("bob", "codex", approval="never")
    window = await windows(world)
    page = await open_board(window)
    await until(lambda: page.overview.member.currentText() == "New agent like ada")
    wanted = []
    for name, like in [("one", "ada"), ("two", "bob"), ("three", "ada")]:
        waiting = f"touch {meeting}/{name}; until [ $(ls {meeting} | wc -l) = 3 ]; do sleep 0.1; done"
        steps = {"shell": f"echo {name} > {name}; {waiting}"}, f"I wrote **{name}**. It has no test."
        wanted.append(f"Write {name} {world.script(*steps)}")
        page.overview.member.choose(f"New agent like {like}")
        QTest.keyClicks(page.overview.quick_add, f"{wanted[-1]}\r")
        await until(lambda: len(window.board.tasks.by_id) == len(wanted))
    await until(lambda: titles(window, Lane.REVIEW) == wanted, 180)
    await until(
        lambda: agents_in_the_sidebar(window) == [(f"#{at} {one}", "+1 −0") for at, one in enumerate(wanted, 1)]
    )
    await until(lambda: all(each.asleep for each in window.mirror.members.values() if each.task_id), 120)

    for task_id, name in [(3, "three"), (1, "one"), (2, "two")]:
        page.open_task(task_id)
        details = page.shown_details
        await until(lambda: details.last_words.isVisible() and f"**{name}**" in details.last_words.source)  # noqa: B023
        await until(lambda: [file.path for file in details.changes.view.document.files] == [name])  # noqa: B023
        click(next(iter(details.attempts.accept_buttons.values())))
        await until(lambda: details.task.state == "done", 60)  # noqa: B023
    assert project.subjects == [wanted[1], wanted[0], wanted[2], "first"]
    await until(lambda: not agents_in_the_sidebar(window) and len(project.git("worktree", "list").splitlines()) <= 2)

    click(details.conversation_button)
    chat = await dialog_of(ClosedChat)
    await until(lambda: "I wrote **two**. It has no test." in [each.text for each in chat.transcript.history.messages])
    chat.reject()


@pytest.fixture
def crew(bare_world):
    return Crew(bare_world)


@pytest.mark.slow
async def test_the_dialog_offers_a_new_agent_until_a_member_is_named_and_a_clash_shows_on_the_card(crew, window):
    crew.add("ada", "echo $PWD > README")
    page = await open_board(window)
    await until(lambda: window.mirror.members)
    for chosen in (1, 2):
        click(page.overview.new_button)
        dialog = await dialog_of(TaskDialog)
        assert [(spec.name, type(spec)) for spec in dialog.agents.chosen] == [("ada", MemberSpec)]
        dialog.title.setText("Rewrite")
        if chosen == 2:
            next(iter(dialog.members.values())).click()
            assert dialog.agents.chosen == []
        await accept(dialog=dialog)
        await activate(window)
    await until(lambda: "Conflicts with #2: README" in card_text(window, 1), 60)
    assert [task.members for task in window.board.tasks.by_id.values()] == [["ada-1"], ["ada"]]
