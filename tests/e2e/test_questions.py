"""The model's questions, answered from cards."""

import pytest

from golutra_py.protocol.phrases import Phrase
from tests.e2e.chatting import Chat, like
from tests.e2e.clis import CLIS
from tests.e2e.set_ups import asking, having, on


def fill_in(chat, form):
    message = chat.send(form.step, "Noted.")
    for number, field in enumerate(form.fields, 1):
        card = chat.card(Phrase.QUESTION)
        assert (card.text, card.multiple) == (field.text, field.multiple)
        assert (card.number, card.count) == (number, len(form.fields))
        assert field.descriptions in (None, [option.description for option in card.options])
        chat.pick(card, *field.choices, words=field.words)
    assert chat.reply_to(message).text == "Noted."
    told = chat.last_result().replace("\\", "")
    assert like(told, form.told)
    assert not like(told, form.told * 2), "it is told once"


@pytest.mark.core(cli=["claude", "gemini", "opencode"])
@pytest.mark.parametrize(
    "cli", [pytest.param(cli, marks=pytest.mark.xdist_group(cli)) for cli in having("form")], indirect=True
)
def test_several_questions_are_answered_from_their_cards(ada, cli):
    fill_in(Chat(ada, CLIS[cli]), CLIS[cli].form)


@on(asking(*having("single_questions")), each="single_questions")
def test_a_single_question_is_answered(chat, case):
    fill_in(chat, case)


@on(asking("opencode", "copilot"))
def test_stop_closes_a_question(chat):
    # Copilot CLI tells the model of a closed question, so its turn is still there to be stopped.
    message = chat.send(chat.cli.form.step, {"wait": 100} if chat.cli.name == "copilot" else "Never.")
    chat.card()
    chat.control("interrupt")
    assert chat.ending(message).state == "cancelled"
    chat.check_it_answers()
