"""A bounded stretch of one conversation's messages."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QObject, Signal

from golutra_py.client.replica import Read
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.events import Event, MessageChanged, MessagesRemoved, ReplyGrew
from golutra_py.protocol.ids import ConversationId, MessageId
from golutra_py.protocol.models import Message
from golutra_py.protocol.requests import ListMessages

PAGE = 60
MOST_KEPT = 300


class History(QObject):
    """Holds the loaded part of a conversation.

    `messages` has no gaps and is ordered by id. Pages load at either end; the end far from the reader is dropped.

    Signals:
        reloaded: `messages` was replaced.
        changed: messages came, went or were replaced by newer versions.
    """

    reloaded = Signal()
    changed = Signal()

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self.conversation_id: ConversationId | None = None
        self.messages: list[Message] = []
        self.has_older = self.has_newer = False
        self.loaded = False
        self.reading: MessageId | None = None  # the id at the top of the view; None at the live end
        self._fetch: asyncio.Task[None] | None = None
        self._replica = mirror.replica(self._on_event)

    @property
    def fetching(self) -> bool:
        return self._fetch is not None and not self._fetch.done()

    @property
    def is_apart(self) -> bool:
        """Whether its messages were given to `hold_only`."""
        return self.loaded and self.conversation_id is None

    def index(self, message_id: int) -> int:
        """Where that message is, or would be."""
        return bisect_left(self.messages, message_id, key=lambda message: message.id)

    def holds(self, message_id: MessageId) -> bool:
        index = self.index(message_id)
        return index < len(self.messages) and self.messages[index].id == message_id

    def open(self, conversation_id: ConversationId, around: MessageId | None = None) -> None:
        """Loads the messages around an id, or the latest."""
        if conversation_id != self.conversation_id:
            self.conversation_id, self.messages, self.loaded = conversation_id, [], False
            self.has_older = self.has_newer = False
            self.changed.emit()
        self._start(lambda: self._reload(around))

    def hold_only(self, messages: list[Message]) -> None:
        """Hold these messages, which are in no conversation now, so that no event changes them."""
        self.messages, self.loaded = messages, True
        self.reloaded.emit()

    def load_older(self) -> None:
        if self.has_older and not self.fetching:
            self._start(self._prepend)

    def load_newer(self) -> None:
        if self.has_newer and not self.fetching:
            self._start(self._append)

    def _start(self, fetch: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if self._fetch:
            self._fetch.cancel()
        self._fetch = self._mirror.spawn(fetch())

    async def _page(self, read: Read, *, before: int | None = None, after: int | None = None) -> list[Message]:
        assert self.conversation_id is not None
        return await read(ListMessages(conversation_id=self.conversation_id, before=before, after=after, limit=PAGE))

    async def _reload(self, around: MessageId | None) -> None:
        with self._replica.reading() as read:
            older = await self._page(read, before=around)
            newer = [] if around is None else await self._page(read, after=around - 1)
            self.messages, self.loaded, self.reading = older + newer, True, around
            self.has_older, self.has_newer = len(older) == PAGE, len(newer) == PAGE
        self._finish_fetch()
        self.reloaded.emit()

    async def _prepend(self) -> None:
        with self._replica.reading(whole=False) as read:
            page = await self._page(read, before=self.messages[0].id)
            self.messages[:0] = page
            self.has_older = len(page) == PAGE
        self._finish_fetch()
        self.changed.emit()

    async def _append(self) -> None:
        with self._replica.reading(whole=False) as read:
            page = await self._page(read, after=self.messages[-1].id)
            self.messages += page
            self.has_newer = len(page) == PAGE
        self._finish_fetch()
        self.changed.emit()

    def _finish_fetch(self) -> None:
        if self._fetch is asyncio.current_task():  # an event that was applied again may have begun another
            self._fetch = None
            self._trim()

    def _on_event(self, event: Event) -> None:
        match event:
            case MessageChanged(message=message) if message.conversation_id == self.conversation_id and self.loaded:
                self._merge(message)
                if not self.fetching:  # a page in flight must still join the end that it was asked for
                    self._trim()
            case ReplyGrew(message_id=message_id) if self.holds(message_id):
                index = self.index(message_id)
                self.messages[index] = event.applied_to(self.messages[index])
            case MessagesRemoved(conversation_id=self.conversation_id):
                self.messages = [each for each in self.messages if not event.first_id <= each.id <= event.last_id]
                if not self.messages:
                    self.has_older = self.has_newer = False
                    self.open(event.conversation_id)
                elif self.fetching:  # its page may have been asked for at an end that has gone
                    self.open(event.conversation_id, self.reading)
            case _:
                return
        self.changed.emit()

    def _merge(self, message: Message) -> None:
        index = self.index(message.id)
        if self.holds(message.id):
            self.messages[index] = message
        elif not ((index == 0 and self.has_older) or (index == len(self.messages) and self.has_newer)):
            self.messages.insert(index, message)

    def _trim(self) -> None:
        if len(self.messages) <= MOST_KEPT:
            return
        if self.reading is None or self.index(self.reading) > len(self.messages) // 2:
            del self.messages[:-MOST_KEPT]
            self.has_older = True
        else:
            del self.messages[MOST_KEPT:]
            self.has_newer = True
