"""Any other CLI, described by a TOML file. The format is public: see docs/clis.md."""

import os
import re
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator
from pydantic_core import PydanticCustomError

from golutra_py.agents.adapter import Adapter, Introduced, facet
from golutra_py.agents.adapters.kit.keystrokes import CTRL_C, ESCAPE
from golutra_py.agents.facets import OwnCommands, Typing
from golutra_py.agents.observations import DialogKind
from golutra_py.agents.plan import ExtractSessionId, Input, Introduction, PlanStep, WaitForPattern
from golutra_py.agents.screen.described import DescribedScreen
from golutra_py.agents.screen.layout import Layout
from golutra_py.protocol.user_files import parse_toml
from golutra_py.protocol.words import split_words

_SESSION_ID = "{session_id}"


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
    prompt: Glyph | None = None
    box: Glyph | None = None
    frame: Pattern | None = None
    shaded: bool = False
    reply: Glyph | None = None
    placeholder: Glyph | None = None
    ready: Pattern | None = None
    busy: Pattern | None = None
    ignore: Pattern | None = None
    strip: Pattern | None = None
    full_screen: bool = False
    paste: bool | None = None
    dialogs: _Dialogs = _Dialogs()
    step: list[_Step] = []

    @model_validator(mode="after")
    def _describes_box_and_echo(self) -> Self:
        if not (self.prompt or self.shaded):
            raise _mistake("prompt: is required, unless shaded = true describes the echo")
        if self.shaded and (self.prompt or self.reply):
            raise _mistake("shaded: is for a CLI without glyphs, so leave out prompt and reply")
        if self.shaded and self.full_screen:
            raise _mistake("full_screen: does not go with shaded. Start the CLI in a mode with scrollback")
        if self.box and self.frame:
            raise _mistake("frame: is for a box without a glyph, so leave out box or frame")
        if not (self.prompt or self.box or self.frame):
            raise _mistake("frame: is required with shaded, unless box gives the glyph of the input line")
        return self

    @model_validator(mode="after")
    def _can_learn_the_id(self) -> Self:
        if self.resume and not (self.new_session or any(step.session_id for step in self.step)):
            raise _mistake("resume: needs new_session, or a [[step]] with session_id, to know the id")
        return self


def _layout_of(definition: _Definition) -> Layout:
    keys = {field.name: getattr(definition, field.name) for field in fields(DescribedScreen)}
    keys["dialogs"] = tuple((pattern, DialogKind[name.upper()]) for name, pattern in definition.dialogs if pattern)
    return DescribedScreen(**keys).layout()


class _Typing(Typing[Adapter]):
    enter_needs_gap = True

    def interrupt_keys(self) -> bytes:
        return CTRL_C if self.cli.takes_lines else ESCAPE


class _Commands(OwnCommands[Adapter]):
    clears = ()


class _Custom(Adapter):
    definition: ClassVar[_Definition]
    has_record = False
    introduced = Introduced.TYPED

    typing = facet(_Typing)
    own_commands = facet(_Commands)

    def prepare(self) -> None:
        super().prepare()
        if self.definition.new_session:
            self.record.choose_id()

    def command(self) -> list[str]:
        words = self.definition.resume if self.launch.session_id else self.definition.new_session
        session = [word.replace(_SESSION_ID, str(self.record.session_id)) for word in words]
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
    pastes = bool(given.reply or given.shaded) if given.paste is None else given.paste
    first = given.command[0]
    beside_the_file = first.startswith(("./", "../", f".{os.sep}", f"..{os.sep}")) and Path(path).is_absolute()

    class Custom(_Custom):
        definition = given
        name = path
        title = given.title or Path(path).stem
        program = str(Path(path).parent / first) if beside_the_file else os.path.expanduser(first)  # noqa: PTH111
        layout = _layout_of(given)
        plan = (*steps, *(() if any(step.introduction for step in given.step) else (Introduction(),)))
        stale_session = given.resume_failed
        resumes = bool(given.resume)
        takes_lines = not pastes

    return Custom
