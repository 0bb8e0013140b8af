"""Reads Qwen Code's event file.

Events come sooner than the chat recording and alone show that a turn failed. But an event glues a reply to its
retries, to its error and to the next reply, so the words come from the recording wherever there is one.
"""

import re
from datetime import UTC, datetime, timedelta

from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.record_file import Json, text_of

_ERROR = re.compile(
    r"\[API Error: (?!.*\[API Error: ).*\](?:\n[^\n]+)?\s*\Z"
    r"|(?P<limit>Quota exhausted: .*Please retry after the reset time|Qwen OAuth quota exceeded:).*"
    r"|Qwen OAuth free tier has been discontinued.*",
    re.DOTALL,
)
_RESET = re.compile(
    r"reset (?:at|on) (?P<year>\d{4}-)?(?P<time>\d\d-\d\d[ T]\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?"
    r"(?:(?:UTC|GMT)?(?P<hours>[+-]\d\d?):?(?P<minutes>\d\d)?|UTC|GMT|Z)"
)


def error_in(text: str, now: float) -> Ended | None:
    """Return the error that an event's text ends with. A reply that the recording also has only quotes one."""
    if not (error := _ERROR.search(text)):
        return None
    words = error[0].strip()
    return Ended(Outcome.LIMIT, words, _reset_time(words, now)) if error["limit"] else Ended(Outcome.ERROR, words)


def _reset_time(words: str, now: float) -> float | None:
    """Return the time that the provider names, if it also names the zone. Without a year it is the nearest."""
    if not (named := _RESET.search(words)):
        return None
    hours = named["hours"] or "+0"
    offset = timedelta(hours=int(hours), minutes=int(hours[0] + (named["minutes"] or "0")))
    this_year = datetime.fromtimestamp(now, UTC).year
    years = [named["year"]] if named["year"] else [f"{this_year + step}-" for step in (-1, 0, 1)]
    try:
        times = [(datetime.fromisoformat(f"{year}{named['time']}Z") - offset).timestamp() for year in years]
    except ValueError:
        return None
    return min(times, key=lambda each: abs(each - now))


def as_record(event: Json) -> Json:
    """Return a `user` or `assistant` event in the shape of a line of the chat recording."""
    record: Json = {"type": event["type"], "uuid": event["uuid"]}
    parts: list[Json] = []
    for block in event["message"]["content"]:
        if block["type"] == "tool_use":
            parts.append({"functionCall": {"id": block["id"], "name": block["name"], "args": block.get("input")}})
        elif block["type"] == "tool_result":
            record["type"] = "tool_result"
            response = {"error" if block.get("is_error") else "output": text_of(block.get("content"))}
            parts.append({"functionResponse": {"id": block["tool_use_id"], "response": response}})
        elif block["type"] == "text":
            parts.append({"text": block["text"]})
    if record["type"] == "user" and text_of(parts).startswith("<task-notification>"):
        record["subtype"] = "notification"
    return record | {"message": {"parts": parts}}
