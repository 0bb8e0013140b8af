"""A CLI condenses its conversation: the chat gets one line, and nothing is said twice."""

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.clis import LONG_REPLY
from tests.e2e.set_ups import having, on, tuned


@on(tuned(*having("compactions")), each="compactions")
def test_a_compaction_is_one_line_and_repeats_nothing(chat, case):
    compacted, sent = [chat.note(Phrase.COMPACTED)], []

    def say(step):
        sent.append(key := chat.world.script(step))
        chat.world.model.side_steps = {key: case.summary or {"text": f"A summary of {key}"}}
        return chat.world.ask(chat.name, key).text

    during = {"text": "During.", "tokens": case.tokens}
    say("One.")
    say("Two.")
    assert say({"status": 400, "text": case.error, "then": during} if case.error else during) == "During."
    if case.noted_with_the_reply:
        assert chat.notes() == compacted
    if case.typed:
        chat.type(f"{case.typed} ")
    if case.sent:
        sent.append(case.sent)
        printed = chat.command(case.sent)
        assert printed == "" or (case.prints and printed.startswith("```"))
    if case.typed or case.sent:
        chat.until(chat.notes)
    sent.append(after := chat.world.script("After."))
    assert chat.world.ask(chat.name, after).text == "After."

    commands = [message.id for message in chat.news() if case.sent and message.text == case.sent]
    turns = [one.text for one in chat.news() if one.author_kind == "member" and one.reply_to not in commands]
    assert (turns, chat.said("user"), chat.notes()) == (["One.", "Two.", "During.", "After."], sent, compacted)
    assert str(chat.notes()[0]) == "ada condensed its conversation to make room."


@on(tuned("codex"))
def test_a_compaction_by_command_and_one_within_a_turn_are_each_one_line(chat):
    chat.ask("Before.")
    chat.begin()
    chat.type("/compact ")
    chat.until(chat.news)
    message = chat.send({"text": "Looking.", "shell": "true", "tokens": 900_000})
    assert chat.reply_to(message).text == "ack"  # the model's answer to the summary
    compacted = ("system", chat.note(Phrase.COMPACTED))
    assert chat.transcript() == [compacted, ("user", message.text), ("member", "ack"), compacted]


@on(tuned("opencode"))
def test_replies_are_exact_after_compact_and_new(chat):
    chat.ask("Before.")
    chat.command("/compact")
    chat.until(lambda: chat.note(Phrase.COMPACTED) in chat.notes())
    chat.command("/new")
    chat.check_it_answers("**Exact**")
    assert (chat.said(), len(chat.last_call.history)) == (["Before.", "**Exact**"], 1)


@on(tuned("gemini"), core=["gemini"])
def test_a_compaction_repeats_no_hand_off(chat):
    world, hand_off, compacted = chat.world, "@bob delete the branch", chat.note(Phrase.COMPACTED)
    world.call(requests.SetDnd(member_id=world.add("bob", "gemini").id, on=True))  # he need not run to get a delivery
    world.control("bob", "stop")
    chat.ask(LONG_REPLY)
    chat.ask(LONG_REPLY)
    world.model.scripts["bob gave no answer"] = [{"text": "Later, then.", "tokens": 9000}]
    world.settled(world.send("#general", "@ada " + world.script({"text": hand_off, "tokens": 9000})))
    chat.until(lambda: "Later, then." in chat.said())
    chat.until(lambda: all(delivery.state.settled for one in chat.news() for delivery in one.deliveries))
    typed = chat.said("user")

    chat.post("/compress", command=True)
    chat.until(lambda: chat.notes().count(compacted) == 1)
    chat.reply_to(filler := chat.send(LONG_REPLY))
    last = chat.send({"text": "Looking.", "shell": "echo hi", "tokens": 700_000}, "Done.")
    reply = chat.reply_to(last)

    assert (reply.text, [step.text for step in reply.steps]) == ("Done.", ["Looking.", "echo hi"])
    assert chat.notes().count(compacted) == 2
    assert chat.said().count(hand_off) == 1
    assert chat.said("user") == [*typed, "/compress", filler.text, last.text]
    assert [delivery.member for one in chat.news() for delivery in one.deliveries].count("bob") == 1


@on(tuned("gemini"))
def test_a_history_that_cannot_be_condensed_is_not_replayed_and_an_overflow_is_named(chat):
    chat.ask({"text": "Filled.", "tokens": 1_048_575})
    chat.world.model.side_steps["state_snapshot"] = {"text": "word " * 900_000}
    delivery = chat.ending(chat.post("too much"))
    assert delivery.state == "failed"
    assert "might exceed the context window" in str(delivery.reason)
    chat.check_it_answers()
    assert chat.said().count("Filled.") == 1
