"""What an adapter can tell about its CLI, in terms that are the same for every CLI."""

from dataclasses import dataclass
from enum import Enum, auto

from golutra_py.protocol.lines import Line
from golutra_py.protocol.phrases import Code, Phrase


class Activity(Enum):
    """What the CLI's signals say."""

    IDLE = auto()
    WORKING = auto()
    BLOCKED = auto()


class Outcome(Enum):
    DONE = auto()
    INTERRUPTED = auto()
    ERROR = auto()
    EXITED = auto()


@dataclass(frozen=True)
class Prompted:
    text: str
    verbatim: bool = True  # false if the CLI replaced part of it, say a path with an image


@dataclass(frozen=True)
class Said:
    key: str  # a later event with the same key replaces this one
    text: str


@dataclass(frozen=True)
class UsedTool:
    key: str
    tool: str
    summary: str


@dataclass(frozen=True)
class Ended:
    outcome: Outcome
    detail: str | Code = ""


Recorded = Prompted | Said | UsedTool | Ended
"""An entry of the CLI's own record."""


@dataclass(frozen=True)
class View:
    """The visible screen."""

    lines: list[Line]
    cursor_row: int
    cursor_column: int
    cursor_hidden: bool
    columns: int


@dataclass(frozen=True)
class Dialog:
    kind: Phrase
    text: str
    choices: tuple[str, ...] = ()
    selected: int = 0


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
    dialog: Dialog | None = None

    @property
    def idle(self) -> bool:
        return self.box is not None and not self.busy and self.dialog is None

    @property
    def draft(self) -> str | None:
        return self.box.draft if self.box else None
