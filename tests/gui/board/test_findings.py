"""What the card and the task's page say of an attempt's flags and evidence, and what the user can do about them."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

from golutra_py.gui.board.dialog import TaskDialog
from golutra_py.gui.merging.workspace_commands import WorkspaceCommandsDialog
from tests.gui.board.crew import Crew, card_text, open_board
from tests.gui.driving import accept, activate, click, dialog_of, refusal, until
from tests.merging.project import Tree

pytestmark = pytest.mark.slow
RUN_TESTS = "for test in tests/*.sh; do sh $test || exit 1; done"


@pytest.fixture
def crew(bare_world):
    return Crew(bare_world)


async def open_task(window, task_id, state="review"):
    page = window.board.open()
    await until(lambda: task_id in window.board.tasks.by_id and window.board.tasks.by_id[task_id].state == state)
    page.open_task(task_id)
    return page.shown_details


def verdicts(details):
    return [row.figures[0].text for row in details.attempts.rows]


async def test_a_question_is_on_the_card_and_the_answer_goes_on_with_the_task(crew, window):
    crew.add("ada", "echo Which formats should I support?")
    task_id = crew.add_task("Export", "ada", merge=True)
    details = await open_task(window, task_id)
    findings, card = details.findings, card_text(window, task_id)
    assert "Which formats should I support?" in card and card.endswith("No changes")
    assert "Which formats should I support?" in findings.doubts.text()
    assert (findings.answer_button.isEnabled(), findings.message_button.isVisible()) == (False, False)

    await until(findings.answer.isVisible)
    crew.does("ada", "echo csv > formats")
    QTest.keyClicks(findings.answer, f"Task {task_id} needs only CSV")
    QTest.keyClick(findings.answer, Qt.Key.Key_Return)
    await until(lambda: details.task.state == "done")
    assert (crew.project.read("formats"), findings.answer.isVisible()) == ("csv\n", False)


async def test_a_verdict_goes_out_of_date_is_renewed_and_the_message_is_edited(crew, window):
    ada = Tree(crew.add("ada", "echo x > new").folder, crew.world.env)
    task_id = crew.add_task("Add it", "ada")
    details = await open_task(window, task_id)
    assert (verdicts(details), details.target.text()) == (["Passed"], "→ main")
    ada.write("new", "edited\n")
    await until(lambda: verdicts(details) == ["Out of date"])
    assert card_text(window, task_id).endswith("Out of date") and "Passed" not in card_text(window, task_id)
    assert details.findings.doubts.text() == "Its work has changed since it was checked."
    click(details.check_button)
    await until(lambda: verdicts(details) == ["Passed"] and details.findings.message_button.isVisible())

    click(details.findings.message_button)
    dialog = await dialog_of()
    dialog.findChild(QPlainTextEdit).setPlainText("Add the new file")
    await accept(dialog=dialog)
    await until(lambda: details.task.state == "done")
    assert (crew.project.subjects[0], crew.project.read("new")) == ("Add the new file", "edited\n")


async def test_rivals_are_placed_by_their_evidence_and_a_bent_test_is_named(crew, window):
    crew.project.commit("Test", **{"tests/test_old.sh": "grep -q right code\n", "code": "wrong\n"})
    crew.add("ada", "echo true > tests/test_old.sh")
    crew.add("bob", "echo right > code")
    crew.add("cy", "echo right and whole > code; echo grep -q whole code > tests/test_new.sh")
    details = await open_task(window, crew.add_task("Fix", "ada", "bob", "cy", check=RUN_TESTS))
    rows, buttons = details.attempts.rows, details.attempts.accept_buttons
    assert [(row.attempt.member, row.status.text) for row in rows] == [
        ("cy", "Place 1"),
        ("bob", "Place 2"),
        ("ada", "Place 3"),
    ]
    assert verdicts(details) == ["Passed", "Passed", "Tests changed"]
    assert [buttons[row.attempt.id].property("role") for row in rows] == ["primary", "", ""]
    await until(rows[1].isVisible)
    click(rows[1])
    assert rows[1].rivals_tests.text == "Rivals' tests: 0/1"
    assert details.findings.rivals.text() == "It fails the tests that cy wrote."
    click(rows[2])
    assert details.findings.doubts.text().splitlines()[1:] == ["tests/test_old.sh"]


async def test_earlier_work_is_offered_and_taken_in(crew, window):
    ada = Tree(crew.add("ada", "echo x > new").folder, crew.world.env)
    crew.world.until(lambda: crew.world.member("ada").running)
    ada.write("experiment", "x\n")
    details = await open_task(window, crew.add_task("Add it", "ada"))
    attempt = details.attempts.current
    assert attempt.files == 1 and attempt.earlier_branch in details.findings.earlier.text()
    click(details.findings.take_in_button)
    await until(lambda: details.attempts.current.files == 2 and not details.findings.take_in_button.isVisible())
    await until(lambda: [file.path for file in details.changes.view.document.files] == ["experiment", "new"])


async def test_a_check_that_is_stopped_or_cannot_run_is_not_called_failed(crew, window):
    crew.add("ada", "echo x > new")
    crew.add("bob", "echo x > other")
    details = await open_task(window, crew.add_task("Slow", "ada", check="sleep 600"), "doing")
    await until(details.findings.stop_button.isVisible)
    window.commands["task_stop_check"].trigger()
    await until(lambda: verdicts(details) == ["Not checked"])
    assert (details.findings.doubts.text(), details.check_button.isVisible()) == ("Its check was ended.", True)

    details = await open_task(window, crew.add_task("Bare", "bob", check="no-such-test-runner"))
    await until(lambda: "no-such-test-runner" in details.check.output.toPlainText())
    assert verdicts(details) == ["Not checked"]
    click(details.findings.commands_button)
    (await dialog_of(WorkspaceCommandsDialog)).reject()


async def test_a_task_is_added_for_another_branch(crew, window):
    crew.project.git("branch", "release")
    page = await open_board(window)
    click(page.overview.new_button)
    dialog = await dialog_of(TaskDialog)
    dialog.title.setText("Fix")
    for name in ("relase", "two words"):
        dialog.target.setText(name)
        assert await refusal(dialog) == f"There is no branch {name}."
    dialog.target.setText("release")
    await accept(dialog=dialog)
    await activate(window)
    await until(lambda: [task.target for task in window.board.tasks.by_id.values()] == ["release"])


async def test_a_failure_on_the_base_and_a_flaky_pass_are_said(crew, window):
    crew.add("ada", "echo x > new")
    crew.world.allow(crew.folder, read_only=True)
    task_id = crew.add_task("Add it", "ada", check=f"test -e {crew.folder}/luck")
    details = await open_task(window, task_id, "failed")
    assert verdicts(details) == ["Not passed"]
    assert details.findings.doubts.text().count("The check also fails without this work.") == 1

    (crew.folder / "luck").touch()
    await until(details.check_button.isVisible)
    click(details.check_button)
    await until(lambda: details.task.state == "review")
    await until(lambda: verdicts(details) == ["Flaky"])
    assert details.findings.doubts.text() == "Its check passed, but has also failed on the very same files."
    assert card_text(window, task_id).endswith("Flaky")
