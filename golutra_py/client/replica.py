"""Orders the answers and the events from which a client keeps its copy of some records."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

from golutra_py.client.connection import Answer
from golutra_py.protocol.events import Event
from golutra_py.protocol.requests import Request, Result


class Read(Protocol):
    async def __call__(self, request: Request[Result]) -> Result: ...


class Replica:
    """Decides which events to `apply` to a copy of the engine's records.

    Answers and events travel apart, so either may overtake the other. An event that a reading already includes is
    dropped, and one that came during a reading but is newer is applied again after it.
    """

    def __init__(
        self, answer_to: Callable[[Request[Any]], Awaitable[Answer[Any]]], apply: Callable[[Event], None]
    ) -> None:
        self._answer_to = answer_to
        self._apply = apply
        self._last_included = 0
        self._heard_by_reading: dict[object, list[Event]] = {}

    def hear(self, event: Event) -> None:
        for heard in self._heard_by_reading.values():
            heard.append(event)
        if _is_after(event, self._last_included):
            self._apply(event)

    def start_over(self) -> None:
        """Forget the numbers, after a reconnection: a new engine counts from 1."""
        self._last_included = 0

    @contextmanager
    def reading(self, *, whole: bool = True) -> Iterator[Read]:
        """Yield a function that makes requests. The block puts their results into the copy.

        Unless it replaces the `whole` copy, the rest still needs the events that these results include.
        """
        last_events: list[int] = []

        async def read(request: Request[Result]) -> Result:
            answer: Answer[Result] = await self._answer_to(request)
            last_events.append(answer.last_event)
            return answer.result

        heard = self._heard_by_reading[read] = []
        try:
            yield read
        finally:
            del self._heard_by_reading[read]
        last_included = min(last_events, default=0)
        if whole:
            self._last_included = last_included
        for event in heard:
            if _is_after(event, last_included):
                self._apply(event)


def _is_after(event: Event, number: int) -> bool:
    return event.number is None or event.number > number
