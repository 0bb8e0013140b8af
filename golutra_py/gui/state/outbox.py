"""The messages that the user has sent and the engine has not yet confirmed."""

import asyncio
import uuid
from contextlib import suppress

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.errors import EngineUnavailableError, RefusedError
from golutra_py.protocol.ids import ConversationId
from golutra_py.protocol.requests import SendMessage

RETRY_MS = 3000


class Outgoing(BaseModel):
    conversation_id: ConversationId
    text: str
    command: bool = False
    key: str = Field(default_factory=lambda: uuid.uuid4().hex)  # the engine stores each key once
    may_have_arrived: bool = False


_STORED = TypeAdapter(list[Outgoing])


class Outbox(QObject):
    """Sends one machine's messages in order whenever its link is up, and keeps them on the disk until then.

    Signals:
        changed: `messages` or `under_way` did.
        refused(list of Outgoing, RefusedError): the engine refused the first, and the others must not overtake it.
    """

    changed = Signal()
    refused = Signal(object, object)

    def __init__(self, mirror: Mirror, preferences: Preferences) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        self._stored_as = mirror.preference_key("outbox")
        self.messages: list[Outgoing] = []
        with suppress(ValidationError):
            self.messages = _STORED.validate_python(preferences.get(self._stored_as, []))
        self.under_way: Outgoing | None = None
        self._turn = asyncio.Lock()
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._flush_soon)
        mirror.link.changed.connect(self._flush_soon)
        mirror.closed.connect(self._retry.stop)

    def waiting_in(self, conversation_id: ConversationId) -> list[Outgoing]:
        return [each for each in self.messages if each.conversation_id == conversation_id]

    def add(self, message: Outgoing) -> None:
        self._keep([*self.messages, message])
        self._flush_soon()

    def remove(self, messages: list[Outgoing]) -> None:
        self._keep([each for each in self.messages if each not in messages])

    async def flush(self) -> None:
        async with self._turn:
            while self.messages and self._mirror.link.state is LinkState.UP:
                message = self.messages[0]
                try:
                    await self._send(message)
                except EngineUnavailableError:
                    self._retry.start()  # the link may stay up, if only this request was lost
                    return
                except RefusedError as error:
                    self.remove(held := self.waiting_in(message.conversation_id))
                    self.refused.emit(held, error)
                else:
                    self.remove([message])

    async def _send(self, message: Outgoing) -> None:
        self.under_way, message.may_have_arrived = message, True
        self._keep(self.messages)
        try:
            await self._mirror.call(SendMessage(**message.model_dump(exclude={"may_have_arrived"}), picks_lead=True))
        finally:
            self.under_way = None
            self.changed.emit()

    def _keep(self, messages: list[Outgoing]) -> None:
        self.messages = messages
        self._preferences.set(self._stored_as, _STORED.dump_python(messages) or None)
        self._preferences.flush()
        self.changed.emit()

    def _flush_soon(self) -> None:
        if self.messages:
            self._mirror.spawn(self.flush())
