"""What the user has written and not yet sent."""

import asyncio
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.outbox import Outbox, Outgoing
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.ids import ConversationId
from golutra_py.protocol.requests import SaveDraft

SAVE_AFTER_MS = 400


class Drafts(QObject):
    """Keeps each conversation's draft in the engine, and moves it to the outbox and back.

    Signals:
        returned(conversation id, note): a message is part of the draft again. The note says why, and may be empty.
    """

    returned = Signal(int, str)

    def __init__(self, mirror: Mirror, preferences: Preferences) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        self._stored_as = mirror.preference_key("unsaved_drafts")
        left_over: dict[str, str] = preferences.get(self._stored_as, {})
        self._texts = {ConversationId(int(key)): text for key, text in left_over.items()}
        self._unsaved = set(self._texts)
        self._in_doubt: dict[tuple[int, str], Outgoing] = {}  # taken back, by conversation id and text
        self._turn = asyncio.Lock()
        self._timer = QTimer(self, singleShot=True, interval=SAVE_AFTER_MS)
        self._timer.timeout.connect(self._save_soon)
        self.outbox = Outbox(mirror, preferences)
        self.outbox.refused.connect(self._on_refused)
        mirror.synced.connect(self._save_soon)

    def text(self, conversation_id: ConversationId) -> str:
        stored = self._mirror.conversations.get(conversation_id)
        return self._texts.get(conversation_id, stored.draft if stored else "")

    def edit(self, conversation_id: ConversationId, text: str) -> None:
        if text != self.text(conversation_id):
            self._texts[conversation_id] = text
            self._unsaved.add(conversation_id)
            self._timer.start()

    def send(self, conversation_id: ConversationId, *, command: bool = False) -> None:
        text = self.text(conversation_id)
        message = Outgoing(conversation_id=conversation_id, text=text, command=command)
        if (doubted := self._in_doubt.pop((conversation_id, text), None)) and doubted.command == command:
            message.key, message.may_have_arrived = doubted.key, True
        self.outbox.add(message)
        self.edit(conversation_id, "")
        self._save_soon()

    def take_back(self, message: Outgoing) -> None:
        """Make a waiting message part of the draft again, unless it is being sent at this moment."""
        if message in self.outbox.messages and message is not self.outbox.under_way:
            self.outbox.remove([message])
            note = ""
            if message.may_have_arrived:
                self._in_doubt[message.conversation_id, message.text] = message
                note = self.tr("It may have arrived before the link broke. If so, it will show in the chat.")
            self._return([message], note)

    async def flush(self) -> None:
        await self.outbox.flush()
        async with self._turn:
            for conversation_id in self._unsaved & self._mirror.conversations.keys():
                text = self._texts[conversation_id]
                await self._mirror.call(SaveDraft(conversation_id=conversation_id, text=text))
                if text == self._texts[conversation_id]:
                    self._unsaved.discard(conversation_id)

    def keep_unsaved(self) -> None:
        """Keep drafts on this computer.

        Before the window closes: what the engine could not take waits for the next window.
        """
        self._timer.stop()
        self._preferences.set(self._stored_as, {key: self._texts[key] for key in self._unsaved})

    def _on_refused(self, messages: list[Outgoing], error: RefusedError) -> None:
        note = self.tr("Not sent. {reason}").format(reason=worded_error(error))
        self._return(messages, note)
        if isinstance(error, NotFoundError) or messages[0].conversation_id not in self._mirror.conversations:
            copy = partial(QApplication.clipboard().setText, self.text(messages[0].conversation_id))
            self._mirror.advised.emit(note, self.tr("Copy the message"), copy)  # its draft may never be seen

    def _return(self, messages: list[Outgoing], note: str) -> None:
        conversation_id = messages[0].conversation_id
        texts = [*(each.text for each in messages), self.text(conversation_id)]
        self.edit(conversation_id, "\n".join(filter(None, texts)))
        self.returned.emit(conversation_id, note)

    def _save_soon(self) -> None:
        self._mirror.spawn(self.flush())
