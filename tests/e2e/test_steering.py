"""Words that join a turn under way, from the chat or from the terminal."""

from golutra_py.protocol import requests
from tests.e2e.chatting import until_there_is
from tests.e2e.clis import ENDLESS_REPLY
from tests.e2e.set_ups import asking, having, on, tuned

BOTH = "Both **done**."


def check_one_reply_answers(chat, first, second):
    assert [chat.ending(message).state for message in (first, second)] == ["answered", "answered"]
    assert (chat.said(), chat.said("user")) == ([BOTH], [first.text, second.text])


@on(asking(*having("steered_during")), each="steered_during")
def test_a_message_sent_while_the_model_thinks_joins_the_turn(chat, case):
    first = chat.send(case, "Only one.")
    chat.until_asked(first)
    second = chat.post(f"{chat.world.script(BOTH)}\nand a second line", now=True)
    check_one_reply_answers(chat, first, second)


@on(asking(*having("steering_shows")))
def test_a_message_sent_while_a_command_runs_joins_the_turn(chat):
    first = chat.send({"shell": until_there_is("go-on")}, "Only one.")
    chat.answer("Allow once")
    chat.until(lambda: chat.member.question is None)
    second = chat.send(BOTH, now=True)
    chat.until(lambda: all(words.format(text=second.text) in chat.screen for words in chat.cli.steering_shows))
    (chat.world.project / "go-on").touch()
    check_one_reply_answers(chat, first, second)


@on(asking("codex"))
def test_a_queued_message_can_be_sent_into_a_reply_that_streams(chat):
    first = chat.send(ENDLESS_REPLY)
    chat.until_shown("Never finished.")
    second = chat.send(BOTH)
    chat.world.call(requests.ControlDelivery(delivery_id=chat.world.delivery(second).id, action="send_now"))
    check_one_reply_answers(chat, first, second)
    assert len(chat.world.prompts(second.text)) == 1


@on(tuned(*having("typing")))
def test_words_typed_during_a_turn_join_it(chat):
    typing = chat.cli.typing
    message = chat.send(typing.stream or {"text": "Looking.", "shell": until_there_is("typed")}, "Only one.")
    chat.until_asked(message)
    chat.until_shown(typing.shown)
    chat.type(words := f"{chat.world.script(BOTH)}, and this too")
    chat.until_shown(typing.queued)
    (chat.world.project / "typed").touch()
    assert chat.reply_to(message).text == BOTH
    assert chat.transcript() == [("user", message.text), ("member", BOTH), ("user", words)]


@on(asking("pi"))
def test_a_stop_leaves_no_message_of_ours_in_its_box(chat):
    chat.until_asked(chat.send({"wait": 100, "text": "late"}))
    chat.until_shown(chat.send("Joined.", now=True).text)
    chat.control("interrupt")
    chat.check_it_answers()
