"""Copilot CLI's adapter, on events that its extension wrote in a real run."""

import pytest

from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.copilot.adapter import Copilot
from golutra_py.agents.adapters.copilot.events import Events
from golutra_py.agents.observations import (
    Ended,
    JobEnded,
    JobStarted,
    Outcome,
    Prompted,
    Said,
    Spent,
    ToolEnded,
    UsedTool,
)
from golutra_py.agents.record_file import RecordFile
from tests.agents import screens


def entries(case, *kinds):
    record = RecordFile(screens.FOLDER / "copilot" / f"{case}.jsonl", Events("/project").parse, since=0)
    return [entry for entry in record.read_new() if isinstance(entry, kinds)]


def words(case):
    return [text for text in {entry.key: entry.text for entry in entries(case, Said)}.values() if text]


def test_a_turn_has_its_words_steps_results_and_usage():
    _, edited, command, ran = entries("edit", UsedTool, ToolEnded)
    assert words("edit") == ["Editing.", "**Edited**."]
    assert (edited.failed, " one\n-two\n+2" in edited.diff) == (False, True)
    assert (command.summary, ran.failed, ran.output) == ("echo oops; false", True, "oops")
    assert [each.input_tokens for each in entries("edit", Spent)] == [10] * 3


def test_a_retry_takes_back_the_words_of_the_cut_stream():
    assert (words("cut"), entries("cut", Ended)) == (["Whole."], [Ended(Outcome.DONE)])


def test_a_spent_quota_is_a_limit_and_no_answer():
    (ending,) = entries("quota", Ended)
    assert (ending.outcome, words("quota")) == (Outcome.LIMIT, [])


def test_a_background_agent_neither_speaks_nor_prompts_in_the_chat():
    kinds = [type(entry) for entry in entries("agent", Prompted, JobStarted, Ended, JobEnded)]
    assert (kinds, words("agent")) == ([Prompted, JobStarted, Ended, JobEnded, Ended], ["Started.", "Seen."])


@pytest.mark.parametrize("chosen", [["--resume", "old"], ["--resume=old"], ["--resume"], ["--continue"], ["-n", "x"]])
def test_the_users_choice_of_a_conversation_can_be_left_out(tmp_path, chosen):
    launch = Launch(cwd="", env={}, scratch=tmp_path, session_id="own", extra_args=[*chosen, "--model", "big"])
    assert Copilot(launch).command()[-3:] == ["--resume=own", "--model", "big"]


@pytest.mark.parametrize(
    ("env", "settings", "model"),
    [({}, "{}", "auto"), ({}, '// mine\n{"model": "saved"}', "saved"), ({"COPILOT_MODEL": "set"}, "{}", "set")],
)
def test_a_conversation_that_had_another_model_returns_to_the_users(tmp_path, env, settings, model):
    (tmp_path / "settings.json").write_text(settings)
    env = env | {"COPILOT_HOME": str(tmp_path)}
    launch = Launch(cwd=str(tmp_path), env=env, scratch=tmp_path, session_id="old", switches_model=True)
    assert Copilot(launch).command()[-3:] == ["--resume=old", "--model", model]
