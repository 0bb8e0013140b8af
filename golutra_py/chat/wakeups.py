"""The one way in which the chat reaches a member: it says that there is something new to look at."""

import asyncio

from golutra_py.protocol.ids import MemberId


class Wakeups:
    """A woken member runs only after the caller has yielded, and so after the transaction that is under way."""

    def __init__(self) -> None:
        self._events: dict[MemberId, asyncio.Event] = {}

    def register(self, member_id: MemberId) -> asyncio.Event:
        return self._events.setdefault(member_id, asyncio.Event())

    def unregister(self, member_id: MemberId) -> None:
        del self._events[member_id]

    def wake(self, member_id: MemberId) -> None:
        if event := self._events.get(member_id):
            event.set()
