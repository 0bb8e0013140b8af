"""Finds when a usage limit resets, in the words with which a provider refused a request."""

import re
from datetime import UTC, datetime, timedelta

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_EPOCH = re.compile(r'"resets_at":\s*(\d{10})\b')
_WITH_ZONE = re.compile(
    r"resets? (?:at|on) (?P<year>\d{4}-)?(?P<time>\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?"
    r"(?:(?:UTC|GMT)?(?P<hours>[+-]\d\d?):?(?P<minutes>\d\d)?|UTC|GMT|Z)"
)
_LOCAL = re.compile(rf"resets? on ({'|'.join(MONTHS)})\w* (\d\d?), (\d{{4}}) at (\d\d?):(\d\d)\s([AP])M")
_SPAN = r"(\d{1,7}(?:\.\d+)?) ?(ms|d|h|m|s)(?:ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z])"
_WAIT = re.compile(
    rf"(?:(?:again|retry|resets?) (?:in|after)|Server requested) (?:about |~)?((?:{_SPAN},? ?(?:and )?)+)",
    re.IGNORECASE,
)
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}


def reset_named(words: str, now: float) -> float | None:
    """Return the time that the words name, or the end of the wait that they ask for, in seconds since the epoch."""
    if epoch := _EPOCH.search(words):
        return float(epoch[1])
    try:
        return _with_zone(words, now) or _local(words) or _after_wait(words, now)
    except (ValueError, OverflowError):  # there is no such time
        return None


def _with_zone(words: str, now: float) -> float | None:
    """Read a time with its zone. Without a year it is the nearest."""
    if not (named := _WITH_ZONE.search(words)):
        return None
    hours = named["hours"] or "+0"
    offset = timedelta(hours=int(hours), minutes=int(hours[0] + (named["minutes"] or "0")))
    this_year = datetime.fromtimestamp(now, UTC).year
    years = [named["year"]] if named["year"] else [f"{this_year + step}-" for step in (-1, 0, 1)]
    times = [(datetime.fromisoformat(f"{year}{named['time']}Z") - offset).timestamp() for year in years]
    return min(times, key=lambda each: abs(each - now))


def _local(words: str) -> float | None:
    """Read a date that the CLI has worded for this machine, and return the end of its minute."""
    if not (named := _LOCAL.search(words)):
        return None
    month, day, year, hour, minute, half = named.groups()
    moment = datetime(int(year), MONTHS.index(month) + 1, int(day), int(hour) % 12 + 12 * (half == "P"), int(minute))
    return moment.timestamp() + 60


def _after_wait(words: str, now: float) -> float | None:
    """Read a wait. One in whole minutes or more may have been rounded down, so it gets another minute."""
    if not (wait := _WAIT.search(words)):
        return None
    spans = [(float(count), _SECONDS[unit]) for count, unit in re.findall(_SPAN, wait[1].lower())]
    return now + sum(count * unit for count, unit in spans) + (60 if spans[-1][1] >= 60 else 0)
