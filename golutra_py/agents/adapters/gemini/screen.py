"""How Gemini CLI draws its conversation, and what only its screen tells: retries, limits and commands under way."""

import re
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import takewhile

from golutra_py.agents.observations import Ended, Outcome, QuestionKind, Retry, ScreenReading, View
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout, plain_line
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.lines import Line

_PATTERNS = Layout(
    prompt=re.compile(" ?> "),  # the space is part of the background colour, which can be off
    reply=re.compile("✦ "),
    box=re.compile(r" [>*] "),
    placeholder=re.compile(r"Type your message|Press '(?:Esc|i)' for (?:NORMAL|INSERT)"),
    busy=re.compile("esc to cancel"),
    status_rows=5,
    trailer=re.compile(r"  [✓✗⊷] {2}\S"),
    error=re.compile("✕ "),
    interrupted=re.compile(r"ℹ\s+Request cancelled"),
    dialog_top=re.compile(" ?╭"),
    dialogs=(
        (re.compile(r"Allow execution of|Apply this change\?|Do you want to proceed"), QuestionKind.PERMISSION),
        (re.compile(r"Do you trust"), QuestionKind.TRUST),
        (re.compile(r"How would you like to authenticate|Enter Gemini API Key"), QuestionKind.SIGN_IN),
    ),
)
_ROWS_OVER_BOX = 8  # the status, a rule, the mode and the box's edge, each of which may wrap
_SCROLLBAR = re.compile(r"(?:^| +)[█▄▀]$")
_COMPRESSING = re.compile(r"[⠀-⣿]? Compressing chat history")
# A tip may be drawn over the start of these words.
_RETRY = re.compile(
    r"Rate limit reached|Trying to reach \S+|This is taking a bit longer|Retrying in \d+s|Attempt \d+/\d+(?=\))"
)
_LIMIT = re.compile("Usage limit reached|.*spending cap", re.IGNORECASE)
_RESET = re.compile(r"Access resets at (\d+):(\d+)\s([AP])M (?:(UTC|GMT)(?:([+-])(\d+)(?::(\d+))?)?)?")


def _read(view: View) -> ScreenReading:
    """Also see work where the status has no spinner, and so is indented like a reply."""
    seen = read_screen(view, _PATTERNS)
    return replace(seen, busy=True) if "(esc to cancel" in _status(view, seen) else seen


def _status(view: View, seen: ScreenReading) -> str:
    """Return the rows just above the rule over the box. A blank row always parts them from the conversation."""
    top = seen.box.top if seen.box else 0
    rows = [line.text.rstrip() for line in view.lines[max(0, top - _ROWS_OVER_BOX) : top]]
    rules = [at for at, row in enumerate(rows) if row.startswith("─")]
    return " ".join(reversed(list(takewhile(bool, reversed(rows[: rules[0]]))))) if rules else ""


def _restate_scrolled(rows: list[Line]) -> tuple[Layout, list[Line]]:
    """Take the scrollbar out, and stand in for an echo that has left the screen."""
    rows = [_cut(row, bar.start()) if (bar := _SCROLLBAR.search(row.text)) else row for row in rows]
    if len(rows) > 2 and not any(INLINE.prompt.match(row.text) for row in rows):
        first = next((row.text for row in rows[1:] if row.text.strip()), "")
        rows[0] = plain_line(f"> {SCROLLED_AWAY}")
        if first.startswith("  "):
            rows[1] = plain_line("✦ […]")
    return INLINE, rows


def _cut(row: Line, length: int) -> Line:
    runs = []
    for run in row.runs:
        if length > 0:
            runs.append(run if len(run.text) <= length else run._replace(text=run.text[:length], cells=length))
        length -= len(run.text)
    return Line(tuple(runs))


INLINE = replace(_PATTERNS, reader=_read)
FULL_SCREEN = replace(INLINE, full_screen=True, restate=_restate_scrolled)


def is_compressing(view: View) -> bool:
    return any(_COMPRESSING.match(line.text) for line in view.lines)


def shows_a_conversation(view: View) -> bool | None:
    """Say whether anything was said above the empty box, as until `/clear` has done its work. None without one."""
    seen = read_screen(view, INLINE)
    if seen.box is None or seen.draft is not None:
        return None
    return any(INLINE.prompt.match(row.text) or row.text.startswith("✦ ") for row in view.lines[: seen.box.top])


def without_status(rows: list[str]) -> list[str]:
    """Return the rows above the box without the rule, the mode under it and the hints over it."""
    rules = [at for at, row in enumerate(rows) if row.startswith("─") and at >= len(rows) - _ROWS_OVER_BOX]
    end = rules[-1] if rules else len(rows)
    while rules and end and rows[end - 1].strip():
        end -= 1
    return rows[:end]


def read_retry(view: View) -> Retry | None:
    status = " ".join(_status(view, _read(view)).split())
    found = _RETRY.findall(status)
    delay = re.search(r"Retrying in (\d+)s", status)
    words = ". ".join(part for part in found if not part.startswith("Retrying"))
    return Retry(words, int(delay[1]) if delay else None) if words else None


def read_limit(words: str, now: datetime) -> Ended | None:
    """Return how the turn ends if a person stops it in the menu with these words, and that is about a usage limit."""
    return Ended(Outcome.LIMIT, words, _reset_time(words, now)) if _LIMIT.match(words) else None


def _reset_time(words: str, now: datetime) -> float | None:
    """Return the end of the next minute that has the clock time named. A zone with a name is this machine's."""
    found = _RESET.search(words)
    if found is None:
        return None
    hour, minute, half, from_utc, sign, hours, minutes = found.groups()
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    now = now.astimezone(timezone(-offset if sign == "-" else offset) if from_utc else None)
    reset = now.replace(hour=int(hour) % 12 + 12 * (half == "P"), minute=int(minute), second=0, microsecond=0)
    reset += timedelta(minutes=1)
    return (reset if reset > now else reset + timedelta(days=1)).timestamp()
