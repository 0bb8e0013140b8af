"""Any other CLI, described by a TOML file. The format is public: see docs/clis.md."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from golutra_py.agents.adapter import Adapter, Introduced, facet
from golutra_py.agents.adapters.kit.keystrokes import CTRL_C, ESCAPE
from golutra_py.agents.facets import OwnCommands, Typing
from golutra_py.agents.plan import ExtractSessionId, Input, Introduction, PlanStep, WaitForPattern
from golutra_py.agents.screen.described import DescribedScreen, Pattern, mistake
from golutra_py.protocol.user_files import parse_toml
from golutra_py.protocol.words import split_words

_SESSION_ID = "{session_id}"


def _split(value: Any) -> Any:
    try:
        return split_words(value) if isinstance(value, str) else value
    except ValueError as error:
        raise mistake(f"cannot be split into words: {error}") from error


def _names_the_session(words: list[str]) -> list[str]:
    if not any(_SESSION_ID in word for word in words):
        raise mistake(f"must contain {_SESSION_ID}")
    return words


def _has_one_group(pattern: re.Pattern[str]) -> re.Pattern[str]:
    if pattern.groups > 1:
        raise mistake("may have one (group) at most: the id. Write others as (?:...)")
    return pattern


Words = Annotated[list[str], BeforeValidator(_split)]
SessionWords = Annotated[Words, AfterValidator(_names_the_session)]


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
            raise mistake("needs exactly one of: input, introduction, session_id, wait_for")
        if self.screen and self.input is None:
            raise mistake("screen goes only with input")
        return self

    def planned(self) -> PlanStep:
        if self.input is not None:
            return Input(self.input, self.screen, stable=self.stable)
        if self.session_id:
            return ExtractSessionId(self.session_id, stable=self.stable)
        return WaitForPattern(self.wait_for, stable=self.stable) if self.wait_for else Introduction(stable=self.stable)


class _Definition(DescribedScreen):
    title: str = ""
    command: Annotated[Words, Field(min_length=1)]
    env: dict[str, str] = Field(default_factory=dict)
    new_session: SessionWords = Field(default_factory=list)
    resume: SessionWords = Field(default_factory=list)
    resume_failed: Pattern | None = None
    paste: bool | None = None
    step: list[_Step] = Field(default_factory=list)

    @model_validator(mode="after")
    def _can_learn_the_id(self) -> Self:
        if self.resume and not (self.new_session or any(step.session_id for step in self.step)):
            raise mistake("resume: needs new_session, or a [[step]] with session_id, to know the id")
        return self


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
        layout = given.layout()
        plan = (*steps, *(() if any(step.introduction for step in given.step) else (Introduction(),)))
        stale_session = given.resume_failed
        resumes = bool(given.resume)
        takes_lines = not pastes

    return Custom
