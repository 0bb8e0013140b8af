"""What the next engine makes of the turns and queues that a killed one left."""

import pytest

from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.reports import Finished, Progress, Reply
from golutra_py.protocol.phrases import Phrase, english

WHOLE, BEGUN = Finished(Reply("whole"), Ended(Outcome.DONE)), Finished(Reply(), Ended(Outcome.EXITED))


@pytest.mark.parametrize(
    ("accepted", "record", "state", "replies"),
    [
        (False, None, "uncertain", []),
        (False, WHOLE, "answered", [("whole", "")]),
        (True, WHOLE, "answered", [("whole", "")]),
        (True, BEGUN, "failed", [("streamed", Phrase.ENGINE_STOPPED)]),
        (True, None, "failed", [("streamed", Phrase.ENGINE_STOPPED)]),
    ],
)
async def test_an_open_turn_ends_as_its_record_shows_and_is_never_typed_again(office, accepted, record, state, replies):
    ada = await office.add("ada", None)
    ada.accepts = accepted
    first, _ = await office.send("ada", "one"), await office.send("ada", "two")
    if accepted:
        ada.report(Progress(Reply("streamed")))
    await office.rest()
    await office.kill()

    office.open()
    office.runner("ada").record = record
    await office.rest()
    assert office.delivery(first).state == state
    assert [(one.text_or_notice, english(one.notice)) for one in office.store.messages.replies_to(first.id)] == replies
    assert office.runner("ada").prompts == ["[ann]: two"]


async def test_a_chain_goes_on_and_a_post_of_the_killed_turn_is_not_handed_on_again(office):
    await office.add("ada", None)
    await office.add("bob")
    await office.send("#general", "@ada go")
    await office.send("#general", "@bob look", by="ada")
    await office.kill()

    office.open()
    office.runner("ada").record = Finished(Reply("As I said:\n@bob look"), Ended(Outcome.DONE))
    await office.rest()
    assert (office.runner("bob").prompts, office.runner("ada").prompts[0][:21]) == ([], "[bob in #general]: ok")


@pytest.mark.parametrize(("end", "status"), [("kill", "online"), ("close", "offline")])
async def test_only_a_crash_starts_idle_members_again(office, end, status):
    await office.add("ada")
    await getattr(office, end)()
    office.open()
    await office.rest()
    assert office.member("ada").status == status


async def test_a_queue_outlasts_a_stop_of_the_engine(office):
    await office.add("ada", None)
    running, waiting = await office.send("ada", "one"), await office.send("ada", "two")
    await office.close()
    office.open()
    await office.rest()
    assert (office.delivery(running).reason, office.delivery(waiting).state) == (
        Phrase.ENGINE_STOPPED.code(),
        "answered",
    )
