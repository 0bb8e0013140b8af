"""The turn machine, on a clock that the test sets."""

from dataclasses import replace

import pytest

from golutra_py.agents import timing
from golutra_py.agents.observations import (
    Activity,
    Box,
    Ended,
    Outcome,
    Prompted,
    QuestionKind,
    Said,
    ScreenReading,
    ShownQuestion,
    UsedTool,
)
from golutra_py.agents.reports import Accepted, Began, Finished, Notice, Progress, Reply, Unconfirmed
from golutra_py.agents.screen.extractor import Extraction, Verdict
from golutra_py.agents.screen.layout import SCROLLED_AWAY
from golutra_py.agents.turn.effects import ClearBox, PressEnter, PressInterrupt
from golutra_py.agents.turn.machine import TurnMachine
from golutra_py.agents.turn.observation import Observation
from golutra_py.protocol.models import Step
from golutra_py.protocol.phrases import Phrase

PROMPT = "[ann]: hello"
EMPTY, BUSY = ScreenReading(Box(0, None)), ScreenReading(Box(0, None), busy=True)
ASKING = ScreenReading(question=ShownQuestion(QuestionKind.PERMISSION, "rm -r"))
DONE = Ended(Outcome.DONE)


def drafted(text):
    return ScreenReading(Box(0, text))


def on_screen(text, verdict=Verdict.ALLOW):
    return Extraction(verdict, 0, PROMPT, (Step(kind="remark", text=text),))


def sent(*, has_record=True):
    machine = TurnMachine(has_record=has_record, record_marks_ends=True)
    machine.begin(PROMPT)
    machine.entered(0)
    return machine


def working(*entries, **options):
    machine = sent(**options)
    assert machine.step(Observation(0.1, BUSY, Activity.WORKING), list(entries))[0] == Accepted()
    return machine


def finishes(effects):
    return [effect for effect in effects if isinstance(effect, Finished)]


@pytest.mark.parametrize(
    "screen", [ScreenReading(), BUSY, ASKING, drafted("half")], ids=["unknown screen", "busy", "dialog", "draft"]
)
@pytest.mark.parametrize("signal", [None, *Activity])
def test_no_signal_and_no_wait_releases_input_into_anything_but_an_empty_idle_box(screen, signal):
    assert not Observation(0, screen, signal, quiet_s=1e6).takes_input


def test_an_empty_box_takes_input_once_signal_or_silence_agrees():
    assert Observation(0, EMPTY, Activity.IDLE).takes_input
    assert not Observation(0, EMPTY, Activity.IDLE, untouched_s=0.1).takes_input
    assert not Observation(0, EMPTY, None, quiet_s=4.4).takes_input
    assert Observation(0, EMPTY, None, quiet_s=4.5).takes_input
    assert not Observation(0, EMPTY, Activity.WORKING, quiet_s=4.5).takes_input
    assert Observation(0, EMPTY, Activity.WORKING, quiet_s=timing.STALE_SIGNAL_S).takes_input
    assert not Observation(0, EMPTY, Activity.WORKING, quiet_s=30, signal_lasts_s=timing.STALE_API_STATE_S).takes_input


def test_the_records_text_replaces_the_streamed_text():
    machine = working(Prompted(PROMPT))
    assert machine.step(Observation(1, BUSY, Activity.WORKING, extraction=on_screen("Tit")), []) == [
        Progress(Reply("Tit"))
    ]
    assert machine.step(Observation(2, EMPTY, Activity.IDLE), [Said("a", "# Title"), DONE]) == [
        Finished(Reply("# Title"), DONE)
    ]


def test_the_idle_signal_waits_for_a_late_record():
    machine = working(Prompted(PROMPT), Said("a", "Looking."), UsedTool("t", "Bash", "ls"))
    assert not finishes(machine.step(Observation(1, EMPTY, Activity.IDLE), []))
    (finished,) = machine.step(Observation(1.2, EMPTY, Activity.IDLE), [Said("b", "Done."), DONE])
    assert (finished.reply.text, [step.text for step in finished.reply.steps]) == ("Done.", ["Looking.", "ls"])


def test_silence_does_not_end_a_turn_that_a_signal_or_the_screen_calls_working():
    machine = working(Prompted(PROMPT))
    for now, signal in ((100, Activity.WORKING), (200, Activity.IDLE), (300, None)):
        assert machine.step(Observation(now, BUSY, signal, quiet_s=now), []) == []


