"""How Pi draws its conversation, its box and its lists."""

import re
from dataclasses import dataclass
from functools import partial

from golutra_py.agents.observations import QuestionKind, ScreenReading, ShownQuestion, View
from golutra_py.agents.screen.glyphless import Glyph, box_between, first_style, with_glyphs
from golutra_py.agents.screen.layout import Layout
from golutra_py.agents.screen.reader import unframed
from golutra_py.protocol.lines import Line

_RULE = re.compile("──")
_SPINNER = re.compile("── [\u2801-\u28ff] ")
_KEYS = re.compile(" ↑↓ navigate")
_CHOICE = re.compile(" ([→ ]) (.+)")
_SCROLLED = re.compile(r"  \(\d+/\d+\)")
_OUR_CHOICES = re.compile(r"Yes\nYes, and allow all of .*\nNo")
_OWN_PARAGRAPHS = (
    (re.compile("Operation aborted|Aborted after "), Glyph.INTERRUPTED),
    (re.compile("Error: "), Glyph.ERROR),
    (re.compile("Warning: |Steering: |Follow-up: |Response was truncated"), Glyph.NOTE),
)


@dataclass(frozen=True)
class ChoiceList:
    title: str
    choices: tuple[str, ...]
    selected: int
    is_whole: bool  # its top is on the screen


def read_list(view: View) -> ChoiceList | None:
    """Return the list that stands in place of the box, unless it is so long that it scrolls."""
    texts = [line.text.rstrip() for line in view.lines]
    rules = [row for row, text in enumerate(texts) if _RULE.match(text)]
    if not rules:
        return None
    is_whole = len(rules) > 1
    inside = texts[rules[-2] + 1 if is_whole else 0 : rules[-1]]
    *title, listed, keys = ["", "", *"\n".join(inside).strip("\n").split("\n\n")]
    rows = listed.split("\n")
    if not _KEYS.match(keys) or not _CHOICE.match(rows[0]) or _SCROLLED.match(rows[-1]):
        return None
    choices: list[str] = []
    selected = None
    for row in rows:
        if choice := _CHOICE.match(row):
            selected = len(choices) if choice[1] == "→" else selected
            choices.append(choice[2])
        else:
            choices[-1] += row
    text = unframed("\n\n".join(title).split("\n"))
    return None if selected is None else ChoiceList(text, tuple(choices), selected, is_whole)


def _read(view: View) -> ScreenReading:
    box = box_between(view, _RULE)
    if box and not (box.draft and box.draft.startswith(">") and "\n" in box.draft):  # that is a menu's search field
        return ScreenReading(box, busy=bool(_SPINNER.match(view.lines[box.top].text)))
    listed = read_list(view)
    if listed is None:
        return ScreenReading()
    if _OUR_CHOICES.fullmatch("\n".join(listed.choices)):
        kind = QuestionKind.PERMISSION
    else:
        kind = QuestionKind.TRUST if listed.title.startswith("Trust project folder?") else QuestionKind.MENU
    return ScreenReading(
        question=ShownQuestion(kind, listed.title, listed.choices if listed.is_whole else (), listed.selected)
    )


def _glyph_of(row: Line) -> Glyph | None:
    """Tell Pi's own paragraphs, which are coloured, from a reply that has the same words."""
    style = first_style(row)
    if (style.fg is None and not style.faint) or style.bold:
        return None
    return next((glyph for words, glyph in _OWN_PARAGRAPHS if words.match(row.text.lstrip())), None)


LAYOUT = Layout(
    prompt=re.compile(Glyph.ECHO),
    reply=re.compile(Glyph.REPLY),
    box=re.compile(""),
    reader=_read,
    restate=partial(with_glyphs, glyph_of=_glyph_of),
)
