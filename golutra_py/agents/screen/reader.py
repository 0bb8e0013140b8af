"""Reads the visible screen: is there an input box, is it empty, is the CLI busy, is it asking something?"""

import re
from collections.abc import Sequence

from golutra_py.agents.observations import Box, QuestionKind, ScreenReading, ShownQuestion, View
from golutra_py.agents.screen.layout import Layout, indentation
from golutra_py.protocol.lines import Line

_CHOICE = re.compile(r"\s*(?P<mark>[❯›●>])?\s*(?P<number>\d)\.\s+(?P<label>.*)")
_BORDER = "─━╌┄═│┃╭╮╰╯┌┐└┘▄▀ \u200b"
_REFUSAL = re.compile(r"(?:No|Non|Não|Nein|Нет|否|いいえ)\b|Cancel|Deny|Reject")
_BOX_INDENT = 2
_UNKNOWN_DIALOG_ROWS = 20


def read_screen(view: View, layout: Layout) -> ScreenReading:
    if layout.reader:
        return layout.reader(view)
    texts = [line.text for line in view.lines]
    found = _find_box(view, texts, layout)
    if found is None:
        return ScreenReading(question=read_dialog(texts, layout))
    box, bottom = found
    footer = "\n".join(texts[bottom:])
    for pattern, kind in layout.footer_warnings:
        if pattern.search(footer):
            return ScreenReading(box, question=ShownQuestion(kind, unframed(texts[bottom:])))
    above = texts[max(0, box.top - layout.status_rows) : box.top]
    status = [text for text in above if indentation(text) < layout.indent]
    return ScreenReading(box, busy=bool(layout.busy and layout.busy.search("\n".join([*status, footer]))))


def is_refusal(choice: str) -> bool:
    """Say whether that choice of a request for permission refuses it."""
    return bool(_REFUSAL.match(choice))


def unknown_dialog(view: View) -> ShownQuestion:
    return ShownQuestion(QuestionKind.UNKNOWN_SCREEN, unframed(view.texts[-_UNKNOWN_DIALOG_ROWS:]))


def _find_box(view: View, texts: list[str], layout: Layout) -> tuple[Box, int] | None:
    """Return the box around the cursor, and the first row below it. An echo looks alike but has no cursor."""
    if layout.shows_cursor and view.cursor_hidden:
        return None
    first = view.cursor_row
    while not (glyph := layout.box.match(texts[first].ljust(view.columns))):
        is_indented = layout.indent > 0 and not texts[first][:_BOX_INDENT].strip()
        if not (is_indented or (first > 0 and view.lines[first - 1].wrapped)):
            return None
        if first == 0:
            return _overflowing_box(view, texts, layout)
        first -= 1
    column = glyph.end()
    if view.cursor_column < column and first == view.cursor_row:
        return None
    top, end = first, view.cursor_row + 1
    while end < len(texts) and texts[end].strip() and not texts[end][:column].strip():
        end += 1
    if layout.frame:
        end = next((row for row in range(end, len(texts)) if texts[row][:column].strip()), len(texts))
        if first == 0:
            return _overflowing_box(view, texts, layout)
        if end == len(texts) or not all(layout.frame.match(texts[row]) for row in (first - 1, end)):
            return None
        top -= 1
    elif view.cursor_column < layout.indent and first != view.cursor_row:
        return None
    at_start = (view.cursor_row, view.cursor_column) == (first, column)
    if at_start and end == first + 1 and _shows_no_input(view.lines[first], column, layout):
        return Box(top, None), end
    return Box(top, "\n".join(text[column:].rstrip(" \u200b") for text in texts[first:end])), end


def _overflowing_box(view: View, texts: list[str], layout: Layout) -> tuple[Box, int] | None:
    """Return a box whose draft is so long that its top has left the screen."""
    end = next((row for row in range(view.cursor_row + 1, len(texts)) if texts[row][:_BOX_INDENT].strip()), None)
    if end is None or layout.frame is None or not layout.frame.match(texts[end]):
        return None
    return Box(0, "\n".join(text[_BOX_INDENT:].rstrip() for text in texts[:end])), end


def _shows_no_input(line: Line, column: int, layout: Layout) -> bool:
    text = line.text[column:].rstrip(_BORDER)
    if not text.strip() or (layout.placeholder and layout.placeholder.match(text.strip())):
        return True
    # A CLI that draws its own cursor shows the first letter of a faint hint inverted instead.
    skip = int(len(text) > 1 and line.style_at(column).inverse)
    return all(line.style_at(column + at).faint for at in range(skip, len(text)) if not text[at].isspace())


def read_dialog(texts: list[str], layout: Layout) -> ShownQuestion | None:
    tops = [row for row, text in enumerate(texts) if layout.dialog_top and layout.dialog_top.match(text)]
    rows = texts[tops[-1] if tops else 0 :]
    text = unframed(rows)
    kind = next((kind for pattern, kind in layout.dialogs if pattern.search(" ".join(text.split()))), None)
    if kind is None or (kind is QuestionKind.PERMISSION and layout.dialog_top and _has_a_reply(rows, layout)):
        return None
    rows = text.split("\n")
    # The last list is the CLI's own: the command above it may hold one too.
    start = max((at for at, row in enumerate(rows) if (m := _CHOICE.match(row)) and m["number"] == "1"), default=None)
    if start is None:
        return ShownQuestion(kind, text)
    choices: list[str] = []
    selected, label_column = None, 0
    for row in rows[start:]:
        match = _CHOICE.match(row)
        if match and int(match["number"]) == len(choices) + 1:
            selected = len(choices) if match["mark"] else selected
            choices.append(match["label"].strip())
            label_column = match.start("label")
        elif row.strip() and indentation(row) >= label_column:
            choices[-1] += " " + row.strip()
        else:
            break
    question = "\n".join(rows[:start]).strip("\n")
    if kind is QuestionKind.PERMISSION and layout.dialog_top:
        # A small terminal may show neither what is asked nor how to refuse. Nobody should approve that from a card.
        if not any(map(is_refusal, choices)) or (not tops and question.count("\n") < 2):
            return ShownQuestion(kind, text)
        question = question if tops else f"[…]\n{question}"
    return ShownQuestion(kind, text) if selected is None else ShownQuestion(kind, question, tuple(choices), selected)


def last_list(rows: Sequence[str], choice: re.Pattern[str]) -> list[tuple[int, re.Match[str]]]:
    """Return the places and matches of the last run of numbered rows: what is asked about may hold a list too."""
    found: list[tuple[int, re.Match[str]]] = []
    for at, row in enumerate(rows):
        if match := choice.match(row):
            goes_on = found and int(match["number"]) == int(found[-1][1]["number"]) + 1
            found = [*found, (at, match)] if goes_on else [(at, match)]
    return found


def _has_a_reply(rows: list[str], layout: Layout) -> bool:
    """Say whether the rows hold a reply: the question may then be the agent's words, seen during a redraw."""
    return any(layout.reply and layout.reply.match(row) for row in rows)


def unframed(rows: list[str]) -> str:
    """Return the rows without borders, and with single blank lines."""
    inner = [re.sub(r"^(?:\s*[│┃])+ ?|(?:\s*[│┃])*\s*$", "", row) if row.strip(_BORDER) else "" for row in rows]
    margin = min((indentation(row) for row in inner if row), default=0)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(row[margin:] for row in inner)).strip("\n")
