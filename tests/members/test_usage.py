"""Each call of a model is counted once, for the turn that made it."""

import time

import pytest

from golutra_py.agents.observations import Gauges, Spent
from golutra_py.cli.usage import _cells
from golutra_py.protocol import requests
from golutra_py.protocol.models import Usage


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
    await office.until(lambda: not office.member("ada").busy)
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


async def spend(office, runner, *calls):
    await office.send("ada", "go")
    for call in calls:
        runner.report(call)
    runner.finish("done")
    await office.until(lambda: not office.member("ada").busy)
    return office.history("ada")[-1].usage


async def sums(office):
    return await office.call(requests.ListUsage(workspace_id=office.member("ada").workspace_id))


@pytest.mark.parametrize(
    ("call", "cost", "is_estimate"),
    [
        # $3 for a million of input, $0.30 if cached and $15 of output
        (Spent("a", "claude-sonnet-4-5-20250929", 100_000, 1000, 50_000), 0.18, True),
        (Spent("a", "anthropic/claude-sonnet-4-5", 100_000, 1000, 50_000), 0.18, True),
        (Spent("a", "my-proxy/claude-sonnet-4-5", 100_000, 1000, 50_000), 0.18, True),
        (Spent("a", "claude-sonnet-4-5", 100_000, 1000, 50_000, cost=0.5), 0.5, False),
        (Spent("a", "claude-sonnet-4-5", 10, 10, 500), None, False),
        (Spent("a", "home-made", 100, 10), None, False),
        (Spent("a", None, 100, 10), None, False),
        (Spent("a", "<synthetic>", 0, 0), 0, False),
    ],
)
async def test_cost_is_the_clis_or_else_an_estimate_or_else_unknown(office, call, cost, is_estimate):
    reply = await spend(office, await office.add("ada", None), call)
    [total] = await sums(office)
    assert (reply.cost, reply.cost_is_estimate) == (total.cost, total.cost_is_estimate) == (cost, is_estimate)


async def test_a_sum_with_an_unknown_part_keeps_the_known_part_and_days_end_where_the_client_says(office):
    await spend(office, await office.add("ada", None), Spent("a", "m", 100, 10, cost=0.5), Spent("b", "m", 1, 2, 1))
    [total] = await sums(office)
    assert (total.input_tokens, total.output_tokens, total.cached_tokens, total.cost) == (101, 12, 1, None)
    assert total.known_cost == 0.5
    assert "at least $0.50" in _cells(total)
    now = time.time()
    midnights = [now - 7200, now - 3600, now + 3600, now + 7200]
    [day] = await office.call(
        requests.ListUsageByDay(workspace_id=office.member("ada").workspace_id, midnights=midnights)
    )
    assert (day.day, day.input_tokens, day.cost, day.known_cost) == (1, 101, None, 0.5)


async def test_usage_outlives_a_cleared_chat_and_its_member(office):
    await spend(office, await office.add("ada", None), Spent("a", "m", 100, 10, cost=0.5))
    await office.call(requests.ClearConversation(conversation_id=office.history("ada")[0].conversation_id))
    assert [(one.input_tokens, one.cost) for one in await sums(office)] == [(100, 0.5)]
    await office.call(requests.ControlMember(member_id=office.member("ada").id, action="remove"))
    await office.add("ada")
    request = requests.ListUsageByDay(workspace_id=office.workspace_id, midnights=[0, 1, 2**40])
    assert [(one.day, one.input_tokens, one.cost) for one in await office.call(request)] == [(1, 100, 0.5)]
    assert [(one.member, one.input_tokens, one.cost) for one in await sums(office)] == [
        ("ada", 0, None),
        ("ada (removed)", 100, 0.5),
    ]
