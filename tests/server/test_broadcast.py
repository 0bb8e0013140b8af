"""What a listener hears when it is slower than the engine."""

import asyncio
from datetime import UTC, datetime

import aiohttp
import pytest

from golutra_py.protocol.events import EVENT, MemberRemoved, MessageChanged, ReplyGrew, SessionRemoved
from golutra_py.protocol.limits import MESSAGE_BYTES
from golutra_py.protocol.records import Message, Step
from golutra_py.protocol.requests import SendMessage
from golutra_py.server.broadcast import BACKLOG_BYTES, Broadcast, Listener

LAST = SessionRemoved(session_id="last")


def changed(text, message_id=1, streaming=True):
    message = Message(
        id=message_id,
        conversation_id=1,
        author="ada",
        author_kind="member",
        member_id=1,
        text=text,
        streaming=streaming,
        steps=[],
        reply_to=None,
        created_at=datetime(2026, 1, 1, tzinfo=UTC),
        deliveries=[],
    )
    return MessageChanged(workspace_id=1, message=message)


def grew(text, *positions):
    steps = {position: Step(kind="tool", text=str(position)) for position in positions}
    return ReplyGrew(
        workspace_id=1, conversation_id=1, message_id=1, text=text, step_count=max(positions) + 1, steps=steps
    )


async def heard(listener, events, stored=None):
    """Return what the listener gets if it reads only after all events were published."""
    broadcast, received = Broadcast(), []
    with broadcast.subscribe(listener, lambda _: stored) as subscription:
        for event in (*events, LAST):
            broadcast.publish(event)
        async for text in subscription.texts():
            if (event := EVENT.validate_json(text)) == LAST:
                return received
            received.append(event)
    return [*received, "closed"]


async def test_increments_merge_and_follow_their_message():
    events = [changed("a"), grew("b", 0), grew("c", 1)]
    assert await heard(Listener(increments=True), events) == [changed("a"), grew("c", 0, 1)]


async def test_a_whole_message_supersedes_earlier_increments_but_not_later_ones():
    events = [grew("a", 0), changed("b"), grew("c", 1)]
    assert await heard(Listener(increments=True), events) == [changed("b"), grew("c", 1)]


async def test_a_listener_without_increments_gets_the_whole_message_once():
    events, stored = [changed("a"), grew("b", 0), grew("c", 1)], changed("as stored")
    assert await heard(Listener(), events, stored.message) == [stored]
    assert await heard(Listener(), events, None) == []
    assert await heard(Listener(), [*events, changed("d", streaming=False)]) == [changed("d", streaming=False)]


@pytest.mark.parametrize("increments", [False, True])
async def test_the_backlog_is_capped_by_bytes_and_not_by_count(increments):
    listener, large = Listener(increments), "x" * (BACKLOG_BYTES // 8)
    assert await heard(listener, [changed(large, number) for number in range(9)]) == ["closed"]
    assert await heard(listener, [changed(large)] * 20) == [changed(large)]
    assert len(await heard(listener, [SessionRemoved(session_id="small")] * 11_000)) == 11_000


async def test_a_member_hears_its_own_workspace_until_it_is_removed():
    own, foreign = (MemberRemoved(workspace_id=workspace_id, member_id=9) for workspace_id in (1, 2))
    itself = MemberRemoved(workspace_id=1, member_id=5)
    listener = Listener(member_id=5, workspace_id=1)
    assert await heard(listener, [foreign, own, itself, changed("later")]) == [own, itself, "closed"]


async def test_the_engine_closes_the_socket_of_a_listener_that_stopped_reading(bare_world):
    address, chat_id = bare_world.address(), bare_world.conversation("#general").id
    count = 2 * BACKLOG_BYTES // MESSAGE_BYTES  # the system's buffers take some
    async with (
        aiohttp.ClientSession(address["url"], headers={"Authorization": f"Bearer {address['token']}"}) as http,
        http.ws_connect("/v1/events") as socket,
    ):
        for _ in range(count):  # this blocks the loop, so nothing is read meanwhile
            bare_world.call(SendMessage(conversation_id=chat_id, text="x" * MESSAGE_BYTES, env={}))
        async with asyncio.timeout(30):
            assert len([frame async for frame in socket]) < count
