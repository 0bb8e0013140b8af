"""Lays Markdown out on a canvas. HTML is never parsed and nothing is ever fetched."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from markdown_it.token import Token
from PySide6.QtCore import QRectF

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.transcript.canvas import BUTTON_HEIGHT, Canvas, Control, text_width
from golutra_py.gui.transcript.highlight import highlight
from golutra_py.gui.transcript.inline import inline_spans
from golutra_py.gui.transcript.parsing import parse
from golutra_py.gui.transcript.text import BODY, CAPTION, CODE, Face, Span, paragraph
from golutra_py.gui.widgets.basics import copy_text
from golutra_py.protocol.ids import MessageId

BLOCK_GAP = 8
_HEADINGS = {"h1": Face(19, 28, "text_strong", True), "h2": Face(16, 24, "text_strong", True)}
_MINOR_HEADING = BODY._replace(color="text_strong", bold=True)
_CELL = Face(13, 20)
_CELL_PADDING = 12, 6
_CODE_TOKENS = ("fence", "code_block")
_OPEN_BLOCKS = 2  # a half-written line may yet join the block before it


@dataclass
class _Settled:
    """The start of a growing reply, laid out: blocks that no later text can change."""

    part: Canvas
    source: str = ""
    code_blocks: int = 0


@lru_cache(maxsize=16)
def _settled(key: Hashable, left: float, right: float, top: float) -> _Settled:
    part = Canvas(left, right)
    part.y = top
    return _Settled(part)


def write_markdown(
    canvas: Canvas, source: str, shown: int | None = None, mentioned: frozenset[str] = frozenset(), face: Face = BODY
) -> None:
    """Shows the first `shown` characters. A Copy button copies its whole block even if that is cut."""
    _Writer(canvas, source, mentioned).write(source[:shown], parse(source[:shown]), face)


def write_growing_markdown(canvas: Canvas, source: str, reply_id: MessageId) -> None:
    """Lay out a reply that still streams.

    As `write_markdown`, but only the last blocks and what is new are parsed and laid out again.
    """
    key = reply_id, theme().is_dark, theme().ui_family, theme().mono_family
    settled = _settled(key, canvas.left, canvas.right, canvas.y)
    if not source.startswith(settled.source):  # the CLI's record has replaced the text from its screen
        _settled.cache_clear()
        settled = _settled(key, canvas.left, canvas.right, canvas.y)
    rest = source[len(settled.source) :]
    tokens = parse(rest)
    starts = [index for index, token in enumerate(tokens or ()) if token.level == 0 and token.map]
    if tokens and len(starts) > _OPEN_BLOCKS:
        first_open = starts[-_OPEN_BLOCKS]
        line_ends = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", rest))]
        done = rest[: line_ends[(tokens[first_open].map or [0])[0]]]
        writer = _Writer(settled.part, source, frozenset(), settled.code_blocks, follows=bool(settled.source))
        writer.write(done, tokens[:first_open])
        settled.source, settled.code_blocks = settled.source + done, writer.code_blocks
        tokens = tokens[first_open:]
    canvas.append(settled.part)
    _Writer(canvas, source, frozenset(), settled.code_blocks, follows=bool(settled.source)).write(rest, tokens)


def _copy_code(source: str, number: int, shown: str) -> None:
    blocks = [token.content for token in parse(source) or () if token.type in _CODE_TOKENS]
    copy_text((blocks[number] if number < len(blocks) else shown).removesuffix("\n"))


def _alert_look(kind: str) -> tuple[str, str, str]:
    """Return the title, icon and colour of one of GitHub's kinds of alert."""
    return {
        "note": (translate("Alert", "Note"), "info", "accent"),
        "tip": (translate("Alert", "Tip"), "check", "success"),
        "important": (translate("Alert", "Important"), "pin", "code_keyword"),
        "warning": (translate("Alert", "Warning"), "alert", "warning"),
        "caution": (translate("Alert", "Caution"), "alert", "danger"),
    }[kind]


