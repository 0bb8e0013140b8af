"""Requests about schedules. None is open to members."""

import time
from datetime import datetime

from golutra_py.board.timing import next_time, times_from
from golutra_py.protocol import schedules
from golutra_py.protocol.schedules import Schedule
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
def add_schedule(engine: Engine, request: schedules.AddSchedule) -> Schedule:
    schedule = engine.schedules.add(request.workspace_id, request.spec)
    engine.workplaces.offer(request.workspace_id, request.env)
    return engine.store.schedules.describe(schedule)


@handles
def list_schedules(engine: Engine, request: schedules.ListSchedules) -> list[Schedule]:
    found = [*map(engine.store.schedules.describe, engine.store.schedules.of_workspace(request.workspace_id))]
    for schedule in found:
        schedule.next_times = times_from(schedule, schedule.next_at.timestamp()) if schedule.next_at else []
    return found


@handles
def control_schedule(engine: Engine, request: schedules.ControlSchedule) -> Schedule:
    schedule = engine.schedules.named(request.workspace_id, request.name)
    engine.workplaces.offer(request.workspace_id, request.env)
    match request.action:
        case "remove":
            removed = engine.store.schedules.describe(schedule)
            engine.store.schedules.delete(schedule)
            return removed
        case "run":
            engine.schedules.send(schedule)
        case "pause" | "resume":
            engine.schedules.set_paused(schedule, paused=request.action == "pause")
    return engine.store.schedules.describe(engine.schedules.named(request.workspace_id, request.name))


@handles
def preview_timing(engine: Engine, request: schedules.PreviewTiming) -> list[datetime]:
    return times_from(request.timing, next_time(request.timing, time.time()))
