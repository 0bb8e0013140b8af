"""Sending and reading messages across dropped connections."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator, Callable

from golutra_py.client.connection import Client
from golutra_py.protocol.attention import ListAttention
from golutra_py.protocol.errors import (
    ConnectionLostError,
    EngineNotRunningError,
    EngineUnavailableError,
    ForbiddenError,
    NotFoundError,
    UnreachableError,
)
from golutra_py.protocol.events import (
    ConversationRemoved,
    Event,
    MemberChanged,
    MemberRemoved,
    MessageChanged,
    MessagesRemoved,
)
from golutra_py.protocol.handshake import is_member
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId
from golutra_py.protocol.locations import engine_file
from golutra_py.protocol.models import Member, Message
from golutra_py.protocol.requests import GetThread, ListMessages, Request, Result, SendMessage

_PAGE = 400
_PAUSES_S = (0.1, 0.1)  # between attempts on this machine
_FAR_PAUSES_S = (0.1, 0.2, 0.5, 1, 2, 4, 8, 15, 15, 15)
_CHANGES_POLL_S = 0.02
_IN_DOUBT = "The message may have been stored. Look at the history before you send it again."


async def send_once(client: Client, request: SendMessage) -> Message:
    """Send a message across dropped connections. Its key keeps the engine from storing it twice."""
    with contextlib.suppress(ConnectionLostError, UnreachableError):
        return await client.call(request)
    try:
        return await call_repeatedly(client, request)
    except EngineUnavailableError as error:
        raise EngineUnavailableError(f"{error}\n{_IN_DOUBT}") from error


async def call_repeatedly(client: Client, request: Request[Result]) -> Result:
    """Repeat a request while the connection drops, for about a minute if it is to another machine.

    The request must only read, or carry a key: the engine may have acted on an attempt whose answer was lost.
    """
    for pause in _FAR_PAUSES_S if client.far else _PAUSES_S:
        with contextlib.suppress(ConnectionLostError, UnreachableError):
            return await client.call(request)
        await asyncio.sleep(pause)
    return await client.call(request)


async def wait_until_settled(
    client: Client, message_id: MessageId, on_member: Callable[[Member], None] | None = None
) -> None:
    """Wait until every delivery of the message has ended, or the message is deleted.

    `on_member` hears of each recipient who waits for the user already, and then of every change to a recipient.
    This outlasts a cut link and a crash of the engine, but does not bring back one that was stopped on purpose.
    """
    was_found = False
    while True:
        try:
            async with client.events() as events:
                while True:
                    message, *_ = await client.call(GetThread(message_id=message_id))
                    was_found = True
                    if _is_settled(message):
                        return
                    recipients = {one.member_id for one in message.deliveries if not one.state.settled}
                    if on_member:
                        for member in await _waiting_for_user(client, recipients):
                            on_member(member)
                    while not _may_settle(event := await anext(events), message_id):
                        if on_member and isinstance(event, MemberChanged) and event.member.id in recipients:
                            on_member(event.member)
        except NotFoundError:
            if not was_found:
                raise
            return
        except (ConnectionLostError, UnreachableError):
            was_stopped = await _was_stopped(client)
            client.autostart = client.autostart and not was_stopped
            await asyncio.sleep(_PAUSES_S[0])


async def _waiting_for_user(client: Client, among: set[MemberId]) -> list[Member]:
    try:
        return [one.member for one in await client.call(ListAttention()) if one.member and one.member.id in among]
    except ForbiddenError:  # the caller is itself a member
        return []


async def _was_stopped(client: Client) -> bool:
    """Return whether the engine was stopped on purpose. For a far one, wait until its machine can be asked."""
    if not client.far:
        return is_member() or not engine_file().exists()
    pauses = itertools.chain(_FAR_PAUSES_S, itertools.repeat(_FAR_PAUSES_S[-1]))
    while True:
        try:
            await client.far.engine(start=False, patient=False)
        except EngineNotRunningError as error:
            return not error.crashed
        except (ConnectionLostError, UnreachableError):
            await asyncio.sleep(next(pauses))
        else:
            return False


async def wait_for_changes(client: Client, message_id: MessageId) -> None:
    """Wait until each finished reply to the message has its `changes`, or says why it has none."""
    thread = GetThread(message_id=message_id)
    while any(one.changes_pending and not one.streaming for one in await call_repeatedly(client, thread)):
        await asyncio.sleep(_CHANGES_POLL_S)


def _is_settled(message: Message) -> bool:
    return all(delivery.state.settled for delivery in message.deliveries)


def _may_settle(event: Event, message_id: MessageId) -> bool:
    """Return whether the event is a reason to read the message again. A removed member takes its chat with it."""
    if isinstance(event, MessageChanged):
        return event.message.id == message_id and _is_settled(event.message)
    return isinstance(event, MessagesRemoved | ConversationRemoved | MemberRemoved)


async def all_messages(client: Client, conversation_id: ConversationId, after: int = 0) -> AsyncIterator[Message]:
    """Yield the messages after the one with this id, oldest first. The engine reads a page while the last is used."""

    def ask(after: int) -> asyncio.Task[list[Message]]:
        return asyncio.create_task(client.call(ListMessages(conversation_id=conversation_id, after=after, limit=_PAGE)))

    reading = ask(after)
    try:
        while page := await reading:
            reading = ask(page[-1].id)
            await asyncio.sleep(0)  # lets the request go out
            for message in page:
                yield message
    finally:
        reading.cancel()


async def last_messages(client: Client, conversation_id: ConversationId, count: int) -> AsyncIterator[Message]:
    """Yield the last `count` messages, oldest first, holding one page at a time."""
    first_id, found = None, 0
    while found < count and (
        page := await client.call(
            ListMessages(conversation_id=conversation_id, before=first_id, limit=min(count - found, _PAGE))
        )
    ):
        first_id, found = page[0].id, found + len(page)
    if first_id is not None:
        async for message in all_messages(client, conversation_id, after=first_id - 1):
            yield message
            found -= 1
            if not found:
                return
