"""What the user has written and not yet sent."""

import asyncio

from PySide6.QtCore import QObject, QTimer, Signal

from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.requests import SaveDraft, SendMessage, UpdateConversation

SAVE_AFTER_MS = 400
_UNSAVED = "unsaved_drafts"


class Drafts(QObject):
    """Keeps each conversation's draft in the engine, and sends messages in order.

    Signals:
        refused(conversation id, reason): a message was not taken, and is part of the draft again.
    """

    refused = Signal(int, str)

    def __init__(self, mirror: Mirror, preferences: Preferences) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        left_over: dict[str, str] = preferences.get(mirror.preference_key(_UNSAVED), {})
        self._texts = {int(key): text for key, text in left_over.items()}
        self._unsaved = set(self._texts)
        self._outbox: list[SendMessage] = []
        self._new_leads: dict[int, int] = {}  # member ids, by conversation id
        self._in_doubt: SendMessage | None = None
        self._turn = asyncio.Lock()
        self._timer = QTimer(self, singleShot=True, interval=SAVE_AFTER_MS)
        self._timer.timeout.connect(self._save_soon)
        mirror.synced.connect(self._save_soon)

    def text(self, conversation_id: int) -> str:
        stored = self._mirror.conversations.get(conversation_id)
        return self._texts.get(conversation_id, stored.draft if stored else "")

    def edit(self, conversation_id: int, text: str) -> None:
        if text != self.text(conversation_id):
            self._texts[conversation_id] = text
            self._unsaved.add(conversation_id)
            self._timer.start()

    def send(self, conversation_id: int, *, command: bool = False, lead_id: int | None = None) -> None:
        """Send the draft, after making `lead_id` the channel's lead if that is given."""
        if lead_id:
            self._new_leads[conversation_id] = lead_id
        request = SendMessage(conversation_id=conversation_id, text=self.text(conversation_id), command=command)
        doubted, self._in_doubt = self._in_doubt, None
        if doubted and (doubted.conversation_id, doubted.text, doubted.command) == (
            conversation_id,
            request.text,
            command,
        ):
            request.key = doubted.key  # the engine may have stored it before the connection broke
        self._outbox.append(request)
        self.edit(conversation_id, "")
        self._mirror.spawn(self.flush())

    async def flush(self) -> None:
        async with self._turn:
            while self._outbox:
                conversation_id = self._outbox[0].conversation_id
                try:
                    if lead_id := self._new_leads.pop(conversation_id, None):
                        await self._mirror.call(UpdateConversation(conversation_id=conversation_id, lead_id=lead_id))
                    await self._mirror.call(self._outbox[0])
                    del self._outbox[0]
                except RefusedError as error:
                    self.refused.emit(self._take_back(), worded_error(error))
            for conversation_id in self._unsaved & self._mirror.conversations.keys():
                text = self._texts[conversation_id]
                await self._mirror.call(SaveDraft(conversation_id=conversation_id, text=text))
                if text == self._texts[conversation_id]:
                    self._unsaved.discard(conversation_id)

    def keep_unsaved(self) -> None:
        """Before the window closes: what the engine could not take waits for the next window."""
        while self._outbox:
            self._take_back()
        self._timer.stop()
        self._preferences.set(self._mirror.preference_key(_UNSAVED), {key: self._texts[key] for key in self._unsaved})

    def _take_back(self) -> int:
        """Returns the first message to the draft, with those behind it, which must not overtake it."""
        self._in_doubt = self._outbox[0]
        conversation_id = self._in_doubt.conversation_id
        texts = [each.text for each in self._outbox if each.conversation_id == conversation_id]
        self._outbox = [each for each in self._outbox if each.conversation_id != conversation_id]
        self.edit(conversation_id, "\n".join(filter(None, [*texts, self.text(conversation_id)])))
        return conversation_id

    def _save_soon(self) -> None:
        self._mirror.spawn(self.flush())
