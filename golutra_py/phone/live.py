"""The stream that tells an open page when to read itself again. It carries no content."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from golutra_py.phone.desk import Desk
from golutra_py.phone.keys import Keys
from golutra_py.protocol import events

_GAP_S = 0.25
_AT_LEAST_EVERY_S = 25  # so a proxy keeps the stream, and the page can tell a dead one


def topic_of(event: events.Event) -> str | None:
    match event:
        case events.MessageChanged():
            return f"chat-{event.message.conversation_id}"
        case events.ReplyGrew() | events.MessagesRemoved() | events.ConversationRemoved():
            return f"chat-{event.conversation_id}"
        case events.TaskChanged():
            return f"task-{event.task.id}"
        case events.MemberChanged() | events.MemberRemoved():
            return "members"
        case events.ConversationChanged() | events.WorkspaceCounted():
            return "chats"
        case events.AttentionChanged():
            return "attention"
    return None


class Live:
    def __init__(self, desk: Desk, keys: Keys) -> None:
        self._desk = desk
        self._keys = keys

    async def stream(self, request: Request) -> Response:
        topics = {"attention", *request.query_params.get("follows", "").split()}
        headers = {"X-Accel-Buffering": "no"}  # or nginx holds it back
        return StreamingResponse(self._signs(request.state.session, topics), 200, headers, "text/event-stream")

    async def _signs(self, session: str, topics: set[str]) -> AsyncIterator[str]:
        """Yield a sign at once, for what the page has missed, and then after changes, while the session lasts."""
        stirred = asyncio.Event()

        async def hear() -> None:
            async for event in self._desk.events():
                if isinstance(event, events.PhoneChanged) or topic_of(event) in topics:
                    stirred.set()
            stirred.set()

        hearing = asyncio.create_task(hear())
        try:
            await asyncio.sleep(0)  # it listens before the page reads
            while self._keys.admits(session) and not hearing.done():
                stirred.clear()
                yield "retry: 1000\ndata: changed\n\n"
                await asyncio.sleep(_GAP_S)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_AT_LEAST_EVERY_S):
                        await stirred.wait()
        finally:
            hearing.cancel()
