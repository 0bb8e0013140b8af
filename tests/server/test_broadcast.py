"""What a listener hears when it is slower than the engine."""

import asyncio
from datetime import UTC, datetime

from websockets.asyncio.client import connect

from golutra_py.client.connection import Client
from golutra_py.protocol.events import EVENT, MemberRemoved, MessageChanged, ReplyGrew, SessionRemoved
from golutra_py.protocol.limits import MESSAGE_BYTES
from golutra_py.protocol.models import Message, Step
from golutra_py.protocol.requests import ListWorkspaces, SendMessage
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


async def heard_with_numbers(listener, events):
    """Return what the listener gets if it reads only after all events were published, and the number of each."""
    broadcast, received, numbers = Broadcast(), [], []
    with broadcast.subscribe(listener) as subscription:
        for event in (*events, LAST):
            broadcast.publish(event)
        async for text in subscription.texts():
            event = EVENT.validate_json(text)
            number, event.number = event.number, None
            if event == LAST:
                return received, numbers
            received.append(event)
            numbers.append(number)
    return [*received, "closed"], numbers


async def heard(listener, events):
    return (await heard_with_numbers(listener, events))[0]


async def test_increments_merge_and_follow_their_message():
    events = [changed("a"), grew("b", 0), grew("c", 1)]
    assert await heard(Listener(), events) == [changed("a"), grew("c", 0, 1)]


async def test_a_whole_message_supersedes_earlier_increments_but_not_later_ones():
    events = [grew("a", 0), changed("b"), grew("c", 1)]
    assert await heard(Listener(), events) == [changed("b"), grew("c", 1)]
    assert await heard(Listener(), [*events, changed("d", streaming=False)]) == [changed("d", streaming=False)]


async def test_a_merged_event_has_the_number_of_its_last_part():
    events = [changed("a"), changed("other", 2), changed("b"), grew("c", 0), grew("d", 1)]
    merged = [changed("b"), changed("other", 2), grew("d", 0, 1)]
    assert await heard_with_numbers(Listener(), events) == (merged, [3, 2, 5])


async def test_an_answer_includes_the_events_from_before_its_request(bare_world, become):
    become(bare_world)
    sending = SendMessage(conversation_id=bare_world.conversation("#general").id, text="hello", env={})
    async with Client() as client, client.events() as events:
        sent = await client.answer_to(sending)
        while not isinstance(event := await anext(events), MessageChanged):
            pass
        assert sent.last_event < event.number <= (await client.answer_to(ListWorkspaces())).last_event


async def test_the_backlog_is_capped_by_bytes_and_not_by_count():
    listener, large = Listener(), "x" * (BACKLOG_BYTES // 8)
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
    url, headers = address["url"].replace("http", "ws"), {"Authorization": f"Bearer {address['token']}"}
    async with connect(f"{url}/v1/events", additional_headers=headers, max_size=None, proxy=None) as socket:
        for _ in range(count):  # this blocks the loop, so nothing is read meanwhile
            bare_world.call(SendMessage(conversation_id=chat_id, text="x" * MESSAGE_BYTES, env={}))
        async with asyncio.timeout(30):
            assert len([frame async for frame in socket]) < count
