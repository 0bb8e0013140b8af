"""Deletes cleared messages and their attachments and shrinks the file, in steps too short for anyone to wait on."""

import asyncio
import contextlib
import logging
import re
import time
from pathlib import Path

from golutra_py.protocol.attachment_copies import delete_attachment
from golutra_py.protocol.ids import ConversationId
from golutra_py.storage.store import Store

log = logging.getLogger(__name__)

_MESSAGES_A_STEP = 100
_INDEX_PAGES_A_STEP = 4
_FREE_PAGES_A_STEP = 200
_LARGE_CHAT = 10_000  # messages
_PAUSE_S = 0.002  # lets the requests that came meanwhile run to their end
_UNSENT_ATTACHMENT_S = 24 * 3600
_COPY_KEPT_S = 30 * 24 * 3600
_LOG_TRIES = 500


class Eraser:
    """Deletes cleared messages and their attachments, in short steps.

    Each attachment has a folder of its own in `attachments`, and a message names it by its path.
    """

    def __init__(self, store: Store, attachments: Path) -> None:
        self._store = store
        self._attachments = attachments
        self._attachment_name = re.compile(rf"{re.escape(attachments.name)}[/\\](\w+)")

    async def run(self) -> None:
        """Finish what the last engine left, and then erase after each clear, and once a day."""
        while True:
            self._store.cleared.grew.clear()
            try:
                await self._store.save(self.erase)
            except OSError as error:
                log.warning("Unused attachments could not be deleted: %s", error)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_UNSENT_ATTACHMENT_S):
                    await self._store.cleared.grew.wait()

    async def erase(self) -> None:
        attached: set[str] = set()
        database, has_work = self._store.database, self._store.cleared.first() is not None
        database.delete_copies(older_than_s=_COPY_KEPT_S)
        while cleared := self._store.cleared.first():
            if self._store.cleared.hidden_ids(*cleared, after=0, limit=1):
                database.delete_copies()
            attached |= await self._erase_most_of(*cleared)
        while database.release_free_pages(_FREE_PAGES_A_STEP):
            await asyncio.sleep(_PAUSE_S)
        for _ in range(_LOG_TRIES * has_work):
            if database.empty_log():
                break
            await asyncio.sleep(_PAUSE_S)
        await self._delete_unused_attachments(attached)

    async def _erase_most_of(self, conversation_id: ConversationId, up_to: int) -> set[str]:
        """Erase a conversation's hidden messages and their words, and return the attachments that they named.

        SQLite ends a step of merging its index only when it has written enough, so with nothing left to write it
        would do all in one. Of a large chat, each pass therefore leaves every tenth message for the next.
        """
        cleared, after = self._store.cleared, 0
        attached: set[str] = set()
        is_large = len(cleared.hidden_ids(conversation_id, up_to, after=0, limit=_LARGE_CHAT)) == _LARGE_CHAT
        while ids := cleared.hidden_ids(conversation_id, up_to, after=after, limit=_MESSAGES_A_STEP):
            texts = cleared.erase([one for place, one in enumerate(ids) if place % 10 or not is_large])
            attached.update(name for text in texts for name in self._attachment_name.findall(text))
            after = ids[-1]
            await asyncio.sleep(_PAUSE_S)
        while after and self._store.search.compact(_INDEX_PAGES_A_STEP):
            await asyncio.sleep(_PAUSE_S)
        if not is_large:
            cleared.remove(conversation_id, up_to)
        return attached

    async def _delete_unused_attachments(self, of_erased_messages: set[str]) -> None:
        """Delete those that no message or draft names. A new one may be about to be sent, so it gets a day."""
        for folder in list(self._attachments.iterdir()):
            if folder.name in of_erased_messages or time.time() - folder.stat().st_mtime > _UNSENT_ATTACHMENT_S:
                in_a_message = await self._store.search.newest(folder.name, 1)
                if not in_a_message and not self._store.conversations.any_draft_contains(folder.name):
                    await asyncio.to_thread(delete_attachment, folder)
