"""The turn machine when a CLI does more than answer: it compacts, wakes itself, is steered, blocked or refused."""

import pytest

from golutra_py.agents.observations import (
    Activity,
    Ended,
    JobEnded,
    Noted,
    Outcome,
    Prompted,
    Said,
    ToolEnded,
    UsedTool,
)
from golutra_py.agents.reports import Accepted, Began, Finished, Interjected, Reply, ReportedBack, Steered
from golutra_py.agents.screen.extractor import Extraction, Verdict
from golutra_py.agents.turn.effects import ClearBox
from golutra_py.agents.turn.observation import Observation
from golutra_py.protocol.models import Step
from golutra_py.protocol.phrases import Phrase
from tests.agents.test_turn import BUSY, DONE, EMPTY, PROMPT, drafted, finishes, sent, working

AT_WORK = Observation(1, BUSY, Activity.WORKING)


def after_a_turn():
    machine = working(Prompted(PROMPT))
    assert finishes(machine.step(AT_WORK, [Said("a", "Started"), DONE]))
    return machine


def test_a_compaction_and_words_typed_into_a_turn_do_not_end_it():
    entries = [Noted(Phrase.COMPACTED), Prompted("also this", joins_turn=True), Said("a", "Both"), DONE]
    assert working(Prompted(PROMPT)).step(AT_WORK, entries) == [
        Noted(Phrase.COMPACTED),
        Interjected("also this"),
        Finished(Reply("Both"), DONE),
    ]


def test_a_remark_that_is_taken_back_leaves_no_step():
    entries = [Said("a", "The parser is"), Said("a", ""), Said("b", "WHOLE"), DONE]
    assert working(Prompted(PROMPT)).step(AT_WORK, entries) == [Finished(Reply("WHOLE"), DONE)]


def test_the_end_of_background_work_begins_a_turn_that_names_it():
    effects = after_a_turn().step(AT_WORK, [JobEnded("w"), Said("b", "Result"), DONE])
    assert effects == [Began("", "w"), Finished(Reply("Result"), DONE)]


def test_a_report_that_gets_in_before_our_message_is_kept_apart_from_its_reply():
    entries = [JobEnded("w"), Said("a", "Result"), DONE, Prompted(PROMPT), Said("b", "Answer"), DONE]
    assert sent().step(AT_WORK, entries) == [
        ReportedBack("w", Finished(Reply("Result"), DONE)),
        Accepted(),
        Finished(Reply("Answer"), DONE),
    ]


def test_an_old_block_that_a_rewind_uncovers_is_no_new_turn():
    machine = after_a_turn()
    machine.person_entered(2)
    old = Extraction(Verdict.ALLOW, 0, "an old prompt", (Step(kind="remark", text="an old reply"),))
    assert machine.step(Observation(6, EMPTY, Activity.IDLE, extraction=old), []) == []


def test_a_prompt_that_a_hook_blocks_fails_with_the_reason_and_leaves_the_box():
    blocked = Ended(Outcome.BLOCKED, "No secrets")
    effects = sent().step(Observation(1, drafted(PROMPT), Activity.IDLE), [blocked])
    assert effects == [Finished(Reply(), blocked), ClearBox(PROMPT)]


def test_an_interruption_that_follows_a_refusal_is_a_refusal():
    machine = working(Prompted(PROMPT))
    machine.refused()
    (finished,) = finishes(machine.step(AT_WORK, [Ended(Outcome.INTERRUPTED)]))
    assert finished.ending.outcome is Outcome.REFUSED


@pytest.mark.parametrize("between", [[], [DONE]], ids=["joins the turn", "follows it"])
def test_a_steered_turn_ends_only_after_the_second_message_is_answered(between):
    machine = working(Prompted(PROMPT))
    machine.steer("[ann]: also")
    assert not finishes(machine.step(AT_WORK, [Said("a", "One"), *between]))
    steered, finished = machine.step(AT_WORK, [Prompted("[ann]: also", joins_turn=not between), Said("b", "Two"), DONE])
    assert (steered, finished.reply.text, finished.reply.steps[0].text) == (Steered(arrived=True), "Two", "One")


def test_a_steer_that_never_arrives_does_not_keep_the_turn_open():
    machine = working(Prompted(PROMPT))
    machine.steer("[ann]: also")
    machine.step(AT_WORK, [Said("a", "One"), DONE])
    effects = machine.step(Observation(20, EMPTY, Activity.IDLE, quiet_s=10), [])
    assert effects == [Steered(arrived=False), Finished(Reply("One"), DONE)]


def test_a_step_has_its_result_a_bounded_output_and_its_place_after_the_text():
    calls = [UsedTool(key, "Bash", key) for key in ("fails", "passes", "runs")]
    results = [ToolEnded("fails", True, "start" + "x" * 10**6 + "1 failed"), ToolEnded("passes", False), calls[0]]
    machine = working(Prompted(PROMPT))
    (progress,) = machine.step(AT_WORK, [Said("a", "Testing"), *calls, *results])
    assert [step.status for step in progress.reply.steps] == ["failed", "ok", "running"]
    output = progress.reply.steps[0].output
    assert (output[:5], output[-8:], len(output) <= 8000, progress.reply.text_at) == ("start", "1 failed", True, 0)
    (finished,) = machine.step(AT_WORK, [Ended(Outcome.INTERRUPTED)])
    assert finished.reply.steps[2].status == "failed"
