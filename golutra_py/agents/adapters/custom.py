"""Any other CLI, described by a TOML file. The format is public: see docs/clis.md."""

import os
import re
import uuid
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError
from wcwidth import wcswidth

from golutra_py.agents.adapter import Adapter, Introduced
from golutra_py.agents.observations import ScreenReading, View
from golutra_py.agents.plan import ExtractSessionId, Input, Introduction, PlanStep, WaitForPattern
from golutra_py.agents.screen.layout import Layout, indentation
from golutra_py.agents.screen.reader import read_dialog, read_screen
from golutra_py.protocol.lines import Line
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.user_files import parse_toml
from golutra_py.protocol.words import split_words

_SESSION_ID = "{session_id}"
_STATUS_ROWS = 4


def _mistake(text: str) -> PydanticCustomError:
    return PydanticCustomError("mistake", "{text}", {"text": text})


def _compile(value: Any) -> re.Pattern[str]:
    if not isinstance(value, str):
        raise _mistake("must be a regular expression in quotes")
    try:
        pattern = re.compile(value, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise _mistake(f"is not a valid regular expression: {error}") from error
    if pattern.search(""):
        raise _mistake("matches an empty screen, so it would tell nothing")
    return pattern


def _split(value: Any) -> Any:
    try:
        return split_words(value) if isinstance(value, str) else value
    except ValueError as error:
        raise _mistake(f"cannot be split into words: {error}") from error


def _glyph(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise _mistake("must be the visible text that such a line starts with")
    return text.strip()


def _names_the_session(words: list[str]) -> list[str]:
    if not any(_SESSION_ID in word for word in words):
        raise _mistake(f"must contain {_SESSION_ID}")
    return words


def _has_one_group(pattern: re.Pattern[str]) -> re.Pattern[str]:
    if pattern.groups > 1:
        raise _mistake("may have one (group) at most: the id. Write others as (?:...)")
    return pattern


Pattern = Annotated[re.Pattern[str], BeforeValidator(_compile)]
Words = Annotated[list[str], BeforeValidator(_split)]
SessionWords = Annotated[Words, AfterValidator(_names_the_session)]
Glyph = Annotated[str, AfterValidator(_glyph)]


class _Step(BaseModel, extra="forbid"):
    input: str | None = None
    screen: Pattern | None = None
    introduction: bool = False
    session_id: Annotated[Pattern, AfterValidator(_has_one_group)] | None = None
    wait_for: Pattern | None = None
    stable: bool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum((self.input is not None, self.introduction, bool(self.session_id), bool(self.wait_for))) != 1:
            raise _mistake("needs exactly one of: input, introduction, session_id, wait_for")
        if self.screen and self.input is None:
            raise _mistake("screen goes only with input")
        return self

    def planned(self) -> PlanStep:
        if self.input is not None:
            return Input(self.input, self.screen, stable=self.stable)
        if self.session_id:
            return ExtractSessionId(self.session_id, stable=self.stable)
        return WaitForPattern(self.wait_for, stable=self.stable) if self.wait_for else Introduction(stable=self.stable)


class _Dialogs(BaseModel, extra="forbid"):
    permission: Pattern | None = None
    trust: Pattern | None = None
    sign_in: Pattern | None = None


class _Definition(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    title: str = ""
    command: Annotated[Words, Field(min_length=1)]
    env: dict[str, str] = {}
    new_session: SessionWords = []
    resume: SessionWords = []
    resume_failed: Pattern | None = None
    prompt: Glyph
    reply: Glyph | None = None
    placeholder: Glyph | None = None
    ready: Pattern | None = None
    busy: Pattern | None = None
    ignore: Pattern | None = None
    paste: bool | None = None
    dialogs: _Dialogs = _Dialogs()
    step: list[_Step] = []

    @model_validator(mode="after")
    def _can_learn_the_id(self) -> Self:
        if self.resume and not (self.new_session or any(step.session_id for step in self.step)):
            raise _mistake("resume: needs new_session, or a [[step]] with session_id, to know the id")
        return self


def _starts_with(glyph: str, margin: str = " *") -> re.Pattern[str]:
    return re.compile(f"{margin}{re.escape(glyph)}[\ufe0e\ufe0f]?(?:\\s|$)")


def _layout(definition: _Definition) -> Layout:
    kinds = {"permission": Phrase.PERMISSION, "trust": Phrase.TRUST, "sign_in": Phrase.SIGN_IN}
    prompt = _starts_with(definition.prompt) if definition.reply else re.compile(f" *{re.escape(definition.prompt)} ?")
    layout = Layout(
        prompt=prompt,
        reply=_starts_with(definition.reply) if definition.reply else None,
        box=prompt,
        placeholder=re.compile(re.escape(definition.placeholder)) if definition.placeholder else None,
        indent=2 if definition.reply else 0,
        dialogs=tuple((pattern, kinds[name]) for name, pattern in definition.dialogs if pattern),
    )
    return replace(layout, reader=partial(_read_screen, definition, layout), restate=partial(_fit, definition, layout))


def _read_screen(definition: _Definition, layout: Layout, view: View) -> ScreenReading:
    texts = [line.text for line in view.lines]
    box = read_screen(view, layout).box
    # A menu may mark its choice with the prompt's glyph, and then reads as a draft.
    if (box is None or (box.draft and view.cursor_hidden)) and (dialog := read_dialog(_last_rows(texts), layout)):
        # Nothing says which keys pick a choice, so the question is answered in the terminal.
        listed = (f"{number}. {choice}" for number, choice in enumerate(dialog.choices, 1))
        return ScreenReading(dialog=replace(dialog, text="\n".join([dialog.text, *listed]), choices=(), selected=0))
    status = texts[max(0, (box.top if box else view.cursor_row) - _STATUS_ROWS) :]
    busy = bool(definition.busy and definition.busy.search("\n".join(status)))
    if box is None:  # a line-based program that asks nothing leaves the cursor on an empty row
        return ScreenReading(busy=busy or (definition.reply is None and not texts[view.cursor_row].strip()))
    is_ready = busy or box.draft is not None or not definition.ready or definition.ready.search("\n".join(texts))
    return ScreenReading(box, busy=busy) if is_ready else ScreenReading()


def _last_rows(texts: list[str]) -> list[str]:
    return "\n".join(texts).rstrip().split("\n")[-20:]


def _fit(definition: _Definition, layout: Layout, rows: list[Line]) -> tuple[Layout, list[Line]]:
    """Learn where the glyphs stand: furthest left. The same glyph further in is a bullet or a quote in a reply."""

    def margin(pattern: re.Pattern[str]) -> int:
        return min((indentation(row.text) for row in rows if pattern.match(row.text)), default=0)

    noise = [pattern for pattern in (definition.ignore, definition.busy) if pattern]
    rows = [
        Line() if not layout.prompt.match(row.text) and any(pattern.search(row.text) for pattern in noise) else row
        for row in rows
    ]
    if not (definition.reply and layout.reply):
        return replace(layout, prompt=re.compile(" " * margin(layout.prompt) + layout.prompt.pattern[2:])), rows
    prompt = _starts_with(definition.prompt, " " * margin(layout.prompt))
    reply = _starts_with(definition.reply, " " * margin(layout.reply))
    indent = margin(layout.reply) + max(wcswidth(definition.reply), 1) + 1
    # A label such as "Assistant:" is followed by rows that start at the margin.
    return replace(layout, prompt=prompt, reply=reply, indent=indent if len(definition.reply) <= 2 else 0), rows


class _Custom(Adapter):
    definition: ClassVar[_Definition]
    introduced = Introduced.TYPED
    has_record = False
    enter_needs_gap = True
    clears = ()

    def command(self) -> list[str]:
        words = self.definition.resume if self.session_id else []
        if not words and self.definition.new_session:
            self.session_id, words = str(uuid.uuid4()), self.definition.new_session
        session = [word.replace(_SESSION_ID, str(self.session_id)) for word in words]
        return [self.program, *self.definition.command[1:], *session, *self.chosen_arguments()]

    def plain_command(self) -> list[str]:
        return [*self.definition.command, *self.chosen_arguments()]

    def environment(self) -> dict[str, str]:
        return super().environment() | self.definition.env


@lru_cache(maxsize=64)
def custom_adapter(path: str, text: str) -> type[Adapter]:
    """Return the adapter that the file defines. Raises `RefusedError`, naming the file and the key."""
    given = parse_toml(text, _Definition, path)
    steps = [step.planned() for step in given.step]
    pastes = given.reply is not None if given.paste is None else given.paste
    first = given.command[0]
    beside_the_file = first.startswith(("./", "../", f".{os.sep}", f"..{os.sep}")) and Path(path).is_absolute()

    class Custom(_Custom):
        definition = given
        name = path
        title = given.title or Path(path).stem
        program = str(Path(path).parent / first) if beside_the_file else os.path.expanduser(first)  # noqa: PTH111
        layout = _layout(given)
        plan = (*steps, *(() if any(step.introduction for step in given.step) else (Introduction(),)))
        stale_session = given.resume_failed
        resumes = bool(given.resume)
        needs_bracketed_paste = pastes
        takes_lines = not pastes
        interrupt_keys = b"\x1b" if pastes else b"\x03"

    return Custom
