"""Counts what goes on in each workspace, and says what every member is at."""

import asyncio
import time
from collections.abc import Callable

from golutra_py.attention.attention import Attention
from golutra_py.members.teams import Teams
from golutra_py.protocol import events
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.models import Member, Status
from golutra_py.protocol.overview import Counts, MemberActivity
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn
from golutra_py.terminal.memory import tree_memory

GATHER_S = 0.1  # changes that come together are counted once
_DOING_CHARS = 200


class Overview:
    """Hears every stored change, and publishes `WorkspaceCounted` and `AttentionChanged` a moment later."""

    def __init__(
        self, store: Store, teams: Teams, attention: Attention, publish: Callable[[events.Event], None]
    ) -> None:
        self._store = store
        self._teams = teams
        self._publish = publish
        self._attention = attention
        attention.changed.connect(self._on_attention_changed)
        self._attention_changed = False
        self._touched: set[WorkspaceId] = set()
        self._published: dict[WorkspaceId, Counts] = {}
        self._statuses: dict[int, tuple[Status, float | None]] = {}  # by member id, with the time that each began
        self._counting: asyncio.TimerHandle | None = None

    def close(self) -> None:
        if self._counting:
            self._counting.cancel()

    def hear(self, event: events.Event) -> None:
        match event:
            case events.MemberChanged(member=member):
                before = self._statuses.get(member.id)
                if before is None or before[0] is not member.status:
                    is_left_over = before is None and member.status is Status.OFFLINE  # from before this engine
                    self._statuses[member.id] = member.status, None if is_left_over else time.time()
                else:
                    return
            case events.MemberRemoved(member_id=member_id):
                self._statuses.pop(member_id, None)
            case events.ConversationChanged() | events.ConversationRemoved() | events.TaskChanged():
                pass
            case _:
                return
        if event.workspace_id is not None:
            self._count_soon(event.workspace_id)

    def _on_attention_changed(self, workspace_id: WorkspaceId) -> None:
        self._attention_changed = True
        self._count_soon(workspace_id)

    def _count_soon(self, workspace_id: WorkspaceId) -> None:
        self._touched.add(workspace_id)
        self._counting = self._counting or asyncio.get_running_loop().call_later(GATHER_S, self._publish_counts)

    def counts(self) -> dict[WorkspaceId, Counts]:
        counts = {workspace.id: self._count(workspace.id) for workspace in self._store.workspaces.recent()}
        self._published.clear()  # the asker may have seen a passing value, so the next one is news whatever it is
        return counts

    async def activities(self) -> list[MemberActivity]:
        members = [self._teams.member(member.id) for member in self._store.members.all()]
        activities = [self._activity(member.describe()) for member in members]
        pids = [member.terminal.pid if member.terminal.alive else None for member in members]
        sizes = await asyncio.to_thread(tree_memory, list(filter(None, pids)))
        for activity, pid in zip(activities, pids, strict=True):
            activity.memory = sizes.get(pid) if pid else None
        return activities

    def _publish_counts(self) -> None:
        touched, self._touched, self._counting = self._touched, set(), None
        for workspace_id in touched:
            if (counts := self._count(workspace_id)) != self._published.get(workspace_id):
                self._published[workspace_id] = counts
                self._publish(events.WorkspaceCounted(workspace_id=workspace_id, counts=counts))
        if self._attention_changed:
            self._attention_changed = False
            self._publish(events.AttentionChanged())

    def _count(self, workspace_id: WorkspaceId) -> Counts:
        team = self._teams.describe(workspace_id)
        return Counts(
            unread=sum(conversation.unread for conversation in team.conversations if not conversation.muted),
            working=sum(member.status is Status.WORKING for member in team.members),
            needs_you=self._attention.count(workspace_id),
        )

    def _activity(self, member: Member) -> MemberActivity:
        turn, attempt = self._store.turns.open_for(member.id), self._store.attempts.open_for(member.id)
        status, since = self._statuses.get(member.id, (member.status, None))
        if turn and status is Status.WORKING:
            since = turn.started_at
        return MemberActivity(
            member=member,
            workspace=self._store.workspaces.get(member.workspace_id),
            doing=" ".join(self._doing(turn)[:_DOING_CHARS].split()) if turn else "",
            seconds=max(0, time.time() - since) if since else None,
            task_id=attempt.task_id if attempt else None,
            task_title=self._store.tasks.get(attempt.task_id).spec.title if attempt else None,
            memory=None,
        )

    def _doing(self, turn: Turn) -> str:
        step = self._store.overview.last_step(turn.reply_id)
        return f"{step.tool} {step.text}" if step else self._store.overview.opening_of(turn.delivery_id)
