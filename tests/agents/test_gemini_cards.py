"""Gemini CLI's cards, steps, usage and commands, on recordings and screens of the real CLI."""

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.gemini.adapter import Gemini
from golutra_py.agents.adapters.gemini.frame import Frame
from golutra_py.agents.observations import QuestionKind, Spent, ToolEnded
from tests.agents.test_gemini_record import entries, lines
from tests.agents.test_gemini_screen import view


@pytest.fixture
def card(tmp_path):
    (tmp_path / "a.py").write_text("one\ntwo\nthree\n")
    gemini = Gemini(Launch(cwd=str(tmp_path), env={"HOME": str(tmp_path)}, scratch=tmp_path))
    return lambda case, calls: gemini.dialogs.card_of(Frame.on(view(case)), calls)


def open_calls(case):
    return lines(case)[0]["toolCalls"]


@pytest.mark.parametrize(
    ("case", "number", "choices"),
    [
        ("ask", 1, ("SQLite", "Postgres", "Enter a custom value")),
        ("ask-several", 2, ("Lint", "Types", "Tests", "Enter a custom value")),
        ("ask-text", 3, ("Enter your response",)),
        ("ask-yesno", 4, ("Yes", "No", "Enter a custom value")),
    ],
)
def test_the_card_is_the_question_that_the_screen_shows(card, case, number, choices):
    found = card(case, open_calls("ask"))
    assert (found.kind, found.number, found.count, found.choices) == (QuestionKind.QUESTION, number, 4, choices)
    assert (found.multiple, found.options[-1].effect) == (number == 2, "words")


@pytest.mark.parametrize(
    ("large", "small", "calls"),
    [
        ("ask", "small-ask", open_calls("ask")),
        ("ask-several", "small-ask-several", open_calls("ask")),
        ("write", "small-write", open_calls("calls")[:1]),
        ("second-shell", "small-shell", open_calls("calls")),
    ],
)
def test_a_card_stays_the_same_in_a_small_terminal(card, large, small, calls):
    assert card(small, calls) == card(large, calls) is not None


def test_each_of_several_open_calls_gets_its_own_whole_card(card):
    write, edit, shell = (card(case, open_calls("calls")) for case in ("write", "edit", "second-shell"))
    assert (write.text, write.diff.count("\n+line")) == ("big.txt\n\nApply this change?", 80)
    assert write.choices == ("Allow once", "Allow for this session", "No, suggest changes (esc)")
    assert edit.diff.endswith(" one\n-two\n+2\n three")
    assert shell.text == "touch y; echo oops; exit 1\n\nAllow execution of [Shell]?"


@pytest.mark.parametrize(
    ("case", "calls"),
    [
        ("second-shell", [{"name": "run_shell_command", "args": {"command": "touch z"}}]),
        ("edit", [{"name": "replace", "args": {"file_path": "a.py", "old_string": "two", "new_string": "zwei"}}]),
        ("write", [{"name": "write_file", "args": {"file_path": "big.txt", "content": "other"}}]),
        ("small-write", open_calls("calls")),
        ("small-shell", [*open_calls("calls"), {"name": "invoke_agent", "args": {}}]),
        ("ask-review", open_calls("ask")),
        ("ask", [{"name": "ask_user", "args": {"questions": [{"options": 7}]}}]),
    ],
)
def test_no_call_is_shown_unless_it_alone_agrees_with_the_screen(card, case, calls):
    assert card(case, calls) is None


def test_a_command_that_exits_with_1_has_failed_and_an_edit_has_its_diff():
    written, edited, ran, read = (entry for entry in entries(lines("calls")) if isinstance(entry, ToolEnded))
    assert [ended.failed for ended in (written, edited, ran, read)] == [False, False, True, True]
    assert (ran.output, edited.diff.endswith("-two\n+2\n three")) == ("oops\nExit Code: 1", True)


def test_a_reply_counts_once_and_its_copy_after_a_compaction_not_at_all():
    def spent(case):
        return {entry for entry in entries(lines(case)) if isinstance(entry, Spent)}

    assert spent("calls") == {Spent(lines("calls")[0]["id"], "gemini-2.5-pro", 10, 10)}
    assert spent("compress") == set()


def test_commands_come_from_the_profiles_own_home_and_the_project(tmp_path):
    files = {
        "own/.gemini/commands/git/commit.toml": '\ufeffprompt = "Commit"\r\ndescription = "Write a commit"',
        "own/.gemini/commands/test.toml": 'prompt = "Test"\ndescription = "Mine"',
        "project/.gemini/commands/test.toml": 'prompt = "Test"\ndescription = "Ours"',
        "project/.gemini/commands/broken.toml": "prompt =",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    env = {"HOME": str(tmp_path), Gemini.home_variable: str(tmp_path / "own")}
    gemini = Gemini(Launch(cwd=str(tmp_path / "project"), env=env, scratch=tmp_path))
    listed = {command.name: command.description for command in gemini.commands()}
    assert (listed["/git:commit"], listed["/test"], "/broken" in listed) == ("Write a commit", "Ours", False)
