"""Words that several parts of the window share, in the user's language."""

import re
from datetime import datetime
from functools import cache

from PySide6.QtCore import QCoreApplication, QLocale, QTime

from golutra_py.gui.language.engine_sentences import TEMPLATES
from golutra_py.protocol.records import Status

translate = QCoreApplication.translate

_LONGEST_MATCHED = 600
_MARKS = re.compile(r"^```.*|^\|[-|: ]*$|^#+ |^\| | \|$|\*\*|`", re.MULTILINE)


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(each, re.compile(re.sub(r"\\{\d\\}", "(.*?)", re.escape(each)), re.DOTALL)) for each in TEMPLATES]


def translate_engine(text: str) -> str:
    """The engine speaks English. What is not one of its known sentences stays as it is."""
    if not text or (translated := translate("Engine", text)) != text:
        return text and translated
    for template, pattern in _patterns() if len(text) <= _LONGEST_MATCHED else ():
        if match := pattern.fullmatch(text):
            return translate("Engine", template).format(*match.groups())
    return text


def split_phrase(phrase: str) -> tuple[str, str]:
    """A sentence from the engine, translated, and the verbatim detail that follows it."""
    sentence, _, detail = phrase.partition("\n")
    return translate_engine(sentence), translate_engine(detail)


def translate_phrase(phrase: str) -> str:
    return "\n".join(filter(None, split_phrase(phrase)))


def gist(markdown: str) -> str:
    """Return the words on one line, without fences, table rules and the marks for code and bold."""
    return " ".join(_MARKS.sub("", markdown).replace(" | ", " · ").split())


def status_label(status: Status) -> str:
    return {
        Status.OFFLINE: translate("Status", "Offline"),
        Status.STARTING: translate("Status", "Starting"),
        Status.ONLINE: translate("Status", "Online"),
        Status.WORKING: translate("Status", "Working"),
        Status.NEEDS_YOU: translate("Status", "Needs you"),
        Status.DND: translate("Status", "Do not disturb"),
    }[status]


def time_label(moment: datetime) -> str:
    local = moment.astimezone()
    pattern = QLocale().timeFormat(QLocale.FormatType.ShortFormat).replace(":ss", "")
    return QLocale().toString(QTime(local.hour, local.minute), pattern)


def duration_label(seconds: float) -> str:
    minutes, seconds = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return translate("Duration", "{hours}h {minutes}m").format(hours=hours, minutes=minutes)
    if minutes:
        return translate("Duration", "{minutes}m {seconds}s").format(minutes=minutes, seconds=seconds)
    return translate("Duration", "{seconds}s").format(seconds=seconds)
