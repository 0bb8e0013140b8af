"""A message that must not wait joins the turn under way, and both then end with that turn."""

from dataclasses import replace

import pytest

from golutra_py.agents import reports
from golutra_py.agents.observations import Outcome, QuestionKind, ShownQuestion
from golutra_py.protocol import requests
from golutra_py.protocol.models import Option
from golutra_py.protocol.phrases import Phrase
from tests.rig.scripted_runner import BUSY

STEERABLE = replace(BUSY, steerable=True)


async def at_work(office, *, steers):
    ada = await office.add("ada", None)
    ada.steered = [] if steers else None
    first = await office.send("ada", "one")
    ada.set_state(STEERABLE if steers else BUSY)
    return ada, first


async def replies(office, message):
    return [one.text_or_notice for one in (await office.call(requests.GetThread(message_id=message.id)))[1:]]


@pytest.mark.parametrize(("outcome", "state"), [(Outcome.DONE, "answered"), (Outcome.ERROR, "failed")])
async def test_a_queued_message_goes_into_the_turn_past_the_others_and_ends_with_it(office, outcome, state):
    ada, first = await at_work(office, steers=True)
    waits, second = await office.send("ada", "waits"), await office.send("ada", "two")
    await office.control_delivery(second, "send_now")
    assert (ada.steered, office.delivery(second).state) == (["[ann]: two"], "sending")
    ada.report(reports.Steered(arrived=True))
    ada.finish("Both", outcome)
    await office.rest()
    assert [office.delivery(one).state for one in (first, second, waits)] == [state, state, "delivered"]
    assert await replies(office, first) == await replies(office, second) == ["Both"]


@pytest.mark.parametrize("end", ["report", "turn", "crash"])
async def test_one_that_is_not_seen_to_arrive_is_uncertain_and_not_typed_again(office, end):
    ada, _ = await at_work(office, steers=True)
    second = await office.send("ada", "two", now=True)
    if end == "crash":
        await office.kill()
        office.open()
    else:
        ada.report(reports.Steered(arrived=False)) if end == "report" else ada.finish("Only one")
    await office.rest()
    assert office.delivery(second).state == "uncertain"
    assert "[ann]: two" not in office.runner("ada").prompts


async def test_a_cli_that_cannot_steer_is_interrupted_and_both_end_with_the_next_turn(office):
    ada, first = await at_work(office, steers=False)
    await office.send("ada", "waits")
    second = await office.send("ada", "two", now=True)
    assert (ada.prompts[-1], office.delivery(first).state) == ("[ann]: two", "delivered")
    ada.finish("Both")
    await office.rest()
    assert [office.delivery(one).state for one in (first, second)] == ["answered"] * 2
    assert await replies(office, first) == [Phrase.STEERED, "Both"]


@pytest.mark.parametrize("steers", [True, False])
async def test_nothing_is_typed_or_interrupted_at_a_dialog(office, steers):
    ada, first = await at_work(office, steers=steers)
    ada.set_state(
        replace(BUSY, question=ShownQuestion(QuestionKind.PERMISSION, "rm -r"), obstacle=Phrase.PERMISSION.code())
    )
    second = await office.send("ada", "two", now=True)
    assert [office.delivery(one).state for one in (first, second)] == ["delivered", "queued"]
    assert not ada.steered


async def test_the_reason_for_a_refusal_follows_as_a_message_where_the_dialog_takes_none(office):
    ada = await office.add("ada", None)
    await office.send("#general", "@ada go")
    question = ShownQuestion(QuestionKind.PERMISSION, "rm -r", ("No",), options=(Option(label="No", effect="refuse"),))
    ada.set_state(replace(BUSY, question=question, question_id="d"))
    member_id = office.member("ada").id
    await office.call(requests.AnswerQuestion(member_id=member_id, question_id="d", choice=0, words="Use the bin"))
    ada.finish(outcome=Outcome.REFUSED)
    await office.rest()
    assert ada.prompts[1] == "[ann in #general]: Use the bin"


async def test_a_new_model_counts_as_soon_as_the_member_is_idle_and_it_keeps_its_memory(office):
    ada, first = await at_work(office, steers=False)
    ada.report(reports.ResumeIdChanged("abc"))
    member = office.member("ada")
    spec = member.spec.model_copy(update={"model": "big", "approval": "edits"})
    assert (await office.call(requests.UpdateMember(member_id=member.id, spec=spec, restart=True))).model == "big"
    second = await office.send("ada", "two")
    assert len(ada.launches) == 1
    ada.finish("done")
    await office.rest()
    assert [(one.model, one.approval, one.session_id) for one in ada.launches[1:]] == [("big", "edits", "abc")]
    assert [office.delivery(one).state for one in (first, second)] == ["answered", "delivered"]
