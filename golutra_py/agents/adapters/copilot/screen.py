"""How Copilot CLI draws its conversation, its box and its dialogs. It fills the screen, and has no scrollback."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from golutra_py.agents.observations import QuestionKind, ScreenReading, ShownQuestion, View
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout, plain_line
from golutra_py.agents.screen.reader import read_screen, unframed
from golutra_py.protocol.lines import Line

_SCROLLBAR = re.compile(r" *┃? *$")
_ECHO = re.compile(r" ❯ (?P<text>.*?) +\d\d?:\d\d(?: ?[AP]M)?$")
_CHOICE = re.compile(r" *(?P<mark>❯)? *(?P<number>\d)\. ?(?P<label>.*)")
_SIGNED_OUT = re.compile(r" ?Please use /login")
_CANCELLED = " ● Operation cancelled by user"
_TAB_BAR = re.compile(r" +Current {3}")

_PATTERNS = Layout(
    prompt=re.compile(" › "),
    reply=re.compile(" ● "),
    box=re.compile("[❯!] "),
    frame=re.compile("─{8}"),
    shows_cursor=True,
    busy=re.compile("^ [●◉◎○] (?!Waiting for)", re.MULTILINE),  # while it waits for background work, it takes messages
    indent=3,
    right_margin=3,
    error=re.compile(" ✕ "),
    interrupted=re.compile(" ■"),
    dialog_top=re.compile("╭"),
    dialogs=(
        (
            re.compile("Confirm folder trust|Do you trust the files in this folder|remember this folder"),
            QuestionKind.TRUST,
        ),
        (re.compile(r"Do you want to .* 1\. Yes|No, and tell Copilot"), QuestionKind.PERMISSION),
    ),
    full_screen=True,
)


@dataclass(frozen=True)
class Choices:
    above: str
    labels: tuple[str, ...]
    marked: int


def read_choices(view: View) -> Choices | None:
    """Return the last numbered list in the framed dialog at the foot of the screen."""
    texts = view.texts
    # The user's status line stands below it. The rules of the input box would mean that the frame is no dialog.
    foot = max((at for at, text in enumerate(texts) if text.startswith(("╰", "─" * 8))), default=0)
    if not texts[foot].startswith("╰"):
        return None
    framed = list(takewhile(lambda text: text.startswith("│"), reversed(texts[:foot])))
    rows = unframed(framed[::-1]).split("\n")
    firsts = [at for at, row in enumerate(rows) if (found := _CHOICE.match(row)) and found["number"] == "1"]
    if not firsts:
        return None
    labels: list[str] = []
    marked = None
    for row in takewhile(bool, rows[firsts[-1] :]):
        found = _CHOICE.match(row)
        if found and int(found["number"]) == len(labels) + 1:
            marked = len(labels) if found["mark"] else marked
            labels.append(found["label"])
        else:
            labels[-1] += " " + row.strip()
    # A narrow terminal has no room for the mark of the last choice, whose field then has the cursor.
    marked = len(labels) - 1 if marked is None and not view.cursor_hidden else marked
    return None if marked is None else Choices("\n".join(rows[: firsts[-1]]), tuple(labels), marked)


def _read(view: View) -> ScreenReading:
    reading = read_screen(view, _PATTERNS)
    if reading.box is None:
        has_frame = any(line.text.startswith("╰") for line in view.lines)
        return reading if has_frame else ScreenReading()
    texts = [line.text.rstrip() for line in view.lines[: reading.box.top]]
    # The rows just above the box name the folder and, further left than any reply, a missing sign-in.
    top = max(reading.box.top - 1, 0)
    box = replace(reading.box, top=top)
    if warning := next((text for text in texts[-3:] if _SIGNED_OUT.match(text)), None):
        return ScreenReading(box, question=ShownQuestion(QuestionKind.SIGN_IN, warning.strip()))
    return replace(reading, box=box)


def conversation_rows(rows: list[str]) -> list[str]:
    """Return the rows without the scrollbar and the bar of tabs."""
    return ["" if at == 0 and _TAB_BAR.match(row) else _SCROLLBAR.sub("", row, count=1) for at, row in enumerate(rows)]


def _restate(lines: list[Line]) -> tuple[Layout, list[Line]]:
    texts = conversation_rows([line.text for line in lines])
    restated = [_restate_row(text, line) for text, line in zip(texts, lines, strict=True)]
    if len(restated) > 2 and not any(text.startswith(" › ") for text in restated):
        is_cut = next((text for text in restated[2:] if text), "").startswith("   ")
        restated[:2] = [f" › {SCROLLED_AWAY}", " ● […]" if is_cut else " ·"]
        if is_cut and restated[2]:
            restated[1:3] = [" ● […]", ""]
    return _PATTERNS, [plain_line(text) for text in restated]


def _restate_row(text: str, line: Line) -> str:
    """Give each kind of item a glyph of its own. Replies, finished calls and notices differ only in its colour."""
    if echo := _ECHO.match(text):
        return f" › {echo['text']}"
    if text.startswith(_CANCELLED):
        return " ■"
    if text.startswith(" ✗ "):
        is_call = len([run for run in line.runs if run.text.strip(" ┃")]) > 2  # its name and its result differ in style
        return " ·" if is_call else f" ✕{text[2:]}"
    if text.startswith(" ● ") and not _is_colour_of_replies(line.style_at(1).fg):
        return " ·"
    return text


def _is_colour_of_replies(colour: int | str | None) -> bool:
    """Say whether it is neither the green of a call nor the pure blue of a notice."""
    if not isinstance(colour, str):
        return colour not in (2, 4, 10, 12)
    red, green, blue = bytes.fromhex(colour[1:])
    return green <= max(red, blue) and not (abs(red - green) < 16 and blue > red + 64)


LAYOUT = replace(_PATTERNS, reader=_read, restate=_restate)
