"""Reads the screen of a CLI that only a user's file describes."""

import re
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, model_validator
from pydantic_core import PydanticCustomError
from wcwidth import wcswidth

from golutra_py.agents.observations import QuestionKind, ScreenReading, View
from golutra_py.agents.screen.extractor import echo_rows
from golutra_py.agents.screen.glyphless import Glyph, box_between, with_glyphs
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout, indentation, plain_line
from golutra_py.agents.screen.reader import read_dialog, read_screen
from golutra_py.protocol.lines import Line, Run

_STATUS_ROWS = 4
_DIALOG_ROWS = 20
_CUT = "[…]"


def mistake(text: str) -> PydanticCustomError:
    return PydanticCustomError("mistake", "{text}", {"text": text})


def _compile(value: Any) -> re.Pattern[str]:
    if not isinstance(value, str):
        raise mistake("must be a regular expression in quotes")
    try:
        pattern = re.compile(value, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise mistake(f"is not a valid regular expression: {error}") from error
    if pattern.search(""):
        raise mistake("matches an empty screen, so it would tell nothing")
    return pattern


def _glyph(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise mistake("must be the visible text that such a line starts with")
    return text.strip()


Pattern = Annotated[re.Pattern[str], BeforeValidator(_compile)]
_Start = Annotated[str, AfterValidator(_glyph)]


class _Dialogs(BaseModel, extra="forbid"):
    permission: Pattern | None = None
    trust: Pattern | None = None
    sign_in: Pattern | None = None


class DescribedScreen(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """The keys of the file that are about the screen. docs/clis.md explains them."""

    prompt: _Start | None = None
    box: _Start | None = None
    frame: Pattern | None = None
    shaded: bool = False
    reply: _Start | None = None
    placeholder: _Start | None = None
    ready: Pattern | None = None
    busy: Pattern | None = None
    ignore: Pattern | None = None
    strip: Pattern | None = None
    full_screen: bool = False
    dialogs: _Dialogs = _Dialogs()

    @model_validator(mode="after")
    def _describes_box_and_echo(self) -> Self:
        if not (self.prompt or self.shaded):
            raise mistake("prompt: is required, unless shaded = true describes the echo")
        if self.shaded and (self.prompt or self.reply):
            raise mistake("shaded: is for a CLI without glyphs, so leave out prompt and reply")
        if self.shaded and self.full_screen:
            raise mistake("full_screen: does not go with shaded. Start the CLI in a mode with scrollback")
        if self.box and self.frame:
            raise mistake("frame: is for a box without a glyph, so leave out box or frame")
        if not (self.prompt or self.box or self.frame):
            raise mistake("frame: is required with shaded, unless box gives the glyph of the input line")
        return self

    def layout(self) -> Layout:
        prompt = self._start_of_input(self.prompt or Glyph.ECHO.strip())
        layout = Layout(
            prompt=prompt,
            reply=_starts_with(self.reply) if self.reply else None,
            box=self._start_of_input(self.box) if self.box else prompt,
            placeholder=re.compile(re.escape(self.placeholder)) if self.placeholder else None,
            indent=0 if self._is_line_based else 2,
            dialogs=tuple((pattern, QuestionKind[name.upper()]) for name, pattern in self.dialogs if pattern),
            full_screen=self.full_screen,
        )
        return replace(layout, reader=partial(self._read, layout), restate=partial(self._restate, layout))

    @property
    def _is_line_based(self) -> bool:
        return not (self.reply or self.shaded)

    def _start_of_input(self, glyph: str) -> re.Pattern[str]:
        return re.compile(f" *{re.escape(glyph)} ?") if self._is_line_based else _starts_with(glyph)

    def _read(self, layout: Layout, view: View) -> ScreenReading:
        texts = [line.text for line in view.lines]
        box = box_between(view, self.frame, layout.placeholder) if self.frame else read_screen(view, layout).box
        # A menu may mark its choice with the prompt's glyph, and then reads as a draft.
        may_be_menu = box is None or (box.draft and view.cursor_hidden and not self.frame)
        if may_be_menu and (question := read_dialog(view.texts[-_DIALOG_ROWS:], layout)):
            # Nothing says which keys pick a choice, so the question is answered in the terminal.
            listed = (f"{number}. {choice}" for number, choice in enumerate(question.choices, 1))
            return ScreenReading(
                question=replace(question, text="\n".join([question.text, *listed]), choices=(), selected=0)
            )
        status = texts[max(0, (box.top if box else view.cursor_row) - _STATUS_ROWS) :]
        busy = bool(self.busy and self.busy.search("\n".join(status)))
        if box is None:  # a line-based program that asks nothing leaves the cursor on an empty row
            return ScreenReading(busy=busy or (self._is_line_based and not texts[view.cursor_row].strip()))
        is_ready = busy or box.draft is not None or not self.ready or self.ready.search("\n".join(texts))
        return ScreenReading(box, busy=busy) if is_ready else ScreenReading()

    def _restate(self, layout: Layout, rows: list[Line]) -> tuple[Layout, list[Line]]:
        rows = [_without(self.strip, row) for row in rows] if self.strip else rows
        noise = [pattern for pattern in (self.ignore, self.busy) if pattern]
        rows = [
            Line() if not layout.prompt.match(row.text) and any(each.search(row.text) for each in noise) else row
            for row in rows
        ]
        if self.shaded:
            return with_glyphs(rows)
        if self.full_screen and not echo_rows(rows, layout):
            rows = self._with_lost_start(layout, rows)
        return self._fitted(layout, rows), rows

    def _fitted(self, layout: Layout, rows: list[Line]) -> Layout:
        """Learn where the glyphs stand: furthest left. The same glyph further in is a bullet or a quote in a reply."""

        def margin(pattern: re.Pattern[str]) -> int:
            return min((indentation(row.text) for row in rows if pattern.match(row.text)), default=0)

        if not (self.prompt and self.reply and layout.reply):
            return replace(layout, prompt=re.compile(" " * margin(layout.prompt) + layout.prompt.pattern[2:]))
        prompt = _starts_with(self.prompt, " " * margin(layout.prompt))
        reply = _starts_with(self.reply, " " * margin(layout.reply))
        indent = margin(layout.reply) + max(wcswidth(self.reply), 1) + 1
        # A label such as "Assistant:" is followed by rows that start at the margin.
        return replace(layout, prompt=prompt, reply=reply, indent=indent if len(self.reply) <= 2 else 0)

    def _with_lost_start(self, layout: Layout, rows: list[Line]) -> list[Line]:
        """Stand in for an echo that has left the screen, and for the start of the reply if that has left too."""
        echo = plain_line(f"{self.prompt} {SCROLLED_AWAY}")
        if layout.reply and any(layout.reply.match(row.text) for row in rows):
            return [echo, *rows]
        margin = min((indentation(row.text) for row in rows if row.text.strip()), default=0)
        return [echo, plain_line((f"{self.reply} " if self.reply else "").rjust(margin) + _CUT), Line(), *rows]


def _starts_with(glyph: str, margin: str = " *") -> re.Pattern[str]:
    return re.compile(f"{margin}{re.escape(glyph)}[\ufe0e\ufe0f]?(?:\\s|$)")


def _without(pattern: re.Pattern[str], row: Line) -> Line:
    """Return the row without what the pattern matches. What is left has the style of the row's start."""
    text = pattern.sub("", row.text)
    return row if text == row.text else Line((Run(text, len(text), row.style_at(0)),), row.wrapped)
