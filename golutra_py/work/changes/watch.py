"""Takes the snapshots before and after one member's turns, and stores what changed between them."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from golutra_py.protocol.acts import Act
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.ids import MemberId, TurnId
from golutra_py.protocol.models import Change
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn, TurnFields
from golutra_py.vcs.diffs import compare_trees
from golutra_py.vcs.snapshots import Snapshot
from golutra_py.work.changes.activity import Activity, Doings
from golutra_py.work.changes.authors import turn_start
from golutra_py.work.changes.tracker import ChangeTracker, Folder

log = logging.getLogger(__name__)

Result = TypeVar("Result")
BEFORE_LIMIT_S = 120.0  # the longest that a message waits for a snapshot, without which its turn cannot be undone
AFTER_LIMIT_S = 120.0
ANNOUNCE_EVERY_S = 2.0
_ENTER_REACH_S = 5.0  # a turn that shows later than this was not started by that key


@dataclass(frozen=True)
class Moment:
    """The folder at one time, or the reason why it is not known."""

    snapshot: Snapshot | Code
    at: float


async def within(limit_s: float, work: Awaitable[Result]) -> Result | Code:
    """Return the work's result, or else the reason why a turn has no record of changes."""
    try:
        async with asyncio.timeout(limit_s):
            return await work
    except TimeoutError:
        return Phrase.NO_RECORD.code(Phrase.SNAPSHOT_SLOW.code())
    except (RefusedError, OSError) as error:
        return Phrase.NO_RECORD.code(as_detail(error))
    except Exception:
        log.exception("A snapshot ran into a fault")
        return Phrase.NO_RECORD.code(Phrase.UNEXPECTED.code())


