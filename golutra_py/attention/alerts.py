"""Sends an alert for each entry that has waited a while, and one when a board has finished.

An alert is a row until its service has taken it. Each service has a sender of its own, so one that is down delays
nothing else. What has been answered meanwhile is not sent.
"""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pydantic import ValidationError

from golutra_py.attention import services, wording
from golutra_py.attention.attention import Attention
from golutra_py.attention.boards import BoardWatch, board_news
from golutra_py.protocol import events
from golutra_py.protocol.alerts import AlertService
from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.translations import phrase_translator
from golutra_py.storage.alerts import ServiceFile, StoredService, UnsentAlert
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store

log = logging.getLogger(__name__)

WAIT_S = 30.0
GATHER_S = 10.0  # an alert waits this much longer for those that are due soon after it
PAUSES_S = (5.0, 15.0, 60.0, 300.0)  # after failures; the last one repeats
GIVE_UP_S = 24 * 3600
_LOOK_S = 1.0


@dataclass
class _Sender:
    """How the sending to one service stands."""

    job: asyncio.Task[None] | None = None
    failure: Code | None = None
    failures: int = 0
    next_try_at: float = 0


class Alerts:
    """The alert services, and what is on its way to them."""

    def __init__(
        self, store: Store, settings: SettingsFile, attention: Attention, link_to: Callable[[str | None], str | None]
    ) -> None:
        """`link_to` gives the phone page's address for an entry's key or the whole list, if there is a page."""
        self._store = store
        self._settings = settings
        self._attention = attention
        self._link_to = link_to
        self._file = ServiceFile(data_dir() / "alert-services.json")
        self._services: dict[str, StoredService] = {}
        try:
            self._services = {one.name: one for one in self._file.read()}
        except (OSError, ValidationError) as error:
            log.error("The alert services could not be read: %s", type(error).__name__)
        self._senders = {name: _Sender() for name in self._services}
        self._boards = BoardWatch(store)
        self._wakeup = asyncio.Event()
        attention.changed.connect(lambda _: self._wakeup.set())
        self._job = asyncio.create_task(self._run())

    @property
    def is_active(self) -> bool:
        """Whether an alert is not sent yet."""
        return bool(self._services and (self._unsent() or self._attention.unalerted()))

    def close(self) -> None:
        for job in (self._job, *(one.job for one in self._senders.values() if one.job)):
            job.cancel()

    def describe(self) -> list[AlertService]:
        unsent = [one.service for one in self._store.alerts.all() if one.due_at <= time.time()]
        return [
            AlertService(
                name=name, with_text=one.with_text, unsent=unsent.count(name), failure=self._senders[name].failure
            )
            for name, one in self._services.items()
        ]

    async def add(self, url: str, *, with_text: bool) -> AlertService:
        service = StoredService(url=url.strip(), with_text=with_text)
        await services.require_valid(service.url)
        self._senders.setdefault(service.name, _Sender())
        self._keep(self._services | {service.name: service})
        return next(one for one in self.describe() if one.name == service.name)

    def remove(self, name_or_url: str) -> None:
        rest = {name: one for name, one in self._services.items() if name_or_url.strip() not in (name, one.url)}
        if rest == self._services:
            raise NotFoundError(Phrase.NO_SUCH_ALERT_SERVICE.code())
        self._keep(rest)
        self._store.alerts.delete([one for one in self._store.alerts.all() if one.service not in rest])

    async def test(self) -> None:
        items = [(Phrase.ALERT_TEST.code(), "")]
        await asyncio.gather(*(self._send(one, items, None) for one in self._services.values()))

    def hear(self, event: events.Event) -> None:
        match event:
            case events.TaskChanged(task=task):
                has_finished, board_id = self._boards.finishes_board(task), task.workspace_id
                if self._services and (has_finished or self._boards.is_busy(board_id)):
                    with suppress(sqlite3.OperationalError), self._store.transaction(flush=False):
                        self._store.alerts.delete([one for one in self._unsent() if one.board_id == board_id])
                        for name in self._services if has_finished else ():
                            self._store.alerts.add(name, time.time() + WAIT_S, board_id=board_id)
                    self._wakeup.set()
            case events.ConversationChanged():  # it may no longer be muted
                self._wakeup.set()

    def _unsent(self) -> list[UnsentAlert]:
        return [one for one in self._store.alerts.all() if one.service in self._services]

    def _keep(self, kept: dict[str, StoredService]) -> None:
        self._file.write([*kept.values()])
        self._services = kept
        self._store.publish(events.AlertsChanged())
        self._wakeup.set()

    async def _run(self) -> None:
        while True:
            self._wakeup.clear()
            if self.is_active:
                with suppress(sqlite3.OperationalError):  # a full disk; the next look tries again
                    self._look()
                await asyncio.sleep(_LOOK_S)  # not one long timer, which would stand still while the machine sleeps
            else:
                await self._wakeup.wait()

    def _look(self) -> None:
        now, waiting, unsent = time.time(), self._attention.unalerted(), self._unsent()
        boards = [one.due_at for one in unsent if one.board_id and one.due_at > now - GATHER_S]
        times = [one.since.timestamp() + WAIT_S for one in waiting] + boards
        first = min(times, default=now)
        if any(now < due_at <= first + GATHER_S for due_at in times) and first <= now:
            return
        if due := [one for one in waiting if one.since.timestamp() + WAIT_S <= now]:
            with self._store.transaction():
                for name in self._services:
                    for entry in due:
                        self._store.alerts.add(name, now, key=entry.key)
                self._attention.mark_alerted(due)
        for name, service in self._services.items():
            sender = self._senders[name]
            alerts = [one for one in self._store.alerts.all() if one.service == name and one.due_at <= now]
            if alerts and sender.next_try_at <= now and (sender.job is None or sender.job.done()):
                sender.job = asyncio.create_task(self._send_stored(service, alerts))

    async def _send_stored(self, service: StoredService, alerts: list[UnsentAlert]) -> None:
        translate = phrase_translator(self._settings.last_good().language)
        keys = {one.key for one in alerts}
        entries = [one for one in self._attention.entries() if one.key in keys and not one.is_muted]
        items = [(board_news(self._store, one.board_id), "") for one in alerts if one.board_id]
        for entry in entries:
            headline = wording.headline(entry, self._store.workspaces.get(entry.workspace_id).name)
            items.append((headline, wording.text_of(entry, translate) if service.with_text else ""))
        if items and not await self._send(service, items, entries[0].key if len(entries) == 1 else None):
            alerts = [one for one in alerts if one.due_at < time.time() - GIVE_UP_S]
        await self._store.save(partial(self._store.alerts.delete, alerts))
        self._store.publish(events.AlertsChanged())

    async def _send(self, service: StoredService, items: list[tuple[Code, str]], key: str | None) -> bool:
        translate, sender = phrase_translator(self._settings.last_good().language), self._senders[service.name]
        sender.failure = await services.send(service.url, *wording.title_and_body(items, self._link_to(key), translate))
        sender.failures = sender.failures + 1 if sender.failure else 0
        sender.next_try_at = time.time() + PAUSES_S[min(sender.failures, len(PAUSES_S)) - 1] if sender.failure else 0
        self._store.publish(events.AlertsChanged())
        return sender.failure is None