def test_without_signals_silence_ends_the_turn():
    machine = working(has_record=False)
    assert not finishes(machine.step(Observation(5, EMPTY, None, quiet_s=4.4, extraction=on_screen("hi")), []))
    machine.step(Observation(5.1, EMPTY, None, quiet_s=4.5), [])
    assert machine.step(Observation(5.3, EMPTY, None, quiet_s=4.7), []) == [Finished(Reply("hi"), DONE)]


def test_the_end_of_the_previous_turn_is_not_taken_for_this_ones():
    assert sent().step(Observation(0.1, EMPTY, Activity.IDLE), [Said("old", "earlier reply"), DONE]) == []


def test_a_missing_record_falls_back_to_the_screen_and_says_so_once():
    machine = working()
    machine.step(Observation(1, EMPTY, Activity.IDLE, extraction=on_screen("hi")), [])
    assert machine.step(Observation(4, EMPTY, Activity.IDLE, 3), []) == [
        Notice(Phrase.SCREEN_FALLBACK.code()),
        Finished(Reply("hi"), DONE),
    ]
    machine.begin(PROMPT)
    machine.entered(5)
    machine.step(Observation(5.1, BUSY, Activity.WORKING), [])
    machine.step(Observation(6, EMPTY, Activity.IDLE, extraction=on_screen("again")), [])
    assert machine.step(Observation(6.2, EMPTY, Activity.IDLE, 0.2), []) == [Finished(Reply("again"), DONE)]


@pytest.mark.parametrize("draft", [PROMPT, f"{PROMPT}\n[golutra-py]: You can read that attachment at /copy"])
def test_a_swallowed_enter_is_pressed_again_but_the_text_never_is(draft):
    machine = sent()
    effects = [machine.step(Observation(now, drafted(draft), Activity.IDLE, quiet_s=now), []) for now in range(1, 40)]
    assert [effect for step in effects for effect in step] == [PressEnter(), PressEnter(), Unconfirmed()]


@pytest.mark.parametrize(
    ("screen", "enters"), [(drafted("/model\n"), 2), (drafted("model"), 0), (ASKING, 0), (EMPTY, 0)]
)
def test_a_command_gets_another_enter_only_while_it_is_all_that_the_box_holds(screen, enters):
    machine = TurnMachine(has_record=True, record_marks_ends=True)
    machine.command_entered("/model", 0)
    effects = [
        machine.step(Observation(now, screen, Activity.IDLE, quiet_s=now, untouched_s=now), []) for now in range(1, 40)
    ]
    assert [effect for step in effects for effect in step] == [PressEnter()] * enters
    assert not machine.is_unsettled


def test_enter_is_not_pressed_again_at_a_dialog_or_after_a_person_typed():
    assert sent().step(Observation(5, ASKING, Activity.IDLE, quiet_s=5), []) == []
    assert sent().step(Observation(5, drafted(PROMPT + "x"), Activity.IDLE, quiet_s=4, untouched_s=4), []) == []


def test_a_prompt_that_lost_its_beginning_is_reported():
    (finished,) = working(Prompted("llo")).step(Observation(1, EMPTY, Activity.IDLE), [Said("a", "?"), DONE])
    assert finished.cut_short


@pytest.mark.parametrize(("draft", "effects"), [(PROMPT, [ClearBox(PROMPT)]), (PROMPT + " more", []), ("hello", [])])
def test_only_our_own_text_is_cleared_after_an_interrupt(draft, effects):
    machine = working(Prompted(PROMPT))
    machine.step(Observation(1, EMPTY, Activity.IDLE), [Ended(Outcome.INTERRUPTED)])
    assert machine.step(Observation(1.1, drafted(draft), Activity.IDLE), []) == effects


@pytest.mark.parametrize(
    ("screen", "signal", "quiet_s", "presses"),
    [
        (BUSY, Activity.WORKING, 0, [1, 3, 5]),
        (ASKING, Activity.BLOCKED, 9, [1, 3, 5]),
        (BUSY, Activity.WORKING, 9, [1]),
        (BUSY, None, 0, [1]),
    ],
    ids=["still working", "still asking", "stalled", "no signal"],
)
def test_an_interrupt_is_repeated_only_while_the_turn_plainly_runs_on(screen, signal, quiet_s, presses):
    machine = working(Prompted(PROMPT))
    machine.interrupt()
    steps = {now: machine.step(Observation(now, screen, signal, quiet_s), []) for now in range(1, 10)}
    assert [now for now, effects in steps.items() if PressInterrupt() in effects] == presses


