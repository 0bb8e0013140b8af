"""A bounded stretch of one conversation's messages."""

import asyncio
from bisect import bisect_left
from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtCore import QObject, Signal

from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.events import MessagesRemoved, ReplyGrew
from golutra_py.protocol.records import Message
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
        self.conversation_id: int | None = None
        self.messages: list[Message] = []
        self.has_older = self.has_newer = False
        self.loaded = False
        self.reading: int | None = None  # the id at the top of the view; None at the live end
        self._fetch: asyncio.Task[None] | None = None
        # By message id, the events since the fetch began, which may be newer than its result.
        self._overtaking: dict[int, Message | ReplyGrew] = {}
        mirror.message_changed.connect(self._on_message_changed)
        mirror.reply_grew.connect(self._on_reply_grew)
        mirror.messages_removed.connect(self._on_messages_removed)

    @property
    def fetching(self) -> bool:
        return self._fetch is not None and not self._fetch.done()

    def index(self, message_id: int) -> int:
        """Where that message is, or would be."""
        return bisect_left(self.messages, message_id, key=lambda message: message.id)

    def holds(self, message_id: int) -> bool:
        index = self.index(message_id)
        return index < len(self.messages) and self.messages[index].id == message_id

    def open(self, conversation_id: int, around: int | None = None) -> None:
        """Loads the messages around an id, or the latest."""
        if conversation_id != self.conversation_id:
            self.conversation_id, self.messages, self.loaded = conversation_id, [], False
            self.has_older = self.has_newer = False
            self.changed.emit()
        self._start(lambda: self._reload(around))

    def load_older(self) -> None:
        if self.has_older and not self.fetching:
            self._start(self._prepend)

    def load_newer(self) -> None:
        if self.has_newer and not self.fetching:
            self._start(self._append)

    def _start(self, fetch: Callable[[], Coroutine[Any, Any, None]]) -> None:
        if self._fetch:
            self._fetch.cancel()
        self._overtaking = {}
        self._fetch = self._mirror.spawn(fetch())

    async def _page(self, *, before: int | None = None, after: int | None = None) -> list[Message]:
        assert self.conversation_id is not None
        request = ListMessages(conversation_id=self.conversation_id, before=before, after=after, limit=PAGE)
        return await self._mirror.call(request)

    async def _reload(self, around: int | None) -> None:
        older = await self._page(before=around)
        newer = [] if around is None else await self._page(after=around - 1)
        self.messages, self.loaded, self.reading = older + newer, True, around
        self.has_older, self.has_newer = len(older) == PAGE, len(newer) == PAGE
        self._finish_fetch()
        self.reloaded.emit()

    async def _prepend(self) -> None:
        page = await self._page(before=self.messages[0].id)
        self.messages[:0] = page
        self.has_older = len(page) == PAGE
        self._finish_fetch()
        self.changed.emit()

    async def _append(self) -> None:
        page = await self._page(after=self.messages[-1].id)
        self.messages += page
        self.has_newer = len(page) == PAGE
        self._finish_fetch()
        self.changed.emit()

    def _finish_fetch(self) -> None:
        for change in self._overtaking.values():
            if isinstance(change, Message):
                self._merge(change)
            elif self.holds(change.message_id):
                self._grow(change)
        self._overtaking, self._fetch = {}, None
        self._trim()

    def _on_message_changed(self, message: Message) -> None:
        if message.conversation_id != self.conversation_id:
            return
        if self.fetching:
            self._overtaking[message.id] = message
        if self.loaded:
            self._merge(message)
            if not self.fetching:  # a page in flight must still join the end that it was asked for
                self._trim()
            self.changed.emit()

    def _on_reply_grew(self, grown: ReplyGrew) -> None:
        if grown.conversation_id != self.conversation_id:
            return
        if self.fetching:
            match self._overtaking.get(grown.message_id):
                case Message() as message:
                    self._overtaking[grown.message_id] = grown.applied_to(message)
                case earlier:
                    self._overtaking[grown.message_id] = grown.after(earlier) if earlier else grown
        if self.holds(grown.message_id):
            self._grow(grown)
            self.changed.emit()

    def _grow(self, grown: ReplyGrew) -> None:
        index = self.index(grown.message_id)
        self.messages[index] = grown.applied_to(self.messages[index])

    def _on_messages_removed(self, removed: MessagesRemoved) -> None:
        if removed.conversation_id == self.conversation_id:
            self.messages = [each for each in self.messages if not removed.first_id <= each.id <= removed.last_id]
            self.has_older = self.has_newer = False
            self.changed.emit()
            self.open(removed.conversation_id)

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
