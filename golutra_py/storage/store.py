"""The database's tables as one object, and the announcement of their changes."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from golutra_py.protocol.events import Event
from golutra_py.storage.alerts import AlertTable
from golutra_py.storage.attempts import AttemptTable
from golutra_py.storage.attention import AttentionTable
from golutra_py.storage.background import BackgroundTable
from golutra_py.storage.budgets import BudgetTable
from golutra_py.storage.chains import ChainTable
from golutra_py.storage.cleared import ClearedTable
from golutra_py.storage.comments import CommentTable
from golutra_py.storage.conversations import ConversationTable
from golutra_py.storage.database import Database, is_disk_error
from golutra_py.storage.deliveries import DeliveryTable
from golutra_py.storage.devices import DeviceTable
from golutra_py.storage.digest import DigestQueries
from golutra_py.storage.folds import FoldTable
from golutra_py.storage.forges import ForgeTable
from golutra_py.storage.members import MemberTable
from golutra_py.storage.messages import MessageTable
from golutra_py.storage.overview import OverviewQueries
from golutra_py.storage.past_turns import PastTurnWriter
from golutra_py.storage.profiles import ProfileTable
from golutra_py.storage.pull_requests import PullRequestTable
from golutra_py.storage.rewrites import RewriteTable
from golutra_py.storage.schedules import ScheduleTable
from golutra_py.storage.search import SearchIndex
from golutra_py.storage.seen import SeenTable
from golutra_py.storage.tasks import TaskTable
from golutra_py.storage.turns import TurnTable
from golutra_py.storage.usage import UsageTable
from golutra_py.storage.verdicts import VerdictTable
from golutra_py.storage.viewed import ViewedTable
from golutra_py.storage.work import WorkTable
from golutra_py.storage.workspaces import WorkspaceTable

RETRY_S = 1.0


class _TrialEndedError(Exception):
    pass


class Store:
    """All tables, and the transactions over them."""

    def __init__(self, database: Database, publish: Callable[[Event], None]) -> None:
        self.database = database
        self._publish = publish
        self._pending: list[Event] | None = None
        self.profiles = ProfileTable(database)
        self.workspaces = WorkspaceTable(database)
        self.members = MemberTable(database)
        self.conversations = ConversationTable(database, self.publish)
        self.search = SearchIndex(database)
        self.cleared = ClearedTable(database)
        self.messages = MessageTable(database, self.conversations, self.search, self.cleared, self.publish)
        self.deliveries = DeliveryTable(database, self.messages)
        self.seen = SeenTable(database)
        self.chains = ChainTable(database)
        self.turns = TurnTable(database)
        self.usage = UsageTable(database)
        self.background = BackgroundTable(database)
        self.tasks = TaskTable(database, self.publish)
        self.attempts = AttemptTable(database)
        self.forges = ForgeTable(database)
        self.pull_requests = PullRequestTable(database)
        self.schedules = ScheduleTable(database, self.publish)
        self.rewrites = RewriteTable(database)
        self.viewed = ViewedTable(database)
        self.comments = CommentTable(database)
        self.work = WorkTable(database)
        self.verdicts = VerdictTable(database)
        self.folds = FoldTable(database)
        self.past_turns = PastTurnWriter(database, self.search)
        self.budgets = BudgetTable(database)
        self.attention = AttentionTable(database)
        self.alerts = AlertTable(database)
        self.devices = DeviceTable(database)
        self.digest = DigestQueries(database)
        self.overview = OverviewQueries(database)

    def publish(self, event: Event) -> None:
        """Tell clients of a change: at once, or at the end of the transaction that is under way."""
        if self._pending is None:
            self._publish(event)
        else:
            self._pending.append(event)

    @contextmanager
    def transaction(self, *, flush: bool = True) -> Iterator[None]:
        """Make the block's changes all or nothing. Clients hear of them only once they are stored.

        Nothing may be awaited inside: the whole engine shares one connection.
        """
        if self._pending is not None:
            yield
            return
        pending = self._pending = []
        try:
            with self.database.transaction(flush=flush):
                yield
        finally:
            self._pending = None
        for event in pending:
            self._publish(event)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Make the block's changes and take them back, to learn whether they would be refused."""
        with suppress(_TrialEndedError), self.transaction(flush=False):
            yield
            raise _TrialEndedError

    async def save(self, change: Callable[[], object], on_wait: Callable[[Exception], None] | None = None) -> None:
        """Make a change that must not be dropped, and make it again for as long as the disk refuses it."""
        while True:
            try:
                if isinstance(result := change(), Awaitable):
                    await result
                return
            except sqlite3.OperationalError as error:
                if not is_disk_error(error):
                    raise
                if on_wait:
                    on_wait(error)
            await asyncio.sleep(RETRY_S)
