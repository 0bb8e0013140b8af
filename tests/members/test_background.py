"""Background work reports under the message that caused it, and to the teammate who asked."""

import pytest

from golutra_py.agents import reports
from golutra_py.agents.observations import Ended, JobEnded, JobStarted, Outcome
from golutra_py.protocol import requests
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase
from tests.rig.scripted_runner import in_order


async def start_work(office, name, *kinds):
    """End the member's open turn with "Started", and with work called w0, w1 and so on still running."""
    runner = office.runner(name)
    for number, kind in enumerate(kinds):
        runner.report(JobStarted(BackgroundJob(id=f"w{number}", kind=kind, description="tests")))
    runner.finish("Started")
    await office.rest()


def replies(office, message):
    return [reply.text for reply in office.store.messages.replies_to(message.id)]


async def test_an_agents_report_is_a_further_reply_and_the_queue_goes_on_meanwhile(office):
    ada = await office.add("ada", in_order(None, "other"))
    message = await office.send("#general", "@ada go")
    await start_work(office, "ada", "agent")
    member = office.member("ada")
    assert (member.status, str(member.detail), member.background[0].description) == (
        "working",
        f"{Phrase.IN_BACKGROUND}\ntests",
        "tests",
    )
    assert (office.delivery(message).state, office.delivery(message).reason) == (
        "delivered",
        Phrase.IN_BACKGROUND.code(),
    )
    assert office.delivery(await office.send("ada", "meanwhile")).state == "answered"

    ada.report_on("w0", "Result")
    await office.rest()
    assert office.flow("#general") == [("ann", "@ada go", "ada answered"), ("ada", "Started"), ("ada", "Result")]
    assert (replies(office, message), office.member("ada").status) == (["Started", "Result"], "online")
    turn = office.store.turns.last_of(member.id)
    assert (turn.cause, turn.parent_id, office.count("background")) == ("background", 1, 0)


async def test_the_asker_gets_each_report_and_not_the_word_that_it_started(office):
    ada = await office.add("ada", in_order("@bob go", "Half", "Whole"))
    bob = await office.add("bob", None)
    await office.send("#general", "@ada go")
    await start_work(office, "bob", "agent", "agent")
    for number, text in enumerate(("First", "Second")):
        assert office.delivery(office.history("#general")[1]).state == "delivered"
        bob.report_on(f"w{number}", text)
        await office.rest()
    assert [prompt.partition("\n")[0].partition(": ")[2] for prompt in ada.prompts[1:]] == ["First", "Second"]
    assert office.delivery(office.history("#general")[1]).state == "answered"


async def test_a_shell_holds_nothing_and_its_late_report_goes_the_whole_way_back(office):
    ada = await office.add("ada", in_order("@bob go", "Fine", "Pity"))
    await office.add("bob", in_order("@cy go", "It runs", "It crashed"))
    cy = await office.add("cy", None)
    await office.send("#general", "@ada go")
    await start_work(office, "cy", "shell")
    assert (office.member("cy").status, len(office.member("cy").background)) == ("online", 1)
    assert office.flow("#general")[-1] == ("ada", "Fine")
    cy.report_on("w0", "The server exited")
    await office.rest()
    assert ada.prompts[-1].startswith("[bob in #general]: It crashed")


async def test_a_report_within_another_turn_still_reaches_the_first_message_and_its_asker(office):
    ada, bob = await office.add("ada", in_order("@bob go", "Done")), await office.add("bob", None)
    await office.send("#general", "@ada go")
    await start_work(office, "bob", "agent")
    await office.send("bob", "other")
    bob.report(JobEnded("w0"))
    bob.finish("Both")
    await office.rest()
    assert ada.prompts[1].endswith("]: Both")
    assert Phrase.BACKGROUND_ABSORBED.code(name="bob") in [one.notice for one in office.history("#general")]


async def test_a_report_that_gets_in_before_our_message_is_not_its_reply(office):
    ada = await office.add("ada", None)
    first = await office.send("#general", "@ada go")
    await start_work(office, "ada", "agent")
    second = await office.send("ada", "other")
    ada.report(reports.ReportedBack("w0", reports.Finished(reports.Reply("Result"), Ended(Outcome.DONE))))
    ada.finish("Other")
    await office.rest()
    assert (replies(office, first), replies(office, second)) == (["Started", "Result"], ["Other"])
    assert [office.delivery(one).state for one in (first, second)] == ["answered"] * 2


async def test_stop_says_that_work_goes_on_and_its_report_is_shown_but_hands_nothing_on(office):
    ada, bob = await office.add("ada", None), await office.add("bob")
    message = await office.send("#general", "@ada go")
    await start_work(office, "ada", "agent")
    await office.call(requests.StopAll(workspace_id=office.workspace_id))
    await office.rest()
    assert office.history("#general")[-1].notice == Phrase.BACKGROUND_GOES_ON.code(name="ada")
    ada.report_on("w0", "@bob Result")
    await office.rest()
    assert (replies(office, message), bob.prompts) == (["Started", "@bob Result"], [])


async def test_stop_ends_the_work_where_the_cli_can(office):
    ada = await office.add("ada", None)
    ada.stop_background = lambda: ada.report(JobEnded("w0", wakes=False)) or True
    message = await office.send("ada", "go")
    await start_work(office, "ada", "agent")
    await office.control("ada", "interrupt")
    assert (office.delivery(message).state, office.member("ada").status) == ("cancelled", "online")
    assert len(office.history("ada")) == 2


@pytest.mark.parametrize("end", ["exit", "kill"])
async def test_nobody_waits_for_work_that_ended_with_its_program(office, end):
    await office.add("ada", in_order("@bob go", "Pity"))
    bob = await office.add("bob", None)
    await office.send("#general", "@ada go")
    await start_work(office, "bob", "agent")
    if end == "exit":
        bob.die()
    else:
        await office.kill()
        office.open()
    await office.rest()
    assert f"bob gave no answer. {Phrase.BACKGROUND_LOST}" in office.runner("ada").prompts[-1]
    assert office.member("bob").background == []


async def test_a_report_on_work_that_is_not_known_shows_in_the_direct_chat(office):
    ada = await office.add("ada")
    ada.report_on("unknown", "Result")
    await office.rest()
    assert office.flow("ada") == [("ada", "Result")]
