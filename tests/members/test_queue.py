"""A member's queue, and the turns that empty it."""

import pytest

from golutra_py.agents import reports
from golutra_py.agents.observations import Outcome
from golutra_py.protocol import requests
from golutra_py.protocol.events import MessageChanged, ReplyGrew
from golutra_py.protocol.models import Step
from golutra_py.protocol.phrases import Phrase
from tests.rig.scripted_runner import READY


def last_turn(office, name):
    return office.store.turns.last_of(office.member(name).id)


async def test_messages_go_one_at_a_time_in_order_and_say_why_they_wait(office):
    ada = await office.add("ada", None)
    sent = [await office.send("ada", text) for text in ("one", "two", "three")]
    assert [office.delivery(one).reason for one in sent] == [None, Phrase.BUSY.code(), Phrase.BUSY.code()]
    assert (sent[1].deliveries[0].reason, office.member("ada").status) == (Phrase.BUSY.code(), "working")
    await office.control_delivery(sent[1], "cancel")
    for reply in ("first", "third"):
        ada.finish(reply)
        await office.rest()
    assert ada.prompts == ["[ann]: one", "[ann]: three"]
    replies = [(one.text, one.reply_to) for one in office.history("ada") if one.author == "ada"]
    assert (replies, office.member("ada").status) == ([("first", sent[0].id), ("third", sent[2].id)], "online")


async def test_a_turn_is_on_the_disk_before_the_first_key(office):
    ada, seen = await office.add("ada"), []
    type_it = ada.send
    ada.send = lambda prompt: (seen.append((office.flow("ada"), last_turn(office, "ada").outcome)), type_it(prompt))
    message = await office.send("ada", "hello")
    assert seen == [([("ann", "hello", "ada sending")], None)]
    turn = last_turn(office, "ada")
    assert (turn.cause, turn.delivery_id, turn.outcome) == ("delivery", message.deliveries[0].id, "answered")
    assert (turn.reply_id, turn.started_at <= turn.ended_at) == (office.history("ada")[1].id, True)


async def test_a_draft_that_the_last_look_finds_holds_the_message(office):
    ada = await office.add("ada")
    ada.look = lambda: ada.set_state(reports.RunnerState(running=True, obstacle=Phrase.DRAFT.code()))
    message = await office.send("ada", "hello")
    assert (ada.prompts, str(office.delivery(message).reason), office.member("ada").status) == (
        [],
        Phrase.DRAFT,
        "needs_you",
    )
    del ada.look
    ada.set_state(READY)
    await office.rest()
    assert office.delivery(message).state == "answered"


async def test_a_held_message_can_be_pasted_instead(office):
    ada = await office.add("ada")
    ada.set_state(reports.RunnerState(running=True, obstacle=Phrase.UNKNOWN_SCREEN.code()))
    message = await office.send("ada", "hello")
    await office.control_delivery(message, "paste")
    assert (ada.pasted, ada.prompts, office.delivery(message).reason) == (["[ann]: hello"], [], Phrase.PASTED.code())


async def test_do_not_disturb_skips_the_queue_but_not_what_the_user_sends_anyway(office):
    ada = await office.add("ada", None)
    await office.send("ada", "runs")
    waiting = await office.send("ada", "waits")
    await office.call(requests.SetDnd(member_id=office.member("ada").id, on=True))
    assert office.delivery(waiting).state == "skipped"
    await office.control_delivery(waiting, "send")
    ada.finish("done")
    await office.rest()
    assert ada.prompts[1:] == ["[ann]: waits"]


@pytest.mark.parametrize(
    ("outcome", "state", "notice"),
    [
        (Outcome.DONE, "answered", Phrase.NO_TEXT.code()),
        (Outcome.INTERRUPTED, "cancelled", Phrase.INTERRUPTED.code()),
        (Outcome.ERROR, "failed", Phrase.API_ERROR.code("why")),
        (Outcome.EXITED, "failed", Phrase.EXITED.code("why")),
    ],
)
async def test_a_turn_without_words_says_how_it_ended_as_a_code_and_in_english(office, outcome, state, notice):
    ada = await office.add("ada", None)
    await office.send("ada", "hello")
    ada.finish(outcome=outcome, detail="why")
    await office.rest()
    message, reply = office.history("ada")
    assert (message.deliveries[0].state, last_turn(office, "ada").outcome) == (state, state)
    assert (reply.notice, reply.text, reply.text_or_notice) == (notice, "", str(notice))


async def test_a_message_that_arrives_after_it_was_given_up_gets_its_reply_and_shows_once(office):
    ada = await office.add("ada")
    ada.accepts = False
    message = await office.send("ada", "hello")
    ada.end_with(reports.Unconfirmed())
    await office.rest()
    assert office.delivery(message).state == "uncertain"
    ada.report(reports.Accepted())
    ada.end_with(reports.Finished(reports.Reply("late"), reports.Ended(Outcome.DONE)))
    await office.rest()
    assert office.flow("ada") == [("ann", "hello", "ada answered"), ("ada", "late")]
    assert office.count("turns") == 1


@pytest.mark.parametrize(
    ("prompt", "cause", "flow"),
    [("typed", "terminal", [("ann", "typed", "ada answered"), ("ada", "said")]), ("", "background", [("ada", "said")])],
)
async def test_a_turn_that_we_did_not_start_is_stored_with_its_cause(office, prompt, cause, flow):
    ada = await office.add("ada")
    ada.report(reports.Began(prompt))
    ada.end_with(reports.Finished(reports.Reply("said"), reports.Ended(Outcome.DONE)))
    await office.rest()
    assert (office.flow("ada"), last_turn(office, "ada").cause) == (flow, cause)


async def test_each_step_is_stored_and_announced_once(office):
    ada = await office.add("ada", None)
    await office.send("ada", "go")
    shown, steps = office.history("ada")[1], [Step(kind="tool", text=f"step {number}") for number in range(50)]
    office.events.clear()
    changes = office.store.database.one("SELECT total_changes()")[0]
    for count in range(1, 51):
        ada.report(reports.Progress(reports.Reply("so far", tuple(steps[:count]))))
        await office.rest()
    assert office.store.database.one("SELECT total_changes()")[0] - changes == 2 * 50  # the text and one step
    assert [type(event) for event in office.events] == [ReplyGrew] * 50
    assert [step for event in office.events for step in event.steps.values()] == steps
    for event in office.events:
        shown = event.applied_to(shown)
    assert shown == office.history("ada")[1]

    ada.finish("done", steps=steps[:2])
    await office.rest()
    whole = [event.message for event in office.events if isinstance(event, MessageChanged)]
    assert next(one for one in whole if one.id == shown.id).steps == steps[:2]