def test_a_prompt_typed_during_a_turn_ends_that_turn_and_begins_its_own():
    effects = working(Prompted(PROMPT), Said("a", "one")).step(
        Observation(1, BUSY, Activity.WORKING), [Prompted("also")]
    )
    assert effects == [Finished(Reply("one"), DONE), Began("also")]


def test_a_half_reprinted_history_is_not_taken_for_a_persons_turn():
    machine = TurnMachine(has_record=False, record_marks_ends=True)
    machine.person_entered(0)
    for screen in (ScreenReading(), drafted("an old echo")):
        assert machine.step(Observation(0.1, screen, extraction=on_screen("an old reply")), []) == []
    assert machine.step(Observation(0.2, BUSY, extraction=on_screen("new")), [])[0] == Began(PROMPT)


def test_a_screen_that_lags_behind_the_idle_signal_is_waited_for():
    machine = working(has_record=False)
    assert [machine.step(Observation(now, EMPTY, Activity.IDLE, quiet_s=now), []) for now in (1, 6)] == [[], []]
    assert machine.step(Observation(7, EMPTY, Activity.IDLE, 1, extraction=on_screen("hi")), []) == [
        Finished(Reply("hi"), DONE)
    ]


@pytest.mark.parametrize("echo", [PROMPT, SCROLLED_AWAY])
def test_a_history_that_is_drawn_late_is_no_proof_of_arrival(echo):
    old = replace(on_screen("the last reply"), prompt=echo)
    assert sent(has_record=False).step(Observation(1, EMPTY, Activity.IDLE, 1, extraction=old), []) == []


def test_a_process_that_dies_after_enter_leaves_the_delivery_uncertain():
    assert sent().abandon(Ended(Outcome.EXITED)) == [Unconfirmed()]


def unconfirmed(**options):
    machine = sent(**options)
    assert machine.step(Observation(timing.CONFIRM_S, EMPTY, Activity.IDLE), []) == [Unconfirmed()]
    return machine


@pytest.mark.parametrize("entry", [Prompted(PROMPT), Prompted(f" {PROMPT} [Image]", verbatim=False)])
def test_a_message_that_arrives_late_reopens_its_turn(entry):
    machine = unconfirmed()
    assert machine.step(Observation(40, BUSY, Activity.WORKING), [entry]) == [Accepted()]
    assert machine.step(Observation(41, EMPTY, Activity.IDLE), [Said("a", "hi"), DONE]) == [Finished(Reply("hi"), DONE)]


def test_a_message_that_a_person_sends_on_reopens_its_turn_without_a_record_too():
    machine = unconfirmed(has_record=False)
    machine.person_entered(40)
    effects = [machine.step(Observation(now, BUSY, extraction=on_screen("hi")), []) for now in (41, 42)]
    assert effects == [[Accepted()], [Progress(Reply("hi"))]]


def test_a_late_message_is_not_a_persons_even_after_a_persons_turn():
    effects = unconfirmed().step(Observation(40, BUSY, Activity.WORKING), [Prompted("mine"), DONE, Prompted(PROMPT)])
    assert effects == [Began("mine"), Finished(Reply(), DONE), Began("")]


def test_a_late_message_is_not_taken_for_the_next_one():
    machine = unconfirmed()
    machine.begin("[ann]: next")
    machine.entered(40)
    entries = [Prompted(PROMPT), Said("a", "late"), DONE, Prompted("[ann]: next"), Said("b", "hi"), DONE]
    assert machine.step(Observation(41, EMPTY, Activity.IDLE), entries) == [Accepted(), Finished(Reply("hi"), DONE)]


def test_our_own_text_is_no_draft_until_the_box_has_had_time_to_clear():
    machine = working(Prompted(PROMPT))
    machine.step(Observation(1, EMPTY, Activity.IDLE), [Ended(Outcome.INTERRUPTED)])
    for now, screen, is_unsettled in ((1.1, drafted(PROMPT), True), (1.2, drafted(PROMPT), True), (1.3, EMPTY, False)):
        machine.step(Observation(now, screen, Activity.IDLE), [])
        assert machine.is_unsettled == is_unsettled
