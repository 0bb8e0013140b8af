"""Says a schedule's timing, times and runs in the user's language."""

import re
from datetime import date, datetime

from PySide6.QtCore import QDate, QLocale

from golutra_py.gui.language.wording import clock_label, time_label, translate, worded
from golutra_py.protocol.schedules import DAY_NAMES, ScheduleRun, Timing, interval_seconds, without_nickname

_AT_A_TIME = re.compile(r"([0-9]+) ([0-9]+) (\*|[0-9]+) \* (\S+)")


def timing_label(timing: Timing) -> str:
    """Return a valid timing in words. A cron expression of an unusual shape is shown as it is."""
    if timing.every:
        return _interval_label(interval_seconds(timing.every))
    cron = " ".join(without_nickname(timing.cron or "").lower().split())
    return _cron_label(cron) or translate("Schedules", "By the cron expression {cron}").format(cron=timing.cron)


def moment_label(moment: datetime) -> str:
    local = moment.astimezone()
    near = {
        -1: translate("Schedules", "Yesterday at {time}"),
        0: translate("Schedules", "Today at {time}"),
        1: translate("Schedules", "Tomorrow at {time}"),
    }
    pattern = translate("Schedules", "ddd, MMM d")
    if local.year != date.today().year:
        pattern = translate("Schedules", "ddd, MMM d, yyyy")
    day = QLocale().toString(QDate(local.year, local.month, local.day), pattern)
    words = near.get((local.date() - date.today()).days, translate("Schedules", "{day} at {time}"))
    return words.format(day=day, time=time_label(moment))


def moments_label(moments: list[datetime]) -> str:
    """Return the times one to a line. Those that read the same, being in one minute, stand once."""
    return "\n".join(dict.fromkeys(map(moment_label, moments)))


def outcome_label(run: ScheduleRun) -> str:
    if run.outcome == "sent":
        return translate("Schedules", "Sent")
    if run.outcome == "skipped":
        return translate("Schedules", "Skipped: the last run had not finished")
    return " ".join(worded(run.reason).split())


def day_name(cron_day: int) -> str:
    return QLocale().dayName(cron_day or 7)  # Sunday is 0 or 7 in a crontab, and 7 in Qt


def _interval_label(seconds: int) -> str:
    units = (
        (86400, translate("Schedules", "Every 24 hours"), translate("Schedules", "Every {count} days")),
        (3600, translate("Schedules", "Every hour"), translate("Schedules", "Every {count} hours")),
        (60, translate("Schedules", "Every minute"), translate("Schedules", "Every {count} minutes")),
        (1, translate("Schedules", "Every second"), translate("Schedules", "Every {count} seconds")),
    )
    length, one, many = next(unit for unit in units if seconds % unit[0] == 0)
    return one if seconds == length else many.format(count=seconds // length)


def _cron_label(cron: str) -> str:
    if (found := re.fullmatch(r"\*(?:/([0-9]+))? \* \* \* \*", cron)) and 60 % (step := int(found[1] or 1)) == 0:
        return _interval_label(60 * step)
    if found := re.fullmatch(r"([0-9]+) \* \* \* \*", cron):
        return translate("Schedules", "Every hour, at minute {minute}").format(minute=int(found[1]))
    if not (found := _AT_A_TIME.fullmatch(cron)):
        return ""
    minute, hour, day_of_month, weekdays = found.groups()
    at = clock_label(int(hour), int(minute))
    if day_of_month != "*":
        monthly = translate("Schedules", "On day {day} of every month at {time}")
        return monthly.format(day=int(day_of_month), time=at) if weekdays == "*" else ""
    for number, name in enumerate(DAY_NAMES):
        weekdays = weekdays.replace(name, str(number))
    if weekdays == "*":
        return translate("Schedules", "Every day at {time}").format(time=at)
    if weekdays == "1-5":
        return translate("Schedules", "Monday to Friday at {time}").format(time=at)
    if re.fullmatch(r"[0-7](,[0-7])*", weekdays):
        days = QLocale().createSeparatedList([day_name(int(day)) for day in weekdays.split(",")])
        return translate("Schedules", "Every {days} at {time}").format(days=days, time=at)
    return ""