class _Writer:
    def __init__(
        self, canvas: Canvas, source: str, mentioned: frozenset[str], code_blocks: int = 0, *, follows: bool = False
    ) -> None:
        self._canvas = canvas
        self._source = source
        self._mentioned = mentioned
        self._follows = follows  # blocks of the same text are above
        self._tokens: Iterator[Token] = iter(())
        self.code_blocks = code_blocks
        self._lead = "\n"  # what separates the next text from the last one when copied

    def write(self, text: str, tokens: list[Token] | None, face: Face = BODY) -> None:
        """Lay out Markdown. Without tokens, the text is shown plain."""
        if tokens is None:
            self._canvas.y += BLOCK_GAP * self._follows
            self._canvas.write(text, face)
        else:
            self._tokens = iter(tokens)
            self.blocks(face, BLOCK_GAP, first=int(self._follows))

    def blocks(self, face: Face, gap: int, first: int = 0) -> None:
        """Writes blocks up to the end of the container that is open."""
        canvas = self._canvas
        for number, token in enumerate(self._children(), first):
            if number:
                canvas.y += gap + (6 if token.type == "heading_open" else 0)
                self._lead = "\n\n" if gap == BLOCK_GAP else "\n"
            match token.type:
                case "paragraph_open" | "heading_open":
                    style = face if token.tag == "p" else _HEADINGS.get(token.tag, _MINOR_HEADING)
                    canvas.write(self._inline(), style, self._lead)
                case "bullet_list_open" | "ordered_list_open":
                    self._list(token, face)
                case "blockquote_open":
                    self._quote(token.meta.get("alert"), face)
                case "table_open":
                    self._table()
                case "hr":
                    canvas.box(QRectF(canvas.left, canvas.y + 6, canvas.width, 1), "border")
                    canvas.y += 13
                case _:
                    self._code(token)

    def _children(self) -> Iterator[Token]:
        for token in self._tokens:
            if token.nesting < 0:
                return
            yield token

    def _inline(self) -> tuple[Span, ...]:
        return tuple(span for token in self._children() for span in inline_spans(token, self._mentioned))

    def _quote(self, alert: str | None, face: Face) -> None:
        canvas, top, color = self._canvas, self._canvas.y, "border_strong"
        with canvas.inset(14):
            if alert:
                title, icon, color = _alert_look(alert)
                canvas.icon(icon, color, canvas.left, face.line_height)
                with canvas.inset(20):
                    canvas.write(title, face._replace(bold=True, color=color), self._lead)
                self._lead = "\n"
            self.blocks(face if alert else face._replace(color="text_muted"), BLOCK_GAP)
        canvas.box(QRectF(canvas.left, top + 2, 3, canvas.y - top - 4), color, radius=1.5)

    def _list(self, opening: Token, face: Face) -> None:
        canvas = self._canvas
        first = int(opening.attrs.get("start", 1))
        for number, entry in enumerate(self._children()):
            if number:
                canvas.y += 2
                self._lead = "\n"
            top = canvas.y
            if task := entry.meta.get("task"):
                marker, indent = "- [x]" if task == "done" else "- [ ]", 22
                canvas.check_box(task, face.line_height)
            elif opening.tag == "ol":
                marker = f"{first + number}."
                indent = max(26, round(text_width("0" * len(marker), face)))
                canvas.caption(
                    canvas.left + indent - 7 - text_width(marker, face), marker, face._replace(color="text_muted")
                )
            else:
                marker, indent = "-", 20
                canvas.box(QRectF(canvas.left + 6, top + 9, 5, 5), "text_muted", radius=2.5)
            self._lead += f"{marker} "
            with canvas.inset(indent):
                self.blocks(face, 4)
            canvas.y = max(canvas.y, top + face.line_height)

    def _code(self, token: Token) -> None:
        canvas, source, number = self._canvas, self._source, self.code_blocks
        self.code_blocks += 1
        language = next(iter(token.info.split()), "")
        copy = Control(
            translate("Transcript", "Copy code"),
            lambda: _copy_code(source, number, token.content),
            "copy",
            "quiet",
            caption=translate("Transcript", "Copy"),
            copies=True,
        )
        with canvas.panel("sunken", "border", (12, 5)):
            if has_heading := language not in ("", "text"):
                width = copy.width() + 8
                canvas.control(copy, QRectF(canvas.right + 7 - width, canvas.y, width, BUTTON_HEIGHT))
                with canvas.inset(0, width):
                    canvas.caption(canvas.left, language, CAPTION._replace(line_height=BUTTON_HEIGHT))
                canvas.y += BUTTON_HEIGHT + 1
            else:
                copy.look = "icon"
                canvas.control(copy, QRectF(canvas.right - 19, canvas.y + 1, 26, BUTTON_HEIGHT))
                canvas.y += 3
            with canvas.inset(0, 0 if has_heading else 24):
                for index, line in enumerate(highlight(token.content.removesuffix("\n"), language)):
                    canvas.write(line, CODE, "\n" if index else self._lead)
            canvas.y += 5 if has_heading else 3

    def _table(self) -> None:
        canvas = self._canvas
        rows = [
            [(self._inline(), str(cell.attrs.get("style", ""))) for cell in self._children()]
            for _section in self._children()
            for _row in self._children()
        ]
        faces = [_CELL._replace(bold=True, color="text_strong")] + [_CELL] * (len(rows) - 1)
        pad_x, pad_y = _CELL_PADDING
        wanted = [
            max(int(paragraph(spans, face, canvas.width).width) for (spans, _), face in zip(cells, faces, strict=True))
            + 2 * pad_x
            + 2
            for cells in zip(*rows, strict=True)
        ]
        widths = share_width(wanted, canvas.width)
        top = canvas.y
        for number, (cells, face) in enumerate(zip(rows, faces, strict=True)):
            if number:
                canvas.box(QRectF(canvas.left, canvas.y, sum(widths), 1), "border")
            canvas.y += pad_y
            x, height = canvas.left, 0
            for index, ((spans, style), width) in enumerate(zip(cells, widths, strict=True)):
                cell = paragraph(spans, face, width - 2 * pad_x)
                spare = (width - 2 * pad_x - cell.width) * (1 if "right" in style else 0.5 if "center" in style else 0)
                canvas.place(cell, x + pad_x + spare, "\t" if index else "\n" if number else self._lead)
                x, height = x + width, max(height, cell.height)
            canvas.y += height + pad_y
        canvas.box(QRectF(canvas.left, top, sum(widths), canvas.y - top), "", "border", radius=8)
        canvas.y += 3


def share_width(wanted: list[int], available: int) -> list[int]:
    """Narrow columns get what they want, and wide ones share the rest."""
    widths = list(wanted)
    for served, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[index] = min(wanted[index], available // (len(wanted) - served))
        available -= widths[index]
    return widths
