"""The prompt-block extractor: from the rows of a terminal to what the agent said. A pure function."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate, pairwise

from wcwidth import wcswidth

from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout, indentation, is_note, letters
from golutra_py.protocol.lines import Line
from golutra_py.protocol.models import Step

_ECHO_LETTERS = 24
_SHORT_ITEM_ROWS = 40
_COLLAPSED_PASTE = re.compile(r"\[Pasted", re.IGNORECASE)
_LINK_DEFINITION = re.compile(r"\A\[[^\]\n]+\]:\s*\S+ *\n")
_STARTS_A_LINE = re.compile(r"(?:[-*+•>▎│┌├└]|\d+[.)]|#+)(?:\s|─)")


class Verdict(Enum):
    ALLOW = auto()  # a complete block with a reply
    DROP = auto()  # a complete block with nothing to say
    DEFER = auto()  # not complete: look again


@dataclass(frozen=True)
class FixedPart:
    """The start of a block that no later output can change."""

    rows: int  # counted from the first row given; the next one starts an item
    steps: int
    ending: Ended | None


@dataclass(frozen=True)
class Extraction:
    """What stands under one echoed prompt."""

    verdict: Verdict = Verdict.DEFER
    echo_row: int | None = None
    prompt: str = ""
    steps: tuple[Step, ...] = ()  # remarks and tool calls so far, in order
    ending: Ended | None = None  # an error or interrupt that the block shows
    fixed: FixedPart | None = field(default=None, compare=False)


def extract(
    rows: Sequence[Line], layout: Layout, columns: int, *, prompt: str | None, idle: bool, fixed_rows: int = 0
) -> Extraction:
    """Return the block under the last echo of `prompt` (of any prompt, if None).

    `rows` end above the input box. `idle` says that the box is waiting, which completes the last block.
    The first `fixed_rows` rows are in scrollback.
    """
    learns_from_replies = layout.restate is not None
    if layout.restate:
        layout, rows = layout.restate(list(rows))
    echoes = echo_rows(rows, layout)
    for start, end in reversed(list(zip(echoes, [*echoes[1:], len(rows)], strict=False))):
        echo, *items = _split(rows[start:end], layout)
        echoed = _text(echo, layout.prompt, layout, columns)
        if prompt is None or is_echo(echoed, prompt):
            heads = list(accumulate(map(len, items), initial=start + len(echo)))
            cuts = [
                at
                for at, item in enumerate(items)
                if heads[at] < fixed_rows and (not learns_from_replies or _is_reply(item, layout))
            ]
            cut = max(cuts, default=0)
            fixed_steps, fixed_ending = _read_items(items[:cut], layout, columns)
            later_steps, later_ending = _read_items(items[cut:], layout, columns)
            steps = fixed_steps + later_steps
            if not idle and end == len(rows):
                verdict = Verdict.DEFER
            else:
                verdict = Verdict.ALLOW if any(step.kind == "remark" for step in steps) else Verdict.DROP
            fixed = FixedPart(heads[cut], len(fixed_steps), fixed_ending) if cuts else None
            return Extraction(verdict, start, echoed, steps, later_ending or fixed_ending, fixed)
    return Extraction()


def echo_rows(rows: Sequence[Line], layout: Layout) -> list[int]:
    return [at for at, row in enumerate(rows) if layout.prompt.match(row.text) and not _continues(rows, at)]


def _continues(rows: Sequence[Line], at: int) -> bool:
    return at > 0 and rows[at - 1].wrapped


def is_echo(echoed: str, prompt: str) -> bool:
    if echoed == SCROLLED_AWAY:
        return True
    shown = letters(echoed[: 8 * _ECHO_LETTERS])[:_ECHO_LETTERS]
    # A CLI that draws the echo as Markdown leaves out a first line that looks like the definition of a link.
    starts = (prompt[:1000], _LINK_DEFINITION.sub("", prompt[:1000]))
    return bool(_COLLAPSED_PASTE.match(echoed) or (shown and any(letters(start).startswith(shown) for start in starts)))


def _split(rows: Sequence[Line], layout: Layout) -> list[list[Line]]:
    """Split a block into items. Anything left of the indent starts one; a bullet inside a reply is indented."""
    items = [[rows[0]]]
    for at in range(1, len(rows)):
        text = rows[at].text
        if layout.blocked and layout.blocked.match(text):
            return [*items, list(rows[at:])]
        starts = bool(text.strip()) and indentation(text) < max(layout.indent, 1) and not _continues(rows, at)
        if layout.reply is None:
            starts = len(items) == 1 and not _continues(rows, at)
        elif layout.reply.match(text) and not _continues(rows, at):
            starts = True
        elif layout.indent == 0:
            starts = False
        if starts:
            items.append([])
        items[-1].append(rows[at])
    return items


def _is_reply(item: list[Line], layout: Layout) -> bool:
    return layout.reply is None or bool(layout.reply.match(item[0].text))


def _read_items(items: list[list[Line]], layout: Layout, columns: int) -> tuple[tuple[Step, ...], Ended | None]:
    steps: list[Step] = []
    ending = None
    for item in items:
        read = _read_short_item if len(item) <= _SHORT_ITEM_ROWS else _read_item
        step, item_ending = read(tuple(item), layout, columns)
        ending = item_ending or ending
        if step:
            steps.append(step)
    return tuple(steps), ending


def _read_item(rows: tuple[Line, ...], layout: Layout, columns: int) -> tuple[Step | None, Ended | None]:
    item, ending = list(rows), None
    if layout.blocked and (blocked := layout.blocked.match("\n".join(row.text.rstrip() for row in item))):
        return None, Ended(Outcome.BLOCKED, " ".join((blocked["reason"] or "").split()))
    if layout.interrupted and any(layout.interrupted.match(row.text) for row in item):
        ending = Ended(Outcome.INTERRUPTED)
    elif layout.error and layout.error.match(item[0].text):
        return None, Ended(Outcome.ERROR, _text(item, layout.error, layout, columns))
    if not _is_reply(item, layout):
        return None, ending
    if layout.is_tool(item):
        return Step(kind="tool", text=_text(item[:1], layout.reply, layout, columns)), ending
    text = _text(_without_trailer(item, layout, columns), layout.reply, layout, columns)
    return Step(kind="remark", text=text) if text else None, ending


_read_short_item = lru_cache(maxsize=256)(_read_item)  # most of what is on a screen was there the last time too


def _without_trailer(item: list[Line], layout: Layout, columns: int) -> list[Line]:
    for at in range(1, len(item)):
        # In a narrow terminal it takes two rows, after a blank one.
        spans = [item[at : at + 1], *([] if item[at - 1].text.strip() else [item[at : at + 2]])]
        if any(is_note(span, pattern) for span in spans for pattern in (layout.trailer, layout.interrupted)):
            item = item[:at]
            break
    while len(item) > 1 and (not item[-1].text.strip() or indentation(item[-1].text) > max(columns // 2, 20)):
        item = item[:-1]  # blanks, and hints set against the right edge
    return item


def _text(item: list[Line], glyph: re.Pattern[str] | None, layout: Layout, columns: int) -> str:
    """Return the item without its glyph and indent, and with wrapped rows rejoined."""
    match = glyph.match(item[0].text) if glyph else None
    margin = match.end() if match else 0
    width = columns - layout.right_margin
    lines = [[item[0].text[margin:]]]
    for above, row in pairwise(item):
        text = row.text
        if above.wrapped:
            lines[-1].append(text)
        elif layout.reply and (joint := _joint(above.text.rstrip(), text.strip(), width)) is not None:
            lines[-1][-1] = lines[-1][-1].rstrip()
            lines[-1].append(joint + text.lstrip())
        else:
            lines.append([text[min(margin, indentation(text)) :]])
    return "\n".join(re.sub(r"^(\s*)• ", r"\1- ", "".join(parts).rstrip()) for parts in lines).strip("\n")


def _joint(above: str, below: str, width: int) -> str | None:
    """Return what stood between two rows that the CLI itself wrapped; None if the break is the author's."""
    if not above.strip() or not below or _STARTS_A_LINE.match(below):
        return None
    used = wcswidth(above)
    if wcswidth(above[-1]) == 2 and wcswidth(below[0]) == 2:
        # Some break only at punctuation. After a full stop, though, the break is as likely the author's.
        needed = wcswidth(below) if above[-1] in "，、；" else 4
        return "" if used + needed > width else None
    last_word, next_word = above.split()[-1], below.split()[0]
    if used + 1 + wcswidth(next_word) <= width:
        return None
    split_word = used >= width and wcswidth(last_word + next_word) > width - indentation(above)
    return "" if split_word or re.search(r"\w[-/]$", last_word) else " "
