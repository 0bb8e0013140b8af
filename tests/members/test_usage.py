"""Each call of a model is counted once, for the turn that made it."""

from golutra_py.agents.observations import Gauges, Spent
from golutra_py.protocol.records import Usage


async def test_a_reply_knows_its_tokens_also_when_a_call_is_repeated_late_or_replayed(office):
    ada = await office.add("ada", None)
    await office.send("ada", "one")
    for call in (Spent("a", "m", 100, 1), Spent("a", "m", 100, 10, 60)):
        ada.report(call)
    ada.finish("first")
    ada.report(Spent("late", "m", 200, 20))
    await office.send("ada", "two")
    for call in (Spent("a", "m", 100, 10, 60), Spent("b", "m", 5, 5, cost=0.25)):
        ada.report(call)
    ada.finish("second")
    await office.rest()
    assert [one.usage for one in office.history("ada") if one.author == "ada"] == [
        Usage(input_tokens=300, output_tokens=30, cached_tokens=60),
        Usage(input_tokens=5, output_tokens=5, cached_tokens=0, cost=0.25),
    ]


async def test_gauges_are_kept_until_the_cli_gives_new_ones(office):
    ada = await office.add("ada")
    assert (office.member("ada").model, office.member("ada").context_used) == (None, None)
    ada.report(Gauges(model="m", context_used=10, context_size=100))
    ada.report(Gauges(context_used=20))
    await office.close()
    office.open()
    member = office.member("ada")
    assert (member.model, member.context_used, member.context_size) == ("m", 20, 100)
