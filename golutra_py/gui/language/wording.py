"""Words that several parts of the window share, in the user's language."""

import re
import traceback
from datetime import UTC, date, datetime

from PySide6.QtCore import QCoreApplication, QDate, QLocale, QTime

from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.models import Member, Message, Status
from golutra_py.protocol.phrases import Code

translate = QCoreApplication.translate

_MARKS = re.compile(r"^> \[![A-Z]+\]$|^> |^```.*|^\|[-|: ]*$|^#+ |^\| | \|$|\*\*|`", re.MULTILINE)


def translate_phrase(template: str) -> str:
    return translate("Engine", str(template))


def sentence_and_detail(said: Code | str | None) -> tuple[str, str]:
    """Return a code's sentence and its detail in the user's language, or a text's first line and the rest."""
    if isinstance(said, Code):
        return said.sentence(translate_phrase, when_label), said.worded_detail(translate_phrase, when_label)
    sentence, _, detail = (said or "").partition("\n")
    return sentence, detail


def worded(said: Code | str | None) -> str:
    """Return a code in the user's language. A text stays as it is."""
    return said.worded(translate_phrase, when_label) if isinstance(said, Code) else said or ""


def worded_error(error: BaseException) -> str:
    """Return a refusal in the user's language. Any other error is named as a fault of the window."""
    if isinstance(error, RefusedError):
        return worded(as_detail(error))
    sentence = translate("Fault", "The window ran into a fault of its own.")
    return f"{sentence}\n{traceback.format_exception_only(error)[0].strip()}"


def abridged(text: str, most_lines: int) -> str:
    lines = text.splitlines()
    return "\n".join([*lines[:most_lines], *["…"] * (len(lines) > most_lines)])


def printable(path: str) -> str:
    """Return a path with escapes for the characters that would hide or reorder a part of it."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in path)


def is_notice(message: Message) -> bool:
    """Return whether the engine says this to the user. What the app says to a member is no notice."""
    return message.author_kind == "system" and not message.is_from_app


def gist(markdown: str) -> str:
    """Return the words on one line, without fences, table rules and the marks for quotes, code and bold."""
    return " ".join(_MARKS.sub("", markdown).replace(" | ", " · ").split())


def status_label(status: Status | None) -> str:
    """Return the status in a word. None stands for a machine that does not answer."""
    return {
        None: translate("Status", "Unreachable"),
        Status.OFFLINE: translate("Status", "Offline"),
        Status.STARTING: translate("Status", "Starting"),
        Status.ONLINE: translate("Status", "Online"),
        Status.WORKING: translate("Status", "Working"),
        Status.NEEDS_YOU: translate("Status", "Needs you"),
        Status.DND: translate("Status", "Do not disturb"),
    }[status]


def member_status_label(member: Member) -> str:
    return translate("Status", "Asleep") if member.asleep else status_label(member.status)


def tokens_label(tokens: float) -> str:
    """Return a count to three figures, as in 1.25M."""
    rounded = float(f"{tokens:.3g}")
    size, unit = next((each for each in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if rounded >= each[0]), (1, ""))
    return f"{rounded / size:g}{unit}"


def time_pattern() -> str:
    """Return Qt's pattern for every time of day that the window shows."""
    return QLocale().timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")


def clock_label(hour: int, minute: int = 0) -> str:
    return QLocale().toString(QTime(hour, minute), time_pattern())


def time_label(moment: datetime) -> str:
    local = moment.astimezone()
    return clock_label(local.hour, local.minute)


def day_label(day: date) -> str:
    return QLocale().toString(QDate(day.year, day.month, day.day), translate("Usage", "MMM d"))


def when_label(moment: datetime) -> str:
    """Return the time, after its day unless that is today."""
    day = moment.astimezone().date()
    return time_label(moment) if day == date.today() else f"{day_label(day)} {time_label(moment)}"


def age_label(moment: datetime) -> str:
    """Return how long ago that was, in its largest unit."""
    minutes = int((datetime.now(UTC) - moment.astimezone(UTC)).total_seconds() // 60)
    if minutes < 1:
        return translate("Age", "just now")
    if minutes < 60:
        return translate("Age", "{count} min ago").format(count=minutes)
    if minutes < 48 * 60:
        return translate("Age", "{count} h ago").format(count=minutes // 60)
    return translate("Age", "{count} days ago").format(count=minutes // (24 * 60))


def duration_label(seconds: float) -> str:
    minutes, seconds = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return translate("Duration", "{hours}h {minutes}m").format(hours=hours, minutes=minutes)
    if minutes:
        return translate("Duration", "{minutes}m {seconds}s").format(minutes=minutes, seconds=seconds)
    return translate("Duration", "{seconds}s").format(seconds=seconds)
