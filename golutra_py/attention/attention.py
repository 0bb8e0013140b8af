"""Attention: the one list of all that waits for the user."""

import asyncio
import contextlib
import secrets
import sqlite3
import time
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import chain

from golutra_py.attention import entries
from golutra_py.protocol import events
from golutra_py.protocol.attention import AttentionEntry
from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import Member
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.attention import AttentionRow
from golutra_py.storage.store import Store
from golutra_py.terminal.signal import Signal

_SETTLED_S = 60  # by then every member has said what it waits for

_Source = tuple[str, int]


class Attention:
    """Follows the events. It keeps the entries of each member, task and chain, and their rows outlast the engine."""

    def __init__(self, store: Store, describe: Callable[[MemberId], Member]) -> None:
        self.changed: Signal[WorkspaceId] = Signal()
        self._store = store
        self._describe = describe
        self._opened_at = time.time()
        self._entries: dict[_Source, list[AttentionEntry]] = {}
        self._rows = {row.key: row for row in store.attention.all()}
        for task in store.overview.tasks_needing_you():
            self._put(("task", task.id), [entries.of_task(task)])
        self._look_at_chains()
        self._sweeping = asyncio.get_running_loop().call_later(_SETTLED_S, self._forget_unclaimed_rows)

    def close(self) -> None:
        self._sweeping.cancel()

    def count(self, workspace_id: WorkspaceId) -> int:
        return sum(one.workspace_id == workspace_id for one in self._undismissed())

    def entries(self) -> list[AttentionEntry]:
        """Return members, then tasks. A hidden workspace has only those that began to wait while this engine ran."""
        listed = {workspace.id for workspace in self._store.workspaces.recent()}
        found = (
            one.model_copy(update={"is_muted": self._store.conversations.is_muted(one.conversation_id)})
            for one in self._undismissed()
            if one.workspace_id in listed or one.since.timestamp() >= self._opened_at
        )
        return sorted(found, key=lambda one: (one.kind == "task", one.since))

    def get(self, key: str) -> AttentionEntry:
        if entry := next((one for one in self._undismissed() if one.key == key), None):
            return entry
        raise NotFoundError(Phrase.WAITS_NO_MORE.code())

    def dismiss(self, entry: AttentionEntry) -> None:
        """Take an entry off the list for as long as it waits."""
        row = self._rows[entry.key]
        self._store.attention.save(AttentionRow(row.key, row.since, True, row.is_alerted))
        row.is_dismissed = True
        self.changed.emit(entry.workspace_id)

    def unalerted(self) -> list[AttentionEntry]:
        return [one for one in self.entries() if not (self._rows[one.key].is_alerted or one.is_muted)]

    def mark_alerted(self, alerted: list[AttentionEntry]) -> None:
        """Note these as alerted, last in the transaction that stores their alerts."""
        rows = [self._rows[one.key] for one in alerted]
        for row in rows:
            self._store.attention.save(AttentionRow(row.key, row.since, row.is_dismissed, True))
        for row in rows:
            row.is_alerted = True

    def hear(self, event: events.Event) -> None:
        match event:
            case events.MemberChanged(member=member):
                if self._store.members.find(member.id):  # it may have been removed in the same transaction
                    self._put(("member", member.id), entries.of_member(self._store, member))
                    if any(one.member and one.member.id == member.id for one in self._of_chains()):
                        self._look_at_chains()
            case events.MemberRemoved(member_id=member_id):
                self._put(("member", member_id), [])
                self._look_at_chains()
            case events.TaskChanged(task=task):
                self._put(("task", task.id), [entries.of_task(task)] if task.needs_you else [])
            case events.MessageChanged(message=message) if message.deliveries:
                is_listed = any(one.message_id == message.id for one in self._of_chains())
                if is_listed or any(one.paused for one in message.deliveries):
                    self._look_at_chains()
            case events.MessagesRemoved():
                self._look_at_chains()

    def _undismissed(self) -> list[AttentionEntry]:
        return [one for one in chain(*self._entries.values()) if not self._rows[one.key].is_dismissed]

    def _of_chains(self) -> list[AttentionEntry]:
        return [one for source, found in self._entries.items() if source[0] == "chain" for one in found]

    def _look_at_chains(self) -> None:
        paused = {one.chain_id: one for one in reversed(self._store.deliveries.paused_hand_offs())}
        for source in [one for one in self._entries if one[0] == "chain" and one[1] not in paused]:
            self._put(source, [])
        for chain_id, delivery in paused.items():
            self._put(
                ("chain", chain_id), [entries.of_paused(self._store, delivery, self._describe(delivery.member_id))]
            )

    def _put(self, source: _Source, found: list[AttentionEntry]) -> None:
        before = self._entries.pop(source, [])
        for entry in found:
            if entry.member and entry.member.question:  # a later dialog with the same words is another entry
                known = (one.key for one in before if one.key.startswith(entry.key))
                entry.key = next(known, f"{entry.key}-{secrets.token_hex(3)}")
            if entry.key not in self._rows:
                self._rows[entry.key] = AttentionRow(entry.key, time.time())
                with contextlib.suppress(sqlite3.OperationalError):  # a full disk is itself something to list
                    self._store.attention.save(self._rows[entry.key])
            entry.since = datetime.fromtimestamp(self._rows[entry.key].since, UTC)
        if gone := {one.key for one in before} - {one.key for one in found}:
            self._forget([*gone])
        if found:
            self._entries[source] = found
        if found != before:
            self.changed.emit((found or before)[0].workspace_id)

    def _forget_unclaimed_rows(self) -> None:
        self._forget([*self._rows.keys() - {one.key for one in chain(*self._entries.values())}])

    def _forget(self, keys: list[str]) -> None:
        for key in keys:
            del self._rows[key]
        with contextlib.suppress(sqlite3.OperationalError):
            self._store.attention.delete(keys)
