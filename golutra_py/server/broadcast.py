"""Hands events to every connected client without ever waiting for one."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from golutra_py.protocol.events import (
    Event,
    MemberRemoved,
    MessageChanged,
    ReplyGrew,
    WorkspaceCounted,
)
from golutra_py.protocol.ids import MemberId, WorkspaceId

BACKLOG_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Listener:
    """Who listens: the user, or a member."""

    member_id: MemberId | None = None  # None for the user, who hears every workspace
    workspace_id: WorkspaceId | None = None  # the member's
    view: Callable[[Event], Event | None] = lambda event: event  # leaves out what the member may not read there

    def heard(self, event: Event) -> Event | None:
        """Return the event as this listener hears it, or None if it does not."""
        if self.member_id is None:
            return event
        is_of_its_workspace = event.workspace_id == self.workspace_id and not isinstance(event, WorkspaceCounted)
        return self.view(event) if is_of_its_workspace else None


@dataclass
class _Frame:
    """An event and its JSON, which is made once for all listeners."""

    event: Event

    @cached_property
    def json(self) -> bytes:
        return self.event.model_dump_json().encode()


class Subscription:
    """The events that wait for one listener. Changes to one message merge, so a slow client gets less, not later.

    A merged event has the place of the first and the number of the last, so numbers rise only for each record.
    """

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._waiting: OrderedDict[object, _Frame] = OrderedDict()
        self._bytes = 0
        self._changed = asyncio.Event()
        self._ended = False

    def put(self, frame: _Frame) -> None:
        if self._ended or (event := self._listener.heard(frame.event)) is None:
            return
        if event is not frame.event:
            frame = _Frame(event)
        if self._bytes > BACKLOG_BYTES:
            self._waiting.clear()
            self._ended = True
        elif isinstance(event, MessageChanged):
            if growth := self._waiting.pop((ReplyGrew, event.message.id), None):
                self._bytes -= len(growth.json)
            self._queue(event.message.id, frame)
        elif isinstance(event, ReplyGrew):
            earlier = self._waiting.get(key := (ReplyGrew, event.message_id))
            if earlier and isinstance(earlier.event, ReplyGrew):
                frame = _Frame(event.after(earlier.event))
            self._queue(key, frame)
        else:
            self._queue(object(), frame)
            self._ended = isinstance(event, MemberRemoved) and event.member_id == self._listener.member_id
        self._changed.set()

    async def texts(self) -> AsyncIterator[str]:
        """Yield each event as JSON, until the listener has fallen too far behind or its member is removed."""
        while self._waiting or not self._ended:
            if not self._waiting:
                self._changed.clear()
                await self._changed.wait()
                continue
            _, frame = self._waiting.popitem(last=False)
            self._bytes -= len(frame.json)
            yield frame.json.decode()

    def _queue(self, key: object, frame: _Frame) -> None:
        """Add the frame, in the place of one that waits under the same key."""
        if replaced := self._waiting.get(key):
            self._bytes -= len(replaced.json)
        self._waiting[key] = frame
        self._bytes += len(frame.json)


class Broadcast:
    """Numbers each event, and gives it to every subscription."""

    def __init__(self) -> None:
        self.last_number = 0
        self._subscriptions: set[Subscription] = set()

    def publish(self, event: Event) -> None:
        self.last_number += 1
        frame = _Frame(event.model_copy(update={"number": self.last_number}))
        for subscription in self._subscriptions:
            subscription.put(frame)

    @contextmanager
    def subscribe(self, listener: Listener) -> Iterator[Subscription]:
        subscription = Subscription(listener)
        self._subscriptions.add(subscription)
        try:
            yield subscription
        finally:
            self._subscriptions.discard(subscription)
