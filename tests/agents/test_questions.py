"""Answering a dialog from its card, on a clock that the test sets."""

from dataclasses import replace

import pytest

from golutra_py.agents import timing
from golutra_py.agents.observations import Activity, Answer, Box, QuestionKind, ScreenReading, ShownQuestion, View
from golutra_py.agents.questions import Questions
from golutra_py.agents.screen.layout import plain_line
from golutra_py.agents.turn.observation import Observation
from golutra_py.protocol.errors import RefusedError

ASKING = ShownQuestion(QuestionKind.PERMISSION, "mkdir one", ("Yes", "No"))


def see(questions, now, question=ASKING, signal=Activity.BLOCKED, **rest):
    return questions.follow(
        Observation(now, ScreenReading(None if question else Box(0, None), question=question), signal, **rest),
        starting=False,
    )


@pytest.fixture
def questions():
    return Questions(lambda: View([plain_line("the screen")], 0, 0, True, 40))


def test_an_early_answer_waits_until_the_dialog_takes_keys_and_is_pressed_once(questions):
    _, question_id = see(questions, 0)
    questions.choose(question_id, Answer((1,)))
    assert (see(questions, 0.1)[1], questions.take_answer(0.1)) == ("", None)
    with pytest.raises(RefusedError, match="no longer"):
        questions.choose(question_id, Answer((0,)))
    assert [questions.take_answer(now) for now in (timing.DIALOG_SETTLE_S, 99)] == [Answer((1,)), None]


@pytest.mark.parametrize(
    "meanwhile",
    [
        {"question": replace(ASKING, text="rm -r one")},
        {"question": None, "signal": Activity.WORKING},
        {"untouched_s": 0},
    ],
    ids=["another dialog", "no dialog", "a key press"],
)
def test_an_answer_never_reaches_a_later_dialog_even_one_that_looks_the_same(questions, meanwhile):
    _, question_id = see(questions, 0)
    questions.choose(question_id, Answer((0,)))
    see(questions, 0.5, **meanwhile)
    assert see(questions, 0.6)[1] not in ("", question_id)
    assert questions.take_answer(99) is None


def redraw(questions, now, **rest):
    """Show a frame with neither the dialog nor the box."""
    return questions.follow(Observation(now, ScreenReading(), Activity.BLOCKED, **rest), starting=False)


def test_an_answer_outlasts_a_redraw_and_waits_until_the_dialog_takes_keys_again(questions):
    questions.choose(see(questions, 0)[1], Answer((1,)))
    assert (redraw(questions, 0.5), see(questions, 0.75)[1]) == ((None, ""), "")
    assert [questions.take_answer(now) for now in (1.25, 0.5 + timing.DIALOG_SETTLE_S, 99)] == [
        None,
        Answer((1,)),
        None,
    ]


@pytest.mark.parametrize(
    ("until", "meanwhile", "then"),
    [
        (0.6, {}, replace(ASKING, text="rm -r one")),
        (0.6, {"untouched_s": 0}, ASKING),
        (0.5 + timing.UNKNOWN_SCREEN_S, {}, ASKING),
    ],
    ids=["another dialog", "a key press", "too long"],
)
def test_an_answer_outlasts_nothing_but_a_redraw(questions, until, meanwhile, then):
    questions.choose(see(questions, 0)[1], Answer((0,)))
    redraw(questions, 0.5)
    redraw(questions, until, **meanwhile)
    assert see(questions, until + 0.1, then)[1]
    assert questions.take_answer(99) is None


def test_a_dialog_that_the_signal_denies_cannot_be_answered(questions):
    assert see(questions, 0, signal=Activity.WORKING) == (None, "")
    question, _ = see(questions, 20, signal=Activity.WORKING, quiet_s=20)
    assert question == ShownQuestion(QuestionKind.UNKNOWN_SCREEN, "the screen")


@pytest.mark.parametrize("seen", [None, ShownQuestion(QuestionKind.PERMISSION, "⠏ Initializing...")])
def test_a_start_that_spins_for_ever_needs_a_person(questions, seen):
    moments = (0, timing.START_S - 1, timing.START_S + 1)
    shown = [questions.follow(Observation(now, ScreenReading(question=seen)), starting=True)[0] for now in moments]
    assert [one and one.kind for one in shown] == [None, None, QuestionKind.UNKNOWN_SCREEN]
