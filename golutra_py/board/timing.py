"""Works out when a schedule runs next."""

import contextlib
import re
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.schedules import DAY_NAMES, Timing, interval_seconds, without_nickname

_TIMES_SHOWN = 3
_FIELDS = 5


def next_time(timing: Timing, now: float, *, was_due: float | None = None) -> float:
    """Return the first time after `now`, or refuse a timing that has none. An interval counts from `was_due`."""
    if timing.every is not None and timing.cron is None:
        seconds = interval_seconds(timing.every)
        return now + seconds - (0 if was_due is None else (now - was_due) % seconds)
    if timing.cron is None or timing.every is not None:
        raise RefusedError(Phrase.CRON_OR_INTERVAL.code())
    # Times on the wall clock: one in the doubled hour means its first passing, and one in the skipped hour comes after.
    try:
        times = CronSim(_for_cronsim(timing.cron), datetime.fromtimestamp(now))
        return next(moment for wall in times if (moment := wall.replace(fold=0).timestamp()) > now)
    except (CronSimError, StopIteration) as error:
        raise RefusedError(Phrase.BAD_CRON.code(str(error), expression=timing.cron)) from None


def _for_cronsim(cron: str) -> str:
    """Return a crontab's expression as cronsim takes it. It would read the first of six fields as seconds."""
    fields = without_nickname(cron).lower().split()
    if len(fields) > _FIELDS:
        raise RefusedError(Phrase.TOO_MANY_CRON_FIELDS.code(expression=cron))
    if len(fields) == _FIELDS:
        fields[-1] = ",".join(map(_across_sunday, fields[-1].split(",")))
    return " ".join(fields)


def _across_sunday(days: str) -> str:
    """Return a range of days such as `sat-sun` or `fri-mon` as a list, and anything else as it is."""
    for number, name in enumerate(DAY_NAMES):
        days = re.sub(rf"\b{name}\b", str(number), days)
    found = re.fullmatch(r"([0-7])-([0-7])(?:/([1-9]))?", days)
    if not found or (first := int(found[1])) <= (last := int(found[2])):
        return days
    return ",".join(str(day % 7) for day in range(first, last + 8, int(found[3] or 1)))


def times_from(timing: Timing, first: float) -> list[datetime]:
    """Return that time of a run, and the next few."""
    times = [first]
    with contextlib.suppress(RefusedError):  # a stored timing may be one that is no longer taken
        while len(times) < _TIMES_SHOWN:
            times.append(next_time(timing, times[-1]))
    return [datetime.fromtimestamp(moment, UTC) for moment in times]
