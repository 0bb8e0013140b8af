"""What the chat says when a model's API holds a turn up, a limit ends it, or the user refuses a request."""

import time
from dataclasses import replace

import pytest

from golutra_py.agents import reports
from golutra_py.agents.observations import Ended, Noted, Outcome
from golutra_py.protocol.errors import RefusedError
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
