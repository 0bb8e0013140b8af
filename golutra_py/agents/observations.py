"""What an adapter can tell about its CLI, in terms that are the same for every CLI."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, Self

from golutra_py.protocol.lines import Line
from golutra_py.protocol.models import BackgroundJob, Option, Todo, UsageLimit
from golutra_py.protocol.phrases import Code, Phrase

_STATUS_429 = re.compile(r"(?:.*(?:HTTP|status:?|:) )?429\b")
_SAYS_RATE_LIMIT = re.compile("rate limit", re.IGNORECASE)


class Activity(Enum):
    """What the CLI's signals say."""

    IDLE = auto()
    WORKING = auto()
    BLOCKED = auto()


class Outcome(Enum):
    DONE = auto()
    INTERRUPTED = auto()
    REFUSED = auto()  # it ended because a person refused a request for permission
    ERROR = auto()
    LIMIT = auto()  # a usage limit, which trying again at once cannot get past
    SIGNED_OUT = auto()  # the provider did not accept the CLI's sign-in or key
    BLOCKED = auto()  # the CLI did not take the prompt, say because of a hook
    EXITED = auto()


@dataclass(frozen=True)
class Prompted:
    """Words that a person typed or that we delivered. Never a prompt that the CLI wrote or replayed."""

    text: str
    verbatim: bool = True  # false if the CLI replaced part of it, say a path with an image
    joins_turn: bool = False  # they went into the turn under way, which goes on


@dataclass(frozen=True)
class Said:
    key: str  # a later event with the same key replaces this one; with no text, it takes it back
    text: str


@dataclass(frozen=True)
class UsedTool:
    key: str
    tool: str
    summary: str
    path: str = ""  # of the file that it reads or writes
    diff: str = ""  # unified, if it edits
    todos: tuple[Todo, ...] | None = None  # if it sets the to-do list
    command: str = field(default="", compare=False)  # whole, if it runs one
    writes: tuple[str, ...] = field(default=(), compare=False)  # the files of a patch, which may be several
    at: float | None = field(default=None, compare=False)  # when the CLI made the call, if its record says


@dataclass(frozen=True)
class ToolEnded:
    key: str
    failed: bool  # also a command that exits with another code than 0
    output: str = ""
    diff: str = ""  # if the result has a better one than the call


@dataclass(frozen=True)
class Spent:
    """What one call of the model cost. An entry with the same key, in any later launch too, replaces this one."""

    key: str
    model: str | None
    input_tokens: int  # with the cached ones
    output_tokens: int  # with reasoning
    cached_tokens: int = 0
    cost: float | None = None  # in US dollars, if the CLI gives it
    cache_write_tokens: int = 0  # of the input; they cost more than the rest
    cache_write_1h_tokens: int = 0  # of those, the ones that are kept for an hour, which costs more still


@dataclass(frozen=True)
class Gauges:
    """New readings about the conversation and the account. What is None stays as it was."""

    model: str | None = None
    context_used: int | None = None
    context_size: int | None = None  # 0 says that it is unknown
    limits: tuple[UsageLimit, ...] | None = None


@dataclass(frozen=True)
class Printed:
    """What one of the CLI's own commands put out, as Markdown."""

    text: str


@dataclass(frozen=True)
class Ended:
    outcome: Outcome
    detail: str | Code = ""
    resets_at: float | None = None  # of a limit, in seconds since the epoch; None if the CLI goes on by itself


@dataclass(frozen=True)
class Noted:
    """The CLI changed its own conversation. That begins and ends no turn."""

    phrase: Literal[Phrase.COMPACTED, Phrase.REWOUND]


@dataclass(frozen=True)
class JobStarted:
    work: BackgroundJob


@dataclass(frozen=True)
class JobEnded:
    id: str
    wakes: bool = True  # the model is being told of it, so what it says next is its report


Recorded = Prompted | Said | UsedTool | ToolEnded | Spent | Gauges | Printed | Ended | Noted | JobStarted | JobEnded
"""An entry of the CLI's own record."""


@dataclass(frozen=True)
class View:
    """The visible screen."""

    lines: list[Line]
    cursor_row: int
    cursor_column: int
    cursor_hidden: bool
    columns: int

    @property
    def texts(self) -> list[str]:
        """Its rows without the blanks at their ends, down to the last that has any text."""
        return "\n".join(line.text.rstrip() for line in self.lines).rstrip().split("\n")


class Retry(NamedTuple):
    """A failed request to the model, which the CLI is trying again."""

    words: str  # the same throughout one attempt
    in_s: int | None = None

    def code(self, now: float) -> Code:
        return retry_code(self.words, None if self.in_s is None else round(now + self.in_s))


def retry_code(words: str, until: int | None = None) -> Code:
    """Return why a turn waits for another try. A status 429 is also named in words, since most CLIs give it bare."""
    if _STATUS_429.match(words) and not _SAYS_RATE_LIMIT.search(words):
        words = f"Rate limit: {words}"
    return Phrase.MODEL_RETRY.code(words) if until is None else Phrase.MODEL_RETRY_AT.code(words, until=until)


class QuestionKind(Enum):
    """What a dialog is about. Its value is the sentence that says so."""

    PERMISSION = Phrase.PERMISSION
    QUESTION = Phrase.QUESTION
    PLAN = Phrase.PLAN
    MENU = Phrase.MENU
    TRUST = Phrase.TRUST
    SIGN_IN = Phrase.SIGN_IN
    UPDATE = Phrase.UPDATE
    UNKNOWN_SCREEN = Phrase.UNKNOWN_SCREEN

    def code(self, detail: str = "") -> Code:
        return self.value.code(detail)


AT_THE_START = (QuestionKind.TRUST, QuestionKind.UPDATE)
"""Dialogs that are plain lists in every CLI, and are answered alike."""


@dataclass(frozen=True)
class ShownQuestion:
    """Something on the screen that needs a person. `protocol.models.Question` explains the fields."""

    kind: QuestionKind
    text: str
    choices: tuple[str, ...] = ()
    selected: int = 0
    options: tuple[Option, ...] = ()  # one for each choice; if left out, they are made from the choices
    multiple: bool = False
    diff: str = ""
    number: int = 1
    count: int = 1
    takes_reason: bool = False  # `Dialogs.answer` can give the reason for a refusal; otherwise it follows as a message

    @property
    def reason(self) -> Code:
        """Why the member waits. A menu can be about anything, a usage limit too, so its first paragraph says what."""
        return self.kind.code(self.text.partition("\n\n")[0] if self.kind is QuestionKind.MENU else "")

    @classmethod
    def of(cls, kind: QuestionKind, text: str, options: Sequence[Option], **more: Any) -> Self:
        """Return a dialog whose choices are the labels of these options."""
        return cls(kind, text, tuple(option.label for option in options), options=tuple(options), **more)


@dataclass(frozen=True)
class Answer:
    choices: tuple[int, ...]  # counted from 0
    words: str = ""


@dataclass(frozen=True)
class Box:
    """The CLI's input box."""

    top: int  # its first row, frame included
    draft: str | None  # None if it is empty


@dataclass(frozen=True)
class ScreenReading:
    """What the visible screen means."""

    box: Box | None = None
    busy: bool = False
    question: ShownQuestion | None = None

    @property
    def idle(self) -> bool:
        return self.box is not None and not self.busy and self.question is None

    @property
    def draft(self) -> str | None:
        return self.box.draft if self.box else None
