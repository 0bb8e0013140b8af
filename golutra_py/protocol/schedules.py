"""The records and requests for messages that are sent at set times."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import ConversationId, MessageId, WorkspaceId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.requests import Request, own_environment

MAX_SCHEDULES = 100  # in a workspace
KEPT_RUNS = 50
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_NICKNAMES = {
    "@hourly": "0 * * * *",
    **dict.fromkeys(("@daily", "@midnight"), "0 0 * * *"),
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    **dict.fromkeys(("@yearly", "@annually"), "0 0 1 1 *"),
}
DAY_NAMES = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")


def without_nickname(cron: str) -> str:
    """Return the five fields that `@daily` or the like stands for, and any other expression as it is."""
    return _NICKNAMES.get(cron.strip().lower(), cron)


def interval_seconds(every: str) -> int:
    """Return the length of an interval such as `90s`, `30m`, `2h` or `1d`."""
    found = re.fullmatch(r"([1-9][0-9]{0,4}) *([smhd])", every.strip().lower())
    if not found:
        raise RefusedError(Phrase.BAD_INTERVAL.code(interval=every))
    return int(found[1]) * _UNIT_SECONDS[found[2]]


class Timing(BaseModel, extra="forbid"):
    """When a schedule runs. Exactly one of the two is given."""

    cron: str | None = Field(default=None, max_length=200)  # in the local time of the engine's machine
    every: str | None = Field(default=None, max_length=20)


class ScheduleSpec(Timing):
    name: str
    to: str  # a member or a #channel
    text: str


class ScheduleRun(BaseModel):
    at: datetime
    outcome: Literal["sent", "skipped", "failed"]
    reason: Code | None = None
    message_id: MessageId | None = None


class Schedule(ScheduleSpec, extra="ignore"):
    id: int
    conversation_id: ConversationId
    paused: bool
    next_at: datetime | None  # None while it is paused
    next_times: list[datetime] = []  # that one and the few after it; only a list of schedules has them
    runs: list[ScheduleRun]  # the newest first


class AddSchedule(Request[Schedule]):
    workspace_id: WorkspaceId
    spec: ScheduleSpec
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)


class ListSchedules(Request[list[Schedule]]):
    workspace_id: WorkspaceId


class ControlSchedule(Request[Schedule]):
    """Runs, pauses, resumes or removes a schedule.

    `run` sends it now, and leaves its next time as it is. `remove` returns it as it was.
    """

    workspace_id: WorkspaceId
    name: str
    action: Literal["run", "pause", "resume", "remove"]
    env: dict[str, str] = Field(default_factory=own_environment, repr=False)


class PreviewTiming(Request[list[datetime]]):
    """The next few times at which a schedule with this timing would run. Refused if the timing is wrong."""

    timing: Timing