class TurnWatch:
    """Finds out what one member's turns change.

    From `enter` until its changes are stored, a turn keeps undo and merge out of its folder.
    """

    def __init__(self, member_id: MemberId, store: Store, tracker: ChangeTracker) -> None:
        self._member_id = member_id
        self._store = store
        self._tracker = tracker
        self._is_warm = False
        self._activity: Activity | None = None
        self._presence: object = None
        self._turn_id: TurnId | None = None
        self._start: Moment | asyncio.Task[Moment] | None = None
        self._last_end: Moment | None = None
        self._announcing: asyncio.Task[None] | None = None
        self._at_enter: tuple[float, asyncio.Task[Moment]] | None = None

    @property
    def _folder(self) -> Folder:
        return self._tracker.folder(self._store.members.get(self._member_id))

    def warm_up(self, env: Mapping[str, str]) -> None:
        """Take the folder's first snapshot while the program starts, since that one reads every file."""
        if not self._is_warm:
            self._is_warm, self._folder.objects.env = True, env
            self._tracker.run_apart(self._moment(self._folder, AFTER_LIMIT_S))

    def note_keys(self, keys: bytes) -> None:
        """Take a snapshot when a person presses Enter in the terminal: a turn that it starts shows only later."""
        if b"\r" in keys and self._is_warm and self._presence is None and not self.must_wait():
            self._at_enter = time.monotonic(), self._tracker.run_apart(self._moment(self._folder, BEFORE_LIMIT_S))

    def must_wait(self) -> bool:
        """Say whether an undo or a merge has reserved the folder."""
        return self._tracker.reservations.keeps_waiting(
            self._member_id, self._store.members.get(self._member_id).folder
        )

    def enter(self) -> None:
        self._presence = self._presence or object()
        self._tracker.reservations.turn_began(
            self._presence, self._member_id, self._store.members.get(self._member_id).folder
        )

    def leave(self) -> None:
        """Step out of the folder without a record: the member or the engine is gone."""
        self._tracker.reservations.turn_ended(self._presence)
        self._tracker.turn_ended(self._member_id)
        self._presence = None
        if self._announcing:
            self._announcing.cancel()
        self._announcing = None

    async def wait_for_earlier_turns(self) -> None:
        """Wait until the last turn in a worktree has its changes, so that nothing of ours slips into them."""
        if self._store.members.get(self._member_id).worktree:
            await self._folder.wait_for_changes()

    async def snapshot_before(self) -> Moment:
        folder = self._folder

        async def take() -> Snapshot:
            await folder.wait_for_changes()  # so that this turn's first edits cannot slip into an earlier one's
            return await folder.snapshots.take()

        return Moment(await within(BEFORE_LIMIT_S, take()), time.time())

    def acted(self, acts: tuple[Act, ...] | None) -> None:
        """Note all that the open turn has done so far."""
        if self._activity:
            self._activity.doings.acts = acts
            self._activity.doings.has_background_work |= bool(self._store.background.of_member(self._member_id))

    def began(self, start: Moment, command: str | None = None) -> None:
        """Tie the open turn to the snapshot before it. A shell's turn is that `command`."""
        if turn := self._store.turns.open_for(self._member_id):
            self._store_start(turn.id, start)
            doings = self._follow(turn, start).doings
            doings.command = command or doings.command

    def began_unasked(self) -> None:
        """Watch an open turn that we did not start. It is under way already, so nothing waits for its snapshot."""
        self.enter()
        turn = self._store.turns.open_for(self._member_id)
        if turn is None:
            return
        if turn.id == self._turn_id and isinstance(self._start, Moment):  # it was given up, and has arrived after all
            self.began(self._start)
        elif self._last_end and self._reports_for_an_agent(turn):  # which has worked since the last turn ended
            self.began(self._last_end)
            self.acted(None)
        elif (at_enter := self._take_enter_snapshot()) and at_enter.done():
            self.began(at_enter.result())
        else:
            self._store.turns.update(turn.id, watched_from=time.time())
            self._follow(turn, self._tracker.run_apart(self._late_start(turn.id, at_enter)))

    def ended(self) -> None:
        """Record the turn that has just ended, if any. Its reply is stored already, so it does not wait for this."""
        presence, turn_id, start, is_watched = self._presence, self._turn_id, self._start, self._announcing is not None
        if is_watched and turn_id and start and (activity := self._activity):
            self._presence, self._at_enter, folder = None, None, self._folder
            if isinstance(start, asyncio.Task) and not start.done():  # it may hold the turn's edits already
                start.cancel()
                start = Moment(Phrase.NO_RECORD.code(Phrase.SNAPSHOT_SLOW.code()), time.time())
            start = start if isinstance(start, Moment) else start.result()
            folder.finishing.add(task := self._tracker.run_apart(self._find_changes(folder, turn_id, start, activity)))
            task.add_done_callback(folder.finishing.discard)
            task.add_done_callback(lambda _: self._tracker.reservations.turn_ended(presence))
        self.leave()

    async def finish_unfinished(self) -> None:
        """Complete the record that a killed engine left open. Anyone may have edited since, so all of it is unsure."""
        member, notice = self._store.members.get(self._member_id), Phrase.NO_RECORD.code(Phrase.ENGINE_STOPPED.code())
        for turn in self._store.turns.awaiting_changes(member.id):
            if turn.id != self._turn_id:
                before = Snapshot.model_validate_json(turn.snapshot_before) if turn.snapshot_before else notice
                opened = await within(AFTER_LIMIT_S, self._tracker.open(member))
                start = Moment(opened if isinstance(opened, Code) else before, turn.started_at)
                activity = Activity(Doings(member.folder, start.at), in_worktree=False)
                await self._find_changes(self._folder, turn.id, start, activity)

    def _reports_for_an_agent(self, turn: Turn) -> bool:
        rows = self._store.background.of_member(self._member_id)
        return any(row.ended_in == turn.id and row.job.kind == "agent" for row in rows)

    def _follow(self, turn: Turn, start: Moment | asyncio.Task[Moment]) -> Activity:
        member, began_at = (
            self._store.members.get(self._member_id),
            start.at if isinstance(start, Moment) else time.time(),
        )
        self._turn_id, self._start, self._activity = turn.id, start, self._tracker.turn_began(member, began_at)
        self._activity.doings.command = None if member.spec.is_agent else ""
        self._activity.doings.has_background_work = bool(self._store.background.of_member(member.id))
        if self._announcing is None:
            self._announcing = self._tracker.run_apart(self._keep_announcing(member.folder))
        return self._activity

    async def _keep_announcing(self, folder: str) -> None:
        while True:
            await asyncio.sleep(ANNOUNCE_EVERY_S)
            self._tracker.announce(folder)

    async def _moment(self, folder: Folder, limit_s: float) -> Moment:
        return Moment(await within(limit_s, folder.snapshots.take()), time.time())

    def _take_enter_snapshot(self) -> asyncio.Task[Moment] | None:
        at_enter, self._at_enter = self._at_enter, None
        return at_enter[1] if at_enter and time.monotonic() - at_enter[0] < _ENTER_REACH_S else None

    async def _late_start(self, turn_id: TurnId, at_enter: asyncio.Task[Moment] | None) -> Moment:
        start = await (at_enter or self._moment(self._folder, BEFORE_LIMIT_S))
        await self._store.save(partial(self._store_start, turn_id, start))
        return start

    def _store_start(self, turn_id: TurnId, start: Moment) -> None:
        fields: TurnFields = {"watched_from": start.at, "watched_to": None, "changes": None, "changes_notice": None}
        if isinstance(start.snapshot, Snapshot):
            fields["snapshot_before"] = start.snapshot.model_dump_json()
        else:
            fields["changes_notice"] = start.snapshot
        self._store.turns.update(turn_id, **fields)

    async def _find_changes(self, folder: Folder, turn_id: TurnId, start: Moment, activity: Activity) -> None:
        self._last_end = None
        found: TurnFields | Code
        if isinstance(start.snapshot, Code):
            found, end_at = start.snapshot, time.time()
        else:
            end = await self._moment(folder, AFTER_LIMIT_S)
            end_at = end.at
            if isinstance(end.snapshot, Code):
                found = end.snapshot
            else:
                self._last_end = end
                found = await within(
                    AFTER_LIMIT_S, _changes_between(folder, start.snapshot, end.snapshot, activity, end.at)
                )
        fields: TurnFields = {"changes_notice": found} if isinstance(found, Code) else found
        self._tracker.announce(folder.objects.folder)
        await self._store.save(lambda: self._store_end(turn_id, fields | {"watched_to": end_at}))
        self._tracker.run_apart(folder.snapshots.keep_bounded())

    def _store_end(self, turn_id: TurnId, fields: TurnFields) -> None:
        with self._store.transaction(flush=False):
            self._store.turns.update(turn_id, **fields)
            if turn := self._store.turns.find(turn_id):
                self._store.messages.announce(turn.reply_id)


async def _changes_between(
    folder: Folder, before: Snapshot, after: Snapshot, turn: Activity, until: float
) -> TurnFields:
    start, changes = await turn_start(folder.snapshots, before, after, turn, until), []
    if start.tree != after.tree:
        differences = (await compare_trees(folder.objects, start.tree, after.tree)).differences
        changes = [start.describe(one).model_dump_json(include=set(Change.model_fields)) for one in differences]
    return {
        "snapshot_before": start.model_dump_json(exclude_defaults=True),
        "snapshot_after": after.model_dump_json(),
        "changes": f"[{','.join(changes)}]",
    }
