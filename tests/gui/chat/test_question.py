"""The card must not catch a click or a key that was meant for something else."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.chat.question.card import QuestionCard
from golutra_py.protocol.models import Member, MemberSpec, Option, Question
from golutra_py.protocol.phrases import Phrase


class RecordingMirror:
    def __init__(self):
        self.answers = []

    def spawn(self, work):
        with pytest.raises(StopIteration):
            work.send(None)

    async def call(self, request):
        self.answers.append((request.question_id, request.choice))


def asking(question_id, choices=("Yes", "No")):
    options = [Option(label=choice) for choice in choices]
    question = Question(
        id=question_id, kind=Phrase.PERMISSION.code(), text="<b>rm</b> x", options=options, conversation_id=1
    )
    return [
        Member.model_construct(
            id=1,
            name="ada",
            terminal="member-1",
            spec=MemberSpec(name="ada", cli="claude"),
            detail=Phrase.PERMISSION.code(),
            question=question,
        )
    ]


@pytest.fixture
def card(qtbot):
    card = QuestionCard(RecordingMirror())
    qtbot.addWidget(card)
    return card


def settle(card):
    card._settling.stop()
    card._settling.timeout.emit()


def click_first(card):
    QTest.mouseClick(card.choices[0], Qt.MouseButton.LeftButton)
    return card._mirror.answers


def test_a_click_counts_only_on_a_card_that_has_stood_still(card):
    card.show_members(asking("a"))
    assert card.sheet.source() == "<b>rm</b> x"
    assert click_first(card) == []
    settle(card)
    card.show_members(asking("b"))
    assert click_first(card) == []
    settle(card)
    card.move(card.x(), card.y() + 30)
    assert click_first(card) == []
    settle(card)
    card.show_members(asking("b"))
    assert click_first(card) == [("b", 0)]
    assert click_first(card) == [("b", 0)]


def test_a_press_on_one_question_does_not_answer_the_next(card):
    card.show_members(asking("a"))
    settle(card)
    pressed = card.choices[0]
    QTest.mousePress(pressed, Qt.MouseButton.LeftButton)
    card.show_members(asking("b"))
    settle(card)
    QTest.mouseRelease(pressed, Qt.MouseButton.LeftButton)
    assert card._mirror.answers == []


def test_a_question_without_an_id_or_choices_only_offers_the_terminal(card):
    card.show_members(asking(""))
    settle(card)
    assert click_first(card) == []
    card.show_members(asking("c", choices=()))
    settle(card)
    assert (card.choices, card.terminal_button.isEnabled(), card.sheet.isVisible()) == ([], True, True)
