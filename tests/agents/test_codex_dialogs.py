"""Codex's dialogs, on screens and rollouts taken from the real CLI."""

import pytest

from golutra_py.agents.adapters.codex.screen import blocking_reason
from golutra_py.agents.command_output import CommandWatch
from golutra_py.agents.observations import Activity, QuestionKind
from golutra_py.agents.screen.reader import read_screen
from golutra_py.agents.turn.observation import Observation
from tests.agents.codex_records import Played

LINES = [f"line {number}" for number in range(80)]


@pytest.fixture
def played(tmp_path):
    return Played(tmp_path)


def effects(question):
    return [option.effect for option in question.options]


@pytest.mark.parametrize(("case", "call"), [("edit", "function_call"), ("script-edit", "custom_tool_call")])
def test_an_edit_is_shown_whole_and_stays_so_in_a_small_terminal(played, case, call):
    played.read(case, until=call)
    question = played.question("edit")
    assert question.diff.splitlines() == [
        *("--- a.txt", "+++ a.txt", "@@", " one", "-two", "+2"),
        *("--- /dev/null", "+++ new.txt", "@@", *(f"+{line}" for line in LINES)),
    ]
    assert (question.choices[0], effects(question)) == ("Yes, proceed", ["once", "always", "refuse"])
    assert played.question("small-edit") == question


def test_an_edit_that_was_only_seen_small_can_be_allowed_or_refused(played):
    played.read("edit", until="function_call")
    question = played.question("small-edit")
    assert (question.diff.endswith("+line 79"), effects(question)) == (True, ["once", "refuse"])


def test_a_patch_of_other_files_is_not_shown_for_it(played):
    played.read("edit", until="function_call", change=lambda line: line.replace("new.txt", "other.txt"))
    assert played.question("edit").diff == ""


@pytest.mark.parametrize("screen", ["long-command", "small-long-command"])
def test_a_long_command_is_shown_whole(played, screen):
    played.read("long-command", until="function_call")
    question = played.question(screen)
    assert question.text.endswith("\n".join(["Need it", "", "$ cat > b.txt <<EOF", *LINES, "EOF"]))
    assert effects(question) == ["once", "refuse"]


def test_a_cut_command_has_no_buttons_unless_the_record_tells_which_it_is(played):
    assert played.question("long-command").choices == ()
    played.read("refused", until="function_call")
    assert played.question("long-command").choices == ()
    played.read("long-command", until="function_call", change=lambda line: line.replace("task_started", "other"))
    assert played.question("long-command").text.endswith("line 79\nEOF")
    played.question("ready")
    assert played.question("small-long-command").choices == ()


def test_a_question_has_its_descriptions_and_takes_words(played):
    played.read("question", until="function_call")
    question = played.question("question")
    assert (question.kind, question.text, question.number, question.count) == (
        QuestionKind.QUESTION,
        "Which colour?",
        1,
        2,
    )
    assert [(option.description, option.effect) for option in question.options] == [
        ("Warm and loud", "none"),
        ("Calm", "none"),
        ("", "words"),
    ]
    assert played.question("small-question") == question


@pytest.mark.parametrize("screen", ["notes", "small-notes"])
def test_a_question_has_no_buttons_while_a_person_writes_notes_to_it(played, screen):
    played.read("question", until="function_call")
    question = played.question(screen)
    assert (question.text, question.number, question.choices) == ("Which shade?", 2, ())


def test_a_plan_is_its_markdown(played):
    played.read("question")
    question = played.question("plan")
    assert (question.kind, question.text) == (QuestionKind.PLAN, "# Plan\n\n1. Do **it**")
    assert (effects(question), question.takes_reason) == (["once", "always", "refuse"], True)
    assert played.question("small-plan") == question


def test_a_menu_has_its_choices_with_their_descriptions(played):
    question = played.question("menu")
    assert (question.kind, question.text, question.choices[1]) == (
        QuestionKind.MENU,
        "Update Model Permissions",
        "Approve for me",
    )
    assert question.options[0].description.endswith("internet access or edits outside the workspace")
    assert played.question("small-menu") == question


@pytest.mark.parametrize("screen", ["ready", "ultra-vim", "background-shell", "lookalikes", "blocked"])
def test_these_screens_take_a_message(played, screen):
    played.show(screen)
    reading = read_screen(played.codex.launch.view(), played.codex.layout)
    assert (reading.idle, reading.draft) == (True, None)


def test_a_commands_output_is_not_whole_while_it_says_that_it_is_loading(played):
    watch = CommandWatch("/mcp", [], 0, opens_panel=False)
    idle = Observation(5, read_screen(played.codex.launch.view(), played.codex.layout), Activity.IDLE, quiet_s=5)
    assert watch.step(idle, [], ["• Loading MCP inventory…", ""]) is None
    assert "team: connected" in watch.step(idle, [], ["  • team: connected (3 tools)", ""]).text


@pytest.mark.parametrize(("screen", "reason"), [("blocked", "No secrets, please"), ("tool", None)])
def test_the_reason_of_a_hook_that_blocked_the_prompt_is_on_the_screen(played, screen, reason):
    played.show(screen)
    assert blocking_reason(played.codex.launch.view()) == reason
