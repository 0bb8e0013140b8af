"""Cards, steps, usage and commands, on events, a recording and screens taken from Qwen Code."""

import json

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.qwen.adapter import Qwen
from golutra_py.agents.adapters.qwen.recording import Recording
from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.observations import Printed, QuestionKind, Spent, ToolEnded, UsedTool
from golutra_py.agents.screen.reader import read_screen
from tests.agents import screens


def lines(name):
    return [json.loads(line) for line in (screens.FOLDER / f"qwen/{name}.jsonl").read_text("utf-8").splitlines()]


def entries(kind):
    recording = Recording("/x/project")
    return [entry for line in lines("day") for entry in recording.parse(line) if isinstance(entry, kind)]


@pytest.fixture
def cards(tmp_path):
    """Return the card of each screen in turn, while the requests of that tool are open."""

    def cards(tool, *names):
        views = []
        adapter = Qwen(Launch(cwd="/x/project", env={}, scratch=tmp_path, view=lambda: views[-1]))
        adapter.prepare()
        requests = [event for event in lines("requests") if event["request"]["tool_name"] == tool]
        (tmp_path / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in requests))
        adapter.record.read_new()
        for name in names:
            views.append(screens.load("qwen", name)[0])
            yield adapter.dialogs.follow(read_screen(views[-1], Qwen.layout).question)

    return cards


def test_each_question_is_a_card_while_it_is_on_the_screen(cards):
    first, second, *none = cards("ask_user_question", "question-1", "question-2", "answers", "ready")
    assert (first.text, first.options[0].description) == ("Which database should we use?", "One file, no server")
    assert (second.choices[:3], second.multiple, second.number) == (("Lint", "Types", "Tests"), True, 2)
    assert none == [None, None]


def test_a_long_write_is_whole(cards):
    (card,) = cards("write_file", "long-write")
    assert (card.text, card.diff.count("\n+line")) == ("write_file: long.txt\n\nApply this change?", 80)


def test_the_first_of_two_commands_is_asked_about_and_stays_so_in_a_small_terminal(cards):
    card, small = cards("run_shell_command", "two-commands", "small-two-commands")
    assert ("echo bad" in card.text, "touch" in card.text, small) == (True, False, card)
    assert [option.effect for option in card.options] == ["once", "always", "always", "refuse"]


def test_a_dialog_about_something_else_is_not_described_as_the_open_request(cards):
    (card,) = cards("write_file", "permission")
    assert ("touch x" in card.text, card.diff) == (True, "")


def test_a_request_that_was_refused_does_not_come_back_on_a_later_screen_without_a_box(cards):
    asked, *later = cards("write_file", "long-write", "ready", "question-1")
    assert (asked.kind, later) == (QuestionKind.PERMISSION, [None, None])


def test_a_plan_is_whole(cards):
    (card,) = cards("exit_plan_mode", "long-plan")
    assert (card.kind, card.text.count("**step**")) == (QuestionKind.PLAN, 59)
    assert [option.effect for option in card.options] == ["always", "always", "once", "refuse"]


def test_results_of_steps():
    edited, failed, passed, _ = entries(ToolEnded)
    assert edited.diff.startswith("--- long.txt\n+++ long.txt\n@@ -")
    assert [(result.failed, result.output) for result in (failed, passed)] == [(True, "bad"), (False, "")]
    assert [(todo.text, todo.state) for todo in entries(UsedTool)[-1].todos] == [("A", "todo")]


def test_a_sub_agents_calls_and_a_compactions_count_under_keys_that_a_copy_keeps():
    assert [(spent.model, spent.input_tokens, spent.output_tokens) for spent in entries(Spent)] == [
        ("scripted", 10, 10)
    ] * 3
    assert len({spent.key for spent in entries(Spent) + entries(Spent)}) == 3


def test_only_a_commands_plain_words_come_from_the_recording():
    assert [printed.text[:17] for printed in entries(Printed)] == ["Enabled plan mode"]


@pytest.mark.parametrize("arguments", [{"file_path": 3, "content": None}, {"todos": [1, {}]}, {"questions": "why"}])
def test_arguments_of_the_wrong_type_still_make_a_step(arguments):
    assert ToolCall("id", "tool", arguments, "/x").as_step().key == "id"


def test_a_write_over_a_file_shows_what_is_lost(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"kept\r\nlost\r\n")
    call = ToolCall("id", "write_file", {"file_path": str(tmp_path / "a.txt"), "content": "kept\n"}, str(tmp_path))
    assert call.proposed_diff == "--- a.txt\n+++ a.txt\n@@ -1,2 +1 @@\n kept\n-lost"
