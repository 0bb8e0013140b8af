"""Works out when a schedule runs next."""

from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.schedules import Timing, interval_seconds, without_nickname

_TIMES_SHOWN = 3


def next_time(timing: Timing, now: float, *, was_due: float | None = None) -> float:
    """Return the first time after `now`, or refuse a timing that has none. An interval counts from `was_due`."""
    if timing.every is not None and timing.cron is None:
        seconds = interval_seconds(timing.every)
        return now + seconds - (0 if was_due is None else (now - was_due) % seconds)
    if timing.cron is None or timing.every is not None:
        raise RefusedError(Phrase.CRON_OR_INTERVAL.code())
    # Times on the wall clock: one in the doubled hour means its first passing, and one in the skipped hour comes after.
    try:
        times = CronSim(without_nickname(timing.cron), datetime.fromtimestamp(now))
        return next(moment for wall in times if (moment := wall.replace(fold=0).timestamp()) > now)
    except (CronSimError, StopIteration) as error:
        raise RefusedError(Phrase.BAD_CRON.code(str(error), expression=timing.cron)) from None


def times_from(timing: Timing, first: float) -> list[datetime]:
    """Return that time of a run, and the next few."""
    times = [first]
    while len(times) < _TIMES_SHOWN:
        times.append(next_time(timing, times[-1]))
    return [datetime.fromtimestamp(moment, UTC) for moment in times]
