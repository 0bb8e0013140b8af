"""Attention: the one list of all that waits for the user."""

from collections import defaultdict
from datetime import UTC, datetime

from golutra_py.protocol import events
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.models import Member, Status
from golutra_py.protocol.overview import AttentionEntry, TaskName
from golutra_py.protocol.tasks import Task
from golutra_py.storage.store import Store


class Attention:
    """The members and tasks that need the user, by workspace. It reads the tasks once, and then follows the events."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._entries: defaultdict[int, dict[tuple[str, int], AttentionEntry]] = defaultdict(dict)
        for task in store.overview.tasks_needing_you():
            self._entries[task.workspace_id]["task", task.id] = _of_task(task)

    def count(self, workspace_id: WorkspaceId) -> int:
        return len(self._entries[workspace_id])

    def entries(self) -> list[AttentionEntry]:
        """Return members, then tasks. A hidden workspace has only those that began to wait while this engine ran."""
        listed = {workspace.id for workspace in self._store.workspaces.recent()}
        found = (entry for entries in self._entries.values() for entry in entries.values())
        return sorted((one for one in found if one.since or one.workspace_id in listed), key=lambda one: one.kind)

    def hear(self, event: events.Event) -> bool:
        """Take a change in, and return whether the list has changed with it."""
        match event:
            case events.MemberChanged(member=member):
                entry = _of_member(member) if member.status is Status.NEEDS_YOU else None
                return self._put(member.workspace_id, ("card", member.id), entry)
            case events.MemberRemoved(workspace_id=int(workspace_id), member_id=member_id):
                return self._put(workspace_id, ("card", member_id), None)
            case events.TaskChanged(task=task):
                return self._put(task.workspace_id, ("task", task.id), _of_task(task) if task.needs_you else None)
        return False

    def _put(self, workspace_id: WorkspaceId, key: tuple[str, int], entry: AttentionEntry | None) -> bool:
        entries = self._entries[workspace_id]
        if entry is None:
            return entries.pop(key, None) is not None
        before = entries.get(key)
        entry.since = before.since if before else datetime.now(UTC)
        entries[key] = entry
        return entry != before


def _of_member(member: Member) -> AttentionEntry:
    return AttentionEntry(kind="card", workspace_id=member.workspace_id, member=member, text=member.detail)


def _of_task(task: Task) -> AttentionEntry:
    name = TaskName(id=task.id, title=task.title)
    return AttentionEntry(kind="task", workspace_id=task.workspace_id, task=name, text=task.why_it_needs_you)
