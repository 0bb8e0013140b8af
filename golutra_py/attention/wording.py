"""Words an alert. Unless the user has asked for more, it holds only names, kinds and links."""

from collections.abc import Callable

from golutra_py.protocol.attention import AttentionEntry, AttentionKind
from golutra_py.protocol.phrases import Code, Phrase

_LISTED = 10
_TEXT_CHARS = 300
_KINDS: dict[AttentionKind, Phrase] = {
    "card": Phrase.ALERT_CARD,
    "question": Phrase.ALERT_QUESTION,
    "limit": Phrase.ALERT_LIMIT,
    "sign_in": Phrase.ALERT_SIGN_IN,
    "check": Phrase.ALERT_CHECK,
    "task": Phrase.ALERT_TASK,
}


def headline(entry: AttentionEntry, workspace: str) -> Code:
    name = entry.member.name if entry.member else entry.task.id if entry.task else ""
    return _KINDS[entry.kind].code(name=name, workspace=workspace)


def text_of(entry: AttentionEntry, translate: Callable[[str], str]) -> str:
    """Return what is asked, on one line."""
    question = entry.member.question if entry.member else None
    parts = [entry.task.title if entry.task else "", entry.text.worded(translate) if entry.text else ""]
    words = " ".join((question.text if question else " · ".join(filter(None, parts))).split())
    return words if len(words) <= _TEXT_CHARS else f"{words[:_TEXT_CHARS]}…"


def title_and_body(items: list[tuple[Code, str]], link: str | None, translate: Callable[[str], str]) -> tuple[str, str]:
    """Put headlines, each with its text or none, into one alert."""
    last = link or Phrase.ALERT_WITHOUT_LINK.code().worded(translate)
    if len(items) == 1:
        return items[0][0].worded(translate), "\n".join(filter(None, (items[0][1], last)))
    lines = [line for code, text in items[:_LISTED] for line in (code.worded(translate), text) if line]
    title = Phrase.ALERT_SEVERAL.code(count=len(items)).worded(translate)
    return title, "\n".join([*lines, *["…"] * (len(items) > _LISTED), last])
