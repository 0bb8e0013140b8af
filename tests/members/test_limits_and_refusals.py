"""What the chat says when a model's API holds a turn up, a limit ends it, or the user refuses a request."""

import time
from dataclasses import replace

import pytest

from golutra_py.agents import reports
from golutra_py.agents.adapters.kit.sign_ins import with_sign_in_noticed
from golutra_py.agents.observations import Ended, Noted, Outcome
from golutra_py.members.prompts import AFTER_A_SIGN_IN
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Step
from golutra_py.protocol.phrases import Phrase
from tests.rig.scripted_runner import BUSY, READY, in_order


async def test_a_turn_that_waits_for_the_model_says_why_until_it_goes_on(office):
    ada = await office.add("ada", None)
    await office.send("ada", "go")
    reason = Phrase.MODEL_RETRY_AT.code("429", until=round(time.time()) + 60)
    for state, expected in ((replace(BUSY, waiting=reason), reason), (BUSY, None)):
        ada.set_state(state)
        await office.rest()
        (message, reply), member = office.history("ada"), office.member("ada")
        assert (member.detail, message.deliveries[0].reason, reply.notice) == (expected,) * 3
        assert (member.status, message.deliveries[0].state, reply.text) == ("working", "delivered", "")


async def test_a_message_waits_with_the_reason_while_the_cli_sits_out_a_pause(office):
    ada, pause = await office.add("ada", "ok"), Phrase.PAUSED_UNTIL.code(until=round(time.time()) + 50)
    ada.set_state(replace(READY, ready=False, waiting=pause))
    message = await office.send("ada", "next")
    delivery = office.delivery(message)
    assert (delivery.state, delivery.reason, office.member("ada").status) == ("queued", pause, "working")
    ada.set_state(READY)
    await office.rest()
    assert office.delivery(message).state == "answered"


async def test_a_member_goes_on_once_when_its_limit_resets_also_after_a_restart(office, monkeypatch):
    ada, now = await office.add("ada", None), time.time()
    ada.report(reports.ResumeIdChanged("its-conversation"))
    message = await office.send("ada", "go")
    ada.finish(outcome=Outcome.LIMIT, detail="Try later", resets_at=now + 3600)
    await office.rest()
    assert office.delivery(message).reason == Phrase.USAGE_LIMIT_UNTIL.code("Try later", until=round(now + 3600))
    await office.control_delivery(message, "resume_at_reset")
    behind = await office.send("ada", "next")
    await office.close()
    office.open()
    await office.rest()
    assert [office.delivery(one).reason.phrase for one in (message, behind)] == [Phrase.RESUMES_AT] * 2
    assert (office.runner("ada").prompts, office.engine.is_active) == ([], True)

    monkeypatch.setattr(time, "time", lambda: now + 3601)
    await office.until(lambda: office.delivery(behind).state == "answered")
    assert office.runner("ada").prompts == [
        "[golutra-py]: The usage limit has reset. Go on with the request that it cut off.",
        "[ann]: next",
    ]
    assert office.delivery(message).state == "answered"


async def test_a_limit_without_a_reset_offers_no_wait(office):
    ada = await office.add("ada", None)
    message = await office.send("ada", "go")
    ada.finish(outcome=Outcome.LIMIT)
    await office.rest()
    with pytest.raises(RefusedError, match="known reset"):
        await office.control_delivery(message, "resume_at_reset")


@pytest.mark.parametrize(("outcome", "text"), [(Outcome.REFUSED, ""), (Outcome.DONE, "Then not")])
async def test_the_chat_and_the_asker_are_told_of_a_refusal(office, outcome, text):
    ada, bob = await office.add("ada", in_order("@bob go", "Fine")), await office.add("bob", None)
    await office.send("#general", "@ada go")
    bob.end_with(reports.Finished(reports.Reply(text), Ended(outcome), refused=""))
    await office.rest()
    assert office.history("#general")[2].notice == Phrase.REFUSED.code()
    assert ada.prompts[1].endswith(Phrase.REFUSED)


async def test_a_compaction_is_one_quiet_line_and_words_typed_into_a_turn_end_nothing(office):
    ada = await office.add("ada", None)
    await office.send("#general", "@ada go")
    ada.report(Noted(Phrase.COMPACTED))
    ada.report(reports.Interjected("also this"))
    ada.finish("Done")
    await office.rest()
    line = Phrase.COMPACTED.code(name="ada").worded()
    assert office.flow("#general") == [("ann", "@ada go", "ada answered"), ("ada", "Done"), ("golutra", line)]
    assert office.flow("ada") == [("ann", "also this")]


