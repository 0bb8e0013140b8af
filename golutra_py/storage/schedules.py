"""The tables of schedules and of their last runs. Every change is announced to clients."""

from collections.abc import Callable

from pydantic import BaseModel, Json

from golutra_py.protocol.events import Event, SchedulesChanged
from golutra_py.protocol.ids import ConversationId, MessageId, WorkspaceId
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.schedules import KEPT_RUNS, Schedule, ScheduleRun, ScheduleSpec
from golutra_py.storage.database import Database

KEY_PREFIX = "schedule:"  # of the key of a message that a schedule sends


class StoredSchedule(BaseModel, frozen=True):
    id: int
    workspace_id: WorkspaceId
    conversation_id: ConversationId
    spec: Json[ScheduleSpec]
    next_at: float | None  # None while it is paused
    last_message_id: MessageId | None


class ScheduleTable:
    def __init__(self, database: Database, publish: Callable[[Event], None]) -> None:
        self._db = database
        self._publish = publish

    def add(
        self, workspace_id: WorkspaceId, conversation_id: ConversationId, spec: ScheduleSpec, next_at: float
    ) -> None:
        self._db.insert(
            "schedules", workspace_id=workspace_id, conversation_id=conversation_id, spec=spec, next_at=next_at
        )
        self._publish(SchedulesChanged(workspace_id=workspace_id))

    def update(self, schedule: StoredSchedule, next_at: float | None) -> None:
        self._db.update("schedules", schedule.id, next_at=next_at)
        self._publish(SchedulesChanged(workspace_id=schedule.workspace_id))

    def set_text(self, schedule: StoredSchedule, text: str) -> None:
        self._db.update("schedules", schedule.id, spec=schedule.spec.model_copy(update={"text": text}))
        self._publish(SchedulesChanged(workspace_id=schedule.workspace_id))

    def delete(self, schedule: StoredSchedule) -> None:
        self._db.all("DELETE FROM schedules WHERE id = ?", schedule.id)
        self._publish(SchedulesChanged(workspace_id=schedule.workspace_id))

    def add_run(
        self,
        schedule: StoredSchedule,
        at: float,
        outcome: str,
        reason: Code | None,
        message_id: MessageId | None = None,
    ) -> None:
        """Store a run, and forget the oldest."""
        self._db.insert(
            "schedule_runs", schedule_id=schedule.id, at=at, outcome=outcome, reason=reason, message_id=message_id
        )
        kept = "SELECT id FROM schedule_runs WHERE schedule_id = ?1 ORDER BY id DESC LIMIT ?2"
        self._db.all(f"DELETE FROM schedule_runs WHERE schedule_id = ?1 AND id NOT IN ({kept})", schedule.id, KEPT_RUNS)
        self._db.update("schedules", schedule.id, last_message_id=message_id or schedule.last_message_id)
        self._publish(SchedulesChanged(workspace_id=schedule.workspace_id))

    def of_workspace(self, workspace_id: WorkspaceId) -> list[StoredSchedule]:
        return self._where("workspace_id = ? ORDER BY id", workspace_id)

    def due(self, now: float) -> list[StoredSchedule]:
        return self._where("next_at <= ? ORDER BY next_at", now)

    def has_sent(self, message_id: int) -> bool:
        """Say whether a schedule sent this message. Its key still tells when its run or its schedule is gone."""
        sql = """
            SELECT 1 FROM messages WHERE id = ?1 AND client_key GLOB ?2
            UNION ALL SELECT 1 FROM schedule_runs WHERE message_id = ?1
        """
        return self._db.one(sql, message_id, f"{KEY_PREFIX}*") is not None

    def earliest_time(self) -> float | None:
        """Return when the next schedule of any workspace runs; None if none will."""
        earliest: float | None = self._db.one("SELECT min(next_at) FROM schedules")[0]
        return earliest

    def describe(self, schedule: StoredSchedule) -> Schedule:
        runs = [
            ScheduleRun.model_validate(
                dict(row) | {"reason": row["reason"] and Code.model_validate_json(row["reason"])}
            )
            for row in self._db.all("SELECT * FROM schedule_runs WHERE schedule_id = ? ORDER BY id DESC", schedule.id)
        ]
        chat = self._db.one("SELECT name FROM conversations WHERE id = ?", schedule.conversation_id)
        worked_out = {"to": chat[0] if chat else schedule.spec.to, "paused": schedule.next_at is None, "runs": runs}
        return Schedule.model_validate(vars(schedule) | vars(schedule.spec) | worked_out)

    def _where(self, condition: str, *parameters: object) -> list[StoredSchedule]:
        rows = self._db.all(f"SELECT * FROM schedules WHERE {condition}", *parameters)
        return [StoredSchedule.model_validate(dict(row)) for row in rows]
