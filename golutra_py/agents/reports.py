"""What a running member reports to the chat."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from golutra_py.agents.observations import (
    Ended,
    Gauges,
    JobEnded,
    JobStarted,
    Noted,
    QuestionKind,
    ShownQuestion,
    Spent,
)
from golutra_py.protocol.acts import Act
from golutra_py.protocol.models import Step
from golutra_py.protocol.phrases import Code


@dataclass(frozen=True)
class Reply:
    text: str = ""  # the last thing that the agent said
    steps: tuple[Step, ...] = ()
    text_at: int | None = None  # how many of the steps came before the text; None for all
    acts: tuple[Act, ...] | None = field(default=None, compare=False)  # None if only the screen tells its steps

    @classmethod
    def of(cls, steps: Sequence[Step]) -> Self:
        for at in reversed(range(len(steps))):
            if steps[at].kind == "remark":
                return cls(steps[at].text, (*steps[:at], *steps[at + 1 :]), at if at + 1 < len(steps) else None)
        return cls("", tuple(steps))


@dataclass(frozen=True)
class Accepted:
    """The CLI took our message. Between turns, it is the one last reported as `Unconfirmed`, whose turn now runs."""


@dataclass(frozen=True)
class Unconfirmed:
    """Our message was typed, but nothing shows that the CLI took it."""


@dataclass(frozen=True)
class Began:
    """A turn that we did not start: a person typed `prompt` in the terminal, or the agent woke by itself."""

    prompt: str
    job_id: str = ""  # the background work whose end woke it


@dataclass(frozen=True)
class Interjected:
    """A person typed these words into the turn under way, which goes on."""

    text: str


@dataclass(frozen=True)
class Steered:
    """What became of the message that `steer` put into the turn under way."""

    arrived: bool


@dataclass(frozen=True)
class Progress:
    reply: Reply


@dataclass(frozen=True)
class Finished:
    reply: Reply
    ending: Ended
    cut_short: bool = False  # the record shows less than we typed
    refused: str | None = None  # the reason, even an empty one, if a person refused one of its requests from a card
    notice: Code | None = None  # stands under the reply of a turn that is done


@dataclass(frozen=True)
class ReportedBack:
    """A whole turn about background work, which the CLI took while our message waited behind it."""

    job_id: str
    finished: Finished


@dataclass(frozen=True)
class Notice:
    code: Code


@dataclass(frozen=True)
class QueueLost:
    """The program goes on, but the shell in it for which messages are queued has ended."""


@dataclass(frozen=True)
class ResumeIdChanged:
    """The id with which the conversation can be resumed; None if the stored one proved stale."""

    session_id: str | None


@dataclass(frozen=True)
class Exited:
    detail: str | Code


@dataclass(frozen=True)
class RunnerState:
    running: bool = False
    starting: bool = False
    busy: bool = False
    ready: bool = False  # a message may be sent now
    steerable: bool = False  # a message may be put into the turn under way now
    obstacle: Code | None = None  # why not, if only a person can change that
    waiting: Code | None = None  # why the turn under way, or else the next, must wait: a rate limit, say
    question: ShownQuestion | None = None
    question_id: str = ""  # of this very showing of it
    at_limit: bool = False  # it stands still at a usage limit, in a menu or a long wait
    is_unsupported: bool = False  # a setting of its CLI keeps every message out

    @property
    def takes_paste(self) -> bool:
        """Whether text that a person pastes now would stay text, and not be lost or pick an answer."""
        return not self.is_unsupported and (self.question is None or self.question.kind is QuestionKind.UNKNOWN_SCREEN)


Report = (
    Accepted
    | Unconfirmed
    | Began
    | Progress
    | Finished
    | Notice
    | QueueLost
    | ResumeIdChanged
    | Exited
    | RunnerState
    | Interjected
    | Steered
    | Spent
    | Gauges
    | ReportedBack
    | Noted
    | JobStarted
    | JobEnded
)