async def signed_out(office, **turn):
    """Return a member whose sign-in was refused, and its two messages."""
    ada = await office.add("ada", None)
    ada.report(reports.ResumeIdChanged("its-conversation"))
    messages = [await office.send("ada", text) for text in ("one", "two")]
    ada.answers = lambda prompt: "ok"
    ada.finish(outcome=Outcome.SIGNED_OUT, detail="401", **turn)
    await office.rest()
    return ada, messages


@pytest.mark.parametrize("way_on", ["retry", "retry after the engine's restart", "restart", "terminal"])
async def test_a_refused_sign_in_holds_the_queue_and_loses_no_message(office, way_on):
    _, messages = await signed_out(office)
    if way_on == "retry after the engine's restart":
        await office.close()
        office.open()
    messages.append(await office.send("ada", "three"))
    ada, reason = office.runner("ada"), Phrase.SIGNED_OUT.code("401")
    ada.prompts.clear()
    ada.launches.clear()
    held = [(one.state, one.reason, one.actions) for one in map(office.delivery, messages)]
    assert held == [("queued", reason, ["send", "cancel"])] * 3
    assert (office.member("ada").status, office.member("ada").detail) == ("needs_you", reason)

    if way_on.startswith("retry"):
        await office.control_delivery(messages[1], "send")
    elif way_on == "restart":
        await office.control("ada", "restart")
    else:
        ada.report(reports.Began("Hello?"))
        ada.end_with(reports.Finished(reports.Reply("Hello."), Ended(Outcome.DONE)))
    await office.until(lambda: all(office.delivery(one).state == "answered" for one in messages))
    assert ada.prompts == ["[ann]: one", "[ann]: two", "[ann]: three"]
    assert len(ada.launches) == (way_on != "terminal")


async def test_work_that_a_refused_sign_in_cut_off_goes_on_and_is_not_asked_for_twice(office):
    ada, messages = await signed_out(office, steps=[Step(kind="tool", tool="Bash", text="git push")])
    await office.control_delivery(messages[0], "send")
    await office.until(lambda: office.delivery(messages[1]).state == "answered")
    assert ada.prompts == ["[ann]: one", f"[golutra-py]: {AFTER_A_SIGN_IN}", "[ann]: two"]


async def test_a_member_that_has_forgotten_the_request_which_was_cut_off_gets_it_again(office):
    ada, messages = await signed_out(office, steps=[Step(kind="tool", tool="Bash", text="git push")])
    await office.control("ada", "restart_fresh")
    await office.until(lambda: office.delivery(messages[1]).state == "answered")
    assert ada.prompts[1].startswith(f"[ann]: one\n\n[golutra-py]: {AFTER_A_SIGN_IN}")


async def test_a_message_that_joined_a_turn_ends_with_it_after_a_new_sign_in(office):
    ada = await office.add("ada", None)
    ada.steered = []
    first = await office.send("ada", "one")
    ada.set_state(replace(BUSY, steerable=True))
    second = await office.send("ada", "two", now=True)
    ada.report(reports.Steered(arrived=True))
    ada.answers = lambda prompt: "ok"
    ada.finish(outcome=Outcome.SIGNED_OUT, detail="401")
    await office.rest()
    assert [office.delivery(one).state for one in (first, second)] == ["queued", "delivered"]
    await office.control_delivery(first, "send")
    await office.until(lambda: office.delivery(second).state == "answered")


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("unexpected status 401 Unauthorized: expired", Outcome.SIGNED_OUT),
        ("[API Error: 401 Incorrect API key provided]", Outcome.SIGNED_OUT),
        ('[API Error: {"error":{"code":400,"message":"API key not valid."}}]', Outcome.SIGNED_OUT),
        ("Your access token could not be refreshed. Please log out and sign in again.", Outcome.SIGNED_OUT),
        ("[API Error: 400 messages.401: too long]", Outcome.ERROR),
        ("unexpected status 500, url: http://localhost:401/v1", Outcome.ERROR),
    ],
)
def test_a_refused_sign_in_is_told_from_other_errors(words, outcome):
    assert with_sign_in_noticed(Ended(Outcome.ERROR, words)) == Ended(outcome, words)
